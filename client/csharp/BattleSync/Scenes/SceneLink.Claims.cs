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
    private readonly SortedDictionary<uint, Wire.Refusal> hits = [], reaching = [];
    private readonly Queue<Wire.Refusal> dropping = new();

    private uint lastClaim, lastShot;

    /// <summary>The shots up to this were released before the last break, and the server has forgotten them.</summary>
    private uint lastVoidShot;

    /// <summary>Completes and sends an action. It returns the number of a shot, or 0.</summary>
    public uint Act(Mover mover, Wire.Action action)
    {
        if (mover.IsOver || !IsLive)
        {
            return 0;
        }
        var (now, kind) = (Now, (ActionKind)action.Kind);
        (action.Agent, action.Tick, action.At) = (mover.Agent.Index, now.Tick, Sample.PlacementOf(mover.WholePose(now)));
        action.Shot = kind == ActionKind.Release ? ++lastShot : 0;
        if (kind == ActionKind.Swing)
        {
            mover.HeldSwing = Stage.Alone ? action : null;
        }
        if (!Stage.Alone || kind == ActionKind.Release)
        {
            Tell(action);
        }
        return action.Shot;
    }

    /// <summary>Completes and sends a hit, and returns its claim.</summary>
    /// <param name="hit">What is claimed.</param>
    /// <param name="standing">The attacker of a blow or a charge, if the game has just given its position.</param>
    public uint Claim(Hit hit, Mover? standing)
    {
        hit.Claim = lastClaim = Math.Max(lastClaim + 1, 1);
        bool flies = (HitKind)hit.Kind is HitKind.Missile or HitKind.Area;
        bool stale = viewIsStale || IsBeyondRewind(hit);
        if (!IsLive || stale || flies && hit.Shot <= lastVoidShot)
        {
            RefuseHere(Subject.Hit, hit.Attacker, IsLive && !stale && hit.Shot == 0 ? Reasons.Late : Reasons.Interrupted, hit.Claim);
            return hit.Claim;
        }
        if ((HitKind)hit.Kind == HitKind.Melee && agents.Find(hit.Attacker)?.Mover is { HeldSwing: { } swing } mover)
        {
            Tell(swing);
            mover.HeldSwing = null;
        }
        if (standing is not null && (Clock.Now - Frames.LastFrameAt).TotalSeconds * TickRateHz < FreshFrameTicks)
        {
            hit.Impact = Sample.Steps(standing.WholePose(Now).Position);
        }
        (hit.Tick, hit.ViewLagTicks) = (Now.Tick, ViewLagTicks());
        hits[hit.Claim] = RefusalOf(Subject.Hit, hit.Attacker, Reasons.Interrupted, hit.Claim);
        sender.SendHeader();
        Tell(hit);
        return hit.Claim;
    }

    public void Drop(Wire.Drop drop)
    {
        Tell(drop);
        dropping.Enqueue(RefusalOf(Subject.Drop, drop.Agent, Reasons.Interrupted, drop.Tag));
        VoidClaimsUnlessLive();
    }

    public void PickUp(uint agent, uint drop, byte slot)
    {
        sender.SendHeader();
        Tell(new PickUp { Id = drop, Agent = agent, Slot = slot, Tick = Now.Tick });
        reaching[drop] = RefusalOf(Subject.PickUp, agent, Reasons.Interrupted, drop);
        VoidClaimsUnlessLive();
    }

    /// <summary>Refuses something without asking the server.</summary>
    public void RefuseHere(Subject subject, uint agent, string reason, uint claim = 0) => Refuse(RefusalOf(subject, agent, reason, claim));

    private static Wire.Refusal RefusalOf(Subject subject, uint agent, string reason, uint claim) =>
        new() { Subject = (byte)subject, Agent = agent, Reason = reason, Claim = claim };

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
        foreach (var refusal in hits.Values.Concat(dropping).Concat(reaching.Values))
        {
            Refuse(refusal);
        }
        hits.Clear();
        dropping.Clear();
        reaching.Clear();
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
        if (action.Unplaced && agents.Find(action.Agent) is { } agent)
        {
            action.At = Sample.PlacementOf(agent.PoseAt(new Moment(action.Tick)));
        }
        Notices.Push(new Heard(action));
    }

    private void OnDamage(Damage damage)
    {
        hits.Remove(damage.Claim);
        if (damage.Object != 0)
        {
            if (Objects.Find(damage.Object) is { } thing)
            {
                Objects[thing.Id] = thing with { Health = damage.Health };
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
                victim.Rearm(damage.Shield - 1, was.Weapons[damage.Shield - 1] with { ShieldHealth = damage.Health });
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
        var now = Now;
        return (HitKind)hit.Kind is HitKind.Melee or HitKind.Charge or HitKind.Area && -ViewMoment.Since(now.Tick) > oldestViewS * TickRateHz &&
            hit.Object == 0 && agents.Find(hit.Victim) is { Mover: null } victim &&
            victim.PoseAt(ViewMoment).Position.DistanceTo(victim.PoseAt(now).Position) > harmlessM;
    }
}
