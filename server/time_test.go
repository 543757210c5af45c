package server

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/netcode/wire"
)

func (g *game) wish(w *rig, scale float64) {
	w.Helper()
	testkit.Must(w, g.battle.SetTimeScale(scale))
}

// scale is that of the game's latest event.
func (g *game) scale() float64 {
	for _, event := range slices.Backward(g.events) {
		if changed, ok := event.(client.TimeScaleChanged); ok {
			return changed.Scale
		}
	}
	return 1
}

// runInCircles has the first agent run and strike in battle time, near the limits.
func (g *game) runInCircles(w *rig) {
	playedS, struckAtS := 0.0, 0.0
	g.onTick = func() {
		playedS += g.scale() * frameTime.Seconds()
		sin, cos := math.Sincos(playedS * 9 / 2)
		testkit.Must(w, g.battle.Move(0, client.Pose{Position: client.Vec3{X: 2 * sin, Y: 2 - 2*cos}}))
		for ; playedS-struckAtS > 0.25; struckAtS += 0.25 {
			g.hit(w, client.Hit{Victim: 1, Damage: 1})
		}
	}
}

func TestWhoSetsTheTimeScale(t *testing.T) {
	for _, c := range []struct {
		who               battle.Who
		host, guest, want float64
	}{
		{battle.Everybody, 0, 1, 1}, {battle.Everybody, 0, 0, 0}, {battle.Everybody, 0, 0.25, 0.25}, {battle.Everybody, 10, 2, 2}, {battle.Everybody, 0.5, 2, 1},
		{battle.TheHost, 0.25, 1, 0.25}, {battle.TheHost, 1, 0, 1}, {battle.Nobody, 0, 0, 1},
	} {
		rules := battle.DefaultRules()
		rules.TimeControl = c.who
		onRig(t, Config{Rules: &rules}, func(w *rig) {
			a, b := w.duel()
			host, guest := a, b
			if b.battle.IsHost() {
				host, guest = b, a
			}
			host.wish(w, c.host)
			guest.wish(w, c.guest)
			w.play(time.Second)
			expect(w, fmt.Sprint("the scales of ", c), [2]float64{a.scale(), b.scale()}, [2]float64{c.want, c.want})
			wished, wishes := guest.battle.TimeScale().Wishes[host.ID()]
			expect(w, "the guest is told the host's wish", wishes && wished == c.host, c.host != 1)
		})
	}
}

func TestTheRulesRunOnBattleTime(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.fight(standing(client.Vec3{}), standing(client.Vec3{Y: 2}))
		w.link = netsim.Link{Delay: 150 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.1}
		a.socket.SetLinks(w.link, w.link)
		a.runInCircles(w)
		b.runInCircles(w)
		for _, scale := range []float64{10, 0, 0.25, 5, 1, 0} {
			a.wish(w, scale)
			b.wish(w, scale)
			w.play(4 * time.Second)
			expect(w, "the scale", a.scale(), scale)
		}
		expectNoComplaint(w, a, b)

		a.onTick = nil
		expect(w, "a blow in a pause", a.verdictOn(w, client.Hit{Victim: 1, Damage: 1}), wire.ReasonPaused)
		testkit.Must(w, a.battle.Move(0, client.Pose{Position: client.Vec3{X: 9}}))
		w.play(2 * time.Second)
		expect(w, "a run in a pause", last[client.Corrected](w, a).Reason, wire.ReasonTooFast)
		expect(w, "a scale above the limit", a.refusalOf(w, func() { a.wish(w, 50) }), wire.ReasonNotAllowed)
		refused := last[client.Refused](w, a)
		expect(w, "its numbers", [2]float64{refused.Value, refused.Limit}, [2]float64{50, 10})
	})
}

func TestAPauseHasALimitAndKeepsArrowsInTheAir(t *testing.T) {
	rules := battle.DefaultRules()
	rules.MaxPause = time.Minute
	onRig(t, Config{Rules: &rules}, func(w *rig) {
		a, b := w.fight(standing(client.Vec3{}), standing(client.Vec3{X: 100}))
		shot := a.act(w, client.Action{Kind: client.Release, Weapon: bow, Velocity: client.Vec3{X: 60, Z: 8}})
		a.wish(w, 0)
		b.wish(w, 0)
		w.play(time.Second)
		until := last[client.TimeScaleChanged](w, b).Until
		expect(w, "the pause is to last a minute", time.Until(until).Round(2*time.Second), time.Minute)
		a.frozen = true // a paused mission does not tick
		w.play(time.Until(until) - time.Second)
		expect(w, "still paused, with nobody stalled", b.scale() == 0 && !slices.ContainsFunc(b.battle.Members(), func(m client.Member) bool { return m.Stalled }), true)
		w.play(2 * time.Second)
		a.frozen = false
		w.play(time.Second)
		expect(w, "after the limit", [2]float64{a.scale(), b.scale()}, [2]float64{1, 1})
		a.act(w, client.Action{Kind: client.Release, Weapon: bow})
		expect(w, "the arrow", a.verdictOn(w, client.Hit{Kind: client.Missile, Shot: shot, Victim: 1, Damage: 1}), "")
	})
}

// alone starts a battle of a player against a lord, whose men follow the player's own.
func (w *rig) alone(own, lords client.Army) *game {
	w.Helper()
	g := w.dial()
	_, err := g.OpenEncounter(w.Context(), client.Meeting{Location: "Sargot", Lords: []string{"Derthert"}})
	testkit.Must(w, err)
	g.battle, err = g.StartBattle(w.Context())
	testkit.Must(w, err)
	g.enter(w, own)
	w.play(time.Second)
	_, err = g.battle.FieldLord("Derthert", client.Defenders, lords)
	testkit.Must(w, err)
	w.play(2 * time.Second)
	return g
}

func TestAloneAGameKeepsItsOwnTime(t *testing.T) {
	for _, saysSo := range []bool{true, false} {
		onRig(t, Config{}, func(w *rig) {
			const men = 100
			a := w.alone(standing(make([]client.Vec3, men)...), standing(make([]client.Vec3, men)...))
			run := func(scale float64, span time.Duration) {
				if saysSo {
					a.wish(w, scale)
				}
				w.play(span)
				expect(w, "it has its wish", a.scale() == scale, saysSo)
			}
			shot := a.act(w, client.Action{Kind: client.Release, Weapon: bow, Velocity: client.Vec3{X: 60}})
			run(0, 45*time.Second)
			a.act(w, client.Action{Kind: client.Release, Weapon: bow})
			a.hit(w, client.Hit{Kind: client.Missile, Shot: shot, Victim: men, Damage: 1})
			next := client.Index(0)
			a.onTick = func() { // each of the 200 strikes every 1.5 s of battle time
				for range 2 * men * 9 / 45 {
					a.strike(w, next%(2*men), (next+men)%(2*men), 1)
					next++
				}
			}
			run(9, 8*time.Second)
			a.onTick = nil
			w.play(2 * time.Second)
			expectNoComplaint(w, a)
			expect(w, "hits", len(eventsOf[client.Hurt](a)), int(next)+1)
		})
	}
}

func TestAStalledGamesLordPassesOnUntilItIsBack(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a := w.alone(standing(client.Vec3{}), standing(client.Vec3{X: 20}, client.Vec3{X: 22}))
		ally := w.join(a.battle.ID(), client.Attackers, standing(client.Vec3{Y: 5}))
		w.play(5 * time.Second)
		lordsOwner := func() client.ID {
			parties := ally.battle.Parties()
			return parties[slices.IndexFunc(parties, func(p client.Party) bool { return p.Player == 0 })].Owner
		}
		a.frozen = true
		w.play(2 * time.Second)
		expect(w, "the owner after a hitch", lordsOwner(), a.ID())
		w.play(2 * time.Second)
		expect(w, "the owner in a stall", lordsOwner(), ally.ID())
		member := last[client.MemberChanged](w, ally)
		expect(w, "what the ally is told", [3]any{member.ID, member.Stalled, member.Presence}, [3]any{a.ID(), true, client.Present})
		expect(w, "agents that it takes over", len(eventsOf[client.Acquired](ally)), 2)
		testkit.Must(w, ally.battle.Move(2, client.Pose{Position: client.Vec3{X: 23}}))
		w.play(36 * time.Second)
		a.frozen = false
		w.play(2 * time.Second)
		expect(w, "the owner afterwards", lordsOwner(), a.ID())
		expect(w, "it is still stalled", last[client.MemberChanged](w, ally).Stalled, false)
		expectNear(w, "where it gets the lord's man back", a.sees(1).Position, client.Vec3{X: 23}, 0.05)
		expectNoComplaint(w, a, ally)
	})
}
