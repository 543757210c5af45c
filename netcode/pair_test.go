package netcode_test

import (
	"bytes"
	"context"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/netsim"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m, goleak.IgnoreCurrent()) // importing kcp-go starts goroutines
}

var (
	serverAddress = netip.MustParseAddrPort("192.0.2.1:7347")
	clientAddress = netip.MustParseAddrPort("192.0.2.2:5000")
	otherAddress  = netip.MustParseAddrPort("192.0.2.3:6000")
	internet      = netsim.Link{Delay: 50 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.02}
	dreadful      = netsim.Link{Delay: 150 * time.Millisecond, Jitter: 80 * time.Millisecond, Loss: 0.15, Duplication: 0.05}
)

type end struct {
	*netcode.Conn
	endpoint   *netcode.Endpoint
	got        [2][][]byte
	stateBytes int
}

func (e *end) step() {
	e.endpoint.Poll()
	e.Receive(func(payload []byte, _ time.Time) bool { e.stateBytes += len(payload); return true })
	for stream := range e.got {
		for message, ok := e.NextMessage(netcode.Stream(stream)); ok; message, ok = e.NextMessage(netcode.Stream(stream)) {
			e.got[stream] = append(e.got[stream], bytes.Clone(message))
		}
	}
	e.Flush(time.Now())
}

type pair struct {
	*testing.T
	network        netsim.Network
	socket         *netsim.Socket
	link           *netsim.Shaped
	key            *keys.Key
	client, server end
}

// onVirtualTime runs a test with two endpoints that have not connected yet.
func onVirtualTime(t *testing.T, link netsim.Link, test func(p *pair)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		p := &pair{T: t}
		p.socket = p.network.Listen(clientAddress)
		p.link = netsim.Shape(p.socket, link, 7)
		p.open(p.network.Listen(serverAddress), p.link)
		test(p)
	})
}

func connected(t *testing.T, link netsim.Link, test func(p *pair)) {
	t.Helper()
	onVirtualTime(t, link, func(p *pair) {
		testkit.Must(p, p.connect(serverAddress, ""))
		p.run(time.Second)
		test(p)
	})
}

func (p *pair) open(server, client netcode.Socket) {
	var err error
	p.key, err = keys.NewKey()
	testkit.Must(p, err)
	p.server.endpoint = netcode.NewEndpoint(server, netcode.Config{Key: p.key})
	p.client.endpoint = netcode.NewEndpoint(client, netcode.Config{})
	p.Cleanup(p.server.endpoint.Close)
	p.Cleanup(p.client.endpoint.Close)
}

// connect dials, and plays a server that echoes each hello.
func (p *pair) connect(address netip.AddrPort, fingerprint string) error {
	ctx, cancel := context.WithTimeout(p.Context(), 30*time.Second)
	defer cancel()
	dialled := make(chan error)
	go func() {
		var err error
		p.client.Conn, _, err = p.client.endpoint.Dial(ctx, address, fingerprint, func(*netcode.Conn) ([]byte, error) { return []byte("hello"), nil })
		dialled <- err
	}()
	var greeting *netcode.Conn
	for {
		select {
		case err := <-dialled:
			p.server.Conn = greeting
			return err
		case greeting = <-p.server.endpoint.Accepted():
		case <-time.After(5 * time.Millisecond):
			if greeting != nil {
				greeting.Receive(nil)
				if hello, ok := greeting.NextMessage(netcode.Events); ok {
					greeting.LimitMessages(4 << 20)
					greeting.Send(netcode.Events, hello)
				}
				greeting.Flush(time.Now())
			}
		}
	}
}

func (p *pair) run(span time.Duration) { p.runUntil(span, func() bool { return false }) }

func (p *pair) runUntil(limit time.Duration, done func() bool) bool {
	for deadline := time.Now().Add(limit); time.Now().Before(deadline); {
		time.Sleep(15 * time.Millisecond)
		p.client.step()
		time.Sleep(15 * time.Millisecond)
		p.server.step()
		if done() {
			return true
		}
	}
	return false
}

// expectWorking passes a message each way.
func (p *pair) expectWorking() {
	p.Helper()
	p.client.got, p.server.got = [2][][]byte{}, [2][][]byte{}
	p.client.Send(netcode.Events, []byte("up"))
	p.server.Send(netcode.Events, []byte("down"))
	if !p.runUntil(10*time.Second, func() bool { return len(p.client.got[0]) > 0 && len(p.server.got[0]) > 0 }) {
		p.Fatalf("the link carries nothing; client: %v, server: %v", p.client.Err(), p.server.Err())
	}
}

// hungryStream takes whatever it is allowed.
type hungryStream struct{ allowed, filled, delivered, lost int }

func (*hungryStream) Wanted() int       { return 1 << 20 }
func (f *hungryStream) Allow(bytes int) { f.allowed = bytes }

func (f *hungryStream) Fill(_ uint64, room []byte) int {
	size := min(f.allowed, len(room))
	f.allowed -= size
	f.filled += min(size, 1)
	return size
}

func (f *hungryStream) Settle(_ uint64, delivered bool) {
	if delivered {
		f.delivered++
	} else {
		f.lost++
	}
}

// downKbps measures what the server sends over a span.
func (p *pair) downKbps(span time.Duration) float64 {
	_, before := p.link.Traffic()
	start := time.Now()
	p.run(span)
	_, after := p.link.Traffic()
	return float64(after.WireBytes-before.WireBytes) * 8 / 1000 / time.Since(start).Seconds()
}
