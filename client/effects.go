package client

import (
	"math"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Effect is how a hit shows on its victim. The attacker's game decides it, and every game applies it.
type Effect struct {
	// Direction is the way that the blow went, or zero. It arrives with a length of 1, to within a degree.
	Direction Vec3
	// BodyPart, DamageType and Data are the game's own.
	BodyPart, DamageType uint8
	Data                 uint64
	KnockDown, KnockBack bool
	// Unhorse has the server take the victim off his horse. A Mounted event follows, unless he is felled.
	Unhorse bool
}

const radiansPerStep = 2 * math.Pi / 256

func (e *Effect) onWire() wire.Effect {
	effect := wire.Effect{KnockDown: e.KnockDown, KnockBack: e.KnockBack, Unhorse: e.Unhorse, BodyPart: e.BodyPart, DamageType: e.DamageType, Data: int64(e.Data)}
	if way := e.Direction; way != (Vec3{}) {
		effect.Directed = true
		effect.Yaw = uint8(int(math.Round(math.Atan2(way.Y, way.X) / radiansPerStep)))
		effect.Pitch = int8(math.Round(math.Atan2(way.Z, math.Hypot(way.X, way.Y)) / radiansPerStep))
	}
	return effect
}

func effectOf(e wire.Effect) Effect {
	effect := Effect{KnockDown: e.KnockDown, KnockBack: e.KnockBack, Unhorse: e.Unhorse, BodyPart: e.BodyPart, DamageType: e.DamageType, Data: uint64(e.Data)}
	if e.Directed {
		effect.Direction = ObjectPose{Yaw: float64(e.Yaw) * radiansPerStep, Pitch: float64(e.Pitch) * radiansPerStep}.ToWorld(Vec3{X: 1})
	}
	return effect
}

// launchOf gives the origin relative to the agent, so that a missile leaves him wherever a viewer shows his deck.
func launchOf(release *Action, agentAt Vec3) (launch wire.Launch) {
	for axis, speed := range [...]float64{release.Velocity.X, release.Velocity.Y, release.Velocity.Z} {
		launch.Velocity[axis] = int32(math.Round(speed * wire.LaunchStepsPerMPerS))
	}
	if origin := release.Origin; launch.Aimed() && origin != (Vec3{}) {
		launch.Offset = Vec3{X: origin.X - agentAt.X, Y: origin.Y - agentAt.Y, Z: origin.Z - agentAt.Z}.Steps()
	}
	return launch
}

// flightOf is the inverse of launchOf.
func flightOf(launch *wire.Launch, agentAt Vec3) (origin, velocity Vec3) {
	if !launch.Aimed() {
		return Vec3{}, Vec3{}
	}
	offset := motion.Point(launch.Offset).Metres()
	speed := func(axis int) float64 { return float64(launch.Velocity[axis]) / wire.LaunchStepsPerMPerS }
	return Vec3{X: agentAt.X + offset.X, Y: agentAt.Y + offset.Y, Z: agentAt.Z + offset.Z}, Vec3{X: speed(0), Y: speed(1), Z: speed(2)}
}
