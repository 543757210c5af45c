package server

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
)

func TestHelloIsRefusedAtOnceWithAReason(t *testing.T) {
	onRig(t, Config{Password: "sesame", MaxPlayers: 2}, func(w *rig) {
		refused := func(reason client.Reason, dial func() error) {
			start := time.Now()
			expectRefusal(w, dial(), reason)
			if took := time.Since(start); took > 4*2*slowLink.Delay {
				w.Errorf("%s took %v", reason, took)
			}
		}
		with := func(port uint16, password string) func() error {
			return func() error { _, err := w.dialFrom(port, client.Options{Password: password}); return err }
		}
		refused(wire.ReasonWrongPassword, with(1, ""))
		refused(wire.ReasonWrongPassword, with(2, "Sesame"))
		testkit.Must(w, errors.Join(with(3, "sesame")(), with(4, "sesame")()))
		refused(wire.ReasonServerFull, with(5, "sesame"))
		w.games[0].Close()
		testkit.Must(w, with(6, "sesame")())
	})
}

func TestNewClientFromAKilledOnesPortIsAdmittedAtOnce(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		killed := w.dial()
		killed.socket.SetLinks(deadLink, deadLink)
		start := time.Now()
		reborn, err := w.dialFrom(1000, client.Options{})
		testkit.Must(w, err)
		if took := time.Since(start); took > 4*2*slowLink.Delay || reborn.ID() == killed.ID() {
			w.Errorf("admitted after %v, as %d", took, reborn.ID())
		}
		time.Sleep(DefaultConfig().Grace + 10*time.Second)
		players, err := reborn.Players(w.Context())
		if err != nil || len(players) != 1 || players[0].ID != reborn.ID() {
			w.Errorf("players: %v, %v", players, err)
		}
		time.Sleep(5 * time.Minute)
		expect(w, "the first has given up", killed.Err(), client.ErrTimeout)
	})
}

func TestAcceptedChallengeGivesBothTheBattle(t *testing.T) {
	file := filepath.Join(t.TempDir(), "world.toml")
	testkit.Must(t, os.WriteFile(file, []byte("locations.sargot.battlefields = ['hills']\nterrains.default = ['plain']"), 0o600))
	onRig(t, Config{WorldFile: file}, func(w *rig) {
		a, b, c, d := w.dial(), w.dial(), w.dial(), w.dial()
		w.meet(a, b, "Sargot")
		w.meet(c, d, "Nowhere")
		expect(w, "the challenge", b.Poll()[0], client.Event(client.Challenged{By: a.ID(), Name: "Player 1", Location: "Sargot"}))
		expect(w, "scenes", [4]string{a.battle.Scene(), b.battle.Scene(), c.battle.Scene(), d.battle.Scene()}, [4]string{"hills", "hills", "plain", "plain"})
		first, second := a.battle.ID(), c.battle.ID()
		players, err := a.Players(w.Context())
		for i := range players {
			expect(w, "the player ID", players[i].PlayerID, w.games[i].PlayerID())
			players[i].PlayerID = ""
		}
		if err != nil || first == second || b.battle.ID() != first || !slices.Equal(players, []client.Player{
			{ID: a.ID(), Name: "Player 1", Battle: first, Side: client.Attackers}, {ID: b.ID(), Name: "Player 2", Battle: first, Side: client.Defenders},
			{ID: c.ID(), Name: "Player 3", Battle: second, Side: client.Attackers}, {ID: d.ID(), Name: "Player 4", Battle: second, Side: client.Defenders},
		}) {
			w.Errorf("players: %v, %v", players, err)
		}
	})
}

func TestEveryChallengeGetsAnAnswer(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		ctx, a, b, c := w.Context(), w.dial(), w.dial(), w.dial()
		expectRefusal(w, w.challenge(ctx, a, a, "")(), wire.ReasonNoSuchPlayer)
		expectRefusal(w, w.challenge(ctx, a, b, "")(), wire.ReasonUnanswered)
		time.Sleep(time.Second)
		expect(w, "events of a challenge that came and went unseen", len(b.Poll()), 0)

		outcome := w.challenge(ctx, a, b, "")
		_, err := c.Accept(ctx, a.ID())
		expectRefusal(w, err, wire.ReasonNoChallenge)
		testkit.Must(w, b.Decline(ctx, a.ID()))
		expectRefusal(w, outcome(), wire.ReasonDeclined)

		impatient, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		outcome = w.challenge(impatient, a, b, "")
		b.Poll()
		expect(w, "taking it back", outcome(), context.DeadlineExceeded)
		event, _ := b.Next(ctx)
		expect(w, "what the other hears", event, client.Event(client.ChallengeEnded{By: a.ID()}))

		outcome = w.challenge(ctx, a, b, "")
		w.meet(c, b, "")
		expectRefusal(w, outcome(), wire.ReasonBusy)
		expectRefusal(w, w.challenge(ctx, a, b, "")(), wire.ReasonBusy)

		leaver := w.dial()
		outcome = w.challenge(ctx, a, leaver, "")
		leaver.Close()
		expectRefusal(w, outcome(), wire.ReasonNoSuchPlayer)
	})
}

func TestJoinRefusals(t *testing.T) {
	config := Config{}.withDefaults()
	config.Rules.MaxMembers = 3
	onRig(t, config, func(w *rig) {
		a, _ := w.duel()
		id, outsider := a.battle.ID(), w.dial()
		join := func(g *game, id client.BattleID, side client.Side) error {
			_, err := g.Join(w.Context(), id, side)
			return err
		}
		expectRefusal(w, join(outsider, id+1, client.Attackers), wire.ReasonNoSuchBattle)
		expectRefusal(w, join(outsider, id, client.NoSide), wire.ReasonMalformed)
		expectRefusal(w, join(a, id, client.Defenders), wire.ReasonBusy)
		third := w.join(id, client.Defenders, army(1, 0))
		expectRefusal(w, join(outsider, id, client.Attackers), wire.ReasonBattleFull)
		testkit.Must(w, third.battle.Leave(w.Context()))
		testkit.Must(w, join(outsider, id, client.Attackers))
		expect(w, "the battle ended for the player who was refused as busy", len(eventsOf[client.Ended](a)), 0)
	})
}

func TestOneAddressCannotFillTheServer(t *testing.T) {
	onRig(t, Config{MaxPlayersPerAddress: 2}, func(w *rig) {
		first, _ := w.dial(), w.dial()
		_, err := w.dialFrom(2000, client.Options{})
		expectRefusal(w, err, "server_full")
		first.Close()
		time.Sleep(time.Second)
		w.dial()
	})
}
