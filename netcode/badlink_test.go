package netcode_test

import (
	"net/netip"
	"os"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/netsim"
)

// eachSeed runs a test on so many connections over the dreadful link.
func eachSeed(t *testing.T, seeds uint64, test func(p *pair)) {
	if testing.Short() {
		seeds /= 10
	}
	for seed := range seeds {
		synctest.Test(t, func(t *testing.T) {
			p := &pair{T: t}
			p.link = netsim.Shape(p.network.Listen(clientAddress), dreadful, seed)
			p.open(p.network.Listen(serverAddress), p.link)
			testkit.Must(p, p.connect(serverAddress, ""))
			test(p)
		})
	}
}

func TestAHelloIsSeldomTooLateOnADreadfulLink(t *testing.T) {
	late := uint64(0)
	eachSeed(t, 300, func(p *pair) { late += p.server.endpoint.Drops()["no_hello"] })
	if late > 1 {
		t.Errorf("%d were late", late)
	}
}

func TestARelaxedLinkStaysUpOnADreadfulLink(t *testing.T) {
	dropped := 0
	eachSeed(t, 50, func(p *pair) {
		p.client.Relax(netcode.DefaultTimeout)
		p.server.Relax(netcode.DefaultTimeout)
		if p.runUntil(3*time.Minute, func() bool { return p.client.Err() != nil || p.server.Err() != nil }) {
			dropped++
		}
	})
	if dropped > 0 {
		t.Errorf("%d links were dropped", dropped)
	}
}

func TestLastEventsOutlastADreadfulLink(t *testing.T) {
	lost := 0
	eachSeed(t, 200, func(p *pair) {
		p.expectWorking()
		p.server.Send(netcode.Events, make([]byte, 30_000))
		p.server.Close(nil)
		p.runUntil(time.Minute, func() bool { return p.client.Err() != nil })
		if len(p.client.got[netcode.Events]) != 2 {
			lost++
		}
	})
	if lost > 0 {
		t.Errorf("the goodbye overtook %d", lost)
	}
}

func TestJitterIsNotTakenForAQueue(t *testing.T) {
	eachSeed(t, 10, func(p *pair) {
		p.server.SetBudget(250)
		p.server.SetStateStream(&hungryStream{})
		p.run(10 * time.Second)
		for range 20 {
			expectBetween(p, "the rate", p.downKbps(3*time.Second), 200, 260)
		}
	})
}

func TestLossWhileIdleDoesNotThrottleWhatFollows(t *testing.T) {
	eachSeed(t, 20, func(p *pair) {
		p.server.SetBudget(250)
		p.runUntil(2*time.Second, func() bool { p.server.Send(netcode.Unreliable, []byte{1}); return false })
		p.server.SetStateStream(&hungryStream{})
		for range 4 {
			expectBetween(p, "the rate", p.downKbps(2*time.Second), 200, 270)
		}
	})
}

// failingSocket fails so many reads, as Windows does for a datagram that is too large or has met a closed port.
type failingSocket struct {
	netcode.Socket
	failures atomic.Int32
}

func (s *failingSocket) ReadFromUDPAddrPort(buffer []byte) (int, netip.AddrPort, error) {
	if left := s.failures.Load(); left > 0 {
		s.failures.Add(-1)
		return len(buffer), netip.AddrPort{}, os.NewSyscallError("wsarecvfrom", []error{syscall.ECONNRESET, syscall.EMSGSIZE}[left%2])
	}
	return s.Socket.ReadFromUDPAddrPort(buffer)
}

func TestReadingGoesOnThroughSocketErrors(t *testing.T) {
	const failures = 2500
	synctest.Test(t, func(t *testing.T) {
		p := &pair{T: t}
		server, client := &failingSocket{Socket: p.network.Listen(serverAddress)}, &failingSocket{Socket: p.network.Listen(clientAddress)}
		p.open(server, client)
		testkit.Must(p, p.connect(serverAddress, ""))
		server.failures.Store(failures)
		client.failures.Store(failures)
		p.expectWorking()
		p.expectWorking()
		for _, e := range []*end{&p.server, &p.client} {
			if err := e.Err(); err != nil || e.endpoint.Drops()["socket_error"] != failures {
				t.Errorf("%v, with drops %v", err, e.endpoint.Drops())
			}
		}
	})
}
