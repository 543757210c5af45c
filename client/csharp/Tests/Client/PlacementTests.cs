using BattleSync.Motion;
using BattleSync.Tests.Game;
using BattleSync.Transport;
using W = BattleSync.Wire;

namespace BattleSync.Tests.Client;

/// <summary>Where agents are said to be, apart from the codes of their movement.</summary>
internal static class PlacementTests
{
    [Test]
    private static void AnUnplacedActionHasItsAgentsPoseAtThatTick()
    {
        using var offline = new OfflineGame();
        var (game, sender, frame) = (offline.Enter(), new Sender(30, everySample: false), new byte[1200]);
        uint tick = offline.Scene.Now.Tick - 50;
        offline.Tell(OfflineGame.Spawn(0, 2));
        sender.Add(0, new Sample { Tick = tick, X = 64, VelocityX = 64, Yaw = 128 });
        sender.Allow(sender.Rank(tick, []));
        offline.Scene.Receive(new ArraySegment<byte>(frame, 0, sender.Fill(0, frame, 0, frame.Length)), Clock.Now);
        offline.Tell(new W.Action { Tick = tick + 4, Unplaced = true }, new W.Action { Tick = tick + 4, At = new() { Position = new(640, 0, 0) } });
        offline.Client.Poll();
        Check.Same([(2f, 157), (10f, 0)], game.Actions.Select(told => (told.Action.Pose.Position.X, (int)(100 * told.Action.Pose.Yaw))));
    }

    [Test]
    private static void AManWhoseSamplesOvertakeHisAnnouncementIsSpawnedWhereHeIsShown()
    {
        using var offline = new OfflineGame();
        var (game, sender, frame) = (offline.Enter(), new Sender(30, everySample: false), new byte[1200]);
        uint tick = offline.Scene.Now.Tick - 50;
        sender.Add(0, new Sample { Tick = tick, X = 9 * Sample.StepsPerMetre });
        sender.Allow(sender.Rank(tick, []));
        offline.Scene.Receive(new ArraySegment<byte>(frame, 0, sender.Fill(0, frame, 0, frame.Length)), Clock.Now);
        offline.Tell(OfflineGame.Spawn(0, 2));
        offline.Client.Poll();
        Check.Equal(9f, game[0].Pose.Position.X);
    }

    [Test]
    private static void ARiderWhoseSamplesOvertakeHisMountingWaitsWhereHeStood()
    {
        using var offline = new OfflineGame();
        var (game, frame) = (offline.Enter(), new byte[1200]);
        uint tick = offline.Scene.Now.Tick - 50;
        offline.Tell(OfflineGame.Spawn(0, 2));
        var riding = new Sample { Tick = tick + 10 };
        riding.Ride(default);
        foreach (var sample in new[] { new Sample { Tick = tick, X = 50 * Sample.StepsPerMetre }, riding })
        {
            var sender = new Sender(30, everySample: false);
            sender.Add(0, sample);
            sender.Allow(sender.Rank(sample.Tick, []));
            offline.Scene.Receive(new ArraySegment<byte>(frame, 0, sender.Fill(0, frame, 0, frame.Length)), Clock.Now);
        }
        offline.Tell(new W.Action { Tick = tick + 12, Unplaced = true });
        offline.Client.Poll();
        Check.Equal(50f, game.Actions.Single().Action.Pose.Position.X);
    }

    [Test]
    private static void ABlowSaysWhereItsAttackerIsNow()
    {
        using var offline = new OfflineGame();
        var (horse, rider) = (Puppet.Horse(2), Puppet.Man(3));
        rider.Mount = horse;
        var game = offline.Enter(Puppet.Man(1), horse, rider);
        offline.Tell(OfflineGame.Spawn(3, 2));
        int ClaimedX(HitKind kind, Puppet attacker, double frameAgeS)
        {
            offline.Scene.OnFrame(Clock.Now - Clock.Seconds(frameAgeS));
            game.Battle.Claim(new Hit<Puppet> { Kind = kind, Attacker = attacker, VictimObject = new ObjectId(1), Impact = new Point3(9, 0, 0) });
            return OfflineGame.TakeSent<W.Hit>(offline.Scene).Single().Impact.X / Sample.StepsPerMetre;
        }
        const double fresh = -60; // however slowly the test runs
        game[1].Pose.Position = new Point3(1, 0, 0);
        horse.Pose.Position = new Point3(2, 0, 0);
        rider.Pose.Position = new Point3(3, 0, 0);
        Check.Same([1, 2, 2, 0], [ClaimedX(HitKind.Melee, game[1], fresh), ClaimedX(HitKind.Melee, rider, fresh), ClaimedX(HitKind.Charge, horse, fresh), ClaimedX(HitKind.Fall, game[1], fresh)]);
        Check.Equal(0, ClaimedX(HitKind.Melee, game[1], frameAgeS: 0.1), "the position after a hitch");
        game[1].Pose.Yaw = float.NaN;
        Check.Equal(0, ClaimedX(HitKind.Melee, game[1], fresh), "the position with a bad pose");
    }

    [Test]
    private static void FociLastUntilAnEmptyListOrANewConnection()
    {
        Check.That(!SendsASmallStep(_ => { }), "sparing what is far from the focus");
        Check.That(SendsASmallStep(offline => offline.Tell(new W.Foci())));
        Check.That(SendsASmallStep(offline => offline.Admit(entered: false)));
    }

    /// <summary>An agent steps 8 cm, after it has been told of a focus 100 m away.</summary>
    private static bool SendsASmallStep(Action<OfflineGame> then)
    {
        using var offline = new OfflineGame();
        var game = offline.Enter(Puppet.Man(1));
        offline.Tell(new W.Foci { Points = [new(100 * Sample.StepsPerMetre, 0, 0)] });
        then(offline);
        var now = Clock.Now;
        bool Sends()
        {
            for (int frame = 0; frame < 3; frame++)
            {
                now += Clock.Seconds(1.0 / 30);
                offline.Scene.OnFrame(now);
            }
            return offline.TakeFrames().Exists(frame => frame.Array![0] == Frame.Format);
        }
        Check.That(Sends(), "sending a first sample");
        game[1].Pose.Position = new Point3(0.08f, 0, 0);
        game.Battle.Block(game[1], 0); // has the pose read
        return Sends();
    }
}
