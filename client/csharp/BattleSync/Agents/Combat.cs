using BattleSync.Motion;

namespace BattleSync;

/// <summary>What an agent does with a weapon.</summary>
public enum ActionKind
{
    /// <summary>A melee blow begins.</summary>
    Swing,

    /// <summary>A missile leaves.</summary>
    Release,

    /// <summary>It parries, or raises its shield.</summary>
    Block,
}

/// <summary>How health changes.</summary>
public enum HitKind
{
    /// <summary>A blow with a weapon, or with a siege engine.</summary>
    Melee,

    /// <summary>It needs its <see cref="Hit{TAgent}.Shot"/>.</summary>
    Missile,

    /// <summary>It needs its <see cref="Hit{TAgent}.Shot"/> and its <see cref="Hit{TAgent}.Impact"/>.</summary>
    Area,

    /// <summary>The attacker is the horse.</summary>
    Charge,

    /// <summary>The attacker is the victim itself.</summary>
    Fall,

    /// <summary>The attacker is the healer. The server must allow healing.</summary>
    Heal,

    /// <summary>A couched lance or a braced spear.</summary>
    Passive,

    /// <summary>A punch, a kick or a bash. The server allows it little damage.</summary>
    Unarmed,

    /// <summary>Water, fire or the like hurts one of this client's agents. It needs no attacker.</summary>
    Surroundings,
}

internal static class HitKinds
{
    public static bool Flies(this HitKind kind) => kind is HitKind.Missile or HitKind.Area;

    public static bool IsMelee(this HitKind kind) => kind is HitKind.Melee or HitKind.Passive or HitKind.Unarmed;
}

/// <summary>Names a missile. Keep it with the missile, and put it in each hit that the missile makes.</summary>
public readonly record struct Shot
{
    internal Shot(uint number, uint archer) => (Number, Archer) = (number, archer);

    internal uint Number { get; }

    internal uint Archer { get; }
}

/// <summary>Somebody else's agent swings, releases or blocks. It only animates.</summary>
public sealed class AgentAction
{
    private readonly Wire.Action wire;

    internal AgentAction(Wire.Action wire, Pose pose, TimeSpan lateness) => (this.wire, Pose, Lateness) = (wire, pose, lateness);

    /// <summary>What it does.</summary>
    public ActionKind Kind => (ActionKind)wire.Kind;

    /// <summary>The slot of the weapon. It is always from 0 to 4, and means nothing if the action <see cref="IsUnarmed"/> or has an <see cref="Engine"/>.</summary>
    public int Slot => Math.Min((int)wire.Weapon, Wire.Limits.MaxWeapons - 1);

    /// <summary>Whether it named no slot, as for a punch or a kick.</summary>
    public bool IsUnarmed => !Weapon.IsSlot(wire.Weapon) && wire.Object == 0;

    /// <summary>The mod's own number: which way the swing goes, or its animation.</summary>
    public ushort Variant => wire.Variant;

    /// <summary>The siege engine that it works in place of a weapon, if any.</summary>
    public ObjectId Engine => new(wire.Object);

    /// <summary>Its position and look direction at that moment. That of a release is exact, and the others may come from its movement.</summary>
    public Pose Pose { get; }

    /// <summary>Where a release's missile starts, if it has a <see cref="Velocity"/>.</summary>
    public Point3 Origin => Trajectory.Of(wire.Launch, Pose.Position).Origin;

    /// <summary>How a release's missile sets off, in metres for each second of battle time. It is zero if its game did not say.</summary>
    public Point3 Velocity => Trajectory.Of(wire.Launch, Pose.Position).Velocity;

    /// <summary>How far the view has already passed that moment.</summary>
    public TimeSpan Lateness { get; }
}

/// <summary>A claim that health should change.</summary>
/// <typeparam name="TAgent">The mod's own class of agent.</typeparam>
public sealed class Hit<TAgent> where TAgent : class
{
    /// <summary>Melee by default.</summary>
    public HitKind Kind { get; set; }

    /// <summary>One of this client's agents. A missile's or an area's hit needs its <see cref="Shot"/> instead, and harm from the surroundings needs none.</summary>
    public TAgent? Attacker { get; set; }

    /// <summary>What the missile's release returned, or null if the missile is somebody else's.</summary>
    public Shot? Shot { get; set; }

    /// <summary>Who was hit, as this game shows it.</summary>
    public TAgent? Victim { get; set; }

    /// <summary>What was hit in place of a <see cref="Victim"/>.</summary>
    public ObjectId VictimObject { get; set; }

    /// <summary>The hit points taken, or that a heal restores.</summary>
    public int Damage { get; set; }

    /// <summary>The slot of the victim's shield, if that took the blow. Setting the engine's -1 gives null.</summary>
    public int? ShieldSlot { get; set => field = value < 0 ? null : value; }

    /// <summary>Whether the victim is only wounded if this fells it.</summary>
    public bool Wounds { get; set; }

    /// <summary>Where an area's missile landed.</summary>
    public Point3 Impact { get; set; }

    /// <summary>The slot that a melee or a passive hit was made with, or -1 for none. By default it is that of the attacker's swing of the last 3 s, or else its strongest.</summary>
    public int? Slot { get; set; }

    /// <summary>The siege engine that a melee hit was made with, in place of a <see cref="Slot"/>.</summary>
    public ObjectId Engine { get; set; }

    /// <summary>How it shows on the victim.</summary>
    public HitEffect Effect { get; set; }

    /// <summary>Says why it cannot be sent, if it cannot.</summary>
    internal (string Reason, double Value, double Limit)? FindFault() =>
        Kind is < HitKind.Melee or > HitKind.Surroundings ? (Reasons.Malformed, (int)Kind, (int)HitKind.Surroundings)
        : Damage < 0 ? (Reasons.Malformed, Damage, 0)
        : !Impact.IsValid || !Effect.Direction.IsValid ? (Reasons.BadPose, 0, 0)
        : null;

    internal Wire.Hit ToWire(uint attacker, uint victim) => new()
    {
        Kind = (byte)(Kind == HitKind.Melee && Slot < 0 && Engine == default ? HitKind.Unarmed : Kind),
        Attacker = attacker,
        Shot = Kind.Flies() ? Shot!.Value.Number : 0,
        Victim = victim,
        Object = VictimObject.Value,
        Damage = Damage,
        Shield = Weapon.OptionalSlot(ShieldSlot),
        Wounds = Wounds,
        Impact = Kind == HitKind.Area ? Sample.Steps(Impact) : default,
        Weapon = Weapon.OptionalSlot(Slot),
        Engine = Engine.Value,
        Effect = Effect.ToWire(),
    };
}

/// <summary>A hit that the server accepted, anybody's.</summary>
/// <typeparam name="TAgent">The mod's own class of agent.</typeparam>
public sealed class AcceptedHit<TAgent> where TAgent : class
{
    private readonly Wire.Damage wire;

    internal AcceptedHit(Wire.Damage wire, TAgent? attacker, TAgent? victim, BlowCredit by, TimeSpan lateness) =>
        (this.wire, Attacker, Victim, By, Lateness) = (wire, attacker, victim, by, lateness);

    /// <summary>How it was done.</summary>
    public HitKind Kind => (HitKind)wire.Kind;

    /// <summary>Is null if it has gone, as an archer may have.</summary>
    public TAgent? Attacker { get; }

    /// <summary>Says who the attacker was, even if it has gone.</summary>
    public BlowCredit By { get; }

    /// <summary>Is null if an object was hit, or if the game never had the agent.</summary>
    public TAgent? Victim { get; }

    /// <summary>What was hit in place of a <see cref="Victim"/>.</summary>
    public ObjectId VictimObject => new(wire.Object);

    /// <summary>The slot of the victim's shield, if that took the blow.</summary>
    public int? ShieldSlot => Weapon.SlotOf(wire.Shield);

    /// <summary>The hit points taken or restored.</summary>
    public int Damage => wire.DamageValue;

    /// <summary>What the object, the shield or else the victim has left.</summary>
    public int HealthLeft => wire.Health;

    /// <summary>How it shows on the victim. Far from this client's focus, it says only whether he is knocked down, knocked back or unhorsed.</summary>
    public HitEffect Effect => HitEffect.Of(wire.Effect);

    /// <summary>How far the view has already passed the moment at which it landed. If it is negative, wait so long to show it with its swing.</summary>
    public TimeSpan Lateness { get; }

    /// <summary>What <see cref="Battle{TAgent}.Claim"/> returned, or null if the hit is somebody else's.</summary>
    public ClaimId? Claim => wire.Claim == 0 ? null : new ClaimId(wire.Claim);
}
