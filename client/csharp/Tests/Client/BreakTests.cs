using System.Reflection;
using BattleSync.Links;
using BattleSync.Scenes;
using BattleSync.Tests.Game;
using BattleSync.Transport;
using W = BattleSync.Wire;

namespace BattleSync.Tests.Client;

internal static class BreakTests
{
    [Test]
    private static void EachLeaveIsSaidAgainUntilItIsAnswered()
    {
        using var offline = new OfflineGame();
        var lobby = offline.Client.Link;
        offline.Client.VisitAsync("Sargot", "arena");
        uint visit = OfflineGame.TakeSent<W.Visit>(lobby).Single().Request;
        offline.Tell(new W.Result());
        offline.Client.Poll();
        Reconnect(offline);
        var leaves = OfflineGame.TakeSent<W.Leave>(lobby);
        Check.Same([(1u, 0u), (0u, visit)], leaves.Select(leave => (leave.Battle, leave.Earlier)));
        lobby.Take(new W.Reply { Request = leaves[0].Request });
        Reconnect(offline);
        Check.Same([visit], OfflineGame.TakeSent<W.Leave>(lobby).Select(leave => leave.Earlier));
    }

    [Test]
    private static void WhatWasUnsubscribedFromStaysAway()
    {
        using var offline = new OfflineGame();
        var (client, lobby) = (offline.Client, offline.Client.Link);
        client.SubscribeAsync("lobby");
        client.UnsubscribeAsync("lobby/players");
        Grant(lobby);
        Reconnect(offline);
        var heard = GameLoop.Record<Entry>(hear => client.EntryChanged += hear);
        lobby.Take(new W.Entry { Path = "lobby/players/2", Player = new() });
        lobby.Take(new W.Entry { Path = "lobby/places/arena" });
        Grant(lobby);
        client.Poll();
        Check.Same(["lobby/places/arena", "lobby/places/arena"], heard.Concat(client.GetEntries("")).Select(entry => entry.Path));

        client.SubscribeAsync("lobby/players");
        lobby.Take(new W.Entry { Path = "lobby/players/2", Player = new() });
        Grant(lobby);
        Check.Equal(2, client.GetEntries("").Count);
    }

    [Test]
    private static void DataThatCameBeforeItWasStoppedAgainIsForgotten()
    {
        using var offline = new OfflineGame();
        offline.Seat.UnsubscribeAsync(Topics.Data);
        Grant(offline.Scene);
        offline.Scene.Interrupt();
        offline.Admit(entered: false);
        offline.Tell(new W.DataChange { Category = "x", Pairs = [new() { Key = "k", Value = "v" }] });
        Grant(offline.Scene);
        Check.Same([], offline.Seat.GetDataCategories());
    }

    [Test]
    private static void AfterAHitchOnlyAHitOnSomebodyWhoHasMovedOnIsVoid()
    {
        using var offline = new OfflineGame();
        var game = offline.Enter(Puppet.Man(7));
        offline.Tell(OfflineGame.Spawn(1, 2), OfflineGame.Spawn(2, 2));
        offline.Client.Poll();
        offline.Scene.OnFrame(Clock.Now - TimeSpan.FromSeconds(2));
        var agents = (Dictionary<uint, MirrorAgent>)typeof(SceneLink).GetField("agents", BindingFlags.Instance | BindingFlags.NonPublic)!.GetValue(offline.Scene)!;
        agents[1].Track.Add(new() { Tick = offline.Scene.ViewMoment.Tick, VelocityX = 64 }, replace: true);
        var atRunner = game.Battle.Claim(new Hit<Puppet> { Attacker = game[7], Victim = game[1] });
        var atSentry = game.Battle.Claim(new Hit<Puppet> { Attacker = game[7], Victim = game[2] });
        offline.Client.Poll();
        Check.Same([atSentry], OfflineGame.TakeSent<W.Hit>(offline.Scene).Select(sent => (ClaimId?)new ClaimId(sent.Claim)));
        Check.Same([(atRunner, Reasons.Interrupted)], game.Refusals.Select(refusal => (refusal.Claim, refusal.Reason)));
    }

    [Test]
    private static void AHitOnThePictureFromBeforeABreakIsVoid()
    {
        using var offline = new OfflineGame();
        var game = offline.Enter(Puppet.Man(7));
        offline.Tell(OfflineGame.Spawn(1, 2));
        offline.Scene.Interrupt();
        offline.Client.Poll();
        game.Battle.Update();
        offline.Admit(entered: true);
        offline.Tell(new W.Resumed { NextWave = 1 }, new W.Party { Id = 1, Owner = OfflineGame.Self }, OfflineGame.Spawn(0, 1), OfflineGame.Spawn(1, 2), new W.CaughtUp());
        offline.Client.Poll();
        var hit = new Hit<Puppet> { Attacker = game[7], Victim = game[1] };
        var stale = game.Battle.Claim(hit);
        game.Battle.Update();
        var fresh = game.Battle.Claim(hit);
        offline.Client.Poll();
        Check.Same([fresh], OfflineGame.TakeSent<W.Hit>(offline.Scene).Select(sent => (ClaimId?)new ClaimId(sent.Claim)));
        Check.Same([(stale, Reasons.Interrupted)], game.Refusals.Select(refusal => (refusal.Claim, refusal.Reason)));
    }

    private static void Grant(Link link) => Array.ForEach(OfflineGame.TakeSent<W.Subscribe>(link), request => link.Take(new W.Reply { Request = request.Request }));

    private static void Reconnect(OfflineGame offline)
    {
        offline.Client.Link.Interrupt();
        offline.Client.Link.OnWelcome(new W.Welcome { Client = OfflineGame.Self, Resumed = true }, "server", default);
    }
}
