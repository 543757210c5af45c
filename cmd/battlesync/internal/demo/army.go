package demo

import (
	"math"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
)

// Each bot holds one half of its side's front, and has its horse on that wing.
const (
	lineFiles, lineRanks                    = 24, 2
	bowFiles                                = 18
	troopFiles, troopRanks                  = 6, 2
	fileSpacingM                            = 1.6
	lineY, bowY, troopY                     = 42, 54, 62
	wingX                                   = 58
	knightHealth, leaderHealth              = 160, 400
	manHealth, horseHealth, weaponMaxDamage = 100, 250, 150
)

// soldier is a man or a horse, as his own bot has him.
type soldier struct {
	client.Recruit
	standin.Gait
	side         client.Side
	index        client.Index
	gone         bool
	mount, rider *soldier
	foe          *sighting
	// He thinks again in decideInS, and may attack from readyAtS. Having charged through, a horse rides on until wheelAtS.
	decideInS, readyAtS, wheelAtS float64
}

func (s *soldier) isArcher() bool { return s.Kind == client.Foot && s.Weapons[0].Ranged }
func (s *soldier) isLoose() bool  { return s.Kind == client.Horse && s.rider.gone }

func (b *bot) muster() (army client.Army) {
	wing := float64(b.seat/2*2 - 1)
	facing := -standin.Rearward(b.side) * math.Pi / 2
	add := func(recruit client.Recruit, x, y float64) *soldier {
		x, y = wing*x, standin.Rearward(b.side)*y
		recruit.Pose = client.Pose{Position: client.Vec3{X: x, Y: y, Z: standin.GroundHeightM(x, y)}, Yaw: facing}
		recruit.Tag = uint32(len(b.soldiers))
		s := &soldier{Recruit: recruit, side: b.side, index: client.Index(len(b.own)), readyAtS: standin.Between(b.random, 0, volleyEveryS)}
		b.own, b.soldiers = append(b.own, s), append(b.soldiers, s)
		return s
	}
	man := func(troop string, health int, ranged bool) client.Recruit {
		weapon := client.Weapon{MaxDamage: weaponMaxDamage, Ranged: ranged}
		return client.Recruit{Troop: troop, Health: health, Stance: client.Stance{MainHand: 1}, Weapons: []client.Weapon{weapon}}
	}

	leader := add(man("captain", leaderHealth, false), lineFiles*fileSpacingM/2, lineY+lineRanks*fileSpacingM)
	leader.Hero = true
	for i := range lineFiles * lineRanks {
		add(man("footman", manHealth, false), (float64(i%lineFiles)+0.5)*fileSpacingM, lineY+float64(i/lineFiles)*fileSpacingM)
	}
	for i := range bowFiles {
		add(man("archer", manHealth, true), (float64(i)+0.5)*fileSpacingM*lineFiles/bowFiles, bowY)
	}
	for i := range troopFiles * troopRanks {
		x, y := wingX+float64(i%troopFiles)*2*fileSpacingM, troopY+float64(i/troopFiles)*3*fileSpacingM
		horse := add(client.Recruit{Kind: client.Horse, Troop: "courser", Health: horseHealth}, x, y)
		rider := add(man("knight", knightHealth, false), x, y)
		rider.mount, rider.Mounted, rider.Mount, horse.rider = horse, true, int(horse.index), rider
	}
	for _, s := range b.own {
		army.Agents = append(army.Agents, s.Recruit)
	}
	return army
}
