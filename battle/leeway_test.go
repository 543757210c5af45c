package battle

import (
	"testing"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// raft is the first object of an arena, by its ID and by its number.
const raft = 1

func (p *player) launchRaft() {
	p.say(&wire.Object{ID: raft, RadiusM: 8, Carries: true})
	p.arena.wait(2)
}

func (p *player) steer(part motion.ObjectPart, state motion.State) {
	p.uploadAfresh(motion.ObjectIndex(raft, part), motion.Sample{Tick: p.arena.now, State: state})
}

// standOnRaft takes a tick.
func (p *player) standOnRaft(x float64) {
	p.arena.wait(1)
	p.upload(sword, motion.Sample{Tick: p.arena.now, State: motion.State{Position: motion.OnDeck(raft, motion.Vec3{X: x}).Steps(), YawRate: 1}})
}

var underWay = motion.State{Velocity: [3]int16{1}}

func TestAnOwnerMayStepOffADeckWhoseMovementHasStoppedComing(t *testing.T) {
	for name, c := range map[string]struct {
		heard   []motion.ObjectPart
		removed bool
		want    wire.Reason
	}{
		"all of it has come":                 {heard: []motion.ObjectPart{motion.Translation, motion.Rotation}, want: wire.ReasonTooFast},
		"all of it came before it was sunk":  {heard: []motion.ObjectPart{motion.Translation, motion.Rotation}, removed: true, want: wire.ReasonTooFast},
		"its turning has not come":           {heard: []motion.ObjectPart{motion.Translation}},
		"none of it came before it was sunk": {removed: true},
	} {
		a := newArena(t)
		a.red.launchRaft()
		a.red.steer(motion.Translation, underWay)
		a.red.steer(motion.Rotation, underWay)
		for range 3 * rate {
			a.red.standOnRaft(2)
			for _, part := range c.heard {
				a.red.steer(part, underWay)
			}
		}
		if c.removed {
			a.red.say(&wire.Object{ID: raft, Removed: true})
		}
		a.wait(2)
		a.red.moveTo(sword, -10, 0)
		expect(a, name, firstCorrection(a.red), c.want)
	}
}

func TestPosesThatABoardingHasOvertakenAreNotRefused(t *testing.T) {
	a := newArena(t)
	a.wait(rate) // past tick 0, which stands for none in a message
	a.red.launchRaft()
	began := a.now
	a.wait(5 * rate)
	a.red.standOnRaft(2)
	for tick := 1; tick < 4*rate; tick += 3 {
		a.red.say(&wire.Object{ID: raft, Tick: uint32(began.Add(tick)), Position: motion.Vec3{X: 5 * float64(tick) / rate}.Steps()})
	}
	expect(a, "refusals", len(take[*wire.Refusal](a.red)), 0)
}

func TestABlowCountsWhileItsGameHasNotHeardThatTheDeckIsGone(t *testing.T) {
	for waitTicks, want := range map[int]wire.Reason{rate / 2: "", 2 * rate: wire.ReasonOutOfReach} {
		a := newArena(t)
		a.blue.launchRaft()
		a.wait(2 * rate)
		a.red.standOnRaft(-7.5)
		a.blue.say(&wire.Object{ID: raft, Removed: true})
		for range waitTicks {
			a.wait(1)
			a.red.moveTo(sword, -7.5, 0)
			a.blue.moveTo(0, 2, 0)
		}
		a.red.swing(sword)
		expect(a, "a blow from 9.5 m", a.red.hit(sword, foe, 5), want)
	}
}

func TestABlowCountsWhileItsGameStillHasTheManOnARemovedDeck(t *testing.T) {
	a := newArena(t)
	a.blue.launchRaft()
	a.wait(2 * rate)
	a.blue.say(&wire.Object{ID: raft, Removed: true})
	for range 5 * rate {
		a.red.standOnRaft(-7.5)
		a.blue.moveTo(0, 2, 0)
	}
	a.red.swing(sword)
	expect(a, "a blow from 9.5 m", a.red.hit(sword, foe, 5), "")
	a.wait(1)
	a.red.moveTo(sword, -7.5, 0)
	a.red.swing(sword)
	expect(a, "one when it has him ashore", a.red.hit(sword, foe, 5), wire.ReasonOutOfReach)
}

func TestADeckMayBeShownWhereItLastRested(t *testing.T) {
	a := newArena(t)
	a.blue.launchRaft()
	a.wait(3 * rate)
	a.blue.steer(motion.Translation, motion.State{Position: motion.Vec3{X: 3}.Steps()})
	seen := sight{member: a.red.Member, at: a.now}
	offM := a.mispredictedM(motion.OnDeck(raft, motion.Vec3{}), seen)
	expect(a, "its picture may be 3 m off", offM > 2.9 && offM < 3.1, true)
}

func TestADeckThatWasAllButAtRestInAnOldPictureIsNotInDoubt(t *testing.T) {
	for _, c := range []struct {
		lastSpeed int16
		isInDoubt bool
	}{{1, false}, {100, true}} {
		for ticks := 2 * rate; ticks < 2*rate+historyStrideTicks; ticks++ { // however the history is thinned
			a := newArena(t)
			a.blue.launchRaft()
			state := motion.State{Velocity: [3]int16{100}}
			for tick := 1; tick <= ticks; tick++ {
				a.wait(1)
				state.Position = motion.Vec3{X: float64(tick) / rate}.Steps()
				if tick == ticks {
					state.Velocity[0] = c.lastSpeed
				}
				a.blue.steer(motion.Translation, state)
			}
			lastSentAt := a.now
			a.wait(2)
			a.blue.steer(motion.Translation, motion.State{Position: state.Position})
			a.wait(5 * rate)
			a.blue.flush(a.now)
			seen := sight{member: a.red.Member, at: a.now, objectStaleness: a.now.Since(lastSentAt)}
			expect(a, "it is in doubt", a.mispredictedM(motion.OnDeck(raft, motion.Vec3{}), seen) >= leewayM, c.isInDoubt)
		}
	}
}

func TestANewOwnerMayBeginFromAnOldPicture(t *testing.T) {
	for name, c := range map[string]struct {
		movesX []float64
		want   wire.Reason
	}{
		"where he has been":        {[]float64{0}, ""},
		"where he has never been":  {[]float64{-20}, wire.ReasonTooFast},
		"once it has moved him on": {[]float64{45, 0}, wire.ReasonTooFast},
	} {
		a := newArena(t)
		ally := a.seat(3, wire.Attackers)
		ally.field(man(0, 5))
		for tick := range 5 * rate {
			a.wait(1)
			a.red.moveTo(sword, 9*float64(tick)/rate, 0)
		}
		a.drop(a.red)
		for _, x := range c.movesX {
			a.wait(2)
			ally.moveTo(ally.indexOf(a.living[0]), x, 0)
		}
		expect(a, name, firstCorrection(ally), c.want)
	}
}

func TestAManWhoHasJustChangedDecksIsJudgedOnTheOneThatTheClaimNames(t *testing.T) {
	const inScene, onRaft, unknownDeck = 1, raft + 1, 9
	for name, c := range map[string]struct {
		ashoreM, aboardM float64
		victimDeck       uint16
		want             wire.Reason
	}{
		"he has jumped away, and it does not say":    {5.5, 9, 0, ""},
		"he has jumped away, unseen":                 {5.5, 9, inScene, ""},
		"he has jumped away, and is shown there":     {5.5, 9, onRaft, wire.ReasonOutOfReach},
		"he has jumped near, and is shown there":     {9, 5.5, onRaft, ""},
		"he has jumped near, unseen":                 {9, 5.5, inScene, ""},
		"it names a deck on which he has never been": {9, 9, unknownDeck, wire.ReasonOutOfReach},
	} {
		a := newArena(t)
		a.blue.launchRaft()
		a.wait(11 * rate)
		a.blue.moveTo(0, c.ashoreM, 0)
		for tick := range 22*rate + 2 { // until no picture is of his spawning
			a.wait(1)
			position := motion.Vec3{X: c.ashoreM}
			if tick >= 22*rate {
				position = motion.OnDeck(raft, motion.Vec3{X: c.aboardM})
			}
			a.red.moveTo(sword, 0, 0)
			a.blue.upload(0, motion.Sample{Tick: a.now, State: motion.State{Position: position.Steps(), YawRate: 1}})
		}
		expect(a, name, a.red.claim(wire.Hit{Attacker: sword, Victim: foe, Damage: 5, VictimDeck: c.victimDeck}, 0), c.want)
	}
}

func TestABlowCountsFromADeckThatWasLostBeforeAnyOfItsMovementCame(t *testing.T) {
	for heard, want := range map[bool]wire.Reason{false: "", true: wire.ReasonOutOfReach} {
		a := newArena(t)
		a.red.launchRaft()
		if heard {
			a.red.steer(motion.Translation, motion.State{})
		}
		for range 2 * rate {
			a.wait(1)
			a.blue.moveTo(0, 2, 0)
		}
		a.red.standOnRaft(-7.5)
		a.blue.say(&wire.Work{Object: raft, Tick: uint32(a.now)})
		a.red.standOnRaft(-7.5)
		expect(a, "a blow from 9.5 m", a.red.hit(sword, foe, 5), want)
	}
}

func TestAManMayHaveBeenCarriedBetweenTwoSamplesBesideADeckInDoubt(t *testing.T) {
	for name, c := range map[string]struct {
		heard bool
		toX   float64
		want  wire.Reason
	}{
		"across a deck in doubt":    {toX: -10},
		"away from it":              {toX: -14, want: wire.ReasonTooFast},
		"across one that is steady": {heard: true, toX: -10, want: wire.ReasonTooFast},
	} {
		a := newArena(t)
		a.red.launchRaft()
		a.red.steer(motion.Translation, underWay)
		for range 3 * rate {
			a.wait(1)
			a.red.moveTo(sword, 2, 0)
			if c.heard {
				a.red.steer(motion.Translation, underWay)
			}
		}
		a.wait(1)
		a.red.moveTo(sword, c.toX, 0)
		expect(a, name, firstCorrection(a.red), c.want)
	}
}

func TestABlowCountsFromADeckThatWasLostAndRegainedWhileTheLinkWasBehind(t *testing.T) {
	for name, c := range map[string]struct {
		behindTicks, currentTicks int
		want                      wire.Reason
	}{
		"never behind":      {currentTicks: 2 * rate, want: wire.ReasonOutOfReach},
		"only just current": {behindTicks: 2 * rate, currentTicks: 2},
		"long current":      {behindTicks: rate, currentTicks: 2 * rate, want: wire.ReasonOutOfReach},
		"long since":        {behindTicks: 21 * rate, want: wire.ReasonOutOfReach},
	} {
		a := newArena(t)
		a.red.launchRaft()
		a.red.steer(motion.Translation, motion.State{})
		a.blue.say(&wire.Work{Object: raft, Tick: uint32(a.now)})
		a.wait(rate)
		a.blue.say(&wire.Work{Object: raft, Stop: true})
		for tick := range c.behindTicks + c.currentTicks {
			a.red.SetBehind(tick < c.behindTicks)
			a.red.standOnRaft(-7.5)
			a.red.steer(motion.Translation, underWay)
			a.blue.moveTo(0, 2, 0)
		}
		expect(a, "the raft's tenure", a.objects[raft].Tenure, 3)
		expect(a, name, a.red.hit(sword, foe, 5), c.want)
	}
}

func TestADeckThatIsRemadeHasJumped(t *testing.T) {
	for remade, want := range map[bool]wire.Reason{true: "", false: wire.ReasonTooFast} {
		a := newArena(t)
		if remade {
			a.blue.launchRaft()
			a.blue.say(&wire.Object{ID: raft, Removed: true})
		}
		a.blue.launchRaft()
		for range 2 * rate {
			a.wait(1)
			a.red.moveTo(sword, -3, 0)
		}
		a.wait(1)
		aboard := motion.OnDeck(a.objects[raft].Number, motion.Vec3{X: 8})
		a.red.upload(sword, motion.Sample{Tick: a.now, State: motion.State{Position: aboard.Steps()}})
		expect(a, "a step of 11 m", firstCorrection(a.red), want)
	}
}

func TestTheSearchForADeckThatCarriedAManIsBounded(t *testing.T) {
	a := newArena(t)
	a.red.launchRaft()
	a.red.steer(motion.Translation, underWay)
	a.wait(3 * rate)
	a.red.moveTo(sword, 2, 0)
	man, excused := a.red.agentAt(sword), 0
	for range 2 * objectsSearchedPerS {
		if a.mayHaveBeenCarried(man, motion.Point{}) {
			excused++
		}
	}
	expect(a, "searches of one object in a tick", excused, objectsSearchedPerS)
	a.wait(1)
	expect(a, "one in the next", a.mayHaveBeenCarried(man, motion.Point{}), true)
}
