package battle

import (
	"cmp"
	"math"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// standpoint is where something was, give or take. It may be on a deck.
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
	member     *Member
	at         motion.Tick
	lagTicks   int
	victimDeck shownDeck
	// objectStaleness is as in Staleness.
	objectStaleness int
	// blind means that the server does not know where attacker and target are.
	blind bool
}

// standpointOf returns where an agent's owner had it at a tick.
func (b *Battle) standpointOf(a *agent, at motion.Tick) standpoint {
	body := a.bodyAt(at)
	position, unseenTicks := body.whereabouts(at)
	if b.isTrusted(body.restored, body.owner) { // he may also have been carried
		return standpoint{position, b.speedPerTick(body)*float64(unseenTicks) + leewayM}
	}
	// A claim's time is cut to a tick, so the agent may have had one more.
	return standpoint{position, b.speedPerTick(body)*float64(min(unseenTicks, b.ticks(maxUnseen))+1) + b.strandedSlackM(body, at)}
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
	to := b.positionOf(t, s)
	if from.Steps().Deck() != to.Steps().Deck() || s.objectStaleness > b.freshTicks() { // a stale picture may have either elsewhere
		slackM = b.driftBetweenM(from, to, s)
	}
	from = b.inSight(from, s)
	if t.agent == nil {
		return from.Distance(b.inSight(to, s)), slackM + float64(t.object.RadiusM) + b.rules.ShiftM
	}
	slackM = max(slackM-viewSlackM, 0) // both are errors of one picture, and are seldom at their worst together
	distanceM, agentSlackM := b.distanceToAgent(t.agent, from, s, enoughM+slackM)
	return distanceM, slackM + agentSlackM
}

// positionOf returns where a target was at the moment that a member showed it. That of an object is its origin, on its own deck.
func (b *Battle) positionOf(t target, s sight) motion.Vec3 {
	if t.agent == nil {
		return motion.OnDeck(t.object.Number, motion.Vec3{})
	}
	tick := b.seenAt(s)
	if t.agent.owner == s.member {
		tick = s.at
	}
	position, _ := t.agent.bodyAt(tick).whereabouts(tick)
	return position
}

// distanceToAgent is from a position in the scene.
func (b *Battle) distanceToAgent(a *agent, from motion.Vec3, s sight, enoughM float64) (distanceM, slackM float64) {
	if a.owner == s.member { // a game sees its own agents as they are
		body := a.bodyAt(s.at)
		position, unseenTicks := body.whereabouts(s.at)
		distanceM, slackM = from.Distance(b.inSight(position, s)), b.speedPerTick(body)*float64(unseenTicks+1)+b.strandedSlackM(body, s.at)
	} else {
		distanceM, slackM = b.distanceShown(a.bodyAt(b.seenAt(s)), from, s, 0)
	}
	if distanceM <= enoughM+slackM {
		return distanceM, slackM
	}
	otherM, otherSlackM := b.distanceInOldPicture(a, from, s)
	if otherM-otherSlackM < distanceM-slackM {
		return otherM, otherSlackM
	}
	return distanceM, slackM
}

// distanceInOldPicture allows for the movement and the news that a member may not have had yet.
func (b *Battle) distanceInOldPicture(a *agent, from motion.Vec3, s sight) (distanceM, slackM float64) {
	seenAt, unheardSince := b.seenAt(s), s.at.Add(-b.ticks(stalestPicture))
	bodies, staleness := []*agent{a.bodyAt(seenAt)}, b.stalenessOf(a, s)
	if a.hasChangedRideSince(unheardSince) {
		bodies = append(bodies, a, a.horse, cmp.Or(a.formerHorse, a))
	} else if a.owner == s.member && !a.hasChangedHandsSince(unheardSince) {
		return math.Inf(1), 0
	}
	distanceM = math.Inf(1)
	for _, body := range bodies {
		bodyStaleness, strayedM := staleness, 0.0
		if body.mounted { // he is shown by a sample from before he mounted
			bodyStaleness += max(seenAt.Since(body.mountedAt), 0)
		}
		if lostAt, lost := body.lostBy(s.member); lost && lostAt.Since(unheardSince) > 0 { // the member's game has gone on moving it
			ticks := max(s.at.Since(lostAt), 0)
			bodyStaleness, strayedM = max(bodyStaleness, ticks), b.gait(body)*b.time.most(s.at.Add(-ticks-b.ticks(maxUnseen)), s.at)
		}
		bodyM, bodySlackM := b.distanceShown(body, from, s, bodyStaleness)
		bodySlackM += strayedM + b.leftDeckSlackM(body, s, bodyStaleness)
		if bodyM-bodySlackM < distanceM-slackM {
			distanceM, slackM = bodyM, bodySlackM
		}
	}
	return distanceM, slackM
}

func (b *Battle) distanceShown(body *agent, from motion.Vec3, s sight, staleness int) (distanceM, slackM float64) {
	distanceM, isGuess := body.history.nearestShown(from, b.seenAt(s), s.at, staleness, s.victimDeck, func(position motion.Vec3) motion.Vec3 { return b.inSight(position, s) })
	slackM = b.speedPerTick(body)
	if isGuess && staleness > b.UsualStaleness().Agent { // the viewer's own sample may be one that the history has left out
		slackM *= 1 + historyStrideTicks
	}
	return distanceM, slackM + viewSlackM
}

func (b *Battle) checkReach(from standpoint, t target, s sight, reachM float64) fault {
	from.slackM += b.heldUpSlackM(from.position, s.at)
	distanceM, slackM := b.distanceTo(t, from.position, s, reachM+from.slackM)
	return exceeds(wire.ReasonOutOfReach, distanceM, reachM+from.slackM+slackM)
}
