package server

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
)

func TestAGameThatKeepsGivingUpStillGetsALargeResult(t *testing.T) {
	const patience, agents = 500 * time.Millisecond, 1000
	config := Config{DataDir: t.TempDir(), BudgetKbps: 64}
	onRig(t, config, func(w *rig) {
		a, b := w.fight(army(agents, 0), army(1, agents))
		w.play(10 * time.Second)
		id, key := a.battle.ID(), a.battle.ResultKey()
		a.cut()
		w.play(10 * time.Second)
		testkit.Must(w, b.battle.Surrender(0))
		w.play(10 * time.Second)
		again, err := w.dialFrom(3000, client.Options{Session: a.Session()})
		testkit.Must(w, err)

		persist := func(what string, call func(context.Context) error) {
			for tries := 1; tries <= 60; tries++ {
				ctx, cancel := context.WithTimeout(w.Context(), patience)
				err := call(ctx)
				cancel()
				if !errors.Is(err, context.DeadlineExceeded) {
					testkit.Must(w, err)
					expect(w, what+" outlasted the game's patience", tries > 1, true)
					return
				}
				time.Sleep(patience) // in which the answer may come
			}
			w.Fatalf("%s never came in time", what)
		}
		persist("the result by its key", func(ctx context.Context) error {
			result, err := again.Result(ctx, key)
			expect(w, "it is whole", err != nil || len(result.Agents) == agents+1, true)
			return err
		})
		persist("the battle", func(ctx context.Context) (err error) {
			again.battle, err = again.Rejoin(ctx, id)
			return err
		})
		w.play(time.Second)
		expect(w, "the agents in its result", len(last[client.Ended](w, again).Result.Agents), agents+1)
	})
}
