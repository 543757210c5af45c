package server

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
)

func TestWhoMayRelocateInMidBattle(t *testing.T) {
	for who, may := range map[battle.Who][2]bool{battle.Nobody: {false, false}, battle.TheHost: {true, false}, battle.Everybody: {true, true}} {
		rules := battle.DefaultRules()
		rules.Placement = who
		onRig(t, Config{Rules: &rules}, func(w *rig) {
			a, b := w.fight(standing(client.Vec3{}), standing(client.Vec3{}))
			players := []*game{a, b}
			if b.battle.IsHost() {
				slices.Reverse(players)
			}
			for i, g := range players {
				at, viewer := client.Vec3{X: 40}, players[1-i]
				testkit.Must(w, g.battle.Relocate(0, client.Pose{Position: at}))
				g.onTick = func() { // he walks on at once
					at.Y += 5 * frameTime.Seconds()
					if len(eventsOf[client.Corrected](g)) == 0 {
						testkit.Must(w, g.battle.Move(0, client.Pose{Position: at}))
					}
					if x := viewer.sees(1).Position.X; x > 0.1 && x < 39.9 {
						w.Errorf("he is shown on his way, at %v", x)
					}
				}
				w.play(2 * time.Second)
				g.onTick = nil
				w.play(time.Second)
				if may[i] {
					expectNoComplaint(w, g)
					expectNear(w, "where he is seen", viewer.sees(1).Position, at, 0.05)
					continue
				}
				corrected := last[client.Corrected](w, g)
				expect(w, "the correction", [3]any{corrected.Reason, math.Round(corrected.Value), corrected.To.Position}, [3]any{wire.ReasonNotAllowed, 40.0, client.Vec3{}})
				expectNear(w, "where he is seen", viewer.sees(1).Position, client.Vec3{}, 0.05)
			}
		})
	}
}

func TestARelocatedRiderStrikesAtOnceAndOutlastsABreak(t *testing.T) {
	rules := battle.DefaultRules()
	rules.Placement = battle.Everybody
	onRig(t, Config{Rules: &rules}, func(w *rig) {
		a, b := w.fight(cavalry(7), standing(client.Vec3{X: 100}))
		testkit.Must(w, a.battle.Relocate(0, client.Pose{Position: client.Vec3{X: 98}}))
		expect(w, "his blow", a.verdictOn(w, client.Hit{Victim: 2, Damage: 1}), "")
		w.duringABreak(a, func() {
			testkit.Must(w, a.battle.Relocate(0, client.Pose{Position: client.Vec3{Y: 900}}))
		})
		expectNoComplaint(w, a)
		for index := client.Index(1); index <= 2; index++ {
			expectNear(w, "where he and his horse are seen", b.sees(index).Position, client.Vec3{Y: 900}, 0.05)
		}
	})
}

func TestAnArmyIsDraggedAboutInDeployment(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		const men = 300
		a, b := w.dial(), w.dial()
		w.meet(a, b, "Sargot")
		testkit.Must(w, a.battle.Enter(standing(make([]client.Vec3, men)...)))
		w.play(time.Second)
		b.enter(w, standing(client.Vec3{}))
		x := 0.0
		a.onTick = func() {
			x += 20
			for man := range client.Index(men) {
				testkit.Must(w, a.battle.Relocate(man, client.Pose{Position: client.Vec3{X: x, Y: float64(man)}}))
			}
		}
		w.play(3 * time.Second)
		a.onTick = nil
		testkit.Must(w, a.battle.Ready())
		w.play(3 * time.Second)
		expectNoComplaint(w, a)
		expectNear(w, "where the last is seen", b.sees(men).Position, client.Vec3{X: x, Y: men - 1}, 0.1)
	})
}
