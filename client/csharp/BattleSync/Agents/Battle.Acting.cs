using BattleSync.Agents;
using BattleSync.Motion;
using BattleSync.Scenes;

namespace BattleSync;

// What this client's agents do.
public sealed partial class Battle<TAgent>
{
    /// <summary>Says that an agent begins a melee blow with the weapon in a slot. Its melee hits must follow one.</summary>
    /// <param name="agent">Who does it.</param>
    /// <param name="slot">The weapon's slot, from 0 to 4.</param>
    /// <param name="variant">The mod's own number: which way the swing goes, or its animation.</param>
    public void Swing(TAgent agent, int slot, ushort variant = 0) => Act(agent, ActionKind.Swing, slot, variant, default);

    /// <summary>Says that an agent parries, or raises its shield.</summary>
    /// <inheritdoc cref="Swing" path="/param"/>
    public void Block(TAgent agent, int slot, ushort variant = 0) => Act(agent, ActionKind.Block, slot, variant, default);

    /// <summary>Says that an agent lets a missile go.</summary>
    /// <param name="agent">Who does it.</param>
    /// <param name="slot">The weapon's slot, from 0 to 4.</param>
    /// <param name="variant">The mod's own number for the animation or the ammunition.</param>
    /// <param name="engine">A siege engine that the agent works in place of a weapon.</param>
    /// <returns>What the missile's hits must name, or null if this client does not simulate the agent.</returns>
    public Shot? Release(TAgent agent, int slot, ushort variant = 0, ObjectId engine = default) => Act(agent, ActionKind.Release, slot, variant, engine);

    /// <summary>Claims that a victim was struck where this game shows it. Change no health until <see cref="BattleHandler{TAgent}.SetHealth"/> says so.</summary>
    /// <remarks>If the last Update was over a second ago and the victim has moved on since, a blow is void, and is refused as interrupted.</remarks>
    /// <returns>What the verdict will bear, or null if it is not this client's hit to claim, or the victim is gone.</returns>
    /// <exception cref="ArgumentException">The damage is negative, or the kind, the slot or the impact makes no sense.</exception>
    public ClaimId? Claim(Hit<TAgent> hit)
    {
        if (hit is not { Damage: >= 0, Kind: >= HitKind.Melee and <= HitKind.Heal })
        {
            throw new ArgumentException("the hit is null, or has a negative damage or no such kind", nameof(hit));
        }
        var impact = Sample.CheckedSteps(hit.Impact);
        var message = new Wire.Hit
        {
            Kind = (byte)hit.Kind,
            Damage = hit.Damage,
            Shield = Weapon.OptionalSlot(hit.ShieldSlot),
            Wounds = hit.Wounds,
            Object = hit.VictimObject.Value,
            Impact = hit.Kind == HitKind.Area ? impact : default,
        };
        bool flies = hit.Kind is HitKind.Missile or HitKind.Area;
        uint? attacker = flies ? hit.Shot?.Archer : table.Find(hit.Attacker)?.Mover?.Agent.Index;
        uint? victim = message.Object != 0 ? 0 : table.Find(hit.Victim)?.Mirror?.Index;
        if (attacker is null || victim is null)
        {
            return null;
        }
        (message.Attacker, message.Victim, message.Shot) = (attacker.Value, victim.Value, flies ? hit.Shot!.Value.Number : 0);
        var standing = hit.Kind is HitKind.Melee or HitKind.Charge ? table.Find(hit.Attacker) : null;
        bool isPlaced = standing is not null && RereadPose(standing);
        lock (link.Gate)
        {
            return new ClaimId(link.Claim(message, isPlaced ? standing!.Mover : null));
        }
    }

    /// <summary>Says that a man has got on a loose horse nearby. If the horse was somebody else's, it is taken over.</summary>
    public void Mount(TAgent rider, TAgent horse)
    {
        if (table.Find(horse) is { Mirror: not null } mount)
        {
            Ride(rider, mount);
        }
    }

    /// <summary>Says that a rider has got off. It is not needed when either has fallen.</summary>
    public void Dismount(TAgent rider) => Ride(rider, null);

    /// <summary>Takes the weapon out of an agent's slot, and lays it down within 10 m. For one that falls, call it from <see cref="BattleHandler{TAgent}.Remove"/>.</summary>
    public void DropWeapon(TAgent agent, int slot, Drop drop)
    {
        var message = (drop ?? throw new ArgumentNullException(nameof(drop))).ToWire() with { Slot = Weapon.OptionalSlot(slot), Weapon = new() };
        if (table.Find(agent)?.Mover is { } mover)
        {
            message.Agent = mover.Agent.Index;
            link.Locked(() => link.Drop(message));
        }
    }

    /// <summary>Lays loot down anywhere.</summary>
    public void PutDrop(Drop drop) => Play(() => link.Drop((drop ?? throw new ArgumentNullException(nameof(drop))).ToWire()));

    /// <summary>Claims a drop for an agent within 4 m of it. Of all claims to it, one wins. A weapon goes into the slot, in place of what was there.</summary>
    public void PickUp(TAgent agent, DropId drop, int slot = 0)
    {
        byte into = Weapon.CheckedSlot(slot);
        if (table.Find(agent)?.Mover is { } mover)
        {
            link.Locked(() => link.PickUp(mover.Agent.Index, drop.Value, into));
        }
    }

    /// <summary>Makes an object, or changes the party, position and state of one that this client owns. The first to put an ID has made it.</summary>
    public void PutObject(SceneObject sceneObject) => Play(() => link.Tell((sceneObject ?? throw new ArgumentNullException(nameof(sceneObject))).ToWire()));

    /// <summary>Takes away an object that this client owns.</summary>
    public void RemoveObject(ObjectId id) => Play(() => link.Tell(new SceneObject(id).ToWire() with { Removed = true }));

    private Shot? Act(TAgent agent, ActionKind kind, int slot, ushort variant, ObjectId engine)
    {
        byte weapon = Weapon.CheckedSlot(slot);
        if (table.Find(agent) is not { Mover: { } mover, Leaving: null } own)
        {
            return null;
        }
        RereadPose(own);
        lock (link.Gate)
        {
            return new Shot(link.Act(mover, new Wire.Action { Kind = (byte)kind, Weapon = weapon, Variant = variant, Object = engine.Value }), mover.Agent.Index);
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

    private void Ride(TAgent rider, Listing<TAgent>? horse)
    {
        if (table.Find(rider)?.Mover is { } mover)
        {
            link.Locked(() => link.Ride(mover, horse?.Mirror));
        }
    }
}
