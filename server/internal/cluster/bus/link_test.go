package bus

import (
	"context"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/scene"
	"github.com/battlesync/battlesync/server/internal/stats"
)

const patience = time.Minute

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatal("waited in vain for", what)
		}
	}
}

func startNATS(t *testing.T, options *natsserver.Options) (address string) {
	options.Host, options.Port, options.JetStream, options.StoreDir, options.NoSigs = "127.0.0.1", natsserver.RANDOM_PORT, true, t.TempDir(), true
	server, err := natsserver.NewServer(options)
	testkit.Must(t, err)
	server.Start()
	t.Cleanup(func() { server.Shutdown(); server.WaitForShutdown() })
	if !server.ReadyForConnections(patience) {
		t.Fatal("NATS did not start")
	}
	return server.Addr().String()
}

// proxy hangs up until it is told how to serve.
type proxy struct {
	address string
	serve   atomic.Pointer[func(net.Conn)]
	latest  atomic.Pointer[net.Conn]
}

func newProxy(t *testing.T) *proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	p := &proxy{address: listener.Addr().String()}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			p.latest.Store(new(near))
			go func() {
				if serve := p.serve.Load(); serve != nil {
					(*serve)(near)
				}
				_ = near.(*net.TCPConn).SetLinger(0)
				_ = near.Close()
			}()
		}
	}()
	return p
}

func (p *proxy) passTo(address string) {
	p.serve.Store(new(func(near net.Conn) {
		if far, err := net.Dial("tcp", address); err == nil {
			go func() { _, _ = io.Copy(far, near); _ = far.Close() }()
			_, _ = io.Copy(near, far)
		}
	}))
}

type logText struct {
	sync.Mutex
	text string
}

func (l *logText) Write(line []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	l.text += string(line)
	return len(line), nil
}

func (l *logText) has(words string) bool {
	l.Lock()
	defer l.Unlock()
	return strings.Contains(l.text, words)
}

func connect(t *testing.T, address string) (*Link, *logText) {
	log := new(logText)
	l, err := Connect(Access{URL: address}, t.Name(), zerolog.New(log))
	testkit.Must(t, err)
	t.Cleanup(l.Close)
	return l, log
}

func TestALinkOutlastsAnErrorThatTheLibraryTakesForFinal(t *testing.T) {
	p := newProxy(t)
	p.passTo(startNATS(t, &natsserver.Options{}))
	l, log := connect(t, p.address)
	testkit.Must(t, l.TakePlans("node", func(*Plan) Verdict { return Verdict{Refusal: "heard"} }))
	works := func() bool {
		verdict, _ := l.Send("node", &Plan{})
		l.Register(t.Context(), &Node{ID: "node"})
		return verdict.Refusal == "heard" && l.put(t.Context(), "key", nil) == nil
	}
	await(t, "the link", works)
	_, err := io.WriteString(*p.latest.Load(), "-ERR 'Maximum Payload Violation'\r\n")
	testkit.Must(t, err)
	await(t, "the log", func() bool { return log.has("Maximum Payload Violation") })
	await(t, "the link to mend", works)
}

// gatedDialer holds each dial until its gate opens.
type gatedDialer struct{ dialling, gate chan struct{} }

func (d gatedDialer) Dial(string, string) (net.Conn, error) {
	select {
	case d.dialling <- struct{}{}:
		<-d.gate
	case <-d.gate:
	}
	return nil, io.EOF
}

func TestNobodyWaitsForADialThatGetsNoAnswer(t *testing.T) {
	dialer := gatedDialer{make(chan struct{}), make(chan struct{})}
	p := newProxy(t)
	l, _ := connect(t, p.address)
	defer close(dialer.gate)
	l.line.Load().conn.Close()
	l.options = append(l.options, nats.SetCustomDialer(dialer))
	go func() { <-dialer.dialling; dialer.gate <- struct{}{} }() // the first dial is the caller's own
	testkit.Must(t, l.dial())
	<-dialer.dialling

	var returned atomic.Bool
	go func() {
		_, err := l.Send("node", &Plan{})
		returned.Store(err != nil && l.Publish(&Outcome{}) != nil && !l.Connected())
	}()
	await(t, "the calls to fail", returned.Load)
}

func TestARefusalIsLoggedWhenNATSComesLate(t *testing.T) {
	p := newProxy(t)
	_, log := connect(t, p.address)
	p.passTo(startNATS(t, &natsserver.Options{Authorization: "sesame"}))
	await(t, "the log", func() bool { return log.has("Authorization Violation") })
}

func TestAnEntryTooLargeForNATSGoesWithoutItsReadings(t *testing.T) {
	l, _ := connect(t, startNATS(t, &natsserver.Options{MaxPayload: 8 << 10}))
	links := map[wire.ClientID]stats.Reading{}
	for id := range wire.ClientID(500) {
		links[id] = stats.Reading{}
	}
	var seats atomic.Int64
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go l.Watch(ctx, "lobby", func(s Sighting) {
		if s.Node != nil {
			seats.Store(int64(s.Node.Scenes["key"].Seats))
		}
	})
	await(t, "the entry", func() bool {
		l.Register(ctx, &Node{ID: "node", Scenes: map[string]Scene{"key": {Report: scene.Report{Links: links}, Seats: len(links)}}})
		return seats.Load() == int64(len(links))
	})
}
