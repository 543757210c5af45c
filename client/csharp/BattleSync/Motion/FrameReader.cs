using BattleSync.Bits;

namespace BattleSync.Motion;

/// <summary>Goes through the updates of a movement frame.</summary>
internal sealed class FrameReader
{
    private readonly Delta delta = new();
    private readonly int[][] orders = [.. Enumerable.Range(0, Precision.All.Length * Delta.ShapeCount).Select(_ => new int[Delta.MaxCodes])];
    private BitReader bits;
    private Precision precision = Precision.Fine;
    private int gapOrder, shiftOrder, ageOrder, knownOrders;
    private uint updatesLeft, usualAge, nextAgent;

    public uint Tick { get; private set; }

    public uint RestingThrough { get; private set; }

    /// <summary>How far a view must trail for the samples' way from their owners to the server.</summary>
    public int LagTicks { get; private set; }

    /// <summary>The index of the present update.</summary>
    public uint Agent { get; private set; }

    public uint UpdateTick { get; private set; }

    public bool IsMalformed { get; private set; }

    public bool Open(ArraySegment<byte> frame)
    {
        bits = new BitReader(frame);
        bool known = bits.Read(8) == Frame.Format && frame.Count <= Frame.MaxBytes;
        Tick = UpdateTick = bits.Read(32);
        updatesLeft = bits.Read(16);
        RestingThrough = Tick - bits.ReadCode(Frame.RestingOrder);
        LagTicks = (int)Math.Min(bits.ReadCode(Frame.LagOrder), byte.MaxValue);
        usualAge = bits.ReadCode(Frame.UsualAgeOrder);
        delta.Steered = bits.ReadFlag();
        (gapOrder, shiftOrder, ageOrder) = (ReadOrder(), ReadOrder(), ReadOrder());
        (precision, knownOrders, nextAgent) = (Precision.Fine, 0, 0);
        IsMalformed = !known || bits.Failed;
        return !IsMalformed;
    }

    public bool MoveNext()
    {
        if (IsMalformed || updatesLeft == 0)
        {
            return false;
        }
        updatesLeft--;
        IsMalformed = !ReadUpdate() || bits.Failed;
        return !IsMalformed;
    }

    /// <summary>Adds the present update to its agent's track. If that lacks the baseline it fails, and the frame must not be acknowledged.</summary>
    public bool ApplyTo(Track track, out bool isNewest)
    {
        Sample baseline = default;
        isNewest = false;
        if (delta.Age != 0 && !track.TryFind(UpdateTick - delta.Age, out baseline))
        {
            return false;
        }
        // A sender gives a sample in one precision only, unless it has started afresh, which it does in the finest.
        isNewest = track.Add(delta.Decode(baseline, UpdateTick, precision), replace: precision.Number == 0);
        return true;
    }

    private bool ReadUpdate()
    {
        bool absolute = false, marked = false;
        uint shape = bits.Read(Frame.ShapeBits);
        if (shape == Frame.Unusual)
        {
            uint precisionNumber = bits.Read(Frame.PrecisionBits);
            (absolute, marked, shape) = (bits.ReadFlag(), bits.ReadFlag(), bits.Read(Frame.ShapeBits));
            if (precisionNumber >= Precision.All.Length || shape == Frame.Unusual)
            {
                return false;
            }
            precision = Precision.All[precisionNumber];
        }
        delta.Shape = (Shape)shape;
        uint gap = bits.ReadCode(gapOrder);
        UpdateTick += (uint)bits.ReadSigned(shiftOrder);
        delta.Age = absolute ? 0 : usualAge + (uint)bits.ReadSigned(ageOrder);
        int[] codeOrders = absolute ? Delta.AbsoluteOrders : OrdersOfDelta();
        delta.Marks = marked ? bits.Read(Frame.MarksBits) : 0;
        delta.Onset = delta.Shape == Shape.Lively ? bits.Read(Frame.OnsetBits) : 0;
        for (int code = 0, count = delta.CodeCount; code < count; code++)
        {
            delta.Codes[code] = bits.ReadCode(codeOrders[code]);
        }
        Agent = nextAgent + gap;
        nextAgent = Agent + 1;
        return gap < ObjectParts.IndexLimit && Agent < ObjectParts.IndexLimit;
    }

    /// <summary>The first update of each precision and shape in a frame brings their orders.</summary>
    private int[] OrdersOfDelta()
    {
        int set = precision.Number * Delta.ShapeCount + (int)delta.Shape;
        if ((knownOrders & 1 << set) == 0)
        {
            knownOrders |= 1 << set;
            for (int code = 0; code < delta.CodeCount; code++)
            {
                orders[set][code] = ReadOrder();
            }
        }
        return orders[set];
    }

    private int ReadOrder() => (int)bits.Read(Frame.OrderBits);
}
