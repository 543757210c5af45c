namespace BattleSync.Transport;

/// <summary>
/// Tells loss that the sender causes, as on a link with no queue, from loss that the path has anyway.
/// Only trying can: it has the rate cut, and sees whether the loss goes.
/// </summary>
internal sealed class LossTrial
{
    private const double UsualLoss = 0.02;

    /// <summary>Loss is suspect when it stays this far above the path's own.</summary>
    private const double SuspectExcess = 0.05;

    /// <summary>Only the start of a run of losses counts, so that a short outage is not suspect.</summary>
    private const int CountedRun = 3;

    // The length of a trial, and of each measurement of the path's own loss outside one.
    private const int TrialPackets = 96, WatchPackets = 256;

    private double excess; // a cumulative sum of the suspect losses
    private int packets, losses, run;

    /// <summary>What the path loses at any rate.</summary>
    public double OwnShare { get; private set; } = UsualLoss;

    public bool Running { get; set; }

    /// <summary>Whether to cut the rate and begin.</summary>
    public bool IsCalledFor => !Running && excess > Proof;

    /// <summary>Whether the rate had better not grow just now.</summary>
    public bool IsInDoubt => Running || excess > Proof / 2;

    /// <summary>An excess that chance seldom reaches. A lossier path varies more.</summary>
    private double Proof => 5.5 + 50 * OwnShare;

    private double Share => (double)losses / Math.Max(packets, 1);

    public void Observe(bool delivered)
    {
        packets++;
        excess = Math.Max(excess - OwnShare - SuspectExcess, 0);
        run = delivered ? 0 : run + 1;
        if (run is > 0 and <= CountedRun)
        {
            losses++;
            excess++;
        }
        if (packets == WatchPackets && !Running)
        {
            if (Share < 0.7 * OwnShare)
            {
                OwnShare = Math.Max((OwnShare + Share) / 2, UsualLoss);
            }
            packets = losses = 0;
        }
    }

    public void Restart() => (packets, losses, excess) = (0, 0, 0);

    /// <summary>Ends a trial that has run its course, and tells whether the cut did not help.</summary>
    public bool EndsInAcquittal()
    {
        if (!Running || packets < TrialPackets)
        {
            return false;
        }
        bool innocent = Share > OwnShare + SuspectExcess;
        if (innocent)
        {
            OwnShare = Share;
        }
        Running = false;
        Restart();
        return innocent;
    }
}
