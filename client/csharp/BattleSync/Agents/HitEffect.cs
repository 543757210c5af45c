using BattleSync.Motion;

namespace BattleSync;

/// <summary>How a hit shows on its victim. The attacker's game decides it, and every game applies it.</summary>
public record struct HitEffect
{
    /// <summary>The way that the blow went, or zero. It arrives with a length of 1, to within a degree.</summary>
    public Point3 Direction { get; set; }

    /// <summary>The mod's own number for where it struck.</summary>
    public byte BodyPart { get; set; }

    /// <summary>The mod's own number for a cut, a thrust or the like.</summary>
    public byte DamageType { get; set; }

    /// <summary>Eight bytes of the mod's own. Small numbers travel best.</summary>
    public ulong Data { get; set; }

    /// <summary>Whether the victim is knocked down.</summary>
    public bool KnocksDown { get; set; }

    /// <summary>Whether the victim is knocked back.</summary>
    public bool KnocksBack { get; set; }

    /// <summary>Has the server take the victim off his horse. <see cref="BattleHandler{TAgent}.SetMount"/> follows in every game, unless he is felled.</summary>
    public bool Unhorses { get; set; }

    internal static HitEffect Of(Wire.Effect wire) => new()
    {
        Direction = wire.Directed ? new Pose { Yaw = (float)(wire.Yaw * Sample.AngleStepRad), Pitch = (float)(wire.Pitch * Sample.AngleStepRad) }.LookDirection : default,
        BodyPart = wire.BodyPart,
        DamageType = wire.DamageType,
        Data = (ulong)wire.Data,
        KnocksDown = wire.KnockDown,
        KnocksBack = wire.KnockBack,
        Unhorses = wire.Unhorse,
    };

    /// <summary>The direction must be valid.</summary>
    internal readonly Wire.Effect ToWire()
    {
        var way = new Pose { LookDirection = Direction };
        return new()
        {
            Directed = Direction != default,
            Yaw = (byte)Sample.Round(way.Yaw / Sample.AngleStepRad),
            Pitch = (sbyte)Sample.Round(way.Pitch / Sample.AngleStepRad),
            BodyPart = BodyPart,
            DamageType = DamageType,
            Data = (long)Data,
            KnockDown = KnocksDown,
            KnockBack = KnocksBack,
            Unhorse = Unhorses,
        };
    }
}

/// <summary>The hit that felled an agent.</summary>
/// <typeparam name="TAgent">The mod's own class of agent.</typeparam>
public sealed class KillingBlow<TAgent> where TAgent : class
{
    private readonly Wire.Blow wire;

    internal KillingBlow(Wire.Blow wire, TAgent? killer, BlowCredit by, TimeSpan lateness) => (this.wire, Killer, By, Lateness) = (wire, killer, by, lateness);

    /// <summary>Is null if it has gone, as an archer may have. After a fall, or harm from the surroundings, it is the agent itself.</summary>
    public TAgent? Killer { get; }

    /// <summary>Says who the killer was, even if it has gone.</summary>
    public BlowCredit By { get; }

    /// <summary>How it was done.</summary>
    public HitKind Kind => (HitKind)wire.Kind;

    /// <summary>The hit points that it claimed.</summary>
    public int Damage => wire.Damage;

    /// <summary>How it shows.</summary>
    public HitEffect Effect => HitEffect.Of(wire.Effect);

    /// <inheritdoc cref="AcceptedHit{TAgent}.Lateness"/>
    public TimeSpan Lateness { get; }
}
