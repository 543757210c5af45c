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

// standpointOfAttacker takes a claim's word for where its attacker stood, as far as it can have been there.
// That narrows the check for an honest game, and never widens it.
func (b *Battle) standpointOfAttacker(w *blow) standpoint {
	known := b.standpointOf(w.attacker, w.at)
	from := motion.Point(w.Impact).Metres()
	leftM := known.slackM - from.Distance(known.position)
	if w.Impact == [3]int32{} || leftM < 0 {
		return known
	}
	return standpoint{from, min(leftM, b.speedPerTick(w.attacker.bodyAt(w.at)))}
}

// seenAt returns the moment at which a member was showing others' agents.
func (b *Battle) seenAt(s sight) motion.Tick { return s.at.Add(-min(s.lagTicks, b.ticks(maxRewind))) }

// distanceTo returns how far a target was from a point in a member's sight, and what to allow for not
// knowing exactly. It looks no further for a nearer picture once it has one within enoughM.
func (b *Battle) distanceTo(t target, from motion.Vec3, s sight, enoughM float64) (distanceM, slackM float64) {
	if s.blind {
		return 0, 0
	}
	a := t.agent
	if a == nil {
		return from.Distance(motion.Point(t.object.Position).Metres()), float64(t.object.RadiusM) + b.rules.ShiftM
	}
	if a.owner == s.member { // a game sees its own agents as they are
		to := b.standpointOf(a, s.at)
		if a.mounted && s.at.Since(a.mountedAt) <= b.ticks(historySpan) { // it may keep him on foot until it has the answer
			onFoot := b.standpointOf(a, a.mountedAt.Add(-1))
			if from.Distance(onFoot.position) < from.Distance(to.position) {
				to = onFoot
			}
		}
		return from.Distance(to.position), to.slackM
	}
	distanceM, slackM = b.distanceShown(a, from, s, 0)
	if distanceM <= enoughM+slackM {
		return distanceM, slackM
	}
	return b.distanceShown(a, from, s, b.stalenessOf(a, s))
}

func (b *Battle) distanceShown(a *agent, from motion.Vec3, s sight, staleness Staleness) (distanceM, slackM float64) {
	seenAt, usual := b.seenAt(s), b.UsualStaleness()
	// Around a mounting or a dismounting, the viewer may have shown him on either body.
	distanceM = math.Inf(1)
	for _, body := range [...]*agent{a.bodyAt(seenAt), a.bodyAt(seenAt.Add(-int(max(staleness, usual))))} {
		nearestM, isGuess := body.history.nearestShown(from, seenAt, s.at, int(staleness))
		bodySlackM := b.speedPerTick(body)
		if isGuess && staleness > usual { // the viewer's own sample may be one that the history has left out
			bodySlackM *= 1 + historyStrideTicks
		}
		distanceM, slackM = min(distanceM, nearestM), max(slackM, bodySlackM)
	}
	return distanceM, slackM + viewSlackM
}

func (b *Battle) checkReach(from standpoint, t target, s sight, reachM float64) fault {
	distanceM, slackM := b.distanceTo(t, from.position, s, reachM+from.slackM)
	return exceeds(wire.ReasonOutOfReach, distanceM, reachM+from.slackM+slackM)
}
