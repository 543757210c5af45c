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

    /// <summary>NaN is out of range too.</summary>
    internal static bool IsInRange(float value) => value is >= -MaxCoordinateM and <= MaxCoordinateM;
}
