namespace BattleSync.Transport;

/// <summary>Estimates what the path carries, a round trip at a time.</summary>
internal sealed class PathRate(TimeSpan now)
{
    private const double LeastBytesPerS = 48 * Pacer.BytesPerKilobit, StartBytesPerS = 2000 * Pacer.BytesPerKilobit;

    /// <summary>A trial does not cut through this rate, or a sender that has been nearly idle would be held to that just as its battle begins.</summary>
    private const double TrialFloorBytesPerS = 256 * Pacer.BytesPerKilobit;

    // A path is overfull when this share of so many packets was lost, which is well above any random loss that is still playable.
    private const double CongestedLoss = 0.35;
    private const int LossSamplePackets = 64;

    /// <summary>A delay that is still there after so many cuts is not our queue.</summary>
    private const int CutsToProve = 3;

    /// <summary>The most that a round adds once the path has been overfull, as a share of the rate.</summary>
    private const double FullGrowth = 0.08;

    private const int LeastRoundFates = 8, MostRoundsAtOnce = 8;

    /// <summary>Fits beside a battle on any line that carries one.</summary>
    private const double YieldingStartBytesPerS = 200 * Pacer.BytesPerKilobit;

    private static readonly TimeSpan LeastRound = TimeSpan.FromMilliseconds(100);

    private readonly LossTrial trial = new();
    private Round round = new() { Start = now };
    private bool everCongested;
    private bool recovering; // this round still shows the rate from before the last cut
    private int sampled, lost; // these span rounds
    private double carriedBytesPerS; // in the last few rounds
    private double growth;

    /// <summary>Delay that cutting the rate did not shorten: a longer path, or others' queue.</summary>
    private TimeSpan longerBy;

    // Jitter follows the change from one delay to the next, which a standing queue hardly adds to.
    private TimeSpan jitter, lastDelay;

    // A series of cuts, and how things stood before it.
    private int cuts;
    private TimeSpan delayBeforeCuts;
    private double bytesPerSBeforeCuts, bytesPerSBeforeTrial;

    public double BytesPerS { get; set; } = StartBytesPerS;

    public Transfer Transfer { get; private set; } = Transfer.None;

    public void SetTransfer(Transfer transfer)
    {
        if (transfer == Transfer.Yielding || Transfer == Transfer.Yielding)
        {
            (BytesPerS, everCongested) = (transfer == Transfer.Yielding ? YieldingStartBytesPerS : Math.Max(BytesPerS, StartBytesPerS), false);
        }
        Transfer = transfer;
    }

    /// <summary>Says that the estimate held data back.</summary>
    public void ObserveStrain() => round.Strained = true;

    public void ObserveDelay(TimeSpan queued)
    {
        jitter += ((queued - lastDelay).Duration() - jitter).Times(0.125);
        (longerBy, lastDelay) = (Durations.Min(longerBy, queued), queued);
        round.LeastDelay = round.Delays++ == 0 ? queued - longerBy : Durations.Min(round.LeastDelay, queued - longerBy);
    }

    public void ObserveFate(int wireBytes, bool delivered)
    {
        round.Fates++;
        round.DeliveredBytes += delivered ? wireBytes : 0;
        sampled++;
        lost += delivered ? 0 : 1;
        trial.Observe(delivered);
    }

    public void Adjust(TimeSpan now, TimeSpan roundTrip, double ceilingBytesPerS)
    {
        TimeSpan span = now - round.Start;
        if (span < Durations.Max(roundTrip, LeastRound) || round.Fates < LeastRoundFates)
        {
            return;
        }
        double deliveredBytesPerS = round.DeliveredBytes / span.TotalSeconds;
        carriedBytesPerS += (deliveredBytesPerS - carriedBytesPerS) / 3;
        bool lossy = lost > Math.Max(CongestedLoss, trial.OwnShare + CongestedLoss * 2 / 3) * Math.Max(sampled, LossSamplePackets);
        if (lossy || recovering || sampled >= LossSamplePackets)
        {
            sampled = lost = 0;
        }
        bool delayed = round.Delays > 1 && HasQueued(Transfer.ToleratedDelayMs);
        if (!delayed)
        {
            cuts = 0;
        }
        Decide(lossy, delayed, deliveredBytesPerS, ceilingBytesPerS, span.Ticks / Durations.Max(roundTrip, LeastRound).Ticks);
        round = new Round { Start = now };
    }

    private void Decide(bool lossy, bool delayed, double deliveredBytesPerS, double ceilingBytesPerS, long rounds)
    {
        if (recovering)
        {
            recovering = false;
            trial.Restart();
        }
        else if (lossy && round.DeliveredBytes == 0) // an outage says nothing about the path's width
        {
            BytesPerS = Math.Max(BytesPerS / 2, LeastBytesPerS);
        }
        else if (!lossy && cuts >= CutsToProve && (round.LeastDelay - delayBeforeCuts).Duration() < delayBeforeCuts.Times(0.25))
        {
            (longerBy, BytesPerS, cuts) = (longerBy + round.LeastDelay, bytesPerSBeforeCuts, 0);
        }
        else if (lossy || delayed)
        {
            if (cuts == 0 || round.LeastDelay > delayBeforeCuts.Times(1.25))
            {
                (cuts, delayBeforeCuts, bytesPerSBeforeCuts) = (0, round.LeastDelay, BytesPerS);
            }
            double drainingBytesPerS = Math.Max(Transfer.CutTo * Math.Min(deliveredBytesPerS, BytesPerS), LeastBytesPerS);
            // A cut that stops short cannot drain our queue, so it may begin a series but adds nothing to the proof.
            if (cuts == 0 || drainingBytesPerS >= BytesPerS / 8)
            {
                cuts++;
            }
            trial.Running = false;
            CutTo(Math.Max(drainingBytesPerS, BytesPerS / 8), Transfer.GrowthAfterCut);
        }
        else if (trial.IsCalledFor)
        {
            (trial.Running, bytesPerSBeforeTrial) = (true, BytesPerS);
            double floor = BytesPerS >= TrialFloorBytesPerS ? TrialFloorBytesPerS : 0;
            CutTo(Math.Max(0.9 * Math.Min(carriedBytesPerS, BytesPerS), floor), FullGrowth / 32); // loss takes longer to notice than delay
        }
        else if (trial.EndsInAcquittal())
        {
            (BytesPerS, growth) = (bytesPerSBeforeTrial, Transfer.MostGrowth);
        }
        else if (Transfer != Transfer.None && !trial.IsInDoubt && HasQueued(Transfer.ToleratedDelayMs / 4.0)) // a queue is forming, or draining
        {
            growth = Transfer.GrowthAfterCut;
            BytesPerS = Math.Min(BytesPerS * (1 + growth / 2), ceilingBytesPerS);
        }
        else if (round.Strained && !trial.IsInDoubt)
        {
            BytesPerS = Math.Min(everCongested ? BytesPerS + growth * (BytesPerS + LeastBytesPerS) : BytesPerS * (1 + Transfer.StartGrowth), ceilingBytesPerS);
            // At a low rate, a round waits for its fates. Caution must not last longer for that.
            growth = Math.Min(growth * Math.Pow(1.15, Math.Min(rounds, MostRoundsAtOnce)), Transfer.MostGrowth);
        }
    }

    private bool HasQueued(double milliseconds) => round.LeastDelay > Clock.Seconds(milliseconds / 1000) + jitter.Times(1.5);

    private void CutTo(double bytesPerS, double firstGrowth)
    {
        BytesPerS = Math.Max(bytesPerS, LeastBytesPerS);
        everCongested = recovering = true;
        growth = firstGrowth;
    }

    private struct Round
    {
        public TimeSpan Start, LeastDelay;
        public bool Strained;
        public int Fates, Delays;
        public long DeliveredBytes;
    }
}
