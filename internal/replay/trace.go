package replay

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// traced is one stint of an agent. A trace has no riders, so a man has one for each time that he is on foot.
type traced struct {
	// label is the columns agent, kind and player.
	label  string
	last   motion.Sample
	seenAt motion.Tick
}

type tracer struct {
	*bufio.Writer
	player *Player
	first  motion.Tick
	agents map[agentmap.ID]*traced
	stints map[agentmap.ID]int
}

// WriteTrace writes the accepted movement of the parties that have deployed, between two times, as a trace for the bench.
func WriteTrace(w io.Writer, s Summary, fromS, toS float64) error {
	t := tracer{Writer: bufio.NewWriter(w), player: Play(s), agents: map[agentmap.ID]*traced{}, stints: map[agentmap.ID]int{}}
	var picture battle.Picture
	for {
		played, err := t.player.Step()
		if err != nil {
			return err
		}
		if !played || t.player.TimeS() > toS {
			break
		}
		if t.player.TimeS() >= fromS {
			t.player.Battle().Depict(&picture)
			t.add(&picture)
		}
	}
	if len(t.stints) == 0 {
		return errors.New("nobody is fighting in that part of the replay")
	}
	t.add(&battle.Picture{Tick: picture.Tick + 1})
	return t.Flush()
}

func (t *tracer) add(picture *battle.Picture) {
	present := 0
	for i := range picture.Agents {
		a := &picture.Agents[i]
		party := &picture.Parties[a.Party-1]
		if a.Mounted || party.Deploying || picture.Phase != wire.Fighting {
			continue
		}
		stint := t.agents[a.ID]
		present++
		if stint == nil {
			stint = t.begin(a, party, picture.Tick)
		} else if a.Sample.Tick.Since(stint.last.Tick) > 0 {
			t.row(stint, a.Sample)
		}
		stint.seenAt = picture.Tick
	}
	if present == len(t.agents) {
		return
	}
	for _, id := range slices.Sorted(maps.Keys(t.agents)) {
		if stint := t.agents[id]; stint.seenAt != picture.Tick {
			if stint.seenAt.Since(stint.last.Tick) > 0 {
				t.row(stint, predicted(stint.last, stint.seenAt))
			}
			delete(t.agents, id)
		}
	}
}

func (t *tracer) begin(a *battle.Figure, party *battle.PartyPicture, now motion.Tick) *traced {
	if len(t.stints) == 0 {
		t.first = now
		_, _ = t.WriteString("t,x,y,z,yaw,agent,kind,player\n") // Flush has any error
	}
	kind := "foot"
	if a.Horse {
		kind = "horse"
	}
	t.stints[a.ID]++
	stint := &traced{label: fmt.Sprintf("a%d-%d,%s,p%d", a.ID, t.stints[a.ID], kind, max(party.Player, party.Owner))}
	t.agents[a.ID] = stint
	t.row(stint, predicted(a.Sample, motion.Later(a.Sample.Tick, t.first)))
	return stint
}

func predicted(s motion.Sample, at motion.Tick) motion.Sample {
	s.Position, s.Tick = s.Predict(float64(at.Since(s.Tick))).Steps(), at
	return s
}

func (t *tracer) row(stint *traced, s motion.Sample) {
	// Without the end of a rest, a reader would have the agent creep all through it.
	if stint.last != (motion.Sample{}) && stint.last.Resting() && s.Tick.Since(stint.last.Tick) > motion.HorizonTicks && s.Position != stint.last.Position {
		t.row(stint, predicted(stint.last, s.Tick.Add(-motion.HorizonTicks)))
	}
	pose := s.Pose()
	_, _ = fmt.Fprintf(t, "%.4f,%.2f,%.2f,%.2f,%.2f,%s\n", t.player.seconds(s.Tick.Since(t.first)), pose.Position.X, pose.Position.Y, pose.Position.Z, pose.Yaw, stint.label)
	stint.last = s
}
