package bench

import (
	"math"
	"slices"
	"strconv"

	"github.com/battlesync/battlesync/client"
)

// The demo's armies. Each bot holds one half of its side's front, and has its horse on that wing.
const (
	lineFiles, lineRanks       = 24, 2
	bowFiles                   = 18
	troopFiles, troopRanks     = 6, 2
	fileSpacingM               = 1.6
	lineY, bowY, troopY        = 42, 54, 62
	wingX                      = 58
	knightHealth, leaderHealth = 160, 400

	// A side breaks when it is down to this share of its men. After lastStandS, the weaker one does.
	breakingShare = 0.3
	lastStandS    = 100
	flightS       = 7
)

// pitched is the script of the demo: two armies form up, close and fight until one runs.
type pitched struct {
	retreating
	fight *fight
	parts []part // by tag
	// beaten is the side that has been running since brokeAtS, or NoSide.
	beaten   client.Side
	brokeAtS float64

	cheats int
}

// part is what the script knows of a soldier.
type part struct {
	foe   *sighting
	rider *soldier // of a horse
	// Having charged through, a horse rides on until wheelAtS.
	wheelAtS float64
}

func (p *pitched) muster(b *bot) (roster []*soldier, reserves int) {
	f, wing := p.fight, float64(b.seat/2*2-1)
	facing := -b.rearward() * math.Pi / 2
	add := func(recruit client.Recruit, x, y float64) *soldier {
		x, y = wing*x, b.rearward()*y
		recruit.Pose = client.Pose{Position: client.Vec3{X: x, Y: y, Z: groundHeightM(x, y)}, Yaw: facing}
		s := f.newSoldier(b, b.party, recruit)
		s.body.post, s.body.readyAtS = s.Pose.Position, between(f.random, 0, volleyEveryS)
		roster, p.parts = append(roster, s), append(p.parts, part{})
		return s
	}
	man := func(troop string, health int, ranged bool) client.Recruit {
		weapon := client.Weapon{MaxDamage: weaponMaxDamage, Ranged: ranged}
		return client.Recruit{Troop: troop, Health: health, Stance: client.Stance{MainHand: 1}, Weapons: []client.Weapon{weapon}}
	}

	leader := add(man("captain", leaderHealth, false), lineFiles*fileSpacingM/2, lineY+lineRanks*fileSpacingM)
	leader.Hero, leader.tool = true, b == p.cheater()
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
		horse.spared, rider.mount, p.parts[horse.Tag].rider = true, horse, rider
	}
	return roster, 0
}

// sinceS is the time since the fighting began.
func (p *pitched) sinceS() float64 { return p.fight.nowS - p.fight.fightBeganS }

func (p *pitched) battle(b *bot, _ float64) {
	if p.beaten == client.NoSide {
		p.weighSides()
	}
	if b.side == p.beaten {
		p.leaveField(b, func(*soldier) bool { return p.fight.nowS > p.brokeAtS+flightS })
		return
	}
	p.leaveField(b, func(s *soldier) bool {
		return p.isLoose(s) && math.Hypot(s.Pose.Position.X, s.Pose.Position.Y) > fieldRadiusM
	})
	p.strike(b)
	if b == p.cheater() {
		p.cheat(b)
	}
}

func (p *pitched) isLoose(s *soldier) bool {
	return s.Kind == client.Horse && p.parts[s.Tag].rider.gone
}

func (p *pitched) leaveField(b *bot, leaves func(*soldier) bool) {
	var fled []client.Index
	for _, s := range b.soldiers {
		if !s.gone && leaves(s) {
			s.gone, fled = true, append(fled, s.index)
		}
	}
	if len(fled) > 0 {
		p.fight.fail(b.battle.Rout(fled...))
	}
}

func (p *pitched) weighSides() {
	men, standing := map[client.Side]float64{}, map[client.Side]float64{}
	for _, s := range p.fight.soldiers {
		if s.Kind == client.Foot {
			if men[s.party.side]++; !s.gone {
				standing[s.party.side]++
			}
		}
	}
	weaker := slices.MinFunc([]client.Side{client.Attackers, client.Defenders}, func(a, b client.Side) int { return int(standing[a] - standing[b]) })
	if standing[weaker] < breakingShare*men[weaker] || p.sinceS() > lastStandS {
		p.beaten, p.brokeAtS = weaker, p.fight.nowS
	}
}

func (p *pitched) describe(s *soldier, fightS float64) (string, float64) {
	return strconv.Itoa(int(s.Tag)), fightS
}
