using BattleSync.Bits;

namespace BattleSync.Motion;

/// <summary>Packs updates into frames, and learns from them how best to code the next.</summary>
internal sealed class FrameWriter
{
    private const int CountAt = 5, LearnEvery = 8, MaxUpdateBytes = 160;

    private readonly byte[] buffer = new byte[Frame.MaxBytes + MaxUpdateBytes];
    private readonly Delta delta = new();
    private readonly Scale[,] scales = new Scale[Delta.ShapeCount, Delta.MaxCodes];
    private readonly int[][] orders = [new int[Delta.MaxCodes], new int[Delta.MaxCodes], new int[Delta.MaxCodes]];
    private readonly int[] seenOfShape = new int[Delta.ShapeCount];
    private Scale gapScale, shiftScale, ageShiftScale, ageScale;

    /// <summary>Is above 0 if this game's movement direction turns with its velocity.</summary>
    private int steeringAdvantage;

    private BitWriter bits;
    private int count, limitBits, gapOrder, shiftOrder, ageOrder, knownOrders;
    private uint usualAge, nextAgent, lastTick;

    public void Start(uint tick, uint restingThrough, int roomBytes)
    {
        (count, limitBits, knownOrders, nextAgent, lastTick) = (0, 8 * Math.Min(roomBytes, Frame.MaxBytes), 0, 0, tick);
        (usualAge, gapOrder, shiftOrder, ageOrder) = (ageScale.Mean, gapScale.Order, shiftScale.Order, ageShiftScale.Order);
        delta.Steered = steeringAdvantage > 0;
        bits = new BitWriter(buffer);
        bits.Write(Frame.Format, 8);
        bits.Write(tick, 32);
        bits.Write(0, 16);
        bits.WriteCode(tick - restingThrough, Frame.RestingOrder);
        bits.WriteCode(0, Frame.LagOrder);
        bits.WriteCode(usualAge, Frame.UsualAgeOrder);
        bits.WriteFlag(delta.Steered);
        bits.Write((uint)(gapOrder | shiftOrder << Frame.OrderBits | ageOrder << 2 * Frame.OrderBits), 3 * Frame.OrderBits);
    }

    /// <summary>Returns the bits that an update took, or 0 if it does not fit; the frame must then be finished. Agents must ascend.</summary>
    public int Add(uint agent, in Sample sample, in Sample? baseline)
    {
        var from = baseline.GetValueOrDefault();
        delta.Age = baseline.HasValue ? sample.Tick - from.Tick : 0;
        delta.Encode(from, sample);
        uint gap = agent - nextAgent, shift = Codes.Zigzag(sample.Tick.Since(lastTick)), ageShift = Codes.Zigzag((int)(delta.Age - usualAge));
        var before = bits;
        WriteShape();
        bits.WriteCode(gap, gapOrder);
        bits.WriteCode(shift, shiftOrder);
        if (delta.Age != 0)
        {
            bits.WriteCode(ageShift, ageOrder);
        }
        WriteBody(delta.Age == 0 ? Delta.AbsoluteOrders : OrdersOfDelta());
        if (bits.Bits > limitBits)
        {
            bits = before;
            return 0;
        }
        if (delta.Age != 0)
        {
            seenOfShape[(int)delta.Shape]++;
        }
        if (delta.Age != 0 && seenOfShape[(int)delta.Shape] % LearnEvery == 0)
        {
            gapScale.Observe(gap);
            shiftScale.Observe(shift);
            ageShiftScale.Observe(ageShift);
            Learn(from, sample);
        }
        (nextAgent, lastTick) = (agent + 1, sample.Tick);
        count++;
        return bits.Bits - before.Bits;
    }

    /// <summary>Returns the frame's size, or 0 if not even its header fits.</summary>
    public int Finish(byte[] into, int offset)
    {
        if (bits.Bits > limitBits)
        {
            return 0;
        }
        int sizeBytes = bits.Finish();
        (buffer[CountAt], buffer[CountAt + 1]) = ((byte)count, (byte)(count >> 8));
        Buffer.BlockCopy(buffer, 0, into, offset, sizeBytes);
        return sizeBytes;
    }

    private void WriteShape()
    {
        if (delta.Age == 0 || delta.Marks != 0)
        {
            bits.Write(Frame.Unusual, Frame.ShapeBits);
            bits.Write((uint)Precision.Fine.Number, Frame.PrecisionBits);
            bits.WriteFlag(delta.Age == 0);
            bits.WriteFlag(delta.Marks != 0);
        }
        bits.Write((uint)delta.Shape, Frame.ShapeBits);
    }

    private int[] OrdersOfDelta()
    {
        int shape = (int)delta.Shape;
        if ((knownOrders & 1 << shape) == 0)
        {
            knownOrders |= 1 << shape;
            for (int code = 0; code < delta.CodeCount; code++)
            {
                bits.Write((uint)(orders[shape][code] = scales[shape, code].Order), Frame.OrderBits);
            }
        }
        return orders[shape];
    }

    private void WriteBody(int[] codeOrders)
    {
        if (delta.Marks != 0)
        {
            bits.Write(delta.Marks, Frame.MarksBits);
        }
        if (delta.Shape == Shape.Lively)
        {
            bits.Write(delta.Onset, Frame.OnsetBits);
        }
        for (int code = 0; code < delta.CodeCount; code++)
        {
            bits.WriteCode(delta.Codes[code], codeOrders[code]);
        }
    }

    private void Learn(in Sample from, in Sample to)
    {
        ageScale.Observe(delta.Age);
        for (int code = 0; code < delta.CodeCount; code++)
        {
            scales[(int)delta.Shape, code].Observe(delta.Codes[code]);
        }
        if (delta.Shape == Shape.Lively)
        {
            int plain = (sbyte)(to.MoveYaw - from.MoveYaw), steered = (sbyte)(plain - to.Heading() + from.Heading());
            steeringAdvantage += Math.Abs(plain) - Math.Abs(steered) - steeringAdvantage / 64;
        }
    }
}
