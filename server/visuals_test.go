package server

import (
	"bytes"
	"context"
	"errors"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
)

func expectDressed(w *rig, g *game, agents int) {
	w.Helper()
	dressed := 0
	for _, a := range g.battle.Agents() {
		if len(a.Visuals) > 0 {
			dressed++
		}
	}
	expect(w, "agents, and those that are dressed", [2]int{len(g.battle.Agents()), dressed}, [2]int{agents, agents})
}

func TestALonePlayerWhoRestartsFindsItsArmyDressedAndWhereItWas(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		const speedMPerS = 5
		a := lordBattle(w)
		agents := len(a.battle.Agents())
		var pose client.Pose
		a.onTick = func() {
			pose.Position.X += speedMPerS * frameTime.Seconds()
			testkit.Must(w, a.battle.Move(0, pose))
		}
		w.play(50 * time.Second)
		a.frozen = true
		a.cut()

		again := w.redial(client.Options{Secret: a.Secret()})
		var err error
		again.battle, err = again.Rejoin(w.Context(), a.battle.ID())
		testkit.Must(w, err)
		testkit.Must(w, again.battle.Resume())
		w.play(2 * time.Second)
		friend := w.join(a.battle.ID(), client.Attackers, army(1, 50))
		w.play(3 * time.Second)
		for g, hero := range map[*game]client.Index{again: 0, friend: 1} {
			expectDressed(w, g, agents+1)
			if behindM := pose.Position.X - g.sees(hero).Position.X; behindM < -0.1 || behindM > 2.5*speedMPerS {
				w.Errorf("the hero is %.1f m from where he was", behindM)
			}
		}
		expect(w, "refusals", len(w.server.Stats().Refusals), 0)
	})
}

func TestAGoodbyeWaitsForTheVisualsOfAnNPCParty(t *testing.T) {
	for name, leave := range map[string]func(*rig, *game){
		"leaving": func(w *rig, g *game) { testkit.Must(w, g.battle.Leave(w.Context())) },
		"closing": func(_ *rig, g *game) { g.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			onRig(t, Config{}, func(w *rig) {
				a, b := w.duel()
				ally := w.join(a.battle.ID(), client.Attackers, army(1, 50))
				w.play(time.Second)
				lords := army(600, 1000)
				for i := range lords.Agents {
					lords.Agents[i].Visuals = bytes.Repeat([]byte{byte(i), byte(i >> 8)}, 500)
				}
				_, err := a.battle.FieldLord("derthert", client.Attackers, lords)
				testkit.Must(w, err)
				leave(w, a)
				w.play(20 * time.Second)
				expectDressed(w, ally, 606)
				expectDressed(w, b, 606)
			})
		})
	}
}

func TestALeaveThatRunsOutOfPatienceInAnOutageStillFreesThePlayer(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		w.join(a.battle.ID(), client.Attackers, army(1, 50))
		w.play(time.Second)
		a.cut()
		lords := army(10, 1000)
		lords.Agents[0].Visuals = []byte{1}
		_, err := a.battle.FieldLord("derthert", client.Attackers, lords)
		testkit.Must(w, err)
		ctx, cancel := context.WithTimeout(w.Context(), time.Second)
		defer cancel()
		expect(w, "the wait ends", errors.Is(a.battle.Leave(ctx), context.DeadlineExceeded), true)
		w.play(8 * time.Second)
		a.mend()
		w.play(10 * time.Second)
		expect(w, "what the others last hear", last[client.MemberChanged](w, b).Presence, client.Left)
	})
}
