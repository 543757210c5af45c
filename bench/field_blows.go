package bench

import "github.com/battlesync/battlesync/client"

// The field battle's fighting. It has the reference battle's hits.
const (
	fieldActionsPerS = 550
	// fallenShare of the agents fall between the clash and the end.
	fallenShare = 0.38
	clashS      = 6
)

func (d *field) battle(b *bot, elapsedS float64) {
	f, a := d.fight, &d.armies[b.seat]
	// The rates hold for the whole battle, so the survivors fight harder.
	share := float64(a.men+2*a.horses) / referenceAgents
	owing := dues{b, share, elapsedS}
	if d.timeS > clashS {
		owing.add(&a.kills, fallenShare*referenceAgents/max(f.options.Duration.Seconds()-clashS, referenceDuration.Seconds()))
	}
	acted := func(s *soldier, did bool) bool {
		if did {
			s.press.lastActedS = f.nowS
		}
		return did
	}
	if hero := b.hero(); hero != nil && hero.fielded && hero.body.readyAtS <= f.nowS && acted(hero, d.strike(b, hero, weaponReachM)) {
		hero.body.readyAtS = f.nowS + actionCooldownS
		a.melee--
	}
	owing.pay(&a.melee, meleePerS, func(s *soldier) bool { return s.press.foe != nil && acted(s, d.strike(b, s, weaponReachM)) })
	owing.pay(&a.missiles, missilesPerS, func(s *soldier) bool { return s.isArcher() && acted(s, d.shoot(b, s)) })
	owing.pay(&a.charges, chargesPerS, func(s *soldier) bool { return s.Kind == client.Horse && d.strike(b, s, chargeReachM) })
	// Until the lines meet, the men brandish their weapons.
	idleActionsPerS := float64(fieldActionsPerS - missilesPerS)
	if d.timeS > clashS {
		idleActionsPerS -= meleePerS
	}
	owing.pay(&a.actions, idleActionsPerS, func(s *soldier) bool { return s.Kind == client.Foot && acted(s, d.miss(b, s)) })
	d.landArrows(b)
}

// strike has a man swing at the nearest foe, or a horse run him down, if he is shown within reach.
func (d *field) strike(b *bot, s *soldier, reachM float64) bool {
	foe := b.sightingOf(d.crowd.nearestFoe(s, reachM))
	if foe == nil || b.lookAt(foe, s) > reachM {
		return false
	}
	hit := client.Hit{Kind: client.Charge}
	if s.Kind == client.Foot {
		hit.Kind = client.Melee
		b.act(s, client.Swing)
	}
	b.hit(s, foe, d.wound(b, foe, hit))
	return true
}
