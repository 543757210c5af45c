using BattleSync.Motion;

namespace BattleSync;

/// <summary>Where an object is, and how it is turned. Its own x axis is its front, y its left and z its top. Angles are in radians.</summary>
/// <param name="Position">Its origin in the scene.</param>
/// <param name="Yaw">Turns its front from the scene's x toward y.</param>
/// <param name="Pitch">Then raises its front.</param>
/// <param name="Roll">Then raises its left side.</param>
public readonly record struct ObjectPose(Point3 Position, float Yaw = 0, float Pitch = 0, float Roll = 0)
{
    /// <summary>The direction of its front, with a length of 1.</summary>
    public Point3 Forward => new Axes(this).Forward;

    /// <summary>The direction of its top, with a length of 1.</summary>
    public Point3 Up => new Axes(this).Up;

    internal bool IsValid => Position.IsValid && new Point3(Yaw, Pitch, Roll).IsValid;

    /// <summary>Makes a pose from the origin and the forward and up vectors of the engine's frame. The vectors may have any length.</summary>
    public static ObjectPose FromFrame(Point3 origin, Point3 forward, Point3 up)
    {
        var look = new Pose { LookDirection = forward };
        var level = new Axes(new ObjectPose(origin, look.Yaw, look.Pitch));
        return level.Pose with { Roll = (float)Math.Atan2(-up.Dot(level.Left), up.Dot(level.Up)) };
    }

    /// <summary>Returns where a point of the object is in the scene.</summary>
    public Point3 ToScene(Point3 local) => new Axes(this).ToScene(local);

    /// <summary>Returns where a point of the scene is on the object.</summary>
    public Point3 ToLocal(Point3 inScene) => new Axes(this).ToLocal(inScene);

    /// <summary>Returns the pose in the scene of an agent who stands on the object. He stays upright, however it leans.</summary>
    public Pose ToScene(in Pose local) => new Axes(this).ToScene(local);

    /// <summary>Returns an agent's pose relative to the object.</summary>
    public Pose ToLocal(in Pose inScene) => new Axes(this).ToLocal(inScene);
}
