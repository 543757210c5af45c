using System.Diagnostics;

namespace BattleSync.Transport;

/// <summary>The one monotonic clock. Every moment in the library is a reading of it, and is above zero.</summary>
internal static class Clock
{
    private static readonly long Epoch = Stopwatch.GetTimestamp() - Stopwatch.Frequency * 3600;
    private static readonly double TicksPerCount = (double)TimeSpan.TicksPerSecond / Stopwatch.Frequency;

    public static TimeSpan Now => new((long)((Stopwatch.GetTimestamp() - Epoch) * TicksPerCount));

    /// <summary>.NET Framework's own FromSeconds rounds to milliseconds.</summary>
    public static TimeSpan Seconds(double seconds) => new((long)(seconds * TimeSpan.TicksPerSecond));

    public static TimeSpan Micros(long micros) => new(micros * 10);
}
