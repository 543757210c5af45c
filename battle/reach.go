package battle

import (
	"math"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// standpoint is where something was, give or take.
type standpoint struct {
	position motion.Vec3
	slackM   float64
}

// target is an agent or an object.
type target struct {
	agent  *agent
	object *object
}

// sight is how a member saw the battle when it made a claim.
type sight struct {
	member   *Member
	at       motion.Tick
	lagTicks int
	// blind means that the server does not know where attacker and target are.
	blind bool
}

// standpointOf returns where an agent's owner had it at a tick.
func (b *Battle) standpointOf(a *agent, at motion.Tick) standpoint {
	body := a.bodyAt(at)
	position, unseenTicks := body.whereabouts(at)
	// A claim's time is cut to a tick, so the agent may have had one more.
	return standpoint{position, b.speedPerTick(body) * float64(min(unseenTicks, b.ticks(maxUnseen))+1)}
}

// distanceTo returns how far a target was from a point in a member's sight, and what to allow for not knowing exactly.
func (b *Battle) distanceTo(t target, from motion.Vec3, s sight) (distanceM, slackM float64) {
	if s.blind {
		return 0, 0
	}
	a := t.agent
	if a == nil {
		return from.Distance(motion.Point(t.object.Position).Metres()), float64(t.object.RadiusM) + b.rules.ShiftM
	}
	if a.owner == s.member { // a game sees its own agents as they are
		to := b.standpointOf(a, s.at)
		return from.Distance(to.position), to.slackM
	}
	stale := b.ticks(maxRewind)
	seenAt := s.at.Add(-min(s.lagTicks, stale))
	// Around a mounting or a dismounting, the viewer may have shown him on either body.
	distanceM = math.Inf(1)
	for _, body := range [...]*agent{a.bodyAt(seenAt), a.bodyAt(seenAt.Add(-stale))} {
		distanceM, slackM = min(distanceM, body.history.nearestShown(from, seenAt, s.at, stale)), max(slackM, b.speedPerTick(body))
	}
	return distanceM, slackM + viewSlackM
}

func (b *Battle) checkReach(from standpoint, t target, s sight, reachM float64) fault {
	distanceM, slackM := b.distanceTo(t, from.position, s)
	return exceeds(wire.ReasonOutOfReach, distanceM, reachM+from.slackM+slackM)
}
