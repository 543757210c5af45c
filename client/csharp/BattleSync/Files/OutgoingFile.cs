using System.IO;
using System.Security.Cryptography;
using BattleSync.Campaign;
using BattleSync.Crypto;
using BattleSync.Wire;

namespace BattleSync.Files;

/// <summary>A file that this client sends. The server pulls its blocks as the receivers need them.</summary>
internal sealed class OutgoingFile(LobbyLink link, IEnumerable<uint> to) : FileJob(link)
{
    private readonly Queue<uint> pulled = new();

    /// <summary>Is null until the file has been read once.</summary>
    private Wire.FileInfo? info;

    public uint Id { get; } = BitConverter.ToUInt32(Entropy.Draw(sizeof(uint)), 0);

    public SortedDictionary<uint, Fetched> Receivers { get; } = new(to.Distinct().ToDictionary(player => player, player => new Fetched { Player = player }));

    public override long SizeBytes => info?.SizeBytes ?? 0;

    /// <summary>Is that of the slowest who still wants it.</summary>
    public override long BytesDone => BytesBefore(Receivers.Values.Where(receiver => receiver.Reason.Length == 0).Select(receiver => receiver.Stored).DefaultIfEmpty().Min());

    /// <summary>Is said again on each connection.</summary>
    public void Share()
    {
        pulled.Clear();
        if (info is null || Failure is not null)
        {
            return;
        }
        Link.Request(new Share { File = info, To = [.. Receivers.Values.Where(receiver => !receiver.Over).Select(receiver => receiver.Player)] }, (_, refusal) =>
        {
            if (refusal is { Reason: not Reasons.Interrupted })
            {
                Fail(refusal);
            }
        });
    }

    public void OnPull(Pull pull)
    {
        foreach (uint block in pull.Blocks.Where(block => block < Blocks && pulled.Count <= 2 * Limits.MaxPulledBlocks))
        {
            pulled.Enqueue(block);
        }
    }

    public void OnFetched(Fetched news)
    {
        if (Receivers.TryGetValue(news.Player, out var earlier) && !earlier.Over)
        {
            Receivers[news.Player] = news is { Over: true, Reason: "" } ? news with { Stored = Blocks } : news;
        }
    }

    protected override void Work(string path)
    {
        using var file = new FileStream(path, FileMode.Open, FileAccess.Read, FileShare.Read);
        if (file.Length > Limits.MaxFileBytes || Receivers.Count > Limits.MaxReceivers)
        {
            throw new BattleSyncException(Reasons.TooLarge, $"a file may have {Limits.MaxFileBytes >> 20} MB, and go to {Limits.MaxReceivers} players");
        }
        using var checksum = SHA256.Create();
        var read = new Wire.FileInfo { Id = Id, Name = Path.GetFileName(path), SizeBytes = (uint)file.Length, SHA256 = checksum.ComputeHash(file) };
        lock (Link.Gate)
        {
            info = read;
            Share();
        }
        using var reader = new BinaryReader(file);
        while (NextPulled() is { } number)
        {
            file.Position = BytesBefore(number);
            var block = new FileBlock { Id = Id, Number = number, Data = reader.ReadBytes((int)(BytesBefore(number + 1) - file.Position)) };
            Link.Locked(() => Link.Files.Send(block));
        }
    }

    protected override void Conclude(string reason)
    {
        Link.Files.Outgoing.Remove(this);
        Link.Send(new EndTransfer { From = Link.Welcome.Client, Id = Id, Reason = reason == Reasons.FileError ? reason : Reasons.Cancelled });
    }

    /// <summary>Waits for a block to send, and returns null once every receiver has the file.</summary>
    private uint? NextPulled()
    {
        for (; ; News.Wait(TimeSpan.FromSeconds(1)))
        {
            lock (Link.Gate)
            {
                if (Receivers.Count > 0 && Receivers.Values.All(receiver => receiver.Over))
                {
                    return Receivers.Values.FirstOrDefault(receiver => receiver.Reason.Length > 0) is { } failed
                        ? throw new BattleSyncException(failed.Reason, $"player {failed.Player} has not got the file: {failed.Reason}")
                        : null;
                }
                if (Failure is not null)
                {
                    throw Failure;
                }
                if (pulled.Count > 0 && Link.Files.HasRoomForBlock)
                {
                    return pulled.Dequeue();
                }
            }
        }
    }
}
