package server

import (
	"errors"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/lobby"
)

// inPausableWorld gives the test a way to stop the server's lobby and scenes, while the games play on.
func inPausableWorld(t *testing.T, test func(w *rig, pause func(time.Duration))) {
	onRig(t, Config{}, func(w *rig) {
		test(w, func(span time.Duration) {
			w.resumeAt.Store(new(time.Now().Add(span)))
			go w.inLobby(func(*lobby.Lobby) { w.standStill() })
			w.play(span + 5*time.Second)
		})
	})
}

func (w *rig) standStill() {
	if at := w.resumeAt.Load(); at != nil {
		time.Sleep(time.Until(*at))
	}
}

func TestAPauseCostsAnAttackedPlayerNeitherItsSeatNorItsTimeToDeploy(t *testing.T) {
	inPausableWorld(t, func(w *rig, pause func(time.Duration)) {
		a, b := w.dial(), w.dial()
		_, err := a.Approach(w.Context(), b.ID(), "", "")
		testkit.Must(w, err)
		a.battle, err = a.StartBattle(w.Context())
		testkit.Must(w, err)
		a.enter(w, army(3, 100))
		w.play(time.Second)
		pause(35 * time.Second)
		b.battle, err = b.Rejoin(w.Context(), a.battle.ID())
		testkit.Must(w, err)
		testkit.Must(w, b.battle.Enter(army(5, 200)))
		w.play(time.Second)
		pause(w.server.config.Rules.DeployTime + time.Second)
		expect(w, "the phase", b.battle.Stage().Phase, wire.Deployment)
		expect(w, "results", len(storedResults(w)), 0)
	})
}

func TestAPauseInMidFightRefusesNothingAndOutlastsNoGrace(t *testing.T) {
	for _, span := range []time.Duration{3 * time.Second, 4500 * time.Millisecond, time.Minute, 3 * time.Minute} {
		inPausableWorld(t, func(w *rig, pause func(time.Duration)) {
			a, b := w.duel()
			ally, absent := w.join(a.battle.ID(), client.Attackers, army(1, 300)), w.dial()
			w.play(2 * time.Second)
			absent.cut()
			w.play(10 * time.Second)
			var pose client.Pose
			frames := 0
			a.onTick = func() {
				frames++
				pose.Position.X += 0.1
				testkit.Must(w, a.battle.Move(1, pose))
				if frames%30 == 0 {
					a.strike(w, 0, 3, 0)
				}
			}
			w.play(time.Second)
			pause(span)
			absent.mend()
			w.play(5 * time.Second)
			a.onTick = nil
			w.play(time.Second)
			for _, refused := range eventsOf[client.Refused](a) {
				expect(w, "a refusal", refused.Reason, wire.ReasonInterrupted)
			}
			expect(w, "corrections, handovers and refusals", len(eventsOf[client.Corrected](a))+len(eventsOf[client.Acquired](ally))+len(w.server.Stats().Refusals), 0)
			expect(w, "the marcher is where he got to", b.sees(6).Position.Distance(pose.Position) < 0.1, true)
			expect(w, "the absent player is forgotten", last[client.Reconnected](w, absent.listen(0)).NewGame, false)
			testkit.Must(w, errors.Join(a.Err(), b.battle.Retreat(0)))
			w.play(time.Second)
			expectResult(w, a, client.Attackers, wire.ReasonRetreat)
		})
	}
}
