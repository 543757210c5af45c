using BattleSync.Motion;

namespace BattleSync.Stances;

/// <summary>Learns how an animation runs, from the progress that the game reports while it plays. The default starts with its first report.</summary>
internal struct AnimationWatch
{
    /// <summary>The duration is taken over a quarter of the animation. It has looped if it falls from its last quarter to its first.</summary>
    private const int Whole = 1 << 16, Quarter = Whole / 4;

    private TimeSpan startedAt;
    private int startProgress, lastProgress;

    public Timing Known { get; private set; }

    /// <summary>Is for an animation that has just begun.</summary>
    public void Start(ushort progress, Timing known, TimeSpan now) => (startProgress, lastProgress, Known, startedAt) = (progress, progress, known, now);

    /// <summary>Takes the progress of a frame that can teach nothing, as most can. Otherwise it fails, and Observe must follow.</summary>
    public bool TryPass(ushort progress)
    {
        bool isDull = progress >= lastProgress
            ? Known.DurationMs != 0 || progress - startProgress < Quarter
            : Known.DurationMs != 0 && Known.Loops;
        if (!isDull || startedAt == default)
        {
            return false;
        }
        lastProgress = progress;
        return true;
    }

    /// <summary>Nothing is timed across a stall or at another time scale, since the first duration that is found stands for the whole battle.</summary>
    public void Observe(ushort progress, TimeSpan now, FramePace frames)
    {
        if (startedAt != default && progress < lastProgress)
        {
            Known = Known with { Loops = Known.Loops || lastProgress >= 3 * Quarter && progress < Quarter };
        }
        else if (startedAt != default && frames.HasRunSteadily(startedAt, now))
        {
            double durationMs = (now - startedAt).TotalMilliseconds * Whole / (progress - startProgress);
            Known = Known with { DurationMs = (ushort)Math.Min(Math.Max(Math.Round(durationMs), 1), ushort.MaxValue) };
        }
        Start(progress, Known, now);
    }
}
