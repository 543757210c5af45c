namespace BattleSync.Stances;

/// <summary>The three parts of a stance, which change and travel apart. A channel's is its number.</summary>
internal static class Part
{
    public const int Channels = 2, Hands = 2, Count = 3;

    public static Parts Only(int part) => (Parts)(1 << part);

    public static bool Has(this Parts parts, int part) => (parts & Only(part)) != 0;
}

[Flags]
internal enum Parts { None = 0, Channel0 = 1, Channel1 = 2, Hands = 4, All = 7 }

/// <summary>What a channel plays. A battle uses few, so a stream numbers them.</summary>
internal readonly record struct Animation(int Index, ulong Flags);

/// <summary>How an animation runs, as far as an owner has seen it run. The duration is 0 while it is not known.</summary>
internal readonly record struct Timing(ushort DurationMs, bool Loops)
{
    /// <summary>Fills in what was not known.</summary>
    public Timing Learn(Timing other) => new(DurationMs == 0 ? other.DurationMs : DurationMs, Loops || other.Loops);
}

/// <summary>One part of a stance, since a tick.</summary>
internal record struct StanceValue
{
    /// <summary>The resolution of the progress with which an animation begins.</summary>
    public const int StartSteps = 64;

    // A channel's. Start is its progress at Began.
    public Animation Animation;
    public Timing Timing;
    public byte Start;

    // The hands'. Each has one more than the slot that it wields, or 0.
    public byte MainHand, OffHand;

    public uint Began;

    /// <summary>Returns a part of a stance as one that begins at a tick.</summary>
    public static StanceValue Of(in Stance stance, int part, uint began)
    {
        if (part == Part.Hands)
        {
            return new() { MainHand = Weapon.OptionalSlot(stance.MainHand), OffHand = Weapon.OptionalSlot(stance.OffHand), Began = began };
        }
        var channel = stance.Channel(part);
        return new() { Animation = new(channel.Animation, channel.Flags), Start = (byte)(channel.ProgressSteps * StartSteps >> 16), Began = began };
    }

    /// <summary>Whether the two differ in no more than their times.</summary>
    public readonly bool Continues(in StanceValue other) =>
        Animation.Index == other.Animation.Index && Animation.Flags == other.Animation.Flags && MainHand == other.MainHand && OffHand == other.OffHand;

    /// <summary>The progress stays at its start while the duration is not known.</summary>
    public readonly AnimationChannel ChannelAfter(double elapsedS)
    {
        double done = (double)Start / StartSteps;
        if (Timing.DurationMs > 0 && elapsedS > 0)
        {
            done += elapsedS * 1000 / Timing.DurationMs;
        }
        return new(Animation.Index, (float)(Timing.Loops ? done - Math.Floor(done) : Math.Min(done, 1)), Animation.Flags);
    }
}

/// <summary>A new value of one part of an agent's stance.</summary>
internal readonly record struct StanceChange(uint Agent, int Part, StanceValue Value);
