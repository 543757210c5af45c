package battle

import (
	"math"
	"testing"

	"github.com/battlesync/battlesync/netcode/motion"
)

// sailInACircle has red steer the raft at 5 m a second, and calls each with the tick.
func sailInACircle(a *arena, ticks int, each func(tick int)) {
	const radiusM, radPerTick = 5, 1.0 / rate
	a.red.launchRaft()
	for tick := range ticks {
		a.wait(1)
		sin, cos := math.Sincos(radPerTick * float64(tick))
		a.red.steer(motion.Translation, motion.State{Position: motion.Vec3{X: radiusM * sin, Y: radiusM * (1 - cos)}.Steps(), Velocity: underWay.Velocity})
		each(tick)
	}
}

func TestAGameDoesNotMispredictTheDeckThatItSteers(t *testing.T) {
	a := newArena(t)
	sailInACircle(a, 2*rate, func(int) {})
	offM := func(p *player, staleness int) float64 {
		return a.mispredictedM(motion.OnDeck(raft, motion.Vec3{}), sight{member: p.Member, at: a.now, objectStaleness: staleness})
	}
	expect(a, "its owner's allowance, with another deck stale", offM(a.red, 20), offM(a.red, 0))
	expect(a, "a viewer's grows", offM(a.blue, 20) > offM(a.blue, 0)+0.5, true)
}

func TestTheDriftOfADeckThatAManHasLeftCountsOnce(t *testing.T) {
	const aboardTicks, ashoreTicks = 11 * rate, 3
	a := newArena(t)
	sailInACircle(a, aboardTicks+ashoreTicks, func(tick int) {
		position := motion.OnDeck(raft, motion.Vec3{})
		if tick >= aboardTicks {
			position = a.sceneAt(position, a.now)
		}
		a.red.upload(sword, motion.Sample{Tick: a.now, State: motion.State{Position: position.Steps(), YawRate: 1}})
	})
	slackM := func(lagTicks int) float64 {
		return a.leftDeckSlackM(a.red.agentAt(sword), sight{member: a.blue.Member, at: a.now, lagTicks: lagTicks}, rate)
	}
	expect(a, "while he is known to be shown aboard", slackM(3*ashoreTicks), 0)
	expect(a, "while he may be", slackM(0) > 0, true)
}
