namespace BattleSync;

/// <summary>A position in metres, or a direction. Z is up, as in the engine.</summary>
/// <param name="X">The engine's x.</param>
/// <param name="Y">The engine's y.</param>
/// <param name="Z">The height.</param>
public readonly record struct Point3(float X, float Y, float Z)
{
    private const float MaxCoordinateM = 1 << 20;

    internal bool IsValid => IsInRange(X) && IsInRange(Y) && IsInRange(Z);

    /// <summary>Returns the distance to another position, in metres.</summary>
    public float DistanceTo(Point3 other)
    {
        float x = other.X - X, y = other.Y - Y, z = other.Z - Z;
        return (float)Math.Sqrt(x * x + y * y + z * z);
    }

    internal Point3 Plus(Point3 other) => new(X + other.X, Y + other.Y, Z + other.Z);

    internal Point3 Minus(Point3 other) => new(X - other.X, Y - other.Y, Z - other.Z);

    internal float Dot(Point3 other) => X * other.X + Y * other.Y + Z * other.Z;

    /// <summary>NaN is out of range too.</summary>
    internal static bool IsInRange(float value) => value is >= -MaxCoordinateM and <= MaxCoordinateM;
}
