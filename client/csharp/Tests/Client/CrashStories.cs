using System.Threading.Tasks;
using BattleSync.Tests.Game;
using static BattleSync.Tests.Game.GameLoop;

namespace BattleSync.Tests.Client;

internal static class CrashStories
{
    [Peer]
    private static void ABattleOutlastsTwoCrashes(string[] joins) => Run(joins, loop => FightThrough(loop, "crash"));

    [Peer]
    private static void ABattleMovesToAnotherNode(string[] joins) => Run(joins, loop => FightThrough(loop, "drain"));

    [Peer]
    private static void AnOpenEncounterOutlastsACrash(string[] joins) => Run(joins, async loop =>
    {
        var (ira, bo) = (await loop.Connect("Ira"), await loop.Connect("Bo"));
        var (changes, endings) = (Record<Encounter>(heard => ira.EncounterChanged += heard), Record<EncounterEnding>(heard => bo.EncounterEnded += heard));
        var news = Record<bool>(heard => ira.Reconnected += heard);
        var opened = await ira.OpenEncounterAsync("Sargot", ["derthert"]);
        var waiting = bo.JoinEncounterAsync(opened.Id, Side.Attackers);
        await loop.Until(() => changes.Any(change => change.Players.Count == 2));
        await loop.Pause(1);
        Ask("crash");
        await loop.Until(() => news.Count > 0);
        Seat[] seats = [await ira.StartBattleAsync(), await waiting];
        await loop.Until(() => endings.Count > 0);
        Check.Equal((seats[0].Id, false, Reasons.Started), (seats[1].Id, news[0], endings.Single().Reason));
    });

    /// <summary>Fells a man, and wounds another, before each of two mishaps.</summary>
    private static async Task FightThrough(GameLoop loop, string mishap)
    {
        loop.Timeout = TimeSpan.FromMinutes(5); // so they must be told that their links are gone
        var (ira, bo) = (await loop.Connect("Ira"), await loop.Connect("Bo"));
        var (red, blue) = await loop.Duel(ira, [Puppet.Man(1), Puppet.Man(2)], bo, [Puppet.Man(11, 1), Puppet.Man(12, 1), Puppet.Man(13, 1)]);
        var (ids, news) = ((ira.Id, bo.Id), Record<bool>(heard => ira.Reconnected += heard));
        int returns = 0;
        red.Battle.Seat.CaughtUp += () => returns++;
        blue.Battle.Seat.CaughtUp += () => returns++;
        for (uint round = 1; round <= 2; round++)
        {
            Strike(red, 1, 10 + round, 100);
            Strike(red, 2, 13, 30);
            await loop.Until(() => !blue.Has(10 + round) && blue[13].Health == 100 - 30 * round);
            await loop.Pause(1.5);
            Ask(mishap);
            await loop.Until(() => returns == 2 * round);
            red[1].Pose.Position = new Point3(-0.25f * round, 0, 0);
            await loop.Until(() => blue[1].Pose.Position.X == -0.25f * round && red.Picture.SequenceEqual(blue.Picture));
            Check.That(blue[13].Health == 100 - 30 * round && blue.Puppets.Count == 5 - round);
        }
        Strike(red, 1, 13, 40);
        await loop.Until(() => red.Battle.Seat.Ending is not null && blue.Battle.Seat.Ending is not null);
        Check.Equal((Side.Attackers, Reasons.Defeat), (blue.Battle.Seat.Ending!.Result?.Winner, red.Battle.Seat.Ending!.Result?.Reason));
        Check.That(ids == (ira.Id, bo.Id) && !news.Contains(true) && red.Refusals.Count + blue.Refusals.Count == 0);
    }

    private static void Strike(PuppetGame game, uint attacker, uint victim, int damage)
    {
        game.Battle.Swing(game[attacker], 0);
        game.Battle.Claim(new Hit<Puppet> { Attacker = game[attacker], Victim = game[victim], Damage = damage });
    }
}
