using BattleSync.Motion;
using BattleSync.Stances;
using BattleSync.Tests.Game;
using W = BattleSync.Wire;

namespace BattleSync.Tests.Client;

/// <summary>The game speaks of an agent whose change of owner it has not polled yet.</summary>
internal static class OwnershipTests
{
    private static readonly Stance Drawn = new() { MainHand = 1 };

    [Test]
    private static void WhatIsSaidBetweenTwoSpellsStillCounts()
    {
        using var offline = new OfflineGame();
        var game = offline.Enter(Puppet.Man(1), Puppet.Man(2));
        offline.Tell(new W.Party { Id = 1, Owner = OfflineGame.Self, Tenure = 2 });
        game.Battle.Rout(game[2]);
        game.Battle.SetStance(game[1], Drawn);
        offline.Client.Poll();
        Check.Same([(1u, true)], OfflineGame.TakeSent<W.Withdraw>(offline.Scene).Select(withdraw => (withdraw.Agents.Single(), withdraw.Routed)));
        Check.Equal(Drawn, game.Battle.GetInfo(game[1])!.Stance);
        Check.Equal(2, SentHands(offline).First());
    }

    [Test]
    private static void AStanceThatWasNeverSentIsUndone()
    {
        using var offline = new OfflineGame();
        var game = offline.Enter(Puppet.Man(1));
        offline.Tell(new W.Party { Id = 1, Owner = 2, Tenure = 1 });
        game.Battle.SetStance(game[1], game[1].Stance = Drawn);
        offline.Client.Poll();
        Check.Equal(default, game[1].Stance);
    }

    [Test]
    private static void AStanceOutlastsAnOlderDescription()
    {
        using var offline = new OfflineGame();
        var game = offline.Enter(Puppet.Man(1));
        game.Battle.SetStance(game[1], game[1].Stance = Drawn);
        offline.Tell(OfflineGame.Spawn(0, 1), new W.CaughtUp());
        offline.Client.Poll();
        Check.Equal(Drawn, game.Battle.GetInfo(game[1])!.Stance);
    }

    [Test]
    private static void AStanceFromAnEarlierSpellIsOverruled()
    {
        using var offline = new OfflineGame();
        var game = offline.Enter(Puppet.Man(1));
        game[1].Stance = Drawn;
        game.Battle.SetStance(game[1], Drawn);
        Check.Same([2], SentHands(offline));
        offline.Tell(new W.Party { Id = 1, Owner = 2, Tenure = 1 });
        offline.TellStance(0, default);
        offline.Tell(new W.Party { Id = 1, Owner = OfflineGame.Self, Tenure = 2 });
        Check.Same([], SentHands(offline), "what is sent before the game has heard");
        offline.Client.Poll();
        Check.Same([0], SentHands(offline));
        Check.Equal(default, game[1].Stance);
    }

    [Test]
    private static void AStanceThatOvertakesAHandOverIsPlayedAfterIt()
    {
        using var offline = new OfflineGame();
        var game = offline.Enter(Puppet.Man(1));
        offline.TellStance(0, Drawn);
        offline.Client.Poll();
        Check.Equal((default, default), (game[1].Stance, game.Battle.GetInfo(game[1])!.Stance));
        offline.Tell(new W.Party { Id = 1, Owner = 2, Tenure = 1 });
        offline.Client.Poll();
        Check.Equal(Drawn, game[1].Stance);
    }

    [Test]
    private static void AStanceThatTheViewHasNotReachedComesBeforeTheTakeOver()
    {
        using var offline = new OfflineGame();
        var (game, calls) = (offline.Enter(), new List<string>());
        offline.Tell(new W.Party { Id = 2, Owner = 2 }, OfflineGame.Spawn(0, 2));
        offline.Client.Poll();
        game.Called = (method, _) => calls.Add(method);
        offline.Scene.Receive(offline.StanceFrameOf(0, Drawn, offline.Scene.Now.Tick + 50), default);
        offline.Tell(new W.Party { Id = 2, Owner = OfflineGame.Self, Tenure = 1 });
        offline.Client.Poll();
        Check.Same(["SetStance", "Place", "TakeOver"], calls);
        Check.Same([2], SentHands(offline));
    }

    [Test]
    private static void AMountingThatWasNeverSentIsUndone()
    {
        using var offline = new OfflineGame();
        var game = offline.Enter(Puppet.Man(1), Puppet.Horse(2));
        offline.Tell(new W.Party { Id = 1, Owner = 2, Tenure = 1 });
        game.Battle.Mount(game[1], game[1].Mount = game[2]);
        offline.Client.Poll();
        Check.That(game[1].Mount is null && game.Refusals.Single().Reason == Reasons.Late);
    }

    [Test]
    private static void AMountingFromAnEarlierSpellCountsInTheNext()
    {
        using var offline = new OfflineGame();
        var game = offline.Enter(Puppet.Man(1), Puppet.Horse(2));
        game.Battle.Mount(game[1], game[1].Mount = game[2]);
        offline.Tell(new W.Party { Id = 1, Owner = OfflineGame.Self, Tenure = 2 }, new W.Mount { Horse = 1, On = true, Party = 1 });
        offline.Client.Poll();
        OfflineGame.TakeSent<W.Mount>(offline.Scene);
        game.Battle.Dismount(game[1]);
        Check.Same([false], OfflineGame.TakeSent<W.Mount>(offline.Scene).Select(mount => mount.On));
    }

    [Test]
    private static void MovementThatOvertakesAWavesAnswerIsKept()
    {
        using var offline = new OfflineGame();
        var (game, sender, frame) = (offline.Enter(), new Sender(30, everySample: false), new byte[1200]);
        _ = game.Battle.ReinforceAsync([Puppet.Man(1)]);
        uint tick = offline.Scene.Now.Tick;
        sender.Add(0, new Sample { Tick = tick, X = 64 });
        sender.Allow(sender.Rank(tick, []));
        offline.Scene.Receive(new ArraySegment<byte>(frame, 0, sender.Fill(0, frame, 0, frame.Length)), BattleSync.Transport.Clock.Now);
        offline.Tell(new W.Fielded { Wave = 1, Party = 1 }, new W.Party { Id = 1, Owner = 2, Tenure = 1 });
        Check.Equal(1, offline.Scene.Describe(0)!.Pose.Position.X);
    }

    [Test]
    private static void TheFormerOwnersActionsComeBeforeTheTakeOver()
    {
        using var offline = new OfflineGame();
        var (game, calls) = (offline.Enter(), new List<string>());
        game.Called = (method, _) => calls.Add(method);
        offline.Tell(new W.Party { Id = 2, Owner = 2 }, OfflineGame.Spawn(0, 2), new W.Action(), new W.Party { Id = 2, Owner = OfflineGame.Self, Tenure = 1 });
        offline.Client.Poll();
        Check.Same(["Spawn", "OnAction", "Place", "TakeOver"], calls);
    }

    private static IEnumerable<int> SentHands(OfflineGame offline) =>
        offline.TakeStances().Where(change => change.Part == Part.Hands).Select(change => (int)change.Value.MainHand);
}
