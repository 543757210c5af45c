using BattleSync.Motion;

namespace BattleSync.Tests.Motion;

internal static class ResamplerTests
{
    [Test]
    private static void AStepIsBlendedButAJumpIsNot()
    {
        Check.Equal(0.25f, SampleBetween(0, 0.5f).Predict(0).Position.X);
        Check.Equal(new Sample { Tick = 1, X = 90 * Sample.StepsPerMetre }, SampleBetween(0, 90));
    }

    [Test]
    private static void AHaltIsARestAtTheLastFrame()
    {
        var resampler = new Resampler();
        Check.That(!resampler.TryHalt(out _), "having nothing to halt");
        resampler.Add(At(0), new Moment(0, 0.5), out _);
        resampler.Add(At(0.5f), new Moment(1, 0.5), out _);
        Check.That(resampler.TryHalt(out var halt));
        Check.Equal(new Sample { Tick = 2, X = 32 }, halt);
        Check.That(!resampler.Add(At(0.5f), new Moment(2, 0.9), out _), "giving no second sample of that tick");
    }

    [Test]
    private static void ASlowGameIsSoonNotTakenForAStalledOne()
    {
        var (frames, now, stalls) = (new FramePace(), TimeSpan.FromHours(1), 0);
        for (int frame = 0; frame < 100; frame++)
        {
            now += TimeSpan.FromMilliseconds(200);
            stalls += now >= frames.StallsAt ? 1 : 0;
            frames.NoteFrame(now, TimeSpan.FromMilliseconds(33));
        }
        Check.That(stalls < 8 && frames.StallsAt < now + TimeSpan.FromMilliseconds(650), $"finding {stalls} stalls");
    }

    private static Pose At(float x) => new() { Position = new Point3(x, 0, 0) };

    private static Sample SampleBetween(float fromX, float toX)
    {
        var resampler = new Resampler();
        resampler.Add(At(fromX), new Moment(0, 0.5), out _);
        Check.That(resampler.Add(At(toX), new Moment(1, 0.5), out var sample));
        return sample;
    }
}
