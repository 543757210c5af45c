using System.Threading.Tasks;
using BattleSync.Links;
using BattleSync.Wire;

namespace BattleSync.Scenes;

// What must hold across a break, and getting back in step after one.
internal sealed partial class SceneLink
{
    private static readonly Topics[] Leaves = [Topics.Movement, Topics.Actions, Topics.Damage, Topics.Data];

    // The game's standing wishes. Saying any of them twice does no harm.
    private readonly SortedDictionary<uint, bool> routedByWithdrawn = [];
    private readonly List<Retreat> retreats = [];
    private Ready? ready;
    private Focus? focus;
    private Topics ignored;

    /// <summary>Is set while the present state arrives after a break. What that does not mention is gone.</summary>
    private Unconfirmed? unconfirmed;

    /// <summary>Members that the list on a new connection has not named yet. The first Stage ends that list.</summary>
    private SortedSet<uint> unconfirmedMembers = [];

    /// <summary>Whether the server has said that it has a roster of this player's.</summary>
    private bool isRostered;

    /// <summary>Is false from a break until the present state has come, and after the end.</summary>
    public bool IsLive { get; private set; }

    /// <summary>Whether this game has entered or resumed.</summary>
    public bool IsEntered { get; private set; }

    /// <summary>Whether the server had a roster of this player's when the connection was made.</summary>
    public bool WasEntered => admitted.Entered;

    /// <summary>Takes the place of a roster, for a restarted game.</summary>
    public void Resume()
    {
        IsEntered = true;
        AskToResume();
    }

    /// <summary>Lets the game enter again, once it has heard that its roster was refused.</summary>
    public void ForgetEntry()
    {
        (IsEntered, ready, focus) = (false, null, null);
        retreats.Clear();
    }

    /// <summary>Sends an event. During a break and after the end it only checks it, since the game may not know yet.</summary>
    public void Tell(Message message)
    {
        byte[] bytes = Encode(message);
        if (IsLive)
        {
            Send(bytes, Transport.Lane.Events);
        }
    }

    public void SayReady()
    {
        SendRelocations(); // they are allowed only until then
        Tell(ready = new Ready());
    }

    public void FocusOn(Focus wish) => Tell(focus = wish);

    public void Retreat(Retreat wish)
    {
        if (!retreats.Contains(wish))
        {
            retreats.Add(wish);
        }
        Tell(wish);
    }

    public void Withdraw(Mover mover, bool routed)
    {
        if (!mover.IsOver)
        {
            routedByWithdrawn[mover.Agent.Index] = routed;
            Tell(new Withdraw { Agents = [mover.Agent.Index], Routed = routed });
        }
    }

    /// <summary>Needs no gate.</summary>
    public Task Subscribe(Topics topics, bool off)
    {
        lock (Gate)
        {
            var promise = Promise<bool>();
            var leaves = Leaves.Where(leaf => topics.HasFlag(leaf)).ToList();
            leaves.ForEach(leaf => Request(Subscription(leaf, off), (_, failure) =>
            {
                if (failure is not null)
                {
                    promise.Break(failure);
                    return;
                }
                SetIgnored(leaf, off);
                if (leaf == leaves.Last())
                {
                    promise.Keep(() => true);
                }
            }));
            return leaves.Count > 0 ? promise.Task : throw new ArgumentOutOfRangeException(nameof(topics));
        }
    }

    /// <summary>Drops all that belonged to the connection.</summary>
    public void Interrupt()
    {
        (IsLive, viewIsStale, unconfirmed) = (false, true, null);
        Suspend();
        VoidClaims();
        VoidProposals();
        AskAgainToRelocate();
        ForgetMovement();
        ForgetEarlyAgents(uint.MaxValue);
        visualsDue.Clear();
        Notices.Push(new Interruption());
    }

    private static Subscribe Subscription(Topics leaf, bool off) => new() { Path = $"scene/{leaf}".ToLowerInvariant(), Off = off };

    private void SetIgnored(Topics leaf, bool off)
    {
        ignored = off ? ignored | leaf : ignored & ~leaf;
        if (off && leaf == Topics.Data)
        {
            Data.Clear();
        }
        if (off && leaf == Topics.Movement)
        {
            ForgetMovement();
        }
    }

    /// <summary>Follows each admission. A connection starts with all topics.</summary>
    private void Reestablish()
    {
        foreach (var leaf in Leaves.Where(leaf => ignored.HasFlag(leaf)))
        {
            Request(Subscription(leaf, off: true), (_, _) => SetIgnored(leaf, off: true)); // forgets what has come meanwhile
        }
        if (!ignored.HasFlag(Topics.Data))
        {
            Array.ForEach(Data.Replace(admitted.Data), change => Notices.Push(new DataNews(change)));
        }
        (unconfirmedMembers, isRostered) = ([.. Members.Keys], WasEntered);
        if (!WasEntered)
        {
            GoLive(0);
        }
        else if (IsEntered)
        {
            AskToResume();
        }
    }

    private void AskToResume()
    {
        var known = agents.Values.Where(agent => agent.IsAnnounced).OrderBy(agent => agent.Index).Take(Limits.MaxAgents).ToList();
        nextIndex = 0;
        Send(new Resume
        {
            NextWave = nextWave == 0 ? uint.MaxValue : unanswered.Keys.DefaultIfEmpty(nextWave).Min(), // a restarted game awaits no answers
            Known = known.Map(agent => agent.Index),
            Dressed = known.Where(agent => agent.Visuals is not null).Map(agent => agent.Index),
        });
    }

    private void OnResumed(Resumed resumed) =>
        unconfirmed = new Unconfirmed(resumed.NextWave, [.. agents.Keys], [.. Parties.Keys], [.. Objects.Keys], [.. Drops.Keys]);

    private void OnCaughtUp(CaughtUp caughtUp)
    {
        if (unconfirmed is { } gone)
        {
            gone.Agents.ToList().Where(index => Announced(index) is not null).ToList().ForEach(index => Remove(index, Fate.Withdrawn));
            gone.Objects.ToList().ForEach(id => OnObject(new Wire.Object { Id = id, Removed = true }));
            gone.Drops.ToList().ForEach(id => OnPickUp(new PickUp { Id = id }));
            gone.Parties.ToList().ForEach(id => OnParty(Parties[id] with { Gone = true, Owner = 0 }));
            unconfirmed = null;
            GoLive(gone.NextWave);
        }
        Notices.Push(new Heard(caughtUp));
    }

    /// <summary>Says again whatever the server may lack. It has the waves before firstUnseen.</summary>
    private void GoLive(uint firstUnseen)
    {
        IsLive = true;
        ResendWaves(firstUnseen);
        Message?[] wishes = [.. routedByWithdrawn.Select(wish => new Withdraw { Agents = [wish.Key], Routed = wish.Value }), .. retreats, ready, focus];
        foreach (var wish in wishes.OfType<Message>())
        {
            Tell(wish);
        }
        EquipAgain();
        PutAgain();
        toldPace = WasEntered ? null : NormalPace;
        FlushSoon(Transport.Clock.Now);
    }

    private sealed record Unconfirmed(uint NextWave, SortedSet<uint> Agents, SortedSet<ushort> Parties, SortedSet<uint> Objects, SortedSet<uint> Drops);
}
