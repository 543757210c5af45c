package server

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
)

func TestResultIsStoredBeforeItIsAnnounced(t *testing.T) {
	saved := make(chan store.Result, 1)
	inWorld(t, Config{save: func(r store.Result) error { time.Sleep(7 * time.Second); saved <- r; return nil }}, func(w *world) {
		a, b := w.duel()
		a.strike(w, 0, 3, 100)
		w.play(time.Second)
		testkit.Must(w, b.battle.Retreat(0))
		w.play(7 * time.Second)
		expect(w, "ends and breaks before it is stored", len(eventsOf[client.Ended](a))+len(eventsOf[client.Interrupted](a)), 0)
		w.play(time.Second)
		expectResult(w, a, client.Attackers, wire.ReasonRetreat)
		r := <-saved
		expect(w, "what is stored", [3]any{r.Winner + " " + r.Location, r.Players[0].Kills, r.Parties[1].Troops[0]}, [3]any{"attackers Sargot", int64(1), store.Troop{Survivors: 4, Killed: 1}})
	})
}

func TestFailingStoreDoesNotKeepTheResultFromPlayers(t *testing.T) {
	var log bytes.Buffer
	var attempts atomic.Int32
	inWorld(t, Config{Log: zerolog.New(zerolog.SyncWriter(&log)), save: func(store.Result) error {
		if attempts.Add(1) <= 3 {
			return errors.New("the disk is full")
		}
		return nil
	}}, func(w *world) {
		a, b := w.duel()
		testkit.Must(w, b.battle.Retreat(0))
		w.play(time.Second)
		expectResult(w, a, client.Attackers, wire.ReasonRetreat)
		w.play(time.Minute)
		expect(w, "attempts", attempts.Load(), 4)
	})
	if !strings.Contains(log.String(), "the disk is full") {
		t.Errorf("the log says: %s", &log)
	}
}

func TestAFullDatabaseKeepsWhatItHasAndSaysSo(t *testing.T) {
	var log bytes.Buffer
	storage, _, err := openStorage(&Config{DataDir: t.TempDir(), DatabaseQuotaMB: 1, Log: zerolog.New(&log)})
	testkit.Must(t, err)
	defer storage.close()
	for i := range 20 {
		testkit.Must(t, <-storage.keep(store.Result{Key: fmt.Sprint(i), Location: strings.Repeat("x", 100_000)}))
	}
	stored, err := storage.latest(50, 50)
	testkit.Must(t, err)
	last, _ := storage.find("19")
	if len(stored) != 10 || stored[9].Key != "0" || last == nil || strings.Count(log.String(), "--database-quota-mb") != 1 {
		t.Errorf("%d results are stored; the log has %s", len(stored), &log)
	}
}
