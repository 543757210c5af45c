package csharp_test

import (
	"fmt"
	"net"
	"net/netip"
	"sync"
	"testing"

	"github.com/battlesync/battlesync/internal/discovery"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/server"
)

const someFingerprint = "mm4pwfwuie42as6xtn2oqt3l"

func advertise(t *testing.T, socket netcode.Socket, advert discovery.Advert) (target string) {
	advert.Release, advert.Players, advert.MaxPlayers = "v1", func() int { return 3 }, 8
	var responding sync.WaitGroup
	responding.Go(func() {
		if err := discovery.Respond(t.Context(), socket, advert); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(responding.Wait)
	return socket.LocalAddr().String()
}

func discoverySocket(t *testing.T, address string) *net.UDPConn {
	socket, err := discovery.Listen(address)
	testkit.Must(t, err)
	return socket
}

// slowListener sends nonsense in reply to the first two queries, and lets only the third through.
type slowListener struct {
	*net.UDPConn
	queries int
}

func (s *slowListener) ReadFromUDPAddrPort(buffer []byte) (int, netip.AddrPort, error) {
	for {
		size, from, err := s.UDPConn.ReadFromUDPAddrPort(buffer)
		s.queries++
		if err != nil || s.queries >= 3 {
			return size, from, err
		}
		for _, nonsense := range [][]byte{{}, buffer[:size], make([]byte, 5000)} {
			_, _ = s.WriteToUDPAddrPort(nonsense, from)
		}
	}
}

func TestDiscoveryOnLoopback(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		h := newHost(t, server.Config{Password: password})
		locked := advertise(t, discoverySocket(t, "127.0.0.1:0"), discovery.Advert{Name: "Två 🐎", Game: h.address, Fingerprint: h.fingerprint, Password: true})
		lossy := advertise(t, &slowListener{UDPConn: discoverySocket(t, "127.0.0.1:0")},
			discovery.Advert{Name: "ash", Game: netip.MustParseAddrPort("0.0.0.0:1"), Fingerprint: someFingerprint})
		want := fmt.Sprintf("%x 3/8 v1 True False 127.0.0.1:1#%s\n%x 3/8 v1 True True %s#%s\n", "ash", someFingerprint, "Två 🐎", h.address, h.fingerprint)
		if got := p.peer(t, nil, "Discover", locked, lossy); string(got) != want {
			t.Errorf("found\n%snot\n%s", got, want)
		}
		if got := p.peer(t, nil, "DiscoverAndConnect", locked, password); string(got) != h.fingerprint {
			t.Errorf("connected to %s", got)
		}
	})
}

func TestDiscoveryByBroadcast(t *testing.T) {
	if role := testkit.Role(); role != "" {
		for name, game := range map[string]string{"all": "[::]:1", "hamachi": "25.1.1.1:2", "loopback": "127.0.0.1:3"} {
			if role == "host" || name == "loopback" {
				advertise(t, discoverySocket(t, ""), discovery.Advert{Name: role + " " + name, Game: netip.MustParseAddrPort(game), Fingerprint: someFingerprint})
			}
		}
		if role == "player" {
			advertise(t, discoverySocket(t, "::1"), discovery.Advert{Name: "player six", Game: netip.MustParseAddrPort("[::1]:4"), Fingerprint: someFingerprint})
		}
		testkit.StandBy(t)
		return
	}
	onEachPlatform(t, func(t *testing.T, p platform) {
		host, player := testkit.NewNamespace(t), testkit.NewNamespace(t)
		host.Connect("hamachi", "25.1.1.1/8", player, "25.2.2.2/8")
		host.Connect("wifi", "169.254.0.1/16", player, "169.254.0.2/16")
		host.Host("host")
		player.Host("player")
		var want string
		for _, s := range [][2]string{{"host all", "25.1.1.1:1"}, {"host hamachi", "25.1.1.1:2"}, {"player loopback", "127.0.0.1:3"}, {"player six", "[::1]:4"}} {
			want += fmt.Sprintf("%x 3/8 v1 True False %s#%s\n", s[0], s[1], someFingerprint)
		}
		if got, err := player.Enter(p.command(t, "Tests", "peer", "Discover")).CombinedOutput(); err != nil || string(got) != want {
			t.Errorf("%v: found\n%snot\n%s", err, got, want)
		}
	})
}
