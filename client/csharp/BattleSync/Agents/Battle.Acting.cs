using BattleSync.Agents;
using BattleSync.Motion;
using BattleSync.Scenes;

namespace BattleSync;

// What this client's agents do.
public sealed partial class Battle<TAgent>
{
    /// <summary>Shows others that an agent begins a melee blow. A hit counts without it.</summary>
    /// <param name="agent">Who does it.</param>
    /// <param name="slot">The weapon's slot, from 0 to 4. Any that the agent does not have, such as -1, stands for a fist or a foot.</param>
    /// <param name="variant">The mod's own number: which way the swing goes, or its animation.</param>
    public void Swing(TAgent agent, int slot, ushort variant = 0) => Act(agent, ActionKind.Swing, slot, variant);

    /// <summary>Shows others that an agent begins a blow with a siege engine, such as a ram.</summary>
    public void Swing(TAgent agent, ObjectId engine, ushort variant = 0) => Act(agent, ActionKind.Swing, slot: -1, variant, engine);

    /// <summary>Says that an agent parries, or raises its shield.</summary>
    /// <inheritdoc cref="Swing(TAgent, int, ushort)" path="/param"/>
    public void Block(TAgent agent, int slot, ushort variant = 0) => Act(agent, ActionKind.Block, slot, variant);

    /// <summary>Says that an agent lets a missile go, without saying which way. Others then have only its look to go by.</summary>
    /// <returns>What the missile's hits must name, or null if this client does not simulate the agent.</returns>
    public Shot? Release(TAgent agent, int slot, ushort variant = 0, ObjectId engine = default) => Act(agent, ActionKind.Release, slot, variant, engine);

    /// <summary>Says that an agent lets a missile go. That spends one of its <see cref="Weapon.Ammo"/>, and the missile's hits must lie near its flight.</summary>
    /// <param name="agent">Who does it.</param>
    /// <param name="slot">The weapon's slot, from 0 to 4.</param>
    /// <param name="origin">Where in the scene the missile starts.</param>
    /// <param name="velocity">How it sets off, in metres for each second of battle time.</param>
    /// <param name="variant">The mod's own number for the animation or the ammunition.</param>
    /// <param name="engine">A siege engine that the agent works in place of a weapon.</param>
    /// <returns>What the missile's hits must name, or null if this client does not simulate the agent.</returns>
    public Shot? Release(TAgent agent, int slot, Point3 origin, Point3 velocity, ushort variant = 0, ObjectId engine = default) =>
        Act(agent, ActionKind.Release, slot, variant, engine, new Trajectory(origin, velocity));

    /// <summary>Claims that a victim was struck where this game shows it. Change no health until <see cref="BattleHandler{TAgent}.SetHealth"/> says so.</summary>
    /// <remarks>If the last Update was over a second ago and the victim has moved on since, a blow is void, and is refused as interrupted.</remarks>
    /// <returns>What the verdict will bear, or null if it is not this client's hit to claim, or the victim is gone.</returns>
    public ClaimId? Claim(Hit<TAgent> hit)
    {
        var kind = (hit ?? throw new ArgumentNullException(nameof(hit))).Kind;
        var claimant = table.Find(kind == HitKind.Surroundings ? hit.Victim : hit.Attacker);
        uint? attacker = kind.Flies() ? hit.Shot?.Archer : claimant?.Mover?.Agent.Index;
        uint? victim = hit.VictimObject != default ? 0 : table.Find(hit.Victim)?.Mirror?.Index;
        if (attacker is null || victim is null)
        {
            return null;
        }
        bool isPlaced = (kind.IsMelee() || kind == HitKind.Charge) && RereadPose(claimant!);
        var struckAt = hit.VictimObject == default ? FindInGame(table.Find(hit.Victim)!, evenOwn: kind == HitKind.Missile) : null;
        lock (link.Gate)
        {
            uint claim = hit.FindFault() is var (reason, value, limit)
                ? link.RefuseClaim(attacker.Value, reason, value, limit)
                : link.Claim(hit.ToWire(attacker.Value, victim.Value), isPlaced ? claimant!.Mover : null, struckAt);
            claimedVictims[claim % claimedVictims.Length] = (claim, hit.VictimObject == default ? victim : null);
            return new ClaimId(claim);
        }
    }

    /// <summary>Says that a man has got on a loose horse nearby. If the horse was somebody else's, it is taken over.</summary>
    public void Mount(TAgent rider, TAgent horse)
    {
        if (table.Find(rider)?.Mover is { } mover && table.Find(horse)?.Mirror is { } mount)
        {
            link.Locked(() => link.Ride(mover, mount));
        }
    }

    /// <summary>Says that a rider has got off. It is not needed when either has fallen.</summary>
    /// <remarks>Within a second of a claim on somebody else's rider or his horse, it says that the blow unhorsed him, as <see cref="HitEffect.Unhorses"/> does.</remarks>
    public void Dismount(TAgent rider)
    {
        var listing = table.Find(rider);
        if (listing?.Mover is { } mover)
        {
            link.Locked(() => link.Ride(mover, null));
        }
        else if (listing?.Mirror is { } victim)
        {
            link.Locked(() => link.Unhorse(victim));
        }
    }

    /// <summary>Says that a script has just put an agent elsewhere. Its pose is read, and others see it jump. A rider takes his horse along.</summary>
    /// <remarks>It is allowed in deployment, alone, in a place, and where the server's --placement says. Otherwise the agent is placed back, and a refusal follows.</remarks>
    public void Relocate(TAgent agent)
    {
        if (table.Find(agent) is { Mover: { } mover } own && RereadPose(own))
        {
            lock (link.Gate)
            {
                link.Relocate(mover);
            }
        }
    }

    private Shot? Act(TAgent agent, ActionKind kind, int slot, ushort variant, ObjectId engine = default, Trajectory trajectory = default)
    {
        if (table.Find(agent) is not { Mover: { } mover, Leaving: null } own)
        {
            return null;
        }
        RereadPose(own);
        var action = new Wire.Action { Kind = (byte)kind, Weapon = Weapon.WireSlot(slot), Variant = variant, Object = engine.Value };
        lock (link.Gate)
        {
            int? spent = link.Act(mover, action, trajectory);
            if (spent is { } spentSlot) // the game has spent the missile itself
            {
                own.Weapons[spentSlot].Ammo = mover.Agent.WeaponIn(spentSlot).Ammo;
            }
        }
        return new Shot(action.Shot, mover.Agent.Index);
    }

    /// <summary>Returns where the game has an agent in the scene, if that is known.</summary>
    private ShownSpot? FindInGame(Listing<TAgent> listing, bool evenOwn)
    {
        if (listing.Mover is not { } mover)
        {
            return table.Others.FindShown(listing);
        }
        if (!evenOwn || !RereadPose(listing))
        {
            return null;
        }
        lock (link.Gate)
        {
            return new ShownSpot(link.InScene(mover.WholePose(link.Now)).Position, DeckNumber: null);
        }
    }

    /// <summary>Reads the pose of an own agent between frames, and of its horse. Returns whether its position is now known.</summary>
    private bool RereadPose(Listing<TAgent> own)
    {
        if (own.Leaving is not null)
        {
            return false;
        }
        own.Pose = handler.ReadPose(own.Agent);
        MirrorAgent? ridden;
        lock (link.Gate)
        {
            TakePose(own);
            ridden = own.Mover?.Horse;
        }
        if (ridden is null)
        {
            return !own.HasBadPose;
        }
        if (table.Find(ridden.Index) is not { Mover: not null, Leaving: null } horse)
        {
            return false;
        }
        horse.Pose = handler.ReadPose(horse.Agent);
        lock (link.Gate)
        {
            TakePose(horse);
        }
        return !horse.HasBadPose;
    }
}
