package server

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/replay"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/status"
)

// crossing is a battle in which the attacker's ship carries his man 1 and the defender's man 1 along an arc, in battle time.
type crossing struct {
	attacker, defender *game
	ship               client.Object
}

const crossingMPerS = 7

var (
	crossingSpot = client.Vec3{X: 8, Y: 2}
	crossingGate = client.Object{ID: 9, Position: client.Vec3{Y: 3}, RadiusM: 2, MaxHealth: 1000, Health: 400}
)

func (w *rig) startCrossing() *crossing {
	c := &crossing{attacker: w.dial(), defender: w.dial(), ship: client.Object{ID: 5, Position: client.Vec3{X: 100}, RadiusM: 12, Carries: true}}
	a, b := c.attacker, c.defender
	w.meet(a, b, "Sargot")
	crew, foes := army(2, 100), army(3, 200)
	crew.Agents[1].Pose.Position, foes.Agents[1].Pose.Position = c.ship.Pose().ToWorld(crossingSpot), c.ship.Pose().ToWorld(crossingSpot)
	foes.Agents[0].Mounted, foes.Agents[0].Mount, foes.Agents[2].Kind = true, 2, client.Horse
	a.enter(w, crew)
	w.play(time.Second)
	b.enter(w, foes)
	testkit.Must(w, errors.Join(a.battle.PutObject(c.ship), b.battle.PutObject(crossingGate)))
	w.play(time.Second)
	for _, g := range w.games {
		testkit.Must(w, g.battle.MoveOn(1, c.ship.ID, client.Pose{Position: crossingSpot}))
	}
	w.play(time.Second)
	a.onTick = func() {
		elapsedS := frameTime.Seconds() * a.battle.TimeScale().Scale
		sin, cos := math.Sincos(c.ship.Yaw)
		c.ship.Position.X += cos * crossingMPerS * elapsedS
		c.ship.Position.Y += sin * crossingMPerS * elapsedS
		c.ship.Yaw += 0.1 * elapsedS
		_ = a.battle.PutObject(c.ship) // it fails once the battle is over
	}
	return c
}

func (c *crossing) agreeOnTime(w *rig, scale float64) {
	testkit.Must(w, errors.Join(c.attacker.battle.SetTimeScale(scale), c.defender.battle.SetTimeScale(scale)))
	w.play(time.Second)
}

// chartFrame is a frame with the poses that it adds up to, in its own units.
type chartFrame struct {
	TimeScale *float64 `json:"time_scale"`
	Members   []struct{ Stalled bool }
	Moves     []int
	Objects   []struct {
		ID, Health int
		RadiusM    int `json:"radius_m"`
	}
	ObjectMoves    []int `json:"object_moves"`
	RemovedObjects []int `json:"removed_objects"`

	sizeBytes       int
	agents, objects map[int][4]int
}

// chart reads a stream, and returns a wait for all of its frames.
func chart(body io.Reader) (frames func() []chartFrame) {
	done := make(chan []chartFrame, 1)
	add := func(before map[int][4]int, moves []int) map[int][4]int {
		poses, id := maps.Clone(before), 0
		for move := range slices.Chunk(moves, 5) {
			id += move[0]
			poses[id] = [4]int{poses[id][0] + move[1], poses[id][1] + move[2], poses[id][2] + move[3], poses[id][3] + move[4]}
		}
		return poses
	}
	go func() {
		var all []chartFrame
		before, lines := chartFrame{agents: map[int][4]int{}, objects: map[int][4]int{}}, json.NewDecoder(body)
		for {
			var f chartFrame
			start := lines.InputOffset()
			if lines.Decode(&f) != nil {
				done <- all
				return
			}
			f.sizeBytes, f.agents, f.objects = int(lines.InputOffset()-start), add(before.agents, f.Moves), add(before.objects, f.ObjectMoves)
			all, before = append(all, f), f
		}
	}()
	return func() []chartFrame { return <-done }
}

func TestMapShowsObjectsDecksAndTime(t *testing.T) {
	onRig(t, Config{DataDir: t.TempDir(), Record: true}, func(w *rig) {
		c := w.startCrossing()
		a, b := c.attacker, c.defender
		key := get[status.Status](w, "/api/status").Scenes[0].Key
		live := chart(w.stream("/api/battles/" + key + "/stream"))
		w.play(5 * time.Second)
		a.hit(w, client.Hit{Object: crossingGate.ID, Damage: 100})
		w.play(time.Second)
		c.agreeOnTime(w, 0)
		w.play(3 * time.Second)
		c.agreeOnTime(w, 1)
		testkit.Must(w, b.battle.RemoveObject(crossingGate.ID))
		b.frozen = true
		w.play(4 * time.Second)
		testkit.Must(w, a.battle.Retreat(0))
		w.play(2 * time.Second)
		for source, frames := range map[string][]chartFrame{"live": live(), "replay": chart(w.stream("/api/replays/" + key + "/stream?from_s=4"))()} {
			expectCrossingShown(w, source, frames)
		}
	})
}

func expectCrossingShown(w *rig, source string, frames []chartFrame) {
	var news []string
	var sizesBytes []int
	worstM, pausedFrames, lateMoves, paused := 0.0, 0, 0, false
	for _, f := range frames[:len(frames)-1] {
		if f.TimeScale != nil {
			news, paused = append(news, fmt.Sprint("time ", *f.TimeScale)), *f.TimeScale == 0
		}
		if slices.ContainsFunc(f.Members, func(m struct{ Stalled bool }) bool { return m.Stalled }) {
			news = append(news, "stalled")
		}
		if len(f.Objects)+len(f.RemovedObjects) > 0 {
			news = append(news, fmt.Sprint(f.Objects, f.RemovedObjects))
		}
		if paused {
			pausedFrames++
		}
		if paused && pausedFrames > 6 { // the owner has heard by then, and said where its ship stopped
			lateMoves += len(f.Moves) + len(f.ObjectMoves)
		}
		metres := func(pose [4]int) client.Vec3 {
			return client.Vec3{X: float64(pose[0]) / 100, Y: float64(pose[1]) / 100}
		}
		spot := client.ObjectPose{Position: metres(f.objects[5]), Yaw: float64(f.objects[5][3]) * math.Pi / 1800}.ToWorld(crossingSpot)
		for _, pose := range f.agents {
			if metres(pose).X > 50 {
				worstM = max(worstM, spot.Distance(metres(pose)))
			}
		}
		sizesBytes = append(sizesBytes, f.sizeBytes)
	}
	slices.Sort(sizesBytes)
	medianBytes := sizesBytes[len(sizesBytes)/2]
	expect(w, source+": the news", fmt.Sprint(news), "[[{5 0 12} {9 400 2}] [] [{9 300 2}] [] time 0 time 1 [] [9] stalled]")
	w.Logf("%s: men are within %.3f m of their spot, and the median frame has %d bytes", source, worstM, medianBytes)
	if sailedCm := frames[len(frames)-1].objects[5][1]; worstM == 0 || worstM > 0.1 || medianBytes > 100 || pausedFrames < 30 || lateMoves > 0 || sailedCm < 2000 {
		w.Errorf("%s: %d frames of pause have %d late moves, and the ship has come %d cm north", source, pausedFrames, lateMoves, sailedCm)
	}
}

func TestMapDoesNotPredictASilentPlayerThroughAPause(t *testing.T) {
	rules := battle.DefaultRules()
	rules.TimeControl = battle.TheHost
	onRig(t, Config{Rules: &rules}, func(w *rig) {
		a, b := w.duel()
		host, runner := a, b
		if b.battle.IsHost() {
			host, runner = b, a
		}
		var at client.Vec3
		runner.onTick = func() {
			at.X += 5 * frameTime.Seconds()
			_ = runner.battle.Move(0, client.Pose{Position: at}) // it fails once the battle is over
		}
		live := chart(w.stream(fmt.Sprintf("/api/battles/%d/stream", a.battle.ID())))
		w.play(2 * time.Second)
		testkit.Must(w, host.battle.SetTimeScale(0))
		runner.cut()
		w.play(2 * time.Second)
		w.stop()
		frames := live()
		pausedAt := slices.IndexFunc(frames, func(f chartFrame) bool { return f.TimeScale != nil })
		expect(w, "he runs until the pause", len(frames[pausedAt-1].Moves), 5)
		expect(w, "he stands in it", maps.Equal(frames[pausedAt].agents, frames[pausedAt+15].agents), true)
	})
}

func TestAReplayWithEveryFreedomIsVerifiedRejudgedAndTraced(t *testing.T) {
	rules := battle.DefaultRules()
	rules.Placement = battle.Everybody
	onRig(t, Config{Rules: &rules}, func(w *rig) {
		const rider, passenger, horse = 2, 3, 4
		c := w.startCrossing()
		a := c.attacker
		w.play(2 * time.Second)
		a.hit(w, client.Hit{Kind: client.Passive, Victim: rider, Damage: 10, Effect: client.Effect{Unhorse: true}})
		a.hit(w, client.Hit{Kind: client.Unarmed, Attacker: 1, Victim: passenger, Damage: 20})
		a.hit(w, client.Hit{Object: crossingGate.ID, Damage: 100})
		c.agreeOnTime(w, 4)
		for range 5 {
			a.hit(w, client.Hit{Kind: client.Surroundings, Damage: 1})
		}
		c.agreeOnTime(w, 1)
		testkit.Must(w, errors.Join(
			a.battle.Relocate(0, client.Pose{Position: client.Vec3{X: -60}}),
			a.battle.Equip(0, 1, client.Weapon{MaxDamage: 30, Ranged: true, Ammo: 5}),
		))
		w.play(time.Second)
		shot, err := a.battle.Act(client.Action{Kind: client.Release, Weapon: 1, Velocity: client.Vec3{X: 30, Z: 25}})
		testkit.Must(w, err)
		c.agreeOnTime(w, 0)
		w.play(25 * time.Second)
		c.agreeOnTime(w, 1)
		w.play(3 * time.Second)
		a.hit(w, client.Hit{Kind: client.Missile, Shot: shot, Victim: rider, Damage: 30})
		a.hit(w, client.Hit{Kind: client.Missile, Shot: shot, Victim: horse, Damage: 30})
		c.agreeOnTime(w, 0)
		expect(w, "the rider is thrown", last[client.Mounted](w, c.defender).Thrown, true)
		w.stop()

		summary := w.verifyReplays(w.replayDir)[0]
		for want, tighten := range map[string]func(*battle.Rules){
			"":                 func(*battle.Rules) {},
			"over_damage hit;": func(r *battle.Rules) { r.UnarmedDamage = 19 },
			"duplicate hit;":   func(r *battle.Rules) { r.MaxPierced = 0 },
			"too_often hit;":   func(r *battle.Rules) { r.HarmPerS = 0.1 },
			"not_allowed hit;": func(r *battle.Rules) { r.HarmPerS = 0 },
			"off_flight hit;":  func(r *battle.Rules) { r.MissileDragPerM = 0 },
			"impossible_flight action;impossible_flight hit;": func(r *battle.Rules) {
				r.MissileSpeedMPerS, r.FootSpeedMPerS, r.ShiftM, r.AttacksPerS = 5, 5, 1, 1
			},
		} {
			limits := rules
			tighten(&limits)
			report, err := replay.Judge(summary, &limits)
			testkit.Must(w, err)
			got := ""
			for _, tally := range report.Rejudged {
				got += fmt.Sprintf("%s %s;", tally.Reason, tally.Subject)
			}
			expect(w, "verified, hits, refusals and what other limits refuse", fmt.Sprint(report.Verified, report.Hits, report.Refusals, got), fmt.Sprint(true, 9, []replay.Tally{}, want))
		}
		expect(w, "the men whose trace ends on the deck", tracedAt(w, summary, c.ship.Pose().ToWorld(crossingSpot)), 2)
	})
}

// tracedAt counts the agents whose last row in a replay's trace is at a point.
func tracedAt(w *rig, summary replay.Summary, point client.Vec3) (count int) {
	var trace bytes.Buffer
	testkit.Must(w, replay.WriteTrace(&trace, summary, 0, math.Inf(1)))
	rows, err := csv.NewReader(&trace).ReadAll()
	testkit.Must(w, err)
	number := func(text string) float64 {
		value, err := strconv.ParseFloat(text, 64)
		testkit.Must(w, err)
		return value
	}
	ends := map[string]client.Vec3{}
	for _, row := range rows[1:] {
		ends[row[5]] = client.Vec3{X: number(row[1]), Y: number(row[2]), Z: number(row[3])}
		expect(w, "a height in the trace", number(row[3]), 0)
	}
	for _, end := range ends {
		if end.Distance(point) < 0.2 {
			count++
		}
	}
	return count
}

func TestObjectsHealthGoesWhereverTheResultDoes(t *testing.T) {
	for _, diskErr := range []error{nil, syscall.ENOSPC} {
		var log lockedBuffer
		onRig(t, Config{DataDir: t.TempDir(), Log: zerolog.New(&log)}, func(w *rig) {
			if diskErr != nil {
				w.useDisk(func(store.Change) error { return diskErr })
			}
			a, b := w.duel()
			key := get[status.Status](w, "/api/status").Scenes[0].Key
			testkit.Must(w, b.battle.PutObject(crossingGate))
			w.play(time.Second)
			a.hit(w, client.Hit{Object: crossingGate.ID, Damage: 100})
			w.play(time.Second)
			a.cut()
			w.play(10 * time.Second)
			testkit.Must(w, b.battle.Surrender(0))
			w.play(time.Minute)
			a = w.restart(a)
			a.mend()
			w.play(5 * time.Second)
			expect(w, "what an absent player gets", fmt.Sprint(expectResult(w, a, client.Attackers, wire.ReasonSurrender).Objects), "[{9 300 1000}]")
			served := get[store.Result](w, "/api/results/"+key).Objects
			expect(w, "what the API has", fmt.Sprint(served), "[{9 300 1000}]")
			if diskErr != nil {
				logged, _ := store.FindResults(log.String())
				expect(w, "the log has the same", len(logged) == 1 && reflect.DeepEqual(logged[0].Objects, served), true)
			}
		})
	}
}
