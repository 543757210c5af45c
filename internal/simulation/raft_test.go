package simulation

import "github.com/battlesync/battlesync/client"

// A scene may have one raft, which drifts about the field and carries whoever has stepped onto it.
const (
	raftID, raftRadiusM = 9, 8
	raftMPerS           = 2
)

type (
	// workedRaft is a claim to the raft, and sankRaft its removal.
	workedRaft struct{}
	sankRaft   struct{}
	boarded    struct{ name string }
)

// rafting is a game's picture of the raft.
type rafting struct {
	raft     client.ObjectChanged
	raftGoal client.Vec3
	// A game that has sunk the raft, or launched one, waits to hear of it. Another put would teleport it.
	sinking, launching bool
}

func (s *seat) onRaft(e client.ObjectChanged) {
	if e.Removed || !s.sinking {
		s.raft, s.sinking, s.launching = e, false, false
	}
}

// onRaftRefused looks up a raft that the game has taken for sunk.
func (s *seat) onRaftRefused() {
	for _, o := range s.battle.Objects() {
		if o.ID == raftID && s.sinking {
			s.raft = client.ObjectChanged{Object: o}
		}
	}
	s.sinking, s.launching = false, false
}

func (s *seat) hasRaft() bool { return s.raft.ID != 0 && !s.raft.Removed }

// steerRaft also makes and sinks it.
func (s *seat) steerRaft() {
	d, o := s.dice, &s.raft.Object
	switch {
	case !s.hasRaft():
		if s.battle.IsHost() && !s.sinking && !s.launching && d.every(3) {
			s.launching = true
			s.note(s.diary, touched{raftID})
			s.expect(s.battle.PutObject(client.Object{ID: raftID, RadiusM: raftRadiusM, Carries: true}))
		}
	case o.Owner != s.diary.client:
	case o.Worked && d.every(5):
		s.expect(s.battle.StopWork(raftID))
	case !o.Worked && d.every(40):
		s.note(s.diary, touched{raftID})
		s.note(s.diary, sankRaft{})
		s.expect(s.battle.RemoveObject(raftID))
		s.raft.Removed, s.sinking = true, true
	case o.Position.Distance(s.raftGoal) < 1:
		s.raftGoal = s.somewhere(fieldRadiusM)
	default:
		stepM := raftMPerS * s.frameS()
		o.Position = o.Position.Toward(s.raftGoal, stepM/o.Position.Distance(s.raftGoal))
		o.Yaw, o.Party = o.Yaw+stepM/raftRadiusM, 0
		s.expect(s.battle.PutObject(*o))
	}
}

func (s *seat) workRaft(p *puppet) {
	if s.hasRaft() && p.reaches(s.raft.Position, raftRadiusM) {
		s.note(s.diary, workedRaft{})
		s.note(s.diary, s.try(client.OfWork, 0, p, nil))
		s.expect(s.battle.Work(p.index, raftID))
	}
}

// carry takes an agent along with the raft, as the game shows that.
func (s *seat) carry(p *puppet) {
	p.aboard = p.aboard && s.hasRaft() && !p.mounted
	if p.aboard {
		p.pose = s.raft.Pose().PoseToWorld(p.onRaft)
	}
}

// move has some agents step on and off.
func (s *seat) move(p *puppet) {
	fits := s.hasRaft() && !p.mounted && !p.mounting && p.reaches(s.raft.Position, raftRadiusM)
	if fits && s.storming && s.dice.every(3) {
		p.aboard = !p.aboard
		s.note(s.diary, boarded{p.name})
	}
	p.aboard = p.aboard && fits
	if p.aboard {
		p.onRaft = s.raft.Pose().PoseToLocal(p.pose)
		s.expect(s.battle.MoveOn(p.index, raftID, p.onRaft))
	} else {
		s.expect(s.battle.Move(p.index, p.pose))
	}
}
