package server

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
)

func TestAScoreboardTakesOnlyDamageUntilItAsksForMore(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		ctx, board := w.Context(), w.dial()
		var err error
		board.battle, err = board.Spectate(ctx, a.battle.ID(), "scene/damage")
		testkit.Must(w, err)
		w.play(time.Second)
		board.cut() // its choice outlasts a break
		w.play(7 * time.Second)
		board.mend()
		w.play(3 * time.Second)
		a.strike(w, 1, 3, 10)
		atM := a.walk(w, 0)
		testkit.Must(w, errors.Join(a.battle.SetData(ctx, client.MapOptions, map[string]string{"fog": "on"}), a.battle.SetStance(2, client.Stance{MainHand: 1})))
		w.play(3 * time.Second)
		heard := func() [4]int {
			return [4]int{len(eventsOf[client.Hurt](board)), len(eventsOf[client.Acted](board)), len(eventsOf[client.VisualsArrived](board)), len(eventsOf[client.DataChanged](board))}
		}
		expect(w, "hits, actions, visuals and data", heard(), [4]int{1, 0, 0, 0})
		expect(w, "where it has the walker", board.sees(0).Position.X, 0)

		testkit.Must(w, board.battle.Subscribe(ctx, "scene"))
		w.play(2 * time.Second)
		stood, _ := board.battle.Agent(2)
		expect(w, "after subscribing", heard(), [4]int{1, 0, 8, 1})
		expect(w, "the stance, and the walker", stood.Stance.MainHand == 1 && board.sees(0).Position.X > *atM-1, true)
		_, err = board.battle.Reinforce(army(1, 0))
		expectRefusal(w, err, wire.ReasonSpectator)
		expectRefusal(w, board.battle.Subscribe(ctx, "scene/smell"), wire.ReasonNoSuchNode)

		testkit.Must(w, b.battle.Retreat(0))
		w.play(time.Second)
		expect(w, "players in the result", len(expectResult(w, board, client.Attackers, wire.ReasonRetreat).Players), 2)
	})
}

func TestBattleDataReachesNewAndOlderClients(t *testing.T) {
	onRig(t, Config{HostKeys: []string{"Port"}}, func(w *rig) {
		ctx, host, guest := w.Context(), w.dial(), w.dial()
		w.meet(host, guest, "Sargot")
		w.play(time.Second)
		expect(w, "who is host while all are loading", [2]bool{host.battle.IsHost(), guest.battle.IsHost()}, [2]bool{true, false})
		expectRefusal(w, guest.battle.Command(ctx, "ENABLEALLUNITS"), wire.ReasonNotHost)
		expectRefusal(w, host.battle.SetData(ctx, client.HostData, map[string]string{"Other": "x"}), wire.ReasonRestrictedKey)
		testkit.Must(w, errors.Join(
			host.battle.Command(ctx, "SETBATTLEDATA ModOptions Fog=ON\tRain=Off"),
			host.battle.Command(ctx, "DISABLEUNITS Knight"),
			host.battle.SetData(ctx, client.HostData, map[string]string{"Port": "Open"}),
			host.battle.SetData(ctx, "Weather", map[string]string{"Wind": "West"}),
		))
		older, err := w.dialFrom(2000, client.Options{OlderCommands: true})
		testkit.Must(w, err)
		older.battle, err = older.Join(ctx, host.battle.ID(), client.Attackers)
		testkit.Must(w, err)

		guest.cut()
		w.play(7 * time.Second)
		testkit.Must(w, host.battle.RemoveData(ctx, client.ModOptions, "RAIN"))
		guest.mend()
		w.play(3 * time.Second)
		expect(w, "the data", fmt.Sprint(guest.battle.Data()), "map[Host:map[Port:Open] ModOptions:map[fog:on] UnitLimits:map[knight:0] Weather:map[Wind:West]]")
		expect(w, "the older form", fmt.Sprint(eventsOf[client.CommandReceived](older)),
			"[{SETSCRIPTTAGS game/modoptions/fog=on\tgame/modoptions/rain=off} {DISABLEUNITS knight} {REMOVESCRIPTTAGS game/modoptions/rain}]")

		knights := army(1, 0)
		knights.Agents[0].Troop = "Knight"
		guest.enter(w, knights)
		w.play(time.Second)
		expect(w, "a knight", last[client.Fielded](w, guest).Holes[0].Reason, wire.ReasonUnitLimit)
	})
}

func TestMessagesNameTheSameAgentToEach(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		loading := w.dial()
		var err error
		loading.battle, err = loading.Join(w.Context(), a.battle.ID(), client.Defenders)
		testkit.Must(w, errors.Join(err,
			b.battle.Send(client.Message{Channel: "orders", Agents: []client.Index{1, 5}, From: 77}),
			b.battle.Send(client.Message{Channel: "ping", To: client.ToHost, Agents: []client.Index{1}, Unreliable: true}),
			b.battle.Send(client.Message{Channel: "bad", Agents: []client.Index{99}}),
		))
		w.play(time.Second)
		loading.enter(w, army(2, 300))
		w.play(time.Second)
		for g, want := range map[*game]string{a: "[orders 2 201 100 ping 2 201]", b: "[]", loading: "[orders 2 201 100]"} {
			var got []any
			for _, m := range eventsOf[client.Received](g) {
				got = append(got, m.Channel, m.From)
				for _, index := range m.Agents {
					agent, _ := g.battle.Agent(index)
					got = append(got, agent.Tag)
				}
			}
			expect(w, "channels, senders and tags", fmt.Sprint(got), want)
		}
		expect(w, "the third", last[client.Undelivered](w, b), client.Undelivered{Channel: "bad", Reason: wire.ReasonNoSuchAgent, Tag: 2})
	})
}

func TestAFloodOfMessagesDelaysNoHitAndNoOthersMessage(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		flooder := w.join(a.battle.ID(), client.Defenders, army(1, 0))
		var lastSend error
		flooder.onTick = func() {
			lastSend = cmp.Or(flooder.battle.Send(client.Message{Channel: "spam", Payload: make([]byte, 3000)}), lastSend)
		}
		w.play(10 * time.Second)
		a.strike(w, 0, 3, 1)
		testkit.Must(w, a.battle.Send(client.Message{Channel: "orders"}))
		w.play(400 * time.Millisecond)
		expect(w, "another's message has come", slices.ContainsFunc(eventsOf[client.Received](b), func(m client.Received) bool { return m.Channel == "orders" }), true)
		expect(w, "actions and hits seen", [2]int{len(eventsOf[client.Acted](b)), len(eventsOf[client.Hurt](b))}, [2]int{1, 1})
		expectRefusal(w, lastSend, wire.ReasonTooOften)
	})
}

func TestOneOfManyClaimsToADropWins(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		testkit.Must(w, a.battle.DropWeapon(1, 0, client.Drop{Item: "sword"}))
		w.play(time.Second)
		late := w.join(a.battle.ID(), client.Defenders, army(1, 0))
		w.play(time.Second)
		for _, g := range []*game{b, late, a} {
			testkit.Must(w, g.battle.PickUp(0, g.battle.Drops()[0].ID, 3))
			w.play(frameTime)
		}
		b.socket.SetLinks(slowLink, deadLink) // the winner hears only after a break
		w.play(7 * time.Second)
		b.mend()
		w.play(4 * time.Second)
		for _, g := range w.games {
			won := eventsOf[client.PickedUp](g)
			if len(won) != 1 || won[0].Winner != b.ID() || won[0].Ours != (g == b) || len(g.battle.Drops()) > 0 {
				w.Fatalf("player %d has %+v", g.ID(), won)
			}
			holder, _ := g.battle.Agent(won[0].Agent)
			expect(w, "its weapons", slices.Equal(holder.Weapons, []client.Weapon{{MaxDamage: 100}, {}, {}, {MaxDamage: 100}}) && holder.Tag == 200, true)
		}
		expect(w, "a loser", last[client.Refused](w, late).Reason, wire.ReasonTaken)
	})
}

func TestADropThatABreakLosesIsAnswered(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, _ := w.duel()
		a.events = nil
		a.cut()
		testkit.Must(w, a.battle.PutDrop(client.Drop{Tag: 7, Item: "gold"}))
		w.play(8 * time.Second)
		a.mend()
		w.play(8 * time.Second)
		expect(w, "answers", len(eventsOf[client.Refused](a))+len(eventsOf[client.ItemDropped](a)), 1)
	})
}

func TestSceneMessagesOutlastTheReceiversBreak(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		for i := range byte(12) {
			testkit.Must(w, b.battle.Send(client.Message{Channel: "count", Payload: []byte{i}}))
			w.play(time.Second)
			if i == 1 {
				a.cut()
			}
		}
		a.mend()
		w.play(4 * time.Second)
		var got []byte
		for _, m := range eventsOf[client.Received](a) {
			got = append(got, m.Payload...)
		}
		expect(w, "messages", fmt.Sprintf("%d", got), "[0 1 2 3 4 5 6 7 8 9 10 11]")
	})
}

func TestAMessageComesOnceOnTheTickWhenAMemberLeaves(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, _ := w.duel()
		receiver := w.join(a.battle.ID(), client.Attackers, army(1, 40))
		sender, sent := w.join(a.battle.ID(), client.Attackers, army(1, 50)), 0
		w.play(time.Second)
		sender.onTick = func() { sent++; testkit.Must(w, sender.battle.Send(client.Message{Channel: "count"})) }
		w.play(time.Second)
		left := make(chan error)
		go func() { left <- a.battle.Leave(w.Context()) }()
		w.play(time.Second)
		sender.onTick = nil
		testkit.Must(w, <-left)
		w.play(time.Second)
		expect(w, "messages", len(eventsOf[client.Received](receiver)), sent)
	})
}

func TestAgentsThatLookAlikeAreAllDressed(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, _ := w.duel()
		w.join(a.battle.ID(), client.Defenders, client.Army{Agents: slices.Repeat(army(2, 7).Agents, 3)})
		w.play(2 * time.Second)
		for _, agent := range a.battle.Agents() {
			expect(w, "its visuals", string(agent.Visuals), string([]byte{byte(agent.Tag)}))
		}
	})
}

func TestWhatWasUnsubscribedStaysAwayAfterABreak(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		ctx := w.Context()
		testkit.Must(w, errors.Join(b.Subscribe(ctx, "lobby"), b.Unsubscribe(ctx, "lobby/players"), b.battle.Unsubscribe(ctx, "scene/data")))
		b.cut()
		w.play(7 * time.Second)
		b.mend()
		for i := range 100 { // one of them comes between the new connection and its unsubscribing
			go func() { _ = a.battle.SetData(ctx, client.MapOptions, map[string]string{"fog": fmt.Sprint(i)}) }()
			w.play(3 * frameTime)
		}
		expect(w, "battles, players and data", [3]int{len(b.Entries("lobby/battles")), len(b.Entries("lobby/players")), len(b.battle.Data())}, [3]int{1, 0, 0})
	})
}
