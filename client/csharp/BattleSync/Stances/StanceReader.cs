using BattleSync.Bits;
using BattleSync.Motion;

namespace BattleSync.Stances;

/// <summary>Parses the stance frames of one connection.</summary>
internal sealed class StanceReader
{
    /// <summary>By number.</summary>
    private readonly Dictionary<uint, (Animation Animation, Timing Timing)> definitions = [];
    private BitReader bits;
    private int gapOrder, ageOrder, numberOrder;
    private uint usualBegan, nextAgent;
    private long newest;

    /// <summary>Orders the frames, and is above 0. It is that of the last one read.</summary>
    public long Sequence { get; private set; }

    /// <summary>Those of the last frame, in the order of their agents. A malformed frame has none.</summary>
    public List<StanceChange> Changes { get; } = [];

    /// <summary>Fails if the frame is cut short, or has a value out of range or a number that was never defined.</summary>
    public bool TryRead(ArraySegment<byte> frame)
    {
        Changes.Clear();
        if (frame.Count > StanceFrame.MaxBytes || !StanceFrame.Is(frame))
        {
            return false;
        }
        bits = new BitReader(frame);
        bits.Read(8);
        uint tick = bits.Read(32);
        ushort sequence = (ushort)bits.Read(16);
        uint left = bits.Read(StanceFrame.CountBits);
        usualBegan = tick - bits.ReadCode(StanceFrame.UsualAgeOrder);
        gapOrder = (int)bits.Read(StanceFrame.OrderBits);
        ageOrder = (int)bits.Read(StanceFrame.OrderBits);
        numberOrder = (int)bits.Read(StanceFrame.OrderBits);
        nextAgent = 0;
        bool wellFormed = !bits.Failed;
        for (; wellFormed && left > 0; left--)
        {
            wellFormed = TryReadUpdate() && !bits.Failed;
        }
        if (!wellFormed)
        {
            Changes.Clear();
            return false;
        }
        Sequence = Widen(sequence);
        newest = Math.Max(newest, Sequence);
        return true;
    }

    /// <summary>Returns the sequence number nearest to the newest so far.</summary>
    private long Widen(ushort low) => newest == 0 ? (1 << 16) + low : newest + (short)(low - (ushort)newest);

    private bool TryReadUpdate()
    {
        uint gap = bits.ReadCode(gapOrder), agent = nextAgent + gap;
        nextAgent = agent + 1;
        var parts = bits.ReadFlag() ? Parts.Channel1 : bits.ReadFlag() ? Parts.Channel0 : (Parts)bits.Read(Part.Count);
        if (gap >= Frame.IndexLimit || agent >= Frame.IndexLimit || parts == Parts.None)
        {
            return false;
        }
        for (int part = 0; part < Part.Count; part++)
        {
            if (!parts.Has(part))
            {
                continue;
            }
            var value = new StanceValue { Began = usualBegan - (uint)bits.ReadSigned(ageOrder) };
            bool inRange = part == Part.Hands ? TryReadHands(ref value) : TryReadChannel(ref value);
            if (!inRange)
            {
                return false;
            }
            Changes.Add(new StanceChange(agent, part, value));
        }
        return true;
    }

    private bool TryReadHands(ref StanceValue value)
    {
        value.MainHand = (byte)bits.Read(StanceFrame.HandBits);
        value.OffHand = (byte)bits.Read(StanceFrame.HandBits);
        return Math.Max(value.MainHand, value.OffHand) <= Wire.Limits.MaxWeapons;
    }

    private bool TryReadChannel(ref StanceValue value)
    {
        uint start = bits.ReadCode(StanceFrame.StartOrder), number = bits.ReadCode(numberOrder);
        var definition = number == 0 ? ReadDefinition() : definitions.TryGetValue(number, out var known) ? known : null;
        (value.Animation, value.Timing) = definition.GetValueOrDefault();
        value.Start = (byte)start;
        return definition.HasValue && start < StanceValue.StartSteps;
    }

    /// <summary>Keeps one that is whole, whatever becomes of the rest of its frame.</summary>
    private (Animation, Timing)? ReadDefinition()
    {
        uint number = bits.ReadCode(StanceFrame.DefinedNumberOrder);
        var animation = new Animation((int)bits.Read(32), bits.Read(32) | (ulong)bits.Read(32) << 32);
        uint durationMs = bits.ReadCode(StanceFrame.DurationOrder);
        var timing = new Timing((ushort)durationMs, bits.ReadFlag());
        if (number > StanceFrame.MaxAnimations || durationMs > ushort.MaxValue || bits.Failed)
        {
            return null;
        }
        if (number == 0)
        {
            return (animation, timing);
        }
        if (definitions.TryGetValue(number, out var kept) && kept.Animation == animation) // an earlier frame may come later
        {
            timing = kept.Timing.Learn(timing);
        }
        definitions[number] = (animation, timing);
        return (animation, timing);
    }
}
