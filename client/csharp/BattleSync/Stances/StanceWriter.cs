using BattleSync.Bits;

namespace BattleSync.Stances;

/// <summary>Makes stance frames, with the codes that suit the values of the frames before.</summary>
internal sealed class StanceWriter
{
    /// <summary>More than an update takes that spells out both animations.</summary>
    private const int MaxUpdateBytes = 160;

    private readonly byte[] buffer = new byte[StanceFrame.MaxBytes + MaxUpdateBytes];
    private Scale gapScale, ageShiftScale, numberScale, ageScale;
    private BitWriter bits;
    private int count, limitBits, usualAge, gapOrder, ageOrder, numberOrder;
    private uint tick, nextAgent;

    public void Start(uint now, ushort sequence, int roomBytes)
    {
        (tick, count, nextAgent, limitBits) = (now, 0, 0, 8 * Math.Min(roomBytes, StanceFrame.MaxBytes));
        (usualAge, gapOrder, ageOrder, numberOrder) = ((int)ageScale.LowMean, gapScale.Order, ageShiftScale.Order, numberScale.Order);
        bits = new BitWriter(buffer);
        bits.Write(StanceFrame.Format, 8);
        bits.Write(tick, 32);
        bits.Write(sequence, 16);
        bits.Write(0, StanceFrame.CountBits); // Finish fills it in
        bits.WriteCode((uint)usualAge, StanceFrame.UsualAgeOrder);
        bits.Write((uint)gapOrder, StanceFrame.OrderBits);
        bits.Write((uint)ageOrder, StanceFrame.OrderBits);
        bits.Write((uint)numberOrder, StanceFrame.OrderBits);
    }

    /// <summary>Adds an agent's unsent parts, and spells out the animations of some channels. If they do not fit, the frame must be finished.</summary>
    public bool TryAdd(OutgoingStance agent, Parts defining)
    {
        var before = bits;
        WriteCode(agent.Index - nextAgent, gapOrder, ref gapScale);
        WriteParts(agent.Unsent);
        for (int part = 0; part < Part.Count; part++)
        {
            if (agent.Unsent.Has(part))
            {
                WritePart(agent, part, defining.Has(part));
            }
        }
        if (bits.Bits > limitBits || count == StanceFrame.MaxUpdates)
        {
            bits = before;
            return false;
        }
        nextAgent = agent.Index + 1;
        count++;
        return true;
    }

    /// <summary>Returns the frame's size. It must have an update.</summary>
    public int Finish(byte[] into, int offset)
    {
        int sizeBytes = bits.Finish();
        buffer[StanceFrame.FixedBytes] = (byte)count;
        buffer[StanceFrame.FixedBytes + 1] |= (byte)(count >> 8);
        Buffer.BlockCopy(buffer, 0, into, offset, sizeBytes);
        return sizeBytes;
    }

    private void WriteCode(uint value, int order, ref Scale scale)
    {
        bits.WriteCode(value, order);
        scale.Observe(value);
    }

    private void WriteParts(Parts parts)
    {
        switch (parts)
        {
            case Parts.Channel1: bits.Write(0b1, 1); break;
            case Parts.Channel0: bits.Write(0b10, 2); break;
            default: bits.Write((uint)parts << 2, 2 + Part.Count); break;
        }
    }

    private void WritePart(OutgoingStance agent, int part, bool defining)
    {
        // An age so far beyond the usual says nothing of the next.
        const int usualAgeLimit = 6;
        ref var value = ref agent.State[part];
        int age = (int)(tick - value.Began);
        WriteCode(Codes.Zigzag(age - usualAge), ageOrder, ref ageShiftScale);
        ageScale.Observe((uint)Math.Min(Math.Max(age, 0), usualAge + usualAgeLimit));
        if (part == Part.Hands)
        {
            bits.Write(value.MainHand, StanceFrame.HandBits);
            bits.Write(value.OffHand, StanceFrame.HandBits);
            return;
        }
        bits.WriteCode(value.Start, StanceFrame.StartOrder);
        uint number = agent.Numbered[part]?.Number ?? 0;
        if (!defining)
        {
            WriteCode(number, numberOrder, ref numberScale);
            return;
        }
        bits.WriteCode(0, numberOrder);
        bits.WriteCode(number, StanceFrame.DefinedNumberOrder);
        bits.Write((uint)value.Animation.Index, 32);
        bits.Write((uint)value.Animation.Flags, 32);
        bits.Write((uint)(value.Animation.Flags >> 32), 32);
        bits.WriteCode(value.Timing.DurationMs, StanceFrame.DurationOrder);
        bits.WriteFlag(value.Timing.Loops);
    }
}
