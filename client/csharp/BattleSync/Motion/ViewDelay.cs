namespace BattleSync.Motion;

/// <summary>How far the view trails: just enough for others' movement to have arrived.</summary>
internal sealed class ViewDelay
{
    /// <summary>The server rewinds no further.</summary>
    public const double LongestS = 1;

    private const double FirstDelayTicks = 2;

    // The delay goes by the latest frames alone, so that a slow spell, such as joining, is soon forgotten.
    private const int RecentFrames = 64;

    // The view trails all but the slowest of those by a margin to interpolate in. A long path loses and
    // reorders more, and a wider margin is less felt there, so it grows by a share of the way from the server.
    private const double LeastMarginTicks = 0.7, MostMarginTicks = 1.3, MarginShare = 0.4;

    // The recent frames' ways from the server, as they came and in ascending order.
    private readonly double[] downTicks = new double[RecentFrames];
    private readonly List<double> ascending = new(RecentFrames);
    private double meanUpTicks, neededTicks;
    private int oldest;
    private TimeSpan setAt;

    public double Seconds { get; private set; }

    public void Observe(double frameAgeTicks, int ownersLagTicks)
    {
        if (ascending.Count == RecentFrames)
        {
            ascending.RemoveAt(ascending.BinarySearch(downTicks[oldest]));
        }
        int place = ascending.BinarySearch(frameAgeTicks);
        ascending.Insert(place < 0 ? ~place : place, frameAgeTicks);
        (downTicks[oldest], oldest) = (frameAgeTicks, (oldest + 1) % RecentFrames);
        int count = ascending.Count;
        double median = ascending[count / 2], slow = ascending[count - 1 - count / 20];
        meanUpTicks += (ownersLagTicks - meanUpTicks) / count;
        neededTicks = slow + meanUpTicks + Math.Min(LeastMarginTicks + MarginShare * Math.Max(median, 0), MostMarginTicks);
    }

    /// <summary>Follows what is needed, by letting the view run up to 5% fast or slow.</summary>
    public void Advance(TimeSpan now, TimeSpan roundTrip, double tickRateHz)
    {
        double wanted = ascending.Count > 0 ? neededTicks / tickRateHz : roundTrip.TotalSeconds + FirstDelayTicks / tickRateHz;
        double step = setAt == default ? LongestS : Math.Max((now - setAt).TotalSeconds, 0) / 20;
        Seconds += Math.Min(Math.Max(Math.Min(Math.Max(wanted, 0), LongestS) - Seconds, -step), step);
        setAt = now;
    }
}
