package battle

import (
	"testing"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

func TestARestOnFootCountsThoughItsDismountingComesLate(t *testing.T) {
	for name, part := range map[string]func(*arena, motion.Tick){
		"the dismounting arrives": func(a *arena, at motion.Tick) { a.red.say(&wire.Mount{Rider: sword, Horse: horse, Tick: uint32(at)}) },
		"the horse dies first":    func(a *arena, _ motion.Tick) { a.red.kill(sword, horse) },
	} {
		t.Run(name, func(t *testing.T) {
			a := newArena(t, func(r *Rules) { r.FriendlyFire = true })
			a.red.say(&wire.Mount{Rider: sword, Horse: horse, On: true, Tick: uint32(a.now)})
			a.wait(2)
			dismountedAt := a.now
			a.wait(2)
			a.red.upload(sword, motion.Sample{Tick: a.now, State: motion.State{Position: motion.Vec3{X: 1}.Steps()}})
			a.wait(10 * rate)
			a.red.moveTo(horse, 0, 0)
			part(a, dismountedAt)
			a.wait(3)
			expect(a, "where he stands", a.red.agentAt(sword).position().Metres(), motion.Vec3{X: 1})
		})
	}
}

func TestARestOnFootCountsThoughItComesAfterTheServerHasPutHimThere(t *testing.T) {
	a := newArena(t, func(r *Rules) { r.FriendlyFire = true })
	a.red.say(&wire.Mount{Rider: sword, Horse: horse, On: true, Tick: uint32(a.now)})
	a.wait(4)
	restedAt := a.now
	a.wait(rate)
	a.red.moveTo(horse, 0, 0)
	a.red.kill(sword, horse)
	a.wait(3)
	a.red.upload(sword, motion.Sample{Tick: restedAt, State: motion.State{Position: motion.Vec3{X: 1}.Steps()}})
	a.wait(3)
	expect(a, "where he stands", a.red.agentAt(sword).position().Metres(), motion.Vec3{X: 1})
}

func TestAWalkThatEndedInARefusedMountingIsNoJump(t *testing.T) {
	a := newArena(t)
	a.wait(1)
	a.red.upload(sword, motion.Sample{Tick: a.now})
	a.wait(3 * rate) // an outage, in which he walks to a horse
	riding := motion.Sample{Tick: a.now}
	riding.Ride(man(7, 0).At.Position)
	a.red.upload(sword, riding)
	a.wait(rate)
	a.red.flush(a.now)
	a.wait(1)
	a.red.moveTo(sword, 7, 0)
	expect(a, "the correction", firstCorrection(a.red), "")
}

func TestARiderMayBeShownWhereHeMountedUntilTheNewsHasCome(t *testing.T) {
	a := newArena(t, func(r *Rules) { r.FriendlyFire = true })
	const comrade = foe + 3
	a.red.field(man(-1, 0))
	a.red.say(&wire.Mount{Rider: sword, Horse: horse, On: true, Tick: uint32(a.now)})
	a.red.drive(horse, 2*rate, 0.3, 0)
	strike := func(afterS int) [2]wire.Reason {
		for range afterS * rate {
			a.wait(1)
			a.red.moveTo(horse, 18, 0)
			a.red.moveTo(comrade, -1, 0)
			a.blue.moveTo(0, 2, 0)
			a.blue.sees(swordToBlue)
		}
		a.red.swing(comrade)
		a.blue.swing(0)
		return [2]wire.Reason{a.red.hit(comrade, sword, 1), a.blue.hit(0, swordToBlue, 1)}
	}
	expect(a, "the verdicts on his owner's blow and a foe's", strike(3), [2]wire.Reason{})
	expect(a, "those long after", strike(16), [2]wire.Reason{wire.ReasonOutOfReach, wire.ReasonOutOfReach})
}
