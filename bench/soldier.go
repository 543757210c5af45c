package bench

import (
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/motion"
)

// truthFrames is more than the longest display delay.
const truthFrames = 72

// party is a player's, or with no player an NPC lord's.
type party struct {
	id            client.PartyID
	side          client.Side
	player, owner *bot
	tenure        uint32     // the latest that any bot has heard of
	fallen        []*soldier // those that no wave has replaced yet
	lastWaveS     float64
}

// soldier is the truth about one agent. Its Tag is its position in the fight's list.
type soldier struct {
	client.Recruit // with its present pose and health
	party          *party
	// owner simulates it. With fielded, it knows it by index.
	owner   *bot
	index   client.Index
	fielded bool
	// exists is set once anybody has it from the server.
	exists, gone bool
	// healthUnsure is set if a hit on it was lost in a break, or its verdict was.
	healthUnsure bool
	// recruiter first owned it, and alone can upload its visuals.
	recruiter *bot
	// steadyAtS is when it has settled after a change of owner.
	steadyAtS float64
	// lastStruckS is when the last claim that hurt it was sent.
	lastStruckS float64
	// toldFallen is set once the server has said that it fell.
	toldFallen bool
	// corrected is set once the server has refused a move of it, and so knows better where it is.
	corrected bool
	// shownAt is where the first viewer has such a one at the end.
	shownAt *client.Vec3
	goneAtS float64

	// spared soldiers are never attacked by honest bots.
	spared bool
	// tool soldiers exist to cheat with, and are left out of the accuracy figures.
	tool bool
	// suspicion is set once it has been used for a cheat.
	suspicion *suspicion

	mount    *soldier
	body     body     // in the bots' own battle
	press    press    // in the field battle
	animator animator // likewise
	recorded int      // in a trace, its position there

	frames                    int
	movingSinceS, rememberedS float64
	past                      [truthFrames]truth
}

type truth struct {
	atS      float64
	position client.Vec3
	yaw      float64
}

// fell is by the bots' own record: the damage that they claimed, and were not refused.
func (s *soldier) fell() bool { return s.Health == 0 || s.healthUnsure && s.toldFallen }

// remember notes the present pose as the truth at a time.
func (s *soldier) remember(nowS float64) {
	const restingMPerS, restingRadPerS = 0.1, 0.1
	now := truth{nowS, s.Pose.Position, s.Pose.Yaw}
	last := &s.past[(s.frames+truthFrames-1)%truthFrames]
	if elapsedS := nowS - last.atS; s.frames == 0 || now.position.Distance(last.position) < restingMPerS*elapsedS &&
		angleBetween(now.yaw, last.yaw) < restingRadPerS*elapsedS {
		s.movingSinceS = nowS
	}
	s.past[s.frames%truthFrames], s.rememberedS = now, nowS
	s.frames++
}

// truthAt fails for a time before the soldier's first frame or after its last.
func (s *soldier) truthAt(atS float64, frameInterval time.Duration) (truth, bool) {
	oldest, newest := max(s.frames-truthFrames, 0), s.frames-1
	if atS > s.rememberedS || oldest == newest {
		return truth{}, false
	}
	at := func(frame int) *truth { return &s.past[frame%truthFrames] }
	frame := max(newest-int((s.rememberedS-atS)/frameInterval.Seconds()), oldest+1)
	for frame < newest && at(frame).atS < atS {
		frame++
	}
	for frame > oldest+1 && at(frame-1).atS > atS {
		frame--
	}
	before, after := at(frame-1), at(frame)
	if atS < before.atS || after.atS == before.atS {
		return truth{}, false
	}
	fraction := (atS - before.atS) / (after.atS - before.atS)
	return truth{atS, before.position.Toward(after.position, fraction), before.yaw + motion.WrapAngle(after.yaw-before.yaw)*fraction}, true
}

func angleBetween(a, b float64) float64 {
	difference := motion.WrapAngle(a - b)
	return max(difference, -difference)
}
