using BattleSync.Motion;
using BattleSync.Wire;

namespace BattleSync.CampaignMap;

/// <summary>A party that another player publishes. News that comes late is blended in.</summary>
internal sealed class ShownParty
{
    private const double SmoothingS = 0.4;

    private readonly Track track = new();

    /// <summary>What the view differed from the track by, and when.</summary>
    private (Point3 By, TimeSpan At) offset;

    public uint NewestTick { get; private set; }

    public bool TryShow(Moment view, TimeSpan now, out Pose pose)
    {
        bool isThere = TryFollow(view, out pose);
        var (at, left) = (pose.Position, (float)Math.Exp((offset.At - now).TotalSeconds / SmoothingS));
        pose.Position = new Point3(at.X + offset.By.X * left, at.Y + offset.By.Y * left, at.Z + offset.By.Z * left);
        return isThere;
    }

    /// <summary>Returns whether the reader's present update could be applied.</summary>
    public bool Take(FrameReader frames, Moment view, TimeSpan now)
    {
        bool wasThere = TryShow(view, now, out var before), applied = frames.ApplyTo(track, out bool isNewest);
        TryFollow(view, out var after);
        var (from, to) = (before.Position, after.Position);
        offset = (wasThere && from.DistanceTo(to) < MapStream.Jump ? new Point3(from.X - to.X, from.Y - to.Y, from.Z - to.Z) : default, now);
        NewestTick = isNewest ? frames.UpdateTick : NewestTick;
        return applied;
    }

    private bool TryFollow(Moment view, out Pose pose)
    {
        Curve curve = default;
        bool isKnown = track.TryFitCurve(view.Tick, ref curve);
        pose = isKnown ? curve.At(view) : default;
        return isKnown && (pose.Flags & Limits.MapPartyGone) == 0;
    }
}
