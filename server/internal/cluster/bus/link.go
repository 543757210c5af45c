// Package bus is all that lobby nodes and battle nodes say to each other through NATS. docs/cluster.md lists the subjects.
package bus

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"
)

const (
	// Beat is how often a node writes its entry.
	Beat = time.Second
	// requestPatience is how long a node has to answer, and storePatience how long JetStream has.
	requestPatience, storePatience = time.Second, 2 * time.Second
	reconnectWait                  = 500 * time.Millisecond
)

// Link is a connection to NATS that mends itself. It is safe for concurrent use.
type Link struct {
	url     string
	options []nats.Option
	log     zerolog.Logger
	// complaints and refusals are for what may recur every second.
	complaints, refusals zerolog.Logger

	line atomic.Pointer[line]
	// connected spares callers the library's lock, which it holds while it dials and while a write is stuck.
	connected   atomic.Bool
	connections atomic.Uint64

	// dialling guards the next two, and is held while the line is replaced.
	dialling sync.Mutex
	handlers map[string]nats.MsgHandler // by subject
	closed   bool

	mu     sync.Mutex
	bucket jetstream.KeyValue // nil until it is known to be there
}

// line lasts through reconnections, until NATS sends an error that the library does not know.
type line struct {
	conn    *nats.Conn
	streams jetstream.JetStream
}

// Connect fails if NATS turns it down. If NATS does not answer, it keeps trying in the background.
func Connect(access Access, name string, log zerolog.Logger) (*Link, error) {
	options, err := access.options()
	if err == nil {
		err = probe(access.URL, options, log)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use NATS: %w", err)
	}
	l := &Link{
		url: access.URL, log: log, handlers: map[string]nats.MsgHandler{},
		complaints: log.Sample(&zerolog.BurstSampler{Burst: 3, Period: time.Minute}),
		refusals:   log.Sample(&zerolog.BurstSampler{Burst: 1, Period: time.Minute}),
	}
	l.options = slices.Concat(options, []nats.Option{
		nats.Name(name), nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(), nats.NoCallbacksAfterClientClose(),
		nats.ReconnectWait(reconnectWait), nats.ReconnectJitter(reconnectWait/5, reconnectWait/2), nats.PingInterval(2 * time.Second),
		nats.ReconnectBufSize(-1), // whatever is lost is said again, and nothing must come late
		// A stuck write holds up the pings that would find it out.
		nats.FlusherTimeout(storePatience), nats.ReconnectOnFlusherError(),
		nats.ConnectHandler(l.onConnect), nats.ReconnectHandler(l.onConnect), nats.DisconnectErrHandler(l.onDisconnect),
		nats.ReconnectErrHandler(l.onFailedAttempt), nats.ClosedHandler(l.onClosed),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { l.complain(err, "NATS reports an error") }),
	})
	if err := l.dial(); err != nil {
		return nil, fmt.Errorf("cannot use NATS: %w", err)
	}
	return l, nil
}

// dial starts a line with all of the subscriptions. It does not need NATS to be there.
func (l *Link) dial() error {
	l.dialling.Lock()
	defer l.dialling.Unlock()
	if l.closed {
		return nil
	}
	conn, err := nats.Connect(l.url, l.options...)
	if err != nil {
		return err
	}
	streams, err := jetstream.New(conn)
	for subject, handler := range l.handlers {
		if err == nil {
			_, err = conn.Subscribe(subject, handler)
		}
	}
	if err != nil {
		conn.Close()
		return err
	}
	l.line.Store(&line{conn, streams})
	return nil
}

func (l *Link) onConnect(conn *nats.Conn) {
	l.dialling.Lock() // the first call may come before the line is in place
	defer l.dialling.Unlock()
	l.connections.Add(1)
	l.connected.Store(!l.closed)
	l.log.Info().Str("nats", conn.ConnectedAddr()).Msg("connected to NATS")
}

func (l *Link) onDisconnect(_ *nats.Conn, err error) {
	l.connected.Store(false)
	l.complain(err, "NATS is away; running battles go on")
}

// onFailedAttempt is all that tells of a wrong password or certificate, if NATS was away when the node started.
func (l *Link) onFailedAttempt(_ *nats.Conn, err error) {
	if !isUnreachable(err) {
		l.refusals.Error().Err(err).Msg("NATS turns this node down; it keeps trying")
	}
}

func (l *Link) onClosed(conn *nats.Conn) {
	l.connected.Store(false)
	for err := conn.LastError(); ; {
		l.refusals.Error().Err(err).Msg("NATS has closed the connection; this node keeps trying")
		time.Sleep(reconnectWait)
		if err = l.dial(); err == nil {
			return
		}
	}
}

func (l *Link) complain(err error, message string) { l.complaints.Warn().Err(err).Msg(message) }

// Close ends every subscription.
func (l *Link) Close() {
	l.dialling.Lock()
	defer l.dialling.Unlock()
	l.closed = true
	l.connected.Store(false)
	l.line.Load().conn.Close()
}

// Connected reports whether NATS is there, as far as the connection can tell. It never waits.
func (l *Link) Connected() bool { return l.connected.Load() }

func (l *Link) streams() jetstream.JetStream { return l.line.Load().streams }

func (l *Link) request(subject string, question, answer any) error {
	if !l.Connected() {
		return nats.ErrConnectionReconnecting
	}
	data, err := json.Marshal(question)
	if err != nil {
		return err
	}
	reply, err := l.line.Load().conn.Request(subject, data, requestPatience)
	if err != nil {
		return err
	}
	return json.Unmarshal(reply.Data, answer)
}

// answer calls handle for one request at a time on each line.
func answer[Question, Answer any](l *Link, subject string, handle func(*Question) Answer) error {
	l.dialling.Lock()
	defer l.dialling.Unlock()
	l.handlers[subject] = func(message *nats.Msg) {
		var question Question
		err := json.Unmarshal(message.Data, &question)
		if err == nil {
			data, _ := json.Marshal(handle(&question)) // plain fields
			err = message.Respond(data)
		}
		if err != nil {
			l.complain(err, "a request through NATS went unanswered")
		}
	}
	_, err := l.line.Load().conn.Subscribe(subject, l.handlers[subject])
	return err
}

// keepTrying runs work again after each failure, until ctx ends.
func (l *Link) keepTrying(ctx context.Context, failure string, work func() error) {
	for ctx.Err() == nil {
		if l.Connected() {
			if err := work(); err != nil && ctx.Err() == nil && l.Connected() {
				l.complain(err, failure)
			}
		}
		select {
		case <-ctx.Done():
		case <-time.After(reconnectWait / 2):
		}
	}
}
