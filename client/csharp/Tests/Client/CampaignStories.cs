using System.Threading;
using BattleSync.Tests.Game;
using static BattleSync.Tests.Game.GameLoop;

namespace BattleSync.Tests.Client;

/// <summary>The campaign's features, against the real server.</summary>
internal static class CampaignStories
{
    [Peer]
    private static void Connecting(string[] joins) => Run(joins, async loop =>
    {
        await Refused(Reasons.WrongPassword, loop.Make(new ClientOptions { Password = "guess" }).ConnectAsync(loop.Join));
        await Refused(Reasons.WrongServer, loop.Make(new()).ConnectAsync(loop.Join.Split('#')[0] + "#" + new string('a', 24)));
        await Refused(Reasons.Malformed, loop.Make(new()).ConnectAsync("127.0.0.1:port"));
        await Refused(Reasons.Malformed, loop.Make(new ClientOptions { Name = "\u001b[2J" }).ConnectAsync(loop.Join));
        await Refused(Reasons.Interrupted, loop.Make(new()).GetPlayersAsync());
        Ask("cut");
        await Refused(Reasons.NoAnswer, loop.Make(new ClientOptions { ConnectFor = TimeSpan.FromSeconds(0.3) }).ConnectAsync(loop.FragileJoin));

        var ira = await loop.Connect("Ira");
        Check.That(ira.IsConnected && loop.Join.EndsWith(ira.ServerFingerprint, StringComparison.Ordinal));
        await Refused(Reasons.Malformed, ira.ReportStatusAsync(new string('x', 2000)));
        Check.Throws<ArgumentException>(() => ira.Send("big", new byte[2000], delivery: Delivery.Unreliable));
        var unanswered = ira.GetPlayersAsync();
        ira.Dispose();
        Check.That(unanswered.IsFaulted, "failing tasks at once");
        await Refused(Reasons.Closed, ira.GetPlayersAsync());
    });

    [Peer]
    private static void LobbiesAndGuilds(string[] joins) => Run(joins, async loop =>
    {
        var (founder, guest, outsider) = (await loop.Connect("Ira", lobby: "Calradia"), await loop.Connect("Bo"), await loop.Connect("Cy"));
        var changes = Record<Lobby>(heard => guest.LobbyChanged += heard);
        Check.Equal(founder.Id, (await guest.EnterLobbyAsync("CALRADIA")).Owner);
        Check.Same(["Ira", "Bo"], (await guest.GetPlayersAsync()).Select(player => player.Name));
        await Refused(Reasons.NotOwner, guest.ConfigureLobbyAsync(new LobbySettings()));

        await founder.JoinGuildAsync("Wolves", "howl");
        await founder.ConfigureLobbyAsync(new LobbySettings { Description = "Spring ⚔", Guild = "Wolves" });
        await loop.Until(() => changes.Last().Settings.Description == "Spring ⚔");
        await Refused(Reasons.WrongKey, outsider.JoinGuildAsync("wolves", "bark"));
        await outsider.JoinGuildAsync("wolves", "howl");
        await outsider.SubscribeAsync("guilds/wolves");
        var listed = outsider.GetEntries("guilds").Single().Lobby!;
        Check.Equal(("calradia", 2), (listed.Code, listed.PlayerCount));
        await outsider.LeaveGuildAsync("wolves");
        Check.Same(["wolves"], (await founder.GetProfileAsync()).Guilds);

        await guest.ReportStatusAsync("day 12");
        var report = (await founder.GetReportsAsync()).Single();
        Check.That(report.Text == "day 12" && report.PlayerId == guest.PlayerId && report.At.Year >= 2025);

        var entries = Record<Entry>(heard => guest.EntryChanged += heard);
        await guest.SubscribeAsync("lobby");
        Check.That(entries.Count(entry => entry.IsNew && entry.Player is not null) == 2, "the present state before the reply");
        await founder.ShowItemsAsync(new Dictionary<string, string> { ["title"] = "Queen" });
        await loop.Until(() => entries.Any(entry => entry.Items?.Values["title"] == "Queen"));
        await guest.UnsubscribeAsync("lobby/items");
        Check.Equal(0, guest.GetEntries("lobby/items").Count);

        // The founder's saved claim makes her the owner again.
        string saved = founder.Identity.Export(), playerId = founder.PlayerId;
        founder.Dispose();
        await loop.Until(() => guest.IsOwner && entries.Any(entry => entry.IsGone));
        var back = await loop.Connect("Ira", identity: PlayerIdentity.Import(saved), lobby: "calradia");
        Check.That(back.IsOwner && back.PlayerId == playerId);
        await loop.Until(() => changes.Last().Owner == back.Id);

        // One with another's claim is let in without it.
        string stolen = PlayerIdentity.Create().Export() + saved.Split('\n').First(line => line.StartsWith("claim", StringComparison.Ordinal));
        Check.That(!(await loop.Connect("Thief", identity: PlayerIdentity.Import(stolen), lobby: "calradia")).IsOwner);
    });

    [Peer]
    private static void TradesLootAndMessages(string[] joins) => Run(joins, async loop =>
    {
        var (ira, bo, cy) = (await loop.Connect("Ira"), await loop.Connect("Bo"), await loop.Connect("Cy"));
        var (dialogs, terms) = (Record<Dialog>(heard => bo.Approached += heard), Record<Terms>(heard => bo.TermsChanged += heard));
        var trades = Record<Trade>(heard => ira.Traded += heard);
        await ira.SetCharacterAsync([1, 2, 3]);
        Check.That((await ira.ApproachAsync(bo.Id, "Sargot")).CanTrade);
        var offer = await ira.OfferAsync([10], [20]);
        await loop.Until(() => terms.Count > 0);
        Check.Same([1, 2, 3, 20, 10], dialogs.Single().Character.Concat(terms[0].Give).Concat(terms[0].Get).Select(b => (int)b));
        var counter = await bo.OfferAsync([15], [10]);
        await Refused(Reasons.TermsChanged, ira.AcceptOfferAsync(offer));
        await ira.AcceptOfferAsync(counter);
        await bo.AcceptOfferAsync(counter);
        await loop.Until(() => trades.Count > 0);
        Check.Equal((10, 15, bo.PlayerId), (trades.Single().Gave[0], trades[0].Got[0], trades[0].With));

        // Bo had no handler, so his half waits for a game that has one.
        await bo.GetPlayersAsync();
        bo.Dispose();
        bo = loop.Make(new ClientOptions { Name = "Bo", Password = Password, Identity = bo.Identity });
        var kept = Record<Trade>(heard => bo.Traded += heard);
        await bo.ConnectAsync(loop.Join);
        await loop.Until(() => kept.Count > 0);
        Check.Equal(trades[0].Serial, kept.Single().Serial);

        var prizes = Record<Prize>(heard => Array.ForEach([bo, cy], player => player.LootWon += heard));
        var loot = await ira.DropLootAsync("crown", [7]);
        await loop.Until(() => cy.GetLoot().Count == 1);
        var (first, second, winner) = (bo.ClaimLootAsync(loot), cy.ClaimLootAsync(loot), default(ClientId));
        ira.LootTaken += (_, by) => winner = by;
        await loop.Until(() => first.IsCompleted && second.IsCompleted && winner != default && prizes.Count > 0);
        await Refused(Reasons.Taken, winner == bo.Id ? second : first);
        Check.Equal("crown", prizes.Single().Loot.Item);

        var awards = Record<Award>(heard => cy.Awarded += heard);
        var (modMessages, complaints) = (Record<ModMessage>(heard => ira.MessageReceived += heard), Record<UndeliveredMessage>(heard => cy.MessageUndelivered += heard));
        await ira.GiveAwardAsync(bo.Id, "Bravest");
        for (byte i = 0; i < 20; i++)
        {
            Check.That(bo.Send("chat", [i], i % 2 == 0 ? Recipient.Host : Recipient.All));
        }
        await loop.Until(() => modMessages.Count == 20 && awards.Count == 1);
        Check.Same(Enumerable.Range(0, 20).Select(i => $"{bo.Id} {i}"), modMessages.Select(modMessage => $"{modMessage.From} {modMessage.Payload[0]}"));
        await loop.Until(() => bo.Send("cursor", [], Recipient.Player(ira.Id), Delivery.Unreliable) && modMessages.Last().Delivery == Delivery.Unreliable);

        await ira.BlockAsync(cy.PlayerId);
        await Refused(Reasons.Blocked, cy.ApproachAsync(ira.Id, "Sargot"));
        cy.Send("chat", [], Recipient.Player(ira.Id));
        await loop.Until(() => complaints.Any(complaint => complaint.Reason == Reasons.Blocked));
        await ira.UnblockAsync(cy.PlayerId);
        Check.Equal(0, (await ira.GetProfileAsync()).Blocked.Count);
    });

    [Peer]
    private static void SummonedByACampaignServer(string[] joins) => Run(joins, async loop =>
    {
        var ira = await loop.Connect("Ira");
        var summonses = Record<Summons>(heard => ira.Summoned += heard);
        Ask("summon");
        await loop.Until(() => summonses.Count == 1);
        var seat = await ira.RejoinAsync(summonses[0].Battle);
        Check.That(summonses[0].Side == Side.Defenders && seat.Side == Side.Defenders && summonses[0].Location == "Sargot");
        Ask("abort");
        await loop.Until(() => seat.Ending?.Result?.Reason == Reasons.Aborted);
    });

    [Peer]
    private static void EncountersAndChallenges(string[] joins) => Run(joins, async loop =>
    {
        var (ira, bo) = (await loop.Connect("Ira"), await loop.Connect("Bo"));
        var (challenges, withdrawn) = (Record<Challenge>(heard => bo.Challenged += heard), Record<ClientId>(heard => bo.ChallengeEnded += heard));
        using var doubt = new CancellationTokenSource();
        var asked = ira.ChallengeAsync(bo.Id, "Sargot", doubt.Token);
        await loop.Until(() => challenges.Count == 1);
        doubt.Cancel();
        await loop.Until(() => asked.IsCanceled && withdrawn.Count == 1);
        asked = ira.ChallengeAsync(bo.Id, "Sargot");
        await loop.Until(() => challenges.Count == 2);
        await bo.DeclineChallengeAsync(ira.Id);
        await Refused(Reasons.Declined, asked);

        var changes = Record<Encounter>(heard => ira.EncounterChanged += heard);
        var opened = await ira.OpenEncounterAsync("Sargot", ["derthert"]);
        var waiting = bo.JoinEncounterAsync(opened.Id, Side.Attackers);
        await loop.Until(() => changes.Any(change => change.Players.Count == 2));
        await ira.EndEncounterAsync();
        await Refused(Reasons.Cancelled, waiting);

        changes.Clear();
        await ira.OpenEncounterAsync("Sargot", ["derthert"]);
        waiting = bo.JoinEncounterAsync(["derthert"], Side.Attackers);
        await loop.Until(() => changes.Any(change => change.Players.Count == 2));
        Seat[] seats = [await ira.StartBattleAsync(), await waiting];
        Check.That(seats[0].Id == seats[1].Id && seats[1].Side == Side.Attackers && seats[1].Scene.Length > 0);
        await seats[1].LeaveAsync();
        await loop.Until(() => seats[1].Ending?.Error?.Reason == Reasons.Closed);

        // Alone against a lord, a swing is not sent, and its hit counts.
        var game = loop.Play(PuppetGame.Enter(seats[0], Puppet.Man(1)));
        var bandit = game.Enlist([Puppet.Man(2, 1)], Side.Defenders);
        await game.Battle.FieldLordAsync("derthert", Side.Defenders, bandit);
        game.Battle.Ready();
        await loop.Until(() => seats[0].Stage is { Phase: Phase.Fighting, IsAlone: true });
        game.Battle.Swing(game[1], 0);
        game.Battle.Claim(new Hit<Puppet> { Attacker = game[1], Victim = bandit[0], Damage = 100 });
        await loop.Until(() => seats[0].Ending is not null);
        Check.Equal((Side.Attackers, Fate.Killed), (seats[0].Ending!.Result!.Winner, bandit[0].Fate));

        var endings = Record<EncounterEnding>(heard => bo.EncounterEnded += heard);
        await ira.ApproachAsync(bo.Id, "Sargot");
        var attack = await ira.StartBattleAsync();
        await loop.Until(() => endings.Any(ending => ending.Reason == Reasons.Attacked));
        Check.Equal(attack.Id, endings.Last().Battle);
        await bo.ForfeitAsync(attack.Id);
        Check.Equal(default, (await bo.GetPlayersAsync()).Single(player => player.Id == bo.Id).Battle);
    });

    [Peer]
    private static void PlacesAndBattleData(string[] joins) => Run(joins, async loop =>
    {
        var (ira, cy) = (await loop.Connect("Ira"), await loop.Connect("Cy"));
        var bo = loop.Make(new ClientOptions { Password = Password, UseOlderCommands = true });
        await bo.ConnectAsync(loop.Join);
        await ira.SetWorldAsync(new World { Places = { new Place("Ocs Hall", "Yard", "yard_1", hasCombat: true) }, ScenesByTerrain = { ["default"] = ["moor"] } });
        await Refused(Reasons.NoSuchPlace, ira.VisitAsync("Ocs Hall", "Yrad"));
        var host = await ira.VisitAsync("ocs hall", "yard");
        Check.Equal(("yard_1", "Yard"), (host.Scene, host.Place));
        var first = loop.Play(PuppetGame.Enter(host, Puppet.Man(1)));
        await host.SetDataAsync(DataCategories.ModOptions, new Dictionary<string, string> { ["Speed"] = "Fast", ["gone"] = "soon" });
        await host.SendCommandAsync("SETBATTLEDATA UnitLimits horse=0\r\n");

        // Where he walked while alone reaches the next to come.
        first[1].Pose.Position = new Point3(40, 0, 0);
        await loop.Pause(0.1);
        var older = await bo.VisitAsync("Ocs Hall", "Yard");
        var lines = Record<string>(heard => older.CommandReceived += heard);
        var second = loop.Play(PuppetGame.Enter(older, Puppet.Man(2, 41), Puppet.Horse(3)));
        await loop.Until(() => lines.Contains("DISABLEUNITS horse") && second.Has(1) && second[1].Pose.Position.X == 40 && !second.Has(3));
        Check.Equal(Reasons.UnitLimit, second.Refusals.Single().Reason);
        await Refused(Reasons.NotHost, older.RemoveDataAsync(DataCategories.ModOptions));

        var yard = (await cy.GetPlacesAsync()).Single();
        Check.Same([ira.Id, bo.Id], yard.Visitors);
        var watching = await cy.SpectateAsync(yard.Battle, Topics.Damage | Topics.Data);
        Check.Equal("fast", watching.GetData(DataCategories.ModOptions)["speed"]);
        var (data, board) = (Record<DataChange>(heard => watching.DataChanged += heard), loop.Play(PuppetGame.Enter(watching)));
        Check.Throws<InvalidOperationException>(board.Battle.Ready);
        await host.RemoveDataAsync(DataCategories.ModOptions, "gone");
        await loop.Until(() => board.Puppets.Count == 2 && data.Any(change => change.Removed.Contains("gone")) && host.GetMembers().Count == 3);
        second.Battle.Swing(second[2], 0);
        second.Battle.Claim(new Hit<Puppet> { Attacker = second[2], Victim = second[1], Damage = 30 });
        await loop.Until(() => board[1].Health == 70 && first.Actions.Count == 1);
        Check.Equal(0, board.Actions.Count, "what a scoreboard sees of actions");

        await watching.SubscribeAsync(Topics.Movement | Topics.Actions);
        await watching.UnsubscribeAsync(Topics.Data);
        board.Battle.FocusAt(new Point3(40, 0, 0));
        first[1].Pose.Position = new Point3(39, 0, 0);
        await loop.Until(() => board[1].Pose.Position.X == 39 && watching.GetDataCategories().Count == 0);
    });
}
