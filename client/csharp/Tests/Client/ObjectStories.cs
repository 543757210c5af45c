using BattleSync.Tests.Game;
using static BattleSync.Tests.Game.GameLoop;

namespace BattleSync.Tests.Client;

/// <summary>Engines and ships, against the real server.</summary>
internal static class ObjectStories
{
    [Peer]
    private static void MenKeepTheirSpotsOnAMovingDeck(string[] joins) => Run(joins, async loop =>
    {
        var ira = await loop.Connect("Ira");
        var seats = await loop.Encounter(ira, await loop.Connect("Bo"));
        var (sailor, passenger, spot) = (Puppet.Man(1), Puppet.Man(2, 8, 2), new Point3(8, 2, 0));
        var (captain, guest) = (PuppetGame.Enter(new Seafarer(), seats[0], sailor), PuppetGame.Enter(new Seafarer(), seats[1], passenger));
        var ship = new SceneObject(new ObjectId(5)) { RadiusM = 20, Carries = true };
        loop.Play(captain).Battle.PutObject(ship);
        loop.Play(guest);
        await loop.Until(() => guest.Ship is not null && guest.Has(1) && captain.Has(2));
        var leader = seats[0].Stage.LeaderOf(Side.Defenders) == ira.Id ? captain : guest;
        await leader.Battle.FieldLordAsync("derthert", Side.Defenders, leader.Enlist([Puppet.Man(3, -90)], Side.Defenders));
        captain.Battle.Ready();
        guest.Battle.Ready();
        await loop.Until(() => seats.All(seat => seat.Stage.Phase == Phase.Fighting));

        var (fromS, sailedS, worstM) = (Drill.NowS, 0f, 0f);
        guest.ShipShown = () => passenger.Pose = guest.Ship!.Value.ToScene(new Pose { Position = spot }) with { Deck = ship.Id };
        guest.ShipShown();
        loop.Step = () =>
        {
            if (sailedS > 1) // by then each has been seen to step aboard
            {
                worstM = Math.Max(worstM, ship.Pose.ToLocal(captain[2].Pose.Position).DistanceTo(spot));
                worstM = Math.Max(worstM, Math.Abs(guest.Ship!.Value.ToLocal(guest[1].Pose.Position).Y));
            }
            sailedS = (float)(Drill.NowS - fromS);
            ship.Pose = new ObjectPose(new Point3(7 * sailedS, 0, 0), Yaw: 0.1f * sailedS, Roll: 0.1f * (float)Math.Sin(sailedS));
            sailor.Pose = ship.Pose.ToScene(new Pose { Position = new Point3(Math.Min(6 * sailedS, 18), 0, 0) }) with { Deck = ship.Id }; // 13 m/s in the scene
            captain.Battle.PutObject(ship);
        };
        await loop.Until(() => sailedS > 3);
        guest.Battle.DropWeapon(passenger, 0, new Drop(passenger.Pose.Position));
        await loop.Until(() => sailedS > 5 && captain.Drops.Count == 1);
        Check.That(worstM is > 0 and < 0.2f, $"keeping them within 0.2 m of their spots, not {worstM} m,");
        Check.That(guest.Ship!.Value.Position.X > 25 && guest[1].Pose.Deck == ship.Id, "showing the voyage");
        var dropped = seats[0].GetDrops().Single();
        Check.That(dropped.Deck == ship.Id && ship.Pose.ToLocal(dropped.Position).DistanceTo(spot) < 4, "carrying the sword along");
        Check.Same([], captain.Refusals.Concat(guest.Refusals));
    });

    [Peer]
    private static void EnginesAreWorkedAndAGateKeepsItsDamage(string[] joins) => Run(joins, async loop =>
    {
        var (ira, bo) = (await loop.Connect("Ira"), await loop.Connect("Bo"));
        var (red, blue) = await loop.Duel(ira, [Puppet.Man(1)], bo, [Puppet.Man(11, 1)]);
        var gate = new SceneObject(new ObjectId(1)) { Position = new Point3(3, 0, 0), RadiusM = 2, MaxHealth = 1000, Health = 400 };
        var ram = new SceneObject(new ObjectId(2)) { RadiusM = 3, Weapon = new Weapon { MaxDamage = 300 } };
        SceneObject[] engines = [.. Enumerable.Range(3, 4).Select(id => new SceneObject(new ObjectId((uint)id)))];
        var (heardByRed, frames) = (Record<SceneObject>(heard => red.Battle.Seat.ObjectChanged += heard), 0);
        blue.Battle.PutObject(gate);
        blue.Battle.PutObject(ram);
        loop.Step = () =>
        {
            frames++;
            foreach (var engine in engines)
            {
                (engine.Pose, engine.State) = (new ObjectPose(new Point3(frames / 64f, 9, 0), Yaw: frames / 100f), [(byte)frames]);
                blue.Battle.PutObject(engine);
            }
        };
        await loop.Until(() => frames > 200);
        gate.State = [1];
        blue.Battle.PutObject(gate);
        loop.Step = null;
        await loop.Until(() => engines.Append(gate).All(put => heardByRed.LastOrDefault(heard => heard.Id == put.Id) is { } last &&
            last.State.SequenceEqual(put.State) && last.Position == put.Position && Math.Abs(last.Pose.Yaw - put.Pose.Yaw) < 0.01));
        Check.Equal(400, red.Battle.Seat.GetObjects()[0].Health);
        Check.Same([], blue.Refusals);

        red.Battle.Work(red[1], ram.Id);
        blue.Battle.Work(blue[11], ram.Id);
        await loop.Until(() => red.Refusals.Count + blue.Refusals.Count == 1 && red.Battle.Seat.GetObjects()[1].IsWorked);
        var (winner, loser, winnerId) = red.Refusals.Count == 0 ? (red, blue, ira.Id) : (blue, red, bo.Id);
        Check.That(loser.Refusals[0].Reason == Reasons.Taken && loser.Refusals[0].SceneObject == ram.Id && red.Battle.Seat.GetObjects()[1].Owner == winnerId, "one winner");
        var crew = winner.Puppets.Single(puppet => puppet.IsOwn);
        winner.Battle.Swing(crew, ram.Id);
        winner.Battle.Claim(new Hit<Puppet> { Attacker = crew, Engine = ram.Id, VictimObject = gate.Id, Damage = 250 });
        await loop.Until(() => loser.Hits.Count == 1 && loser.Actions.Count == 1);
        Check.That(loser.Hits[0].HealthLeft == 150 && loser.Actions[0].Action.Engine == ram.Id, "the ram's blow");
        winner.Battle.StopWork(ram.Id);
        await loop.Until(() => loser.Battle.Seat.GetObjects()[1] is { IsWorked: false } idle && idle.Owner == bo.Id);

        heardByRed.Clear();
        red.Battle.Work(red[1], ram.Id);
        red.Battle.RemoveObject(ram.Id); // it is refused after the claim has been granted
        await loop.Until(() => heardByRed.Any(heard => heard.Id == ram.Id && heard.IsAcquired));

        blue.Battle.Surrender();
        await loop.Until(() => red.Battle.Seat.Ending is not null);
        Check.Same([new ObjectHealth(gate.Id, 150, 1000)], red.Battle.Seat.Ending!.Result!.Objects);
    });

    /// <summary>Is a game with one ship, which it moves when it is told to.</summary>
    private sealed class Seafarer : PuppetGame
    {
        public ObjectPose? Ship { get; private set; }

        public Action? ShipShown { get; set; }

        public override void ShowObject(ObjectId id, in ObjectPose pose)
        {
            Ship = pose;
            ShipShown?.Invoke();
        }
    }
}
