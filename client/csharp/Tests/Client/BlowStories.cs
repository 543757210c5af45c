using BattleSync.Tests.Game;
using static BattleSync.Tests.Game.GameLoop;

namespace BattleSync.Tests.Client;

/// <summary>The engine's blows and missiles, against the real server.</summary>
internal static class BlowStories
{
    /// <summary>It makes only the calls of version 1.</summary>
    [Peer]
    private static void AnOlderModsBlowsAllCount(string[] joins) => Run(joins, async loop =>
    {
        const int shieldSlot = 2;
        Puppet[] men = [.. Enumerable.Range(1, 6).Select(tag => Puppet.Man((uint)tag))];
        var (horse, knight) = (Puppet.Horse(14, 1, 1), Puppet.Man(15, 1, 1));
        knight.Mount = horse;
        Array.Clear(men[1].Weapons, 0, men[1].Weapons.Length);
        var (red, blue) = await loop.Duel(await loop.Connect("Ira"), men, await loop.Connect("Bo"), [Puppet.Man(11, 2), Puppet.Man(12, 3), Puppet.Man(13, 4), horse, knight]);

        red.Battle.Swing(red[1], 0); // a lance is lowered
        foreach (var (tag, slot) in new[] { (2u, 0), (3u, -1), (4u, shieldSlot) }) // a punch, a kick and a bash
        {
            red.Battle.Swing(red[tag], slot);
            red.Battle.Claim(new Hit<Puppet> { Attacker = red[tag], Victim = red[11], Damage = 5 });
        }
        var bolt = red.Battle.Release(red[5], 1);
        await loop.Pause(0.2);
        red.Battle.Claim(new Hit<Puppet> { Kind = HitKind.Missile, Shot = bolt, Victim = red[11], Damage = 30, ShieldSlot = shieldSlot });
        for (uint tag = 11; tag <= 13; tag++)
        {
            red.Battle.Claim(new Hit<Puppet> { Kind = HitKind.Missile, Shot = bolt, Victim = red[tag], Damage = 10 });
        }
        red.Battle.Claim(new Hit<Puppet> { Kind = HitKind.Fall, Attacker = red[6], Victim = red[6], Damage = 7 }); // he burns
        await loop.Pause(4);
        red.Battle.Claim(new Hit<Puppet> { Attacker = red[1], Victim = red[15], Damage = 90 });
        red.Battle.Dismount(red[15]);

        await loop.Until(() => knight.Mount is null && red.Picture.SequenceEqual(blue.Picture));
        Check.Same([75, 90, 90, 10, 93], new uint[] { 11, 12, 13, 15, 6 }.Select(tag => blue[tag].Health));
        Check.Equal(170, blue[11].Weapons[shieldSlot].ShieldHealth);
        Check.That(blue.Actions.Single(acted => acted.Agent.Tag == 3).Action.IsUnarmed, "showing a kick");
        Check.Same([], red.Refusals.Concat(blue.Refusals));
    });

    [Peer]
    private static void AHitCarriesItsEffectAndItsKiller(string[] joins) => Run(joins, async loop =>
    {
        var (horse, knight, footman) = (Puppet.Horse(11, 1, 1), Puppet.Man(12, 1, 1), Puppet.Man(13, 1));
        knight.Mount = horse;
        var (red, blue) = await loop.Duel(await loop.Connect("Ira"), [Puppet.Man(1), Puppet.Man(2)], await loop.Connect("Bo"), [horse, knight, footman]);
        var effect = new HitEffect { Direction = new Point3(0, 2, 0), BodyPart = 3, DamageType = 2, Data = ulong.MaxValue - 1, KnocksBack = true, Unhorses = true };
        red.Battle.Claim(new Hit<Puppet> { Kind = HitKind.Passive, Attacker = red[1], Slot = 0, Victim = red[12], Damage = 60, Effect = effect });
        await loop.Until(() => knight.Mount is null && red[12].Mount is null);
        var shown = blue.Hits.Single();
        Check.That(shown is { Kind: HitKind.Passive, HealthLeft: 40 } && shown.Effect.Direction.DistanceTo(new Point3(0, 1, 0)) < 0.02, "the hit");
        Check.Equal(effect, shown.Effect with { Direction = effect.Direction });
        knight.Pose.Position = new Point3(1, 2, 0);
        await loop.Until(() => red[12].Pose.Position.Y == 2);

        blue.Battle.Claim(new Hit<Puppet> { Kind = HitKind.Surroundings, Victim = footman, Damage = 60 });
        await loop.Until(() => red[13].Health == 40);
        red.Battle.Claim(new Hit<Puppet> { Kind = HitKind.Unarmed, Attacker = red[2], Victim = red[13], Damage = 40, Effect = new HitEffect { KnocksDown = true } });
        await loop.Until(() => footman.Fate is not null);
        Check.That(footman.FelledBy is { Kind: HitKind.Unarmed, Damage: 40, Effect.KnocksDown: true } && footman.FelledBy.Killer == blue[2], "the killing blow");
        Check.Same([], red.Refusals.Concat(blue.Refusals));

        red.Battle.Claim(new Hit<Puppet> { Kind = HitKind.Unarmed, Attacker = red[2], Victim = red[12], Damage = 51 });
        await loop.Until(() => red.Refusals.Count == 1);
        Check.That(red.Refusals[0] is { Reason: Reasons.OverDamage, Value: 51, Limit: 50 });
    });

    [Peer]
    private static void BadValuesAreRefusedAndThrowNothing(string[] joins) => Run(joins, async loop =>
    {
        var (red, blue) = await loop.Duel(await loop.Connect("Ira"), [Puppet.Man(1)], await loop.Connect("Bo"), [Puppet.Man(11, 1)]);
        var nowhere = new Point3(float.NaN, 0, 0);
        foreach (var agent in new[] { red[11], red[1] }) // what is said of another's is ignored
        {
            red.Battle.Release(agent, 1, default, nowhere);
            red.Battle.Claim(new Hit<Puppet> { Attacker = agent, Victim = red[11], Damage = -3 });
            red.Battle.Claim(new Hit<Puppet> { Attacker = agent, Victim = red[11], Effect = new HitEffect { Direction = nowhere } });
            red.Battle.Equip(agent, 9, default);
            red.Battle.SetStance(agent, new Stance { MainHand = 7 });
            red.Battle.Release(agent, 300);
        }
        red.Battle.SetTimeScale(-2);
        await loop.Until(() => red.Refusals.Count == 7);
        string[] expected =
        [
            "Action by Foot (tag 1) refused: bad_pose", "Hit by Foot (tag 1) on Foot (tag 11) refused: malformed (-3, limit 0)",
            "Hit by Foot (tag 1) on Foot (tag 11) refused: bad_pose", "Equip by Foot (tag 1) refused: malformed (9, limit 4)",
            "Stance by Foot (tag 1) refused: malformed (7, limit 4)", "TimeScale refused: malformed (-2, limit 0)",
        ];
        Check.Same(expected, red.Refusals.Take(6).Select(refusal => refusal.ToString()));
        Check.Equal(Reasons.NoWeapon, red.Refusals[6].Reason);
        Check.That(blue.Actions.Count == 0 && blue.Hits.Count == 0, "showing nothing");
    });

    [Peer]
    private static void AGuestThrowsAStoneFromAPile(string[] joins) => Run(joins, async loop =>
    {
        const int extraSlot = 4;
        var (red, blue) = await loop.Duel(await loop.Connect("Ira"), [Puppet.Man(1), Puppet.Man(2, 0, 1)], await loop.Connect("Bo"), [Puppet.Man(11, 12), Puppet.Man(12, 12, 1)]);
        var (guest, host) = red.Battle.Seat.IsHost ? (blue, red) : (red, blue);
        var (thrower, victim) = (guest.Puppets.First(puppet => puppet.IsOwn), guest.Puppets.First(puppet => !puppet.IsOwn));
        var (origin, velocity) = (thrower.Pose.Position with { Z = 1.5f }, new Point3(2 * (victim.Pose.Position.X - thrower.Pose.Position.X), 0, 2));

        guest.Battle.Equip(thrower, extraSlot, new Weapon { Item = 9, MaxDamage = 200, IsRanged = true, Ammo = 2, Usage = 1 });
        guest.Battle.SetStance(thrower, new Stance { MainHand = extraSlot });
        var thrown = guest.Battle.Release(thrower, extraSlot, origin, velocity);
        var wide = guest.Battle.Release(thrower, extraSlot, origin, new Point3(0, 24, 2));
        await loop.Pause(0.5);
        guest.Battle.Claim(new Hit<Puppet> { Kind = HitKind.Missile, Shot = thrown, Victim = victim, Damage = 60 });
        guest.Battle.Claim(new Hit<Puppet> { Kind = HitKind.Missile, Shot = wide, Victim = victim, Damage = 10 });

        await loop.Until(() => host.Actions.Count == 2 && guest.Refusals.Count == 1 && host[victim.Tag].Health == 40 && host[thrower.Tag].Stance.MainHand == extraSlot);
        var seen = host.Actions[0].Action;
        Check.That(seen.Origin.DistanceTo(origin) < 0.05 && seen.Velocity.DistanceTo(velocity) < 0.2, $"showing the flight from {seen.Origin} at {seen.Velocity}");
        Check.That(host[thrower.Tag].Weapons[extraSlot] is { Item: 9, Ammo: 0, Usage: 1 }, "spending both stones");
        Check.That(guest.Refusals[0] is { Reason: Reasons.OffFlight, Value: > 10 });
    });
}
