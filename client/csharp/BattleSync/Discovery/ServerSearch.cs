using System.Net;
using System.Threading;
using BattleSync.Crypto;
using BattleSync.Discovery;
using BattleSync.Transport;

namespace BattleSync;

/// <summary>
/// One search for servers on the local networks and on this machine. It needs no client, and runs on a thread of its own.
/// Look at <see cref="Servers"/> and <see cref="IsFinished"/> on each frame: nothing here waits, or calls back.
/// </summary>
public sealed class ServerSearch : IDisposable
{
    /// <summary>Queries go out this often, all in the first half of the wait.</summary>
    private const int Rounds = 3;

    private static readonly TimeSpan DefaultWait = TimeSpan.FromSeconds(1), MinWait = TimeSpan.FromMilliseconds(10), MaxWait = TimeSpan.FromMinutes(1);
    private static readonly TimeSpan NoticeDisposalWithin = TimeSpan.FromMilliseconds(50);

    // The thread's:
    private readonly Dictionary<ulong, TimeSpan> sentAt = [];
    private readonly ServerList found = new();
    private readonly byte[] buffer = new byte[DiscoveryPackets.MaxBytes + 1];

    private volatile FoundServer[] servers = [];
    private volatile string? failure;
    private volatile bool finished, disposed;

    private ServerSearch()
    {
    }

    /// <summary>Those that have answered so far, each once, by name. A list that has been returned never changes.</summary>
    public IReadOnlyList<FoundServer> Servers => servers;

    /// <summary>Whether <see cref="Servers"/> and <see cref="Failure"/> are final.</summary>
    public bool IsFinished => finished;

    /// <summary>Why the search could not be made, fit to show a player, or null. Finding nothing is no failure.</summary>
    public string? Failure => failure;

    /// <summary>Starts a search, and returns at once. To refresh a list, start another.</summary>
    /// <param name="targets">
    /// If there are any, they are asked instead of the local networks, as on a VPN without broadcast. Each is a host, or <c>host:port</c>
    /// with the server's discovery port, which is not its game port. One that is mistyped gives a <see cref="Failure"/>.
    /// </param>
    /// <param name="wait">How long the search takes: from 10 ms to a minute, and a second by default.</param>
    /// <exception cref="ArgumentOutOfRangeException">The wait is not in that range.</exception>
    public static ServerSearch Start(IEnumerable<string>? targets = null, TimeSpan? wait = null)
    {
        if (wait < MinWait || wait > MaxWait)
        {
            throw new ArgumentOutOfRangeException(nameof(wait), wait, "the wait must be from 10 ms to a minute");
        }
        var search = new ServerSearch();
        string[] copy = [.. targets ?? []];
        new Thread(() => search.Run(copy, wait ?? DefaultWait)) { IsBackground = true, Name = "battlesync search" }.Start();
        return search;
    }

    /// <summary>Ends the search early, in the background. One that has finished holds nothing.</summary>
    public void Dispose() => disposed = true;

    private void Run(string[] targets, TimeSpan wait)
    {
        try
        {
            using var sockets = new SearchSockets();
            failure = Search(sockets, Destinations.Of(targets), wait);
        }
        catch (Exception any) // on this thread it would end the game
        {
            failure = any.Message;
        }
        finished = true;
    }

    private string? Search(SearchSockets sockets, IPEndPoint[] destinations, TimeSpan wait)
    {
        var start = Clock.Now;
        for (int round = 1; round <= Rounds && !disposed; round++)
        {
            // Some always fail, such as a broadcast with no route, or IPv6 where there is none.
            string?[] failures = [.. destinations.Select(to => Ask(sockets, to))];
            if (round == 1 && failures.All(reason => reason is not null))
            {
                return $"No query could be sent: {failures[0]}";
            }
            var until = start + (round == Rounds ? wait : wait.Times(0.5 * round / (Rounds - 1)));
            while (!disposed && until - Clock.Now is { Ticks: > 0 } left)
            {
                sockets.Receive(Durations.Min(left, NoticeDisposalWithin), buffer, Hear);
            }
        }
        return null;
    }

    private string? Ask(SearchSockets sockets, IPEndPoint to)
    {
        ulong token = LittleEndian.Read64(Entropy.Draw(8), 0);
        sentAt[token] = Clock.Now;
        string? reason = sockets.Send(DiscoveryPackets.Query(token), to);
        sockets.Receive(TimeSpan.Zero, buffer, Hear); // an answer that waited for the round's end would look slow
        return reason;
    }

    private void Hear(int size, IPAddress from)
    {
        var now = Clock.Now;
        if (DiscoveryPackets.ReadAnswer(buffer, size) is { } answer && sentAt.TryGetValue(answer.Token, out var asked))
        {
            found.Add(answer, from, now - asked);
            servers = found.Sorted();
        }
    }
}
