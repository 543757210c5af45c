package client

import "github.com/battlesync/battlesync/netcode/motion"

// mover is one of this client's living agents, for one spell of owning it.
type mover struct {
	index     Index
	agent     *agent
	pose      Pose
	resampler motion.Resampler
	epoch     uint8
	// sampling begins when both the server and the game know that it is ours; streaming, with the first sample.
	sampling, streaming bool
	acquired, gone      bool
	slot                motion.Slot
	party               PartyID
	tenure              uint32

	// horse is what it rides, as soon as the game says so. If the server refuses, wanted may yet be granted.
	horse, wanted *agent
	// askedToRide is set once the game has asked to mount or dismount.
	askedToRide bool
	// lookRad is a rider's yaw less its horse's, as of its last Move.
	lookRad float64
	moved   bool

	moverStance
	moverEquipment
	moverPlacement
}

// wholePose puts a rider on its horse.
func (m *mover) wholePose(at motion.Moment) Pose {
	if m.horse == nil {
		return m.pose
	}
	mount, look := m.horse.poseAsMount(at), m.pose
	look.Yaw = m.lookRad
	if m.moved {
		look.Yaw = m.pose.Yaw - mount.Yaw
	}
	return look.OnMount(mount)
}

// ride puts it on a horse or, with nil, on the ground where its horse is.
func (m *mover) ride(horse *agent, at motion.Moment) {
	m.wanted = horse
	if horse != m.horse {
		m.pose = m.wholePose(at)
		m.horse, m.moved = horse, false
		if horse != nil {
			m.lookRad = motion.WrapAngle(m.pose.Yaw - horse.poseAsMount(at).Yaw)
		}
		m.resampler.Restart()
	}
}

func (m *mover) restartAt(position Vec3, epoch uint8) {
	m.pose.Position, m.epoch = position, epoch
	m.resampler.Restart()
}

func (m *mover) sample(at motion.Moment) (sample motion.Sample, due bool) {
	if m.horse == nil {
		sample, due = m.resampler.Add(&m.pose, at)
	} else {
		mount := m.horse.poseAsMount(at)
		if m.moved {
			m.lookRad = motion.WrapAngle(m.pose.Yaw - mount.Yaw)
		}
		sample, due = m.resampler.Add(&Pose{Yaw: m.lookRad, Pitch: m.pose.Pitch, Flags: m.pose.Flags}, at)
		sample.Ride(mount.Position.Steps())
	}
	sample.Epoch, m.moved = m.epoch, false
	return sample, due
}

// halt returns a sample of it at rest where the game left it.
func (m *mover) halt(at motion.Moment) (motion.Sample, bool) {
	sample, started := m.resampler.Halt()
	if m.horse != nil {
		sample.Ride(m.horse.poseAsMount(at).Position.Steps())
	}
	sample.Epoch = m.epoch
	return sample, started
}
