package server

import (
	"context"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/netcode/relay"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/status"
)

var relayAddress = netip.MustParseAddrPort("198.51.100.1:7348")

type onlyToRelay struct{ netcode.Socket }

func (s onlyToRelay) WriteToUDPAddrPort(datagram []byte, to netip.AddrPort) (int, error) {
	if to != relayAddress {
		return len(datagram), nil
	}
	return s.Socket.WriteToUDPAddrPort(datagram, to)
}

func (w *rig) startRelay() (stop func()) { return w.startRelayOn(w.network.Listen(relayAddress)) }

func (w *rig) startRelayOn(socket netcode.Socket) (stop func()) {
	key, err := keys.NewKey()
	testkit.Must(w, err)
	r, err := relay.New(socket, relay.Config{Key: key, Quotas: relay.DefaultQuotas()})
	testkit.Must(w, err)
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() { r.Serve(ctx); close(stopped) }()
	stop = func() { cancel(); <-stopped }
	w.Cleanup(stop)
	return stop
}

func (w *rig) dialRelayed(from, join string) (*game, error) {
	g := &game{socket: netsim.Shape(w.network.Listen(netip.MustParseAddrPort(from)), w.link, 1)}
	var err error
	if g.Client, err = client.Dial(w.Context(), join, client.Options{Socket: onlyToRelay{g.socket}}); err == nil {
		w.games = append(w.games, g)
		w.Cleanup(g.Close)
	}
	return g, err
}

func TestARelayedPlayerIsNeverLocalAndHasItsOwnAddress(t *testing.T) {
	onRig(t, Config{Relay: relayAddress.String(), MaxPlayersPerAddress: 2}, func(w *rig) {
		w.startRelay()
		join := w.server.Invitation().Join
		keyless, _ := keys.ParseJoinString(join)
		keyless.Key = ""
		for _, from := range []string{"127.0.0.1:1", "192.168.1.9:1"} {
			_, err := w.dialRelayed(from, keyless.String())
			expectRefusal(w, err, wire.ReasonNotInvited)
		}
		first, err := w.dialRelayed("10.0.0.1:1", join)
		testkit.Must(w, err)
		listed := get[status.Status](w, "/api/status").Players[0]
		expect(w, "its way at both ends, and its address", [3]any{first.Way(), listed.Way, listed.Address}, [3]any{client.Relayed, client.Relayed, "10.0.0.1:1"})
		_, err = w.dialRelayed("10.0.0.1:2", join)
		testkit.Must(w, err)
		_, err = w.dialRelayed("10.0.0.1:3", join)
		expectRefusal(w, err, wire.ReasonServerFull)

		call[any](w, "POST", "/api/bans", `{"player": "`+string(first.PlayerID())+`", "by_address": true}`, http.StatusCreated)
		_, err = w.dialRelayed("10.0.0.1:4", join)
		expectRefusal(w, err, wire.ReasonBanned)
		_, err = w.dialRelayed("10.0.0.2:1", join)
		testkit.Must(w, err)
	})
}

func TestARelayedBattleOutlastsTheRelayAndTheServer(t *testing.T) {
	onRig(t, Config{DataDir: t.TempDir(), Record: true, Relay: relayAddress.String()}, func(w *rig) {
		stopRelay, join := w.startRelay(), w.server.Invitation().Join
		direct := w.dial()
		relayed, err := w.dialRelayed("203.0.113.7:1", join)
		testkit.Must(w, err)
		w.meet(relayed, direct, "Sargot")
		relayed.enter(w, army(3, 100))
		w.play(time.Second)
		direct.enter(w, army(2, 200))
		w.play(2 * time.Second)

		stopRelay()
		w.play(20 * time.Second)
		away := w.server.Invitation()
		expect(w, "what is said of the relay", away.Ways[1].Problem, netcode.ErrRelaySilent.Error())
		w.startRelay()
		w.play(5 * time.Second)
		relayed.strike(w, 0, 3, 100)
		w.play(time.Second)
		expectOnlyBreaks(w, 0, direct)

		w.crash(time.Second)
		expect(w, "the join string", w.server.Invitation().Join, join)
		relayed.strike(w, 0, 4, 100)
		w.play(2 * time.Second)
		expectNoComplaint(w, direct, relayed)
		expect(w, "the relayed player's breaks", len(eventsOf[client.Interrupted](relayed)), 2)
		expectResult(w, relayed, client.Attackers, wire.ReasonDefeat)
	})
}

func TestTheWaysInAreCheckedAsSettings(t *testing.T) {
	for want, config := range map[string]Config{
		"HOST:PORT":     {Relay: "two words:1"},
		"needs --relay": {RelayToken: "token"},
		"cluster":       {Internet: true, Cluster: ClusterConfig{Role: LobbyRole, NATS: "nats://127.0.0.1:1"}},
	} {
		if err := config.withDefaults().Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}
