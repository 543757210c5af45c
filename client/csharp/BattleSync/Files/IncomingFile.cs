using System.IO;
using System.Security.Cryptography;
using BattleSync.Campaign;
using BattleSync.Transport;
using BattleSync.Wire;

namespace BattleSync.Files;

/// <summary>A file that another player has offered. It grows beside its path, and takes that once it is whole and checked.</summary>
internal sealed class IncomingFile(LobbyLink link, Shared offer) : FileJob(link)
{
    private const int BlocksPerReport = 4;

    /// <summary>The first outlasts the server's. After a restart of the server, a sender has the second to offer its file again.</summary>
    private static readonly TimeSpan Patience = TimeSpan.FromMinutes(6), ReshareWithin = TimeSpan.FromSeconds(15);

    private readonly Queue<byte[]> waiting = new();
    private bool isFetching;
    private uint stored, received;
    private TimeSpan giveUpAt;

    /// <summary>Is kept once it is over, in case a break loses it.</summary>
    private EndTransfer? verdict;

    public Shared Offer { get; } = offer;

    public bool IsTaken { get; set; }

    public bool IsDeclined => verdict?.Reason == Reasons.Declined;

    public bool IsOpen => !IsTaken && verdict is null && Failure is null;

    public bool IsUnderWay => IsTaken && verdict is null;

    public override long SizeBytes => Offer.File.SizeBytes;

    public override long BytesDone => BytesBefore(stored);

    public void Decline()
    {
        if (IsOpen)
        {
            Conclude(Reasons.Declined);
        }
    }

    public void Begin()
    {
        if (isFetching && Failure is null)
        {
            giveUpAt = Clock.Now + Patience;
            Link.Send(new Fetch { From = Offer.From, Id = Offer.File.Id, Stored = received, Begins = true });
        }
    }

    /// <summary>Answers an offer that has come again.</summary>
    public void Repeat()
    {
        if (verdict is not null)
        {
            Link.Send(verdict);
        }
        Begin();
    }

    public void Take(FileBlock block)
    {
        if (isFetching && block.Number == received && waiting.Count < 4 * Limits.TransferWindow)
        {
            waiting.Enqueue(block.Data);
            (received, giveUpAt) = (received + 1, Clock.Now + Patience);
            News.Set();
        }
    }

    public void OnEnd(string reason)
    {
        if (reason == Reasons.NoSuchTransfer)
        {
            giveUpAt = Clock.Now + ReshareWithin;
            return;
        }
        Fail(new BattleSyncException(reason.Length > 0 ? reason : Reasons.Cancelled, "the file's transfer has ended"));
    }

    /// <summary>An offer that the game has not seen yet just vanishes.</summary>
    public override void Fail(BattleSyncException cause)
    {
        base.Fail(cause);
        Link.Notices.Waiting.RemoveAll(notice => notice is FileOnOffer offered && offered.File == this);
    }

    protected override void Work(string path)
    {
        Link.Locked(ThrowIfFailed);
        Directory.CreateDirectory(Path.GetDirectoryName(Path.GetFullPath(path)) ?? path);
        string partPath = $"{path}.{string.Concat(Offer.File.SHA256.Take(4).Select(b => $"{b:x2}"))}.part";
        try
        {
            using var part = new FileStream(partPath, FileMode.OpenOrCreate, FileAccess.ReadWrite, FileShare.None);
            Download(part);
        }
        catch (BattleSyncException ending) when (ending.Reason is Reasons.Cancelled or Reasons.BadChecksum)
        {
            File.Delete(partPath);
            throw;
        }
        if (File.Exists(path))
        {
            File.Replace(partPath, path, null);
        }
        else
        {
            File.Move(partPath, path);
        }
    }

    protected override void Conclude(string reason)
    {
        isFetching = false;
        waiting.Clear();
        if (verdict is null)
        {
            Link.Send(verdict = new EndTransfer { From = Offer.From, Id = Offer.File.Id, Reason = reason });
        }
    }

    /// <summary>Keeps the whole blocks of an earlier try.</summary>
    private void Download(FileStream part)
    {
        uint kept = (uint)(Math.Min(part.Length, SizeBytes) / Limits.BlockBytes);
        part.SetLength(BytesBefore(kept));
        part.Seek(0, SeekOrigin.End);
        lock (Link.Gate)
        {
            (isFetching, stored, received) = (true, kept, kept);
            Begin();
        }
        while (stored < Blocks)
        {
            byte[] block = NextBlock();
            part.Write(block, 0, block.Length);
            lock (Link.Gate)
            {
                stored++;
                if (stored % BlocksPerReport == 0)
                {
                    Link.Send(new Fetch { From = Offer.From, Id = Offer.File.Id, Stored = stored });
                }
            }
        }
        part.Flush(flushToDisk: true);
        part.Position = 0;
        using var checksum = SHA256.Create();
        if (!checksum.ComputeHash(part).SequenceEqual(Offer.File.SHA256))
        {
            throw new BattleSyncException(Reasons.BadChecksum, "the file is not what was offered; it may have changed while it was sent");
        }
    }

    private byte[] NextBlock()
    {
        for (; ; News.Wait(TimeSpan.FromSeconds(1)))
        {
            lock (Link.Gate)
            {
                ThrowIfFailed();
                if (waiting.Count > 0)
                {
                    return waiting.Dequeue();
                }
                if (Clock.Now >= giveUpAt)
                {
                    throw new BattleSyncException(Reasons.TimedOut, "the file has stopped coming");
                }
            }
        }
    }

    private void ThrowIfFailed()
    {
        if (Failure is not null)
        {
            throw Failure;
        }
    }
}
