using BattleSync.Tests.Game;
using static BattleSync.Tests.Game.GameLoop;

namespace BattleSync.Tests.Client;

/// <summary>Battle time, stalled games and placement, against the real server.</summary>
internal static class TimeStories
{
    [Peer]
    private static void TimeChangesWhenAllAgree(string[] joins) => Run(joins, async loop =>
    {
        var ira = await loop.Connect("Ira");
        var (red, blue) = await loop.Duel(ira, [Puppet.Man(1)], await loop.Connect("Bo"), [Puppet.Man(11, 1)]);
        var told = Record<TimeScale>(heard => blue.Battle.Seat.TimeScaleChanged += heard);
        red.Battle.SetTimeScale(0);
        await loop.Until(() => told.Count == 1);
        Check.That(told[0].Scale == 1 && told[0].Wishes[ira.Id] == 0, "playing on while one asks");

        blue.Battle.SetTimeScale(0);
        await loop.Until(() => told.Count == 2 && red.Battle.Seat.TimeScale.Scale == 0);
        Check.That(told[1] is { Scale: 0, PauseLeft.TotalMinutes: > 4 and <= 5.01 }, "a pause with a limit");
        await loop.Pause(1.5);
        red.Battle.Claim(new Hit<Puppet> { Attacker = red[1], Victim = red[11], Damage = 10 });
        await loop.Until(() => red.Refusals.Count == 1);
        Check.Equal(Reasons.Paused, red.Refusals[0].Reason);

        red.Battle.SetTimeScale(5);
        blue.Battle.SetTimeScale(9);
        await loop.Until(() => red.Battle.Seat.TimeScale.Scale == 5);
        var (runner, fromS) = (red[1], Drill.NowS);
        loop.Step = () => runner.Pose.Position = new Point3(5 * 6 * (float)(Drill.NowS - fromS), 0, 0);
        await loop.Until(() => blue[1].Pose.Position.X > 60);
        Check.Equal(1, red.Refusals.Count, "the refusals");
    });

    [Peer]
    private static void AHungGamesLordPassesOnWithWhatHisArchersHaveLeft(string[] joins) => Run(joins, async loop =>
    {
        const int bowSlot = 1, quiverSlot = 3;
        var ira = await loop.Connect("Ira");
        var seats = await loop.Encounter(ira, await loop.Connect("Bo"));
        var leader = loop.Play(PuppetGame.Enter(seats[0], Puppet.Man(1)));
        await leader.Battle.Entered;
        var ally = loop.Play(PuppetGame.Enter(seats[1], Puppet.Man(2)));
        Puppet[] archers = leader.Enlist([.. Enumerable.Range(100, 38).Select(tag => Puppet.Man((uint)tag, 30))], Side.Defenders);
        Array.ForEach(archers, archer => archer.Weapons[quiverSlot] = new Weapon { Item = 5, Ammo = 24 });
        await leader.Battle.FieldLordAsync("derthert", Side.Defenders, archers);
        leader.Battle.Ready();
        ally.Battle.Ready();
        await loop.Until(() => seats.All(seat => seat.Stage is { Phase: Phase.Fighting, IsAlone: false }));
        Array.ForEach(archers, archer => leader.Battle.Release(archer, bowSlot));
        await loop.Until(() => ally.Actions.Count == archers.Length);

        var members = Record<Member>(heard => seats[1].MemberChanged += heard);
        loop.Stalled = (ira, leader);
        await loop.Until(() => archers.All(archer => ally[archer.Tag].IsOwn) && members.Any(member => member.Id == ira.Id && member.IsStalled));
        Check.That(!ally[1].IsOwn && archers.All(archer => ally[archer.Tag].Weapons[quiverSlot].Ammo == 23), "taking over the lord's archers as they are");
        ally.Battle.Release(ally[100], bowSlot);
        await loop.Pause(0.5);

        loop.Stalled = null;
        await loop.Until(() => !members.Last().IsStalled && !ally[100].IsOwn && archers[0] is { IsOwn: true } && archers[0].Weapons[quiverSlot].Ammo == 22);
        Check.Same([], leader.Refusals.Concat(ally.Refusals));
    });

    [Peer]
    private static void APlacementIsAJumpOrIsUndone(string[] joins) => Run(joins, async loop =>
    {
        var (red, blue) = await loop.Deploy(await loop.Connect("Ira"), [Puppet.Man(1)], await loop.Connect("Bo"), [Puppet.Man(11, 0, 5)]);
        var seen = new SortedSet<float>();
        loop.Step = () => seen.Add(blue[1].Pose.Position.X);
        blue.Battle.Ready();
        await loop.Pause(0.3);
        PutAt(3);
        await loop.Pause(0.05);
        PutAt(400); // it waits to be merged, and still goes before Ready
        red.Battle.Ready();
        await loop.Until(() => blue[1].Pose.Position.X == 400 && red.Battle.Seat.Stage.Phase == Phase.Fighting);
        Check.Same([], red.Refusals);

        await loop.Pause(1);
        PutAt(440);
        await loop.Until(() => red.Refusals.Count == 1);
        Check.That(red.Refusals[0] is { Subject: Subject.Placement, Reason: Reasons.NotAllowed } && red[1].Pose.Position.X == 400, "placing him back");
        red[1].Pose.Position = new Point3(401, 0, 0);
        await loop.Until(() => blue[1].Pose.Position.X == 401);
        Check.That(seen.All(x => x is 0 or 3 or (>= 400 and < 402)), $"showing him only where he was, not at {string.Join(" ", seen)}");

        void PutAt(float x)
        {
            red[1].Pose.Position = new Point3(x, 0, 0);
            red.Battle.Relocate(red[1]);
        }
    });
}
