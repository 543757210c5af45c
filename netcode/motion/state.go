// Package motion is the movement stream, the same in both directions.
//
// A Table holds the newest Sample of every agent. One Sender per peer picks the samples
// that the peer would miss most, and packs them into frames as differences from samples
// that the peer has acknowledged. A FrameReader unpacks them into Tracks.
// Whatever both ends must agree on is computed in integers.
package motion

import "math"

// Tick is a moment on a scene's clock. It wraps, so compare ticks only with Since.
type Tick uint32

// Since returns how many ticks t is later than earlier; it is negative if t comes first.
func (t Tick) Since(earlier Tick) int { return int(int32(t - earlier)) }

// Add returns the tick that is so many later.
func (t Tick) Add(ticks int) Tick { return t + Tick(ticks) }

// Later returns the later of two ticks.
func Later(a, b Tick) Tick {
	if b.Since(a) > 0 {
		return b
	}
	return a
}

// The resolution of a State.
const (
	StepsPerMetre = 64
	// YawSteps make a full turn.
	YawSteps = 512
	// RateDivisor makes rates finer than what they change: a rate of 4 is one step a tick.
	RateDivisor = 4

	angleSteps = 256 // a full turn of pitch or of movement direction
	inputSteps = 16
	// MaxCoordinateM is the farthest from the origin that a State can be.
	MaxCoordinateM = 1 << 20
)

// Point is a position in steps. Z is up.
type Point [3]int32

// Metres returns the point in metres.
func (p Point) Metres() Vec3 {
	return Vec3{float64(p[0]) / StepsPerMetre, float64(p[1]) / StepsPerMetre, float64(p[2]) / StepsPerMetre}
}

// State is a Pose in steps, with the rates at which it changes.
type State struct {
	Position Point
	Velocity [3]int16
	Yaw      uint16
	Flags    uint16
	YawRate  int8
	Pitch    int8
	MoveYaw  uint8
	Input    [2]int8
	// Epoch counts the corrections that the agent has had. Nothing is interpolated across a change.
	Epoch uint8
}

// Resting reports whether the state is predicted to stay as it is.
func (s *State) Resting() bool {
	return s.Velocity[0]|s.Velocity[1]|s.Velocity[2]|int16(s.YawRate) == 0
}

// ridingMark stands where a rider has no input of its own.
const ridingMark = math.MinInt8

// Riding reports whether this is a rider's state. Only its look and flags are sent then: it is
// where its mount is, and its yaw is relative to the mount's. Its Position only says how near it is.
func (s *State) Riding() bool { return s.Input[0] == ridingMark }

// Ride makes it a rider's state.
func (s *State) Ride(mountAt Point) {
	s.Position, s.Velocity, s.MoveYaw, s.Input = mountAt, [3]int16{}, 0, [2]int8{ridingMark}
}

// Sample is a State at a moment. Within one stream, an agent has one sample for a tick at most.
type Sample struct {
	State
	Tick Tick
}

// Vec3 is a position in metres. Z is up.
type Vec3 struct{ X, Y, Z float64 }

// Distance returns the distance to another position.
func (v Vec3) Distance(to Vec3) float64 {
	x, y, z := to.X-v.X, to.Y-v.Y, to.Z-v.Z
	return math.Sqrt(x*x + y*y + z*z)
}

// Toward returns the position a fraction of the way to another.
func (v Vec3) Toward(to Vec3, fraction float64) Vec3 {
	return Vec3{v.X + (to.X-v.X)*fraction, v.Y + (to.Y-v.Y)*fraction, v.Z + (to.Z-v.Z)*fraction}
}

// Steps returns the nearest Point.
func (v Vec3) Steps() Point {
	return Point{round(v.X * StepsPerMetre), round(v.Y * StepsPerMetre), round(v.Z * StepsPerMetre)}
}

// Pose is an agent as a game describes it. Angles are in radians.
type Pose struct {
	Position Vec3
	// Yaw and Pitch are the look direction.
	Yaw, Pitch float64
	// MoveYaw is the movement direction.
	MoveYaw float64
	// Input is the movement input vector; each part is from -1 to 1.
	Input [2]float64
	// Flags are the game's own.
	Flags uint16
}

// Valid reports whether every number is finite and within what a State can hold.
func (p *Pose) Valid() bool {
	for _, value := range [...]float64{p.Position.X, p.Position.Y, p.Position.Z, p.Yaw, p.Pitch, p.MoveYaw, p.Input[0], p.Input[1]} {
		if !(math.Abs(value) <= MaxCoordinateM) { // NaN fails too
			return false
		}
	}
	return true
}

// Quantise returns the nearest State, at rest. The pose must be Valid.
func (p *Pose) Quantise() State {
	input := func(value float64) int8 { return int8(round(min(max(value, -1), 1) * inputSteps)) }
	return State{
		Position: p.Position.Steps(),
		Yaw:      uint16(round(p.Yaw*(YawSteps/fullTurn))) % YawSteps,
		Pitch:    int8(round(p.Pitch * (angleSteps / fullTurn))),
		MoveYaw:  uint8(round(p.MoveYaw * (angleSteps / fullTurn))),
		Input:    [2]int8{input(p.Input[0]), input(p.Input[1])},
		Flags:    p.Flags,
	}
}

// Pose is the inverse of Quantise. Its angles are from -π to π.
func (s *State) Pose() Pose {
	input := func(steps int8) float64 { return min(max(float64(steps)/inputSteps, -1), 1) }
	return Pose{
		Position: s.Position.Metres(),
		Yaw:      float64(wrapYaw(int32(s.Yaw))) * (fullTurn / YawSteps),
		Pitch:    float64(s.Pitch) * (fullTurn / angleSteps),
		MoveYaw:  float64(int8(s.MoveYaw)) * (fullTurn / angleSteps),
		Input:    [2]float64{input(s.Input[0]), input(s.Input[1])},
		Flags:    s.Flags,
	}
}

// blend returns the pose a fraction of the way to another, turning the short way round.
func (p *Pose) blend(to *Pose, fraction float64) Pose {
	turn := func(from, to float64) float64 { return WrapAngle(from + WrapAngle(to-from)*fraction) }
	between := Pose{
		Position: p.Position.Toward(to.Position, fraction),
		Yaw:      turn(p.Yaw, to.Yaw),
		Pitch:    turn(p.Pitch, to.Pitch),
		MoveYaw:  turn(p.MoveYaw, to.MoveYaw),
		Flags:    p.Flags,
	}
	for i := range p.Input {
		between.Input[i] = p.Input[i] + (to.Input[i]-p.Input[i])*fraction
	}
	return between
}

const fullTurn = 2 * math.Pi

// WrapAngle brings an angle into -π to π.
func WrapAngle(radians float64) float64 {
	return radians - fullTurn*math.Floor(radians*(1/fullTurn)+0.5)
}

// wrapYaw brings a difference of yaws into half a turn either way.
func wrapYaw(steps int32) int32 { return (steps+YawSteps/2)&(YawSteps-1) - YawSteps/2 }

func round(value float64) int32 { return int32(math.Floor(value + 0.5)) }
