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

    /// <summary>The missiles left in the slot. A release takes one from its own slot or, if that has none, from the first that has some and is not ranged.</summary>
    public ushort Ammo { get; set; }

    /// <summary>The mod's own number for the way that the weapon is held.</summary>
    public byte Usage { get; set; }

    internal static Weapon Of(Wire.Weapon wire) =>
        new() { Item = wire.Item, MaxDamage = wire.MaxDamage, ShieldHealth = wire.ShieldHealth, IsRanged = wire.Ranged, BlastM = wire.BlastM, Ammo = wire.Ammo, Usage = wire.Usage };

    /// <summary>A slot that the list lacks is empty.</summary>
    internal static Weapon In(Wire.Weapon[] weapons, int slot) => slot < weapons.Length ? Of(weapons[slot]) : default;

    internal static bool IsSlot(int slot) => slot is >= 0 and < Wire.Limits.MaxWeapons;

    /// <summary>A slot that does not fit a byte becomes one that no agent has, for the server to judge.</summary>
    internal static byte WireSlot(int slot) => (byte)Math.Min((uint)slot, byte.MaxValue);

    /// <summary>The protocol counts an optional slot from 1.</summary>
    internal static byte OptionalSlot(int? slot) => slot is { } some ? WireSlot(WireSlot(some) + 1) : (byte)0;

    internal static int? SlotOf(byte optional) => optional is > 0 and <= Wire.Limits.MaxWeapons ? optional - 1 : null;

    /// <summary>Returns it with another's shield health, if the two are the same item. An empty slot has no item.</summary>
    internal readonly Weapon WithWearOf(in Weapon other) =>
        Item == other.Item && MaxDamage == other.MaxDamage && IsRanged == other.IsRanged && BlastM == other.BlastM && this != default && other != default
            ? this with { ShieldHealth = other.ShieldHealth }
            : this;

    internal readonly Wire.Weapon ToWire() =>
        new() { Item = Item, MaxDamage = MaxDamage, ShieldHealth = ShieldHealth, Ranged = IsRanged, BlastM = BlastM, Ammo = Ammo, Usage = Usage };
}

/// <summary>What an agent wields, and how it is animated. The server keeps it for late joiners.</summary>
public record struct Stance
{
    /// <summary>The slot in its main hand, or null for none. Setting the engine's -1 gives null.</summary>
    public int? MainHand { readonly get; set => field = value < 0 ? null : value; }

    /// <summary>The slot in its off hand, or null for none. Setting the engine's -1 gives null.</summary>
    public int? OffHand { readonly get; set => field = value < 0 ? null : value; }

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

    /// <summary>A slot that it wields and no agent can have, if any.</summary>
    internal readonly int? BadSlot => MainHand >= Wire.Limits.MaxWeapons ? MainHand : OffHand >= Wire.Limits.MaxWeapons ? OffHand : null;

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
