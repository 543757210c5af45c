using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

namespace BattleSync.Tests.Game;

/// <summary>Runs a story in which several games share one thread, against the server of a Go test.</summary>
internal sealed class GameLoop(string[] joins)
{
    public const string Password = "ash and oak";

    private readonly List<BattleSyncClient> clients = [];
    private readonly List<PuppetGame> games = [];
    private readonly List<(Func<bool> Holds, TaskCompletionSource<bool> Done, Stopwatch Since, int Line)> waits = [];

    /// <summary>Runs on every frame, between Poll and Update.</summary>
    public Action? Step { get; set; }

    /// <summary>A game that has no frames for now.</summary>
    public (BattleSyncClient Client, PuppetGame Game)? Stalled { get; set; }

    public TimeSpan Timeout { get; set; } = TimeSpan.FromSeconds(2);

    public int PatienceS { get; set; } = 40;

    /// <summary>Goes through a lossy link.</summary>
    public string Join => joins[0];

    /// <summary>Goes through one that the story can cut.</summary>
    public string FragileJoin => joins[1];

    public static void Run(string[] joins, Func<GameLoop, Task> story)
    {
        var loop = new GameLoop(joins);
        for (var told = story(loop); ; Thread.Sleep(10))
        {
            if (told.IsCompleted)
            {
                Task.WaitAll([.. loop.clients.Select(client => client.CloseAsync())]);
                told.GetAwaiter().GetResult();
                return;
            }
            loop.Frame();
        }
    }

    /// <summary>Has the Go test cut the fragile link, mend it, or do something to the server.</summary>
    public static void Ask(string favour)
    {
        Console.WriteLine(favour);
        Check.Equal("done", Console.ReadLine(), favour);
    }

    public static async Task Refused(string reason, Task request, [CallerLineNumber] int line = 0)
    {
        string? got = null;
        try
        {
            await request;
        }
        catch (BattleSyncException refusal)
        {
            got = refusal.Reason;
        }
        Check.Equal(reason, got, "the refusal", line);
    }

    public static List<T> Record<T>(Action<Action<T>> subscribe)
    {
        var heard = new List<T>();
        subscribe(heard.Add);
        return heard;
    }

    public BattleSyncClient Make(ClientOptions options)
    {
        options.Timeout = Timeout;
        var client = new BattleSyncClient(options);
        clients.Add(client);
        return client;
    }

    public async Task<BattleSyncClient> Connect(string name, bool fragile = false, PlayerIdentity? identity = null, string lobby = "")
    {
        int thread = Environment.CurrentManagedThreadId;
        var client = Make(new ClientOptions { Name = name, Password = Password, Identity = identity, Lobby = lobby });
        await client.ConnectAsync(fragile ? FragileJoin : Join);
        Check.Equal(thread, Environment.CurrentManagedThreadId, "the thread after an await");
        return client;
    }

    public PuppetGame Play(PuppetGame game)
    {
        games.Add(game);
        return game;
    }

    /// <summary>Has one challenge the other, and both fight.</summary>
    public async Task<(PuppetGame, PuppetGame)> Duel(BattleSyncClient attacker, Puppet[] attackers, BattleSyncClient defender, Puppet[] defenders)
    {
        var (red, blue) = await Deploy(attacker, attackers, defender, defenders);
        red.Battle.Ready();
        blue.Battle.Ready();
        await Until(() => red.Battle.Seat.Stage.Phase == Phase.Fighting && blue.Battle.Seat.Stage.Phase == Phase.Fighting);
        return (red, blue);
    }

    /// <summary>Is Duel, but neither is ready.</summary>
    public async Task<(PuppetGame, PuppetGame)> Deploy(BattleSyncClient attacker, Puppet[] attackers, BattleSyncClient defender, Puppet[] defenders)
    {
        var challenges = Record<Challenge>(heard => defender.Challenged += heard);
        var asked = attacker.ChallengeAsync(defender.Id, "Sargot");
        await Until(() => challenges.Count > 0);
        PuppetGame[] sides = [PuppetGame.Enter(await defender.AcceptChallengeAsync(challenges[0].By), defenders), PuppetGame.Enter(await asked, attackers)];
        Array.ForEach(sides, side => Play(side));
        await Until(() => sides.All(side => side.Puppets.Count == attackers.Length + defenders.Length));
        return (sides[1], sides[0]);
    }

    /// <summary>Seats two allies against a lord. The first leads both sides.</summary>
    public async Task<Seat[]> Encounter(BattleSyncClient opener, BattleSyncClient ally)
    {
        var changes = Record<Encounter>(heard => opener.EncounterChanged += heard);
        var opened = await opener.OpenEncounterAsync("Sargot", ["derthert"]);
        var waiting = ally.JoinEncounterAsync(opened.Id, Side.Attackers);
        await Until(() => changes.Any(change => change.Players.Count == 2));
        return [await opener.StartBattleAsync(), await waiting];
    }

    public Task Until(Func<bool> holds, [CallerLineNumber] int line = 0)
    {
        waits.Add((holds, new TaskCompletionSource<bool>(), Stopwatch.StartNew(), line));
        return waits[waits.Count - 1].Done.Task;
    }

    public Task Pause(double seconds)
    {
        var since = Stopwatch.StartNew();
        return Until(() => since.Elapsed.TotalSeconds >= seconds);
    }

    /// <summary>Allocates nothing itself.</summary>
    private void Frame()
    {
        for (int i = 0; i < clients.Count; i++)
        {
            if (clients[i] != Stalled?.Client)
            {
                clients[i].Poll();
            }
        }
        Step?.Invoke();
        foreach (var game in games)
        {
            if (game != Stalled?.Game)
            {
                game.Battle.Update();
            }
        }
        for (int i = waits.Count - 1; i >= 0; i--)
        {
            var (holds, done, since, line) = waits[i];
            if (holds())
            {
                waits.RemoveAt(i);
                done.SetResult(true);
            }
            else if (since.Elapsed.TotalSeconds > PatienceS)
            {
                throw new TimeoutException($"line {line} waited in vain; refused: {string.Join("; ", games.SelectMany(game => game.Refusals))}");
            }
        }
    }
}
