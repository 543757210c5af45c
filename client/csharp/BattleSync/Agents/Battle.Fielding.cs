using System.Threading;
using System.Threading.Tasks;
using BattleSync.Agents;
using BattleSync.Links;
using BattleSync.Motion;
using BattleSync.Scenes;
using BattleSync.Stances;

namespace BattleSync;

// Bringing this client's agents onto the field, and taking them off.
public sealed partial class Battle<TAgent>
{
    private readonly Dictionary<Wave, (Listing<TAgent>[] Listings, TaskSource<PartyId> Answer)> waves = [];
    private TaskSource<PartyId> entry = new();

    /// <summary>Why the battle is over, once the game has heard: it has ended, or its roster was refused.</summary>
    private BattleSyncException? over;

    /// <summary>
    /// Finishes with the player's party once the server has its roster. There is no need to wait for it.
    /// If the whole roster is refused it fails, and the seat can be entered again.
    /// </summary>
    public Task<PartyId> Entered => entry.Task.IsCompleted
        ? entry.Task
        : entry.Task.ContinueWith(static task => task, CancellationToken.None, TaskContinuationOptions.ExecuteSynchronously, TaskScheduler.Default)
            .Unwrap(); // each caller gets its own, since .NET resumes all but a task's first awaiter on other threads

    /// <summary>Says that the player has placed its troops. They can be hurt once the fighting has begun.</summary>
    public void Ready() => Play(link.SayReady);

    /// <summary>Brings a wave. With no agents, it just sets the reserves. Each agent that is refused goes to <see cref="BattleHandler{TAgent}.OnNotFielded"/>.</summary>
    /// <param name="agents">They can act once the task has finished, which is within a round trip or after a break. After Resume, wait for <see cref="Seat.CaughtUp"/>.</param>
    /// <param name="reserves">How many more the party has to come.</param>
    /// <param name="party">An NPC party that this client simulates; by default the player's own.</param>
    /// <exception cref="ArgumentException">An agent breaks a limit of the protocol. The message names it.</exception>
    public Task<PartyId> ReinforceAsync(IEnumerable<TAgent> agents, int reserves = 0, PartyId party = default) =>
        Reinforce(agents, reserves, new Wire.Field { Party = party.Value });

    /// <summary>Brings an NPC lord's party onto a side that this client leads; see <see cref="Stage.LeaderOf"/>. A lord can be fielded once.</summary>
    /// <exception cref="ArgumentException">The lord has no ID, or an agent breaks a limit of the protocol.</exception>
    public Task<PartyId> FieldLordAsync(string lord, Side side, IEnumerable<TAgent> agents, int reserves = 0) => Reinforce(agents, reserves, FieldOf(lord, side));

    /// <summary>Brings an NPC lord's party, as when he joins late, with men that the server keeps and calls for through <see cref="BattleHandler{TAgent}.Muster"/>.</summary>
    /// <exception cref="ArgumentException">The lord has no ID, or an entry breaks a limit of the protocol.</exception>
    public Task<PartyId> FieldLordAsync(string lord, Side side, IEnumerable<ReserveTroop> troops) => Reinforce([], 0, FieldOf(lord, side) with { Troops = ReserveTroop.ToWire(troops) });

    /// <summary>Takes one of this client's agents off the field as a survivor. Its pose is not read again, and <see cref="BattleHandler{TAgent}.Remove(TAgent, Fate)"/> follows.</summary>
    public void Withdraw(TAgent agent) => Withdraw(table.Find(agent), Fate.Withdrawn);

    /// <summary>Is <see cref="Withdraw(TAgent)"/> for an agent that has fled.</summary>
    public void Rout(TAgent agent) => Withdraw(table.Find(agent), Fate.Routed);

    /// <summary>Withdraws all of a party: the player's own, or an NPC party that it simulates. The player goes on watching.</summary>
    public void Retreat(PartyId party = default) => Play(() => link.Retreat(new Wire.Retreat { Party = party.Value }));

    /// <summary>Is <see cref="Retreat"/> with another reason in the result.</summary>
    public void Surrender(PartyId party = default) => Play(() => link.Retreat(new Wire.Retreat { Party = party.Value, Surrender = true }));

    internal void Enter(IEnumerable<TAgent> agents, int reserves, Wire.Reserve[] troops)
    {
        var (wave, listings) = MakeWave([.. agents], null, reserves, new Wire.Field { Troops = troops });
        lock (link.Gate)
        {
            link.Enter(wave);
            link.HandlerShowsObjects = showsObjects;
        }
        entry = Await(wave, listings);
        Bind(wave, listings);
        if (Seat.Ending is not null)
        {
            End(link.Failure!);
        }
    }

    /// <summary>Needs the gate.</summary>
    internal void Resume()
    {
        link.Resume();
        link.HandlerShowsObjects = showsObjects;
        entry.TrySetResult(default);
        over = Seat.Ending is null ? null : link.Failure;
    }

    private static Wire.Agent Declare(Recruit<TAgent> recruit, Pose pose, uint mount) => new()
    {
        Kind = (byte)recruit.Kind,
        Troop = recruit.Troop,
        Tag = recruit.Tag,
        Health = recruit.Health,
        MaxHealth = recruit.MaxHealth,
        Hero = recruit.IsHero,
        Weapons = recruit.Weapons.Map(weapon => weapon.ToWire()),
        Stance = recruit.Stance.ToWire(),
        At = Sample.PlacementOf(pose),
        VisualsBytes = (ushort)recruit.Visuals.Length,
        Mount = mount,
    };

    private static Wire.Field FieldOf(string lord, Side side) => new() { Lord = string.IsNullOrEmpty(lord) ? throw new ArgumentException("the lord needs an ID") : lord, Side = (byte)side };

    private static BattleSyncException NotFielded(Wire.Fielded answer) => new(answer.Reason, $"the agents were not fielded: {answer.Reason}");

    private void RequirePlayer()
    {
        if (Seat.IsSpectator)
        {
            throw new InvalidOperationException("a spectator owns nothing");
        }
    }

    /// <summary>Does something that only a player may, with the gate.</summary>
    private void Play(Action action)
    {
        RequirePlayer();
        link.Locked(action);
    }

    private Task<PartyId> Reinforce(IEnumerable<TAgent> agents, int reserves, Wire.Field message)
    {
        var (wave, listings) = MakeWave([.. agents], null, reserves, message);
        if (over is { } cause)
        {
            return link.Locked(() => link.Broken<PartyId>(cause));
        }
        Play(() => link.Reinforce(wave));
        return Await(wave, listings).Task;
    }

    /// <summary>Has the handler describe the army, unless it has.</summary>
    private (Wave, Listing<TAgent>[]) MakeWave(TAgent[] army, Recruit<TAgent>[]? described, int reserves, Wire.Field message)
    {
        var positions = new Dictionary<TAgent, int>(AgentTable<TAgent>.Comparer);
        for (int i = 0; i < army.Length; i++)
        {
            Require(army[i] is not null && table.Find(army[i]) is null && positions.AddIfNew(army[i], i), i, "is null, or has been fielded already");
        }
        var (recruits, poses) = (described ?? army.Map(handler.Describe), army.Map(handler.ReadPose));
        var listings = army.Zip(recruits, (agent, recruit) => new Listing<TAgent>(agent, recruit.Health, recruit.Stance, recruit.Weapons)).ToArray();
        (message.Agents, message.Reserves) = (new Wire.Agent[army.Length], (uint)Math.Max(reserves, 0));
        var ridden = new HashSet<int>();
        for (int i = 0; i < army.Length; i++)
        {
            int horse = -1;
            Require(poses[i].IsValid, i, "has a pose with a number that is not finite, or is out of range");
            Require(recruits[i].Stance.BadSlot is null, i, "wields a slot that is not from 0 to 4");
            Require(recruits[i].Visuals?.Length <= Wire.Limits.MaxVisualsBytes, i, "has visuals that are null, or above 16 KB");
            Require(recruits[i].Mount is not { } mount || positions.TryGetValue(mount, out horse) && recruits[i].Kind == AgentKind.Foot && recruits[horse].Kind == AgentKind.Horse && ridden.Add(horse),
                i, "cannot ride its mount: that takes a man, and a free horse that is fielded in the same call");
            (message.Agents[i], listings[i].Mount) = (Declare(recruits[i], poses[i], (uint)(horse + 1)), listings.ElementAtOrDefault(horse));
        }
        return (new Wave(message, poses, recruits.Map(recruit => (byte[])recruit.Visuals.Clone())), listings);

        static void Require(bool holds, int position, string fault)
        {
            if (!holds)
            {
                throw new ArgumentException($"agent {position} {fault}");
            }
        }
    }

    private TaskSource<PartyId> Await(Wave wave, Listing<TAgent>[] listings)
    {
        Array.ForEach(listings, table.Add);
        return (waves[wave] = (listings, link.Locked(link.Promises.MakeSource<PartyId>))).Item2;
    }

    private void Bind(Wave wave, Listing<TAgent>[] listings)
    {
        for (int i = 0; i < wave.Movers.Length; i++)
        {
            table.Bind(listings[i], wave.Movers[i].Agent, wave.Movers[i]);
        }
    }

    /// <summary>The server answers no wave that followed a refused roster.</summary>
    private void OnRosterRefused(Wire.Fielded answer)
    {
        over = NotFielded(answer);
        link.Locked(link.ForgetEntry);
        waves.Keys.ToList().ForEach(wave => OnWaveAnswered(wave, answer));
    }

    private void OnWaveAnswered(Wave wave, Wire.Fielded answer)
    {
        if (!waves.TryGetValue(wave, out var pending))
        {
            return;
        }
        waves.Remove(wave);
        var listings = pending.Listings;
        if (answer.Wave != 0)
        {
            Bind(wave, listings);
            lock (link.Gate)
            {
                foreach (var listing in listings.Take(wave.Movers.Length))
                {
                    listing.Mover!.IsSampling = true;
                    AdoptWeapons(listing, listing.Mover);
                    AdoptStance(listing, Parts.None);
                }
            }
        }
        var refused = answer.Reason.Length > 0
            ? listings.Map(listing => (listing, new Refusal(Subject.Roster, answer.Reason)))
            : answer.Holes.Where(hole => hole.Position < listings.Length).Map(hole => (listings[hole.Position], new Refusal(Subject.Roster, hole.Reason, hole.Value, hole.Limit)
            {
                By = new BlowCredit(new PartyId(answer.Party), default, wave.Message.Agents[hole.Position].Troop, wave.Message.Agents[hole.Position].Tag),
            }));
        Array.ForEach(refused, agent => table.Remove(agent.Item1));
        foreach (var listing in listings.Where(listing => listing is { IsListed: true, Leaving: not null }))
        {
            Withdraw(listing, listing.Leaving!.Value);
        }
        Array.ForEach(refused, agent => Tell(() => handler.OnNotFielded(agent.Item1.Agent, agent.Item2)));
        _ = answer.Reason.Length == 0 ? pending.Answer.TrySetResult(new PartyId(answer.Party)) : pending.Answer.TrySetException(NotFielded(answer));
    }

    private void End(BattleSyncException cause)
    {
        over = cause;
        heldActions.Clear();
        var unanswered = waves.Values.ToList();
        waves.Clear();
        unanswered.ForEach(wave => wave.Answer.TrySetException(cause));
    }

    private void Withdraw(Listing<TAgent>? listing, Fate fate)
    {
        if (listing is { Mover: not null } or { Mirror: null })
        {
            table.Refile(listing, listing.Mover, fate);
        }
        if (listing?.Mover is { } mover)
        {
            link.Locked(() => link.Withdraw(mover, routed: fate == Fate.Routed));
        }
    }
}
