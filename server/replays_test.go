package server

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/internal/replay"
	"github.com/battlesync/battlesync/internal/testkit"
)

type replayList struct {
	Replays    []replay.Summary
	Unreadable []replay.Unreadable
	Space      replay.Space
}

// onlyReplay returns the path of its routes, and of its file.
func (w *rig) onlyReplay() (route, file string) {
	s := get[replayList](w, "/api/replays").Replays[0]
	return "/api/replays/" + s.Key, filepath.Join(w.server.config.DataDir, replay.DirName, s.File)
}

func afterASkirmish(t *testing.T, test func(w *rig, route, file string)) {
	onRig(t, Config{DataDir: t.TempDir(), Record: true}, func(w *rig) {
		w.skirmish(w.duel())
		route, file := w.onlyReplay()
		call[any](w, "DELETE", route, "", http.StatusConflict)
		call[any](w, "PATCH", route, `{"kept": true}`, http.StatusConflict)
		w.order("POST", "/api/battles/1/end", `{"winner": "attackers"}`)
		w.play(time.Second)
		test(w, route, file)
	})
}

func TestASeekShowsWhatPlayingThereWould(t *testing.T) {
	afterASkirmish(t, func(w *rig, route, _ string) {
		type event struct {
			T            float64
			Agent        int
			Reason, Name string
		}
		events := get[struct{ Deaths, Refusals []event }](w, route+"/events")
		refusal, death := events.Refusals[0], events.Deaths[0]
		expect(w, "the events", fmt.Sprintln(len(events.Deaths), death.Agent, death.Name, refusal.Agent, refusal.Reason, refusal.Name), "1 7 Player 2 2 too_fast Player 1\n")
		for _, seek := range []struct {
			toS  float64
			want string
		}{{refusal.T - 1, "fallen 0, refused 0, walking true"}, {refusal.T + 1, "fallen 0, refused 1, walking false"}, {death.T, "fallen 1, refused 1, walking false"}, {1000, "fallen 1, refused 1, walking false"}} {
			var frame struct {
				Past struct {
					Fallen, Refusals []any
					Speeds           []int
				}
			}
			testkit.Must(w, json.NewDecoder(w.stream(fmt.Sprint(route, "/stream?speed=0&from_s=", seek.toS))).Decode(&frame))
			past := frame.Past
			walks := len(past.Speeds) == 2 && past.Speeds[0] == 4 && past.Speeds[1] > 140 && past.Speeds[1] < 160
			expect(w, fmt.Sprint("at ", seek.toS, " ", past.Speeds), fmt.Sprintf("fallen %d, refused %d, walking %v", len(past.Fallen), len(past.Refusals), walks), seek.want)
		}
	})
}

func TestAReplayFollowsItsRunningBattle(t *testing.T) {
	onRig(t, Config{DataDir: t.TempDir(), Record: true}, func(w *rig) {
		a, b := w.duel()
		route, _ := w.onlyReplay()
		follower := look(w.stream(route + "/stream?speed=16"))
		w.skirmish(a, b)
		w.order("POST", "/api/battles/1/end", `{"winner": "attackers"}`)
		expect(w, "the picture", follower.state(), skirmishState)
		expect(w, "its events", fmt.Sprint(follower.events), skirmishEvents)
	})
}

func TestAReplayOutlastsARenameAndNamesOtherTrouble(t *testing.T) {
	flipByte := func(share float64) func(*rig, string) {
		return func(w *rig, file string) {
			data, err := os.ReadFile(file)
			testkit.Must(w, err)
			data[int(share*float64(len(data)))] ^= 0xff
			testkit.Must(w, os.WriteFile(file, data, 0o600))
		}
	}
	for want, meddle := range map[string]func(w *rig, file string){
		`"reason":"aborted"`: func(w *rig, file string) {
			testkit.Must(w, os.Rename(file, filepath.Join(filepath.Dir(file), "Zoë.bsreplay")))
		},
		`"reason":"missing"`: func(w *rig, file string) { testkit.Must(w, os.Remove(file)) },
		`"reason":"damaged"`: flipByte(0.9),
	} {
		afterASkirmish(t, func(w *rig, route, file string) {
			body := w.stream(route + "/stream?speed=16")
			time.Sleep(time.Second) // it waits for its reader
			meddle(w, file)
			frames, err := io.ReadAll(body)
			testkit.Must(w, err)
			expect(w, "whether the stream ends with "+want, strings.Contains(string(frames), want), true)
		})
	}
	afterASkirmish(t, func(w *rig, route, file string) {
		flipByte(0.01)(w, file)
		w.handler = w.server.Handler(HTTPOptions{})
		expect(w, "the cause", get[replayList](w, "/api/replays").Unreadable[0].Problem, "its header is damaged")
		call[any](w, "GET", route+"/stream", "", http.StatusUnprocessableEntity)
	})
}

func TestAReplayIsKeptReleasedAndDeleted(t *testing.T) {
	afterASkirmish(t, func(w *rig, route, file string) {
		for _, isKept := range []bool{true, true, false} {
			w.order("PATCH", route, fmt.Sprintf(`{"kept": %v}`, isKept))
			listed := get[replayList](w, "/api/replays")
			space := listed.Space
			expect(w, "kept, uncounted, and safe", [3]bool{listed.Replays[0].IsKept, space.UsedBytes == 0 && space.KeptBytes > 0, space.NextToGo == ""}, [3]bool{isKept, isKept, isKept})
		}
		_, released := w.onlyReplay()
		expect(w, "its name once released", released, file)
		w.order("DELETE", route, "")
		call[any](w, "DELETE", route, "", http.StatusNotFound)
		expect(w, "results", get[resultList](w, "/api/results").Total, 1)
	})
}
