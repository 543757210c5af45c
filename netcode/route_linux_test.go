package netcode_test

import (
	"fmt"
	"net"
	"net/netip"
	"sync/atomic"
	"testing"
	"time"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
)

// strictNAT sends everything to one address, and lets in only what comes from there.
type strictNAT struct {
	netcode.Socket
	server  atomic.Pointer[netip.AddrPort]
	refused atomic.Int32
}

func (n *strictNAT) WriteToUDPAddrPort(datagram []byte, _ netip.AddrPort) (int, error) {
	return n.Socket.WriteToUDPAddrPort(datagram, *n.server.Load())
}

func (n *strictNAT) ReadFromUDPAddrPort(buffer []byte) (int, netip.AddrPort, error) {
	for {
		size, from, err := n.Socket.ReadFromUDPAddrPort(buffer)
		if err != nil || from == *n.server.Load() {
			return size, from, err
		}
		n.refused.Add(1)
	}
}

// unbatched keeps an endpoint on the path that Windows and macOS take.
type unbatched struct{ *net.UDPConn }

// All of 127/8 is Linux's own, and left to itself it answers from 127.0.0.1.
func TestAServerAnswersFromTheAddressThatItWasAskedAt(t *testing.T) {
	for _, network := range []string{"udp", "udp4"} {
		for _, portable := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s, portable %v", network, portable), func(t *testing.T) {
				wildcard, err := net.ListenUDP(network, nil)
				testkit.Must(t, err)
				port, server := wildcard.LocalAddr().(*net.UDPAddr).AddrPort().Port(), netcode.Socket(wildcard)
				if portable {
					server = unbatched{wildcard}
				}
				nat := &strictNAT{}
				nat.Socket, err = netcode.ListenUDP("127.0.0.1:0")
				testkit.Must(t, err)
				nat.server.Store(new(netip.AddrPortFrom(netip.MustParseAddr("127.0.0.2"), port)))
				p := &pair{T: t}
				p.open(server, nat)
				testkit.Must(t, p.connect(*nat.server.Load(), ""))
				p.exchange(time.Minute, 1, 30_000, 500) // the large one goes in GSO batches
				if refused := nat.refused.Load(); refused > 0 {
					t.Errorf("%d datagrams came from another address", refused)
				}

				nat.server.Store(new(netip.AddrPortFrom(netip.MustParseAddr("127.0.0.3"), port)))
				p.expectWorking()
			})
		}
	}
}
