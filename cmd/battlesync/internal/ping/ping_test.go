package ping

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/server"
)

// narrow drops the datagrams that are above its sizes, as a tunnel might.
type narrow struct {
	netcode.Socket
	inBytes, outBytes int
}

func (n narrow) ReadFromUDPAddrPort(buffer []byte) (int, netip.AddrPort, error) {
	for {
		if size, from, err := n.Socket.ReadFromUDPAddrPort(buffer); err != nil || size <= n.inBytes {
			return size, from, err
		}
	}
}

func (n narrow) WriteToUDPAddrPort(datagram []byte, to netip.AddrPort) (int, error) {
	if len(datagram) > n.outBytes {
		return len(datagram), nil
	}
	return n.Socket.WriteToUDPAddrPort(datagram, to)
}

func listen(t *testing.T) *net.UDPConn {
	socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	testkit.Must(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	return socket
}

func host(t *testing.T, config server.Config, inBytes, outBytes int) (address, fingerprint string) {
	socket := listen(t)
	config.DataDir = t.TempDir()
	s, err := server.New(narrow{socket, inBytes, outBytes}, config)
	testkit.Must(t, err)
	var serving sync.WaitGroup
	serving.Go(func() { s.Serve(t.Context()) })
	t.Cleanup(serving.Wait)
	return socket.LocalAddr().String(), s.Fingerprint()
}

func TestEachFaultIsFoundAtItsStep(t *testing.T) {
	const whole = netcode.MaxDatagramBytes
	locked, fingerprint := host(t, server.Config{Password: "oak"}, whole, whole)
	narrowIn, _ := host(t, server.Config{}, 1000, whole)
	narrowOut, _ := host(t, server.Config{}, whole, 1000)
	full, _ := host(t, server.Config{MaxPlayers: 2}, whole, whole)
	for range 2 {
		player, err := client.Dial(t.Context(), full, client.Options{})
		testkit.Must(t, err)
		t.Cleanup(player.Close)
	}
	echo := listen(t)
	go func() {
		for buffer := make([]byte, whole); ; {
			size, from, err := echo.ReadFromUDPAddrPort(buffer)
			if err != nil {
				return
			}
			_, _ = echo.WriteToUDPAddrPort(buffer[:size], from)
		}
	}()
	silent := listen(t).LocalAddr().String()
	_, port, _ := net.SplitHostPort(locked)
	lookUp := func(_ context.Context, _, name string) ([]netip.Addr, error) {
		if name == "home.test" {
			return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
		}
		return nil, &net.DNSError{IsNotFound: true}
	}
	var trials sync.WaitGroup
	for _, c := range []struct{ join, password, want string }{
		{locked + "#" + fingerprint, "oak", "You can play on this server."},
		{"home.test:" + port, "oak", "its fingerprint is " + fingerprint},
		{"away.test", "", `FAULT address the name "away.test" does not resolve`},
		{"0.0.0.0:" + port, "", "FAULT address 0.0.0.0 is not the address of any one machine"},
		{silent, "", "FAULT answer no answer from"},
		{echo.LocalAddr().String(), "", "is not a battlesync server"},
		{narrowIn, "", "FAULT upload"},
		{locked + "#" + strings.Repeat("a", len(fingerprint)), "oak", "FAULT server wrong fingerprint"},
		{locked, "", "Give it with --password"},
		{locked, "Oak", "Capitals and spaces count"},
		{full, "", "--max-players"},
		{narrowOut, "", "FAULT download"},
	} {
		trials.Go(func() {
			var out strings.Builder
			err := Run(t.Context(), &out, Options{Join: c.join, Password: c.password, Wait: 2 * time.Second, lookUp: lookUp})
			said := strings.Join(strings.Fields(out.String()), " ")
			if !strings.Contains(said, c.want) || errors.Is(err, ErrFault) != strings.Contains(said, "FAULT") {
				t.Errorf("%+v: %v:\n%s", c, err, out.String())
			}
		})
	}
	trials.Wait()
}

func TestAClosedPortIsToldFromASilentOne(t *testing.T) {
	socket := listen(t)
	testkit.Must(t, socket.Close())
	var out strings.Builder
	if err := Run(t.Context(), &out, Options{Join: socket.LocalAddr().String(), Wait: time.Second}); !errors.Is(err, ErrFault) || !strings.Contains(out.String(), "nothing listens") {
		t.Errorf("%v: %s", err, out.String())
	}
}

func TestLinksAreGraded(t *testing.T) {
	for _, c := range []struct {
		answers   int
		roundTrip time.Duration
		want      grade
	}{{50, 100, fine}, {46, 249, fine}, {45, 20, warning}, {50, 250, warning}, {25, 20, fault}, {0, 0, fault}} {
		roundTrips := make([]time.Duration, c.answers)
		for i := range roundTrips {
			roundTrips[i] = c.roundTrip * time.Millisecond
		}
		if f := judgeLink(roundTrips, 50); f.grade != c.want {
			t.Errorf("%+v: %+v", c, f)
		}
	}
}

func TestAdviceFitsTheAddress(t *testing.T) {
	for address, want := range map[string]string{
		"127.0.0.1:1": "your own machine", "192.168.1.2:1": "private address", "100.100.1.1:1": "Tailscale", "25.1.1.1:1": "Hamachi",
		"26.1.1.1:1": "Radmin", "[2001:db8::1]:1": "IPv6", "203.0.113.5:7347": "forward UDP (not TCP) port 7347",
	} {
		if advice := strings.Join(adviceOn(netip.MustParseAddrPort(address)), " "); !strings.Contains(advice, want) {
			t.Errorf("%s: %s", address, advice)
		}
	}
}
