package demo

import (
	"slices"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
)

// How the armies fight. These set the length of a battle.
const (
	swingEveryS, volleyEveryS      = 1.6, 4
	swingHitShare, arrowHitShare   = 0.27, 0.25
	swingDamage, lanceDamage       = 14, 30
	arrowDamage, trampleDamage     = 12, 8
	leastChargeMPerS, cheatsEveryS = 5, 6

	weaponReachM, chargeReachM = 3, 2
	bowRangeM, arrowMPerS      = 120, 70
	woundedShare               = 0.3
)

// arrow is one that will hit.
type arrow struct {
	shot     client.Shot
	target   *sighting
	landsAtS float64
}

func (b *bot) strike() {
	for _, s := range b.own {
		foe := s.foe
		if !s.gone && foe != nil && !foe.gone && s.readyAtS <= b.sinceS() {
			if restS := b.attack(s, foe); restS > 0 {
				s.readyAtS = b.sinceS() + restS*standin.Between(b.random, 0.7, 1.3)
			}
		}
	}
	b.arrows = slices.DeleteFunc(b.arrows, func(a arrow) bool {
		if a.landsAtS <= b.nowS && !a.target.gone {
			b.hit(0, a.target, b.wound(client.Hit{Kind: client.Missile, Shot: a.shot}, arrowDamage))
		}
		return a.landsAtS <= b.nowS
	})
}

// attack returns how long the soldier then rests, or 0 if the foe is too far.
func (b *bot) attack(s *soldier, foe *sighting) (restS float64) {
	distanceM := s.Pose.Position.Distance(foe.at)
	switch {
	case s.Kind == client.Horse:
		if distanceM > chargeReachM || s.Drive[0] < leastChargeMPerS || s.isLoose() {
			return 0
		}
		b.hit(s.index, foe, b.wound(client.Hit{Kind: client.Charge}, trampleDamage))
	case s.isArcher():
		if distanceM > bowRangeM {
			return 0
		}
		if shot := b.act(s, client.Release); shot != 0 && b.random.Float64() < arrowHitShare {
			b.arrows = append(b.arrows, arrow{shot, foe, b.nowS + distanceM/arrowMPerS})
		}
		return volleyEveryS
	case distanceM > weaponReachM:
		return 0
	case s.mount != nil:
		b.act(s, client.Swing)
		b.hit(s.index, foe, b.wound(client.Hit{}, lanceDamage))
	default:
		b.act(s, client.Swing)
		if b.random.Float64() < swingHitShare {
			b.hit(s.index, foe, b.wound(client.Hit{}, swingDamage))
		}
	}
	return swingEveryS
}

func (b *bot) wound(hit client.Hit, usualDamage float64) client.Hit {
	random := b.random
	hit.Damage, hit.Wounds = int(usualDamage*standin.Between(random, 0.5, 1.5)), random.Float64() < woundedShare
	return hit
}

// cheat has the bot's captain, while he stands, by turns leap aside, strike from afar and strike too hard.
func (b *bot) cheat() {
	const leapM, tooFarM = 25, 20
	captain := b.game.Bodies[0]
	if captain.gone || b.sinceS() < cheatsEveryS*(float64(b.cheats)+0.5) {
		return
	}
	b.cheats++
	at, damage := &captain.Pose.Position, weaponMaxDamage
	victim := slices.IndexFunc(b.foes, func(foe *sighting) bool { return at.Distance(foe.at) > tooFarM })
	switch {
	case b.cheats%2 == 1 && at.X > 0:
		at.X -= leapM
	case b.cheats%2 == 1:
		at.X += leapM
	case victim >= 0:
		if b.cheats%4 == 0 {
			damage *= 10
		}
		b.act(captain, client.Swing)
		b.hit(captain.index, b.foes[victim], client.Hit{Damage: damage})
	}
}

func (b *bot) act(s *soldier, kind client.ActionKind) client.Shot {
	shot, err := b.game.Act(client.Action{Agent: s.index, Kind: kind})
	b.fail(err)
	return shot
}

func (b *bot) hit(attacker client.Index, victim *sighting, hit client.Hit) {
	hit.Attacker, hit.Victim = attacker, victim.index
	_, err := b.game.Hit(hit)
	b.fail(err)
}
