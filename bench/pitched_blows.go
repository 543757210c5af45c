package bench

import (
	"slices"

	"github.com/battlesync/battlesync/client"
)

// How the demo's armies fight. These set the length of a battle.
const (
	swingEveryS, volleyEveryS      = 1.6, 4
	swingHitShare, arrowHitShare   = 0.27, 0.25
	swingDamage, lanceDamage       = 14, 30
	arrowDamage, trampleDamage     = 12, 8
	leastChargeMPerS, cheatsEveryS = 5, 6
)

func (p *pitched) strike(b *bot) {
	f := p.fight
	for _, s := range b.soldiers {
		foe := p.parts[s.Tag].foe
		if !s.gone && foe != nil && !foe.soldier.gone && s.body.readyAtS <= p.sinceS() {
			if restS := p.attack(b, s, foe); restS > 0 {
				s.body.readyAtS = p.sinceS() + restS*between(f.random, 0.7, 1.3)
			}
		}
	}
	b.flying = slices.DeleteFunc(b.flying, func(arrow missile) bool {
		if arrow.landsAtS <= f.nowS && !arrow.target.soldier.gone {
			b.hit(arrow.archer, arrow.target, p.wound(client.Hit{Kind: client.Missile, Shot: arrow.shot}, arrowDamage))
		}
		return arrow.landsAtS <= f.nowS
	})
}

// attack returns how long the soldier then rests, or 0 if the foe is too far.
func (p *pitched) attack(b *bot, s *soldier, foe *sighting) (restS float64) {
	f, distanceM := p.fight, s.Pose.Position.Distance(foe.pose.Position)
	switch {
	case s.Kind == client.Horse:
		if distanceM > chargeReachM || s.body.drive[0] < leastChargeMPerS || p.isLoose(s) {
			return 0
		}
		b.hit(s, foe, p.wound(client.Hit{Kind: client.Charge}, trampleDamage))
	case s.isArcher():
		if distanceM > bowRangeM {
			return 0
		}
		if shot := b.act(s, client.Release); shot != 0 && f.random.Float64() < arrowHitShare {
			b.flying = append(b.flying, missile{s, shot, foe, f.nowS, f.nowS + distanceM/arrowMPerS})
		}
		return volleyEveryS
	case distanceM > weaponReachM:
		return 0
	case s.mount != nil:
		b.act(s, client.Swing)
		b.hit(s, foe, p.wound(client.Hit{}, lanceDamage))
	default:
		if b.act(s, client.Swing); f.random.Float64() < swingHitShare {
			b.hit(s, foe, p.wound(client.Hit{}, swingDamage))
		}
	}
	return swingEveryS
}

func (p *pitched) wound(hit client.Hit, usualDamage float64) client.Hit {
	random := p.fight.random
	hit.Damage, hit.Wounds = int(usualDamage*between(random, 0.5, 1.5)), random.Float64() < woundedShare
	return hit
}

func (p *pitched) cheater() *bot { return p.fight.bots[len(p.fight.bots)-1] }

// cheat has the bot's captain, while he stands, by turns leap aside, strike from afar and strike too hard.
func (p *pitched) cheat(b *bot) {
	const leapM, tooFarM = 25, 20
	captain := b.hero()
	if captain == nil || !captain.tool || captain.gone || p.sinceS() < cheatsEveryS*(float64(p.cheats)+0.5) {
		return
	}
	p.cheats++
	at, damage := &captain.Pose.Position, weaponMaxDamage
	victim := slices.IndexFunc(b.watched, func(seen *sighting) bool {
		s := seen.soldier
		return s.party.side != b.side && !s.gone && !s.spared && at.Distance(seen.pose.Position) > tooFarM
	})
	switch {
	case p.cheats%2 == 1 && at.X > 0:
		at.X -= leapM
	case p.cheats%2 == 1:
		at.X += leapM
	case victim >= 0:
		if p.cheats%4 == 0 {
			damage *= 10
		}
		b.act(captain, client.Swing)
		b.hit(captain, b.watched[victim], client.Hit{Damage: damage})
	}
}
