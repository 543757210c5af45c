using BattleSync.Transport;

namespace BattleSync.Tests.Transport;

/// <summary>What a connection does about lost packets, on virtual time.</summary>
internal static class LossTests
{
    private static readonly TimeSpan Tick = TimeSpan.FromMilliseconds(10);

    [Test]
    private static void RepeatsSpareMostEventsARoundTrip()
    {
        double plain = ShareOfLateEvents(inTicks: false), repeated = ShareOfLateEvents(inTicks: true);
        Check.That(plain > 0.1 && repeated < plain / 5, $"making {repeated:F3} of the events late, and {plain:F3} with no repeats");
    }

    [Test]
    private static void RepeatsStopOnAPathThatLosesNothing()
    {
        var pair = new VirtualPair();
        pair.Near.SetTick(Tick);
        void Talk()
        {
            pair.Near.Send(Lane.Events, new byte[200]);
            pair.Far.TryTakeMessage(Lane.Events, out _);
        }
        double atFirstKbps = pair.Run(2, Talk);
        pair.Run(10, Talk);
        double laterKbps = pair.Run(2, Talk);
        Check.That(laterKbps < 0.7 * atFirstKbps, $"going from {atFirstKbps:F0} to {laterKbps:F0} kbit/s");
    }

    [Test]
    private static void ALateAckIsNoLoss()
    {
        List<(ulong, bool)> verdicts = [], fates = [];
        var sent = new SentPackets((packet, delivered) => verdicts.Add((packet.Number, delivered)), (packet, delivered) => fates.Add((packet.Number, delivered)));
        var (start, roundTrip) = (TimeSpan.FromHours(1), new RoundTripEstimate());
        sent.Add(start, 100, Cargo.NeedsAck, null);
        sent.Add(start, 100, Cargo.NeedsAck, null);
        sent.DetectLosses(start + TimeSpan.FromSeconds(1), roundTrip);
        Check.Equal(0, fates.Count, "the fates while an ack may yet come");
        sent.TimeFirstAck(0);
        sent.Acknowledge(0, [], 0, 0);
        sent.Acknowledge(0, [], 0, 0);
        sent.DetectLosses(start + TimeSpan.FromSeconds(3), roundTrip);
        Check.Same([(0ul, false), (1ul, false)], verdicts);
        Check.Same([(0ul, true), (1ul, false)], fates);
    }

    [Test]
    private static void FeedFramesShareAPacketAndItsFate()
    {
        VirtualPair pair = new();
        CountingStream near = new(3) { LargestFrameBytes = 100 }, far = new(0);
        (pair.Near.State, pair.Far.State) = (near, far);
        pair.Run(0.5);
        Check.Same([0u, 0u, 0u], far.Accepted);
        Check.Same([0u], near.Delivered);
    }

    private static double ShareOfLateEvents(bool inTicks)
    {
        var pair = new VirtualPair(0.03);
        pair.Near.SetTick(inTicks ? Tick : TimeSpan.Zero);
        int came = 0, late = 0;
        pair.Run(60, () =>
        {
            pair.Near.Send(Lane.Events, BitConverter.GetBytes(pair.Now.Ticks));
            while (pair.Far.TryTakeMessage(Lane.Events, out var message))
            {
                came++;
                late += pair.Now - new TimeSpan(BitConverter.ToInt64(message.Array!, message.Offset)) > TimeSpan.FromMilliseconds(120) ? 1 : 0;
            }
        });
        Check.That(came > 5900, $"delivering {came} events");
        return (double)late / came;
    }
}
