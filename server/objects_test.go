package server

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
)

func (g *game) put(w *rig, o client.Object) {
	w.Helper()
	testkit.Must(w, g.battle.PutObject(o))
}

// object is as the game's latest event has it.
func (g *game) object(id client.ObjectID) client.ObjectChanged {
	for _, event := range slices.Backward(g.events) {
		if changed, ok := event.(client.ObjectChanged); ok && changed.ID == id {
			return changed
		}
	}
	return client.ObjectChanged{}
}

func TestObjectsThatArePutOnEveryFrameMerge(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		const gate, engines = 9, 4
		a, b := w.duel()
		deaf := w.join(a.battle.ID(), client.Defenders, client.Army{})
		w.play(time.Second)
		testkit.Must(w, deaf.battle.Unsubscribe(w.Context(), "scene/movement"))
		a.put(w, client.Object{ID: gate, State: []byte("shut")})
		frame := 0
		engine := func(id client.ObjectID) client.Object {
			return client.Object{ID: id, Position: client.Vec3{X: float64(frame) / 16}, Yaw: float64(frame) / 40, State: fmt.Appendf(nil, "%1000d", frame)}
		}
		a.onTick = func() {
			frame++
			for id := range client.ObjectID(engines) {
				a.put(w, engine(1+id))
			}
		}
		w.play(30 * time.Second)
		a.put(w, client.Object{ID: gate, State: []byte("open")})
		w.play(time.Second)
		expect(w, "the gate, a second later", string(b.object(gate).State), "open")
		shown := b.object(1)
		expect(w, "an engine is shown a little behind", float64(frame)/16-shown.Position.X < 0.8 && shown.Position.X < float64(frame)/16, true)
		a.onTick = nil
		w.play(3 * time.Second)
		expectNoComplaint(w, a)
		for _, g := range []*game{a, b, deaf, w.joinAndWait(a)} {
			got, want := g.object(engines), engine(engines)
			expect(w, "the last state", string(got.State), string(want.State))
			expectNear(w, "the last pose", got.Pose().ToWorld(client.Vec3{X: 10}), want.Pose().ToWorld(client.Vec3{X: 10}), 0.03)
		}

		a.cut()
		w.play(10 * time.Second)
		a.put(w, client.Object{ID: gate, State: []byte("ajar")})
		a.put(w, client.Object{ID: gate + 1})
		testkit.Must(w, a.battle.RemoveObject(1))
		a.mend()
		w.play(8 * time.Second)
		expect(w, "what was said in a break", [3]any{string(b.object(gate).State), b.object(gate + 1).Owner, b.object(1).Removed}, [3]any{"ajar", a.ID(), true})
	})
}

func TestObjectsStartDamagedAndAreInTheResult(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		for id, health := range map[client.ObjectID]int{1: 400, 2: 0, 3: -1} {
			b.put(w, client.Object{ID: id, MaxHealth: 1000, Health: health})
		}
		b.put(w, client.Object{ID: 4})
		w.play(time.Second)
		expect(w, "a damaged gate", a.object(1).Health, 400)
		expect(w, "a blow on it", a.verdictOn(w, client.Hit{Object: 1, Damage: 100}), "")
		testkit.Must(w, errors.Join(b.battle.RemoveObject(1), b.battle.Retreat(0)))
		w.play(time.Second)
		expect(w, "the result", fmt.Sprint(expectResult(w, a, client.Attackers, wire.ReasonRetreat).Objects), "[{1 300 1000} {2 1000 1000} {3 0 1000}]")
	})
}

func TestOneOfSeveralClaimsToAnEngineWins(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		const ram = 1
		keeper, enemy := w.fight(standing(client.Vec3{X: 90}), standing(client.Vec3{X: 2}, client.Vec3{X: 80}))
		ally := w.join(keeper.battle.ID(), client.Attackers, standing(client.Vec3{X: -2}, client.Vec3{X: 80}))
		keeper.put(w, client.Object{ID: ram, RadiusM: 3, Weapon: client.Weapon{MaxDamage: 500}})
		w.play(2 * time.Second)
		expect(w, "a claim from afar", enemy.refusalOf(w, func() { testkit.Must(w, enemy.battle.Work(1, ram)) }), wire.ReasonOutOfReach)
		testkit.Must(w, errors.Join(ally.battle.Work(0, ram), enemy.battle.Work(0, ram)))
		w.play(time.Second)
		winner, loser := ally, enemy
		if keeper.object(ram).Owner == enemy.ID() {
			winner, loser = enemy, ally
		}
		expectOwner := func(when string, owner *game, worked bool) {
			w.Helper()
			for _, g := range w.games {
				expect(w, "the owner "+when, [2]any{g.object(ram).Owner, g.object(ram).Worked}, [2]any{owner.ID(), worked})
			}
		}
		expectOwner("after both claims", winner, true)
		expect(w, "the loser's answer", last[client.Refused](w, loser).Reason, wire.ReasonTaken)
		expect(w, "the loser's use of it", loser.refusalOf(w, func() { loser.act(w, client.Action{Object: ram}) }), wire.ReasonTaken)
		expect(w, "the winner's removal of it", winner.refusalOf(w, func() { testkit.Must(w, winner.battle.RemoveObject(ram)) }), wire.ReasonNotOwner)

		pushed := client.Object{ID: ram, State: []byte("manned")}
		winner.onTick = func() {
			pushed.Position.Y += frameTime.Seconds()
			winner.put(w, pushed)
		}
		w.play(3 * time.Second)
		winner.onTick = nil
		w.play(time.Second)
		testkit.Must(w, winner.battle.StopWork(ram))
		w.play(time.Second)
		expectOwner("after it is given up", keeper, false)
		expectNear(w, "where its keeper gets it back", keeper.object(ram).Position, pushed.Position, 0.02)
		expect(w, "its state", string(keeper.object(ram).State), "manned")

		testkit.Must(w, loser.battle.Work(0, ram))
		w.play(time.Second)
		expectOwner("after another claim", loser, true)
		testkit.Must(w, loser.battle.Withdraw(0))
		w.play(time.Second)
		expectOwner("once the worker has gone", keeper, false)
	})
}

func TestAnObjectThatCameWhileItsRemovalWasRefusedIsAcquired(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		const ram = 1
		keeper, enemy := w.fight(standing(client.Vec3{X: 90}), standing(client.Vec3{X: 2}))
		keeper.put(w, client.Object{ID: ram, RadiusM: 3})
		w.play(2 * time.Second)
		testkit.Must(w, errors.Join(enemy.battle.Work(0, ram), enemy.battle.RemoveObject(ram)))
		w.play(time.Second)
		expect(w, "the answer", last[client.Refused](w, enemy).Reason, wire.ReasonNotOwner)
		expect(w, "it is acquired", slices.ContainsFunc(eventsOf[client.ObjectChanged](enemy), func(e client.ObjectChanged) bool { return e.Acquired }), true)
	})
}
