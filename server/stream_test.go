package server

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/replay"
	"github.com/battlesync/battlesync/internal/testkit"
)

// onlooker builds a picture from frames, as docs/api.md says to.
type onlooker struct {
	timesS   []float64
	places   map[int][4]int
	health   map[int]int
	events   []string
	finished chan struct{}
}

type pipedResponse struct {
	*httptest.ResponseRecorder
	pipe *io.PipeWriter
}

func (p pipedResponse) Write(data []byte) (int, error) { return p.pipe.Write(data) }

// stream returns a response's body, which holds the server up until it is read.
func (w *rig) stream(path string) io.ReadCloser {
	reader, writer := io.Pipe()
	ctx, cancel := context.WithCancel(w.Context())
	w.Cleanup(func() { cancel(); _ = reader.Close() })
	go func() {
		w.handler.ServeHTTP(pipedResponse{httptest.NewRecorder(), writer}, localRequest("GET", path, "").WithContext(ctx))
		_ = writer.Close()
	}()
	return reader
}

func look(body io.Reader) *onlooker {
	o := &onlooker{places: map[int][4]int{}, health: map[int]int{}, finished: make(chan struct{})}
	go func() {
		defer close(o.finished)
		lines := json.NewDecoder(body)
		for err := error(nil); err == nil; {
			err = o.read(lines)
		}
	}()
	return o
}

func (o *onlooker) read(lines *json.Decoder) error {
	var f struct {
		T       float64
		Moves   []int
		Changed []struct{ ID, Health int }
		Removed []struct {
			ID   int
			Fate string
		}
		Hits     []struct{ Attacker, Victim, Damage int }
		Refusals []struct {
			Agent  int
			Reason string
			To     []int
		}
		End *struct{ Winner, Reason string }
	}
	if err := lines.Decode(&f); err != nil {
		return err
	}
	o.timesS = append(o.timesS, f.T)
	for id := 0; len(f.Moves) > 0; f.Moves = f.Moves[5:] {
		id += f.Moves[0]
		place := o.places[id]
		for i := range place {
			place[i] += f.Moves[1+i]
		}
		o.places[id] = place
	}
	for _, c := range f.Changed {
		o.health[c.ID] = c.Health
	}
	for _, event := range f.Refusals { // a tick falls somewhere along a jump
		o.events = append(o.events, fmt.Sprintf("{%d %s far:%v}", event.Agent, event.Reason, event.To[0] > 1000))
	}
	for _, event := range f.Hits {
		o.events = append(o.events, fmt.Sprint(event))
	}
	for _, event := range f.Removed {
		o.events = append(o.events, fmt.Sprint(event))
		delete(o.places, event.ID)
		delete(o.health, event.ID)
	}
	if f.End != nil {
		o.events = append(o.events, fmt.Sprint(*f.End))
	}
	return nil
}

// state waits for the stream to end.
func (o *onlooker) state() string {
	<-o.finished
	return fmt.Sprint(o.places, o.health)
}

// skirmish takes 10 s: a walk, a jump that is corrected, a wound and a death.
func (w *rig) skirmish(a, b *game) {
	for step := range 60 {
		testkit.Must(w, b.battle.Move(1, client.Pose{Position: client.Vec3{X: float64(step+1) / 20, Y: -1}, Yaw: math.Pi / 2}))
		w.play(frameTime)
	}
	testkit.Must(w, a.battle.Move(2, client.Pose{Position: client.Vec3{X: 100}}))
	w.play(2 * time.Second)
	a.strike(w, 0, 4, 30)
	w.play(2 * time.Second)
	a.strike(w, 0, 7, 100)
	w.play(4 * time.Second)
}

const (
	skirmishState  = "map[0:[0 0 0 0] 1:[0 0 0 0] 2:[0 0 0 0] 3:[0 0 0 0] 4:[300 -100 0 90] 5:[0 0 0 0] 6:[0 0 0 0]] map[0:100 1:100 2:100 3:100 4:70 5:100 6:100]"
	skirmishEvents = "[{2 too_fast far:true} {0 4 30} {0 7 100} {7 killed} {attackers aborted}]"
)

func TestLiveMapAndItsReplayShowTheBattle(t *testing.T) {
	onRig(t, Config{DataDir: t.TempDir(), Record: true}, func(w *rig) {
		a, b := w.duel()
		live, stalled := look(w.stream("/api/battles/1/stream")), w.stream("/api/battles/1/stream")
		w.skirmish(a, b)
		expect(w, "deaths that a player saw beside a stalled browser", len(eventsOf[client.Removed](b)), 1)
		expect(w, "the replay's state", get[struct{ Replays []replay.Summary }](w, "/api/replays").Replays[0].State, "recording")
		w.order("POST", "/api/battles/1/end", `{"winner": "attackers"}`)
		expect(w, "the live picture", live.state(), skirmishState)
		expect(w, "its events", fmt.Sprint(live.events), skirmishEvents)
		late := look(stalled)
		expect(w, "the stalled browser's picture", late.state(), skirmishState)
		if len(live.timesS) < 99 || len(live.timesS) > 103 || len(late.timesS) > 6 {
			t.Errorf("in 10 s there were %d frames, and %d were kept for a stalled browser", len(live.timesS), len(late.timesS))
		}

		w.play(time.Second)
		summary := get[struct{ Replays []replay.Summary }](w, "/api/replays").Replays[0]
		expect(w, "the replay", fmt.Sprintln(summary.State, summary.Players, summary.Winner), "complete [Player 1 Player 2] attackers\n")
		path := "/api/replays/" + summary.Key + "/stream"
		for _, speed := range []float64{0.25, 1, 16} {
			began, replayed := time.Now(), look(w.stream(fmt.Sprint(path, "?speed=", speed)))
			expect(w, "the replayed picture", replayed.state(), skirmishState)
			expect(w, "its events", fmt.Sprint(replayed.events), skirmishEvents)
			if tookS := time.Since(began).Seconds(); math.Abs(tookS-summary.DurationS/speed) > 0.3 {
				t.Errorf("%v s at a speed of %v took %v s", summary.DurationS, speed, tookS)
			}
		}
		for _, seek := range []struct{ beforeEndS, agents, health int }{{2, 7, 70}, {5, 8, 70}, {9, 8, 100}, {1, 7, 70}} {
			toS := summary.DurationS - float64(seek.beforeEndS)
			still := look(w.stream(fmt.Sprint(path, "?speed=0&from_s=", toS)))
			<-still.finished
			expect(w, "the frame sought", fmt.Sprintf("%.2f %d %d", still.timesS, len(still.places), still.health[4]), fmt.Sprintf("[%.2f] %d %d", toS, seek.agents, seek.health))
		}

		file := w.verifyReplays(filepath.Join(w.server.config.DataDir, replay.DirName))[0]
		testkit.Must(w, os.Rename(file.Path, file.Path+".bsreplay"))
		testkit.Must(w, os.Truncate(file.Path+".bsreplay", file.SizeBytes-400))
		cut := look(w.stream(path + "?speed=16"))
		<-cut.finished
		expect(w, "the end of a file that is cut", cut.events[len(cut.events)-1], "{ cut_short}")
	})
}

func TestStreamsAreLimited(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		w.duel()
		var bodies []io.ReadCloser
		for range 32 {
			bodies = append(bodies, w.stream("/api/battles/1/stream"))
		}
		w.play(time.Second)
		call[any](w, "GET", "/api/battles/1/stream", "", http.StatusTooManyRequests)
		testkit.Must(w, bodies[0].Close())
		w.play(time.Second)
		another := look(w.stream("/api/battles/1/stream"))
		w.play(time.Second)
		w.stop()
		<-another.finished
		expect(w, "the last event", fmt.Sprint(another.events), "[{ aborted}]")
	})
}
