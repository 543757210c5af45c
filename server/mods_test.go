package server

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
)

// modsOf takes modules as ID@VERSION, with a ? before those that are optional.
func modsOf(game string, modules ...string) client.Mods {
	mods := client.Mods{Game: game}
	for _, module := range modules {
		rest, optional := strings.CutPrefix(module, "?")
		id, version, _ := strings.Cut(rest, "@")
		mods.Modules = append(mods.Modules, client.Module{ID: id, Version: version, Optional: optional})
	}
	return mods
}

func TestALobbyTakesItsOwnersMods(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		_, err := w.dialFrom(1, client.Options{Name: "Ira", Mods: modsOf("1.3.15", "Native@1", "Coop@2", "?Minimap@1", "Armour@5")})
		testkit.Must(w, err)
		var hundred []string
		for i := range 100 {
			hundred = append(hundred, fmt.Sprint("Extra", i))
		}
		for port, c := range []struct {
			mods client.Mods
			want string
		}{
			{modsOf("1.3.15", "native@1", "Coop@2", "Armour@5", "?Sounds@9"), ""},
			{modsOf("1.3.15", "Minimap@7", "Native@1", "Coop@2", "Armour@5"), ""},
			{client.Mods{Any: true}, ""},
			{client.Mods{}, "your game does not say which modules it has, and that of Ira does; update the mod"},
			{modsOf("1.3.0", "Native@1", "Coop@3", "Cheats@1"), "your game differs from that of Ira: you have game version 1.3.0 and need 1.3.15; you have Coop 3 and need 2; you lack Armour 5; turn off Cheats"},
			{modsOf("1.3.15", "Native@1", "Armour@5", "Coop@2"), "your game differs from that of Ira: load Armour after Coop"},
			{modsOf("1.3.15", "Native@1", "Coop@2", "?Armour@4"), "you have Armour 4 and need 5"},
			{modsOf("1.3.15", append(hundred, "Native@1", "Coop@2", "Armour@5")...), "turn off Extra19; and 80 more"},
		} {
			_, err := w.dialFrom(uint16(2+port), client.Options{Mods: c.mods})
			refusal, _ := errors.AsType[*client.RefusedError](err)
			if c.want == "" && err != nil || c.want != "" && (refusal == nil || refusal.Reason != wire.ReasonModsDiffer || !strings.HasSuffix(refusal.Detail, c.want)) {
				w.Errorf("got %v, want %q", err, c.want)
			}
		}
		stranger, err := w.dialFrom(50, client.Options{Lobby: "other", Mods: modsOf("1.2")})
		testkit.Must(w, err)
		_, err = stranger.Announce(w.Context(), "", "")
		expectRefusal(w, err, wire.ReasonModsDiffer)
		long := client.Module{ID: strings.Repeat("x", 64), Version: strings.Repeat("1", 64)}
		_, err = w.dialFrom(51, client.Options{Mods: client.Mods{Modules: slices.Repeat([]client.Module{long}, 200)}})
		expectRefusal(w, err, wire.ReasonTooLarge)
	})
}

func TestAnOwnerWhoComesBackWithOtherModsChangesTheLobbys(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		owner, err := w.dialFrom(1, client.Options{Lobby: "ours", Mods: modsOf("1", "Coop@1")})
		testkit.Must(w, err)
		friend, err := w.dialFrom(2, client.Options{Lobby: "ours", Mods: modsOf("1", "Coop@1")})
		testkit.Must(w, err)
		again := client.Options{Lobby: "ours", Secret: owner.Secret(), Claim: owner.Claim(), Mods: modsOf("1", "Coop@2")}
		owner.Close()
		owner, err = w.dialFrom(3, again)
		testkit.Must(w, err)
		_, err = friend.Visit(w.Context(), "Sargot", "tavern")
		expectRefusal(w, err, wire.ReasonModsDiffer)
		_, err = owner.Challenge(w.Context(), friend.ID(), "Sargot")
		expectRefusal(w, err, wire.ReasonModsDiffer)
	})
}

func TestNamesOfAnyScriptAreAdmittedAndBlankOnesReplaced(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		long := strings.Repeat("𠮷", 32)
		for port, name := range []string{long, "\u3164", "\u200b \u2800", "\u0301"} {
			_, err := w.dialFrom(uint16(1+port), client.Options{Name: name})
			testkit.Must(w, err)
		}
		players, err := w.games[0].Players(w.Context())
		testkit.Must(w, err)
		for i, want := range []string{long, "Player 2", "Player 3", "Player 4"} {
			expect(w, "a name", players[i].Name, want)
		}
		a, b := w.games[0], w.games[1]
		w.meet(a, b, "Sargot")
		a.enter(w, army(1, 0))
		b.enter(w, army(0, 0))
		w.play(3 * time.Second)
		expect(w, "the name in the result", expectResult(w, b, client.Attackers, wire.ReasonDefeat).Players[0].Name, long)
	})
}

func polled[T client.Event](g *game) []T { return eventsOf[T](&game{events: g.Poll()}) }

func TestABurstOfLargeMessagesArrivesInOrder(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		for _, send := range []func(client.Message) error{a.Send, a.battle.Send} {
			for i := range 30 {
				testkit.Must(w, send(client.Message{Channel: "save", Payload: slices.Repeat([]byte{byte(i)}, wire.MaxPayloadBytes)}))
				w.play(100 * time.Millisecond)
			}
			expect(w, "a hit behind them", a.verdictOn(w, client.Hit{Victim: 3, Damage: 1}) == wire.ReasonTooOld, false)
			w.play(time.Minute)
		}
		for _, received := range [][]client.Received{polled[client.Received](b), eventsOf[client.Received](b)} {
			expect(w, "the messages that came", len(received), 30)
			for i, message := range received {
				expect(w, "a message's place", int(message.Payload[0]), i)
			}
		}
		testkit.Must(w, a.Send(client.Message{Channel: "save", To: client.ToPlayer, Player: 99}))
		var err error
		for err == nil {
			err = a.Send(client.Message{Channel: "save", Payload: make([]byte, wire.MaxPayloadBytes), Tag: 7})
		}
		expectRefusal(w, err, wire.ReasonTooOften)
		w.play(time.Second)
		a.cut()
		w.play(10 * time.Second)
		failures := polled[client.Undelivered](a)
		expect(w, "the first failure", failures[0], client.Undelivered{Channel: "save", Player: 99, Reason: wire.ReasonNoSuchPlayer, Tag: 31})
		expect(w, "the last", failures[len(failures)-1], client.Undelivered{Channel: "save", Reason: wire.ReasonInterrupted, Tag: 7})
		expectNoComplaint(w, a, b)
	})
}

func TestAResultReachesAnAbsentPlayerOnceAndCanBeFetched(t *testing.T) {
	onDisk(t, func(w *rig) {
		stayer, quitter, enemy := w.alliance()
		late := w.join(stayer.battle.ID(), client.Attackers, army(1, 400))
		w.play(time.Second)
		key, identity := quitter.battle.ResultKey(), quitter.Identity()
		testkit.Must(w, quitter.battle.Retreat(0))
		testkit.Must(w, w.during(func() error { return late.battle.Leave(w.Context()) }))
		_, err := quitter.Result(w.Context(), key)
		expectRefusal(w, err, wire.ReasonUnderWay)
		quitter.Close()
		testkit.Must(w, enemy.battle.Surrender(0))
		w.play(3 * time.Second)
		result := expectResult(w, stayer, client.Attackers, wire.ReasonSurrender)
		expect(w, "the key", result.Key, key)
		expect(w, "the agents of the one in the lobby", len(polled[client.ResultArrived](late)[0].Result.Agents), 10)
		expect(w, "the results of the one who saw the end", len(polled[client.ResultArrived](stayer)), 0)

		w.crash(time.Second)
		for port, want := range []int{1, 0} {
			back, err := w.dialFrom(uint16(1+port), client.Options{Identity: identity})
			testkit.Must(w, err)
			time.Sleep(2 * time.Second)
			expect(w, "the results that were waiting", len(polled[client.ResultArrived](back)), want)
			back.Poll()
			fetched, err := back.Result(w.Context(), key)
			testkit.Must(w, err)
			expect(w, "the result fetched", fmt.Sprint(fetched), fmt.Sprint(result))
			back.Close()
		}
		stranger := w.dial()
		_, err = stranger.Result(w.Context(), key)
		expectRefusal(w, err, wire.ReasonNotMember)
		_, err = stranger.Result(w.Context(), "nonsense")
		expectRefusal(w, err, wire.ReasonNoSuchResult)
	})
}

func TestAResultThatACrashedGameHadNotSavedComesAgainOnce(t *testing.T) {
	onDisk(t, func(w *rig) {
		first := w.dial()
		identity := first.Identity()
		first.Close()
		crasher, err := w.dialFrom(1, client.Options{Identity: identity})
		testkit.Must(w, err)
		w.games = append(w.games, crasher)
		host, _ := w.duel()
		crasher.battle, err = crasher.Join(w.Context(), host.battle.ID(), client.Attackers)
		testkit.Must(w, err)
		crasher.enter(w, army(1, 400))
		w.play(time.Second)
		w.games = slices.DeleteFunc(w.games, func(g *game) bool { return g == crasher })
		testkit.Must(w, w.games[len(w.games)-1].battle.Surrender(0))
		w.play(3 * time.Second)
		if events := crasher.battle.Poll(); events[len(events)-1].(client.Ended).Err != nil {
			w.Fatalf("its last events are %+v", events)
		}
		time.Sleep(time.Second)

		for port, want := range []int{1, 0} {
			crasher.cut()
			defer crasher.Close()
			crasher, err = w.dialFrom(uint16(2+port), client.Options{Identity: crasher.Identity()})
			testkit.Must(w, err)
			time.Sleep(2 * time.Second)
			expect(w, "the results that were waiting", len(polled[client.ResultArrived](crasher)), want)
			crasher.Poll()
			time.Sleep(2 * time.Second)
			w.crash(time.Second)
			w.play(5 * time.Second)
		}
		crasher.Close()
	})
}
