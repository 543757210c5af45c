using BattleSync.Motion;

namespace BattleSync.Tests.Motion;

internal static class ViewDelayTests
{
    [Test]
    private static void ItForgetsASlowSpellAndIgnoresAStraggler()
    {
        var delay = new ViewDelay();
        for (int frame = 0; frame < 128; frame++)
        {
            delay.Observe(frame < 64 || frame % 30 == 0 ? 9 : 0.25, 1);
        }
        delay.Advance(TimeSpan.FromSeconds(1), TimeSpan.Zero, tickRateHz: 10);
        Check.Equal(205, (int)Math.Round(delay.Seconds * 1000));
    }
}
