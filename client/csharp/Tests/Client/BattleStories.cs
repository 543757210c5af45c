using System.Threading;
using BattleSync.Tests.Game;
using static BattleSync.Tests.Game.GameLoop;

namespace BattleSync.Tests.Client;

/// <summary>What happens in a battle, against the real server.</summary>
internal static class BattleStories
{
    [Peer]
    private static void HorsesDropsAndObjects(string[] joins) => Run(joins, async loop =>
    {
        var (ira, bo) = (await loop.Connect("Ira"), await loop.Connect("Bo"));
        var (red, blue) = await loop.Duel(ira, [Puppet.Man(1), Puppet.Man(2, 1)], bo, [Puppet.Man(11, 2), Puppet.Horse(12, 1, 1), Puppet.Man(13, 3)]);

        red.Battle.Mount(red[1], red[12]);
        await loop.Until(() => red[12].IsOwn && !blue[12].IsOwn && blue[1].Mount == blue[12] && red[1].Mount == red[12]);
        blue.Battle.Mount(blue[11], blue[12]);
        await loop.Until(() => blue.Refusals.Any(refusal => refusal.Reason == Reasons.HorseTaken));
        (red[12].Pose.Position, red[1].Pose.Yaw, red[1].Pose.Flags) = (new Point3(3, 1, 0), 1, 5);
        await loop.Until(() => blue[1].Pose is { Position.X: 3, Yaw: > 0.98f and < 1.02f, Flags: 5 });
        red[1].Pose.Position = new Point3(3, 2, 0);
        red.Battle.Dismount(red[1]);
        await loop.Until(() => blue[1].Mount is null && blue[1].Pose.Position.Y == 2);

        red.Battle.DropWeapon(red[2], 1, new Drop(new Point3(1, 0, 0)) { Item = "bow" });
        await loop.Until(() => blue.Drops.Count == 1 && blue[2].Weapons[1] == default && red[2].Weapons[1] == default);
        blue.Battle.PickUp(blue[11], blue.Drops[0].Id, slot: 4);
        await loop.Until(() => red[11].Weapons[4].IsRanged && red.PickUps.Single().Winner == bo.Id && blue.Drops.Count == 0);
        blue.Battle.PutDrop(new Drop(new Point3(90, 0, 0)) { Item = "gold", Data = [9] });
        await loop.Until(() => red.Battle.Seat.GetDrops().Count == 1);
        red.Battle.PickUp(red[2], red.Battle.Seat.GetDrops()[0].Id);
        await loop.Until(() => red.Refusals.Any(refusal => refusal is { Reason: Reasons.OutOfReach, Drop: not null }));

        var (gate, catapult) = (new ObjectId(7), new ObjectId(8));
        var removed = Record<SceneObject>(heard => red.Battle.Seat.ObjectRemoved += heard);
        blue.Battle.PutObject(new SceneObject(gate) { Position = new Point3(2, 0, 0), MaxHealth = 500, RadiusM = 2, State = [1] });
        red.Battle.PutObject(new SceneObject(catapult) { RadiusM = 3, Weapon = new Weapon { MaxDamage = 80, IsRanged = true, BlastM = 3 } });
        await loop.Until(() => red.Battle.Seat.GetObjects().Count == 2);
        red.Battle.Swing(red[2], 0);
        var claim = red.Battle.Claim(new Hit<Puppet> { Attacker = red[2], VictimObject = gate, Damage = 60 });
        var boulder = red.Battle.Release(red[2], 0, engine: catapult);
        await loop.Pause(0.2);
        red.Battle.Claim(new Hit<Puppet> { Kind = HitKind.Area, Shot = boulder, Victim = red[13], Impact = new Point3(4, 0, 0), Damage = 80 });
        await loop.Until(() => red.Hits.Any(hit => hit.Claim == claim && hit.HealthLeft == 440) && blue[13].Health == 20);
        Check.Equal(440, blue.Battle.Seat.GetObjects()[0].Health);
        blue.Battle.RemoveObject(gate);

        // What is said of somebody else's agent is ignored.
        Check.That(red.Battle.Release(red[11], 1) is null && red.Battle.Claim(new Hit<Puppet> { Attacker = red[11], Victim = red[1] }) is null);
        var fled = blue[13];
        blue.Battle.Rout(fled);
        await loop.Until(() => removed.Count == 1 && fled.Fate == Fate.Routed && red.Picture.SequenceEqual(blue.Picture));
        blue.Battle.Surrender();
        await loop.Until(() => red.Battle.Seat.Ending?.Result?.Reason == Reasons.Surrender);
        Check.Equal(1, red.Battle.Seat.Ending!.Result!.Parties.SelectMany(party => party.Troops).Sum(troop => troop.Routed));
        Check.Equal(2, red.Refusals.Count + blue.Refusals.Count, "the refusals");
    });

    [Peer]
    private static void RefusalsAndCorrections(string[] joins) => Run(joins, async loop =>
    {
        var (red, blue) = await loop.Duel(await loop.Connect("Ira"), [Puppet.Man(1)], await loop.Connect("Bo"), [Puppet.Man(11, 50)]);
        await loop.Pause(0.3);
        float farthestM = 0;
        loop.Step = () => farthestM = Math.Max(farthestM, blue[1].Pose.Position.X);
        red[1].Pose.Position = new Point3(1000, 0, 0);
        await loop.Until(() => red.Refusals.Count > 0);
        Check.Equal((Reasons.TooFast, 0f), (red.Refusals[0].Reason, red[1].Pose.Position.X));
        red[1].Pose.Position = new Point3(1, 0, 0);
        await loop.Until(() => blue[1].Pose.Position.X == 1);
        Check.That(farthestM < 20 && red.Refusals.Count == 1, "one correction, and no jump seen");

        red.Battle.Swing(red[1], 0);
        var claim = red.Battle.Claim(new Hit<Puppet> { Attacker = red[1], Victim = red[11], Damage = 10 });
        await loop.Until(() => red.Refusals.Count == 2);
        Check.That(red.Refusals[1] is { Reason: Reasons.OutOfReach, Value: > 40, IsBlameless: false } && red.Refusals[1].Claim == claim);

        red[1].Pose.Yaw = float.NaN;
        await loop.Pause(0.3);
        Check.Same([Reasons.BadPose], red.Refusals.Skip(2).Select(refusal => refusal.Reason));

        // An agent may be withdrawn before the server has numbered it.
        var wave = red.Enlist([Puppet.Man(2), Puppet.Man(3), Puppet.Man(4, 1e5f)], Side.Attackers);
        var fielded = red.Battle.ReinforceAsync(wave);
        red.Battle.Withdraw(wave[0]);
        Check.Throws<ArgumentException>(() => red.Battle.ReinforceAsync(wave));
        await fielded;
        await loop.Until(() => wave[0].Fate == Fate.Withdrawn && blue.Has(3) && !blue.Has(2));
        Check.That(red.Refusals.Last().Reason == Reasons.OutOfBounds && !red.Has(4));
        await Refused(Reasons.NotOwner, red.Battle.ReinforceAsync(red.Enlist([Puppet.Man(5)], Side.Defenders), party: await blue.Battle.Entered));
        Check.That(!red.Has(5));
    });

    [Peer]
    private static void Breaks(string[] joins) => Run(joins, async loop =>
    {
        var (ira, bo) = (await loop.Connect("Ira", fragile: true), await loop.Connect("Bo"));
        var (red, blue) = await loop.Duel(ira, [Puppet.Man(1), Puppet.Man(2), Puppet.Man(3)], bo, [Puppet.Man(11, 1)]);
        var (seat, breaks, news) = (red.Battle.Seat, 0, Record<bool>(heard => ira.Reconnected += heard));
        seat.Interrupted += () => breaks++;
        await ira.SubscribeAsync("lobby/players");

        Thread.Sleep(4000); // twice the timeout
        await ira.GetPlayersAsync();
        Check.That(breaks == 0 && news.Count == 0, "staying connected while the game stands still");

        var modMessages = Record<ModMessage>(heard => seat.MessageReceived += heard);
        Ask("cut");
        red.Battle.Swing(red[1], 0);
        var lost = red.Battle.Claim(new Hit<Puppet> { Attacker = red[1], Victim = red[11], Damage = 10 });
        await Refused(Reasons.Interrupted, ira.GetPlayersAsync());
        await loop.Until(() => breaks == 1 && red.Refusals.Any(refusal => refusal.Claim == lost && refusal.Reason == Reasons.Interrupted));
        var wave = red.Battle.ReinforceAsync(red.Enlist([Puppet.Man(4)], Side.Attackers));
        red.Battle.Withdraw(red[3]);
        red.Battle.SetStance(red[1], red[1].Stance = new Stance { MainHand = 1 });
        Check.That(!seat.Send("chat", []) && blue.Battle.Send("target", [], [blue[1]]));
        foreach (var (tag, damage) in new[] { (1u, 40), (2u, 100) })
        {
            blue.Battle.Swing(blue[11], 0);
            blue.Battle.Claim(new Hit<Puppet> { Attacker = blue[11], Victim = blue[tag], Damage = damage });
        }
        await loop.Connect("Cy");
        await loop.Until(() => !blue.Has(2));
        Ask("mend");
        await wave;
        await loop.Until(() => red.Puppets.Count == 3 && red.Picture.SequenceEqual(blue.Picture) && modMessages.Count > 0 && ira.GetEntries("lobby").Count == 3);
        Check.That(red[1] is { Health: 60, IsOwn: true, Stance.MainHand: 1 } && red[11].Health == 100 && modMessages.Single().GetAgents<Puppet>()[0] == red[1]);
        Check.Same([false], news);
        red[1].Pose.Position = new Point3(-1, 0, 0);
        await loop.Until(() => blue[1].Pose.Position.X == -1);

        // A result that came during a break is not lost.
        Ask("cut");
        blue.Battle.Retreat();
        await loop.Until(() => breaks == 2 && blue.Battle.Seat.Ending is not null);
        Ask("mend");
        await loop.Until(() => seat.Ending is not null);
        Check.Equal(Side.Attackers, seat.Ending!.Result?.Winner);
    });

    [Peer]
    private static void AStoppedServerBeginsANewGame(string[] joins) => Run(joins, async loop =>
    {
        var (ira, bo) = (await loop.Connect("Ira", fragile: true, lobby: "camp"), await loop.Connect("Bo", lobby: "camp"));
        var (red, blue) = await loop.Duel(ira, [Puppet.Man(1)], bo, [Puppet.Man(11)]);
        var (news, ends) = (Record<bool>(heard => ira.Reconnected += heard), Record<BattleSyncException>(heard => bo.Disconnected += heard));
        Ask("cut");
        Ask("restart");
        Ask("mend");
        await loop.Until(() => news.Count > 0 && ends.Count > 0 && red.Battle.Seat.Ending is not null && blue.Battle.Seat.Ending is not null);
        Check.Equal((true, Reasons.NewGame, Reasons.Shutdown), (news[0], red.Battle.Seat.Ending!.Error?.Reason, ends[0].Reason));
        Check.That(ira.Lobby.Code == "camp" && ira.IsOwner && (await ira.GetPlayersAsync()).Count == 1);
    });

    [Peer]
    private static void LastWordsBeforeClosing(string[] joins) => Run(joins, async loop =>
    {
        var ira = await loop.Connect("Ira");
        var (red, blue) = await loop.Duel(ira, [Puppet.Man(1)], await loop.Connect("Bo"), [Puppet.Man(11, 1)]);
        Check.That(red.Battle.Seat.Send("diary", new byte[16_000]), "delaying what follows by some ticks");
        red.Battle.Surrender();
        var closed = ira.CloseAsync();
        await loop.Until(() => closed.IsCompleted && blue.Battle.Seat.Ending is not null);
        Check.Equal(Reasons.Surrender, blue.Battle.Seat.Ending!.Result?.Reason);
    });

#if NET
    [Peer]
    private static void MovementAndStancesAllocateNothing(string[] joins) => Run(joins, async loop =>
    {
        var (red, blue) = await loop.Duel(await loop.Connect("Ira"), Drill.Army(1, 0, 250), await loop.Connect("Bo"), Drill.Army(2, 0, 250));
        Puppet[] own = [.. red.Puppets.Concat(blue.Puppets).Where(puppet => puppet.IsOwn)];
        double lastS = Drill.NowS, roundFromS = lastS;
        long roundFromBytes = 0, allocatedBytes = -1;
        loop.Step = () =>
        {
            double nowS = Drill.NowS;
            foreach (var puppet in own)
            {
                Drill.Move(puppet, nowS, nowS - lastS);
                Drill.Animate(puppet, nowS);
                (puppet.Side == Side.Attackers ? red : blue).Battle.SetStance(puppet, puppet.Stance);
            }
            if ((lastS = nowS) - roundFromS > 2)
            {
                long bytes = GC.GetTotalAllocatedBytes(precise: true);
                (allocatedBytes, roundFromBytes, roundFromS) = (bytes - roundFromBytes, bytes, nowS);
            }
        };
        await loop.Until(() => allocatedBytes == 0); // on any thread, in two whole seconds
        Check.That(blue[10_005].Pose.Position.DistanceTo(red[10_005].Pose.Position) < 12 && red.Refusals.Count == 0, "moving all the while");
        Check.That(red.StanceChanges > 500 && blue.StanceChanges > 500, "changing stance all the while");
    });
#endif
}
