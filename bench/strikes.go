package bench

import (
	"slices"

	"github.com/battlesync/battlesync/client"
)

// The reference battle's fighting. Rates are for its 2,000 agents.
const (
	actionsPerS, deathsPerS              = 500, 5
	meleePerS, missilesPerS, chargesPerS = 140, 50, 10
	blockedShare, woundedShare           = 0.1, 0.3

	actionCooldownS            = 0.7
	weaponReachM, chargeReachM = 3, 2
	bowRangeM, arrowMPerS      = 120, 70
	waveEveryS                 = 0.5
	// triesPerDebt is how often a bot draws a soldier for something that it owes, before leaving it to the next frame.
	triesPerDebt = 12
)

// debts are what an army owes at those rates.
type debts struct{ melee, missiles, charges, actions, kills, swings, harm, regrips float64 }

// missile is an arrow that will hit.
type missile struct {
	archer              *soldier
	shot                client.Shot
	target              *sighting
	releasedS, landsAtS float64
}

// dues runs up one frame's debts for a bot's share of the battle, and pays them.
type dues struct {
	bot             *bot
	share, elapsedS float64
}

// add saves up no more than a second's worth, of what cannot be done for want of a ready man or a foe.
func (d dues) add(debt *float64, perS float64) {
	*debt = min(*debt+perS*d.share*d.elapsedS, 1+perS*d.share)
}

func (d dues) pay(debt *float64, perS float64, try func(*soldier) bool) {
	b, f := d.bot, d.bot.fight
	d.add(debt, perS)
	for tries := triesPerDebt * int(*debt); *debt >= 1 && tries > 0 && len(b.soldiers) > 0; tries-- {
		if s := b.soldiers[f.random.IntN(len(b.soldiers))]; s.fielded && !s.tool && s.body.readyAtS <= b.battleS() && try(s) {
			*debt--
			s.body.readyAtS = b.battleS() + actionCooldownS
		}
	}
}

func (m *melee) battle(b *bot, elapsedS float64) {
	f, a := m.fight, &m.armies[b.seat]
	owing := dues{b, float64(len(b.soldiers)) / referenceAgents, elapsedS}
	owing.add(&a.kills, deathsPerS)
	owing.pay(&a.melee, meleePerS, func(s *soldier) bool { return s.body.frontRank && m.swing(b, s) })
	owing.pay(&a.missiles, missilesPerS, func(s *soldier) bool { return s.isArcher() && m.shoot(b, s) })
	owing.pay(&a.charges, chargesPerS, func(s *soldier) bool { return s.Kind == client.Horse && m.charge(b, s) })
	owing.pay(&a.actions, actionsPerS-meleePerS-missilesPerS, func(s *soldier) bool { return s.Kind == client.Foot && m.miss(b, s) })
	m.landArrows(b)
	m.replaceFallen(b, b.party)
	if f.lord.owner == b {
		m.replaceFallen(b, f.lord)
	}
}

func (m *melee) landArrows(b *bot) {
	nowS := m.fight.nowS
	b.flying = slices.DeleteFunc(b.flying, func(arrow missile) bool {
		if arrow.landsAtS <= nowS && !arrow.target.gone {
			hit := m.wound(b, arrow.target, client.Hit{Kind: client.Missile, Shot: arrow.shot})
			b.hit(arrow.archer, arrow.target, hit).beganS = arrow.releasedS
		}
		return arrow.landsAtS <= nowS
	})
}

func (s *soldier) isArcher() bool { return s.Kind == client.Foot && s.Weapons[0].Ranged }

func (m *melee) swing(b *bot, s *soldier) bool {
	foe, distanceM := b.nearestFoe(s, true)
	if distanceM > weaponReachM {
		return false
	}
	b.act(s, client.Action{Kind: client.Swing})
	b.hit(s, foe, m.wound(b, foe, client.Hit{}))
	return true
}

func (m *melee) shoot(b *bot, s *soldier) bool {
	if len(b.watched) == 0 {
		return false
	}
	foe := b.watched[m.fight.random.IntN(len(b.watched))]
	distanceM := b.lookAgain(foe, s)
	if foe.soldier.party.side == s.party.side || foe.soldier.spared || distanceM > bowRangeM {
		return false
	}
	b.flying = append(b.flying, missile{s, b.act(s, client.Action{Kind: client.Release}), foe, m.fight.nowS, m.fight.nowS + distanceM/arrowMPerS})
	return true
}

func (m *melee) charge(b *bot, horse *soldier) bool {
	foe, distanceM := b.nearestFoe(horse, true)
	if distanceM > chargeReachM {
		return false
	}
	b.hit(horse, foe, m.wound(b, foe, client.Hit{Kind: client.Charge}))
	return true
}

// miss is an action that hits nobody.
func (m *melee) miss(b *bot, s *soldier) bool {
	kind := []client.ActionKind{client.Swing, client.Block}[m.fight.random.IntN(2)]
	if s.isArcher() && kind == client.Swing {
		kind = client.Release
	}
	b.act(s, client.Action{Kind: kind})
	return true
}

func (m *melee) lightDamage() int { return 2 + m.fight.random.IntN(2) }

// wound makes most hits light. Riders are kept alive, so that every horse stays ridden.
func (m *melee) wound(b *bot, foe *sighting, hit client.Hit) client.Hit {
	const riderHealthKept = 50
	a, random := &m.armies[b.seat], m.fight.random
	shown, alive := b.game.Agent(foe.index)
	hit.Damage, hit.Wounds = m.lightDamage(), random.Float64() < woundedShare
	switch {
	case !alive:
	case shown.Mounted && shown.Health < riderHealthKept:
		hit.Damage = 0
	case a.kills >= 1 && !shown.Mounted:
		hit.Damage = manHealth
		a.kills--
	case random.Float64() < blockedShare && shown.Weapons[shieldSlot].ShieldHealth > 0:
		hit.Blocked, hit.Shield = true, shieldSlot
	case shown.Health <= hit.Damage:
		a.kills--
	}
	return hit
}

func (m *melee) replaceFallen(b *bot, p *party) {
	if len(p.fallen) == 0 || m.fight.nowS-p.lastWaveS < waveEveryS {
		return
	}
	var wave []*soldier
	for _, s := range p.fallen {
		wave = append(wave, m.newMan(b, p, s.body.post, s.body.frontRank))
	}
	b.reinforce(p, wave, endlessReserves)
	p.fallen, p.lastWaveS = nil, m.fight.nowS
}
