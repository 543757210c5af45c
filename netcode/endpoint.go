package netcode

import (
	"cmp"
	"encoding/binary"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode/internal/envelope"
	"github.com/battlesync/battlesync/netcode/internal/handshake"
	"github.com/battlesync/battlesync/netcode/internal/pacing"
	"github.com/battlesync/battlesync/netcode/internal/udp"
)

// Config sets up an Endpoint.
type Config struct {
	// Key makes the endpoint accept connections instead of dialling.
	Key *keys.Key
	// Timeout is the silence that closes a link. Zero means DefaultTimeout.
	Timeout time.Duration
	// UploadKbps caps what all accepted connections send together, bursts included. Zero means no cap.
	UploadKbps int
}

// Endpoint owns a socket, and routes its datagrams to connections and handshakes.
// Its methods are safe for concurrent use.
type Endpoint struct {
	writer        udp.Writer
	dialler       *handshake.Dialler
	acceptor      *handshake.Acceptor // nil if the endpoint only dials, as are the next three
	resetter      *resetter
	uplink        *pacing.Uplink
	key           *keys.Key
	channels      channels
	timeout       time.Duration
	drops         envelope.Drops
	receivedBytes atomic.Uint64
	isStopping    atomic.Bool
	accepted      chan *Conn
	closed        chan struct{}
	close         sync.Once
	workers       sync.WaitGroup

	mu      sync.RWMutex
	inboxes map[uint32]*inbox
}

// NewEndpoint takes over the socket and starts reading it.
func NewEndpoint(socket Socket, config Config) *Endpoint {
	e := &Endpoint{timeout: cmp.Or(config.Timeout, DefaultTimeout), accepted: make(chan *Conn), closed: make(chan struct{}), inboxes: map[uint32]*inbox{}}
	e.writer.Drops, e.dialler = &e.drops, handshake.NewDialler(&e.writer, e.closed)
	if config.Key == nil {
		e.writer.Port = udp.OpenPort(socket, &e.drops)
	} else {
		e.writer.Port, e.acceptor, e.uplink = udp.OpenServerPort(socket, &e.drops), handshake.NewAcceptor(&e.writer, config.Key), pacing.NewUplink(config.UploadKbps)
		e.resetter, e.key, e.channels.open = newResetter(config.Key), config.Key, map[udp.Via]channel{}
		e.workers.Go(e.accept)
	}
	e.workers.Go(func() { e.writer.Port.Read(e.dispatch) })
	return e
}

// Accepted yields connections whose keys are agreed. The peer's first message is its hello.
func (e *Endpoint) Accepted() <-chan *Conn { return e.accepted }

func (e *Endpoint) accept() {
	for session := range e.acceptor.Sessions(e.closed) {
		conn := newConn(e, session)
		conn.accepted, conn.awaitingHello = true, true
		conn.inbox.expect(session.Peer)
		for i := range conn.streams {
			conn.streams[i].LimitForHello(maxHelloBytes)
		}
		if err := e.register(conn); err != nil {
			continue // the dialler's next try draws another ID
		}
		e.acceptor.Confirm(session)
		select {
		case e.accepted <- conn:
		case <-e.closed:
		}
	}
}

// StopAccepting leaves handshakes unanswered, so that their diallers keep trying until a successor answers.
func (e *Endpoint) StopAccepting() { e.isStopping.Store(true) }

// Close closes the socket, without a goodbye, and waits for the endpoint's goroutines.
func (e *Endpoint) Close() {
	e.close.Do(func() {
		close(e.closed)
		e.writer.Port.Close()
	})
	e.workers.Wait()
}

// Poll queues what has arrived at its connections. Owners that work in ticks call it
// first, and while traffic is light the reader then sleeps instead of waking for each datagram.
func (e *Endpoint) Poll() { e.writer.Port.Poll(e.dispatch) }

// StopPolling says that an owner has called Poll for the last time for now.
func (e *Endpoint) StopPolling() { e.writer.Port.StopPolling() }

// SleepUntil is time.Sleep for an owner that works in ticks, in the way that is cheapest on the platform.
func (e *Endpoint) SleepUntil(until time.Time) {
	e.writer.Port.SleepUntil(until)
	time.Sleep(time.Until(until))
}

func (e *Endpoint) dispatch(datagram []byte, from udp.Peer, at time.Time) {
	e.receivedBytes.Add(uint64(len(datagram) + envelope.HeaderBytes))
	if len(datagram) > envelope.MaxDatagramBytes {
		e.drops.Count(envelope.DropOversized)
		return
	}
	switch {
	case e.acceptor == nil || len(datagram) < handshake.PrefixBytes:
		e.dispatchOwn(datagram, from, at)
	case datagram[0] == envelope.TypeRelayed:
		e.unwrap(datagram, from, at)
	case datagram[0] == envelope.TypeIntroduction:
		e.takeIntroduction(datagram, from, at)
	default:
		e.dispatchOwn(datagram, from, at)
	}
}

func (e *Endpoint) dispatchOwn(datagram []byte, from udp.Peer, at time.Time) {
	if len(datagram) < handshake.PrefixBytes {
		e.drops.Count(envelope.DropMalformed)
		return
	}
	switch kind := datagram[0]; {
	case kind == envelope.TypeSealed && len(datagram) >= envelope.SealedHeaderBytes+envelope.TagBytes,
		kind == envelope.TypeReset && len(datagram) == resetBytes && e.acceptor == nil:
		e.routeSealed(datagram, from, at)
	case (kind == envelope.TypeProbe || kind == envelope.TypeInit) && e.isStopping.Load():
	case kind == envelope.TypeProbe && e.acceptor != nil:
		e.acceptor.AnswerProbe(datagram, from)
	case kind == envelope.TypeInit && e.acceptor != nil:
		e.acceptor.QueueInit(datagram, from)
	case kind == envelope.TypeCookie, kind == envelope.TypeResponse, kind == envelope.TypeWrongVersion, kind == envelope.TypeChallenge, kind == envelope.TypeAnswer:
		e.dialler.TakeReply(datagram)
	case kind == envelope.TypePunch: // it has done its work on the way
	default:
		e.drops.Count(envelope.DropMalformed)
	}
}

func (e *Endpoint) routeSealed(datagram []byte, from udp.Peer, at time.Time) {
	id := binary.LittleEndian.Uint32(datagram[1:])
	e.mu.RLock()
	box := e.inboxes[id]
	e.mu.RUnlock()
	if box == nil {
		e.drops.Count(envelope.DropUnknownConnection)
		e.answerStranger(id, from)
	} else if !box.put(datagram, from, at) {
		e.drops.Count(envelope.DropOverQuota)
	}
}

var errIDTaken = errors.New("the connection's ID is taken")

// register starts routing to a connection.
func (e *Endpoint) register(c *Conn) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.inboxes[c.id] != nil {
		return errIDTaken
	}
	e.inboxes[c.id] = &c.inbox
	return nil
}

func (e *Endpoint) unregister(c *Conn) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.inboxes, c.id)
}
