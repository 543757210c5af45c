using System.Threading;
using System.Threading.Tasks;
using BattleSync.Links;
using BattleSync.Tests.Game;
using W = BattleSync.Wire;

namespace BattleSync.Tests.Client;

/// <summary>When a battle is over for the game, each of its tasks finishes, and nothing more is heard of it.</summary>
internal static class EndingTests
{
    [Test]
    private static void AWaveThatIsTriedAgainAtTheEndFails()
    {
        using var offline = new OfflineGame();
        var game = offline.Enter();
        var tried = TryTwice();
        offline.Tell(new W.Result());
        offline.Client.Poll();
        offline.Client.Poll();
        Check.That(tried.Status == TaskStatus.RanToCompletion, "finishing");

        async Task TryTwice()
        {
            await GameLoop.Refused(Reasons.BattleOver, game.Battle.ReinforceAsync([Puppet.Man(1)]));
            await GameLoop.Refused(Reasons.BattleOver, game.Battle.ReinforceAsync([Puppet.Man(2)]));
        }
    }

    [Test]
    private static void ARefusedRosterTakesItsWavesWithIt()
    {
        using var offline = new OfflineGame();
        var refused = PuppetGame.Enter(offline.Seat, Puppet.Man(1));
        var tasks = new List<Task> { refused.Battle.Entered, Reinforce(2) };
        offline.Tell(new W.Fielded { Reason = Reasons.TooMany });
        tasks.Add(Reinforce(3));
        offline.Client.Poll();
        var game = offline.Enter(Puppet.Man(4));
        tasks.Add(refused.Battle.ReinforceAsync([Puppet.Man(5)]));
        offline.Client.Poll();
        Check.Same(tasks.Select(_ => Reasons.TooMany), tasks.Select(task => (task.Exception?.InnerException as BattleSyncException)?.Reason));
        Check.That(refused.Puppets.Count == 0 && game.Battle.Entered.Status == TaskStatus.RanToCompletion);
        offline.Scene.Interrupt();
        offline.Admit(entered: false);
        Check.Equal(0, OfflineGame.TakeSent<W.Field>(offline.Scene).Length, "the waves that are sent again");

        Task Reinforce(uint tag) => refused.Battle.ReinforceAsync(refused.Enlist([Puppet.Man(tag)], Side.Attackers));
    }

    [Test]
    private static void ASeatIsEnteredUntilTheGameHearsOfTheRefusal()
    {
        using var offline = new OfflineGame();
        PuppetGame.Enter(offline.Seat, Puppet.Man(1));
        offline.Tell(new W.Fielded { Reason = Reasons.TooMany });
        Check.That(offline.Seat.HasEntered, "keeping the refusal for the battle that it concerns");
        offline.Client.Poll();
        Check.That(!offline.Seat.HasEntered);
    }

    [Test]
    private static void AllWhoAwaitTheEntryGoOnInPoll()
    {
        using var offline = new OfflineGame();
        var game = PuppetGame.Enter(offline.Seat);
        Task<int>[] threads = [ThreadAfterEntry(), ThreadAfterEntry()];
        offline.Tell(new W.Fielded());
        offline.Client.Poll();
        Check.That(SpinWait.SpinUntil(() => threads.All(thread => thread.IsCompleted), 10_000));
        Check.Same(threads.Select(_ => Environment.CurrentManagedThreadId), threads.Select(thread => thread.Result));

        async Task<int> ThreadAfterEntry()
        {
            await game.Battle.Entered;
            return Environment.CurrentManagedThreadId;
        }
    }

    [Test]
    private static void NothingFollowsTheEnd()
    {
        foreach (int actions in new[] { 1, NoticeQueue.CondenseAt - 2 })
        {
            using var offline = new OfflineGame();
            var (game, heard) = (offline.Enter(), new List<string>());
            offline.Tell(OfflineGame.Spawn(0, 2));
            offline.Client.Poll();
            game.Called = (method, _) => heard.Add(method);
            offline.Seat.CaughtUp += () => heard.Add("CaughtUp");
            offline.Seat.Ended += _ => heard.Add("Ended");
            offline.Tell([new W.Damage { Health = 1 }, .. Enumerable.Repeat(new W.Action(), actions), new W.Result()]);
            offline.Client.Poll();
            Check.Equal("Ended", heard.Last(), $"the last event after {actions} actions");
        }
    }

    [Test]
    private static void AGameThatHasLeftHearsOnlyOfTheEnd()
    {
        using var offline = new OfflineGame();
        var (game, heard) = (offline.Enter(), new List<string>());
        var wave = game.Battle.ReinforceAsync([Puppet.Man(1)]);
        game.Called = (method, _) => heard.Add(method);
        offline.Seat.MemberChanged += _ => heard.Add("MemberChanged");
        offline.Seat.Ended += _ => heard.Add("Ended");
        offline.Tell(OfflineGame.Spawn(0, 2), new W.Action(), new W.Member { Id = 2 });
        offline.Seat.LeaveAsync();
        offline.Client.Poll();
        Check.Same(["Ended"], heard);
        Check.That(wave.IsFaulted);
    }
}
