using BattleSync.Campaign;
using BattleSync.Links;
using BattleSync.Transport;
using BattleSync.Wire;

namespace BattleSync.Files;

internal sealed record FileOnOffer(IncomingFile File) : Notice;

/// <summary>A client's transfers, as its lobby's link sees them. Its members need the gate. Each transfer reads or writes its file on a thread of its own.</summary>
internal sealed class FileExchange(LobbyLink link)
{
    /// <summary>More than a server has transfers.</summary>
    private const int KeptOffers = 128;

    private readonly List<IncomingFile> incoming = [];
    private int backlogBytes, unflushedBytes, lookaheadBytes = Limits.BlockBytes;

    public List<OutgoingFile> Outgoing { get; } = [];

    public bool HasRoomForBlock => backlogBytes + unflushedBytes < lookaheadBytes;

    public void Send(FileBlock block)
    {
        unflushedBytes += block.Data.Length;
        link.Send(block, Lane.Bulk);
    }

    public void BeforeFlush(Connection connection, bool yields)
    {
        connection.SetTransfer(Outgoing.Count == 0 ? Transfer.None : yields ? Transfer.Yielding : Transfer.Free);
        (backlogBytes, unflushedBytes, lookaheadBytes) = (connection.Backlog(Lane.Bulk) + unflushedBytes, 0, Math.Max(connection.LookaheadBytes, 2 * Limits.BlockBytes));
        foreach (var file in Outgoing)
        {
            file.News.Set();
        }
    }

    public void OnMessage(Message message)
    {
        switch (message)
        {
            case Shared shared: OnShared(shared); break;
            case FileBlock block: Find(block.From, block.Id)?.Take(block); break;
            case EndTransfer end: Find(end.From, end.Id)?.OnEnd(end.Reason); break;
            case Pull pull: Outgoing.Find(file => file.Id == pull.Id)?.OnPull(pull); break;
            case Fetched fetched: Outgoing.Find(file => file.Id == fetched.Id)?.OnFetched(fetched); break;
        }
    }

    /// <summary>Follows each welcome.</summary>
    public void Resume()
    {
        Outgoing.ForEach(file => file.Share());
        incoming.ForEach(file => file.Begin());
    }

    public void Fail(BattleSyncException cause)
    {
        Outgoing.ForEach(file => file.Fail(cause));
        incoming.ForEach(file => file.Fail(cause));
    }

    private IncomingFile? Find(uint from, uint id) => incoming.Find(file => file.Offer.From == from && file.Offer.File.Id == id);

    private void OnShared(Shared shared)
    {
        if (Find(shared.From, shared.File.Id) is { } known)
        {
            known.Repeat();
            return;
        }
        if (incoming.Count >= KeptOffers && incoming.FindIndex(file => !file.IsUnderWay) is >= 0 and var oldest)
        {
            incoming[oldest].Fail(BattleSyncException.Closed());
            incoming.RemoveAt(oldest);
        }
        if (shared.File.SizeBytes <= Limits.MaxFileBytes)
        {
            incoming.Add(new IncomingFile(link, shared));
            link.Notices.Push(new FileOnOffer(incoming[incoming.Count - 1]));
        }
    }
}
