package server

import (
	"errors"
	"math"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/netcode/wire"
)

func cavalry(firstTag uint32) client.Army {
	a := army(2, firstTag)
	a.Agents[0].Mounted, a.Agents[0].Mount, a.Agents[1].Kind = true, 1, client.Horse
	return a
}

func TestAllScreensAgreeOnHorsemanship(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		const rider, horse, wall = 0, 1, 12
		a, b := w.duel()
		knight := w.join(a.battle.ID(), client.Attackers, cavalry(50))
		w.play(time.Second)
		var at client.Vec3
		run := func(agent client.Index, span time.Duration, mPerS client.Vec3) {
			knight.onTick = func() {
				at = at.Toward(client.Vec3{X: at.X + mPerS.X, Y: at.Y + mPerS.Y, Z: at.Z + mPerS.Z}, frameTime.Seconds())
				testkit.Must(w, knight.battle.Move(agent, client.Pose{Position: at}))
			}
			w.play(span)
			knight.onTick = nil
		}
		expectSeenAt := func(what string) {
			w.Helper()
			w.play(2 * time.Second)
			if seen := b.sees(8).Position; seen.Distance(at) > 0.05 {
				w.Errorf("%s he is at %+v, and seen at %+v", what, at, seen)
			}
		}
		run(horse, 2*time.Second, client.Vec3{X: 25})
		expect(w, "the rider is seen on the horse", b.sees(8).Position == b.sees(9).Position && b.sees(8).Position.X > 30, true)
		testkit.Must(w, knight.battle.Dismount(rider))
		run(rider, 500*time.Millisecond, client.Vec3{X: 20})
		expectSeenAt("thrown at a gallop,")
		run(rider, 2*time.Second, client.Vec3{X: -5})
		testkit.Must(w, knight.battle.Mount(rider, horse))
		run(horse, 4*time.Second, client.Vec3{X: -12.5})
		expectSeenAt("back in the saddle,")
		expectAgreement(w, 10, a, b, knight)

		b.strike(w, 0, 9, 100)
		run(horse, 200*time.Millisecond, client.Vec3{Y: 20}) // until he hears of it
		run(rider, 500*time.Millisecond, client.Vec3{Y: 15})
		expectSeenAt("with his horse killed under him,")
		run(rider, time.Second, client.Vec3{Z: -wall})
		_, err := knight.battle.Hit(client.Hit{Kind: client.Fall, Damage: 40})
		testkit.Must(w, err)
		expectSeenAt("fallen from a wall,")
		expect(w, "his health", undated(last[client.Hurt](w, a)), client.Hurt{Kind: client.Fall, Attacker: 8, Victim: 8, Damage: 40, Health: 60})
		expectAgreement(w, 9, a, b, knight, w.joinAndWait(a))
	})
}

func (w *rig) joinAndWait(other *game) *game {
	g := w.join(other.battle.ID(), client.Defenders, client.Army{})
	w.play(2 * time.Second)
	return g
}

func TestOneOfTwoGetsALooseHorse(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		knight := w.join(a.battle.ID(), client.Attackers, cavalry(50))
		w.play(time.Second)
		a.strike(w, 0, 8, 100)
		w.play(time.Second)
		testkit.Must(w, errors.Join(b.battle.Mount(0, 9), a.battle.Mount(0, 9)))
		w.play(time.Second)
		expect(w, "the winner acquires", last[client.Acquired](w, a).Agent, 9)
		expect(w, "the loser hears", last[client.Refused](w, b).Reason, wire.ReasonHorseTaken)
		expect(w, "the owner gives up", last[client.Relinquished](w, knight).Agent, 1)
		testkit.Must(w, errors.Join(a.battle.Move(9, client.Pose{Position: client.Vec3{X: 3}}), b.battle.Move(0, client.Pose{Position: client.Vec3{Y: 2}})))
		w.play(time.Second)
		expect(w, "where the two men are seen", [2]client.Vec3{knight.sees(2).Position, knight.sees(5).Position}, [2]client.Vec3{{X: 3}, {Y: 2}})
		expectAgreement(w, 9, a, b, knight, w.joinAndWait(a))
	})
}

func TestRiderCostsAlmostNothingBeyondItsHorse(t *testing.T) {
	bytesDown := func(ridden bool) (traffic netsim.Traffic) {
		onRig(t, Config{}, func(w *rig) {
			a, b := w.duel()
			var herd client.Army
			for i := range 200 {
				herd.Agents = append(herd.Agents, client.Recruit{Kind: client.Horse, Health: 1}, client.Recruit{Health: 1, Mounted: ridden, Mount: 2 * i})
			}
			knight := w.join(a.battle.ID(), client.Attackers, herd)
			seconds := 0.0
			knight.onTick = func() {
				seconds += frameTime.Seconds()
				for i := range client.Index(200) {
					angle := seconds * (0.3 + float64(i)/500)
					testkit.Must(w, knight.battle.Move(2*i, client.Pose{Position: client.Vec3{X: 20 * math.Sin(angle), Y: 20 - 20*math.Cos(angle)}, Yaw: angle}))
				}
			}
			w.play(3 * time.Second)
			_, before := b.socket.Traffic()
			w.play(10 * time.Second)
			_, traffic = b.socket.Traffic()
			traffic.WireBytes -= before.WireBytes
			expect(w, "a rider looks where his horse does", b.sees(9).Yaw == b.sees(8).Yaw, ridden)
		})
		return traffic
	}
	if loose, ridden := bytesDown(false).WireBytes, bytesDown(true).WireBytes; ridden > loose*102/100 {
		t.Errorf("%d bytes with riders, and %d without", ridden, loose)
	}
}

func TestMountingLostInABreakIsRefused(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, _ := w.duel()
		knight := w.join(a.battle.ID(), client.Attackers, cavalry(50))
		knight.onTick = func() { testkit.Must(w, knight.battle.FocusOn(0)) }
		w.lose(knight, true)
		testkit.Must(w, knight.battle.Dismount(0))
		w.play(10 * time.Second)
		refused := last[client.Refused](w, knight)
		expect(w, "the refusal", [2]any{refused.Subject, refused.Reason}, [2]any{client.OfMount, wire.ReasonInterrupted})
		expectAgreement(w, 10, a, knight)
	})
}
