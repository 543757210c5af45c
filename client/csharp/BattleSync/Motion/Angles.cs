using System.Runtime.CompilerServices;

namespace BattleSync.Motion;

internal static class Angles
{
    public const double FullTurn = 2 * Math.PI;

    /// <summary>Brings an angle into -π to π.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static float Wrap(double radians) =>
        (float)(radians is >= -Math.PI and <= Math.PI ? radians : radians - FullTurn * Math.Floor(radians / FullTurn + 0.5));

    /// <summary>Turns a fraction of the short way round.</summary>
    public static float Turn(float from, float to, double fraction) => Wrap(from + Wrap(to - from) * fraction);

    /// <summary>Brings a difference of yaws, in steps, into half a turn either way.</summary>
    public static int WrapYaw(int steps) => ((steps + Sample.YawSteps / 2) & (Sample.YawSteps - 1)) - Sample.YawSteps / 2;
}
