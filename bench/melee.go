package bench

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
)

// The reference battle. Rates are for its 2,000 agents, and scale with their number.
const (
	referenceAgents = 2000
	horseShare      = 0.15
	referenceFrontM = 200
	rankSpacingM    = 1.2
	frontRanks      = 2
	visualsBytes    = 1024
	// The defenders' leader fields this share of its footmen as an NPC lord's party.
	lordShare                = 1.0 / 3
	weaponMaxDamage          = 150
	shieldSlot, shieldHealth = 1, 300
	manHealth, horseHealth   = 100, 250
	// endlessReserves keeps a side from being beaten before its retreat.
	endlessReserves = 1_000_000
)

// melee is the script of the reference battle: two lines in contact, with horses all around.
type melee struct {
	retreating
	fight  *fight
	frontM float64
	armies []army // by seat
}

type army struct {
	men, horses   int     // the men on foot; each horse has a rider besides
	leftM, widthM float64 // its part of the front
	debts
}

func (a *army) agents() int { return a.men + 2*a.horses }

func newMelee(f *fight) *melee {
	o := f.options
	m := &melee{fight: f, frontM: max(referenceFrontM*float64(o.Agents)/referenceAgents, 4), armies: make([]army, o.Players)}
	var sideMen, placedMen [2]int
	agentsLeft, horsesLeft := o.Agents, int(math.Round(float64(o.Agents)*horseShare))
	for seat := range m.armies {
		count := agentsLeft / (o.Players - seat)
		if seat == 0 && o.LargestArmy > 0 {
			count = o.LargestArmy
		}
		horses := min(horsesLeft*count/agentsLeft, (count-1)/2)
		m.armies[seat] = army{men: count - 2*horses, horses: horses}
		agentsLeft, horsesLeft = agentsLeft-count, horsesLeft-horses
		sideMen[seat%2] += count - 2*horses
	}
	for seat := range m.armies {
		a, metresPerMan := &m.armies[seat], m.frontM/float64(sideMen[seat%2])
		a.leftM, a.widthM = float64(placedMen[seat%2])*metresPerMan-m.frontM/2, float64(a.men)*metresPerMan
		placedMen[seat%2] += a.men
	}
	return m
}

// rearward is the direction, north or south, of a bot's own rear.
func (b *bot) rearward() float64 { return standin.Rearward(b.side) }

func (m *melee) muster(b *bot) (roster []*soldier, reserves int) {
	a, random := &m.armies[b.seat], m.fight.random
	men := b.honestMen(a.men)
	files := min(max(int(a.widthM), 1), men)
	for i := range men {
		rank, file := i/files, (i+files/2)%files // the first is the hero, in the middle of the front rank
		x := a.leftM + a.widthM*(float64(file)+0.5)/float64(files)
		p := b.party
		if b.seat == 1 && i >= men-int(float64(men)*lordShare) {
			p = m.fight.lord
		}
		roster = append(roster, m.newMan(b, p, client.Vec3{X: x, Y: b.rearward() * (0.7 + rankSpacingM*float64(rank))}, rank < frontRanks))
	}
	roster[0].spared, roster[0].Hero = true, true
	for range a.horses {
		x, y := a.leftM+a.widthM*random.Float64(), b.rearward()*standin.Between(random, 0, horseRangeM)
		pose := client.Pose{Position: client.Vec3{X: x, Y: y, Z: standin.GroundHeightM(x, y)}, Yaw: standin.Between(random, -math.Pi, math.Pi)}
		horse := m.fight.newSoldier(b, b.party, client.Recruit{Kind: client.Horse, Troop: "courser", Health: horseHealth, Pose: pose})
		horse.spared, horse.body.Drive[0] = true, horseSlowMPerS
		rider := m.newMan(b, b.party, pose.Position, true)
		rider.mount, rider.Troop = horse, "knight"
		roster = append(roster, horse, rider)
	}
	if b.cheats() {
		b.cheater = newCheater(b, func() *soldier { return m.newMan(b, b.party, roster[0].body.post, true) })
		roster = append(roster, b.cheater.tools...)
	}
	return roster, endlessReserves
}

func (m *melee) newMan(b *bot, p *party, post client.Vec3, frontRank bool) *soldier {
	visuals := make([]byte, 0, visualsBytes)
	for len(visuals) < visualsBytes {
		visuals = binary.LittleEndian.AppendUint64(visuals, m.fight.random.Uint64())
	}
	post.Z = standin.GroundHeightM(post.X, post.Y)
	s := m.fight.newSoldier(b, p, client.Recruit{
		Troop: "footman", Stance: client.Stance{MainHand: 1, OffHand: shieldSlot + 1},
		Health: manHealth, Visuals: visuals, Pose: client.Pose{Position: post, Yaw: -b.rearward() * math.Pi / 2},
		Weapons: []client.Weapon{{Item: 1000 + m.fight.random.Uint32N(500), MaxDamage: weaponMaxDamage, Ranged: !frontRank}, shieldSlot: {Item: 2000, ShieldHealth: shieldHealth}},
	})
	if !frontRank {
		s.Troop = "archer"
	}
	s.body = body{post: post, frontRank: frontRank}
	return s
}

func (m *melee) move(b *bot, elapsedS float64) {
	for _, s := range b.soldiers {
		if !s.tool {
			s.advance(m.fight.random, elapsedS, m.frontM)
		}
	}
}

func (m *melee) describe(s *soldier, fightS float64) (string, float64) {
	return strconv.Itoa(int(s.Tag)), fightS
}
