package server

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/netcode/wire"
)

// listen lets time pass, and adds the lobby's events to the game's.
func (g *game) listen(span time.Duration) *game {
	time.Sleep(span)
	g.events = append(g.events, g.Poll()...)
	return g
}

func TestATradeReachesBothOnceThroughABreakOrACrash(t *testing.T) {
	config := Config{DataDir: t.TempDir()}
	onRig(t, config, func(w *rig) {
		ctx, a, b := w.Context(), w.dial(), w.dial()
		_, err := a.Approach(ctx, b.ID(), "", "")
		testkit.Must(w, err)
		offer, err := a.Offer(ctx, []byte("gold"), []byte("horse"))
		testkit.Must(w, errors.Join(err, a.AcceptOffer(ctx, offer)))
		b.socket.SetLinks(slowLink, deadLink)
		expect(w, "the acceptance that was not answered", b.AcceptOffer(ctx, offer), client.ErrInterrupted)
		b.mend()
		time.Sleep(3 * time.Second)
		b.cut() // its word that it has the receipt is lost too
		b.listen(0).listen(7 * time.Second).mend()
		expect(w, "the other's trades", len(eventsOf[client.Traded](b.listen(3*time.Second))), 1)

		w.stop() // the first game never polled
		w.serve(config)
		for port, want := range []int{1, 0} {
			again, err := w.dialFrom(uint16(2000+port), client.Options{Secret: a.Secret()})
			testkit.Must(w, err)
			trades := eventsOf[client.Traded](again.listen(time.Second))
			if len(trades) != want || want == 1 && (string(trades[0].Got) != "horse" || trades[0].Serial != last[client.Traded](w, b).Serial) {
				w.Errorf("run %d has %+v", port, trades)
			}
			again.Close()
		}
	})
}

func TestLobbyOwnerAndSubscriptionsOutlastARestart(t *testing.T) {
	config := Config{DataDir: t.TempDir()}
	onRig(t, config, func(w *rig) {
		ctx, a, b, leaver := w.Context(), w.dial(), w.dial(), w.dial()
		for _, g := range w.games {
			_, err := g.Announce(ctx, "Oak", "")
			testkit.Must(w, err)
		}
		testkit.Must(w, errors.Join(
			a.Configure(ctx, client.LobbySettings{Description: "ours"}), a.ShowItems(ctx, map[string]string{"title": "Baron"}), b.Subscribe(ctx, "lobby"),
		))
		expect(w, "entries", len(b.Entries("lobby")), 4)
		since := a.Lobby().OwnerSinceMs
		a.cut()
		leaver.cut()
		testkit.Must(w, w.socket.Close())
		w.stop()
		w.serve(config)
		time.Sleep(10 * time.Second)
		expect(w, "the first to be back is the owner", b.IsOwner(), true)
		a.mend()
		time.Sleep(5 * time.Second)
		expect(w, "the lobby", b.Lobby(), client.Lobby{Code: "oak", LobbySettings: client.LobbySettings{Description: "ours"}, Owner: a.ID(), OwnerSinceMs: since})
		expect(w, "players", len(b.Entries("lobby/players")), 2)
		expect(w, "items", fmt.Sprint(*b.Entries("lobby/items")[0].Items), fmt.Sprint("{", a.ID(), " [{title Baron}]}"))
		_, err := w.dialFrom(3000, client.Options{Lobby: "oak", Claim: a.Claim()})
		expectRefusal(w, err, wire.ReasonBadClaim)
	})
}

func TestTheSecretAloneBringsAPlayerBack(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		again, err := w.dialFrom(2000, client.Options{Secret: a.Secret()})
		testkit.Must(w, err)
		resumed, battle := again.Resumed()
		expect(w, "the player", [4]any{again.ID(), again.PlayerID(), resumed, battle}, [4]any{a.ID(), a.PlayerID(), true, b.battle.ID()})
		expect(w, "another's ID", a.PlayerID() == b.PlayerID(), false)
	})
}

func TestAJoinerWaitsForTheOpenerOrGivesUp(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		ctx, opener, joiner := w.Context(), w.dial(), w.dial()
		opened, err := opener.OpenEncounter(ctx, client.Meeting{Lords: []string{"looters"}})
		testkit.Must(w, err)
		impatient, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_, err = joiner.JoinEncounter(impatient, opened.ID, client.Attackers)
		expect(w, "giving up", err, context.DeadlineExceeded)
		expect(w, "who is left", len(last[client.EncounterChanged](w, opener.listen(time.Second)).Players), 1)

		time.AfterFunc(time.Minute, func() { _, _ = opener.StartBattle(ctx) })
		battle, err := joiner.JoinEncounter(ctx, 0, client.Defenders, "looters")
		testkit.Must(w, err)
		expect(w, "the side", battle.Side(), client.Defenders)
		time.Sleep(time.Second)
	})
}

func TestAnAttackedPlayerWhoForfeitsLoses(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		ctx, a, b := w.Context(), w.dial(), w.dial()
		_, err := a.Approach(ctx, b.ID(), "Sargot", "")
		testkit.Must(w, err)
		time.AfterFunc(300*time.Millisecond, func() { // before the attacker has reached the scene
			_ = b.Forfeit(ctx, last[client.EncounterEnded](w, b.listen(0)).Battle)
		})
		a.battle, err = a.StartBattle(ctx)
		testkit.Must(w, err)
		w.play(time.Second)
		expectResult(w, a, client.Attackers, wire.ReasonAbandoned)
	})
}

func TestLobbyMessagesKeepTheirOrderOnALossyLink(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		w.link.Loss = 0.15
		a, b := w.dial(), w.dial()
		for i := range byte(100) {
			testkit.Must(w, errors.Join(
				b.Send(client.Message{Channel: "count", To: client.ToHost, Payload: []byte{i}}),
				b.Send(client.Message{Channel: "position", Unreliable: true}),
			))
			time.Sleep(20 * time.Millisecond)
		}
		counts := map[string]byte{}
		for _, m := range eventsOf[client.Received](a.listen(5 * time.Second)) {
			if m.Channel == "count" {
				expect(w, "the next", m.Payload[0], counts["count"])
			}
			counts[m.Channel]++
		}
		if counts["count"] != 100 || counts["position"] < 50 || counts["position"] > 90 {
			w.Errorf("%v arrived", counts)
		}
	})
}

func TestASessionWithoutItsSecretGoesOnAsANewPlayer(t *testing.T) {
	onRig(t, Config{Grace: 10 * time.Second}, func(w *rig) {
		a := w.dial()
		again, err := w.dialFrom(2000, client.Options{Session: a.Session()})
		testkit.Must(w, err)
		again.cut()
		time.Sleep(30 * time.Second)
		again.mend()
		time.Sleep(10 * time.Second)
		expect(w, "after a long break", again.Err(), nil)
	})
}

func TestARestartedGameMayNameAnotherLobby(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a := w.dial()
		_, err := a.Announce(w.Context(), "oak", "")
		testkit.Must(w, err)
		a.visit(w, "Sargot", "Tavern")
		again, err := w.dialFrom(2000, client.Options{Secret: a.Secret(), Lobby: "elm"})
		testkit.Must(w, err)
		expect(w, "the lobby asked for", again.Lobby().Code, "elm")
	})
}

func TestWhatIsSentBeforeAGoodbyeArrives(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		w.link = netsim.Link{}
		a, b := w.dial(), w.dial()
		for range 300 {
			testkit.Must(w, b.Send(client.Message{Channel: "c"}))
		}
		b.Close()
		expect(w, "messages", len(eventsOf[client.Received](a.listen(5*time.Second))), 300)
	})
}

func TestMessagesDoNotFollowAPlayerToAnotherLobby(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.dial(), w.dial()
		for range 6 {
			testkit.Must(w, b.Send(client.Message{Channel: "c", Payload: make([]byte, 16000)}))
		}
		time.Sleep(400 * time.Millisecond)
		_, err := a.Announce(w.Context(), "oak", "")
		testkit.Must(w, err)
		a.Poll()
		expect(w, "old lobby's messages after arrival", len(eventsOf[client.Received](a.listen(5*time.Second))), 0)
	})
}

func TestLobbyMessagesOutlastTheReceiversBreak(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.dial(), w.dial()
		a.cut()
		for range 8 {
			testkit.Must(w, b.Send(client.Message{Channel: "c"}))
			time.Sleep(time.Second)
		}
		a.mend()
		got := len(eventsOf[client.Received](a.listen(8 * time.Second)))
		expect(w, "received", got, 8)
	})
}
