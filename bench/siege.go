package bench

import (
	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
)

// The castle's wall runs east and west over level ground, with its face at y = 0 and its gate at x = 0. The attackers come from the south.
const (
	wallHeightM, wallThickM    = 8, 4
	wallMPerAgent, leastWallM  = 0.125, 48
	bowLineY, mangonelY        = -35, -50
	ladderFootY, towerAtWallY  = -3, -2.5
	crewHealth                 = 300
	stormSpreadM, courtyardM   = 8, 20
	towerHalfM, towerRearM     = 2, -3
	mostApproachM, engineMPerS = 15, 1
)

// siege is the script of an assault by ladders, towers and a ram. The first player of each side keeps its props.
type siege struct {
	warfare
	wallM float64
	// approachM is how far the ram and the towers roll. It takes them a quarter of a short battle.
	approachM              float64
	gate, ram              *prop
	ladders, towers, piles []*prop
	// engines are by side.
	engines [client.Defenders + 1][]*prop
	// uses says what its worker does with an engine, if anything, and reports whether he did.
	uses map[*prop]func(b *bot, worker *soldier) bool
}

func newSiege(f *fight) *siege {
	g := &siege{
		warfare: warfare{melee: newMelee(f), floorM: castleFloorM},
		wallM:   max(wallMPerAgent*float64(f.options.Agents), leastWallM), approachM: min(engineMPerS*f.options.Duration.Seconds()/4, mostApproachM),
		uses: map[*prop]func(*bot, *soldier) bool{},
	}
	g.build()
	return g
}

func castleFloorM(_, y float64) float64 {
	if y >= 0 && y <= wallThickM {
		return wallHeightM
	}
	return 0
}

// muster gives each engine of a side one man from each of its players.
func (g *siege) muster(b *bot) ([]*soldier, int) {
	engines := g.engines[b.side]
	roster := g.musterAtPosts(b, func(position, men int) (orders, bool) {
		switch {
		case position > 0 && position <= min(len(engines), men/2):
			engine := engines[position-1]
			return orders{legs: []leg{area{engine, -2, 2, -1.5, 1.5, 0}.post(g.fight.random)}, engine: engine}, false
		case b.side == client.Attackers:
			return g.orderAttacker(b, position)
		}
		return g.orderDefender(b, position)
	})
	for _, s := range roster {
		if s.orders.engine != nil {
			s.Health = crewHealth
		}
	}
	return roster, 0
}

// wallAt returns the top of the wall around a point of its length.
func wallAt(x, halfM float64) area {
	return area{nil, x - halfM, x + halfM, 0.5, wallThickM - 0.5, wallHeightM}
}

func courtyard() area {
	return area{nil, -courtyardM / 2, courtyardM / 2, wallThickM + 1, courtyardM, 0}
}

// orderAttacker puts the hero on a tower.
func (g *siege) orderAttacker(b *bot, position int) (o orders, archer bool) {
	random := g.fight.random
	tower, ladder := g.towers[(b.seat/2+position/10)%len(g.towers)], g.ladders[(b.seat/2+position/10)%len(g.ladders)]
	waitS := standin.Between(random, 0, g.fight.options.Duration.Seconds()/3)
	before := func(x float64) leg {
		return area{nil, x - stormSpreadM, x + stormSpreadM, -g.approachM - 18, -g.approachM - 8, 0}.post(random)
	}
	top := area{tower, -towerHalfM, towerHalfM, -towerHalfM, towerHalfM, wallHeightM}
	offTower := []leg{waypoint(nil, tower.Position.X, 0.5, wallHeightM, towerLeft), wallAt(tower.Position.X, stormSpreadM).post(random)}
	switch x := ladder.Position.X; position % 10 {
	case 0:
		o.legs = append([]leg{top.post(random).until(tower, waitS/10)}, offTower...)
	case 1:
		o.legs = append([]leg{before(tower.Position.X).until(tower, waitS), waypoint(tower, towerRearM, 0, 0, ""), waypoint(tower, 0, 0, wallHeightM, "")}, offTower...)
	case 2, 3, 4:
		o.legs = []leg{
			before(x).until(ladder, waitS), waypoint(nil, x, ladderFootY, 0, ""), waypoint(nil, x, 0, wallHeightM, ladderClimbed), wallAt(x, stormSpreadM).post(random),
		}
	case 5, 6:
		o.legs = []leg{before(0).until(g.gate, waitS/3), waypoint(nil, 0, -1, 0, ""), waypoint(nil, 0, wallThickM+1, 0, gatePassed), courtyard().post(random)}
	default:
		o.legs, archer = []leg{area{nil, -g.wallM / 2, g.wallM / 2, bowLineY - 5, bowLineY, 0}.post(random)}, true
	}
	return o, archer
}

// orderDefender puts the hero where a tower will come.
func (g *siege) orderDefender(b *bot, position int) (o orders, archer bool) {
	random, turn := g.fight.random, b.seat/2+position/10
	switch position % 10 {
	case 0, 1:
		o.legs = []leg{wallAt(g.towers[turn%len(g.towers)].Position.X, stormSpreadM).post(random)}
	case 2, 3:
		o.legs = []leg{wallAt(g.ladders[turn%len(g.ladders)].Position.X, stormSpreadM).post(random)}
	case 4:
		o.pile = g.piles[turn%len(g.piles)]
		o.legs = []leg{wallAt(o.pile.Position.X, stormSpreadM).post(random)}
	case 5, 6:
		o.legs = []leg{courtyard().post(random)}
	default:
		o.legs, archer = []leg{area{nil, -g.wallM / 2, g.wallM / 2, 0.3, 1, wallHeightM}.post(random)}, true
	}
	return o, archer
}

func (g *siege) move(b *bot, elapsedS float64) { g.march(b, elapsedS) }

func (g *siege) battle(b *bot, elapsedS float64) {
	for _, s := range b.soldiers {
		switch {
		case !s.fielded || !b.owns(s):
		case s.orders.engine != nil:
			g.crew(b, s, s.orders.engine)
		case s.orders.pile != nil && len(s.orders.legs) == 1 && s.body.readyAtS <= b.battleS():
			g.stone(b, s)
		}
	}
	g.warfare.battle(b, elapsedS)
}

// stone has a man fetch a stone from his pile, carry it to the wall's edge and throw it.
func (g *siege) stone(b *bot, s *soldier) {
	const pileReachM = 2
	pile := b.frameOf(s.orders.pile).Position
	switch {
	case len(s.Weapons) > extraSlot && s.Weapons[extraSlot].Ammo > 0:
		flight, aimed := g.aim(b, s, s.hand(), stone)
		if aimed && b.release(&projectile{Flight: flight, munition: stone, shooter: s}, client.Action{Weapon: extraSlot}) {
			b.equip(s, extraSlot, client.Weapon{})
			s.body.readyAtS = b.battleS() + actionCooldownS
			g.fight.tally.deeds[stoneThrown]++
		}
	case s.Pose.Position.Distance(pile) > pileReachM:
		s.orders.give(waypoint(s.orders.pile, 0, 0, 0, ""), area{s.orders.pile, -1, 1, -1, 0.5, 0}.post(g.fight.random))
	default:
		b.equip(s, extraSlot, client.Weapon{Item: 4000, MaxDamage: weaponMaxDamage, Ranged: true, Ammo: 1})
		edge := area{nil, pile.X - stormSpreadM, pile.X + stormSpreadM, 0.2, 0.5, wallHeightM}.post(g.fight.random)
		s.orders.give(edge, edge)
	}
}
