package server

import (
	"io"
	"os"
	"path/filepath"
	"reflect"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/journal"
	"github.com/battlesync/battlesync/internal/replay"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
)

// rigDisk is a journal on a disk that the test can slow down or fill.
type rigDisk struct {
	journal.Medium
	rig *rig
}

func (d *rigDisk) Append(data []byte, begins bool) error {
	time.Sleep(time.Duration(d.rig.diskDelay.Load()))
	if d.rig.diskIsFull.Load() {
		return syscall.ENOSPC
	}
	return d.Medium.Append(data, begins)
}

func (d *rigDisk) Sync() error {
	time.Sleep(time.Duration(d.rig.diskDelay.Load()))
	return d.Medium.Sync()
}

func onDisk(t *testing.T, test func(w *rig)) {
	t.Helper()
	onRig(t, Config{DataDir: t.TempDir(), Record: true}, test)
}

// kill stops the server unheard, and returns its settings, with the data directory as it was at that moment.
func (w *rig) kill() Config {
	synctest.Wait()
	config := w.server.config
	config.DataDir = w.TempDir()
	testkit.Must(w, os.CopyFS(config.DataDir, os.DirFS(w.server.config.DataDir)))
	testkit.Must(w, w.socket.Close())
	go w.stop()
	return config
}

// crash has the server back after a time, and plays on until the games should be too.
func (w *rig) crash(downFor time.Duration) {
	config := w.kill()
	w.play(downFor)
	w.serve(config)
	w.play(4 * time.Second)
}

func journalsIn(w *rig, dataDir string) []string {
	paths, err := filepath.Glob(filepath.Join(dataDir, journal.DirName, "*"))
	testkit.Must(w, err)
	return paths
}

func (g *game) healthOf(agent client.Index) int {
	a, _ := g.battle.Agent(agent)
	return a.Health
}

// expectOnlyBreaks wants games to have fought on through so many breaks, as who they were.
func expectOnlyBreaks(w *rig, breaks int, games ...*game) {
	w.Helper()
	expectNoComplaint(w, games...)
	for _, g := range games {
		expect(w, "breaks", len(eventsOf[client.Interrupted](g)), breaks)
		expect(w, "agents lost or gained", len(eventsOf[client.Relinquished](g))+len(eventsOf[client.Acquired](g)), 0)
		for _, event := range g.Poll() {
			if back, is := event.(client.Reconnected); is && back.NewGame {
				w.Errorf("player %d is in a new game", g.ID())
			}
		}
	}
}

func TestABattleGoesOnThroughCrashesToOneResult(t *testing.T) {
	onDisk(t, func(w *rig) {
		a, b := w.duel()
		var pose client.Pose
		a.onTick = func() { pose.Position.X += 0.3; testkit.Must(w, a.battle.Move(2, pose)) }
		for victim, downFor := range []time.Duration{0, 30 * time.Second, time.Second, 0} {
			a.strike(w, 0, client.Index(3+victim), 100)
			a.strike(w, 1, 7, 10)
			w.play(300 * time.Millisecond)
			w.crash(downFor)
			expect(w, "the health on both screens", [2]int{a.healthOf(7), b.healthOf(4)}, [2]int{90 - 10*victim, 90 - 10*victim})
			expect(w, "the living", len(b.battle.Agents()), 7-victim)
			expectNear(w, "the runner", b.sees(7).Position, pose.Position, 4)
		}
		a.strike(w, 0, 7, 100)
		w.play(2 * time.Second)
		expectOnlyBreaks(w, 4, a, b)
		expect(w, "removals and spawns heard", [2]int{len(eventsOf[client.Removed](b)), len(eventsOf[client.Spawned](b))}, [2]int{5, 3})
		result := expectResult(w, b, client.Attackers, wire.ReasonDefeat)
		expect(w, "kills and damage", [2]int64{int64(result.Players[0].Kills), result.Players[0].Damage}, [2]int64{5, 500})
		expect(w, "stored results", len(get[struct{ Results []any }](w, "/api/results").Results), 1)
		expect(w, "journals left", len(journalsIn(w, w.server.config.DataDir)), 0)
		replays := w.verifyReplays(w.server.runner.Storage.ReplayDir())
		expect(w, "the replay's winner, and whether it spans the gaps", [2]any{replays[0].Winner, replays[0].DurationS > 50}, [2]any{"attackers", true})
	})
}

func TestACrashInLoadingOrDeploymentCostsNobodyTime(t *testing.T) {
	onDisk(t, func(w *rig) {
		a, b := w.dial(), w.dial()
		w.meet(a, b, "Sargot")
		w.crash(0)
		testkit.Must(w, a.battle.Enter(army(2, 100)))
		w.play(time.Second)
		w.crash(4 * time.Minute)
		expect(w, "the phase", a.battle.Stage().Phase, client.Loading)
		testkit.Must(w, b.battle.Enter(army(2, 200)))
		w.play(time.Second)
		w.crash(4 * time.Minute)
		expect(w, "the phase", a.battle.Stage().Phase, client.Deployment)
		testkit.Must(w, a.battle.Ready())
		testkit.Must(w, b.battle.Ready())
		w.crash(0)
		expect(w, "the phase, and the agents", [2]any{b.battle.Stage().Phase, len(b.battle.Agents())}, [2]any{client.Fighting, 4})
		expectOnlyBreaks(w, 4, a, b)
	})
}

func TestAPlaceOutlastsACrash(t *testing.T) {
	onDisk(t, func(w *rig) {
		a, b := w.dial(), w.dial()
		for _, g := range []*game{a, b} {
			var err error
			g.battle, err = g.Visit(w.Context(), "Sargot", "Arena")
			testkit.Must(w, err)
			g.enter(w, army(1, 1))
		}
		w.play(3 * time.Second)
		a.strike(w, 0, 1, 30)
		testkit.Must(w, a.battle.SetData(w.Context(), client.ModOptions, map[string]string{"rain": "yes"}))
		w.crash(time.Second)
		expect(w, "the health and the data", [2]any{b.healthOf(0), b.battle.Data()[client.ModOptions]["rain"]}, [2]any{70, "yes"})
		expectOnlyBreaks(w, 1, a, b)
	})
}

func TestAnOpenEncounterOutlastsACrash(t *testing.T) {
	for name, joinerIsLate := range map[string]bool{"both are back": false, "it starts before the joiner is back": true} {
		t.Run(name, func(t *testing.T) {
			onDisk(t, func(w *rig) {
				opener, joiner := w.dial(), w.dial()
				opened, err := opener.OpenEncounter(w.Context(), client.Meeting{Location: "Sargot", Lords: []string{"Harlaus"}})
				testkit.Must(w, err)
				joined := make(chan error, 1)
				go func() {
					_, err := joiner.JoinEncounter(w.Context(), opened.ID, client.Attackers)
					joined <- err
				}()
				w.play(time.Second)
				if joinerIsLate {
					joiner.cut()
				}
				w.crash(time.Second)
				_, err = w.dial().OpenEncounter(w.Context(), client.Meeting{Lords: []string{"Harlaus"}})
				expectRefusal(w, err, wire.ReasonLordEngaged)
				opener.battle, err = opener.StartBattle(w.Context())
				testkit.Must(w, err)
				joiner.mend()
				testkit.Must(w, <-joined)
				for _, g := range []*game{opener, joiner} {
					g.events = g.Poll()
					expect(w, "how it ended", eventsOf[client.EncounterEnded](g)[0].Reason, wire.ReasonStarted)
				}
			})
		})
	}
}

func TestAPlayerWhoWasAwayComesBackAfterACrash(t *testing.T) {
	onDisk(t, func(w *rig) {
		a, b := w.duel()
		b.cut()
		a.strike(w, 0, 3, 100)
		w.play(20 * time.Second)
		w.crash(time.Second)
		b.mend()
		w.play(5 * time.Second)
		expect(w, "how its man fell", last[client.Removed](w, b).Fate, client.Killed)
		expect(w, "its survivors", len(eventsOf[client.Acquired](b)), 4)

		b.cut()
		testkit.Must(w, a.battle.Retreat(0))
		w.play(10 * time.Second)
		w.crash(time.Second)
		b.mend()
		w.play(5 * time.Second)
		heard, missed := expectResult(w, a, client.Defenders, wire.ReasonRetreat), expectResult(w, b, client.Defenders, wire.ReasonRetreat)
		expect(w, "whether the results are alike", reflect.DeepEqual(heard, missed), true)
	})
}

// expectAborted wants the one stored result to count a duel's one dead defender.
func expectAborted(w *rig, cause string) {
	w.Helper()
	results := get[struct{ Results []store.Result }](w, "/api/results").Results
	if len(results) != 1 || results[0].Reason != "aborted" || results[0].Cause != cause || len(results[0].Parties) != 2 || results[0].Parties[1].Troops[0].Killed != 1 {
		w.Errorf("the results are %+v", results)
	}
	expect(w, "journals left", len(journalsIn(w, w.server.config.DataDir)), 0)
}

func (w *rig) duelWithADeath() (a, b *game) {
	a, b = w.duel()
	a.strike(w, 0, 3, 100)
	w.play(3 * time.Second)
	return a, b
}

func TestABattleToWhichNobodyReturnsIsAborted(t *testing.T) {
	onDisk(t, func(w *rig) {
		a, b := w.duelWithADeath()
		a.cut()
		b.cut()
		w.crash(0)
		w.play(DefaultConfig().Grace)
		expectAborted(w, store.CauseNobodyReturned)
	})
}

func TestABattleWithDamagedRecordsIsAborted(t *testing.T) {
	onDisk(t, func(w *rig) {
		a, b := w.duelWithADeath()
		wholeBytes := len(must(os.ReadFile(journalsIn(w, w.server.config.DataDir)[0])))
		a.strike(w, 0, 4, 10)
		w.play(3 * time.Second)
		config := w.kill()
		path := journalsIn(w, config.DataDir)[0]
		data := must(os.ReadFile(path))
		data[wholeBytes+20] ^= 1
		testkit.Must(w, os.WriteFile(path, data, 0o600))
		w.serve(config)
		w.play(5 * time.Second)
		expectAborted(w, store.CauseNotResumed)
		expectResult(w, b, client.NoSide, wire.ReasonAborted)
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestABattleThatHasLostItsRecordsOrItsListingIsAborted(t *testing.T) {
	onDisk(t, func(w *rig) {
		_, b := w.duelWithADeath()
		config := w.kill()
		testkit.Must(w, os.RemoveAll(filepath.Join(config.DataDir, journal.DirName)))
		w.serve(config)
		w.play(5 * time.Second)
		expect(w, "the players in its result", len(expectResult(w, b, client.NoSide, wire.ReasonAborted).Players), 2)
	})
	onDisk(t, func(w *rig) {
		w.duelWithADeath()
		config := w.kill()
		for _, path := range must(filepath.Glob(filepath.Join(config.DataDir, "*.db*"))) {
			testkit.Must(w, os.Remove(path))
		}
		w.serve(config)
		expectAborted(w, store.CauseNotResumed)
	})
}

func TestASceneThatPanicsIsResumedOnce(t *testing.T) {
	faultyLog := zerolog.New(io.Discard).Hook(zerolog.HookFunc(func(_ *zerolog.Event, _ zerolog.Level, message string) {
		if message == "rule broken" {
			panic("planted")
		}
	}))
	onRig(t, Config{DataDir: t.TempDir(), Log: faultyLog}, func(w *rig) {
		a, b := w.duelWithADeath()
		a.strike(w, 0, 4, 5000)
		w.play(12 * time.Second)
		a.strike(w, 0, 4, 10)
		w.play(time.Second)
		expect(w, "the health after the first panic", b.healthOf(1), 90)
		a.strike(w, 0, 4, 5000)
		w.play(2 * time.Second)
		expectAborted(w, store.CauseFailure)
		expectResult(w, b, client.NoSide, wire.ReasonAborted)
	})
}

func TestNobodyHearsOfADeathThatTheDiskLacks(t *testing.T) {
	for frames := range 12 {
		onDisk(t, func(w *rig) {
			a, b := w.duel()
			w.diskDelay.Store(int64(80 * time.Millisecond))
			a.strike(w, 0, 3, 100)
			w.play(time.Duration(frames) * frameTime)
			w.crash(0)
			heard := len(eventsOf[client.Removed](b))
			expect(w, "spawns, and the living and the dead together", [2]int{len(eventsOf[client.Spawned](b)), len(b.battle.Agents()) + heard}, [2]int{3, 8})
			expect(w, "whether a blow that was long made has counted", heard == 1 || frames < 11, true)
		})
	}
}

func TestASlowOrFullDiskCostsOnlyDurability(t *testing.T) {
	for name, spoil := range map[string]func(w *rig, on bool){
		"slow": func(w *rig, on bool) { w.diskDelay.Store(map[bool]int64{true: int64(3 * time.Second)}[on]) },
		"full": func(w *rig, on bool) { w.diskIsFull.Store(on) },
	} {
		t.Run(name, func(t *testing.T) {
			var warnings atomic.Int32
			log := zerolog.New(io.Discard).Hook(zerolog.HookFunc(func(_ *zerolog.Event, level zerolog.Level, _ string) {
				if level == zerolog.WarnLevel {
					warnings.Add(1)
				}
			}))
			onRig(t, Config{DataDir: t.TempDir(), Log: log}, func(w *rig) {
				isDurable := func() bool { return get[struct{ Scenes []struct{ Durable bool } }](w, "/api/status").Scenes[0].Durable }
				a, b := w.duel()
				expect(w, "whether it is durable at first", isDurable(), true)
				spoil(w, true)
				for victim, within := range []time.Duration{450 * time.Millisecond, 300 * time.Millisecond, 300 * time.Millisecond} {
					a.strike(w, 0, client.Index(3+victim), 100)
					w.play(within)
					expect(w, "deaths heard", len(eventsOf[client.Removed](b)), victim+1)
					w.play(time.Second)
				}
				expect(w, "whether it is durable, and the warnings", [2]any{isDurable(), warnings.Load()}, [2]any{false, int32(1)})
				spoil(w, false)
				w.play(20 * time.Second)
				expect(w, "whether it is durable again", isDurable(), true)
				w.crash(0)
				expect(w, "the living", len(b.battle.Agents()), 5)
				expectOnlyBreaks(w, 1, a, b)
			})
		})
	}
}

func TestABattleThatWentOnOverAFullDiskIsNotSetBack(t *testing.T) {
	onDisk(t, func(w *rig) {
		a, b := w.duelWithADeath()
		w.diskIsFull.Store(true)
		a.strike(w, 0, 4, 100)
		w.play(10 * time.Second)
		w.crash(0)
		expectResult(w, b, client.NoSide, wire.ReasonAborted)
	})
}

func TestARestartKeepsBattlesUnderNewSettingsAndAStopEndsThem(t *testing.T) {
	onDisk(t, func(w *rig) {
		a, b := w.duelWithADeath()
		config := w.server.config
		config.Rules, config.TickRateHz = new(*config.Rules), 60
		config.Rules.MaxDamage = 20
		w.server.Suspend()
		w.stop()
		w.serve(config)
		w.play(3 * time.Second)
		expectOnlyBreaks(w, 1, a, b)
		expect(w, "the verdict on a blow that was allowed before", a.verdictOn(w, client.Hit{Victim: 4, Damage: 50}), wire.ReasonOverDamage)

		w.stop()
		w.play(time.Second)
		expectResult(w, b, client.NoSide, wire.ReasonAborted)
		w.serve(config)
		expectAborted(w, store.CauseShutdown)
		expect(w, "players who are kept", len(get[struct{ Players []any }](w, "/api/status").Players), 0)
		replays := must((&replay.Catalogue{Dir: w.server.runner.Storage.ReplayDir()}).List())
		expect(w, "the replay's fault", must(replay.Judge(replays[0], nil)).Fault, "")
	})
}
