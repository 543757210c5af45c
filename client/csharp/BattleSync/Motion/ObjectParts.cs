namespace BattleSync.Motion;

/// <summary>
/// An object travels as two entries of the stream, above all agents. The first has its position. The second
/// has its yaw, pitch and roll in place of a position, so that they are predicted and smoothed as finely as one.
/// </summary>
internal static class ObjectParts
{
    public const int Translation = 0, Rotation = 1, Count = 2;

    /// <summary>Is above every agent and every part of an object.</summary>
    public const uint IndexLimit = Frame.IndexLimit + (Count << 16);

    /// <summary>An angle travels as its arc at this distance.</summary>
    private const float ArmM = 32;

    /// <summary>Where an angle that has kept growing starts again.</summary>
    private const float WrapRad = 1 << 14;

    public static bool Includes(uint index) => index >= Frame.IndexLimit;

    public static uint IndexOf(ushort number, int part) => Frame.IndexLimit + (uint)(number * Count + part);

    public static ushort NumberOf(uint index) => (ushort)((index - Frame.IndexLimit) / Count);

    public static ObjectPose Join(Point3 translation, Point3 rotation) =>
        new(translation, Angles.Wrap(rotation.X / ArmM), Angles.Wrap(rotation.Y / ArmM), Angles.Wrap(rotation.Z / ArmM));

    /// <summary>Returns the position of a pose's second entry, by the shortest turn from the one before.</summary>
    public static Point3 RotationAfter(in ObjectPose pose, Point3 before) => new(Unwrap(pose.Yaw, before.X), Unwrap(pose.Pitch, before.Y), Unwrap(pose.Roll, before.Z));

    private static float Unwrap(double radians, double beforeM)
    {
        double turns = Math.Floor(((Math.Abs(beforeM) > WrapRad * ArmM ? 0 : beforeM / ArmM) - radians) / Angles.FullTurn + 0.5);
        return (float)(ArmM * (radians + turns * Angles.FullTurn));
    }
}
