package bench

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/battlesync/battlesync/client"
)

// The reference battle. Rates are for its 2,000 agents, and scale with their number.
const (
	referenceAgents = 2000
	horseShare      = 0.15
	referenceFrontM = 200
	rankSpacingM    = 1.2
	frontRanks      = 2
	visualsBytes    = 1024

	actionsPerS, hitsPerS, deathsPerS = 500, 200, 5
	actionCooldownS                   = 0.7
	weaponReachM                      = 3
	weaponMaxDamage                   = 150
	manHealth, horseHealth            = 100, 250
	waveEveryS                        = 0.5
	// endlessReserves keeps a side from being beaten before its retreat.
	endlessReserves = 1_000_000
)

// melee is the script of the reference battle: two lines in contact, with horses all around.
type melee struct {
	fight  *fight
	frontM float64
	armies []army // by seat
}

type army struct {
	men, horses   int
	leftM, widthM float64 // its part of the front
	// What it owes at its rates.
	actionsDue, hitsDue, killsDue float64
	lastWaveS                     float64
}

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
		horses := min(horsesLeft*count/agentsLeft, count-1)
		m.armies[seat] = army{men: count - horses, horses: horses}
		agentsLeft, horsesLeft = agentsLeft-count, horsesLeft-horses
		sideMen[seat%2] += count - horses
	}
	for seat := range m.armies {
		a, metresPerMan := &m.armies[seat], m.frontM/float64(sideMen[seat%2])
		a.leftM, a.widthM = float64(placedMen[seat%2])*metresPerMan-m.frontM/2, float64(a.men)*metresPerMan
		placedMen[seat%2] += a.men
	}
	return m
}

// rearward is the direction, north or south, of a bot's own rear.
func (b *bot) rearward() float64 { return float64(b.seat%2*2 - 1) }

func (m *melee) muster(b *bot) (roster []*soldier, reserves int) {
	a, random := &m.armies[b.seat], m.fight.random
	men, cheats := a.men, b.seat >= len(m.armies)-m.fight.options.Cheaters
	if cheats {
		men = max(men-len(tricks), 1)
	}
	files := min(max(int(a.widthM), 1), men)
	for i := range men {
		rank, file := i/files, (i+files/2)%files // the first is the hero, in the middle of the front rank
		x := a.leftM + a.widthM*(float64(file)+0.5)/float64(files)
		roster = append(roster, m.newMan(b, client.Vec3{X: x, Y: b.rearward() * (0.7 + rankSpacingM*float64(rank))}, rank < frontRanks))
	}
	roster[0].spared = true
	for range a.horses {
		x, y := a.leftM+a.widthM*random.Float64(), b.rearward()*between(random, 0, horseRangeM)
		pose := client.Pose{Position: client.Vec3{X: x, Y: y, Z: groundHeightM(x, y)}, Yaw: between(random, -math.Pi, math.Pi)}
		horse := m.fight.newSoldier(b, client.Recruit{Kind: client.Horse, Health: horseHealth, Pose: pose})
		horse.spared, horse.body.drive[0] = true, horseSlowMPerS
		roster = append(roster, horse)
	}
	if cheats {
		b.cheater = newCheater(b, func() *soldier { return m.newMan(b, roster[0].body.post, true) })
		roster = append(roster, b.cheater.tools...)
	}
	return roster, endlessReserves
}

func (m *melee) newMan(b *bot, post client.Vec3, frontRank bool) *soldier {
	visuals := make([]byte, 0, visualsBytes)
	for len(visuals) < visualsBytes {
		visuals = binary.LittleEndian.AppendUint64(visuals, m.fight.random.Uint64())
	}
	post.Z = groundHeightM(post.X, post.Y)
	s := m.fight.newSoldier(b, client.Recruit{
		Health: manHealth, Visuals: visuals, Pose: client.Pose{Position: post, Yaw: -b.rearward() * math.Pi / 2},
		Weapons: []client.Weapon{{Item: 1000 + m.fight.random.Uint32N(500), MaxDamage: weaponMaxDamage}, {Item: 2000, MaxDamage: 20}},
	})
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

func (m *melee) battle(b *bot, elapsedS float64) {
	f, a := m.fight, &m.armies[b.seat]
	shareS := elapsedS * float64(a.men+a.horses) / referenceAgents
	// What cannot be done for a second, for want of a ready man or a foe, is not saved up.
	owe := func(due *float64, perS float64) {
		*due = min(*due+perS*shareS, 1+perS*float64(a.men+a.horses)/referenceAgents)
	}
	owe(&a.hitsDue, hitsPerS)
	owe(&a.actionsDue, actionsPerS-hitsPerS)
	owe(&a.killsDue, deathsPerS)

	for tries := 0; a.hitsDue >= 1 && tries < 8*int(a.hitsDue); tries++ {
		if s := m.readyMan(b); s != nil && s.body.frontRank {
			if foe, distanceM := b.nearestFoe(s); distanceM <= weaponReachM {
				m.strike(b, s, foe)
			}
		}
	}
	for tries := 0; a.actionsDue >= 1 && tries < 8*int(a.actionsDue); tries++ {
		if s := m.readyMan(b); s != nil {
			a.actionsDue--
			s.body.readyAtS = f.nowS + actionCooldownS
			b.act(s, []client.ActionKind{client.Swing, client.Release, client.Block}[f.random.IntN(3)])
		}
	}
	if len(b.fallen) > 0 && f.nowS-a.lastWaveS >= waveEveryS {
		var wave []*soldier
		for _, s := range b.fallen {
			wave = append(wave, m.newMan(b, s.body.post, s.body.frontRank))
		}
		b.reinforce(wave, endlessReserves)
		b.fallen, a.lastWaveS = nil, f.nowS
	}
}

// readyMan draws one of a bot's soldiers, and returns it if it can act.
func (m *melee) readyMan(b *bot) *soldier {
	if len(b.soldiers) == 0 {
		return nil
	}
	s := b.soldiers[m.fight.random.IntN(len(b.soldiers))]
	if s.Kind != client.Foot || !s.fielded || s.tool || s.body.readyAtS > m.fight.nowS {
		return nil
	}
	return s
}

func (m *melee) strike(b *bot, s *soldier, foe *sighting) {
	a, damage := &m.armies[b.seat], 2+m.fight.random.IntN(2)
	if a.killsDue >= 1 {
		damage = manHealth
	}
	if shown, _ := b.battle.Agent(foe.index); shown.Health <= damage {
		a.killsDue--
	}
	a.hitsDue--
	s.body.readyAtS = m.fight.nowS + actionCooldownS
	b.act(s, client.Swing)
	b.hit(s, foe, damage)
}

func (m *melee) describe(s *soldier, fightS float64) (string, float64) {
	return strconv.Itoa(int(s.Tag)), fightS
}
