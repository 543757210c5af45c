package motion

// The fields of a delta, in the order in which they are written.
const (
	fieldVelocity = 0 // three of them
	fieldPosition = 3 // three
	fieldYawRate  = 6
	fieldYaw      = 7
	fieldPitch    = 8
	fieldMoveYaw  = 9
	fieldInput    = 10 // two
	fieldCount    = 12
)

// delta is a state less what its baseline predicts.
type delta struct {
	fields [fieldCount]int32
	// marks is the XOR of the flags, below the XOR of the epochs. It is nearly always 0.
	marks uint32
}

const marksBits = 24

// origin is the baseline of an agent that has none.
var origin State

// travelTicks returns how long the agent is taken to have been under way since the baseline.
func travelTicks(base *State, ticks int32) int32 {
	const fromRest = 3
	if base.Resting() {
		return min(ticks, fromRest)
	}
	return ticks
}

// travel returns the steps covered while a rate changed evenly. A rate is the step into its own tick.
func travel(fromRate, toRate int16, ticks int32) int32 {
	const twoDivisorsLog2 = 3
	return (int32(fromRate)*(ticks-1) + int32(toRate)*(ticks+1) + RateDivisor) >> twoDivisorsLog2
}

// between sets d to what turns base into state, which is so many ticks later.
func (d *delta) between(base, state *State, ticks int32) {
	ticks = travelTicks(base, ticks)
	f := &d.fields
	for axis := range 3 {
		f[fieldVelocity+axis] = int32(state.Velocity[axis] - base.Velocity[axis])
		f[fieldPosition+axis] = state.Position[axis] - base.Position[axis] - travel(base.Velocity[axis], state.Velocity[axis], ticks)
	}
	f[fieldYawRate] = int32(state.YawRate - base.YawRate)
	f[fieldYaw] = wrapYaw(int32(state.Yaw) - int32(base.Yaw) - travel(int16(base.YawRate), int16(state.YawRate), ticks))
	f[fieldPitch] = int32(state.Pitch - base.Pitch)
	f[fieldMoveYaw] = int32(int8(state.MoveYaw - base.MoveYaw))
	f[fieldInput] = int32(state.Input[0] - base.Input[0])
	f[fieldInput+1] = int32(state.Input[1] - base.Input[1])
	d.marks = uint32(state.Flags^base.Flags) | uint32(state.Epoch^base.Epoch)<<16
}

// apply is the inverse of between. All sums wrap, so any delta gives some state.
func (d *delta) apply(base *State, ticks int32) (state State) {
	ticks = travelTicks(base, ticks)
	f := &d.fields
	for axis := range 3 {
		state.Velocity[axis] = base.Velocity[axis] + int16(f[fieldVelocity+axis])
		state.Position[axis] = base.Position[axis] + travel(base.Velocity[axis], state.Velocity[axis], ticks) + f[fieldPosition+axis]
	}
	state.YawRate = base.YawRate + int8(f[fieldYawRate])
	state.Yaw = uint16(int32(base.Yaw)+travel(int16(base.YawRate), int16(state.YawRate), ticks)+f[fieldYaw]) % YawSteps
	state.Pitch = base.Pitch + int8(f[fieldPitch])
	state.MoveYaw = base.MoveYaw + uint8(f[fieldMoveYaw])
	state.Input = [2]int8{base.Input[0] + int8(f[fieldInput]), base.Input[1] + int8(f[fieldInput+1])}
	state.Flags = base.Flags ^ uint16(d.marks)
	state.Epoch = base.Epoch ^ uint8(d.marks>>16)
	return state
}
