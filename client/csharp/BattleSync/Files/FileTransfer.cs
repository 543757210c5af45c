using System.Threading.Tasks;
using BattleSync.Files;

namespace BattleSync;

/// <summary>A file on its way from this client, or to it. It goes on after a break, and uses the bandwidth that battles leave.</summary>
public sealed class FileTransfer
{
    private readonly FileJob job;

    internal FileTransfer(FileJob job, string path) => (this.job, Completion) = (job, job.Start(path));

    /// <summary>The file's size. A sender's is 0 until the file has been read for its checksum.</summary>
    public long SizeBytes => job.Link.Locked(() => job.SizeBytes);

    /// <summary>What has been stored. For a sender, that is at the slowest receiver who still wants it.</summary>
    public long BytesDone => job.Link.Locked(() => job.BytesDone);

    /// <summary>Is that from 0 to 1, for a progress bar.</summary>
    public float Progress => (float)BytesDone / Math.Max(SizeBytes, 1);

    /// <summary>Finishes, inside Poll, once the file is whole and checked. A sender's waits until every receiver has it or will not, and fails if any will not.</summary>
    public Task Completion { get; }

    /// <summary>Lists the receivers who will not get the file, each with one of the <see cref="Reasons"/>.</summary>
    public IReadOnlyDictionary<ClientId, string> GetFailures() => job.Link.Locked(() =>
        ((job as OutgoingFile)?.Receivers.Values.ToArray() ?? []).Where(receiver => receiver.Reason.Length > 0).ToDictionary(receiver => new ClientId(receiver.Player), receiver => receiver.Reason));

    /// <summary>Ends it for everybody if this client sends it, and otherwise for this client. What has arrived is deleted.</summary>
    public void Cancel() => job.Link.Locked(() => job.Fail(new BattleSyncException(Reasons.Cancelled, "the transfer was cancelled")));
}

/// <summary>A file that another player wants to send. It may be answered at once, or within five minutes.</summary>
public sealed class FileOffer
{
    private readonly IncomingFile file;

    internal FileOffer(IncomingFile file) => this.file = file;

    /// <summary>Who sends it.</summary>
    public ClientId From => new(file.Offer.From);

    /// <summary>That player's name.</summary>
    public string Sender => file.Offer.Name;

    /// <summary>What the sender calls it. It is another player's text, so do not make a path of it.</summary>
    public string Name => file.Offer.File.Name;

    /// <summary>Its size.</summary>
    public long SizeBytes => file.SizeBytes;

    /// <summary>Its checksum, by which a mod can tell that it has the file already.</summary>
    public byte[] Sha256 => [.. file.Offer.File.SHA256];

    /// <summary>Whether it can still be answered.</summary>
    public bool IsOpen => file.Link.Locked(() => file.IsOpen);

    /// <summary>Fetches it. Once it is whole and checked, it replaces any file at the path. Until then it grows beside that, as a .part file, from which a later offer of the same file goes on.</summary>
    /// <exception cref="InvalidOperationException">It has been answered.</exception>
    public FileTransfer Accept(string path) => file.Link.Locked(() =>
    {
        if (file.IsTaken || file.IsDeclined)
        {
            throw new InvalidOperationException("the offer has been answered");
        }
        file.IsTaken = true;
        return new FileTransfer(file, path);
    });

    /// <summary>Turns it down.</summary>
    public void Decline() => file.Link.Locked(file.Decline);
}
