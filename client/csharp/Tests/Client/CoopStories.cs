using System.Threading;
using System.Threading.Tasks;
using BattleSync.Tests.Game;
using static BattleSync.Tests.Game.GameLoop;

namespace BattleSync.Tests.Client;

internal static class CoopStories
{
    [Peer]
    private static void TroopsAreLentAndCountOnce(string[] joins) => Run(joins, async loop =>
    {
        var (ira, bo) = (await loop.Connect("Ira"), await loop.Connect("Bo", fragile: true));
        var seats = await loop.Encounter(ira, bo);
        var (rider, horse) = (Puppet.Man(2), Puppet.Horse(3));
        rider.Mount = horse;
        var (lender, keeper) = (Enter(loop, seats[0], Puppet.Man(1), rider, horse), Enter(loop, seats[1], Puppet.Man(11)));
        await loop.Until(() => seats[0].Stage.Phase == Phase.Deployment);
        await lender.Battle.FieldLordAsync("derthert", Side.Defenders, lender.Enlist([Puppet.Man(21, 1)], Side.Defenders));
        await loop.Until(() => seats.All(seat => seat.Stage.Phase == Phase.Fighting) && keeper.Has(21));

        keeper.Accepts = false;
        await Refused(Reasons.Declined, lender.Battle.LendAsync(bo.Id, [rider]));
        keeper.Accepts = true;
        await lender.Battle.LendPartyAsync(bo.Id);
        await loop.Until(() => keeper[2].IsOwn && keeper[3].IsOwn && !rider.IsOwn);
        Check.That(lender[1].IsOwn && keeper.Battle.GetInfo(keeper[2])!.Party == lender.Battle.GetInfo(lender[1])!.Party, "keeping the hero, and the party");
        Ask("cut");
        await loop.Until(() => rider.IsOwn && horse.IsOwn);
        Ask("mend");
        await loop.Until(() => !rider.IsOwn && keeper[2].IsOwn && bo.IsConnected);
        await loop.Pause(1);
        keeper.Battle.Claim(new Hit<Puppet> { Attacker = keeper[2], Victim = keeper[21], Damage = 40 });
        await loop.Until(() => lender[21].Health == 60);
        await lender.Battle.TakeBackAsync([rider]);
        await loop.Until(() => rider.IsOwn && horse.IsOwn && !keeper[3].IsOwn);
        lender.Battle.Claim(new Hit<Puppet> { Attacker = rider, Victim = lender[21], Damage = 60 });
        await loop.Until(() => seats[1].Ending is not null);

        var agents = seats[1].Ending!.Result!.Agents;
        var (hero, foe) = (agents.Single(agent => agent.Tag == 2), agents.Single(agent => agent.Tag == 21));
        Check.Equal((5, Fate.Standing, 1, 100L, 1u, Fate.Killed, hero), (agents.Count, hero.Fate, hero.Kills, hero.Damage, hero.Weapons.Single().Item, foe.Fate, foe.FelledBy));
        Check.Same([], lender.Refusals.Concat(keeper.Refusals));
    });

    [Peer]
    private static void ALordsWavesComeThroughBreaksAndAreSpread(string[] joins) => Run(joins, async loop =>
    {
        var (ira, bo) = (await loop.Connect("Ira", fragile: true), await loop.Connect("Bo"));
        var (opener, friend) = await MeetLord(loop, ira, bo, [new("Foot", 3, 100), new("unknown", 2), new("knight", 33, 103)], battleSize: 10);
        await loop.Until(() => friend.Battle.Seat.Stage.Phase == Phase.Fighting && friend.Has(104));
        var lord = friend.Battle.GetInfo(friend[100])!.Party;
        Check.That(friend[103].Mount is not null, "a knight's horse");
        await opener.Battle.SpreadAsync(lord);
        await loop.Until(() => Foes(friend).Any(foe => foe.IsOwn) && Foes(opener).Any(foe => foe.IsOwn));
        loop.Step = () => Array.ForEach([opener, friend], game => game.Puppets.FindAll(foe => foe.Side == Side.Defenders && foe.IsOwn).ForEach(game.Battle.Rout));
        await loop.Until(() => friend.Has(115) || opener.Has(115));
        Ask("cut");
        await loop.Until(() => friend.Mustered > 0);
        Ask("mend");
        await loop.Until(() => opener.Battle.Seat.Ending is not null);
        var result = opener.Battle.Seat.Ending!.Result!;
        Check.Same(Enumerable.Range(100, 36), result.Agents.Where(agent => agent.Party == lord && !agent.IsMount).Select(agent => (int)agent.Tag));
        Check.Equal((Side.Attackers, 2), (result.Winner, result.Parties.Single(party => party.Party == lord).Reserves));
        Check.Same([], opener.Refusals.Concat(friend.Refusals).Where(refusal => !refusal.IsBlameless));
    });

    [Peer]
    private static void AnUnknownTroopIsWithdrawn(string[] joins) => Run(joins, async loop =>
    {
        var (ira, bo) = (await loop.Connect("Ira"), await loop.Connect("Bo"));
        var (opener, friend) = await MeetLord(loop, ira, bo, [new("Foot", 1, 100), new("elephant", 3, 101)], battleSize: 100);
        friend.Lacks = "elephant";
        var news = Record<UnspawnedTroop>(heard => opener.Battle.Seat.TroopUnspawned += heard);
        await loop.Until(() => news.Count > 0 && Foes(opener).Count() == 1);
        Check.Equal("the game of Bo lacks the troop elephant, so it cannot show 3 agents; 3 were withdrawn", news.Single().Message);
    });

    [Peer]
    private static void AnAbsentPlayerGetsItsResultOnce(string[] joins) => Run(joins, async loop =>
    {
        var (ira, bo) = (await loop.Connect("Ira"), await loop.Connect("Bo"));
        var (opener, friend) = await MeetLord(loop, ira, bo, [new("Foot", 1, 100)], battleSize: 100);
        await loop.Until(() => friend.Has(100));
        string key = friend.Battle.Seat.ResultKey;
        await Refused(Reasons.UnderWay, bo.GetResultAsync(key));
        var (closed, identity) = (bo.CloseAsync(), bo.Identity);
        await loop.Until(() => closed.IsCompleted && !opener.Has(11));
        opener.Battle.Rout(opener[100]);
        await loop.Until(() => opener.Battle.Seat.Ending is not null);
        for (int owed = 1; owed >= 0; owed--)
        {
            var back = loop.Make(new ClientOptions { Password = Password, Identity = identity });
            var results = Record<MissedResult>(heard => back.ResultArrived += heard);
            await back.ConnectAsync(loop.Join);
            Check.Equal((key, 3), await back.GetResultAsync(key) is var fetched ? (fetched.Key, fetched.Agents.Count) : default);
            await loop.Until(() => results.Count >= owed);
            await loop.Pause(1);
            Check.Same(Enumerable.Repeat(key, owed), results.Select(missed => missed.Result.Key));
            (closed, identity) = (back.CloseAsync(), back.Identity);
            await loop.Until(() => closed.IsCompleted);
        }
    });

    [Peer]
    private static void AResultWhoseHandlerThrewComesAgain(string[] joins) => Run(joins, async loop =>
    {
        var (ira, bo) = (await loop.Connect("Ira"), await loop.Connect("Bo"));
        var (opener, friend) = await MeetLord(loop, ira, bo, [new("Foot", 1, 100), new("Foot", 2), new("unknown", 1)], battleSize: 100);
        var news = Record<UnspawnedTroop>(heard => friend.Battle.Seat.TroopUnspawned += heard);
        Task? lending = null;
        loop.Step = () => lending ??= opener.Has(102) ? opener.Battle.LendAsync(bo.Id, [opener[102]]) : null; // before he has an index
        await loop.Until(() => friend.Has(102) && friend[102].IsOwn && news.Count > 0);
        Check.Equal(("unknown", 1), (news[0].Troop, news[0].Count));

        var (again, never) = (Record<MissedResult>(heard => bo.ResultArrived += heard), Record<MissedResult>(heard => ira.ResultArrived += heard));
        opener.Battle.Seat.Ended += _ =>
        {
            opener.Battle.Seat.LeaveAsync();
            Thread.Sleep(500); // so that the server hears this before it hears that the game has the result
        };
        friend.Battle.Seat.Ended += _ => throw new DivideByZeroException();
        opener.Battle.Surrender(opener.Battle.GetInfo(opener[100])!.Party);
        Check.Throws<DivideByZeroException>(() =>
        {
            for (int frame = 0; frame < 4000; frame++, Thread.Sleep(10))
            {
                bo.Poll();
            }
        });
        await friend.Battle.Seat.LeaveAsync();
        await loop.Until(() => again.Count > 0 && opener.Battle.Seat.Ending is not null);
        await loop.Pause(1);
        Check.Equal((friend.Battle.Seat.ResultKey, 0), (again.Single().Result.Key, never.Count));
    });

    [Peer]
    private static void ARefusalNamesItsAgents(string[] joins) => Run(joins, async loop =>
    {
        var (red, blue) = await loop.Duel(await loop.Connect("Ira"), [Puppet.Man(1), Puppet.Man(2)], await loop.Connect("Bo"), [Puppet.Man(11, 1), Puppet.Man(12, 10)]);
        red.Battle.Claim(new Hit<Puppet> { Attacker = red[2], Victim = red[11], Damage = 500 });
        await loop.Until(() => red.Refusals.Count > 0);
        Check.Equal("Hit by Foot (tag 2) on Foot (tag 11) refused: over_damage (500, limit 100)", red.Refusals[0].ToString());
        Check.Equal("Move would be refused: outside_start_rect (3, limit 0)", new Refusal(new BattleSync.Wire.Refusal { Reason = Reasons.OutsideStart, Value = 3, Observed = true }).ToString());

        var shot = red.Battle.Release(red[1], 1);
        blue.Battle.Claim(new Hit<Puppet> { Attacker = blue[11], Victim = blue[1], Damage = 100 });
        await loop.Until(() => !red.Has(1));
        var target = blue[12];
        red.Battle.Claim(new Hit<Puppet> { Kind = HitKind.Missile, Shot = shot, Victim = red[12], Damage = 100 });
        await loop.Until(() => target.FelledBy is not null);
        Check.Equal((null, 1u, Side.Attackers, 1u), (target.FelledBy!.Killer, target.FelledBy.By.Tag, target.FelledBy.By.Side, blue.Hits.Last().By.Tag));
    });

    private static IEnumerable<Puppet> Foes(PuppetGame game) => game.Puppets.Where(puppet => puppet is { Side: Side.Defenders, Kind: AgentKind.Foot });

    private static CoopGame Enter(GameLoop loop, Seat seat, params Puppet[] army)
    {
        var game = PuppetGame.Enter(new CoopGame(), seat, army);
        loop.Play(game).Battle.Ready();
        return game;
    }

    private static async Task<(CoopGame, CoopGame)> MeetLord(GameLoop loop, BattleSyncClient opener, BattleSyncClient friend, ReserveTroop[] troops, int battleSize)
    {
        var changes = Record<Encounter>(heard => opener.EncounterChanged += heard);
        await opener.OpenEncounterAsync("Sargot", [new LordsArmy("derthert", troops)], battleSize: battleSize);
        var waiting = friend.JoinEncounterAsync(["derthert"], Side.Attackers);
        await loop.Until(() => changes.Count > 0);
        Seat[] seats = [await opener.StartBattleAsync(), await waiting];
        return (Enter(loop, seats[0], Puppet.Man(1)), Enter(loop, seats[1], Puppet.Man(11)));
    }

    private sealed class CoopGame : PuppetGame
    {
        public bool Accepts { get; set; } = true;

        public string? Lacks { get; set; }

        public int Mustered { get; private set; }

        public override void OnTroopsOffered(TroopOffer<Puppet> offer) => (Accepts ? offer.Accept : (Action)offer.Decline)();

        public override Puppet Spawn(AgentInfo info, Puppet? mount) => info.Troop == Lacks ? null! : base.Spawn(info, mount);

        public override Puppet? Muster(MusteredMan man)
        {
            if (man.Troop == "unknown")
            {
                return null;
            }
            var puppet = Puppet.Man(man.Tag, 5);
            puppet.Mount = man.Troop == "knight" ? Enlist([Puppet.Horse(1000 + man.Tag, 5)], man.Party.Side)[0] : null;
            Mustered++;
            return Enlist([puppet], man.Party.Side)[0];
        }
    }
}
