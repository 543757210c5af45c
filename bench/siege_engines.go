package bench

import (
	"math"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
	"github.com/battlesync/battlesync/netcode/motion"
)

const (
	gateMaxHealth, gateHealth = 10_000, 4000
	// The ram breaks the gate in a blow for each blowEveryS of the battle, or in fewestBlows.
	fewestBlows, blowEveryS = 3, 8
	ramAtGateY              = -4
	raisedRad, raiseRadPerS = 1.93, 0.7
	traverseRadPerS         = 0.5
	engineReloadS           = 1.5

	// At the start of each shift, an engine's whole crew claims it. The winner gives it up at handBackShare of the shift, and sits out the next.
	shiftS, handBackShare = 5, 0.9
)

func (g *siege) build() {
	f, attacker, defender := g.fight, g.fight.bots[0], g.fight.bots[1]
	engine := func(keeper *bot, object client.Object) *prop {
		p := f.newProp(keeper, object)
		g.engines[keeper.side] = append(g.engines[keeper.side], p)
		return p
	}
	const north = math.Pi / 2
	g.gate = f.newProp(defender, client.Object{RadiusM: 3, MaxHealth: gateMaxHealth, Health: gateHealth})
	g.gate.drive = swingingOpen(g.gate)
	g.ram = engine(attacker, client.Object{Position: client.Vec3{Y: ramAtGateY - g.approachM}, Yaw: north, RadiusM: 3, Weapon: client.Weapon{MaxDamage: gateHealth / 2}})
	g.ram.drive, g.uses[g.ram] = rolling(g.ram, ramAtGateY), g.batter
	for _, east := range []float64{-g.wallM, g.wallM} {
		tower := engine(attacker, client.Object{Position: client.Vec3{X: east / 4, Y: towerAtWallY - g.approachM}, Yaw: north, RadiusM: 4, Carries: true})
		tower.drive, g.towers = rolling(tower, towerAtWallY), append(g.towers, tower)
		for _, x := range []float64{east / 8, 3 * east / 8} {
			ladder := engine(attacker, client.Object{Position: client.Vec3{X: x, Y: ladderFootY}, Yaw: -north, RadiusM: 9})
			ladder.drive, g.ladders = rising(ladder), append(g.ladders, ladder)
		}
		weapon := client.Weapon{MaxDamage: weaponMaxDamage, Ranged: true}
		g.mount(engine(defender, client.Object{Position: client.Vec3{X: east / 5, Y: 2, Z: wallHeightM}, Yaw: -north, RadiusM: 2, Weapon: weapon}), ballistaBar)
		weapon.BlastM = uint8(boulder.blastM)
		g.mount(engine(attacker, client.Object{Position: client.Vec3{X: east / 6, Y: mangonelY}, Yaw: north, RadiusM: 3, Weapon: weapon}), boulder)
		g.piles = append(g.piles, f.newProp(defender, client.Object{Position: client.Vec3{X: east / 10, Y: 3, Z: wallHeightM}, RadiusM: 1}))
	}
}

// rolling takes an engine north, swaying, until it is at the wall.
func rolling(p *prop, toY float64) func(*bot, float64) {
	const swayRad = 0.015
	return func(_ *bot, stepS float64) {
		y := min(p.Position.Y+engineMPerS*stepS, toY)
		p.Position.Y, p.Pitch, p.Roll = y, swayRad*math.Sin(2*(toY-y)), swayRad*math.Sin(3*(toY-y))
		if y == toY {
			p.setState(openByte, 1)
		}
	}
}

// rising tips a ladder up and over on to the wall, while somebody works it.
func rising(p *prop) func(*bot, float64) {
	return func(b *bot, stepS float64) {
		if b.viewOf(p).Worked {
			p.Pitch = min(p.Pitch+raiseRadPerS*stepS, raisedRad)
		}
		if p.Pitch == raisedRad {
			p.setState(openByte, 1)
		}
	}
}

// swingingOpen opens a gate whose owner has heard that it is broken.
func swingingOpen(p *prop) func(*bot, float64) {
	return func(b *bot, stepS float64) {
		if b.viewOf(p).Health == 0 {
			p.Yaw = min(p.Yaw+stepS, math.Pi/2)
			p.setState(openByte, 1)
		}
	}
}

// mount makes an engine shoot. It turns after each shot, and its state counts them.
func (g *siege) mount(p *prop, m munition) {
	aimRad := p.Yaw
	p.drive = func(_ *bot, stepS float64) {
		p.Yaw = motion.WrapAngle(p.Yaw + min(max(motion.WrapAngle(aimRad-p.Yaw), -traverseRadPerS*stepS), traverseRadPerS*stepS))
	}
	g.uses[p] = func(b *bot, worker *soldier) bool {
		flight, aimed := g.aim(b, worker, standin.Moved(p.Position, client.Vec3{Z: 1}, handHeightM), m)
		if aimed && b.release(&projectile{Flight: flight, munition: m, shooter: worker}, client.Action{Object: p.ID}) {
			aimRad = math.Atan2(flight.Velocity.Y, flight.Velocity.X)
			p.setState(shotsByte, p.State[shotsByte]+1)
		}
		return aimed
	}
}

// batter strikes the gate with the ram.
func (g *siege) batter(b *bot, worker *soldier) bool {
	if !b.showsOpen(g.ram) || b.viewOf(g.gate).Health == 0 {
		return false
	}
	blows := max(int(g.fight.options.Duration.Seconds())/blowEveryS, fewestBlows)
	b.hitProp(worker, g.gate, client.Hit{Engine: g.ram.ID, Damage: gateHealth/blows + 1, Effect: client.Effect{Direction: client.Vec3{Y: 1}}})
	return true
}

// crew has a man claim his engine, use it and give it up, by the shift.
func (g *siege) crew(b *bot, s *soldier, engine *prop) {
	const besideM = 4
	view, shifts := b.viewOf(engine), g.timeS/shiftS
	switch c := view.claim; {
	case c == nil:
		if view.announced && int(shifts) >= view.nextShift && s.Pose.Position.Distance(view.Position) < besideM {
			view.nextShift = int(shifts) + 1
			b.work(s, engine)
		}
	case c.worker != s || !c.won:
	case shifts-float64(view.nextShift-1) > handBackShare:
		view.nextShift++
		b.stopWork(engine)
	case g.uses[engine] != nil && engine.owner() == b && s.reloadedAtS <= b.battleS():
		used := g.uses[engine](b, s)
		if used {
			s.reloadedAtS, s.body.readyAtS = b.battleS()+engineReloadS, b.battleS()+engineReloadS
		}
	}
}
