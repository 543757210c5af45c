package motion

import "math"

// A change of step from one tick to the next that is larger than this is a shift, as
// onto a ladder, and not a speed that viewers should carry on with.
const (
	shiftM   = 0.75
	shiftRad = 0.6
)

// Resampler turns the poses of one agent, taken at a game's own frames, into samples on ticks.
type Resampler struct {
	started, halted bool
	frame           Pose // the latest frame
	frameAt         Moment
	onTick          Pose   // the latest sample, unrounded
	onTickAt        Moment // between ticks only at the start
	lastRates       rates
}

// rates are x, y and z in metres a tick, and yaw in radians a tick.
type rates [4]float64

// Restart forgets the past, so that the next pose is not taken as reached by moving.
func (r *Resampler) Restart() { r.started = false }

// Started reports whether it has had a pose since it was restarted.
func (r *Resampler) Started() bool { return r.started }

// Cut says that the next pose is relative to another deck. The next sample then comes as usual, at rest.
func (r *Resampler) Cut() { r.halted = true }

// Add takes the pose of a frame. If a tick has passed since the last frame, it returns that tick's sample.
func (r *Resampler) Add(pose *Pose, at Moment) (Sample, bool) {
	if !r.started {
		*r = Resampler{started: true, frame: *pose, frameAt: at, onTick: *pose, onTickAt: at}
		return Sample{}, false
	}
	previous, previousAt := r.frame, r.frameAt
	r.frame, r.frameAt = *pose, at
	if at.Tick.Since(r.onTickAt.Tick) <= 0 {
		return Sample{}, false
	}
	before := -previousAt.Since(at.Tick)
	fraction := min(max(before/(before+at.Fraction), 0), 1)
	if r.halted || r.jumped(previous.Position, pose.Position, before+at.Fraction) { // it never was anywhere between
		fraction = 1
	}
	onTick := previous.blend(pose, fraction)
	onTick.Flags = pose.Flags

	perTick := -1 / r.onTickAt.Since(at.Tick)
	from, to := r.onTick.Position, onTick.Position
	measured := rates{(to.X - from.X) * perTick, (to.Y - from.Y) * perTick, (to.Z - from.Z) * perTick, WrapAngle(onTick.Yaw-r.onTick.Yaw) * perTick}
	if r.halted { // nobody knows when it made the way since
		r.halted, measured = false, rates{}
	}
	sample := Sample{State: onTick.Quantise(), Tick: at.Tick}
	for axis := range 3 {
		sample.Velocity[axis] = steadyRate(measured[axis], r.lastRates[axis], shiftM, StepsPerMetre)
	}
	sample.YawRate = int8(min(max(steadyRate(measured[3], r.lastRates[3], shiftRad, YawSteps/fullTurn), -math.MaxInt8), math.MaxInt8))
	r.onTick, r.onTickAt, r.lastRates = onTick, Moment{Tick: at.Tick}, measured
	return sample, true
}

// jumped reports whether a frame's step is a shift away from where the agent was heading.
func (r *Resampler) jumped(from, to Vec3, ticks float64) bool {
	// In a long frame, an agent can get far by changing its pace.
	const paceMPerTick = 0.5
	headed := Vec3{from.X + r.lastRates[0]*ticks, from.Y + r.lastRates[1]*ticks, from.Z + r.lastRates[2]*ticks}
	limitM := shiftM + paceMPerTick*ticks
	x, y, z := to.X-headed.X, to.Y-headed.Y, to.Z-headed.Z
	return x*x+y*y+z*z > limitM*limitM
}

// Halt returns a sample of the agent at rest in its last frame's pose, for a game that has stopped. It has the tick after that frame's.
func (r *Resampler) Halt() (Sample, bool) {
	if !r.started {
		return Sample{}, false
	}
	r.onTick, r.onTickAt, r.lastRates = r.frame, Moment{Tick: r.frameAt.Tick + 1}, rates{}
	r.frameAt, r.halted = r.onTickAt, true
	return Sample{State: r.frame.Quantise(), Tick: r.onTickAt.Tick}, true
}

// steadyRate quantises a rate. Across a shift, it takes the calmer side.
func steadyRate(present, last, shift, stepsPerUnit float64) int16 {
	if math.Abs(present-last) > shift && math.Abs(last) < math.Abs(present) {
		present = last
	}
	return int16(round(min(max(present*stepsPerUnit*RateDivisor, -math.MaxInt16), math.MaxInt16)))
}
