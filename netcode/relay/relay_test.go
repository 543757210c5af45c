package relay

import (
	"context"
	"errors"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/internal/envelope"
	"github.com/battlesync/battlesync/netcode/internal/rendezvous"
	"github.com/battlesync/battlesync/netcode/netsim"
)

var (
	relayAddress, serverAddress = netip.MustParseAddrPort("198.51.100.1:7348"), netip.MustParseAddrPort("203.0.113.1:7347")
	relayWay                    = keys.Way{Host: relayAddress.Addr().String(), Port: relayAddress.Port(), IsRelay: true}
	// oneLeg makes 100 ms of round trip between any end and the relay.
	oneLeg = netsim.Link{Delay: 50 * time.Millisecond}
)

type world struct {
	*testing.T
	network   netsim.Network
	config    Config
	relay     *Relay
	stopRelay func()
	key       *keys.Key
	// isWalled loses what players send to anything but the relay. losesSealed does so only once they have shaken hands.
	isWalled, losesSealed atomic.Bool
	registration          atomic.Pointer[netcode.Registration]
	lastPeer              atomic.Pointer[netcode.Peer]
}

func newKey(t testing.TB) *keys.Key {
	key, err := keys.NewKey()
	testkit.Must(t, err)
	return key
}

func inWorld(t *testing.T, config Config, test func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t, config: config, key: newKey(t)}
		if w.config.Key = newKey(t); config.Quotas == (Quotas{}) {
			w.config.Quotas = DefaultQuotas()
		}
		w.network.Tap(func(payload []byte, from, _ netip.AddrPort) {
			if len(payload) > envelope.MaxDatagramBytes && from == relayAddress || len(payload) > envelope.MaxDatagramBytes && from == serverAddress {
				t.Errorf("%s has sent %d bytes", from, len(payload))
			}
		})
		w.isWalled.Store(true)
		w.startRelay()
		t.Cleanup(func() { w.stopRelay() })
		test(w)
	})
}

func (w *world) background(run func(ctx context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { run(ctx) })
	return func() { cancel(); running.Wait() }
}

func (w *world) startRelay() {
	r, err := New(w.network.Listen(relayAddress), w.config)
	testkit.Must(w, err)
	w.relay, w.stopRelay = r, w.background(r.Serve)
}

// serve starts a server that sends every message back, and gives it time to register.
func (w *world) serve(address netip.AddrPort, key *keys.Key, token string) *netsim.Socket {
	socket := w.network.Listen(address)
	endpoint := netcode.NewEndpoint(netsim.Shape(socket, oneLeg, 1), netcode.Config{Key: key})
	w.Cleanup(endpoint.Close)
	w.Cleanup(w.background(func(ctx context.Context) {
		endpoint.Register(ctx, relayWay, token, func(r netcode.Registration) { w.registration.Store(&r) })
	}))
	w.Cleanup(w.background(func(ctx context.Context) {
		for conns := []*netcode.Conn(nil); ; {
			select {
			case <-ctx.Done():
				return
			case conn := <-endpoint.Accepted():
				conn.LimitMessages(1 << 20)
				conns = append(conns, conn)
			case <-time.After(10 * time.Millisecond):
			}
			for _, conn := range conns {
				conn.Receive(nil)
				for message, ok := conn.NextMessage(netcode.Events); ok; message, ok = conn.NextMessage(netcode.Events) {
					conn.Send(netcode.Events, message)
					w.lastPeer.Store(new(conn.Peer()))
				}
				conn.Flush(time.Now())
			}
		}
	}))
	time.Sleep(time.Second)
	return socket
}

type walled struct {
	netcode.Socket
	w *world
}

func (s walled) WriteToUDPAddrPort(datagram []byte, to netip.AddrPort) (int, error) {
	if to != relayAddress && (s.w.isWalled.Load() || s.w.losesSealed.Load() && datagram[0] == envelope.TypeSealed) {
		return len(datagram), nil
	}
	return s.Socket.WriteToUDPAddrPort(datagram, to)
}

type guest struct {
	*netcode.Conn
	route  *netcode.Route
	socket *netsim.Socket
}

func (w *world) dial(from string) (g guest, err error) {
	g.socket = w.network.Listen(netip.MustParseAddrPort(from))
	endpoint := netcode.NewEndpoint(walled{netsim.Shape(g.socket, oneLeg, 2), w}, netcode.Config{})
	w.Cleanup(endpoint.Close)
	g.route = endpoint.RouteTo(keys.JoinString{Host: "192.168.1.20", Port: 7347, Fingerprint: w.key.Public().Fingerprint(), More: []keys.Way{relayWay}}, nil)
	ctx, cancel := context.WithTimeout(w.Context(), 2*time.Second)
	defer cancel()
	g.Conn, _, err = g.route.Dial(ctx, func(*netcode.Conn) ([]byte, error) { return []byte("hello"), nil })
	return g, err
}

func (w *world) mustDial(from string) guest {
	w.Helper()
	g, err := w.dial(from)
	testkit.Must(w, err)
	return g
}

// chat keeps a guest sending full datagrams for a time, and wants them all back, on the same connection and by a way.
func (w *world) chat(g guest, span time.Duration, want netcode.Way) {
	w.Helper()
	const step, drainSteps = 20 * time.Millisecond, 1000
	owed := 0
	for i := 0; i < int(span/step) || owed > 0 && i < int(span/step)+drainSteps && g.Err() == nil; i++ {
		if i < int(span/step) && i%10 == 0 {
			g.Send(netcode.Events, make([]byte, 2500))
			owed++
		}
		g.Receive(nil)
		for _, ok := g.NextMessage(netcode.Events); ok; _, ok = g.NextMessage(netcode.Events) {
			owed--
		}
		g.Flush(time.Now())
		time.Sleep(step)
	}
	atServer := map[netcode.Way]netcode.Way{netcode.Punched: netcode.Direct, netcode.Relayed: netcode.Relayed}[want]
	if peer := w.lastPeer.Load(); owed != 0 || g.Err() != nil || g.route.Way() != want || peer.Way() != atServer || peer.String() != g.socket.LocalAddr().String() {
		w.Fatalf("%d are owed, with %v; the way is %s, and to the server %s from %s", owed, g.Err(), g.route.Way(), peer.Way(), peer)
	}
}

func TestAConnectionKeepsToTheBestWayWithNoBreak(t *testing.T) {
	inWorld(t, Config{}, func(w *world) {
		server := w.serve(serverAddress, w.key, "")
		g := w.mustDial("192.0.2.2:1")
		w.chat(g, 40*time.Second, netcode.Relayed)
		for _, change := range []struct {
			happen func()
			want   netcode.Way
		}{
			{func() { w.isWalled.Store(false) }, netcode.Punched},
			{func() { w.stopRelay() }, netcode.Punched},
			{w.startRelay, netcode.Punched},
			{func() { w.isWalled.Store(true) }, netcode.Relayed},
			{func() { w.stopRelay(); w.startRelay() }, netcode.Relayed},
			{func() { w.stopRelay(); w.config.Key = newKey(t); w.startRelay() }, netcode.Relayed},
			{func() { g.socket.Rebind(netip.MustParseAddrPort("192.0.2.3:2")) }, netcode.Relayed},
			{func() { server.Rebind(netip.MustParseAddrPort("203.0.113.9:7347")) }, netcode.Relayed},
			{func() { w.isWalled.Store(false) }, netcode.Punched},
			{func() { server.Rebind(serverAddress) }, netcode.Punched},
			{func() { w.losesSealed.Store(true) }, netcode.Relayed},
		} {
			change.happen()
			w.chat(g, 20*time.Second, change.want)
		}
	})
}

func TestOnlyTheKeysHolderCanRegisterIt(t *testing.T) {
	inWorld(t, Config{Token: "open sesame"}, func(w *world) {
		w.serve(netip.MustParseAddrPort("203.0.113.2:1"), w.key, "wrong")
		if _, err := w.dial("192.0.2.2:1"); !errors.Is(w.registration.Load().Err, netcode.ErrRelayToken) || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("with a wrong token: %v, %v", w.registration.Load(), err)
		}
		w.serve(serverAddress, w.key, "open sesame")
		impostor, from := newKey(t), netip.MustParseAddrPort("203.0.113.66:1")
		request := rendezvous.Registration{Request: w.provenRequest(from), Key: w.key.Public()}
		secret, _ := impostor.SharedWith(w.config.Key.Public(), rendezvous.Purpose)
		request.KeyProof, request.TokenProof = request.Prove(secret), request.Prove(w.relay.token)
		w.network.Inject(rendezvous.Encode(request), from, relayAddress)
		w.chat(w.mustDial("192.0.2.2:2"), time.Second, netcode.Relayed)
		if drops := w.relay.Counts().Drops; drops["forged"] != 1 {
			t.Errorf("the drops are %v", drops)
		}
	})
}

func (w *world) provenRequest(from netip.AddrPort) rendezvous.Request {
	w.relay.mu.Lock()
	defer w.relay.mu.Unlock()
	return rendezvous.Request{Version: rendezvous.Version, Cookie: w.relay.cookie(from, time.Now())}
}

func (w *world) call(from netip.AddrPort) {
	w.network.Inject(rendezvous.Encode(rendezvous.Call{Request: w.provenRequest(from), Server: keys.RawFingerprint(w.key.Public().Fingerprint())}), from, relayAddress)
	synctest.Wait()
}

func TestQuotasBoundWhatIsKeptAndPassedOn(t *testing.T) {
	quotas := Quotas{Servers: 3, ServersPerAddress: 2, Players: 100, PlayersPerServer: 10, PlayersPerAddress: 4, ServerKbps: 1600, AddressKbps: 800}
	inWorld(t, Config{Quotas: quotas}, func(w *world) {
		expect := func(what string, servers, players int) {
			if counts := w.relay.Counts(); counts.Servers != servers || counts.Players != players {
				t.Errorf("%s: %+v", what, counts)
			}
		}
		w.serve(serverAddress, w.key, "")
		for port := range uint16(3) {
			w.serve(netip.AddrPortFrom(serverAddress.Addr(), 1+port), newKey(t), "")
		}
		expect("servers at one address", 2, 0)
		for i := range byte(3) {
			w.serve(netip.AddrPortFrom(netip.AddrFrom4([4]byte{203, 0, 113, 100 + i}), 1), newKey(t), "")
		}
		g := w.mustDial("192.0.2.2:1")
		for i := range byte(50) {
			w.call(netip.AddrPortFrom(netip.AddrFrom16([16]byte{0x20, 1, 0xd, 0xb8, 15: i}), 1))
		}
		expect("players in one /64", 3, 5)
		for i := range 20_000 {
			w.call(netip.AddrPortFrom(netip.AddrFrom4([4]byte{10, 0, byte(i >> 8), byte(i)}), 1))
		}
		expect("a flood of proven players", 3, 10)

		flood := func(senders byte) (kbps uint64) {
			before := w.relay.Counts().ForwardedBytes
			for range 4000 {
				for i := range senders {
					w.network.Inject(append([]byte{envelope.TypeInit}, make([]byte, 999)...), netip.AddrPortFrom(netip.AddrFrom4([4]byte{10, 0, 0, i}), 1), relayAddress)
				}
				time.Sleep(time.Millisecond)
			}
			return (w.relay.Counts().ForwardedBytes - before) / 125 / 4
		}
		w.chat(g, time.Second, netcode.Relayed)
		if one, five := flood(1), flood(5); one < 800 || one > 880 || five < 1600 || five > 1760 {
			t.Errorf("one address gets %d kbit/s through, and five %d", one, five)
		}
		time.Sleep(rendezvous.Lifetime)
		expect("those who have stopped calling", 3, 1)
		if households := len(w.relay.households); households != 3 {
			t.Errorf("%d households are kept", households)
		}
	})
}

// FuzzRelay sends datagrams from a stranger, and from a player and a server that have proved their addresses.
func FuzzRelay(f *testing.F) {
	request := rendezvous.Request{Version: rendezvous.Version}
	for _, seed := range [][]byte{
		rendezvous.Encode(rendezvous.Call{Request: request}), rendezvous.Encode(rendezvous.Registration{Request: request}),
		rendezvous.Encode(rendezvous.Introduction{}), rendezvous.Encode(rendezvous.Answer{}), {envelope.TypeRelayed, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, append([]byte{envelope.TypeSealed}, make([]byte, 1199)...),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, datagram []byte) {
		inWorld(t, Config{}, func(w *world) {
			w.serve(serverAddress, w.key, "")
			stranger, player := netip.MustParseAddrPort("192.0.2.66:1"), netip.MustParseAddrPort("192.0.2.2:1")
			w.call(player)
			time.Sleep(time.Second / 2)
			var sent atomic.Int64
			w.network.Tap(func(payload []byte, from, to netip.AddrPort) {
				if from == relayAddress && (len(payload) > envelope.MaxDatagramBytes || to != stranger && to != player && to != serverAddress) {
					t.Errorf("%d bytes go to %s", len(payload), to)
				}
				if to == stranger && from != stranger {
					sent.Add(int64(len(payload)))
				}
			})
			proven := append([]byte{}, datagram...)
			if cookie := w.provenRequest(player).Cookie; len(proven) > 26 {
				copy(proven[10:], cookie[:])
			}
			w.network.Inject(datagram, stranger, relayAddress)
			w.network.Inject(datagram, stranger, serverAddress)
			w.network.Inject(proven, player, relayAddress)
			fitting := datagram[:min(len(datagram), envelope.MaxDatagramBytes)] // the taps take these two for the product's own
			w.network.Inject(fitting, serverAddress, relayAddress)
			w.network.Inject(fitting, relayAddress, serverAddress)
			time.Sleep(time.Second / 4)
			if counts := w.relay.Counts(); int(sent.Load()) > len(datagram) || counts.Servers != 1 || counts.Players != 1 {
				t.Errorf("%d bytes get the stranger %d, and leave %+v", len(datagram), sent.Load(), counts)
			}
		})
	})
}
