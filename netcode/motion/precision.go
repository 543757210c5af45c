package motion

// precision is how finely an update gives its sample. A narrow path gets coarser ones, far agents first.
type precision uint8

const (
	fine precision = iota
	lean
	coarse
	precisionCount
)

// shifts are the low bits that a precision leaves out of each field.
type shifts struct{ position, velocity, yaw, yawRate, pitch, moveYaw, input uint8 }

var precisions = [precisionCount]shifts{
	lean:   {position: 1, yaw: 2, yawRate: 2, pitch: 2, moveYaw: 3, input: 2},
	coarse: {position: 3, velocity: 1, yaw: 4, yawRate: 4, pitch: 3, moveYaw: 5, input: 3},
}

// grade returns the nearest multiple of a step, in steps.
func grade(value int32, shift uint8) int32 { return (value + 1<<(shift&7)>>1) >> (shift & 7) }

func snap[T int8 | uint8 | int16 | uint16 | int32](value T, shift uint8) T {
	return T(grade(int32(value), shift) << (shift & 7))
}

// graded returns a state as a receiver has it from an update of that precision.
func (s *State) graded(g precision, into *State) *State {
	if g == fine {
		return s
	}
	by := &precisions[g]
	*into = State{
		Yaw: snap(s.Yaw, by.yaw) % YawSteps, YawRate: snap(min(s.YawRate, 100), by.yawRate), Pitch: snap(s.Pitch, by.pitch), Flags: s.Flags, Epoch: s.Epoch,
	}
	if s.Riding() {
		into.Ride(Point{})
		return into
	}
	for axis := range 3 {
		into.Position[axis], into.Velocity[axis] = snap(s.Position[axis], by.position), snap(s.Velocity[axis], by.velocity)
	}
	into.MoveYaw = snap(s.MoveYaw, by.moveYaw)
	for i, input := range s.Input {
		into.Input[i] = snap(min(max(input, -inputSteps), inputSteps), by.input)
	}
	return into
}
