namespace BattleSync.Transport;

/// <summary>Smooths the round-trip time in the manner of RFC 6298, and derives the waits of loss detection from it.</summary>
internal sealed class RoundTripEstimate
{
    private static readonly TimeSpan FirstAckTimeout = TimeSpan.FromMilliseconds(250), LeastReorderWindow = TimeSpan.FromMilliseconds(5);

    private bool known;
    private TimeSpan deviation;

    public TimeSpan Smooth { get; private set; }

    /// <summary>The server may hold an ack this long, because it only looks once in each.</summary>
    public TimeSpan Tick { get; set; }

    public TimeSpan ReorderWindow => Durations.Max(Durations.Max(Smooth.Times(0.25), deviation.Times(3)), LeastReorderWindow);

    /// <summary>It allows two ack delays: when one ack is lost, the next reports the same packets.</summary>
    public TimeSpan AckTimeout => known ? Smooth + deviation.Times(4) + Durations.Max(TransportLimits.AckDelay, Tick).Times(2) : FirstAckTimeout;

    public void Observe(TimeSpan sample)
    {
        if (!known)
        {
            (known, Smooth, deviation) = (true, sample, sample.Times(0.5));
            return;
        }
        deviation += ((sample - Smooth).Duration() - deviation).Times(0.25);
        Smooth += (sample - Smooth).Times(0.125);
    }
}
