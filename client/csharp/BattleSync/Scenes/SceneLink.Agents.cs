using BattleSync.Links;
using BattleSync.Motion;
using BattleSync.Transport;
using BattleSync.Wire;

namespace BattleSync.Scenes;

// Who is on the field, who owns each, and who rides what.
internal sealed partial class SceneLink
{
    /// <summary>How long an agent that has changed hands is shown where we left it, if no sample comes.</summary>
    private const double FirstSampleWaitS = 1.5;

    /// <summary>How long after a claim a dismounting counts as its effect.</summary>
    private const double UnhorseWithinS = 1;

    private readonly Dictionary<uint, MirrorAgent> agents = [];
    private readonly byte[]?[] looks = new byte[Limits.MaxLooks + 1][];

    /// <summary>Agents whose movement or visuals have overtaken their announcement.</summary>
    private readonly List<MirrorAgent> early = [];

    /// <summary>The first index that may yet be announced. Below it, an unknown agent is gone.</summary>
    private uint nextIndex;

    public AgentInfo? Describe(uint index) => Announced(index) is { } agent ? InfoOf(agent, agent.PoseAt(ViewMoment)) : null;

    /// <summary>Is null for an agent that is gone, or is this client's to move.</summary>
    public Pose? ShownPoseOf(MirrorAgent agent) => Announced(agent.Index) == agent && agent.Mover is null ? InScene(agent.PoseAt(ViewMoment)) : null;

    /// <summary>Asks to put a rider on a horse or, with null, to take it off.</summary>
    public void Ride(Mover rider, MirrorAgent? horse)
    {
        if (Announced(rider.Agent.Index) is null || horse == rider.Horse)
        {
            return;
        }
        if (!IsLive || rider.IsOver || horse is not null && Announced(horse.Index) is null)
        {
            RefuseHere(Subject.Mount, rider.Agent.Index, IsLive ? Reasons.Late : Reasons.Interrupted);
            return;
        }
        SendRelocations();
        if (rider.Horse is { } old)
        {
            Tell(new Mount { Rider = rider.Agent.Index, Horse = old.Index, Tick = Now.Tick });
        }
        if (horse is not null)
        {
            Tell(new Mount { Rider = rider.Agent.Index, Horse = horse.Index, On = true, Tick = Now.Tick, ViewLagTicks = ViewLagTicks() });
        }
        rider.HasAskedToRide = true;
        rider.Ride(horse, Now);
    }

    /// <summary>Says that a blow which this client has just claimed took somebody else's rider off his horse.</summary>
    public void Unhorse(MirrorAgent rider)
    {
        if (rider.Mount is { } horse && (Clock.Now - rider.StruckAt).TotalSeconds < UnhorseWithinS)
        {
            Tell(new Mount { Rider = rider.Index, Horse = horse.Index, Tick = Now.Tick, Thrown = true });
        }
    }

    private AgentInfo InfoOf(MirrorAgent agent, Pose pose) => new(agent, InScene(pose), agent.Stance.Newest.At(Now, TickRateHz));

    private MirrorAgent? Announced(uint index) => agents.Find(index) is { IsAnnounced: true } agent ? agent : null;

    /// <summary>Gives an agent, announced or not, or null for one that is gone. It fails if too many await their announcement.</summary>
    private bool TryExpect(uint index, out MirrorAgent? agent)
    {
        if (agents.TryGetValue(index, out agent) || index < nextIndex)
        {
            return true;
        }
        if (early.Count < Limits.MaxAgents)
        {
            early.Add(agent = agents[index] = new MirrorAgent(index, Changed));
        }
        return agent is not null;
    }

    private void ForgetEarlyAgents(uint below)
    {
        foreach (var agent in early.Where(agent => agent.Index < below && Announced(agent.Index) is null))
        {
            agents.Remove(agent.Index);
        }
        early.RemoveAll(agent => agent.Index < below);
    }

    private void OnSpawned(Spawned spawned)
    {
        Array.ForEach(spawned.Agents, OnSpawn);
        ForgetEarlyAgents(nextIndex = Math.Max(nextIndex, spawned.Next));
    }

    /// <summary>Takes the description of an agent, new or not.</summary>
    private void OnSpawn(Spawn spawn)
    {
        var agent = agents[spawn.Index] = agents.Find(spawn.Index) ?? new MirrorAgent(spawn.Index, Changed) { HeardAt = Clock.Now };
        var (isNew, now, party) = (!agent.IsAnnounced, Now, Parties.Find(spawn.Party) ?? new Wire.Party());
        unconfirmed?.Agents.Remove(spawn.Index);
        (agent.Party, agent.Loan) = (spawn.Party, (spawn.Loan.Keeper, spawn.Loan.Serial));
        Redescribe(agent, spawn.Agent);
        (agent.IsAnnounced, agent.LastPose) = (true, Sample.PoseOf(spawn.Agent.At));
        (agent.Owner, agent.Side) = (HolderOf(agent).Owner, party.Side);
        if (Announced(spawn.Agent.Mount - 1) is var horse && horse != agent.Mount)
        {
            agent.SetMount(horse, now.Tick - 2 * Sample.HorizonTicks);
            agent.WalkedUntil = horse is null ? agent.WalkedUntil : now.Tick; // he was fielded on foot, and then put on it
        }
        DescribeStance(agent, isNew);
        var info = InfoOf(agent, agent.LastPose);
        Notices.Push(isNew ? new Appeared(agent, info) : new Described(agent.Index, info));
        if (isNew && agent.Visuals is not null)
        {
            Notices.Push(new Dressed(agent.Index, agent.Visuals));
        }
        SettleOwner(agent);
        if (unconfirmed is not null && agent.Mover is { } mover && mover.Horse != agent.Mount) // a mounting or a dismounting was lost
        {
            RefuseHere(Subject.Mount, agent.Index, Reasons.Interrupted);
            mover.Ride(agent.Mount, now);
        }
        if (unconfirmed is not null && spawn.Undressed && agent.WasOurs && !visualsDue.Contains(agent.Index))
        {
            visualsDue.Enqueue(agent.Index);
        }
    }

    private void OnVisuals(Visuals visuals)
    {
        byte[]? data = visuals.Data.Length > 0 ? visuals.Data : null;
        if (visuals.Look is > 0 and <= Limits.MaxLooks)
        {
            data = looks[visuals.Look] = data ?? looks[visuals.Look];
        }
        if (data is not null && TryExpect(visuals.Agent, out var agent) && agent is { Visuals: null })
        {
            agent.Visuals = data;
            if (agent.IsAnnounced)
            {
                Notices.Push(new Dressed(agent.Index, data));
            }
        }
    }

    private void OnMount(Mount mount)
    {
        if (Announced(mount.Horse) is not { } horse)
        {
            return;
        }
        horse.Party = mount.Party;
        ChangeLoan(horse, mount.Loan);
        if (Announced(mount.Rider) is { } rider) // or else it comes whole when it is announced
        {
            rider.SetMount(mount.On ? horse : null, mount.Tick);
            // If the game has not asked in this spell, it did in an earlier one.
            if (rider.Mover is { } own && (mount.On && own.WantedHorse == horse || mount.Thrown || !own.HasAskedToRide))
            {
                own.HasAskedToRide &= !mount.Thrown;
                own.Ride(rider.Mount, Now);
            }
            Notices.Push(new Heard(mount));
        }
    }

    private void OnParty(Wire.Party party)
    {
        unconfirmed?.Parties.Remove(party.Id);
        var old = Parties.Find(party.Id);
        Parties[party.Id] = party;
        if (party != old)
        {
            Notices.Push(new Heard(party));
        }
        if (party.Gone)
        {
            Parties.Remove(party.Id);
        }
        if (party.Owner != Self) // a retreat that was refused must not be said again if the party comes back
        {
            retreats.RemoveAll(retreat => retreat.Party == party.Id);
        }
        if (old is not null && old.Tenure != party.Tenure && unconfirmed is null) // after a break, each agent is settled when it is described
        {
            agents.Values.Where(agent => agent.IsAnnounced && agent.Party == party.Id).OrderBy(agent => agent.Index).ToList().ForEach(SettleOwner);
        }
    }

    /// <summary>Starts or stops simulating an agent, as its loan or its party's owner says.</summary>
    private void SettleOwner(MirrorAgent agent)
    {
        var ((owner, tenure), now) = (HolderOf(agent), Now);
        (agent.Owner, agent.Side) = (owner, Parties.Find(agent.Party)?.Side ?? 0);
        bool ours = owner == Self;
        if (ours && agent.Mover is null) // any change that comes from now on has overtaken the news that it is lost again
        {
            agent.Stance.SkipToNewest();
        }
        if (agent.Mover is { } mover)
        {
            // A spell ends when the party has had another owner since, even if it is back.
            if (ours && (mover.Party != agent.Party || mover.Tenure == tenure))
            {
                (mover.Party, mover.Tenure) = (agent.Party, tenure);
                return;
            }
            agent.LastPose = unconfirmed is null ? mover.WholePose(now) : agent.LastPose;
            StopMoving(agent);
            if ((Clock.Now - agent.HeardAt).TotalSeconds > 1) // or else its movement has overtaken this news
            {
                agent.Track.HideStale(now.Tick, (uint)(FirstSampleWaitS * TickRateHz));
            }
            agent.HeardAt = Clock.Now;
            if (!ours)
            {
                routedByWithdrawn.Remove(agent.Index);
                agent.Stance.Relinquish();
                ListForPlaying(agent);
                Notices.Push(new OwnerChange(agent.Index, null));
            }
        }
        if (ours)
        {
            var next = new Mover(agent, unconfirmed is null ? agent.PoseAt(now) : agent.LastPose) { Party = agent.Party, Tenure = tenure };
            next.Ride(agent.Mount, now);
            Notices.Push(new OwnerChange(agent.Index, StartMoving(next)));
        }
    }

    private void Remove(uint index, Fate fate, Blow? blow = null)
    {
        if (Announced(index) is not null)
        {
            Notices.Push(new Gone(index, fate, blow));
        }
        Forget(index);
    }

    private void Forget(uint index)
    {
        unconfirmed?.Agents.Remove(index);
        routedByWithdrawn.Remove(index);
        if (agents.Find(index) is not { } agent)
        {
            return;
        }
        agents.Remove(index);
        agent.IsGone = true;
        agent.SetMount(null);
        if (agent.Rider is { } rider)
        {
            rider.SetMount(null);
            if (rider.Mover?.Horse == agent)
            {
                rider.Mover.Ride(null, Now);
            }
        }
        agent.LastPose = agent.Mover?.WholePose(Now) ?? agent.LastPose;
        StopMoving(agent);
    }
}
