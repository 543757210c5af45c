namespace BattleSync.Transport;

/// <summary>
/// Notices that the server's clock runs at another rate than ours. Packets then seem to take ever longer
/// one way, and ever less the other way by just as much. No queue does that.
/// </summary>
/// <param name="span">How long it looks for the quickest packets.</param>
/// <param name="leastSkew">What the noise of so short a span could hide.</param>
internal sealed class SkewWatch(TimeSpan span, double leastSkew)
{
    /// <summary>So many spans in a row must agree before a difference of rates is believed.</summary>
    private const int SpansToAgree = 4;

    // The least delays of this span, and of the one before.
    private TimedDelay outbound, inbound, earlierOutbound, earlierInbound;
    private TimeSpan endsAt;
    private int agreeing;
    private double sum;

    public void Restart()
    {
        outbound = inbound = earlierOutbound = earlierInbound = default;
        (endsAt, agreeing, sum) = (default, 0, 0);
    }

    /// <summary>Returns how much faster the server's clock runs, once that is certain, and otherwise 0.</summary>
    public double Observe(TimeSpan there, TimeSpan back, TimeSpan now)
    {
        double skew = 0;
        if (now >= endsAt)
        {
            skew = CloseSpan();
            (earlierOutbound, earlierInbound, endsAt) = (outbound, inbound, now + span);
            outbound = inbound = default;
        }
        outbound = outbound.Lowered(there, now);
        inbound = inbound.Lowered(back, now);
        return skew;
    }

    private double CloseSpan()
    {
        if (!earlierOutbound.IsKnown)
        {
            return 0;
        }
        double rising = outbound.SlopeFrom(earlierOutbound), falling = -inbound.SlopeFrom(earlierInbound);
        double mean = (rising + falling) / 2;
        bool looksSkewed = Math.Abs(mean) >= leastSkew && Math.Abs(rising - falling) <= Math.Abs(mean);
        if (!looksSkewed || mean * sum < 0)
        {
            (agreeing, sum) = (0, 0);
        }
        if (looksSkewed)
        {
            agreeing++;
            sum += mean;
        }
        return agreeing < SpansToAgree ? 0 : sum / SpansToAgree;
    }

    private readonly record struct TimedDelay(TimeSpan Delay, TimeSpan At)
    {
        public bool IsKnown => At != default;

        public TimedDelay Lowered(TimeSpan delay, TimeSpan at) => !IsKnown || delay < Delay ? new(delay, at) : this;

        public double SlopeFrom(TimedDelay earlier) => (double)(Delay - earlier.Delay).Ticks / Math.Max((At - earlier.At).Ticks, 1);
    }
}
