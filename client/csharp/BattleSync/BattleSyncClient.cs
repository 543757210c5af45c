using System.Threading.Tasks;
using BattleSync.Campaign;
using BattleSync.Links;
using BattleSync.Transport;

namespace BattleSync;

/// <summary>
/// A player's connection to a battlesync server. Background threads keep it alive and make it again if it breaks,
/// also while the game stands still. Call <see cref="Poll"/> once a frame.
/// </summary>
/// <remarks>
/// Events are raised, and tasks finish, only inside <see cref="Poll"/>. The code after an <c>await</c> therefore runs on the game's
/// thread, and that thread must never <c>Wait</c> for a task. A refused request fails with a <see cref="BattleSyncException"/>.
/// </remarks>
public sealed partial class BattleSyncClient : IDisposable
{
    private readonly LobbyLink link;
    private readonly List<Seat> seats = [];
    private readonly Action<Notice> deliver;
    private bool polling;

    /// <summary>Makes a client that is not connected yet, so that its events can be subscribed to first.</summary>
    public BattleSyncClient(ClientOptions? options = null) => (link, deliver) = (new LobbyLink((options ?? new ClientOptions()).CheckedCopy()), Deliver);

    /// <summary>The server's number for this player. It changes when <see cref="Reconnected"/> tells of a new game.</summary>
    public ClientId Id => new(link.Welcome.Client);

    /// <summary>What this server knows the player by across sessions.</summary>
    public string PlayerId => link.Welcome.Player;

    /// <summary>What to save, and give to <see cref="ClientOptions.Identity"/> next time.</summary>
    public PlayerIdentity Identity => link.Identity;

    /// <summary>Identifies the server's key. Put it after a # in the join string to insist on the same server.</summary>
    public string ServerFingerprint => link.Fingerprint;

    /// <summary>Whether there is a link to the lobby just now.</summary>
    public bool IsConnected => link.Failure is null;

    /// <summary>The round trip to the server.</summary>
    public TimeSpan RoundTrip => link.Locked(() => link.RoundTrip);

    /// <summary>How datagrams travel to the server. It may change at any time, with no break.</summary>
    public Way Way => link.Route?.Present?.Way ?? Way.None;

    /// <summary>A battle that the player was in when it last connected. A restarted game can <see cref="RejoinAsync"/> it.</summary>
    public BattleId? UnfinishedBattle => link.Welcome is { Resumed: true, Battle: not 0 } welcome ? new BattleId(welcome.Battle) : null;

    internal LobbyLink Link => link;

    /// <summary>Connects. A client does so once; after a failure or <see cref="Disconnected"/>, make a new one.</summary>
    /// <param name="joinString">As the server prints it. On its own network, the address is enough. The client tries all of its ways at once, and keeps to the best.</param>
    /// <exception cref="InvalidOperationException">It has been called before.</exception>
    public Task ConnectAsync(string joinString)
    {
        lock (link.Gate)
        {
            if (link.WasStarted)
            {
                throw new InvalidOperationException("a client connects once; make a new one");
            }
            try
            {
                const int proofsBytes = 400;
                int sizeBytes = link.Encode(new Wire.Hello { Name = link.Options.Name, Lobby = link.Options.Lobby, Mods = link.Options.DeclareMods() }).Length + proofsBytes;
                return sizeBytes <= Wire.Limits.MaxHelloBytes
                    ? link.Start(JoinString.Parse(joinString ?? ""))
                    : link.Broken<bool>(new BattleSyncException(Reasons.TooLarge, $"the list of modules is too long: the hello takes {sizeBytes} bytes, above the limit of {Wire.Limits.MaxHelloBytes}"));
            }
            catch (Exception typed) when (typed is FormatException or ArgumentException)
            {
                return link.Broken<bool>(new BattleSyncException(Reasons.Malformed, typed.Message));
            }
        }
    }

    /// <summary>Is <see cref="LocalServer.StartAsync"/> and then <see cref="ConnectAsync"/>, for a Host button. It finishes inside <see cref="Poll"/>.</summary>
    /// <remarks>If connecting fails, the server goes on for its grace period, and the next call finds it.</remarks>
    public async Task<LocalServer> HostAsync(LocalServerOptions? options = null)
    {
        var started = link.Locked(link.Promise<LocalServer>);
        _ = LocalServer.StartAsync(options).ContinueWith(start => link.Locked(() => Settle(start)), TaskScheduler.Default);
        var server = await started.Task;
        await ConnectAsync(server.LocalJoinString);
        return server;

        void Settle(Task<LocalServer> start)
        {
            if (start.Exception is { } failure)
            {
                started.Break(failure.GetBaseException());
            }
            started.Keep(() => start.Result);
        }
    }

    /// <summary>
    /// Raises the events, and finishes the tasks, of the lobby and of every seat, on the caller's thread. It never waits.
    /// An exception from the mod's own code passes through it, and the next call goes on from there.
    /// If a battle's handler throws more than once over one piece of news, they pass as an <see cref="AggregateException"/>.
    /// </summary>
    /// <exception cref="InvalidOperationException">It was called from within itself.</exception>
    public void Poll()
    {
        if (polling)
        {
            throw new InvalidOperationException("Poll cannot be called from an event or a task that it runs");
        }
        polling = true;
        try
        {
            // A seat that this call hands over is polled from the next, so that its events can be subscribed to first.
            seats.RemoveAll(static seat => seat.Ending is not null);
            int handedOver = seats.Count;
            link.Notices.Deliver(deliver);
            for (int i = 0; i < handedOver; i++)
            {
                seats[i].Poll();
            }
        }
        finally
        {
            polling = false;
        }
    }

    /// <summary>Is <see cref="Dispose"/> for a game that is about to exit. Unlike other tasks, this one needs no Poll, and may be waited for.</summary>
    /// <returns>A task that finishes once the goodbye has been said: within a few round trips, or six seconds on a dead link.
    /// Like <see cref="Seat.LeaveAsync"/>, it first finishes sending the visuals of NPC parties.</returns>
    public Task CloseAsync()
    {
        lock (link.Gate)
        {
            link.CloseAll();
        }
        link.Promises.Close();
        return link.WasStarted ? link.Finished : Task.CompletedTask;
    }

    /// <summary>Says goodbye in the background, which withdraws the player's troops. Unfinished tasks fail at once, and no more events come.</summary>
    public void Dispose() => CloseAsync();

    internal Seat Adopt(Scenes.SceneLink scene)
    {
        var seat = new Seat(link, scene);
        seats.Add(seat);
        return seat;
    }
}
