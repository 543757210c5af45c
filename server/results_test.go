package server

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/datadir"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/lobby"
	"github.com/battlesync/battlesync/server/internal/status"
)

// useDisk comes before any player.
func (w *rig) useDisk(commit func(store.Change) error) {
	w.inLobby(func(l *lobby.Lobby) {
		l.Runner.Storage.Writer.Close()
		l.Runner.Storage.Writer = store.NewWriter(commit, nil, l.Stats.Log)
	})
}

func TestResultIsStoredBeforeItIsAnnounced(t *testing.T) {
	saved := make(chan store.Result, 1)
	onRig(t, Config{}, func(w *rig) {
		w.useDisk(func(change store.Change) error {
			for _, r := range change.Results {
				time.Sleep(7 * time.Second)
				saved <- r
			}
			return nil
		})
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

func TestWhileTheDiskFailsResultsAreAnnouncedAndTradesRefusedAndTheHostIsTold(t *testing.T) {
	var log lockedBuffer
	var full atomic.Bool
	onRig(t, Config{Log: zerolog.New(&log)}, func(w *rig) {
		w.useDisk(func(store.Change) error {
			if full.Load() {
				return syscall.ENOSPC
			}
			return nil
		})
		a, b := w.duel()
		key := get[status.Status](w, "/api/status").Scenes[0].Key
		full.Store(true)
		testkit.Must(w, b.battle.Retreat(0))
		w.play(time.Second)
		expect(w, "the mark", expectResult(w, a, client.Attackers, wire.ReasonRetreat).Unsaved, true)
		logged, _ := store.FindResults(log.String())
		expect(w, "results in the log", len(logged), 1)
		expect(w, "the API's mark", get[store.Result](w, "/api/results/"+key).Unsaved, true)

		err := w.trade(a, b)
		expectRefusal(w, err, wire.ReasonNotSaved)
		expect(w, "the cause is named", strings.Contains(err.Error(), "disk is full"), true)
		expect(w, "what the other hears", last[client.EncounterEnded](w, a.listen(time.Second)).Reason, wire.ReasonNotSaved)
		call[any](w, "POST", "/api/bans", `{"player": "`+strings.Repeat("a", 24)+`"}`, http.StatusInsufficientStorage)
		health := call[struct{ Unsaved store.Backlog }](w, "GET", "/healthz", "", http.StatusServiceUnavailable)
		expect(w, "health", health.Unsaved, store.Backlog{Results: 1, Records: 3, Cause: "the server's disk is full"})
		expect(w, "the status", get[status.Status](w, "/api/status").Unsaved, health.Unsaved)
		metrics := httptest.NewRecorder()
		w.handler.ServeHTTP(metrics, localRequest("GET", "/metrics", ""))
		expect(w, "the metric", strings.Contains(metrics.Body.String(), "battlesync_unsaved_results 1\n"), true)

		full.Store(false)
		time.Sleep(11 * time.Second)
		get[any](w, "/healthz")
		testkit.Must(w, w.trade(a, b))
		expect(w, "trades", len(eventsOf[client.Traded](a.listen(time.Second))), 1)
	})
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(line)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

// trade returns what the second to accept is told.
func (w *rig) trade(a, b *game) error {
	w.Helper()
	_, approachErr := a.Approach(w.Context(), b.ID(), "", "")
	offer, offerErr := a.Offer(w.Context(), []byte("gold"), []byte("horse"))
	testkit.Must(w, errors.Join(approachErr, offerErr, a.AcceptOffer(w.Context(), offer)))
	return b.AcceptOffer(w.Context(), offer)
}

func storedResults(w *rig) []store.Result {
	return get[struct{ Results []store.Result }](w, "/api/results").Results
}

func TestNearItsQuotaTheServerStartsNoBattleAndDropsNoResult(t *testing.T) {
	onRig(t, Config{DataDir: t.TempDir(), DatabaseQuotaMB: 1}, func(w *rig) {
		a, b := w.duel()
		for i := range 20 {
			testkit.Must(w, <-w.server.runner.Storage.Writer.Save(store.Result{Key: fmt.Sprint(i), Location: strings.Repeat("x", 100_000)}))
		}
		testkit.Must(w, b.battle.Retreat(0))
		w.play(time.Second)
		expect(w, "the battle that was under way is unsaved", expectResult(w, a, client.Attackers, wire.ReasonRetreat).Unsaved, false)
		expect(w, "results", len(storedResults(w)), 21)

		outcome := w.challenge(w.Context(), a, b, "Sargot")
		_, err := b.Accept(w.Context(), a.ID())
		expectRefusal(w, outcome(), wire.ReasonNoCapacity)
		expect(w, "the way out is named", strings.Contains(err.Error(), "--database-quota-mb"), true)
		expect(w, "the dashboard is told", get[status.Status](w, "/api/status").NoBattles != "", true)
		a.visit(w, "Charas", "Tavern")
	})
}

func TestStoppingInMidBattleGivesAnAbortedResultWithItsCasualties(t *testing.T) {
	config := Config{DataDir: t.TempDir()}
	onRig(t, config, func(w *rig) {
		a, b := w.duel()
		a.strike(w, 0, 3, 100)
		w.play(time.Second)
		go w.stop()
		for len(eventsOf[client.Ended](a)) == 0 {
			w.play(frameTime)
		}
		time.Sleep(frameTime)
		expect(w, "the lobby's goodbye has come with the result", a.Err(), nil)
		w.stop()
		w.play(time.Second)
		for _, g := range []*game{a, b} {
			expect(w, "the killed", expectResult(w, g, client.NoSide, wire.ReasonAborted).Parties[1].Troops[0].Killed, 1)
		}
		w.serve(config)
		stored := storedResults(w)
		expect(w, "what is stored", fmt.Sprint(len(stored), stored[0].Winner, stored[0].Reason, stored[0].Parties[1].Troops[0].Killed), "1aborted1")
	})
}

func TestAServerWhoseDirectoryIsDeletedLosesNothing(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be deleted here")
	}
	var log lockedBuffer
	config := Config{DataDir: filepath.Join(t.TempDir(), "data"), Log: zerolog.New(&log)}
	onRig(t, config, func(w *rig) {
		a, b := w.dial(), w.dial()
		testkit.Must(w, errors.Join(w.trade(a, b), os.RemoveAll(config.DataDir)))
		join := w.server.JoinString("here")
		w.meet(a, b, "Sargot")
		b.enter(w, army(1, 0))
		testkit.Must(w, b.battle.Retreat(0))
		w.play(time.Second)
		_, err := New(w.network.Listen(netip.MustParseAddrPort("192.0.2.9:1")), config)
		expect(w, "a second server is kept out", errors.As(err, new(datadir.TakenError)), true)
		w.stop()
		w.serve(config)
		again, err := w.dialFrom(2000, client.Options{Secret: a.Secret()})
		testkit.Must(w, err)
		expect(w, "the join string, results and trades", [3]any{w.server.JoinString("here"), len(storedResults(w)), len(eventsOf[client.Traded](again.listen(time.Second)))}, [3]any{join, 1, 1})
		expect(w, "the warning", strings.Contains(log.String(), "deleted or replaced"), true)
	})
}
