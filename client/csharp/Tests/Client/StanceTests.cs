using System.Reflection;
using BattleSync.Scenes;
using BattleSync.Stances;
using BattleSync.Tests.Game;
using BattleSync.Transport;
using W = BattleSync.Wire;

namespace BattleSync.Tests.Client;

/// <summary>Stances between a game and its link. OwnershipTests has the handovers.</summary>
internal static class StanceTests
{
    [Test]
    private static void OnlyChangedPartsAreSentAndAgainIfLost()
    {
        using var offline = new OfflineGame();
        var game = offline.Enter(Puppet.Man(1), Puppet.Man(2));
        game.Battle.SetStance(game[1], default);
        game.Battle.SetStance(game[2], Playing(7, 0.5f));
        Check.Same([(1u, 1, 7, 32)], Words(offline.TakeStances(delivered: false)));
        game.Battle.SetStance(game[2], Playing(7, 0.6f));
        Check.Same([(1u, 1, 7, 32)], Words(offline.TakeStances()));
        game.Battle.SetStance(game[2], Playing(7, 0.7f));
        Check.Same([], Words(offline.TakeStances()));
    }

    [Test]
    private static void WhatIsSaidDuringABreakIsSentAfterIt()
    {
        using var offline = new OfflineGame();
        var game = offline.Enter(Puppet.Man(1));
        game.Battle.SetStance(game[1], Playing(7));
        offline.TakeStances();
        offline.Scene.Interrupt();
        game.Battle.SetStance(game[1], Playing(7) with { Channel0 = new(8, 0, 0) });
        offline.Admit(entered: true);
        offline.Tell(new W.Resumed { NextWave = 1 }, new W.Party { Id = 1, Owner = OfflineGame.Self }, OfflineGame.Spawn(0, 1));
        Check.Same([], Words(offline.TakeStances()));
        offline.Tell(new W.CaughtUp());
        Check.Same([(0u, 0, 8, 0), (0u, 1, 7, 0), (0u, 2, 0, 0)], Words(offline.TakeStances()));
    }

    [Test]
    private static void WhatIsSaidBeforeAWaveIsAnsweredIsSentAfterIt()
    {
        using var offline = new OfflineGame();
        var game = offline.Enter();
        _ = game.Battle.ReinforceAsync(game.Enlist([Puppet.Man(1)], Side.Attackers));
        game.Battle.SetStance(game[1], Playing(7));
        offline.Tell(new W.Fielded { Wave = 1, Party = 1, First = 5 });
        offline.Client.Poll();
        Check.Same([(5u, 1, 7, 0)], Words(offline.TakeStances()));
    }

    [Test]
    private static void ASlotThatCannotBeChangesNothing()
    {
        using var offline = new OfflineGame();
        var game = offline.Enter(Puppet.Man(1));
        game.Battle.SetStance(game[1], Playing(7) with { OffHand = 5 });
        offline.Client.Poll();
        Check.That(game.Refusals.Single() is { Subject: Subject.Stance, Value: 5, Limit: 4 });
        game.Battle.SetStance(game[1], Playing(7, float.NaN));
        Check.Same([(0u, 1, 7, 0)], Words(offline.TakeStances()));
    }

    [Test]
    private static void AChangeWaitsForTheViewAndHasItsProgress()
    {
        using var offline = new OfflineGame();
        var game = offline.Enter();
        offline.Tell(OfflineGame.Spawn(0, 2));
        offline.Client.Poll();
        uint now = offline.Scene.Now.Tick;
        offline.Scene.Receive(offline.StanceFrameOf(0, Playing(7, 0.25f), now - 450, new Timing(60_000, Loops: false)), default);
        offline.Scene.Receive(offline.StanceFrameOf(0, Playing(8), now + 55), default);
        offline.Client.Poll();
        Check.That(game[0].Stance.Channel1 is { Animation: 7, Progress: >= 0.5f and < 0.55f } || offline.Scene.Now.Tick >= now + 55, $"playing {game[0].Stance}");
        Check.Equal(8, game.Battle.GetInfo(game[0])!.Stance.Channel1.Animation);
    }

    [Test]
    private static void AnOlderFrameOrDescriptionChangesNothing()
    {
        using var offline = new OfflineGame();
        var game = offline.Enter();
        var older = offline.StanceFrameOf(0, Playing(7), offline.Scene.Now.Tick - 60);
        offline.TellStance(0, Playing(8)); // it overtakes the agent
        offline.Tell(OfflineGame.Spawn(0, 2));
        Check.That(offline.Scene.Receive(older, Clock.Now));
        offline.Client.Poll();
        Check.Equal(Playing(8), game[0].Stance);
    }

    [Test]
    private static void AMalformedFrameIsDroppedWholeAndNotAcknowledged()
    {
        using var offline = new OfflineGame();
        var game = offline.Enter();
        offline.Tell(OfflineGame.Spawn(0, 2));
        var whole = offline.StanceFrameOf(0, Playing(7), offline.Scene.Now.Tick - 45);
        for (int sizeBytes = 1; sizeBytes < whole.Count; sizeBytes++)
        {
            Check.That(!offline.Scene.Receive(new(whole.Array!, 0, sizeBytes), Clock.Now), $"refusing {sizeBytes} bytes");
        }
        offline.Client.Poll();
        Check.Equal(default, game[0].Stance);
    }

    [Test]
    private static void WhatWaitsForAGameThatDoesNotPollIsBounded()
    {
        using var offline = new OfflineGame();
        var game = offline.Enter();
        offline.Tell(OfflineGame.Spawn(0, 2));
        offline.Client.Poll();
        for (uint i = 1; i <= 10_000; i++)
        {
            offline.Tell(OfflineGame.Spawn(i, 2));
            offline.TellStance(i, Playing(1));
            offline.Tell(new W.Removed { Agents = [i] });
            offline.Scene.Receive(offline.StanceFrameOf(0, Playing((int)i), offline.Scene.Now.Tick - 20_000 + i), default);
        }
        var listed = (List<MirrorAgent>)typeof(SceneLink).GetField("restanced", BindingFlags.Instance | BindingFlags.NonPublic)!.GetValue(offline.Scene)!;
        Check.That(listed.Count < 100, $"listing {listed.Count} agents");
        int calls = 0;
        game.Called = (method, _) => calls += method == "SetStance" ? 1 : 0;
        offline.Client.Poll();
        Check.That(calls <= MirrorStance.MaxHeld && game[0].Stance == Playing(10_000), $"ending on {game[0].Stance} in {calls} calls");
    }

    [Test]
    private static void StancesOfAgentsThatNeverComeAreBounded()
    {
        using var offline = new OfflineGame();
        offline.Enter();
        Check.Equal(W.Limits.MaxAgents, Enumerable.Range(0, W.Limits.MaxAgents + 10).Count(index => offline.TellStance((uint)index, Playing(1))), "the frames acknowledged");
    }

    private static Stance Playing(int animation, float progress = 0) => new() { Channel1 = new AnimationChannel(animation, progress, ulong.MaxValue) };

    private static IEnumerable<(uint Agent, int Part, int Animation, int Start)> Words(List<StanceChange> changes) =>
        changes.Select(change => (change.Agent, change.Part, change.Value.Animation.Index, (int)change.Value.Start));
}
