package csharp_test

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/motion"
)

const drillAgents, firstTick = 250, motion.Tick(math.MaxUint32 - 100)

func drillAt(agent agentmap.Index, tick motion.Tick) motion.Pose {
	return drillPose(uint32(agent), time.UnixMicro(int64(tick.Since(firstTick))*1e6/30))
}

// streamDrill sends 300 ticks of the drill as Go does, loses every 17th, and hears of each frame's fate four ticks later.
func streamDrill(leg motion.Leg, foci []motion.Point, budgetBytes func(tick int) int, arrive func(frame []byte)) {
	var table motion.Table
	var resamplers [drillAgents]motion.Resampler
	sender, packet := motion.NewSender(&table, 30, leg), uint64(0)
	var fates [4][]func()
	for tick := range 300 {
		now := firstTick.Add(tick)
		for agent := range agentmap.Index(drillAgents) {
			if sample, due := resamplers[agent].Add(new(drillAt(agent, now)), motion.Moment{Tick: now}); tick == 1 {
				sender.Add(table.Add(sample), agent)
			} else if due {
				table.Set(motion.Slot(agent), &sample)
			}
		}
		for _, settle := range fates[tick%4] {
			settle()
		}
		fates[tick%4] = nil
		sender.Rank(now, foci, 0)
		sender.Allow(budgetBytes(tick))
		for room := make([]byte, 1150); ; packet++ {
			size, number, arrives := sender.Fill(packet, room), packet, now%17 > 0
			if size == 0 {
				break
			}
			fates[tick%4] = append(fates[tick%4], func() { sender.Settle(number, arrives) })
			if arrives {
				arrive(room[:size])
			}
		}
	}
}

type receiver struct {
	reader motion.FrameReader
	tracks map[agentmap.Index]*motion.Track
}

func (r *receiver) take(t *testing.T, frame []byte, news func(agentmap.Index, *motion.Sample)) motion.Tick {
	header, updates, err := r.reader.Read(frame)
	testkit.Must(t, err)
	for _, u := range updates {
		if r.tracks[u.Agent] == nil {
			r.tracks[u.Agent] = &motion.Track{}
		}
		if newest, ok := u.Apply(r.tracks[u.Agent]); !ok {
			t.Fatalf("agent %d lacks its baseline", u.Agent)
		} else if newest != nil {
			news(u.Agent, newest)
		}
	}
	return header.Tick
}

func TestCSharpShowsMovementAsGoDoes(t *testing.T) {
	var script bytes.Buffer
	var want []motion.Pose
	random, r := rand.New(rand.NewPCG(2, 2)), receiver{tracks: map[agentmap.Index]*motion.Track{}}
	streamDrill(motion.Download, []motion.Point{{}}, func(tick int) int { return 1500 - 5*tick }, func(frame []byte) {
		fmt.Fprintf(&script, "frame %x\n", frame)
		now := r.take(t, frame, func(agentmap.Index, *motion.Sample) {})
		for range 5 {
			agent, at := agentmap.Index(random.IntN(drillAgents)), motion.Moment{Tick: now.Add(35 - random.IntN(80)), Fraction: random.Float64()}
			// A walk through time, so that what C# keeps from one frame to the next is used.
			for track, end := r.tracks[agent], at.Tick.Add(12); track != nil && end.Since(at.Tick) > 0; at.Tick += motion.Tick(random.IntN(3)) {
				pose, _, _ := track.At(at)
				want = append(want, pose)
				fmt.Fprintln(&script, "show", agent, at.Tick, at.Fraction)
			}
		}
	})
	onEachPlatform(t, func(t *testing.T, p platform) {
		output := bytes.NewReader(p.peer(t, script.Bytes(), "ShowMovement"))
		for _, w := range want {
			var g motion.Pose
			_, err := fmt.Fscan(output, &g.Position.X, &g.Position.Y, &g.Position.Z, &g.Yaw, &g.Pitch, &g.MoveYaw, &g.Input[0], &g.Input[1], &g.Flags)
			testkit.Must(t, err)
			turn := func(a, b float64) float64 { return math.Abs(motion.WrapAngle(a - b)) }
			if max(g.Position.Distance(w.Position), turn(g.Yaw, w.Yaw), turn(g.Pitch, w.Pitch), turn(g.MoveYaw, w.MoveYaw)) > 1e-3 {
				t.Fatalf("C# shows %+v, and Go %+v", g, w)
			}
		}
	})
}

// uploadQuality returns what receives an upload, and what then gives its bytes and the p99 of its error.
func uploadQuality(t *testing.T, news func(agentmap.Index, *motion.Sample)) (arrive func([]byte), figures func() (int, float64)) {
	r, sizeBytes := receiver{tracks: map[agentmap.Index]*motion.Track{}}, 0
	var errorsM []float64
	arrive = func(frame []byte) {
		sizeBytes += len(frame)
		shown := r.take(t, frame, news).Add(-3)
		for agent, track := range r.tracks {
			if pose, _, _ := track.At(motion.Moment{Tick: shown}); agent < drillAgents && shown.Since(firstTick) > 60 {
				errorsM = append(errorsM, pose.Position.Distance(drillAt(agent, shown).Position))
			}
		}
	}
	return arrive, func() (int, float64) { slices.Sort(errorsM); return sizeBytes, errorsM[len(errorsM)*99/100] }
}

// uploadFromCSharp fails unless Go decodes exactly what C# set.
func uploadFromCSharp(t *testing.T, p platform, budgetBytes int, withLeaper bool) (sizeBytes int, errorM float64, leaps int) {
	set := map[string]bool{}
	arrive, figures := uploadQuality(t, func(agent agentmap.Index, s *motion.Sample) {
		line := fmt.Sprintln("set", agent, s.Tick, s.Position[0], s.Position[1], s.Position[2], s.Velocity[0], s.Velocity[1], s.Velocity[2],
			s.Yaw, s.YawRate, s.Pitch, s.MoveYaw, s.Input[0], s.Input[1], s.Flags, s.Epoch)
		leaps += int(min(agent/drillAgents, 1))
		if !set[line] {
			t.Fatalf("C# never did %s", line)
		}
	})
	for line := range strings.Lines(string(p.peer(t, nil, "UploadMovement", fmt.Sprint(budgetBytes), fmt.Sprint(withLeaper)))) {
		digits, isFrame := strings.CutPrefix(strings.TrimSpace(line), "frame ")
		set[line] = true
		if isFrame {
			frame, err := hex.DecodeString(digits)
			testkit.Must(t, err)
			arrive(frame)
		}
	}
	sizeBytes, errorM = figures()
	return sizeBytes, errorM, leaps
}

func TestCSharpUploadsExactlyAndAsWellAsGo(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		if _, _, leaps := uploadFromCSharp(t, p, 2000, true); leaps < 250 {
			t.Errorf("only %d of the leaps came", leaps)
		}
		for _, budgetBytes := range []int{2000, 250} {
			arrive, figures := uploadQuality(t, func(agentmap.Index, *motion.Sample) {})
			streamDrill(motion.Upload, nil, func(int) int { return budgetBytes }, arrive)
			goBytes, goErrorM := figures()
			sizeBytes, errorM, _ := uploadFromCSharp(t, p, budgetBytes, false)
			t.Logf("with %d bytes a tick, C# takes %d bytes for %.3f m, and Go %d for %.3f m", budgetBytes, sizeBytes, errorM, goBytes, goErrorM)
			if sizeBytes > goBytes*105/100 || errorM > goErrorM*1.15 {
				t.Error("that is too much worse")
			}
		}
	})
}
