using BattleSync.Transport;

namespace BattleSync.Tests.Transport;

internal static class PeerClockTests
{
    private static readonly TimeSpan Start = TimeSpan.FromHours(1);

    [Test]
    private static void AClockOfAnotherRateIsFollowed()
    {
        foreach (double rate in new[] { 0.97, 0.999, 1, 1.001, 1.03 })
        {
            var clock = Exchange(rate, _ => 0, out double worstMs);
            Check.That(worstMs < 10 && Math.Abs(1 + clock.Offset.Skew - rate) < 0.001, $"following a rate of {rate} within {worstMs:F1} ms, as {clock.Offset.Skew}");
        }
    }

    [Test]
    private static void AGrowingQueueIsNotTakenForAnotherRate() => Check.Equal(0, Exchange(1, atS => 0.03 * atS, out _).Offset.Skew);

    /// <summary>Has two minutes of exchanges over a path that jitters, and gives the worst error of the second.</summary>
    private static PeerClock Exchange(double rate, Func<double, double> queuedS, out double worstMs)
    {
        var (clock, random) = (new PeerClock(Start), new Random(1));
        worstMs = 0;
        for (double sentS = 0; sentS < 120; sentS += 1.0 / 30)
        {
            double turnedS = sentS + 0.05 + 0.01 * random.NextDouble() + queuedS(sentS), backS = turnedS + 0.05 + 0.01 * random.NextDouble();
            TimeSpan peer = Clock.Seconds(turnedS * rate), back = Start + Clock.Seconds(backS);
            clock.Observe(Start + Clock.Seconds(sentS), peer, peer, back);
            double errorMs = (back + clock.Offset.At(back) - Clock.Seconds(backS * rate)).Duration().TotalMilliseconds;
            worstMs = sentS < 60 ? 0 : Math.Max(worstMs, errorMs);
        }
        return clock;
    }
}
