package bench

import (
	"math"
	"slices"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
)

// munition is a kind of missile.
type munition struct {
	speedMPerS, dragPerM, rangeM float64
	// pierces is how many men it goes through. It then goes through a shield too.
	pierces int
	blastM  float64
}

var (
	arrow       = munition{speedMPerS: arrowMPerS, dragPerM: 0.003, rangeM: bowRangeM}
	bolt        = munition{speedMPerS: 90, dragPerM: 0.004, rangeM: bowRangeM, pierces: 2}
	ballistaBar = munition{speedMPerS: 120, dragPerM: 0.002, rangeM: bowRangeM, pierces: 3}
	stone       = munition{speedMPerS: 18, dragPerM: 0.001, rangeM: 25}
	boulder     = munition{speedMPerS: 36, dragPerM: 0.001, rangeM: 90, blastM: 3}
)

const (
	// One archer in so many has a crossbow.
	crossbowEvery = 6

	handHeightM, chestHeightM                = 1.5, 1.2
	bodyRadiusM, manHeightM, riderHeightM    = 0.4, 1.8, 2.7
	leastWideRad, mostWideRad, wideSpreadRad = 0.25, 0.5, 0.4
	// A man is shown up to trailsOnFootM from where his owner has him, or trailsCarriedM on a horse or a deck.
	trailsOnFootM, trailsCarriedM = 1.2, 3.5
	// retriesAhead bounds the idle actions that an army gives up in advance for more aimed shots.
	retriesAhead = 10
)

// projectile is a missile that flies in its shooter's game, and hits whichever enemies that game shows in its way.
type projectile struct {
	standin.Flight
	munition
	shooter   *soldier
	shot      client.Shot
	releasedS float64
	struck    []*soldier
	// owed is set if it was shot to pay for one of the army's missile hits.
	owed bool
}

func (s *soldier) munition() munition {
	if s.Tag%crossbowEvery == 0 {
		return bolt
	}
	return arrow
}

func (s *soldier) hand() client.Vec3 {
	return standin.Moved(s.Pose.Position, client.Vec3{Z: 1}, handHeightM)
}

// aim draws one of the men that a bot shows, and leads him. It fails unless he is an enemy within range.
func (w *warfare) aim(b *bot, shooter *soldier, origin client.Vec3, m munition) (standin.Flight, bool) {
	const glanceS = 0.125
	if len(b.watched) == 0 {
		return standin.Flight{}, false
	}
	foe := b.watched[w.fight.random.IntN(len(b.watched))]
	if foe.soldier.party.side == shooter.party.side || foe.soldier.spared || b.lookAt(foe, shooter) > m.rangeM {
		return standin.Flight{}, false
	}
	earlier, _ := b.game.Sample(foe.index, b.shownThrough.Add(-seconds(glanceS)))
	velocity := standin.Moved(client.Vec3{}, standin.Way(earlier.Position, foe.pose.Position), 1/glanceS)
	chest := standin.Moved(foe.pose.Position, client.Vec3{Z: 1}, chestHeightM)
	return standin.Aim(origin, chest, velocity, m.speedMPerS, m.dragPerM), true
}

func (w *warfare) shoot(b *bot, s *soldier) bool {
	flight, aimed := w.aim(b, s, s.hand(), s.munition())
	if aimed {
		b.loose(&projectile{Flight: flight, munition: s.munition(), shooter: s, owed: true})
	}
	return aimed
}

// shootWide sends an arrow high over whatever the archer faces.
func (w *warfare) shootWide(b *bot, s *soldier) {
	random, m := w.fight.random, s.munition()
	way := client.ObjectPose{Yaw: s.Pose.Yaw + standin.Between(random, -wideSpreadRad, wideSpreadRad), Pitch: standin.Between(random, leastWideRad, mostWideRad)}
	flight := standin.Flight{Position: s.hand(), Velocity: way.ToWorld(client.Vec3{X: m.speedMPerS}), DragPerM: m.dragPerM}
	b.loose(&projectile{Flight: flight, munition: m, shooter: s})
}

// loose releases a missile from a bow, out of the quiver.
func (b *bot) loose(p *projectile) {
	b.refill(p.shooter)
	if b.release(p, client.Action{}) {
		p.shooter.spendAmmo(spareSlot, b.fight.nowS)
	}
}

// release takes the slot or the engine from an action. It fails for a shooter who has just changed hands.
func (b *bot) release(p *projectile, action client.Action) bool {
	action.Kind, action.Origin, action.Velocity = client.Release, p.Position, p.Velocity
	p.shot, p.releasedS = b.act(p.shooter, action), b.fight.nowS
	if p.shot != 0 {
		b.inAir = append(b.inAir, p)
	}
	return p.shot != 0
}

// flyMissiles keeps up the army's rate of hits: another aimed shot follows each that misses, in place of an idle action.
func (w *warfare) flyMissiles(b *bot, stepS float64) {
	a := &w.armies[b.seat]
	b.inAir = slices.DeleteFunc(b.inAir, func(p *projectile) bool {
		spent := w.fly(b, p, stepS)
		if spent && p.owed && len(p.struck) == 0 && a.actions > -retriesAhead {
			a.missiles++
			a.actions--
		}
		return spent
	})
}

func (w *warfare) fly(b *bot, p *projectile, stepS float64) (spent bool) {
	const tallestM = 12 // a man on a siege tower
	from := p.Position
	p.Advance(stepS)
	aboveM := p.Position.Z - w.floorM(p.Position.X, p.Position.Y)
	switch {
	case p.blastM > 0 && aboveM <= 0:
		w.burst(b, p)
	case p.blastM == 0 && aboveM < tallestM:
		spent = w.sweep(b, p, from)
	}
	return spent || aboveM <= 0
}

// sweep strikes the enemies who are shown in a missile's last step.
func (w *warfare) sweep(b *bot, p *projectile, from client.Vec3) (spent bool) {
	middle, halfM := from.Toward(p.Position, 0.5), from.Distance(p.Position)/2
	for n, squared := range w.crowd.within(middle, halfM+trailsCarriedM) {
		s := n.soldier
		if n.side == p.shooter.party.side || s.Kind != client.Foot {
			continue
		}
		nearM := halfM + trailsCarriedM
		if s.mount == nil && s.deck == nil {
			nearM = halfM + trailsOnFootM
		}
		if squared > nearM*nearM || math.Abs(middle.Z-s.Pose.Position.Z) > nearM+riderHeightM || slices.Contains(p.struck, s) {
			continue
		}
		foe := b.sightingOf(s)
		if foe == nil || math.IsInf(b.lookAt(foe, p.shooter), 1) || !passesThrough(from, p.Position, foe) {
			continue
		}
		w.land(b, p, foe)
		if len(p.struck) > p.pierces {
			return true
		}
	}
	return false
}

func passesThrough(from, to client.Vec3, foe *sighting) bool {
	step, feet := standin.Way(from, to), foe.pose.Position
	share := ((feet.X-from.X)*step.X + (feet.Y-from.Y)*step.Y) / max(step.X*step.X+step.Y*step.Y, 1e-9)
	nearest, heightM := standin.Way(feet, from.Toward(to, min(max(share, 0), 1))), manHeightM
	if foe.soldier.mount != nil {
		heightM = riderHeightM
	}
	return math.Hypot(nearest.X, nearest.Y) <= bodyRadiusM && nearest.Z >= 0 && nearest.Z <= heightM
}

func (w *warfare) land(b *bot, p *projectile, foe *sighting) {
	claim := func(hit client.Hit) {
		hit.Kind, hit.Shot = client.Missile, p.shot
		b.hit(p.shooter, foe, w.withEffect(hit, foe.soldier, p.Velocity)).beganS = p.releasedS
	}
	hit := w.wound(b, foe, client.Hit{})
	claim(hit)
	if hit.Blocked && p.pierces > 0 {
		claim(client.Hit{Damage: w.lightDamage()})
	}
	if len(p.struck) > 0 {
		w.fight.tally.deeds[pierced]++
	}
	p.struck = append(p.struck, foe.soldier)
}

// burst hurts the enemies who are shown around the point where a boulder has landed.
func (w *warfare) burst(b *bot, p *projectile) {
	for n := range w.crowd.within(p.Position, p.blastM+trailsCarriedM) {
		foe := b.sightingOf(n.soldier)
		if n.side == p.shooter.party.side || foe == nil || math.IsInf(b.lookAt(foe, p.shooter), 1) || foe.pose.Position.Distance(p.Position) > p.blastM {
			continue
		}
		hit := w.wound(b, foe, client.Hit{Kind: client.Area, Shot: p.shot, Impact: p.Position})
		b.hit(p.shooter, foe, w.withEffect(hit, foe.soldier, standin.Way(p.Position, foe.pose.Position))).beganS = p.releasedS
	}
}
