package battle

import (
	"cmp"
	"math"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	// A target may be courseSlackM from a flight, which covers a rider's height, and courseSlackShare of its range more.
	courseSlackM, courseSlackShare = 3.5, 0.05
	// heaviestGravity leaves room for mods.
	heaviestGravityMPerS2 = 1.5 * gravityMPerS2
	// An engine steps by the length of the frame before, so after a long frame its missiles are up to hitchS ahead of the clock.
	hitchS = 1.0
	// arrowMPerS is the speed at which one is taken to have got ahead, if its release gave none.
	arrowMPerS = 60
)

// flight is a missile's way through the scene.
type flight struct {
	// from is where its shooter stood, give or take slackM.
	from   motion.Vec3
	slackM float64
	// velocity is zero if the game has not said. The first target then fixes the heading.
	origin, velocity motion.Vec3
	firstTarget      standpoint
}

func velocityOf(l *wire.Launch) motion.Vec3 {
	const steps = wire.LaunchStepsPerMPerS
	return motion.Vec3{X: float64(l.Velocity[0]) / steps, Y: float64(l.Velocity[1]) / steps, Z: float64(l.Velocity[2]) / steps}
}

func (f *flight) speedMPerS() float64 { return cmp.Or(f.velocity.Distance(motion.Vec3{}), arrowMPerS) }

// checkLaunch passes any action but a release.
func (b *Battle) checkLaunch(action *wire.Action, made *attack) fault {
	switch {
	case action.Kind != wire.Release:
		return fault{}
	case !action.Launch.Aimed() && b.rules.RequireAim:
		return fault{reason: wire.ReasonOffFlight}
	case !action.Launch.Aimed():
		return fault{}
	}
	return cmp.Or(
		exceeds(wire.ReasonBadFlight, velocityOf(&action.Launch).Distance(motion.Vec3{}), b.rules.MissileSpeedMPerS),
		exceeds(wire.ReasonOutOfReach, motion.Point(action.Launch.Offset).Metres().Distance(motion.Vec3{}), b.rules.ReachM+b.rules.ShiftM+made.extraReachM),
	)
}

// launch makes the shot of a release, as viewers are shown it. The shooter's game may have had him where it claimed, if it had yet to hear of a correction or a fall.
func (b *Battle) launch(number uint32, shooter *agent, made attack, shown *wire.Action, claimed motion.Vec3, s sight) *shot {
	stood := motion.Point(shown.At.Position).Metres()
	from, offset := b.inSight(stood, s), motion.Point(shown.Launch.Offset).Metres()
	slackM := b.launchDriftM(stood, s) + b.heldUpSlackM(stood, s.at) + min(from.Distance(b.inSight(claimed, s)), leewayM)
	return &shot{number: number, shooter: shooter, attack: made, inOwnTime: b.keepsOwnTime(s.member), flight: flight{
		from: from, slackM: slackM, origin: motion.Vec3{X: from.X + offset.X, Y: from.Y + offset.Y, Z: from.Z + offset.Z}, velocity: velocityOf(&shown.Launch),
	}}
}

// checkCourse wants a missile's target near its flight.
func (b *Battle) checkCourse(w *blow) fault {
	if w.blind {
		return fault{}
	}
	s, at := w.shot, b.targetInSight(w)
	switch {
	case s.velocity != motion.Vec3{}:
		return b.checkAim(w, at.position, at.slackM)
	case len(s.struck) == 0:
		s.firstTarget = at
		return fault{}
	}
	// The heading is known only as well as the first target's position.
	first := s.firstTarget
	firstM := math.Hypot(first.position.X-s.from.X, first.position.Y-s.from.Y)
	alongM, asideM := splitAlong(at.position, s.from, math.Atan2(first.position.Y-s.from.Y, first.position.X-s.from.X))
	spreadM := (1 + first.slackM + s.slackM) * math.Abs(alongM) / max(firstM, 1)
	return exceeds(wire.ReasonOffFlight, math.Hypot(asideM, min(alongM, 0)), courseSlackM+at.slackM+spreadM)
}

// targetInSight takes a claim's word for where its sender showed the target, if it can have been shown there.
func (b *Battle) targetInSight(w *blow) standpoint {
	known := b.positionOf(w.target, w.sight)
	at := standpoint{b.inSight(known, w.sight), b.driftM(known, w.sight)}
	if w.agent == nil {
		at.slackM += float64(w.object.RadiusM) + b.rules.ShiftM
		return at
	}
	said := standpoint{position: motion.Point(w.Impact).Metres()}
	if w.Impact != [3]int32{} && b.checkReach(said, w.target, w.sight, bodySizeM).reason == "" {
		return said
	}
	at.slackM += viewSlackM + b.speedPerTick(w.agent.bodyAt(w.at))*historyStrideTicks
	return at
}

// checkAim passes a missile whose velocity is not known.
func (b *Battle) checkAim(w *blow, at motion.Vec3, slackM float64) fault {
	s := w.shot
	if s.velocity == (motion.Vec3{}) {
		return fault{}
	}
	_, mostS := b.flownS(w)
	limitM := courseSlackM + courseSlackShare*s.origin.Distance(at) + s.slackM + slackM
	return exceeds(wire.ReasonOffFlight, s.missM(at, limitM, min(mostS+hitchS*b.time.fastest, b.rules.MissileFlight.Seconds()), b.rules.MissileDragPerM), limitM)
}

// missM returns how near a point the missile can have come within a time. It is exact only within about limitM.
//
// Drag slows a missile along its way and gravity pulls it down, so it is always somewhere below the straight line of its
// velocity. How far below depends on how long it took to get that far along the line, which the strongest drag bounds.
func (f *flight) missM(to motion.Vec3, limitM, withinS, dragPerM float64) float64 {
	const probes = 16
	levelMPerS, slowing := math.Hypot(f.velocity.X, f.velocity.Y), dragPerM*f.velocity.Distance(motion.Vec3{})
	alongM, asideM := splitAlong(to, f.origin, math.Atan2(f.velocity.Y, f.velocity.X))
	// A point of the line is named by the time that the missile would take to it with no drag.
	lineS := func(levelM float64) float64 { return min(max(levelM/max(levelMPerS, 1e-9), 0), max(withinS, 0)) }
	firstS, lastS := lineS(alongM-limitM), lineS(alongM+limitM)
	missM := math.Inf(1)
	for i := range probes + 1 {
		s := firstS + (lastS-firstS)*float64(i)/probes
		tookS := s
		if slowing > 0 {
			tookS = min(math.Expm1(slowing*s)/slowing, withinS)
		}
		belowM := f.origin.Z + f.velocity.Z*s - to.Z
		outsideM := max(-belowM, belowM-heaviestGravityMPerS2*tookS*tookS/2, 0)
		missM = min(missM, math.Hypot(math.Hypot(alongM-levelMPerS*s, asideM), outsideM))
	}
	return missM
}

// splitAlong returns how far a point is ahead of another along a heading, and how far to its side.
func splitAlong(p, from motion.Vec3, headingRad float64) (alongM, asideM float64) {
	sin, cos := math.Sincos(headingRad)
	x, y := p.X-from.X, p.Y-from.Y
	return x*cos + y*sin, y*cos - x*sin
}
