using BattleSync.Transport;

namespace BattleSync.Motion;

/// <summary>Follows the time between the game's frames, to tell a stall from a low frame rate.</summary>
/// <remarks>
/// The frame that ends a hitch may still have the poses from before it, and the next then makes up the time at once.
/// The server would take that for a jump, so such a frame is held back.
/// </remarks>
internal sealed class FramePace
{
    // A game has stalled when it has had no frame for LeastStall, and for StallFrames of its own pace.
    private const int StallFrames = 3;
    private static readonly TimeSpan LeastStall = TimeSpan.FromMilliseconds(120), SlowestPace = TimeSpan.FromSeconds(1);

    /// <summary>The server lets a horse make up this much battle time at once.</summary>
    private static readonly TimeSpan LeastHitch = TimeSpan.FromMilliseconds(250);

    /// <summary>How long the poses of a hitch wait for a better frame.</summary>
    private static readonly TimeSpan LongestHold = TimeSpan.FromSeconds(1);

    private TimeSpan pace, steadySince;
    private TimeSpan? heldUntil;
    private bool isNormalSpeed = true;

    public TimeSpan LastFrameAt { get; private set; }

    /// <summary>When the game will count as stalled, unless it has a frame first.</summary>
    public TimeSpan StallsAt => LastFrameAt + Durations.Max(LeastStall, pace.Times(StallFrames));

    /// <summary>Whether the last frame is held back.</summary>
    public bool IsHeld => heldUntil is not null;

    /// <summary>When the agents are to be halted, unless the game has a frame first.</summary>
    public TimeSpan HaltsAt => heldUntil ?? StallsAt;

    public void Release() => heldUntil = null;

    /// <summary>Whether the game's time has kept to the clock's.</summary>
    public bool HasRunSteadily(TimeSpan since, TimeSpan now) => isNormalSpeed && since >= steadySince && now < StallsAt;

    public void NoteSpeed(bool isNormal, TimeSpan now) => (isNormalSpeed, steadySince) = (isNormal, now);

    public void NoteFrame(TimeSpan now, TimeSpan tick, double timeScale = 1)
    {
        const double smoothing = 1.0 / 8;
        bool isHitch = now >= StallsAt && LastFrameAt != default && (now - LastFrameAt).Times(Math.Max(timeScale, 1)) > LeastHitch;
        heldUntil = isHitch ? heldUntil ?? now + LongestHold : null;
        if (now >= StallsAt)
        {
            steadySince = now;
            pace = pace.Times(1.5); // a pace so slow that it looks like stalls is soon learnt
        }
        else
        {
            pace += (now - LastFrameAt - pace).Times(smoothing);
        }
        pace = Durations.Min(Durations.Max(pace, tick.Times(0.5)), SlowestPace);
        LastFrameAt = now;
    }
}
