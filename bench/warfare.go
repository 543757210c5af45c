package bench

import (
	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
)

// Fighting as the game does. It has the reference battle's hits, and rates are for its 2,000 agents.
const (
	warfareActionsPerS = 550
	harmPerS           = 5
	regripsPerS        = 10
	// fallenShare of the agents fall between the clash and the end.
	fallenShare = 0.38
	clashS      = 6
	heroHealth  = 5000

	// Of melee hits, so many of a rider's are with a couched lance, and so many of a footman's each of kicks and bashes.
	couchedShare, unarmedShare = 0.5, 0.06
	kickReachM                 = 2
)

// warfare is the part of a script that the field battle, the siege and the naval battle share.
type warfare struct {
	// melee shares out the agents, and keeps what each army owes.
	*melee
	crowd crowd
	// timeS is how long the armies have been under way, in the battle time of the bot whose frame it is.
	timeS float64
	// floorM is the height at which a missile stops.
	floorM func(x, y float64) float64
}

// beginFrame returns the time that a bot's game steps by. After a stall of the machine it loses time, as the engine does.
func (w *warfare) beginFrame(b *bot, elapsedS float64) (stepS float64) {
	w.timeS = b.battleS() - w.fight.fightBeganS
	w.crowd.update(w.fight)
	return min(elapsedS, longestStepS)
}

func (w *warfare) battle(b *bot, elapsedS float64) {
	f, a := w.fight, &w.armies[b.seat]
	// The rates hold for the whole battle, so the survivors fight harder.
	owing := dues{b, float64(a.agents()) / referenceAgents, elapsedS}
	acted := func(s *soldier, did bool) bool {
		if did {
			s.press.lastActedS = f.nowS
		}
		return did
	}
	if hero := b.hero(); hero != nil && hero.fielded && hero.body.readyAtS <= b.battleS() && acted(hero, w.strike(b, hero, weaponReachM)) {
		hero.body.readyAtS = b.battleS() + actionCooldownS
		a.melee--
	}
	owing.pay(&a.melee, meleePerS, func(s *soldier) bool { return s.press.foe != nil && acted(s, w.strike(b, s, weaponReachM)) })
	owing.pay(&a.missiles, missilesPerS, func(s *soldier) bool { return s.isArcher() && acted(s, w.shoot(b, s)) })
	owing.pay(&a.charges, chargesPerS, func(s *soldier) bool { return s.Kind == client.Horse && w.strike(b, s, chargeReachM) })
	owing.pay(&a.harm, harmPerS, func(s *soldier) bool { return s.Kind == client.Foot && w.burn(b, s) })
	owing.pay(&a.regrips, regripsPerS, func(s *soldier) bool { return s.Kind == client.Foot && b.regrip(s) })
	// Until the lines meet, the men brandish their weapons.
	idleActionsPerS := float64(warfareActionsPerS - missilesPerS)
	if w.timeS > clashS {
		idleActionsPerS -= meleePerS
		owing.add(&a.kills, fallenShare*referenceAgents/max(f.options.Duration.Seconds()-clashS, referenceDuration.Seconds()))
		owing.pay(&a.swings, meleePerS, func(s *soldier) bool { return s.fights(f.nowS) && acted(s, w.animateSwing(b, s)) })
	}
	owing.pay(&a.actions, idleActionsPerS, func(s *soldier) bool { return s.Kind == client.Foot && acted(s, w.miss(b, s)) })
	w.flyMissiles(b, min(elapsedS, longestStepS))
}

// animateSwing has no claim to follow it: a mod learns of a blow only when it lands.
func (w *warfare) animateSwing(b *bot, s *soldier) bool {
	b.act(s, client.Action{Kind: client.Swing})
	return true
}

// miss is an action that is meant to hit nobody.
func (w *warfare) miss(b *bot, s *soldier) bool {
	switch {
	case w.fight.random.IntN(2) == 0:
		b.act(s, client.Action{Kind: client.Block})
	case s.isArcher():
		w.shootWide(b, s)
	default:
		w.animateSwing(b, s)
	}
	return true
}

// strike claims a man's blow on the nearest foe, or a horse's running him down, if he is shown within reach.
func (w *warfare) strike(b *bot, s *soldier, reachM float64) bool {
	foe := b.sightingOf(w.crowd.nearestFoe(s, reachM))
	if foe == nil {
		return false
	}
	distanceM := b.lookAt(foe, s)
	if distanceM > reachM {
		return false
	}
	hit, draw := client.Hit{WithWeapon: true}, w.fight.random.Float64()
	isClose := s.mount == nil && distanceM < kickReachM
	switch {
	case s.Kind == client.Horse:
		hit = client.Hit{Kind: client.Charge}
	case s.mount != nil && draw < couchedShare:
		hit.Kind, hit.Weapon = client.Passive, spareSlot
	case isClose && draw < unarmedShare:
		hit = client.Hit{Kind: client.Unarmed}
	case isClose && draw < 2*unarmedShare:
		hit.Weapon = shieldSlot
		w.fight.tally.deeds[bash]++
	}
	if hit.Kind == client.Unarmed || hit.Weapon == shieldSlot {
		hit.Damage = w.lightDamage()
	} else {
		hit = w.wound(b, foe, hit)
	}
	b.hit(s, foe, w.withEffect(hit, foe.soldier, standin.Way(s.Pose.Position, foe.pose.Position)))
	return true
}

// burn has a man tread on something that is alight.
func (w *warfare) burn(b *bot, s *soldier) bool {
	w.harm(b, s, w.lightDamage())
	return true
}

func (w *warfare) harm(b *bot, s *soldier, damage int) {
	self := &sighting{soldier: s, index: s.index}
	b.hit(s, self, w.withEffect(client.Hit{Kind: client.Surroundings, Damage: damage}, s, client.Vec3{Z: 1}))
}

// concede has the defenders rout.
func (w *warfare) concede(b *bot) {
	var fled []client.Index
	for _, s := range b.soldiers {
		if !s.gone && s.party.side == client.Defenders {
			fled = append(fled, s.index)
		}
	}
	if len(fled) > 0 {
		w.fight.fail(b.game.Rout(fled...))
	}
}

func (*warfare) ending() client.Reason { return "defeat" }
