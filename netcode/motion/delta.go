package motion

import "github.com/battlesync/battlesync/agentmap"

// An update's codes, in the order in which they are written. Those from codeYawRate on
// are its state less what the baseline predicts, zigzagged.
const (
	codeGap      = 0 // agents skipped since the update before
	codeShift    = 1 // its tick, less that of the update before, zigzagged
	codeBaseAge  = 2 // how many ticks its baseline is older; 0 for none
	codeYawRate  = 3
	codeYaw      = 4
	codePitch    = 5
	codeVelocity = 6 // three of them; a rider's update ends before these
	codePosition = 9 // three
	codeMoveYaw  = 12
	codeInput    = 13 // two
	codeCount    = 15

	marksBits = 24
)

// Update is one agent's part of a frame.
type Update struct {
	Agent agentmap.Index
	tick  Tick
	codes [codeCount]uint32
	// marks is the XOR of the flags with the baseline's, below that of the epochs. It is nearly always 0.
	marks  uint32
	riding bool
}

// origin is the baseline of an agent that has none.
var origin State

// travelTicks returns how long the agent is taken to have been under way since the baseline.
func (u *Update) travelTicks(base *State) int32 {
	const fromRest = 3
	if base.Resting() {
		return int32(min(u.codes[codeBaseAge], fromRest))
	}
	return int32(u.codes[codeBaseAge])
}

// travel returns the steps covered while a rate changed evenly. A rate is the step into its own tick.
func travel(fromRate, toRate int16, ticks int32) int32 {
	const twoDivisorsLog2 = 3
	return (int32(fromRate)*(ticks-1) + int32(toRate)*(ticks+1) + RateDivisor) >> twoDivisorsLog2
}

// encode sets the codes that turn base into state.
func (u *Update) encode(base, state *State) {
	ticks, c := u.travelTicks(base), &u.codes
	for axis := range 3 {
		from, to := base.Velocity[axis], state.Velocity[axis]
		c[codeVelocity+axis] = zigzag(int32(to - from))
		c[codePosition+axis] = zigzag(state.Position[axis] - base.Position[axis] - travel(from, to, ticks))
	}
	c[codeYawRate] = zigzag(int32(state.YawRate - base.YawRate))
	c[codeYaw] = zigzag(wrapYaw(int32(state.Yaw) - int32(base.Yaw) - travel(int16(base.YawRate), int16(state.YawRate), ticks)))
	c[codePitch] = zigzag(int32(state.Pitch - base.Pitch))
	c[codeMoveYaw] = zigzag(int32(int8(state.MoveYaw - base.MoveYaw)))
	c[codeInput] = zigzag(int32(state.Input[0] - base.Input[0]))
	c[codeInput+1] = zigzag(int32(state.Input[1] - base.Input[1]))
	u.riding = state.Riding()
	u.marks = uint32(state.Flags^base.Flags) | uint32(state.Epoch^base.Epoch)<<16
}

// decode is the inverse of encode. All sums wrap, so any codes give some state.
func (u *Update) decode(base, state *State) {
	ticks, c := u.travelTicks(base), &u.codes
	for axis := range 3 {
		from := base.Velocity[axis]
		to := from + int16(unzigzag(c[codeVelocity+axis]))
		state.Velocity[axis] = to
		state.Position[axis] = base.Position[axis] + travel(from, to, ticks) + unzigzag(c[codePosition+axis])
	}
	state.YawRate = base.YawRate + int8(unzigzag(c[codeYawRate]))
	state.Yaw = uint16(int32(base.Yaw)+travel(int16(base.YawRate), int16(state.YawRate), ticks)+unzigzag(c[codeYaw])) % YawSteps
	state.Pitch = base.Pitch + int8(unzigzag(c[codePitch]))
	state.MoveYaw = base.MoveYaw + uint8(unzigzag(c[codeMoveYaw]))
	state.Input[0] = base.Input[0] + int8(unzigzag(c[codeInput]))
	state.Input[1] = base.Input[1] + int8(unzigzag(c[codeInput+1]))
	state.Flags = base.Flags ^ uint16(u.marks)
	state.Epoch = base.Epoch ^ uint8(u.marks>>16)
	if u.riding {
		state.Ride(Point{})
	}
}

// Apply adds the update to its agent's track, and returns the sample if it is now the newest
// there. If the track lacks the baseline it fails, and the frame must not be acknowledged.
func (u *Update) Apply(track *Track) (newest *Sample, ok bool) {
	base := &origin
	if age := Tick(u.codes[codeBaseAge]); age != 0 {
		found := track.place(u.tick - age)
		if track.recent == 0 || found.Tick != u.tick-age {
			return nil, false
		}
		base = &found.State
	}
	sample, isNewest := track.claim(u.tick)
	if sample != nil {
		sample.Tick = u.tick
		u.decode(base, &sample.State)
	}
	if isNewest {
		return sample, true
	}
	return nil, true
}

// Touch reads what Apply will. Doing so for a whole frame first overlaps the cache misses. The result means nothing.
func (u *Update) Touch(track *Track) Tick {
	return track.newest + track.place(u.tick-Tick(u.codes[codeBaseAge])).Tick + track.place(u.tick).Tick
}
