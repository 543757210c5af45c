namespace BattleSync.Transport;

/// <summary>
/// Relates the server's connection clock to ours. The quickest packet each way waited in no queue, and the
/// offset lies halfway between those two. Only a path that is longer one way than the other misleads it.
/// </summary>
internal sealed class PeerClock(TimeSpan connectedAt)
{
    // After the first exchanges the offset moves by at most this share of the time that passes.
    // A jump would make honest movement look too fast.
    private const double Slew = 0.02;
    private const int SteppedExchanges = 2;

    /// <summary>Far more than any clock that is meant to keep time is off.</summary>
    private const double MaxSkew = 0.1;

    private static readonly TimeSpan LongestSlew = TimeSpan.FromSeconds(1);

    // Short enough that the drift between two crystals stays near a millisecond.
    private readonly RecentMinimum outbound = new(TimeSpan.FromSeconds(5)), inbound = new(TimeSpan.FromSeconds(5));

    // Longer, so that a standing queue is not soon taken for the path's length.
    private readonly RecentMinimum baseOutbound = new(TimeSpan.FromSeconds(30));
    private readonly SkewWatch quickWatch = new(TimeSpan.FromSeconds(1), leastSkew: 0.003), exactWatch = new(TimeSpan.FromSeconds(5), leastSkew: 0.0002);

    /// <summary>What the difference of rates has added up to. The lead and the delays leave it out.</summary>
    private ClockOffset drift;
    private TimeSpan lead = -connectedAt, adjustedAt;
    private int steps;

    public ClockOffset Offset => drift with { Lead = drift.Lead + lead };

    /// <summary>Restores a reading of the server's clock from its low 32 bits of microseconds.</summary>
    public TimeSpan Unwrap(uint micros, TimeSpan arrived) =>
        Clock.Micros((long)Envelope.Expand(micros, (ulong)Math.Max((arrived + Offset.At(arrived)).WholeMicros(), 0)));

    /// <summary>Takes the four times of one exchange, and returns how long our packet was queued on its way.</summary>
    public TimeSpan Observe(TimeSpan sent, TimeSpan peerReceived, TimeSpan peerSent, TimeSpan received)
    {
        TimeSpan there = peerReceived - drift.At(sent) - sent, back = received - peerSent + drift.At(received);
        WatchSkew(there, back, received);
        var estimate = new TimeSpan((outbound.Observe(there, received) - inbound.Observe(back, received)).Ticks / 2);
        if (steps < SteppedExchanges)
        {
            steps++;
            lead = estimate;
        }
        else
        {
            TimeSpan limit = Durations.Min(received - adjustedAt, LongestSlew).Times(Slew);
            lead += Durations.Min(Durations.Max(estimate - lead, -limit), limit);
        }
        adjustedAt = received;
        return there - baseOutbound.Observe(there, received);
    }

    /// <summary>Starts the measuring of delays afresh, so that a longer path is taken neither for a queue nor for skew.</summary>
    public void ChangePath()
    {
        outbound.Restart();
        inbound.Restart();
        baseOutbound.Restart();
        quickWatch.Restart();
        exactWatch.Restart();
    }

    /// <summary>Starts the measuring of delays afresh when it finds that the clocks' rates differ.</summary>
    private void WatchSkew(TimeSpan there, TimeSpan back, TimeSpan now)
    {
        double quick = quickWatch.Observe(there, back, now), exact = exactWatch.Observe(there, back, now);
        double more = quick != 0 ? quick : exact;
        if (more == 0)
        {
            return;
        }
        drift = new ClockOffset(drift.At(now), Math.Min(Math.Max(drift.Skew + more, -MaxSkew), MaxSkew), now);
        ChangePath();
    }

    /// <summary>The least value of the present window and the one before.</summary>
    private sealed class RecentMinimum(TimeSpan window)
    {
        private TimeSpan present = TimeSpan.MaxValue, previous = TimeSpan.MaxValue, endsAt;

        public void Restart() => (present, endsAt) = (TimeSpan.MaxValue, default);

        public TimeSpan Observe(TimeSpan value, TimeSpan now)
        {
            if (now > endsAt)
            {
                (previous, present, endsAt) = (present, value, now + window);
            }
            present = Durations.Min(present, value);
            return Durations.Min(present, previous);
        }
    }
}
