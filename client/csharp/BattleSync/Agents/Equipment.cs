namespace BattleSync;

/// <summary>What an agent holds in one slot, or what an object is armed with. The default is an empty slot.</summary>
public record struct Weapon
{
    /// <summary>The mod's own number for the item.</summary>
    public uint Item { get; set; }

    /// <summary>The most that one blow or missile may claim.</summary>
    public int MaxDamage { get; set; }

    /// <summary>What a shield has left. It is 0 once broken, and for all else.</summary>
    public int ShieldHealth { get; set; }

    /// <summary>Whether it can release missiles.</summary>
    public bool IsRanged { get; set; }

    /// <summary>How far from where they land its missiles hurt.</summary>
    public byte BlastM { get; set; }

    internal static Weapon Of(Wire.Weapon wire) =>
        new() { Item = wire.Item, MaxDamage = wire.MaxDamage, ShieldHealth = wire.ShieldHealth, IsRanged = wire.Ranged, BlastM = wire.BlastM };

    internal static byte CheckedSlot(int slot) =>
        slot is >= 0 and < Wire.Limits.MaxWeapons ? (byte)slot : throw new ArgumentOutOfRangeException(nameof(slot), slot, "a weapon slot is from 0 to 4");

    /// <summary>The protocol counts an optional slot from 1.</summary>
    internal static byte OptionalSlot(int? slot) => slot is { } some ? (byte)(CheckedSlot(some) + 1) : (byte)0;

    internal static int? SlotOf(byte optional) => optional is > 0 and <= Wire.Limits.MaxWeapons ? optional - 1 : null;

    internal readonly Wire.Weapon ToWire() => new() { Item = Item, MaxDamage = MaxDamage, ShieldHealth = ShieldHealth, Ranged = IsRanged, BlastM = BlastM };
}

/// <summary>What an agent wields, and how it is animated. The server keeps it for late joiners.</summary>
public record struct Stance
{
    /// <summary>The slot in its main hand, or null for none.</summary>
    public int? MainHand { get; set; }

    /// <summary>The slot in its off hand, or null for none.</summary>
    public int? OffHand { get; set; }

    /// <summary>The engine's animation channel 0.</summary>
    public AnimationChannel Channel0 { get; set; }

    /// <summary>The engine's animation channel 1.</summary>
    public AnimationChannel Channel1 { get; set; }

    internal static Stance Of(Wire.Stance wire) => new()
    {
        MainHand = Weapon.SlotOf(wire.MainHand),
        OffHand = Weapon.SlotOf(wire.OffHand),
        Channel0 = AnimationChannel.Of(wire.Channels0),
        Channel1 = AnimationChannel.Of(wire.Channels1),
    };

    /// <summary>Whether the two differ in no more than how far their animations have run.</summary>
    internal readonly bool Continues(in Stance other) =>
        MainHand == other.MainHand && OffHand == other.OffHand && Channel0.Continues(other.Channel0) && Channel1.Continues(other.Channel1);

    internal readonly AnimationChannel Channel(int number) => number == 0 ? Channel0 : Channel1;

    internal readonly Wire.Stance ToWire() =>
        new() { MainHand = Weapon.OptionalSlot(MainHand), OffHand = Weapon.OptionalSlot(OffHand), Channels0 = Channel0.ToWire(), Channels1 = Channel1.ToWire() };
}

/// <summary>One of an agent's two animation channels.</summary>
/// <param name="Animation">The engine's index of the action.</param>
/// <param name="Progress">How far it has run, from 0 to 1. That of somebody else's agent is worked out from when it began.</param>
/// <param name="Flags">The engine's animation flags.</param>
public readonly record struct AnimationChannel(int Animation, float Progress, ulong Flags)
{
    /// <summary>The progress as the protocol has it. What is no number counts as 0.</summary>
    internal ushort ProgressSteps => Progress >= 1 ? ushort.MaxValue : Progress > 0 ? (ushort)(Progress * ushort.MaxValue + 0.5f) : (ushort)0;

    internal static AnimationChannel Of(Wire.Channel wire) => new(wire.Animation, (float)wire.Progress / ushort.MaxValue, wire.Flags);

    internal bool Continues(AnimationChannel other) => Animation == other.Animation && Flags == other.Flags;

    internal Wire.Channel ToWire() => new() { Animation = Animation, Progress = ProgressSteps, Flags = Flags };
}
