using System.Net;
using System.Threading;
using System.Threading.Tasks;
using BattleSync.Tests.Game;
using BattleSync.Transport;
using static BattleSync.Tests.Game.GameLoop;

namespace BattleSync.Tests.Client;

/// <summary>Crashes, leavers and a host that moves, against the real server.</summary>
internal static class EveningStories
{
    [Peer]
    private static void AReceiptComesOnceThoughTheServerNeverHeardOfItsDelivery(string[] joins) => Run(joins, async loop =>
    {
        var (ira, bo) = (await loop.Connect("Ira", fragile: true), await loop.Connect("Bo"));
        string saved = "";
        ira.IdentityChanged += identity => saved = identity.Export();
        var trades = Record<Trade>(heard => ira.Traded += heard);
        ira.Traded += _ => Ask("cut");
        await ira.ApproachAsync(bo.Id, "Sargot");
        var offer = await ira.OfferAsync([10], [20]);
        await ira.AcceptOfferAsync(offer);
        await bo.AcceptOfferAsync(offer);
        await loop.Until(() => trades.Count == 1);

        // A game that has forgotten it, and quits before it can tell the server, shows that the server still has it.
        string forgetful = string.Join("\n", saved.Split('\n').Where(line => !line.StartsWith("delivered", StringComparison.Ordinal)));
        Check.Same([1, 0, 0], new[] { await CountReceipts(forgetful), await CountReceipts(saved), await CountReceipts(forgetful) });

        async Task<int> CountReceipts(string identity)
        {
            var again = loop.Make(new ClientOptions { Password = Password, Identity = PlayerIdentity.Import(identity) });
            int receipts = 0;
            again.Traded += _ =>
            {
                receipts++;
                again.Dispose();
            };
            await again.ConnectAsync(loop.Join);
            await Task.WhenAny(again.GetPlayersAsync());
            await Task.WhenAny(again.GetPlayersAsync());
            return receipts;
        }
    });

    [Peer]
    private static void AnAwaitThatBeganBeforeAContextWasInstalledContinuesInsidePoll(string[] joins)
    {
        using var client = new BattleSyncClient(new ClientOptions { Password = Password });
        var (polling, continuedInPoll) = (new ThreadLocal<bool>(), new List<bool>());
        var early = Note(client.ConnectAsync(joins[0]));
        SynchronizationContext.SetSynchronizationContext(new GameContext());
        PollUntil(early);
        PollUntil(Note(client.GetPlayersAsync()));
        Check.Same([true, true], continuedInPoll);
        Check.That(SynchronizationContext.Current is GameContext, "leaving the game's context in place");
        polling.Dispose();

        async Task Note(Task request)
        {
            await request;
            continuedInPoll.Add(polling.Value);
        }

        void PollUntil(Task task)
        {
            for (; !task.IsCompleted; Thread.Sleep(10))
            {
                polling.Value = true;
                client.Poll();
                polling.Value = false;
            }
        }
    }

    /// <summary>Its first join string leads to 127.0.0.2 and its second to 127.0.0.1, on one port.</summary>
    [Peer]
    private static void ReconnectingFollowsANameThatHasMoved(string[] joins) => Run(joins, async loop =>
    {
        var ira = loop.Make(new ClientOptions { Password = Password });
        var (named, backs) = (IPAddress.Loopback, Record<bool>(heard => ira.Reconnected += heard));
        await ira.Link.Locked(() => ira.Link.Start(JoinString.Parse(loop.FragileJoin.Replace("127.0.0.1", "home.test"), _ => [named])));
        bool isBroken = false;
        ira.Interrupted += () => isBroken = true;
        Ask("cut");
        await loop.Until(() => isBroken); // a name that moves sooner is followed with no break
        named = IPAddress.Parse("127.0.0.2");
        await loop.Until(() => backs.Count == 1);
        Check.Equal((false, "Arena"), (backs[0], (await ira.VisitAsync("Sargot", "Arena")).Place));
    });

    [Peer]
    private static void AConnectionFollowsANameThatHasMoved(string[] joins) => Run(joins, async loop =>
    {
        loop.Timeout = TimeSpan.FromSeconds(30);
        var ira = loop.Make(new ClientOptions { Password = Password });
        var (named, isBroken) = (IPAddress.Loopback, false);
        ira.Interrupted += () => isBroken = true;
        await ira.Link.Locked(() => ira.Link.Start(JoinString.Parse(loop.FragileJoin.Replace("127.0.0.1", "home.test"), _ => [named])));
        Ask("cut");
        named = IPAddress.Parse("127.0.0.2");
        Check.Equal(("Arena", false), ((await ira.VisitAsync("Sargot", "Arena")).Place, isBroken));
    });

    [Peer]
    private static void AStrangerNeedsTheWholeJoinString(string[] joins) => Run(joins, async loop =>
    {
        string keyless = loop.Join.Substring(0, loop.Join.LastIndexOf('-'));
        await Refused(Reasons.NotInvited, loop.Make(new()).ConnectAsync(keyless));
        await Refused(Reasons.NotInvited, loop.Make(new()).ConnectAsync(keyless + "-aaaaaaaaaaaaaaaa"));
        await Refused(Reasons.Malformed, loop.Make(new()).ConnectAsync(keyless + "-aaaa"));
        await loop.Make(new()).ConnectAsync(loop.Join.ToUpperInvariant());
    });

    [Peer]
    private static void ALonePlayerWhoRestartsIsDressedAndWhereHeWas(string[] joins) => Run(joins, async loop =>
    {
        var ira = await loop.Connect("Ira", fragile: true);
        var hero = Puppet.Man(1);
        hero.Visuals = [1, 2, 3];
        var seat = await ira.VisitAsync("Sargot", "Arena");
        await loop.Play(PuppetGame.Enter(seat, hero)).Battle.Entered;
        hero.Pose.Position = new Point3(250, 0, 0);
        await loop.Pause(6);
        Ask("cut");

        var again = await loop.Connect("Ira", identity: ira.Identity);
        var resumed = loop.Play(PuppetGame.Resume(await again.RejoinAsync(seat.Id)));
        var friend = loop.Play(PuppetGame.Enter(await (await loop.Connect("Bo")).VisitAsync("Sargot", "Arena"), Puppet.Man(2)));
        await loop.Until(() => new[] { resumed, friend }.All(game => game.Has(1) && game[1] is { Visuals.Length: 3, Pose.Position.X: 250 }));
    });

    [Peer]
    private static void AGoodbyeWaitsForTheVisualsOfAnNpcParty(string[] joins) => Run(joins, async loop =>
    {
        var (ira, bo, cy) = (await loop.Connect("Ira"), await loop.Connect("Bo"), await loop.Connect("Cy"));
        var (red, blue) = await loop.Duel(ira, [Puppet.Man(1)], bo, [Puppet.Man(2, 1)]);
        await loop.Play(PuppetGame.Enter(await cy.JoinBattleAsync(red.Battle.Seat.Id, Side.Attackers), Puppet.Man(3))).Battle.Entered;
        var lords = red.Enlist(Drill.Army(1, 0, 350), Side.Attackers);
        _ = red.Battle.FieldLordAsync("derthert", Side.Attackers, lords);
        ira.Dispose();
        await loop.Until(() => !blue.Has(1) && lords.All(sent => blue.Has(sent.Tag) && blue[sent.Tag].Visuals.SequenceEqual(sent.Visuals)));
    });

    /// <summary>Is a context of the game's own, which the runtime does not take for none.</summary>
    private sealed class GameContext : SynchronizationContext;
}
