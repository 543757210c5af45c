using BattleSync.Wire;

namespace BattleSync.Motion;

/// <summary>A pose on a tick, in the steps of the movement stream, with the rates at which it changes.</summary>
internal record struct Sample
{
    public const int StepsPerMetre = 64, YawSteps = 512;

    /// <summary>A rate of this much is one step a tick.</summary>
    public const int RateDivisor = 4;

    /// <summary>How far past its newest sample an agent is carried on. It then stands still.</summary>
    public const int HorizonTicks = 30;

    public const double YawStepRad = Angles.FullTurn / YawSteps, AngleStepRad = Angles.FullTurn / 256;
    private const int InputSteps = 16;
    private const sbyte RidingMark = sbyte.MinValue;

    public uint Tick;
    public int X, Y, Z;
    public short VelocityX, VelocityY, VelocityZ;
    public ushort Yaw, Flags;
    public sbyte YawRate, Pitch, InputX, InputY;
    public byte MoveYaw;

    /// <summary>Counts the agent's corrections. Nothing is interpolated across a change.</summary>
    public byte Epoch;

    public readonly bool IsResting => VelocityX == 0 && VelocityY == 0 && VelocityZ == 0 && YawRate == 0;

    /// <summary>Of a rider only the look and the flags are sent, and its yaw is relative to its mount's.</summary>
    public readonly bool IsRiding => InputX == RidingMark;

    public readonly ushort DeckNumber => Decks.NumberAt(Z);

    /// <summary>Returns the nearest sample at rest. The pose must be valid.</summary>
    public static Sample Of(in Pose pose)
    {
        var at = Decks.StepsOf(pose);
        return new Sample
        {
            X = at.X,
            Y = at.Y,
            Z = at.Z,
            Yaw = (ushort)(Round(pose.Yaw / YawStepRad) & (YawSteps - 1)),
            Pitch = (sbyte)Round(pose.Pitch / AngleStepRad),
            MoveYaw = (byte)Round(pose.MoveYaw / AngleStepRad),
            InputX = (sbyte)Round(ClampInput(pose.InputX) * InputSteps),
            InputY = (sbyte)Round(ClampInput(pose.InputY) * InputSteps),
            Flags = pose.Flags,
        };
    }

    public static Point Steps(Point3 metres) =>
        new(Round((double)metres.X * StepsPerMetre), Round((double)metres.Y * StepsPerMetre), Round((double)metres.Z * StepsPerMetre));

    public static Point CheckedSteps(Point3 metres) =>
        metres.IsValid ? Steps(metres) : throw new ArgumentException($"{metres} has a number that is not finite, or is out of range");

    public static Point3 Metres(Point steps) => new((float)steps.X / StepsPerMetre, (float)steps.Y / StepsPerMetre, (float)steps.Z / StepsPerMetre);

    public static Placement PlacementOf(in Pose pose)
    {
        var sample = Of(pose);
        return new Placement { Position = new Point(sample.X, sample.Y, sample.Z), Yaw = sample.Yaw, Pitch = sample.Pitch };
    }

    public static Pose PoseOf(Placement at) =>
        new Sample { X = at.Position.X, Y = at.Position.Y, Z = at.Position.Z, Yaw = at.Yaw, Pitch = at.Pitch }.Predict(0);

    public static int Round(double value) => (int)Math.Floor(value + 0.5);

    /// <summary>Makes it a rider's. The position is not sent, and only says how near a focus it is.</summary>
    public void Ride(Point mountAt)
    {
        (X, Y, Z) = (mountAt.X, mountAt.Y, mountAt.Z);
        VelocityX = VelocityY = VelocityZ = 0;
        (MoveYaw, InputX, InputY) = (0, RidingMark, 0);
    }

    /// <summary>Returns the pose so many ticks later.</summary>
    public readonly Pose Predict(double ticks)
    {
        const double stepM = 1.0 / StepsPerMetre;
        double scale = (ticks < HorizonTicks ? ticks : HorizonTicks) / RateDivisor;
        ushort deck = DeckNumber;
        int z = Z - Decks.OriginSteps(deck);
        return new Pose
        {
            Position = new Point3((float)((X + VelocityX * scale) * stepM), (float)((Y + VelocityY * scale) * stepM), (float)((z + VelocityZ * scale) * stepM)),
            DeckNumber = deck,
            Yaw = Angles.Wrap((Angles.WrapYaw(Yaw) + YawRate * scale) * YawStepRad),
            Pitch = (float)(Pitch * AngleStepRad),
            MoveYaw = (float)((sbyte)MoveYaw * AngleStepRad),
            InputX = ClampInput(InputX * (1f / InputSteps)),
            InputY = ClampInput(InputY * (1f / InputSteps)),
            Flags = Flags,
        };
    }

    /// <summary>Returns the direction of its velocity in 256ths of a turn, as the protocol approximates it.</summary>
    public readonly int Heading()
    {
        int width = Math.Abs((int)VelocityX), height = Math.Abs((int)VelocityY);
        int slope = 256 * Math.Min(width, height) / Math.Max(Math.Max(width, height), 1);
        int angle = (slope * (32 * 256 + 11 * (256 - slope)) + (1 << 15)) >> 16;
        angle = height > width ? 64 - angle : angle;
        angle = VelocityX < 0 ? 128 - angle : angle;
        return VelocityY < 0 ? -angle : angle;
    }

    private static float ClampInput(float value) => value < -1 ? -1 : value > 1 ? 1 : value;
}
