using BattleSync.Motion;
using BattleSync.Scenes;

namespace BattleSync.Tests.Motion;

internal static class TrackTests
{
    [Test]
    private static void AHiddenSampleIsShownAgainIfNoneFollows()
    {
        const uint HiddenAt = 1000, WaitTicks = 15, ShownAt = HiddenAt + WaitTicks;
        var (agent, curve) = (new MirrorAgent(0, new ChangedAgents()), default(Curve));
        agent.Track.Add(new Sample { Tick = 1, X = 64 }, replace: true);
        agent.Track.HideStale(HiddenAt, WaitTicks);
        agent.FitCurve(HiddenAt, ref curve);
        Check.That(curve.At(new Moment(HiddenAt)).Position.X == 0, "hiding it while a newer one may be on its way");
        Check.That(curve.Covers(ShownAt - 1) && !curve.Covers(ShownAt), "ending the curve with the hiding");
        Check.That(agent.PoseAt(new Moment(ShownAt)).Position.X == 1, "showing it again");
    }
}
