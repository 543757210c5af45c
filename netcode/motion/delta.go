package motion

import (
	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/internal/bitio"
)

// A delta's codes, in the order in which they are written. Each is a field less what the
// baseline predicts, in steps of the precision, zigzagged.
const (
	codeYawRate  = 0
	codeYaw      = 1
	codePitch    = 2
	codeVelocity = 3 // three of them; a rider's delta ends before these
	codePosition = 6 // three
	codeMoveYaw  = 9
	codeInput    = 10 // two
	codeCount    = 12

	marksBits = 24
	onsetBits = 2
	// calmChange is the largest square of a change of rates that is not worth an onset.
	calmChange = 6
)

// A shape says what a delta holds. Each shape of each precision has code orders of its own.
type shape uint8

const (
	// calm is a delta whose rates are taken to have changed evenly since its baseline.
	calm shape = iota
	// lively is one with an onset, which says when they changed.
	lively
	riding
	shapeCount
)

// delta turns a baseline into a sample.
type delta struct {
	codes [codeCount]uint32
	// marks is the XOR of the flags with the baseline's, below that of the epochs. It is nearly always 0.
	marks uint32
	// age is how many ticks its baseline is older; 0 for none.
	age       uint32
	precision precision
	shape     shape
	onset     uint8
	// steered means that a lively delta's movement direction is predicted to turn with its velocity.
	steered bool
}

// Update is one agent's part of a frame.
type Update struct {
	Agent agentmap.Index
	tick  Tick
	delta
}

// origin is the baseline of an agent that has none.
var origin State

func (s shape) codeCount() int {
	if s == riding {
		return codeVelocity
	}
	return codeCount
}

// ticks returns how long the agent is taken to have been under way since the baseline.
func (d *delta) ticks(base *State) int32 {
	const fromRest, longest = 4, 64
	if base.Resting() {
		return int32(min(d.age, fromRest))
	}
	return int32(min(d.age, longest))
}

// held returns for how long the new rates count, in eighths of a tick. A rate is the step into its own tick.
func (d *delta) held(ticks int32) int32 {
	if d.shape != lively {
		return min(4*(ticks+1), 8*ticks)
	}
	return [1 << onsetBits]int32{min(12, 8*ticks), 8 + 2*ticks, 4 + 4*ticks, 7 * ticks}[d.onset%(1<<onsetBits)]
}

// travel returns the steps covered at one rate and, for the last of the time, another.
func travel(fromRate, toRate int16, ticks, held int32) int32 {
	const eightDivisorsLog2 = 5
	return (int32(fromRate)*8*ticks + (int32(toRate)-int32(fromRate))*held + 4*RateDivisor) >> eightDivisorsLog2
}

// moveYaw predicts the movement direction from a state that has its velocity.
func (d *delta) moveYaw(base, state *State) uint8 {
	if d.steered && d.shape == lively {
		return base.MoveYaw + heading(&state.Velocity) - heading(&base.Velocity)
	}
	return base.MoveYaw
}

// choose picks the shape and the onset that predict a state best.
func (d *delta) choose(base, state *State, ticks int32) {
	d.shape, d.onset = calm, 0
	if state.Riding() {
		d.shape = riding
		return
	}
	x, y, turn := float32(state.Velocity[0]-base.Velocity[0]), float32(state.Velocity[1]-base.Velocity[1]), float32(state.YawRate-base.YawRate)
	change, by := x*x+y*y+turn*turn, &precisions[d.precision]
	if change <= float32(int32(calmChange)<<(2*by.velocity)) || d.age == 0 {
		return
	}
	// By least squares, how long the change of rates must have held.
	beyond := func(moved int32, rate int16) float32 { return float32(moved*RateDivisor - int32(rate)*ticks) }
	held := int32(8 / change * (x*beyond(state.Position[0]-base.Position[0], base.Velocity[0]) + y*beyond(state.Position[1]-base.Position[1], base.Velocity[1]) +
		turn*float32(RateDivisor*wrapYaw(int32(state.Yaw)-int32(base.Yaw)-int32(base.YawRate)*ticks/RateDivisor))))
	d.shape = lively
	for _, halfway := range [...]int32{10 + ticks, 6 + 3*ticks, 2 + 11*ticks/2} {
		if held > halfway {
			d.onset++
		}
	}
}

// encode sets the codes that turn base into state, which is of the delta's precision.
func (d *delta) encode(base, state *State) {
	ticks, c, by := d.ticks(base), &d.codes, &precisions[d.precision]
	d.choose(base, state, ticks)
	held := d.held(ticks)
	code := func(difference int32, shift uint8) uint32 { return bitio.Zigzag(difference >> (shift & 7)) }
	c[codeYawRate] = code(int32(state.YawRate-snap(base.YawRate, by.yawRate)), by.yawRate)
	c[codeYaw] = code(wrapYaw(int32(state.Yaw)-snap(int32(base.Yaw)+travel(int16(base.YawRate), int16(state.YawRate), ticks, held), by.yaw)), by.yaw)
	c[codePitch] = code(int32(state.Pitch-snap(base.Pitch, by.pitch)), by.pitch)
	d.marks = uint32(state.Flags^base.Flags) | uint32(state.Epoch^base.Epoch)<<16
	if d.shape == riding {
		return
	}
	for axis := range 3 {
		from, to := base.Velocity[axis], state.Velocity[axis]
		c[codeVelocity+axis] = code(int32(to-snap(from, by.velocity)), by.velocity)
		c[codePosition+axis] = code(state.Position[axis]-snap(base.Position[axis]+travel(from, to, ticks, held), by.position), by.position)
	}
	c[codeMoveYaw] = code(int32(int8(state.MoveYaw-snap(d.moveYaw(base, state), by.moveYaw))), by.moveYaw)
	c[codeInput] = code(int32(state.Input[0]-snap(base.Input[0], by.input)), by.input)
	c[codeInput+1] = code(int32(state.Input[1]-snap(base.Input[1], by.input)), by.input)
}

// decode is the inverse of encode. All sums wrap, so any codes give some state.
func (d *delta) decode(base, state *State) {
	ticks, c, by := d.ticks(base), &d.codes, &precisions[d.precision]
	held := d.held(ticks)
	difference := func(code int, shift uint8) int32 { return bitio.Unzigzag(c[code]) << (shift & 7) }
	state.YawRate = snap(base.YawRate, by.yawRate) + int8(difference(codeYawRate, by.yawRate))
	state.Yaw = uint16(snap(int32(base.Yaw)+travel(int16(base.YawRate), int16(state.YawRate), ticks, held), by.yaw)+difference(codeYaw, by.yaw)) % YawSteps
	state.Pitch = snap(base.Pitch, by.pitch) + int8(difference(codePitch, by.pitch))
	state.Flags, state.Epoch = base.Flags^uint16(d.marks), base.Epoch^uint8(d.marks>>16)
	if d.shape == riding {
		state.Ride(Point{})
		return
	}
	for axis := range 3 {
		from := base.Velocity[axis]
		to := snap(from, by.velocity) + int16(difference(codeVelocity+axis, by.velocity))
		state.Velocity[axis] = to
		state.Position[axis] = snap(base.Position[axis]+travel(from, to, ticks, held), by.position) + difference(codePosition+axis, by.position)
	}
	state.MoveYaw = snap(d.moveYaw(base, state), by.moveYaw) + uint8(difference(codeMoveYaw, by.moveYaw))
	state.Input[0] = snap(base.Input[0], by.input) + int8(difference(codeInput, by.input))
	state.Input[1] = snap(base.Input[1], by.input) + int8(difference(codeInput+1, by.input))
}

// Apply adds the update to its agent's track, and returns the sample if it is now the newest
// there. If the track lacks the baseline it fails, and the frame must not be acknowledged.
func (u *Update) Apply(track *Track) (newest *Sample, ok bool) {
	base := &origin
	if u.age != 0 {
		found := track.find(u.tick - Tick(u.age))
		if found == nil {
			return nil, false
		}
		base = &found.State
	}
	sample := Sample{Tick: u.tick}
	u.decode(base, &sample.State)
	// A sender gives a sample in one precision only, unless it has started afresh, which it does in the finest.
	return track.add(&sample, u.precision == fine), true
}
