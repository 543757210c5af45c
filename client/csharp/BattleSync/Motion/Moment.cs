namespace BattleSync.Motion;

/// <summary>A time on a scene's clock. Its fraction runs from 0 up to 1.</summary>
internal readonly record struct Moment(uint Tick, double Fraction = 0)
{
    public double Since(uint earlier) => Tick.Since(earlier) + Fraction;
}

internal static class Ticks
{
    /// <summary>Ticks wrap, so this is the only way to compare them.</summary>
    public static int Since(this uint tick, uint earlier) => (int)(tick - earlier);
}
