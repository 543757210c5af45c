using BattleSync.Transport;

namespace BattleSync.Tests.Transport;

internal static class PacingTests
{
    [Test]
    private static void BudgetIsFilledAndNotExceeded()
    {
        var (pair, state) = Hungry(1000);
        pair.Near.Send(Lane.Bulk, new byte[2 << 20]);
        Between(950, pair.Run(15, () => pair.Far.TryTakeMessage(Lane.Bulk, out _)), 1000, "the rate");
        Between(0.09, ((2 << 20) - pair.Near.Backlog(Lane.Bulk)) / (15 * 125e3), 0.125, "bulk's share, an eighth less its headers");
        Between(0.01, (double)state.Lost / state.Filled, 0.035, "the share reported lost");
        Between(0, state.Unsettled, 40, "the packets unsettled");
    }

    [Test]
    private static void EventsGoFirstButLeaveRoomForTheFeed()
    {
        VirtualPair pair = Hungry(1000, loss: 0).Pair;
        var far = new CountingStream(0);
        pair.Far.State = far;
        pair.Near.Send(Lane.Events, new byte[2 << 20]);
        pair.Run(5, () => pair.Far.TryTakeMessage(Lane.Events, out _));
        Between(0.3, far.AcceptedBytes / (5 * 125e3), 0.45, "the feed's share");
    }

    [Test]
    private static void BurstExceedsTheBudget()
    {
        var pair = new VirtualPair(0.02);
        pair.Near.SetBudget(500);
        pair.Near.Bursting = true;
        pair.Near.Send(Lane.Bulk, new byte[2 << 20]);
        bool came = false;
        pair.Run(4, () => came |= pair.Far.TryTakeMessage(Lane.Bulk, out _));
        Check.That(came);
    }

    [Test]
    private static void RateFollowsThePath()
    {
        VirtualPair pair = Hungry(1000).Pair;
        pair.Up.RateKbps = 300;
        pair.Run(4);
        Between(210, pair.Run(30), 320, "the rate on a narrow path");
        Between(0.1, pair.Near.RoundTrip.TotalSeconds, 0.3, "the round trip there in s");
        (pair.Up.RateKbps, pair.Up.Loss, pair.Down.Loss) = (double.PositiveInfinity, 0.15, 0.15);
        pair.Run(10);
        Between(850, pair.Run(30), 1000, "the rate under random loss");
    }

    [Test]
    private static void LongerPathIsNotTakenForCongestion()
    {
        VirtualPair pair = Hungry(1000).Pair;
        pair.Run(3);
        pair.Up.DelayS = pair.Down.DelayS = 0.13;
        pair.Run(4);
        Between(900, pair.Run(10), 1000, "the rate");
    }

    [Test]
    private static void RateBacksOffUnderLossThatItCauses()
    {
        var (pair, state) = Hungry(1000);
        (pair.Up.RateKbps, pair.Up.QueueS) = (700, 0.03);
        pair.Run(6);
        var (lost, filled) = (state.Lost, state.Filled);
        Between(0.7, pair.Run(30) / 700, 1.1, "the share of the path that is used");
        Between(0, (double)(state.Lost - lost) / (state.Filled - filled), 0.13, "the loss");
        pair.Up.RateKbps = double.PositiveInfinity;
        pair.Run(10);
        Between(950, pair.Run(5), 1000, "the rate afterwards");
    }

    [Test]
    private static void JitterIsNotTakenForAQueue()
    {
        VirtualPair pair = OverADreadfulPath();
        pair.Near.State = new CountingStream();
        pair.Run(10);
        for (int i = 0; i < 60; i++)
        {
            Between(200, pair.Run(3), 260, "the rate");
        }
    }

    [Test]
    private static void LossWhileIdleDoesNotThrottleWhatFollows()
    {
        VirtualPair pair = OverADreadfulPath();
        for (int i = 0; i < 70; i++)
        {
            pair.Near.Send(Lane.Events, [1]);
            pair.Run(0.04);
        }
        pair.Near.State = new CountingStream();
        Between(200, pair.Run(1), 270, "the rate");
    }

    [Test]
    private static void ClosingWaitsForAPathThatIsSlowButAlive()
    {
        var pair = new VirtualPair();
        pair.Near.SetBudget(100);
        pair.Near.Send(Lane.Events, new byte[26_000]); // more than two seconds' worth
        pair.Near.Close();
        bool came = false;
        pair.Run(6, () => came |= pair.Far.TryTakeMessage(Lane.Events, out _));
        Check.That(came, "the message's coming");
        Check.Equal(Ending.Goodbye, pair.Far.Ending);
    }

    [Test]
    private static void ARelaxedLinkStaysUpOnADreadfulPath()
    {
        VirtualPair pair = OverADreadfulPath();
        pair.Near.Relax(TransportLimits.DefaultTimeout);
        pair.Far.Relax(TransportLimits.DefaultTimeout);
        pair.Run(3 * 3600);
        Check.That(pair.Near.Ending == Ending.None && pair.Far.Ending == Ending.None);
    }

    private static VirtualPair OverADreadfulPath()
    {
        var pair = new VirtualPair(0.15);
        (pair.Up.DelayS, pair.Down.DelayS, pair.Up.JitterS, pair.Down.JitterS) = (0.15, 0.15, 0.08, 0.08);
        pair.Near.SetBudget(250);
        return pair;
    }

    private static (VirtualPair Pair, CountingStream State) Hungry(int kbps, double loss = 0.02)
    {
        var (pair, state) = (new VirtualPair(loss), new CountingStream());
        pair.Near.SetBudget(kbps);
        pair.Near.State = state;
        return (pair, state);
    }

    private static void Between(double low, double value, double high, string what) =>
        Check.That(value >= low && value <= high, $"finding {what}, {value:F3}, between {low} and {high}");
}
