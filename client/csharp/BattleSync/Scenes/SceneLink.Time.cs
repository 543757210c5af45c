using BattleSync.Links;
using BattleSync.Transport;

namespace BattleSync.Scenes;

// The scene's time scale, and how the game stands with it.
internal sealed partial class SceneLink
{
    /// <summary>A game that has had no frame for so long counts as stalled. That is well above a hitch.</summary>
    private static readonly TimeSpan StalledAfter = TimeSpan.FromSeconds(3);

    /// <summary>Merges the wishes of a game that changes its speed on every frame.</summary>
    private static readonly TimeSpan WishGap = TimeSpan.FromMilliseconds(100);

    private static readonly PaceState NormalPace = new(TimeScale.NormalPercent, 0, false);

    private PaceState pace = NormalPace;

    /// <summary>What the server has, or null if that may be an earlier connection's.</summary>
    private PaceState? toldPace = NormalPace;
    private TimeSpan paceToldAt;

    /// <summary>When the game last had a frame, or a reason for having none. It is null until the first frame.</summary>
    private TimeSpan? tickedAt;

    public Wire.TimeScale Time { get; private set; } = new() { Percent = TimeScale.NormalPercent };

    public TimeScale Describe(Wire.TimeScale time) => new(time, time.Limited ? Clock.Seconds(Math.Max(-Now.Since(time.Until), 0) / TickRateHz) : null);

    public void WishForTimeScale(ushort percent)
    {
        if (pace.Percent != percent)
        {
            pace = pace with { Percent = percent };
            FlushSoon(Clock.Now);
        }
    }

    /// <summary>Says that the game is being told of a time scale. Until then, the server allows it the one before.</summary>
    public TimeScale Hear(Wire.TimeScale time)
    {
        var now = Clock.Now;
        pace = pace with { Heard = time.Serial };
        Frames.NoteSpeed(isNormal: time.Serial == Time.Serial && time.Percent == TimeScale.NormalPercent, now);
        FlushSoon(now);
        return Describe(time);
    }

    private void OnTimeScale(Wire.TimeScale time)
    {
        if (time.Serial == Time.Serial)
        {
            return;
        }
        if (Time.Percent == 0)
        {
            ExcuseStall();
        }
        Time = time;
        Frames.NoteSpeed(isNormal: false, Clock.Now);
        Notices.Push(new Heard(time));
    }

    /// <summary>Starts the wait for a frame afresh.</summary>
    private void ExcuseStall() => tickedAt = tickedAt is null ? null : Clock.Now;

    private void NoteTick(TimeSpan now)
    {
        tickedAt = now;
        if (pace.IsStalled)
        {
            pace = pace with { IsStalled = false };
            FlushSoon(now);
        }
    }

    /// <summary>Returns when it is next needed.</summary>
    private TimeSpan FlushPace(TimeSpan now)
    {
        if (!IsLive || !IsEntered || Ticket.Spectator)
        {
            return TimeSpan.MaxValue;
        }
        var stallsAt = TimeSpan.MaxValue;
        if (!pace.IsStalled && tickedAt is { } ticked && (Phase)Stage.Phase == Phase.Fighting && !Stage.Alone && Time.Percent > 0)
        {
            stallsAt = ticked + StalledAfter;
            pace = pace with { IsStalled = now >= stallsAt };
        }
        if (pace == toldPace)
        {
            return stallsAt;
        }
        if (now < paceToldAt + WishGap)
        {
            return paceToldAt + WishGap;
        }
        (toldPace, paceToldAt) = (pace, now);
        Tell(new Wire.Pace { Percent = pace.Percent, Heard = pace.Heard, Stalled = pace.IsStalled });
        return stallsAt;
    }

    private readonly record struct PaceState(ushort Percent, uint Heard, bool IsStalled);
}
