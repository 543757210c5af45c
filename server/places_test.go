package server

import (
	"errors"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/netcode/wire"
)

func (g *game) visit(w *rig, location, place string) *game {
	w.Helper()
	var err error
	g.battle, err = g.Visit(w.Context(), location, place)
	testkit.Must(w, err)
	g.enter(w, army(1, uint32(g.ID())))
	return g
}

// walk has a game's first agent go east at 2 m/s, and returns where it is.
func (g *game) walk(w *rig, fromM float64) *float64 {
	g.onTick = func() {
		fromM += 2 * frameTime.Seconds()
		testkit.Must(w, g.battle.Move(0, client.Pose{Position: client.Vec3{X: fromM}, Yaw: fromM * fromM}))
	}
	return &fromM
}

func TestSevenPlayersTickThreeScenesAtMost(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		for _, place := range []string{"Arena", "Arena", "Tavern", "Tavern", "Keep", "Keep", "Centre"} {
			w.dial().visit(w, "Sargot", place)
		}
		scenes := func() [2]int {
			w.play(4 * time.Second)
			return [2]int{w.server.Stats().Scenes, w.server.Stats().TickingScenes}
		}
		expect(w, "scenes, and those that tick", scenes(), [2]int{4, 3})
		testkit.Must(w, errors.Join(w.games[0].battle.Leave(w.Context()), w.games[6].battle.Leave(w.Context())))
		expect(w, "after two have left", scenes(), [2]int{3, 2})
	})
}

func TestALoneVisitorSendsLittleUntilAnotherComes(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a := w.dial().visit(w, "Charas", "Tavern")
		atM := a.walk(w, 900) // through a door
		stream := w.stream("/api/battles/1/stream")
		onMap := look(stream)
		w.play(20 * time.Second)
		testkit.Must(w, stream.Close())
		<-onMap.finished
		if frames := len(onMap.timesS); frames == 0 || frames > 100 { // a scene that ticks shows ten a second
			w.Errorf("the scene woke for %d frames of its map", frames)
		}
		b := w.dial().visit(w, "charas", "tavern")
		w.play(2 * time.Second)
		if seen := b.sees(1).Position.X; seen > *atM || seen < *atM-1 {
			w.Errorf("he is at %.1f, and seen at %.1f", *atM, seen)
		}
		expect(w, "his visuals", len(eventsOf[client.VisualsArrived](b)), 1)
		expect(w, "corrections", len(eventsOf[client.Corrected](a)), 0)
		a.strike(w, 0, 1, 10)
		w.play(time.Second)
		expect(w, "a brawl", last[client.Refused](w, a).Reason, wire.ReasonNoCombat)
	})
}

func TestAnArenaHasCombatButNoEnd(t *testing.T) {
	config := Config{}.withDefaults()
	config.Rules.FriendlyFire = false
	onRig(t, config, func(w *rig) {
		a, b := w.dial().visit(w, "Sargot", "Arena"), w.dial().visit(w, "Sargot", "Arena")
		watcher := w.dial()
		var err error
		watcher.battle, err = watcher.Spectate(w.Context(), a.battle.ID())
		testkit.Must(w, err)
		w.play(time.Second)
		a.strike(w, 0, 1, 100)
		w.play(time.Second)
		loser := last[client.Removed](w, b)
		expect(w, "the loser", loser, client.Removed{Fate: client.Killed, Felled: true, Killer: 1, Blow: loser.Blow, By: loser.By})
		expect(w, "ends", len(eventsOf[client.Ended](a)), 0)
		testkit.Must(w, errors.Join(a.battle.Leave(w.Context()), b.battle.Leave(w.Context())))
		w.play(time.Second)
		expectRefusal(w, last[client.Ended](w, watcher).Err, wire.ReasonEmptied)
	})
}

func TestABattleWithLordsRunsAloneAndCanBeJoined(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.dial(), w.dial()
		_, err := a.OpenEncounter(w.Context(), client.Meeting{Location: "Sargot", Lords: []string{"derthert"}})
		testkit.Must(w, err)
		expect(w, "scenes before the start", w.server.Stats().Scenes, 0)
		a.battle, err = a.StartBattle(w.Context())
		testkit.Must(w, err)
		a.enter(w, army(3, 100))
		w.play(5 * time.Second) // the lord's side is not beaten for being slow
		_, err = a.battle.FieldLord("derthert", client.Defenders, army(2, 200))
		testkit.Must(w, err)
		w.play(time.Second)
		a.strike(w, 0, 3, 100)
		w.play(time.Second)
		expect(w, "ticking", w.server.Stats().TickingScenes, 0)

		b.battle, err = b.JoinEncounter(w.Context(), 0, client.Attackers, "Derthert")
		testkit.Must(w, err)
		b.enter(w, army(1, 300))
		w.play(2 * time.Second)
		expect(w, "what the joiner finds", len(b.battle.Agents()), 5)
		b.strike(w, 0, 5, 100)
		w.play(2 * time.Second)
		expect(w, "the lord's dead", expectResult(w, a, client.Attackers, wire.ReasonDefeat).Parties[1].Troops[0].Killed, 2)
	})
}

func lordBattle(w *rig) *game {
	a := w.dial()
	_, err := a.OpenEncounter(w.Context(), client.Meeting{Location: "Sargot", Lords: []string{"derthert"}})
	testkit.Must(w, err)
	a.battle, err = a.StartBattle(w.Context())
	testkit.Must(w, err)
	a.enter(w, army(1, 100))
	w.play(time.Second)
	_, err = a.battle.FieldLord("derthert", client.Defenders, army(2, 200))
	testkit.Must(w, err)
	w.play(2 * time.Second)
	return a
}

func TestABreakLeavesALonePlayersAgentsWhereTheyAre(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a := lordBattle(w)
		a.walk(w, 0)
		w.play(60 * time.Second)
		a.events = nil
		a.cut()
		w.play(8 * time.Second)
		a.mend()
		w.play(5 * time.Second)
		expect(w, "breaks, and agents handed back", [2]int{len(eventsOf[client.Interrupted](a)), len(eventsOf[client.Acquired](a))}, [2]int{1, 0})
	})
}

func TestALordIsHandedToAJoinerWhereHeHasGotTo(t *testing.T) {
	for _, mode := range []string{"same", "slow", "frozen"} {
		t.Run(mode, func(t *testing.T) {
			onRig(t, Config{}, func(w *rig) {
				a := lordBattle(w)
				testkit.Must(w, a.battle.Move(1, client.Pose{Position: client.Vec3{X: 150}}))
				w.play(60 * time.Second)
				if mode == "slow" {
					l := netsim.Link{Delay: 150 * time.Millisecond}
					a.socket.SetLinks(l, l)
					w.link = netsim.Link{Delay: 10 * time.Millisecond}
				}
				a.frozen = mode == "frozen"
				b := w.dial()
				var battle *client.Battle
				done := make(chan bool)
				go func() {
					battle, _ = b.JoinEncounter(w.Context(), 0, client.Defenders, "derthert")
					_ = battle.Enter(army(1, 300))
					close(done)
				}()
				w.play(3 * time.Second)
				<-done
				b.battle = battle
				w.play(time.Second)
				expect(w, "where the lord's first man is", eventsOf[client.Acquired](b)[0].Pose.Position.X, 150)
			})
		})
	}
}

func TestAloneAHitStillNeedsItsSwing(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a := lordBattle(w)
		_, err := a.battle.Hit(client.Hit{Attacker: 0, Victim: 1, Damage: 1000000})
		testkit.Must(w, err)
		w.play(time.Second)
		if len(eventsOf[client.Removed](a)) > 0 {
			w.Errorf("no swing, 1e6 damage: %+v", eventsOf[client.Removed](a))
		}
	})
}

func TestHavingBeenAloneExcusesNoHitOnANewcomersObject(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a := w.dial().visit(w, "Sargot", "Arena")
		w.play(5 * time.Second)
		b := w.dial().visit(w, "Sargot", "Arena")
		w.play(time.Second / 2)
		testkit.Must(w, b.battle.PutObject(client.Object{ID: 1, MaxHealth: 900, Position: client.Vec3{X: 500}}))
		w.play(time.Second)
		_, err := a.battle.Hit(client.Hit{Attacker: 0, Object: 1, Damage: 1000000})
		testkit.Must(w, err)
		w.play(time.Second)
		expect(w, "the gate", b.battle.Objects()[0].Health, 900)
	})
}
