namespace BattleSync.Transport;

/// <summary>The arithmetic that netstandard2.0's TimeSpan lacks.</summary>
internal static class Durations
{
    public static TimeSpan Min(TimeSpan a, TimeSpan b) => a < b ? a : b;

    public static TimeSpan Max(TimeSpan a, TimeSpan b) => a > b ? a : b;

    public static TimeSpan Times(this TimeSpan span, double factor) => new((long)(span.Ticks * factor));

    public static long WholeMicros(this TimeSpan span) => span.Ticks / 10;
}
