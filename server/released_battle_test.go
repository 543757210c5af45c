package server

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Each folder of testdata/crashed is a data directory as a release left it when it was killed in mid-battle. None is ever changed.
// When the journal's format changes, add one: BATTLESYNC_PIN=testdata/crashed/NAME go test -run TestTodaysCrashedBattle
const crashedDir = "testdata/crashed"

var crashedSecrets = []string{"the attacker's secret", "the defender's secret"}

func TestEachReleasesCrashedBattleGoesOn(t *testing.T) {
	releases, err := filepath.Glob(crashedDir + "/*")
	if err != nil || len(releases) == 0 {
		t.Fatal("no release is pinned", err)
	}
	for _, release := range releases {
		t.Run(filepath.Base(release), func(t *testing.T) { expectBattleGoesOn(t, release) })
	}
}

func TestTodaysCrashedBattleGoesOn(t *testing.T) {
	dir := t.TempDir()
	onDisk(t, func(w *rig) {
		a, aErr := w.dialFrom(1, client.Options{Secret: crashedSecrets[0]})
		b, bErr := w.dialFrom(2, client.Options{Secret: crashedSecrets[1]})
		testkit.Must(w, errors.Join(aErr, bErr))
		w.meet(a, b, "Sargot")
		a.enter(w, army(3, 100))
		w.play(time.Second)
		b.enter(w, army(2, 200))
		w.play(2 * time.Second)
		a.strike(w, 0, 3, 100)
		a.strike(w, 1, 4, 30)
		gate := client.Object{ID: 9, Position: client.Vec3{X: 5}, State: []byte("shut"), MaxHealth: 500, Health: 400}
		testkit.Must(w, errors.Join(a.battle.PutObject(gate), a.battle.SetData(w.Context(), "Host", map[string]string{"Weather": "rain"})))
		w.play(3 * time.Second)
		testkit.Must(w, os.CopyFS(dir, os.DirFS(w.kill().DataDir)))
	})
	expectBattleGoesOn(t, dir)
	if pin := os.Getenv("BATTLESYNC_PIN"); pin != "" && !t.Failed() {
		testkit.Must(t, errors.Join(os.Remove(filepath.Join(dir, "server.lock")), os.Remove(filepath.Join(dir, "battlesync.db-shm")), os.CopyFS(pin, os.DirFS(dir))))
	}
}

func expectBattleGoesOn(t *testing.T, stored string) {
	dir := t.TempDir()
	testkit.Must(t, os.CopyFS(dir, os.DirFS(stored)))
	onRig(t, Config{DataDir: dir, Record: true}, func(w *rig) {
		for i, secret := range crashedSecrets {
			g, err := w.dialFrom(uint16(1+i), client.Options{Secret: secret})
			testkit.Must(w, err)
			_, battle := g.Resumed()
			g.battle, err = g.Rejoin(w.Context(), battle)
			testkit.Must(w, err)
			testkit.Must(w, g.battle.Resume())
		}
		w.play(3 * time.Second)
		a, b := w.games[0], w.games[1]
		gate, survivor := b.battle.Objects()[0], last[client.VisualsArrived](w, a)
		expect(w, "the living, and the survivor's health", [2]int{len(a.battle.Agents()), a.healthOf(4)}, [2]int{4, 70})
		expect(w, "the gate", fmt.Sprintln(gate.ID, gate.Position.X, string(gate.State), gate.Health), "9 5 shut 400\n")
		expect(w, "the weather, and a man's visuals", [2]any{b.battle.Data()["Host"]["Weather"], len(survivor.Visuals)}, [2]any{"rain", 1})
		a.strike(w, 0, 4, 100)
		w.play(2 * time.Second)
		result := expectResult(w, b, client.Attackers, wire.ReasonDefeat)
		expect(w, "kills and damage", [2]int64{int64(result.Players[0].Kills), result.Players[0].Damage}, [2]int64{2, 200})
	})
}
