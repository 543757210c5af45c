namespace BattleSync.Motion;

/// <summary>An object's own directions in the scene. They are worked out once for all who stand on it.</summary>
internal readonly struct Axes
{
    public readonly ObjectPose Pose;
    public readonly Point3 Forward, Left, Up;

    public Axes(in ObjectPose pose)
    {
        float sinYaw = (float)Math.Sin(pose.Yaw), cosYaw = (float)Math.Cos(pose.Yaw);
        float sinPitch = (float)Math.Sin(pose.Pitch), cosPitch = (float)Math.Cos(pose.Pitch);
        float sinRoll = (float)Math.Sin(pose.Roll), cosRoll = (float)Math.Cos(pose.Roll);
        Pose = pose;
        Forward = new(cosYaw * cosPitch, sinYaw * cosPitch, sinPitch);
        Left = new(-sinRoll * sinPitch * cosYaw - cosRoll * sinYaw, -sinRoll * sinPitch * sinYaw + cosRoll * cosYaw, sinRoll * cosPitch);
        Up = new(-cosRoll * sinPitch * cosYaw + sinRoll * sinYaw, -cosRoll * sinPitch * sinYaw - sinRoll * cosYaw, cosRoll * cosPitch);
    }

    public Point3 ToScene(Point3 local) => new(
        Pose.Position.X + (Forward.X * local.X + Left.X * local.Y + Up.X * local.Z),
        Pose.Position.Y + (Forward.Y * local.X + Left.Y * local.Y + Up.Y * local.Z),
        Pose.Position.Z + (Forward.Z * local.X + Left.Z * local.Y + Up.Z * local.Z));

    public Point3 ToLocal(Point3 inScene)
    {
        var offset = inScene.Minus(Pose.Position);
        return new(offset.Dot(Forward), offset.Dot(Left), offset.Dot(Up));
    }

    /// <summary>An agent stays upright, however the object leans.</summary>
    public Pose ToScene(in Pose local) =>
        local with { Position = ToScene(local.Position), Yaw = Angles.Wrap(local.Yaw + Pose.Yaw), MoveYaw = Angles.Wrap(local.MoveYaw + Pose.Yaw) };

    public Pose ToLocal(in Pose inScene) =>
        inScene with { Position = ToLocal(inScene.Position), Yaw = Angles.Wrap(inScene.Yaw - Pose.Yaw), MoveYaw = Angles.Wrap(inScene.MoveYaw - Pose.Yaw) };
}
