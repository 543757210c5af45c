package bench

import (
	"math"

	"github.com/battlesync/battlesync/bench/internal/trace"
	"github.com/battlesync/battlesync/client"
)

// replay is the script that follows a recording. Its time stands still outside the fighting.
type replay struct {
	retreating
	fight     *fight
	recording *trace.Trace
	timeS     float64
	// coming holds, by seat, the positions in the recording of agents that have not spawned.
	coming [][]int
}

func newReplay(f *fight, recording *trace.Trace) *replay {
	r := &replay{fight: f, recording: recording, coming: make([][]int, len(f.bots))}
	for position, agent := range recording.Agents {
		seat := agent.Player
		if seat < 0 {
			seat = position % len(f.bots)
		}
		r.coming[seat] = append(r.coming[seat], position)
	}
	return r
}

// muster always declares one reserve more than there is, so that an empty side does not end the battle.
func (r *replay) muster(b *bot) (due []*soldier, reserves int) {
	coming := &r.coming[b.seat]
	for ; len(*coming) > 0 && r.recording.Agents[(*coming)[0]].Points[0].TimeS <= r.timeS; *coming = (*coming)[1:] {
		s := r.fight.newSoldier(b, b.party, client.Recruit{Health: manHealth})
		s.recorded = (*coming)[0]
		if r.recording.Agents[s.recorded].Horse {
			s.Kind, s.Health = client.Horse, horseHealth
		}
		r.pose(s, 0)
		due = append(due, s)
	}
	return due, len(*coming) + 1
}

func (r *replay) pose(s *soldier, elapsedS float64) {
	point := r.recording.Agents[s.recorded].At(r.timeS)
	from, to := s.Pose.Position, client.Vec3{X: float64(point.X), Y: float64(point.Y), Z: float64(point.Z)}
	s.Pose.Position, s.Pose.Yaw = to, float64(point.Yaw)
	if elapsedS > 0 && to != from {
		s.Pose.MoveYaw = math.Atan2(to.Y-from.Y, to.X-from.X)
	}
}

func (r *replay) move(b *bot, elapsedS float64) {
	if f := r.fight; f.fighting {
		r.timeS = f.nowS - f.fightBeganS
	}
	for _, s := range b.soldiers {
		r.pose(s, elapsedS)
	}
}

func (r *replay) battle(b *bot, _ float64) {
	for _, s := range b.soldiers {
		if points := r.recording.Agents[s.recorded].Points; s.fielded && points[len(points)-1].TimeS < r.timeS {
			b.withdraw(s)
		}
	}
	if wave, reserves := r.muster(b); len(wave) > 0 {
		b.reinforce(b.party, wave, reserves)
	}
}

func (r *replay) describe(s *soldier, fightS float64) (string, float64) {
	return r.recording.Agents[s.recorded].Name, r.recording.StartS + min(max(fightS, 0), r.timeS)
}
