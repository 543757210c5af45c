package motion

import (
	"math"

	"github.com/battlesync/battlesync/agentmap"
)

// An object travels as two entries of the stream, above all agents. The first has its position. The second
// has its yaw, pitch and roll in place of a position, so that they are predicted and smoothed as finely as one.

// ObjectNumber names an object in the stream. A scene never reuses one, and never gives out 0.
type ObjectNumber = uint16

// ObjectPart is one of an object's entries.
type ObjectPart uint8

// The parts of an object.
const (
	Translation ObjectPart = iota
	Rotation
	ObjectParts
)

const (
	// ArmM turns an angle into the length that stands for it: its arc at this distance.
	ArmM = 32
	// indexLimit is above every agent and every part of an object.
	indexLimit = agentmap.Limit + int(ObjectParts)<<16
	// wrapRad is where an angle that has kept growing starts again.
	wrapRad = 1 << 14
)

// ObjectIndex returns the index of one of an object's entries.
func ObjectIndex(number ObjectNumber, part ObjectPart) agentmap.Index {
	return agentmap.Limit + agentmap.Index(number)*agentmap.Index(ObjectParts) + agentmap.Index(part)
}

// ObjectAt is the inverse of ObjectIndex. It fails for an agent.
func ObjectAt(index agentmap.Index) (number ObjectNumber, part ObjectPart, ok bool) {
	offset := index - agentmap.Limit
	return ObjectNumber(offset / agentmap.Index(ObjectParts)), ObjectPart(offset % agentmap.Index(ObjectParts)), index >= agentmap.Limit
}

// ObjectPose is where an object is, and how it is turned. Unturned, its x axis is its front and its z axis its top.
type ObjectPose struct {
	Position Vec3
	// Yaw turns the front from x toward y, Pitch then raises it, and Roll then raises the left side. All are in radians.
	Yaw, Pitch, Roll float64
}

// Valid reports whether every number is finite and within what the stream can hold.
func (p ObjectPose) Valid() bool {
	return (&Pose{Position: p.Position, Yaw: p.Yaw, Pitch: p.Pitch, MoveYaw: p.Roll}).Valid()
}

// ObjectPoseOf puts the positions of an object's two entries together.
func ObjectPoseOf(translation, rotation Vec3) ObjectPose {
	return ObjectPose{translation, WrapAngle(rotation.X / ArmM), WrapAngle(rotation.Y / ArmM), WrapAngle(rotation.Z / ArmM)}
}

// RotationAfter returns the position of the pose's second entry, by the shortest turn from the one before.
func (p ObjectPose) RotationAfter(before Vec3) Vec3 {
	unwrap := func(angle, beforeM float64) float64 {
		if math.Abs(beforeM) > wrapRad*ArmM {
			beforeM = 0
		}
		return beforeM + ArmM*WrapAngle(angle-beforeM/ArmM)
	}
	return Vec3{unwrap(p.Yaw, before.X), unwrap(p.Pitch, before.Y), unwrap(p.Roll, before.Z)}
}

// ToWorld returns where a point of the object is in the scene.
func (p ObjectPose) ToWorld(v Vec3) Vec3 {
	v.Y, v.Z = turn(v.Y, v.Z, p.Roll)
	v.X, v.Z = turn(v.X, v.Z, p.Pitch)
	v.X, v.Y = turn(v.X, v.Y, p.Yaw)
	return Vec3{v.X + p.Position.X, v.Y + p.Position.Y, v.Z + p.Position.Z}
}

// ToLocal is the inverse of ToWorld.
func (p ObjectPose) ToLocal(v Vec3) Vec3 {
	v = Vec3{v.X - p.Position.X, v.Y - p.Position.Y, v.Z - p.Position.Z}
	v.X, v.Y = turn(v.X, v.Y, -p.Yaw)
	v.X, v.Z = turn(v.X, v.Z, -p.Pitch)
	v.Y, v.Z = turn(v.Y, v.Z, -p.Roll)
	return v
}

// PoseToWorld is ToWorld for an agent, who stays upright however the object leans.
func (p ObjectPose) PoseToWorld(pose Pose) Pose {
	pose.Position, pose.Yaw, pose.MoveYaw = p.ToWorld(pose.Position), WrapAngle(pose.Yaw+p.Yaw), WrapAngle(pose.MoveYaw+p.Yaw)
	return pose
}

// PoseToLocal is the inverse of PoseToWorld.
func (p ObjectPose) PoseToLocal(pose Pose) Pose {
	pose.Position, pose.Yaw, pose.MoveYaw = p.ToLocal(pose.Position), WrapAngle(pose.Yaw-p.Yaw), WrapAngle(pose.MoveYaw-p.Yaw)
	return pose
}

// turn turns a toward b.
func turn(a, b, radians float64) (float64, float64) {
	sin, cos := math.Sincos(radians)
	return a*cos - b*sin, a*sin + b*cos
}
