package simulation

import (
	"bytes"
	"fmt"

	"github.com/battlesync/battlesync/client"
)

const (
	swordSlot, bowSlot, shieldSlot = 0, 1, 2
	weaponMaxDamage                = 1000
	shieldHealth                   = 60
	fieldRadiusM, sentryPostM      = 7, 2500
	// An owner of manyAgents is told where the others look. A large army spreads far enough for that to matter.
	manyAgents, largeFieldRadiusM = 300, 60
	signatureBits                 = 3
)

// soldier is an agent as it was declared. Its name is its troop ID, which no other has, so
// that the server's records and every viewer's events can be matched without any index.
type soldier struct {
	name    string
	number  uint16
	recruit client.Recruit
	// A sentry stands still, out of everybody's reach.
	sentry bool
	// roamM is how far from the middle it goes, along each axis.
	roamM float64
	blows int
}

// flags go with each of its moves, and say whose they are and who made them.
func (s *soldier) flags(player int) uint16 { return s.number<<signatureBits | uint16(player) }

func soldierName(number uint16) string { return fmt.Sprint("s", number) }

func soldierIn(flags uint16) uint16 { return flags >> signatureBits }
func signerOf(flags uint16) int     { return int(flags % (1 << signatureBits)) }

// nextDamage differs for each of its blows, which identifies them.
func (s *soldier) nextDamage() int {
	s.blows++
	return s.lastDamage()
}

func (s *soldier) lastDamage() int { return 15 + s.blows }

func (g *game) somewhere(radiusM float64) client.Vec3 {
	return client.Vec3{X: (2*g.dice.Float64() - 1) * radiusM, Y: (2*g.dice.Float64() - 1) * radiusM}
}

func (g *game) raiseArmy() client.Army { return g.raise(g.dice.between(1, g.script.maxArmy)) }

// raiseRoster gives the script's large armies to the first who enter a battle.
func (s *seat) raiseRoster() client.Army {
	if s.place || s.largeArmiesRaised == s.script.largeArmies {
		return s.raiseArmy()
	}
	s.largeArmiesRaised++
	return s.raise(manyAgents + s.dice.between(1, 60))
}

// resizeArmy takes a large army below manyAgents at a stroke, and sometimes back above.
func (s *seat) resizeArmy() {
	switch excess := len(s.ours) - manyAgents; {
	case excess >= 0 && s.stage.Phase == client.Fighting && s.dice.every(10):
		s.withdraw(s.ours[manyAgents-s.dice.between(1, 60):]...)
	case excess < 0 && excess > -80 && s.dice.every(20):
		s.reinforce(s.raise(-excess + s.dice.between(1, 20)))
	}
}

func (g *game) raise(size int) (army client.Army) {
	d := g.dice
	if len(g.soldiers)+size >= 1<<(16-signatureBits) {
		g.t.Fatal("there are more soldiers than the flags can number")
	}
	for position := range size {
		s := &soldier{number: uint16(len(g.soldiers) + 1), sentry: position == 2, roamM: fieldRadiusM}
		if position >= g.script.maxArmy {
			s.roamM = pick[float64](d, fieldRadiusM, largeFieldRadiusM, largeFieldRadiusM, largeFieldRadiusM)
		}
		s.name = soldierName(s.number)
		r := client.Recruit{Troop: s.name, Health: d.between(30, 250), Hero: d.chance(0.1), Pose: client.Pose{Position: g.somewhere(s.roamM), Flags: s.flags(g.number)}}
		// Some look alike, since the server sends those only once.
		r.Visuals = bytes.Repeat([]byte{byte(pick(d, 0, s.number))}, pick(d, 0, 40, 40, 700))
		switch {
		case s.sentry:
			r.Pose.Position.Y = sentryPostM
		case position > 0 && d.chance(0.25):
			r.Kind = client.Horse
		case position > 0 && army.Agents[position-1].Kind == client.Horse && d.chance(0.6):
			r.Mounted, r.Mount = true, position-1
		}
		if r.Kind == client.Foot {
			r.Weapons = []client.Weapon{{Item: 1, MaxDamage: weaponMaxDamage}, {Item: 2, MaxDamage: weaponMaxDamage, Ranged: true, Ammo: 20}, {Item: 3, ShieldHealth: shieldHealth}}
		}
		s.recruit, g.soldiers[s.name], army.Agents = r, s, append(army.Agents, r)
	}
	army.Reserves = pick(d, 0, 0, 5)
	return army
}
