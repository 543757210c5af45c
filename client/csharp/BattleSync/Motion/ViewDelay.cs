namespace BattleSync.Motion;

/// <summary>How far the view trails: just enough for others' movement to have arrived.</summary>
internal sealed class ViewDelay
{
    /// <summary>One for the wait between frames, and a half more to interpolate in.</summary>
    private const double MarginTicks = 1.5;

    /// <summary>The server rewinds no further.</summary>
    private const double LongestS = 1;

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
            ? (downTicks + 2 * spreadTicks + upTicks + MarginTicks) / tickRateHz
            : roundTrip.TotalSeconds + (MarginTicks + 1) / tickRateHz;
        double step = setAt == default ? LongestS : Math.Max((now - setAt).TotalSeconds, 0) / 20;
        Seconds += Math.Min(Math.Max(Math.Min(Math.Max(wanted, 0), LongestS) - Seconds, -step), step);
        setAt = now;
    }
}
