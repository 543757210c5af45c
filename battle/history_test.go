package battle

import (
	"testing"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

func asItIs(position motion.Vec3) motion.Vec3 { return position }

func TestAViewerMayLackASampleThatCameLate(t *testing.T) {
	for cameAt, wantM := range map[motion.Tick]float64{12: 20, 40: 0} {
		h := history{log: new(positionLog)}
		h.record(&motion.Sample{Tick: 10, State: motion.State{Position: motion.Vec3{X: 20}.Steps()}}, cameAt)
		if got, _ := h.nearestShown(motion.Vec3{}, 45, 45, rate, anyDeck, asItIs); got != wantM {
			t.Errorf("if it came at %d, the agent may have been shown %v m off, want %v", cameAt, got, wantM)
		}
	}
}

func TestAnAgentThatHasFallenSilentMayBeShownWhereItWasLeft(t *testing.T) {
	h := history{log: new(positionLog)}
	h.latest.set(&motion.Sample{State: motion.State{Velocity: [3]int16{128}}}, 0) // half a metre a tick
	for tick, wantM := range map[motion.Tick]float64{20: 10, 40: 0} {
		if got, _ := h.nearestShown(motion.Vec3{}, tick, tick, rate, anyDeck, asItIs); got != wantM {
			t.Errorf("at %d it may have been shown %v m off, want %v", tick, got, wantM)
		}
	}
}

func TestAChargeMayOvertakeAHorsesFirstMovement(t *testing.T) {
	a := loading(t)
	a.red.field(man(0, 0), wire.Agent{Kind: wire.Horse, Health: 250})
	a.blue.field(man(2, 0))
	a.wait(2)
	expect(a, "the verdict", a.red.claim(wire.Hit{Kind: wire.Charge, Attacker: horse, Victim: foe, Damage: 20}, 0), "")
}

func TestAViewerMayHaveOnlyTheSampleOfASwerve(t *testing.T) {
	h := history{log: new(positionLog)}
	for tick, velocity := range [][3]int16{{}, {}, {-128}, {}} { // half a metre a tick, for one tick
		h.record(&motion.Sample{Tick: motion.Tick(tick + 1), State: motion.State{Velocity: velocity}}, motion.Tick(tick+1))
	}
	if got, _ := h.nearestShown(motion.Vec3{X: -10}, 23, 23, 21, anyDeck, asItIs); got != 0 {
		t.Errorf("he may have been shown 10 m along the swerve, and the nearest picture is %v m from there", got)
	}
}
