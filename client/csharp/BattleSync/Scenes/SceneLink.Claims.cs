using BattleSync.Links;
using BattleSync.Motion;
using BattleSync.Transport;
using BattleSync.Wire;

namespace BattleSync.Scenes;

// Actions, and the requests that get a verdict. None is sent again after a break, so none can count twice.
internal sealed partial class SceneLink
{
    /// <summary>A hit says where its attacker stood only if the last frame was less than this ago, since that narrows the server's check.</summary>
    private const double FreshFrameTicks = 1.25;

    // What to tell the game of each that awaits its verdict, should the link break.
    private readonly SortedDictionary<uint, Wire.Refusal> hits = [], reaching = [], working = [];
    private readonly Queue<Wire.Refusal> dropping = new();

    private uint lastClaim, lastShot;

    /// <summary>The shots up to this were released before the last break, and the server has forgotten them.</summary>
    private uint lastVoidShot;

    /// <summary>Completes and sends an action. A release that is void keeps a shot of 0. It returns the slot whose ammunition was spent, if any.</summary>
    public int? Act(Mover mover, Wire.Action action, Trajectory trajectory)
    {
        if (mover.IsOver)
        {
            return null;
        }
        if (!trajectory.IsValid)
        {
            RefuseHere(Subject.Action, mover.Agent.Index, Reasons.BadPose, action.Variant);
            return null;
        }
        bool isNeedless = Stage.Alone && (ActionKind)action.Kind != ActionKind.Release && action.Object == 0; // nobody would see it, and no claim rests on it
        if (IsLive && !isNeedless)
        {
            SendAction(mover, action, trajectory);
        }
        return SpendAmmo(mover.Agent, action);
    }

    /// <summary>Completes and sends a hit, and returns its claim.</summary>
    /// <param name="hit">What is claimed.</param>
    /// <param name="standing">The attacker of a blow or a charge, if the game has just given its position.</param>
    /// <param name="struckAt">Where the game has the victim, if that is known.</param>
    public uint Claim(Hit hit, Mover? standing, ShownSpot? struckAt)
    {
        var kind = (HitKind)hit.Kind;
        bool stale = viewIsStale || IsBeyondRewind(hit);
        if (!IsLive || stale || kind.Flies() && hit.Shot <= lastVoidShot)
        {
            return RefuseClaim(hit.Attacker, IsLive && !stale && hit.Shot == 0 ? Reasons.Late : Reasons.Interrupted);
        }
        SendRelocations();
        if (standing is not null && (Clock.Now - Frames.LastFrameAt).TotalSeconds * TickRateHz < FreshFrameTicks)
        {
            hit.Impact = Decks.StepsOf(standing.WholePose(Now));
        }
        if (hit.Object == 0 && Announced(hit.Victim) is { } victim)
        {
            hit.Impact = kind == HitKind.Missile ? Sample.Steps(struckAt?.Position ?? InScene(victim.PoseAt(ViewMoment)).Position) : hit.Impact;
            hit.VictimDeck = Objects.Count > 0 && struckAt?.DeckNumber is { } deck ? (ushort)(deck + 1) : (ushort)0;
            (victim.Rider ?? victim).StruckAt = Clock.Now;
        }
        (hit.Claim, hit.Tick, hit.ViewLagTicks) = (NextClaim(), Now.Tick, ViewLagTicks());
        hits[hit.Claim] = RefusalOf(Subject.Hit, hit.Attacker, Reasons.Interrupted, hit.Claim);
        sender.SendHeader();
        Tell(hit);
        return hit.Claim;
    }

    /// <summary>Refuses a hit without asking the server, and returns its claim.</summary>
    public uint RefuseClaim(uint attacker, string reason, double value = 0, double limit = 0)
    {
        uint claim = NextClaim();
        RefuseHere(Subject.Hit, attacker, reason, claim, value, limit);
        return claim;
    }

    public void Work(uint agent, uint id)
    {
        SendRelocations();
        sender.SendHeader();
        Tell(new Work { Object = id, Agent = agent, Tick = Now.Tick, ViewLagTicks = ViewLagTicks() });
        working[id] = RefusalOf(Subject.Work, agent, Reasons.Interrupted, id);
        VoidClaimsUnlessLive();
    }

    public void Drop(Wire.Drop drop)
    {
        SendRelocations();
        Tell(drop);
        dropping.Enqueue(RefusalOf(Subject.Drop, drop.Agent, Reasons.Interrupted, drop.Tag));
        VoidClaimsUnlessLive();
    }

    public void PickUp(uint agent, uint drop, byte slot)
    {
        SendRelocations();
        sender.SendHeader();
        Tell(new PickUp { Id = drop, Agent = agent, Slot = slot, Tick = Now.Tick });
        reaching[drop] = RefusalOf(Subject.PickUp, agent, Reasons.Interrupted, drop);
        VoidClaimsUnlessLive();
    }

    /// <summary>Refuses something without asking the server.</summary>
    public void RefuseHere(Subject subject, uint agent, string reason, uint claim = 0, double value = 0, double limit = 0) =>
        Refuse(RefusalOf(subject, agent, reason, claim) with { Value = value, Limit = limit });

    private static Wire.Refusal RefusalOf(Subject subject, uint agent, string reason, uint claim) =>
        new() { Subject = (byte)subject, Agent = agent, Reason = reason, Claim = claim };

    private uint NextClaim()
    {
        lastClaim = Math.Max(lastClaim + 1, 1);
        return lastClaim;
    }

    private void SendAction(Mover mover, Wire.Action action, Trajectory trajectory)
    {
        SendRelocations();
        var (now, kind) = (Now, (ActionKind)action.Kind);
        var pose = mover.WholePose(now);
        (action.Agent, action.Tick, action.At) = (mover.Agent.Index, now.Tick, Sample.PlacementOf(pose));
        action.ViewLagTicks = Objects.Count > 0 ? ViewLagTicks() : (byte)0; // the server needs it only for those
        if (kind == ActionKind.Release)
        {
            action.Shot = ++lastShot;
            action.Launch = trajectory.ToWire(InScene(pose).Position);
        }
        Tell(action);
    }

    private void Refuse(Wire.Refusal refusal)
    {
        if (!HasEnded)
        {
            Notices.Push(new Heard(refusal));
        }
    }

    private void VoidClaimsUnlessLive()
    {
        if (!IsLive)
        {
            VoidClaims();
        }
    }

    /// <summary>One that got through still has its effect.</summary>
    private void VoidClaims()
    {
        foreach (var refusal in hits.Values.Concat(dropping).Concat(reaching.Values).Concat(working.Values))
        {
            Refuse(refusal);
        }
        hits.Clear();
        dropping.Clear();
        reaching.Clear();
        working.Clear();
        lastVoidShot = lastShot;
    }

    private void SettleDrop()
    {
        if (dropping.Count > 0)
        {
            dropping.Dequeue();
        }
    }

    private void OnAction(Wire.Action action)
    {
        if (action.Unplaced && agents.Find(action.Agent) is { } moving)
        {
            action.At = Sample.PlacementOf(moving.PoseAt(new Moment(action.Tick)));
        }
        Notices.Push(new Heard(action));
        var agent = Announced(action.Agent);
        int? spent = agent is null ? null : SpendAmmo(agent, action);
        if (spent is { } slot)
        {
            Notices.Push(new Rearmed(action.Agent, slot, agent!.WeaponIn(slot)));
        }
    }

    private void OnDamage(Damage damage)
    {
        hits.Remove(damage.Claim);
        if (damage.Object != 0)
        {
            if (Objects.Find(damage.Object) is { } thing)
            {
                thing.Description = thing.Description with { Health = damage.Health };
            }
        }
        else if (agents.Find(damage.Victim) is { Description: var was } victim)
        {
            if (damage.Shield == 0)
            {
                victim.Description = was with { Health = damage.Health, MaxHealth = Math.Max(was.Health, was.MaxHealth) };
            }
            else if (damage.Shield <= was.Weapons.Length)
            {
                victim.Rearm(damage.Shield - 1, victim.WeaponIn(damage.Shield - 1) with { ShieldHealth = damage.Health });
            }
        }
        Notices.Push(new Heard(damage));
    }

    private void OnRefusal(Wire.Refusal refusal)
    {
        switch ((Subject)refusal.Subject)
        {
            case Subject.Drop:
                SettleDrop();
                break;
            case Subject.PickUp:
                reaching.Remove(refusal.Claim);
                break;
            case Subject.SceneObject:
                OnPutRefused(refusal.Claim, refusal.Reason);
                break;
            case Subject.Work when !refusal.Observed:
                working.Remove(refusal.Claim);
                break;
            case Subject.Equip:
                OnEquipRefused(refusal.Agent, refusal.Claim);
                break;
            case Subject.Hit when !refusal.Observed:
                hits.Remove(refusal.Claim);
                break;
            case Subject.Mount when !refusal.Observed && agents.Find(refusal.Agent)?.Mover is { WantedHorse: var wanted } rider:
                rider.Ride(rider.Agent.Mount, Now);
                rider.WantedHorse = wanted;
                break;
        }
        Refuse(refusal);
    }

    /// <summary>After a hitch, the game still shows a victim where it was longer ago than the second that the server rewinds.</summary>
    private bool IsBeyondRewind(Hit hit)
    {
        const double oldestViewS = 1.25, harmlessM = 2;
        var (now, kind) = (Now, (HitKind)hit.Kind);
        return (kind.IsMelee() || kind is HitKind.Charge or HitKind.Area) && -ViewMoment.Since(now.Tick) > oldestViewS * TickRateHz &&
            hit.Object == 0 && agents.Find(hit.Victim) is { Mover: null } victim &&
            victim.PoseAt(ViewMoment).Position.DistanceTo(victim.PoseAt(now).Position) > harmlessM;
    }
}
