using System.Threading;
using BattleSync.Tests.Game;
using static BattleSync.Tests.Game.GameLoop;

namespace BattleSync.Tests.Client;

/// <summary>What others see of an agent that does not simply move on, against the real server.</summary>
internal static class MovementStories
{
    [Peer]
    private static void APlacedManIsNeverSeenInBetween(string[] joins) => Run(joins, async loop =>
    {
        var (red, blue) = await loop.Deploy(await loop.Connect("Ira"), [Puppet.Man(1)], await loop.Connect("Bo"), [Puppet.Man(11, 0, 5)]);
        var seen = new SortedSet<float>();
        loop.Step = () => seen.Add(blue[1].Pose.Position.X);
        for (int placing = 1; placing <= 20; placing++)
        {
            float x = placing % 2 * 90;
            await loop.Pause(0.2);
            red[1].Pose.Position = new Point3(x, 0, 0);
            await loop.Until(() => blue[1].Pose.Position.X == x);
        }
        Check.Same([0f, 90f], seen);
        Check.Same([], red.Refusals);
    });

    [Peer]
    private static void AStalledGamesHorseSettlesWhereItStopped(string[] joins) => Run(joins, async loop =>
    {
        const float gallopMPerS = 12;
        var (ira, horse, rider) = (await loop.Connect("Ira"), Puppet.Horse(1), Puppet.Man(2));
        rider.Mount = horse;
        var (red, blue) = await loop.Duel(ira, [horse, rider], await loop.Connect("Bo"), [Puppet.Man(11, 0, 5)]);
        double lastS = Drill.NowS;
        loop.Step = () =>
        {
            double nowS = Drill.NowS;
            float stepM = loop.Stalled is null ? gallopMPerS * (float)(nowS - lastS) : 0;
            horse.Pose.Position = new Point3(horse.Pose.Position.X + stepM, 0, 0);
            lastS = nowS;
        };
        for (int stall = 0; stall < 2; stall++)
        {
            float fromX = horse.Pose.Position.X;
            await loop.Until(() => blue[1].Pose.Position.X > fromX + 15);
            loop.Stalled = (ira, red);
            await loop.Pause(4);
            float offM = Math.Max(blue[1].Pose.Position.DistanceTo(horse.Pose.Position), blue[2].Pose.Position.DistanceTo(horse.Pose.Position));
            Check.That(offM < 1, $"settling {offM} m away");
            loop.Stalled = null;
        }
        await loop.Pause(0.5);
        Check.Same([], red.Refusals);
    });

    /// <summary>The engine steps by the length of the frame before, and a frame hangs between its step and the mod's turn.</summary>
    [Peer]
    private static void NobodyIsCorrectedForMakingUpALongFrame(string[] joins) => Run(joins, async loop =>
    {
        const float gallopMPerS = 13;
        var (horse, rider, ship) = (Puppet.Horse(1), Puppet.Man(2), new SceneObject(new ObjectId(5)) { RadiusM = 20, Carries = true });
        var archer = Puppet.Man(3, 80, -30);
        rider.Mount = horse;
        var (red, blue) = await loop.Duel(await loop.Connect("Ira"), [horse, rider, archer], await loop.Connect("Bo"), [Puppet.Man(11, 0, 5)]);
        var (fromS, hangs, hasHung, shots) = (Drill.NowS, new Queue<int>(), false, 0);
        loop.Step = () =>
        {
            float x = gallopMPerS * (float)(Drill.NowS - fromS);
            bool makesUp = hasHung;
            hasHung = hangs.Count > 0;
            Thread.Sleep(hasHung ? hangs.Dequeue() : 0);
            horse.Pose.Position = new Point3(x, 0, 0);
            ship.Pose = new ObjectPose { Position = new Point3(x, 100, 0) };
            red.Battle.PutObject(ship);
            if (makesUp) // the arrow flies all its way in this step, and the horse is far from where it was last read
            {
                var shot = red.Battle.Release(archer, 1, archer.Pose.Position, new Point3(1.5f * (x - 80), 45, 3));
                red.Battle.Claim(new Hit<Puppet> { Kind = HitKind.Missile, Shot = shot, Victim = horse, Damage = 1 });
                shots++;
            }
        };
        foreach (int[] hangsMs in (int[][])[[], [], [700], [900, 400], []])
        {
            Array.ForEach(hangsMs, hangs.Enqueue);
            float fromX = horse.Pose.Position.X;
            await loop.Until(() => hangs.Count == 0 && blue[1].Pose.Position.X > fromX + 30);
        }
        await loop.Until(() => red.Refusals.Count > 0 || blue[1].Health == 250 - shots);
        Check.Same([], red.Refusals);
    });
}
