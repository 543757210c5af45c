using BattleSync.Tests.Game;
using W = BattleSync.Wire;

namespace BattleSync.Tests.Client;

/// <summary>A handler may throw, or call the battle.</summary>
internal static class UnrulyHandlerTests
{
    [Test]
    private static void ACallThatThrowsCostsNoOtherCall()
    {
        string[] all = CallsIfThrowingAt(-1);
        Check.That(all.Distinct().Count() >= 14, $"making the calls ({string.Join(", ", all)})");
        for (int call = 0; call < all.Length; call++)
        {
            Check.Same(all, CallsIfThrowingAt(call), $"the calls if {all[call]} throws");
        }
    }

    [Test]
    private static void AllThatAHandlerThrowsIsPassedOn()
    {
        using var offline = new OfflineGame();
        var game = offline.Enter();
        offline.Tell(OfflineGame.Spawn(0, 2));
        offline.Client.Poll();
        game.Called = (method, _) => throw new FormatException(method);
        offline.Tell(new W.Action(), new W.Removed { Agents = [0] });
        Check.Same(["OnAction", "Remove"], Check.Throws<AggregateException>(offline.Client.Poll).InnerExceptions.Select(thrown => thrown.Message));
        offline.Client.Poll();
    }

    [Test]
    private static void WithdrawingWhilePosesAreReadSkipsNobody()
    {
        for (uint reader = 1; reader <= 4; reader++)
        {
            for (uint leaver = 1; leaver <= 4; leaver++)
            {
                using var offline = new OfflineGame();
                var game = offline.Enter(Puppet.Man(1, 9), Puppet.Man(2, 9), Puppet.Man(3, 9), Puppet.Man(4, 9));
                game.Called = (_, agent) => game.Battle.Withdraw(agent.Tag == reader ? game[leaver] : Puppet.Man(0));
                game.Battle.Update();
                Check.Same([9f, 9f, 9f, 9f], game.Puppets.Select(puppet => game.Battle.GetInfo(puppet)!.Pose.Position.X));
            }
        }
    }

    private static string[] CallsIfThrowingAt(int call)
    {
        using var offline = new OfflineGame();
        var (game, calls) = (new Logger(), new List<string>());
        var battle = offline.Seat.Enter(game, ["first", "second", "third"]);
        game.Called = line =>
        {
            calls.Add(line);
            _ = calls.Count - 1 == call ? throw new FormatException() : 0;
        };
        var changed = OfflineGame.Spawn(3, 2);
        changed.Agents[0].Agent = new() { Health = 5, Stance = new() { MainHand = 1 }, Weapons = [new() { Item = 7 }, new() { Item = 8 }] };
        offline.Tell(
            new W.Fielded { Party = 1, Holes = [new() { Position = 1, Reason = "x" }, new() { Position = 2, Reason = "x" }] },
            new W.Party { Id = 2, Owner = 2 }, OfflineGame.Spawn(3, 2), new W.Action { Agent = 3 }, new W.Damage { Attacker = 3, Health = 9 }, changed,
            new W.Drop { Id = 1, Agent = 3, Slot = 1, Weapon = new() { Item = 7 } }, new W.PickUp { Id = 1, By = 1 },
            new W.Correction(), new W.Refusal { Subject = (byte)Subject.Mount }, new W.Party { Id = 2, Owner = OfflineGame.Self, Tenure = 1 },
            new W.Party { Id = 2, Owner = 2, Tenure = 2 }, new W.Action { Agent = 3 }, new W.Removed { Agents = [3] });
        if (call >= 0)
        {
            Check.Throws<FormatException>(offline.Client.Poll);
        }
        offline.Client.Poll();
        Check.That(battle.Entered.IsCompleted);
        return [.. calls];
    }

    private sealed class Logger : BattleHandler<string>
    {
        public Action<string> Called { get; set; } = _ => { };

        public override Recruit<string> Describe(string agent) => new() { Health = 100 };

        public override Pose ReadPose(string agent) => default;

        public override string Spawn(AgentInfo info, string? mount) => "other";

        public override void Show(string agent, in Pose pose) => Called($"Place {agent}");

        public override void SetHealth(string agent, int health) => Called($"SetHealth {agent}");

        public override void Remove(string agent, Fate fate) => Called($"Remove {agent}");

        public override void TakeOver(string agent) => Called("TakeOver");

        public override void HandOver(string agent) => Called("HandOver");

        public override void SetMount(string rider, string? horse) => Called("SetMount");

        public override void SetStance(string agent, in Stance stance) => Called("SetStance");

        public override void SetWeapon(string agent, int slot, in Weapon weapon) => Called($"SetWeapon {slot}");

        public override void OnAction(string agent, AgentAction action) => Called("OnAction");

        public override void OnHit(AcceptedHit<string> hit) => Called("OnHit");

        public override void OnDropped(Drop drop) => Called("OnDropped");

        public override void OnPickedUp(Drop drop, ClientId winner, string? agent) => Called("OnPickedUp");

        public override void OnRefused(string? agent, Refusal refusal) => Called("OnRefused");
    }
}
