namespace BattleSync.Motion;

/// <summary>How far the view trails: just enough for others' movement to have arrived.</summary>
internal sealed class ViewDelay
{
    /// <summary>The server rewinds no further.</summary>
    public const double LongestS = 1;

    // The view trails the newest samples by one tick for the wait between frames. On a path that
    // jitters, by up to half a tick more to interpolate in: so many times the spread.
    private const double LeastMarginTicks = 1, MarginTicks = 1.5, MarginSpreads = 6;

    // Running means, in ticks: a frame's way from the server, its spread, and the owners' way to the server.
    private double downTicks, spreadTicks, upTicks;
    private int frames;
    private TimeSpan setAt;

    public double Seconds { get; private set; }

    public void Observe(double frameAgeTicks, int ownersLagTicks)
    {
        const int framesAveraged = 100;
        downTicks = frames == 0 ? frameAgeTicks : downTicks;
        frames = Math.Min(frames + 1, framesAveraged);
        spreadTicks += (Math.Abs(frameAgeTicks - downTicks) - spreadTicks) / frames;
        downTicks += (frameAgeTicks - downTicks) / frames;
        upTicks += (ownersLagTicks - upTicks) / frames;
    }

    /// <summary>Follows what is needed, by letting the view run up to 5% fast or slow.</summary>
    public void Advance(TimeSpan now, TimeSpan roundTrip, double tickRateHz)
    {
        double wanted = frames > 0
            ? (downTicks + 2 * spreadTicks + upTicks + Math.Min(LeastMarginTicks + MarginSpreads * spreadTicks, MarginTicks)) / tickRateHz
            : roundTrip.TotalSeconds + (MarginTicks + 1) / tickRateHz;
        double step = setAt == default ? LongestS : Math.Max((now - setAt).TotalSeconds, 0) / 20;
        Seconds += Math.Min(Math.Max(Math.Min(Math.Max(wanted, 0), LongestS) - Seconds, -step), step);
        setAt = now;
    }
}
