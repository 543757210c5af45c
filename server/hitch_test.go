package server

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
)

// An engine steps by the length of the frame before. So when a frame hangs between the step and the mod's
// turn, the mod reports the past, and in the next frame all that moves makes up the time at once.

func TestNobodyIsCorrectedForMakingUpALongFrame(t *testing.T) {
	const gallopMPerS, runMPerS, ms = 15, 7, time.Millisecond
	for _, hangs := range [][]time.Duration{{100 * ms}, {220 * ms}, {300 * ms}, {600 * ms}, {2500 * ms}, {time.Second, 400 * ms}, {500 * ms, 500 * ms, 300 * ms}} {
		onRig(t, Config{}, func(w *rig) {
			a, b := w.dial(), w.dial()
			w.meet(a, b, "Sargot")
			a.enter(w, client.Army{Agents: []client.Recruit{{Kind: client.Horse, Health: 200}, {Health: 100, Mounted: true}, {Health: 100}}})
			b.enter(w, army(1, 5))
			w.play(2 * time.Second)
			var horse, sentry client.Pose
			began, steppedAt, sentryMPerS := time.Now(), time.Now(), 0.0
			step := func() {
				elapsedS := time.Since(steppedAt).Seconds()
				steppedAt = time.Now()
				horse.Position.X += gallopMPerS * elapsedS
				sentry.Position.Y += sentryMPerS * elapsedS
			}
			report := func() {
				testkit.Must(w, errors.Join(a.battle.Move(0, horse), a.battle.Move(2, sentry), a.battle.PutObject(ship(5, 0, 2*steppedAt.Sub(began).Seconds()))))
			}
			a.onTick = func() { step(); report() }
			w.play(2 * time.Second)

			a.frozen = true
			for _, hang := range hangs {
				step()
				w.play(hang)
				report()
				a.battle.Flush(time.Now())
				sentryMPerS = runMPerS
			}
			a.frozen = false
			w.play(time.Second)
			a.onTick = nil
			w.play(2 * time.Second)
			expect(w, fmt.Sprint("complaints after frames of ", hangs), len(eventsOf[client.Corrected](a))+len(eventsOf[client.Refused](a)), 0)
			if offM := max(b.sees(1).Position.Distance(horse.Position), b.sees(3).Position.Distance(sentry.Position)); offM > 0.02 {
				w.Errorf("after frames of %v, an agent is shown %.2f m off", hangs, offM)
			}
		})
	}
}

func TestALongFrameIsShownThoughNoneFollows(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.fight(standing(client.Vec3{}), standing(client.Vec3{X: 40}))
		w.play(time.Second)
		a.frozen = true
		w.play(time.Second)
		pose := client.Pose{Position: client.Vec3{Y: 8}}
		testkit.Must(w, a.battle.Move(0, pose))
		a.battle.Flush(time.Now())
		w.play(2 * time.Second)
		expect(w, "where he is shown", b.sees(1).Position, pose.Position)
	})
}

func TestAMissileMayBeALongFrameAheadOfTheClock(t *testing.T) {
	for _, velocity := range []client.Vec3{{X: 60, Z: 4}, {X: 190}, {}} {
		onRig(t, Config{}, func(w *rig) {
			a, _ := w.fight(standing(client.Vec3{}), standing(client.Vec3{X: 50}, client.Vec3{X: 290}))
			for foe, want := range []client.Reason{"", wire.ReasonBadFlight} {
				shot := a.act(w, client.Action{Kind: client.Release, Weapon: bow, Velocity: velocity})
				w.play(frameTime)
				hit := client.Hit{Kind: client.Missile, Shot: shot, Victim: client.Index(1 + foe), Damage: 1}
				expect(w, fmt.Sprint("a missile of ", velocity, " on victim ", hit.Victim), a.verdictOn(w, hit), want)
			}
		})
	}
}
