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
    /// <summary>It follows the attacker's latest swing.</summary>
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

    internal AgentAction(Wire.Action wire, TimeSpan lateness) => (this.wire, Lateness) = (wire, lateness);

    /// <summary>What it does.</summary>
    public ActionKind Kind => (ActionKind)wire.Kind;

    /// <summary>The slot of the weapon.</summary>
    public int Slot => Math.Min((int)wire.Weapon, Wire.Limits.MaxWeapons - 1);

    /// <summary>The mod's own number: which way the swing goes, or its animation.</summary>
    public ushort Variant => wire.Variant;

    /// <summary>The siege engine that it works in place of a weapon, if any.</summary>
    public ObjectId Engine => new(wire.Object);

    /// <summary>Its position and look direction at that moment. That of a release is exact, and the others may come from its movement.</summary>
    public Pose Pose => Sample.PoseOf(wire.At);

    /// <summary>How far the view has already passed that moment.</summary>
    public TimeSpan Lateness { get; }
}

/// <summary>A claim that health should change.</summary>
/// <typeparam name="TAgent">The mod's own class of agent.</typeparam>
public sealed class Hit<TAgent> where TAgent : class
{
    /// <summary>Melee by default.</summary>
    public HitKind Kind { get; set; }

    /// <summary>One of this client's agents. A missile's or an area's hit needs its <see cref="Shot"/> instead.</summary>
    public TAgent? Attacker { get; set; }

    /// <summary>What <see cref="Battle{TAgent}.Release"/> returned, or null if the missile is somebody else's.</summary>
    public Shot? Shot { get; set; }

    /// <summary>Who was hit, as this game shows it.</summary>
    public TAgent? Victim { get; set; }

    /// <summary>What was hit in place of a <see cref="Victim"/>.</summary>
    public ObjectId VictimObject { get; set; }

    /// <summary>The hit points taken, or that a heal restores.</summary>
    public int Damage { get; set; }

    /// <summary>The slot of the victim's shield, if that took the blow.</summary>
    public int? ShieldSlot { get; set; }

    /// <summary>Whether the victim is only wounded if this fells it.</summary>
    public bool Wounds { get; set; }

    /// <summary>Where an area's missile landed.</summary>
    public Point3 Impact { get; set; }
}

/// <summary>A hit that the server accepted, anybody's.</summary>
/// <typeparam name="TAgent">The mod's own class of agent.</typeparam>
public sealed class AcceptedHit<TAgent> where TAgent : class
{
    private readonly Wire.Damage wire;

    internal AcceptedHit(Wire.Damage wire, TAgent? attacker, TAgent? victim) => (this.wire, Attacker, Victim) = (wire, attacker, victim);

    /// <summary>How it was done.</summary>
    public HitKind Kind => (HitKind)wire.Kind;

    /// <summary>Is null if it has gone, as an archer may have.</summary>
    public TAgent? Attacker { get; }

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

    /// <summary>What <see cref="Battle{TAgent}.Claim"/> returned, or null if the hit is somebody else's.</summary>
    public ClaimId? Claim => wire.Claim == 0 ? null : new ClaimId(wire.Claim);
}
