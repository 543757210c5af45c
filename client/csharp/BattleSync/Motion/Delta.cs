using static BattleSync.Bits.Codes;

namespace BattleSync.Motion;

/// <summary>What a delta holds. A calm one's rates changed evenly since its baseline; a lively one says when they changed.</summary>
internal enum Shape { Calm, Lively, Riding }

/// <summary>Turns a baseline into a sample. Both ends must agree on every integer here, and all sums wrap.</summary>
internal sealed class Delta
{
    public const int ShapeCount = 3, MaxCodes = 12;
    private const int YawRate = 0, Yaw = 1, Pitch = 2, Velocity = 3, Position = 6, MoveYaw = 9, Input = 10;

    /// <summary>The orders of the codes of a delta that has no baseline.</summary>
    public static readonly int[] AbsoluteOrders = [3, 8, 3, 3, 3, 1, 13, 13, 9, 6, 3, 3];

    /// <summary>Each is a field less what the baseline predicts, zigzagged.</summary>
    public readonly uint[] Codes = new uint[MaxCodes];

    /// <summary>The flags XOR the baseline's, below the same of the epochs.</summary>
    public uint Marks;

    /// <summary>How many ticks the baseline is older; 0 for none.</summary>
    public uint Age;

    public uint Onset;
    public Shape Shape;

    /// <summary>Whether a lively delta's movement direction is predicted to turn with its velocity.</summary>
    public bool Steered;

    public int CodeCount => Shape == Shape.Riding ? Velocity : MaxCodes;

    /// <summary>Sets all but Age and Steered. A client sends only the fine precision.</summary>
    public void Encode(in Sample from, in Sample to)
    {
        int ticks = TicksUnderWay(from);
        ChooseShape(from, to, ticks);
        int held = HeldEighths(ticks);
        Marks = (uint)(to.Flags ^ from.Flags) | (uint)(to.Epoch ^ from.Epoch) << 16;
        Codes[YawRate] = Zigzag((sbyte)(to.YawRate - from.YawRate));
        Codes[Yaw] = Zigzag(Angles.WrapYaw(to.Yaw - from.Yaw - Travel(from.YawRate, to.YawRate, ticks, held)));
        Codes[Pitch] = Zigzag((sbyte)(to.Pitch - from.Pitch));
        EncodeAxis(0, to.X - from.X, from.VelocityX, to.VelocityX);
        EncodeAxis(1, to.Y - from.Y, from.VelocityY, to.VelocityY);
        EncodeAxis(2, to.Z - from.Z, from.VelocityZ, to.VelocityZ);
        Codes[MoveYaw] = Zigzag((sbyte)(to.MoveYaw - PredictMoveYaw(from, to)));
        Codes[Input] = Zigzag((sbyte)(to.InputX - from.InputX));
        Codes[Input + 1] = Zigzag((sbyte)(to.InputY - from.InputY));

        void EncodeAxis(int axis, int moved, short fromRate, short toRate)
        {
            Codes[Velocity + axis] = Zigzag((short)(toRate - fromRate));
            Codes[Position + axis] = Zigzag(moved - Travel(fromRate, toRate, ticks, held));
        }
    }

    public Sample Decode(in Sample from, uint tick, Precision precision)
    {
        int ticks = TicksUnderWay(from), held = HeldEighths(ticks);
        var to = new Sample { Tick = tick, Flags = (ushort)(from.Flags ^ Marks), Epoch = (byte)(from.Epoch ^ (Marks >> 16)) };
        to.YawRate = (sbyte)Correct(from.YawRate, YawRate, precision.YawRate);
        to.Yaw = (ushort)(Correct(from.Yaw + Travel(from.YawRate, to.YawRate, ticks, held), Yaw, precision.Yaw) & (Sample.YawSteps - 1));
        to.Pitch = (sbyte)Correct(from.Pitch, Pitch, precision.Pitch);
        if (Shape == Shape.Riding)
        {
            to.Ride(default);
            return to;
        }
        (to.X, to.VelocityX) = DecodeAxis(0, from.X, from.VelocityX);
        (to.Y, to.VelocityY) = DecodeAxis(1, from.Y, from.VelocityY);
        (to.Z, to.VelocityZ) = DecodeAxis(2, from.Z, from.VelocityZ);
        to.MoveYaw = (byte)Correct(PredictMoveYaw(from, to), MoveYaw, precision.MoveYaw);
        to.InputX = (sbyte)Correct(from.InputX, Input, precision.Input);
        to.InputY = (sbyte)Correct(from.InputY, Input + 1, precision.Input);
        return to;

        (int, short) DecodeAxis(int axis, int position, short fromRate)
        {
            short toRate = (short)Correct(fromRate, Velocity + axis, precision.Velocity);
            return (Correct(position + Travel(fromRate, toRate, ticks, held), Position + axis, precision.Position), toRate);
        }
    }

    /// <summary>Returns the steps covered at one rate and, for the last of the time, another.</summary>
    private static int Travel(int fromRate, int toRate, int ticks, int heldEighths) => (fromRate * 8 * ticks + (toRate - fromRate) * heldEighths + 16) >> 5;

    private int Correct(int predicted, int code, int shift) => (((predicted + (1 << shift >> 1)) >> shift) + Unzigzag(Codes[code])) << shift;

    private int TicksUnderWay(in Sample from) => (int)Math.Min(Age, from.IsResting ? 4u : 64u);

    /// <summary>Returns for how long the new rates count.</summary>
    private int HeldEighths(int ticks) => (Shape == Shape.Lively, Onset) switch
    {
        (false, _) => Math.Min(4 * (ticks + 1), 8 * ticks),
        (_, 0) => Math.Min(12, 8 * ticks),
        (_, 1) => 8 + 2 * ticks,
        (_, 2) => 4 + 4 * ticks,
        _ => 7 * ticks,
    };

    private byte PredictMoveYaw(in Sample from, in Sample to) =>
        Steered && Shape == Shape.Lively ? (byte)(from.MoveYaw + to.Heading() - from.Heading()) : from.MoveYaw;

    private void ChooseShape(in Sample from, in Sample to, int ticks)
    {
        const int calmChangeSquared = 6;
        double x = to.VelocityX - from.VelocityX, y = to.VelocityY - from.VelocityY, turn = to.YawRate - from.YawRate;
        double change = x * x + y * y + turn * turn;
        Shape = to.IsRiding ? Shape.Riding : change <= calmChangeSquared || Age == 0 ? Shape.Calm : Shape.Lively;
        if (Shape == Shape.Lively)
        {
            // By least squares, how long the change of rates must have held.
            double held = 8 / change * (x * Beyond(to.X - from.X, from.VelocityX) + y * Beyond(to.Y - from.Y, from.VelocityY) +
                turn * Sample.RateDivisor * Angles.WrapYaw(to.Yaw - from.Yaw - from.YawRate * ticks / Sample.RateDivisor));
            Onset = (held >= 11 + ticks ? 1u : 0) + (held >= 7 + 3 * ticks ? 1u : 0) + (held >= 3 + 11 * ticks / 2 ? 1u : 0);
        }

        double Beyond(int moved, int rate) => (double)moved * Sample.RateDivisor - rate * ticks;
    }
}
