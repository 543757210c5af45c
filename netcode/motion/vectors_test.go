package motion

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
)

const (
	vectorFile    = "docs/vectors/movement.txt"
	vectorAgents  = 6
	vectorPreface = `# Frames of one movement stream, to be decoded in order. Each is followed by the samples that its updates give.
#   frame BYTES TICK RESTING_THROUGH LAG_TICKS
#   sample AGENT TICK X Y Z VELOCITY_X VELOCITY_Y VELOCITY_Z YAW YAW_RATE PITCH MOVE_YAW INPUT_X INPUT_Y FLAGS EPOCH
# They have every precision, shape and onset, steering, marks, extreme values and a tick that wraps.
`
)

// What a sender picks is not part of the protocol, so the frames are kept, and only what they decode to is checked.
func TestVectors(t *testing.T) {
	var frames [][]byte
	if os.Getenv("BATTLESYNC_UPDATE") != "" {
		frames = makeVectorFrames()
	} else {
		text, err := os.ReadFile(testkit.RepositoryFile(vectorFile))
		testkit.Must(t, err)
		for line := range strings.Lines(string(text)) {
			if words := strings.Fields(line); words[0] == "frame" {
				data, err := hex.DecodeString(words[1])
				testkit.Must(t, err)
				frames = append(frames, data)
			}
		}
	}
	var reader FrameReader
	var tracks [vectorAgents]Track
	text, covered := bytes.NewBufferString(vectorPreface), map[string]bool{}
	for _, frame := range frames {
		header, updates, err := reader.Read(frame)
		testkit.Must(t, err)
		fmt.Fprintf(text, "frame %x %d %d %d\n", frame, header.Tick, header.RestingThrough, header.LagTicks)
		for _, u := range updates {
			if _, ok := u.Apply(&tracks[u.Agent]); !ok {
				t.Fatalf("agent %d lacks its baseline", u.Agent)
			}
			s := tracks[u.Agent].find(u.tick)
			fmt.Fprintln(text, "sample", u.Agent, s.Tick, s.Position[0], s.Position[1], s.Position[2], s.Velocity[0], s.Velocity[1], s.Velocity[2],
				s.Yaw, s.YawRate, s.Pitch, s.MoveYaw, s.Input[0], s.Input[1], s.Flags, s.Epoch)
			covered[fmt.Sprint("precision and shape ", u.precision, u.shape)] = true
			covered[fmt.Sprint("onset ", u.onset)] = true
			covered[fmt.Sprint("steered ", u.steered && u.shape == lively)] = true
			covered[fmt.Sprint("marks ", u.marks != 0)] = true
		}
	}
	if len(covered) != 9+4+2+2 {
		t.Errorf("the frames cover only %v", covered)
	}
	testkit.Golden(t, vectorFile, text.Bytes())
}

// makeVectorFrames has four walkers, a rider, and one that leaps through the whole range of each field.
func makeVectorFrames() (frames [][]byte) {
	random, s := rand.New(rand.NewPCG(1, 2)), newStream(vectorAgents)
	var walkers [vectorAgents - 1]struct {
		Resampler
		pose            Pose
		speedM, turnRad float64
	}
	s.foci = []Point{{}}
	for tick := range 240 {
		for i := range walkers {
			w := &walkers[i]
			if random.IntN(8) == 0 {
				w.speedM, w.turnRad, w.pose.MoveYaw = 0.2*float64(random.IntN(3)), 0.05*random.NormFloat64(), 6*random.Float64()
				w.pose.Pitch, w.pose.Input, w.pose.Flags = random.NormFloat64()/4, [2]float64{random.NormFloat64(), w.speedM}, uint16(random.IntN(9)/8)
			}
			at := &w.pose.Position
			at.X, at.Y, at.Z, w.pose.Yaw = at.X+w.speedM*math.Cos(w.pose.MoveYaw), at.Y+w.speedM*math.Sin(w.pose.MoveYaw), at.X/10, w.pose.Yaw+w.turnRad
			if sample, due := w.Add(&w.pose, Moment{Tick: s.now}); due {
				if i == 0 {
					sample.Ride(Point{})
				}
				s.table.Set(Slot(i), &sample)
			}
		}
		if tick%10 == 0 {
			s.table.Set(vectorAgents-1, &Sample{randomState(random), s.now})
		}
		s.sender.level, s.sender.sinceChange = min(tick/80, 1)*3, 0
		if tick == 160 {
			s.foci = []Point{{-100 * StepsPerMetre}}
		}
		for _, f := range s.send(1000) {
			lost := random.IntN(5) == 0
			s.sender.Settle(f.packet, !lost)
			if !lost {
				frames = append(frames, f.data)
			}
		}
		s.now++
	}
	return frames
}
