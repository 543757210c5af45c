package server

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
)

func (w *rig) redial(options client.Options) *game {
	w.Helper()
	g, err := w.dialFrom(uint16(2000+len(w.games)), options)
	testkit.Must(w, err)
	return g
}

func tradesOf(g *game) int {
	return len(eventsOf[client.Traded](g.listen(time.Second).listen(time.Second)))
}

func TestStoppingJustAfterATradeRepeatsNoReceiptEvenForAGameThatSavesOnlyItsSecret(t *testing.T) {
	config := Config{DataDir: t.TempDir()}
	onRig(t, config, func(w *rig) {
		a, b := w.dial(), w.dial()
		testkit.Must(w, w.trade(a, b))
		go w.stop()
		for _, g := range []*game{a, b} {
			expect(w, "trades", len(eventsOf[client.Traded](g.listen(100*time.Millisecond))), 1)
		}
		w.stop()
		w.serve(config)
		for _, g := range []*game{a, b} {
			expect(w, "trades after the restart", tradesOf(w.redial(client.Options{Secret: g.Secret()})), 0)
		}
	})
}

func TestAGameWithAnIdentityGetsATradeOnceWhereverItCrashes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "identity.json")
	onRig(t, Config{}, func(w *rig) {
		start := func() *game {
			identity, err := client.LoadIdentity(path)
			testkit.Must(w, err)
			return w.redial(client.Options{Identity: identity, ReconnectFor: -1})
		}
		first := start()
		testkit.Must(w, errors.Join(first.Identity().Save(path), w.trade(first, w.dial())))
		last[client.Traded](w, first.listen(time.Second))
		time.Sleep(time.Second)
		first.cut() // before it has saved the goods

		second := start()
		last[client.Traded](w, second.listen(time.Second))
		testkit.Must(w, second.Identity().Save(path))
		second.cut() // after it has, and before the server knows

		expect(w, "trades of the third run", tradesOf(start()), 0)
		expect(w, "trades that the server still has", tradesOf(w.redial(client.Options{Secret: first.Secret()})), 0)
	})
	whole, err := os.ReadFile(path)
	testkit.Must(t, err)
	for size := range len(whole) - 1 {
		testkit.Must(t, os.WriteFile(path, whole[:size], 0o600))
		if _, err := client.LoadIdentity(path); err == nil {
			t.Fatalf("an identity cut to %d bytes is read", size)
		}
	}
}
