namespace BattleSync;

/// <summary>Where an agent is in the scene, and how it moves. Angles are in radians, counter-clockwise from the x axis.</summary>
public record struct Pose
{
    /// <summary>Where its feet are. A rider is where its horse is.</summary>
    public Point3 Position { get; set; }

    /// <summary>The compass direction in which it looks.</summary>
    public float Yaw { get; set; }

    /// <summary>How far above the horizon it looks.</summary>
    public float Pitch { get; set; }

    /// <summary>The compass direction in which its body faces and moves.</summary>
    public float MoveYaw { get; set; }

    /// <summary>The sideways part of its movement input, from -1 to 1.</summary>
    public float InputX { get; set; }

    /// <summary>The forward part of its movement input, from -1 to 1.</summary>
    public float InputY { get; set; }

    /// <summary>Sixteen bits of the mod's own, such as crouching. They always arrive exactly.</summary>
    public ushort Flags { get; set; }

    /// <summary>Within the library, the other fields are relative to the object of this number, unless it is 0. The game never sees such a pose.</summary>
    internal ushort DeckNumber { get; set; }

    /// <summary>The object that it stands on, if that <see cref="SceneObject.Carries"/>. It then stays on its spot of that object on every screen.</summary>
    /// <remarks>The other fields are in the scene all the same. They go with the object's pose as this game last put it, or was last shown it.</remarks>
    public ObjectId Deck { get; set; }

    /// <summary><see cref="Yaw"/> and <see cref="Pitch"/> as a vector. One that is set may have any length.</summary>
    public Point3 LookDirection
    {
        readonly get => Direction(Yaw, Pitch);
        set => (Yaw, Pitch) = ((float)Math.Atan2(value.Y, value.X), (float)Math.Atan2(value.Z, Math.Sqrt(value.X * value.X + value.Y * value.Y)));
    }

    /// <summary><see cref="MoveYaw"/> as a level vector. One that is set may have any length.</summary>
    public Point3 MoveDirection
    {
        readonly get => Direction(MoveYaw, 0);
        set => MoveYaw = (float)Math.Atan2(value.Y, value.X);
    }

    internal readonly bool IsValid =>
        Position.IsValid && Point3.IsInRange(Yaw) && Point3.IsInRange(Pitch) && Point3.IsInRange(MoveYaw) && Point3.IsInRange(InputX) && Point3.IsInRange(InputY);

    private static Point3 Direction(double yaw, double pitch) =>
        new((float)(Math.Cos(yaw) * Math.Cos(pitch)), (float)(Math.Sin(yaw) * Math.Cos(pitch)), (float)Math.Sin(pitch));
}
