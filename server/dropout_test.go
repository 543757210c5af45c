package server

import (
	"errors"
	"net/netip"
	"reflect"
	"sync"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
)

// expectAgreement holds games' agents against each other, by tag.
func expectAgreement(w *rig, agents int, games ...*game) {
	w.Helper()
	var first map[uint32]client.Agent
	for _, g := range games {
		byTag := map[uint32]client.Agent{}
		for _, a := range g.battle.Agents() {
			if horse, _ := g.battle.Agent(a.Mount); a.Mounted {
				a.Mount = client.Index(horse.Tag)
			}
			a.Index = 0
			byTag[a.Tag] = a
		}
		if first == nil {
			first = byTag
		}
		if len(byTag) != agents || !reflect.DeepEqual(byTag, first) {
			w.Errorf("player %d has %+v\nand not %d agents as in %+v", g.ID(), byTag, agents, first)
		}
		expect(w, "corrections", len(eventsOf[client.Corrected](g)), 0)
	}
	expect(w, "broken rules", len(w.server.Stats().Refusals), 0)
}

func TestLinkDeadFor45Seconds(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		ally := w.join(a.battle.ID(), client.Attackers, army(1, 50))
		w.play(2 * time.Second)
		id, session := a.ID(), a.Session()

		// This wave and this hit reach the server, and their answers are lost. The next ones do not reach it.
		a.socket.SetLinks(slowLink, deadLink)
		_, err := a.battle.Reinforce(army(1, 150))
		a.strike(w, 0, 3, 10)
		w.play(time.Second)
		a.cut()
		_, laterErr := a.battle.Reinforce(army(1, 160))
		a.strike(w, 0, 3, 10)
		testkit.Must(w, errors.Join(err, laterErr, a.battle.Withdraw(2)))

		w.play(10 * time.Second)
		expect(w, "agents that the ally took over", len(eventsOf[client.Acquired](ally)), 4)
		testkit.Must(w, ally.battle.Move(1, client.Pose{Position: client.Vec3{X: 2}}))
		b.strike(w, 0, 5, 25)
		b.strike(w, 0, 6, 100)
		w.play(34 * time.Second)
		a.mend()
		w.play(5 * time.Second)

		expect(w, "the same ID and token", a.ID() == id && a.Session() == session, true)
		expect(w, "the lobby's events", reflect.DeepEqual(a.Poll(), []client.Event{client.Interrupted{}, client.Reconnected{}}), true)
		expectAgreement(w, 9, a, b, ally)
		survivor, _ := a.battle.Agent(0)
		victim, _ := a.battle.Agent(3)
		expect(w, "its man's owner and health", [2]int{int(survivor.Owner), survivor.Health}, [2]int{int(id), 75})
		expect(w, "where he is handed back", eventsOf[client.Acquired](a)[0].Pose.Position.X, 2)
		expect(w, "its victim's health", victim.Health, 90)
		expect(w, "the death that it missed", eventsOf[client.Removed](a)[0], client.Removed{Agent: 1, Fate: client.Killed})
		expect(w, "answers to its waves", len(eventsOf[client.Fielded](a)), 3)
		expect(w, "answers to its hits", len(eventsOf[client.Refused](a)), 2)
		expect(w, "agents that the ally gave back", len(eventsOf[client.Relinquished](ally)), 3)
		testkit.Must(w, a.battle.Move(0, client.Pose{Position: client.Vec3{X: 4}}))
		w.play(time.Second)
		expect(w, "where the ally sees him", ally.sees(1).Position.X, 4)
	})
}

// lose drops one of a game's two connections: the one with the most traffic, or the least.
func (w *rig) lose(g *game, busiest bool) {
	var mu sync.Mutex
	sizes, address := map[[4]byte]int{}, g.socket.LocalAddr().String()
	w.network.Tap(func(payload []byte, from, _ netip.AddrPort) {
		mu.Lock()
		defer mu.Unlock()
		if from.String() == address {
			sizes[[4]byte(payload[1:])] += len(payload)
		}
	})
	w.play(2 * time.Second)
	w.network.Tap(nil)
	var chosen [4]byte
	for id, size := range sizes {
		if other, found := sizes[chosen]; !found || (size > other) == busiest {
			chosen = id
		}
	}
	w.filter.Store(&chosen)
}

func TestOneLostConnectionIsReopenedUnnoticed(t *testing.T) {
	for _, scene := range []bool{true, false} {
		onRig(t, Config{}, func(w *rig) {
			a, b := w.duel()
			w.join(a.battle.ID(), client.Attackers, army(1, 50))
			var pose client.Pose
			a.onTick = func() { pose.Position.X += 0.1; testkit.Must(w, a.battle.Move(0, pose)) }
			w.lose(a, scene)
			b.events = nil
			w.play(20 * time.Second)
			expect(w, "breaks in the battle and in the lobby", [2]bool{len(eventsOf[client.Interrupted](a)) == 1, len(a.Poll()) == 2}, [2]bool{scene, !scene})
			expect(w, "what the enemy heard of it", len(b.events), 0)
			expect(w, "agents handed back", len(eventsOf[client.Acquired](a)), 0)
			expect(w, "it is seen to have walked on", b.sees(5).Position.Distance(pose.Position) < 2, true)
			expectAgreement(w, 9, a, b)
		})
	}
}

func (w *rig) restart(old *game) *game {
	w.Helper()
	g, err := w.dialFrom(uint16(2000+len(w.games)), client.Options{Session: old.Session()})
	testkit.Must(w, err)
	resumed, battle := g.Resumed()
	expect(w, "it is the same player", resumed && g.ID() == old.ID(), true)
	g.battle, err = g.Rejoin(w.Context(), battle)
	testkit.Must(w, err)
	return g
}

func TestRestartedGameWinsOverItsOldConnection(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		old, b := w.duel()
		b.strike(w, 0, 6, 30)
		reborn := w.restart(old)
		w.play(3 * time.Minute) // loading, for longer than the grace period
		expectRefusal(w, old.Err(), wire.ReasonReplaced)
		expectRefusal(w, last[client.Ended](w, old).Err, wire.ReasonReplaced)
		expect(w, "it has entered", reborn.battle.HasEntered(), true)
		testkit.Must(w, reborn.battle.Resume())
		w.play(2 * time.Second)
		expectTags(w, reborn, map[client.Index]uint32{0: 100, 1: 101, 2: 102, 3: 200, 4: 201, 5: 202, 6: 203, 7: 204})
		expect(w, "agents handed back", len(eventsOf[client.Acquired](reborn)), 3)
		_, err := reborn.battle.Reinforce(army(1, 150))
		testkit.Must(w, err)
		reborn.strike(w, 1, 3, 5)
		w.play(2 * time.Second)
		expect(w, "its hit", last[client.Hurt](w, b).Health, 95)
		expectAgreement(w, 9, reborn, b)
	})
}

func TestGoodbyeErasesTheSession(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		old := w.dial()
		old.Close()
		for _, session := range []string{old.Session(), "nonsense", w.server.Fingerprint() + ":00"} {
			g, err := w.dialFrom(uint16(2000+len(w.games)), client.Options{Session: session})
			testkit.Must(w, err)
			resumed, _ := g.Resumed()
			expect(w, "it was taken for the old player", resumed || g.ID() == old.ID(), false)
		}
	})
}

func TestHostVanishesAsSomebodyJoins(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		host, b := w.duel()
		_, err := host.battle.FieldLord("lord", client.Attackers, army(2, 30))
		testkit.Must(w, err)
		w.play(time.Second)
		host.cut()
		joiner := w.join(host.battle.ID(), client.Attackers, army(1, 50))
		w.play(8 * time.Second)
		expectAgreement(w, 11, joiner, b)
		expect(w, "agents that it took over", len(eventsOf[client.Acquired](joiner)), 5)
		expect(w, "the stage", joiner.battle.Stage(), client.Stage{Phase: client.Fighting, Host: b.ID(), AttackersLeader: joiner.ID(), DefendersLeader: b.ID()})
	})
}

func TestFiveMinutesOfLoading(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, slow := w.dial(), w.dial()
		w.meet(a, slow, "")
		a.enter(w, army(3, 100))
		slow.frozen = true
		w.play(5 * time.Minute)
		expect(w, "the phase", a.battle.Stage().Phase, client.Fighting)
		slow.frozen = false
		slow.enter(w, army(5, 200))
		w.play(2 * time.Second)
		expectAgreement(w, 8, a, slow)
	})
}

func TestEndlessLoadingLosesTheSeat(t *testing.T) {
	onRig(t, Config{LoadLimit: time.Minute}, func(w *rig) {
		a, stuck := w.dial(), w.dial()
		w.meet(a, stuck, "")
		a.enter(w, army(3, 100))
		w.play(62 * time.Second)
		expectResult(w, a, client.Attackers, wire.ReasonAbandoned)
		expectRefusal(w, last[client.Ended](w, stuck).Err, wire.ReasonUnseated)
	})
}

func TestRetriedHandshakeKeepsTheSeat(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, _ := w.duel()
		g := w.dial()
		time.AfterFunc(6*slowLink.Delay+time.Millisecond, func() { g.socket.SetLinks(slowLink, deadLink) }) // as its hello sets out
		time.AfterFunc(3500*time.Millisecond, g.mend)
		var err error
		g.battle, err = g.Join(w.Context(), a.battle.ID(), client.Attackers)
		testkit.Must(w, err)
		g.enter(w, army(1, 50))
		w.play(2 * time.Second)
		expectAgreement(w, 9, a, g)
	})
}

func TestWhoeverWasAwayGetsTheResultOnce(t *testing.T) {
	for _, restarts := range []bool{false, true} {
		onRig(t, Config{}, func(w *rig) {
			a, b := w.duel()
			a.cut()
			w.play(10 * time.Second)
			testkit.Must(w, b.battle.Surrender(0))
			w.play(time.Minute)
			if restarts {
				a = w.restart(a)
			}
			a.mend()
			w.play(5 * time.Second)
			result := expectResult(w, a, client.Attackers, wire.ReasonSurrender)
			expect(w, "it is the same", reflect.DeepEqual(result, last[client.Ended](w, b).Result), true)
			again, err := w.dialFrom(3000, client.Options{Session: a.Session()})
			testkit.Must(w, err)
			_, battle := again.Resumed()
			expect(w, "the battle that a later restart is offered", battle, 0)
		})
	}
}

func TestServerRestartsInMidBattle(t *testing.T) {
	config := Config{DataDir: t.TempDir()}
	onRig(t, config, func(w *rig) {
		a, _ := w.duel()
		a.Poll()
		testkit.Must(w, w.socket.Close()) // killed: it says nothing more
		w.stop()
		w.serve(config)
		w.play(6 * time.Second)
		expect(w, "the battle's end", last[client.Ended](w, a).Err, client.ErrNewGame)
		expect(w, "the lobby's events", reflect.DeepEqual(a.Poll()[:2], []client.Event{client.Interrupted{}, client.Reconnected{NewGame: true}}), true)
	})
}

func TestLeavingWhileReconnecting(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		a.onTick = func() { testkit.Must(w, a.battle.FocusOn(0)) }
		w.lose(a, true)
		for range 300 {
			w.play(frameTime)
			if len(eventsOf[client.Interrupted](a)) > 0 {
				break
			}
		}
		testkit.Must(w, a.battle.Leave(w.Context()))
		w.play(time.Second)
		expectResult(w, b, client.Defenders, wire.ReasonAbandoned)
	})
}

func TestAStanceFromAnEarlierSpellDoesNotSplitTheViewers(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		id := a.battle.ID()
		ally := w.join(id, client.Attackers, army(1, 50))
		restart := func(port uint16) {
			var err error
			a.cut()
			a, err = w.dialFrom(port, client.Options{Session: a.Session()})
			testkit.Must(w, err)
		}
		w.play(time.Second)
		restart(2000)
		w.play(time.Second)
		ally.socket.SetLinks(deadLink, slowLink)
		testkit.Must(w, ally.battle.SetStance(1, client.Stance{MainHand: 1}))

		var err error
		a.battle, err = a.Rejoin(w.Context(), id)
		testkit.Must(w, errors.Join(err, a.battle.Resume()))
		w.play(time.Second / 2)
		testkit.Must(w, a.battle.SetStance(0, client.Stance{OffHand: 1}))
		w.play(time.Second / 4)
		restart(2001)
		w.play(time.Second / 4)
		ally.mend()
		w.play(3 * time.Second)
		expect(w, "the ally's breaks", len(eventsOf[client.Interrupted](ally)), 0)
		expect(w, "agents that it took over, twice", len(eventsOf[client.Acquired](ally)), 6)
		expectAgreement(w, 9, b, ally)
	})
}
