package battle

import (
	"testing"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

const swordToBlue agentmap.Index = 3

func firstCorrection(p *player) wire.Reason {
	if corrections := take[*wire.Correction](p); len(corrections) > 0 {
		return corrections[0].Reason
	}
	return ""
}

func TestSpeedLimits(t *testing.T) {
	for name, c := range map[string]struct {
		agent agentmap.Index
		perS  motion.Vec3
		want  wire.Reason
	}{
		"a man at the limit":    {sword, motion.Vec3{X: 6, Y: 7.9}, ""},
		"a man just over it":    {sword, motion.Vec3{X: 11}, wire.ReasonTooFast},
		"a horse at its limit":  {horse, motion.Vec3{Y: -29.9}, ""},
		"a horse over it":       {horse, motion.Vec3{Y: -32}, wire.ReasonTooFast},
		"a fall":                {sword, motion.Vec3{Z: -60}, ""},
		"a flight straight up":  {sword, motion.Vec3{Z: 15}, wire.ReasonTooSteep},
		"a dive through a hill": {sword, motion.Vec3{Z: -300}, wire.ReasonTooSteep},
	} {
		a := newArena(t)
		for tick := 1; tick <= 10*rate; tick++ {
			a.wait(1)
			a.red.upload(c.agent, motion.Sample{Tick: a.now, State: motion.State{Position: motion.Vec3{}.Toward(c.perS, float64(tick)/rate).Steps()}})
		}
		expect(a, name, firstCorrection(a.red), c.want)
	}
}

func TestJumpIsCorrectedOnceAndNeverSeen(t *testing.T) {
	a := newArena(t)
	a.wait(1)
	a.red.moveTo(sword, 3, 0) // a knock-back
	for range 10 {            // moves already in flight
		a.wait(1)
		a.red.moveTo(sword, 103, 0)
		a.red.say(&wire.Action{Agent: sword, Kind: wire.Block, Tick: uint32(a.now), At: man(103, 0).At})
		expect(a, "what blue sees", a.blue.sees(swordToBlue).X, 3)
		action := take[*wire.Action](a.blue)[0]
		expect(a, "that an action is where its agent is shown", action.Unplaced || action.At.Position == man(3, 0).At.Position, true)
	}
	corrections := take[*wire.Correction](a.red)
	if len(corrections) != 1 || corrections[0].To.Position != man(3, 0).At.Position || corrections[0].Value != 100 {
		t.Fatalf("corrections: %+v", corrections)
	}
	a.wait(1)
	a.red.upload(sword, motion.Sample{Tick: a.now, State: motion.State{Position: man(4, 0).At.Position, Epoch: corrections[0].Epoch}})
	expect(a, "what blue sees once red has obeyed", a.blue.sees(swordToBlue).X, 4)
}

func TestOutageSnapsNobodyBack(t *testing.T) {
	for _, yawRate := range []int8{0, 1} { // at rest, and not
		a := newArena(t)
		a.wait(1)
		a.red.upload(sword, motion.Sample{Tick: a.now, State: motion.State{YawRate: yawRate}})
		a.wait(45 * rate)
		a.red.moveTo(sword, 250, 0)
		expect(a, "the correction", firstCorrection(a.red), "")
	}
}

func TestStandingStillBanksNoTeleport(t *testing.T) {
	a := newArena(t)
	a.wait(1)
	a.red.upload(sword, motion.Sample{Tick: a.now})
	a.wait(60 * rate)
	a.red.flush(a.now)
	for epoch := range uint8(2) { // nor does the refusal hand the minute back
		a.wait(1)
		a.red.upload(sword, motion.Sample{Tick: a.now, State: motion.State{Position: man(6, 0).At.Position, Epoch: epoch}})
		expect(a, "the correction", firstCorrection(a.red), wire.ReasonTooFast)
	}
}

func TestBunchedMovesPass(t *testing.T) {
	a := newArena(t)
	start := a.now
	a.wait(2 * rate)
	for tick := 1; tick <= 2*rate; tick++ {
		a.red.upload(horse, motion.Sample{Tick: start.Add(tick), State: motion.State{Position: man(0.9*float64(tick), 0).At.Position}})
	}
	expect(a, "the correction", firstCorrection(a.red), "")
}

func TestFastClockGainsNothing(t *testing.T) {
	a := newArena(t)
	start := a.now
	for tick := 1; tick <= 2*rate; tick++ {
		a.wait(1)
		a.red.upload(sword, motion.Sample{Tick: start.Add(2 * tick), State: motion.State{Position: man(0.6*float64(tick), 0).At.Position}})
	}
	expect(a, "the correction", firstCorrection(a.red), wire.ReasonTooFast)
}

func TestDeclaredVelocityCannotCarryAnAgentFurther(t *testing.T) {
	a := newArena(t)
	a.wait(1)
	a.red.upload(sword, motion.Sample{Tick: a.now, State: motion.State{Velocity: [3]int16{30_000, 0, 30_000}}})
	a.wait(rate)
	if seen := a.blue.sees(swordToBlue); seen.X > 10 || seen.Z > 10 {
		t.Errorf("after a second blue sees it at %+v", seen)
	}
}

func TestBounds(t *testing.T) {
	a := newArena(t, func(r *Rules) { r.BoundsM = 60 })
	a.wait(10 * rate)
	a.red.moveTo(horse, 0, -61)
	expect(a, "the correction", firstCorrection(a.red), wire.ReasonOutOfBounds)
}

func TestObserveReportsAMoveButKeepsOwnership(t *testing.T) {
	a := newArena(t, observing)
	a.wait(1)
	a.red.moveTo(sword, 100, 0)
	a.red.moveTo(foe, 2, 1)
	refusals := take[*wire.Refusal](a.red)
	if len(refusals) != 2 || !refusals[0].Observed || refusals[1].Observed || refusals[1].Reason != wire.ReasonNotOwner || len(a.Violations()) != 2 {
		t.Fatalf("refusals: %+v", refusals)
	}
	expect(a, "the jumper", a.blue.sees(swordToBlue).X, 100)
	expect(a, "the other's agent", a.red.sees(foe), motion.Vec3{X: 2})
}

func TestMovementAheadOfItsSpawnIsSentAgain(t *testing.T) {
	a := newArena(t)
	const next = 5
	a.wait(2)
	a.red.moveTo(next, 21, 0)
	a.red.bring(wire.Field{Tick: uint32(a.now - 1), Agents: []wire.Agent{man(20, 0)}})
	a.red.flush(a.now + 1)
	expect(a, "violations", len(a.Violations()), 0)
	expect(a, "what blue sees", a.blue.sees(next).X, 21)
}

func TestBackdatedMoveDoesNotUndoAVouchedRest(t *testing.T) {
	a := newArena(t)
	a.wait(1)
	rest := a.now
	a.red.upload(sword, motion.Sample{Tick: rest})
	a.wait(60 * rate)
	a.red.flush(a.now)
	a.red.upload(sword, motion.Sample{Tick: rest + 1, State: motion.State{YawRate: 1}})
	a.red.moveTo(sword, 500, 0)
	expect(a, "the correction", firstCorrection(a.red), wire.ReasonTooFast)
}

func TestLastSampleOfAClockThatIsAheadIsNotLost(t *testing.T) {
	a := newArena(t)
	for lead := 5; lead <= 6; lead++ {
		a.red.upload(sword, motion.Sample{Tick: a.now.Add(lead), State: motion.State{Position: man(float64(lead-4), 0).At.Position}})
	}
	a.wait(2)
	expect(a, "where it comes to rest", a.blue.sees(swordToBlue).X, 2)
}
