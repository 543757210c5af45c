package netcode

import (
	"bytes"
	"cmp"
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"
)

// Config sets up an Endpoint.
type Config struct {
	// Key makes the endpoint accept connections. Without one it only dials.
	Key *Key
	// Timeout is the silence that closes a link. Zero means DefaultTimeout.
	Timeout time.Duration
}

// Endpoint owns a socket, and routes its datagrams to connections and handshakes.
// Its methods are safe for concurrent use.
type Endpoint struct {
	socket   Socket
	timeout  time.Duration
	acceptor *acceptor // nil if the endpoint only dials
	drops    dropCounters
	closed   chan struct{}
	close    sync.Once
	workers  sync.WaitGroup

	mu      sync.RWMutex
	inboxes map[uint32]*inbox
	dials   map[attemptID]chan<- []byte
}

// NewEndpoint takes over the socket and starts reading it.
func NewEndpoint(socket Socket, config Config) *Endpoint {
	e := &Endpoint{
		socket:  socket,
		timeout: cmp.Or(config.Timeout, DefaultTimeout),
		closed:  make(chan struct{}),
		inboxes: map[uint32]*inbox{},
		dials:   map[attemptID]chan<- []byte{},
	}
	if config.Key != nil {
		e.acceptor = newAcceptor(e, config.Key)
		e.workers.Go(e.acceptor.run)
	}
	e.workers.Go(e.read)
	return e
}

// Accepted yields connections whose keys are agreed. The peer's first message is its hello.
// The endpoint must have a Key.
func (e *Endpoint) Accepted() <-chan *Conn { return e.acceptor.accepted }

// Close closes the socket, without a goodbye, and waits for the endpoint's goroutines.
func (e *Endpoint) Close() {
	e.close.Do(func() {
		close(e.closed)
		_ = e.socket.Close() // nothing is buffered, so nothing can be lost
	})
	e.workers.Wait()
}

// read never blocks on anything but the socket.
func (e *Endpoint) read() {
	const errorsBeforePause = 1000
	buffer := make([]byte, MaxDatagramBytes+1)
	failures := 0
	for {
		size, from, err := e.socket.ReadFromUDPAddrPort(buffer)
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			// Windows reports other datagrams' fates here. None of them ends the socket.
			e.drops.count(dropSocketError)
			if failures++; failures%errorsBeforePause == 0 {
				time.Sleep(time.Millisecond)
			}
		default:
			failures = 0
			e.route(buffer[:size], canonical(from))
		}
	}
}

func (e *Endpoint) route(datagram []byte, from netip.AddrPort) {
	if len(datagram) > MaxDatagramBytes {
		e.drops.count(dropOversized)
		return
	}
	if len(datagram) < handshakeHeaderBytes {
		e.drops.count(dropMalformed)
		return
	}
	switch kind := datagram[0]; {
	case kind == typeSealed && len(datagram) >= sealedHeaderBytes+tagBytes:
		e.routeSealed(datagram, from)
	case kind == typeProbe && e.acceptor != nil:
		e.acceptor.answerProbe(datagram, from)
	case kind == typeInit && e.acceptor != nil:
		e.acceptor.queueInit(datagram, from)
	case kind == typeCookie || kind == typeResponse || kind == typeWrongVersion:
		e.routeReply(datagram)
	default:
		e.drops.count(dropMalformed)
	}
}

func (e *Endpoint) routeSealed(datagram []byte, from netip.AddrPort) {
	e.mu.RLock()
	box := e.inboxes[le.Uint32(datagram[1:])]
	e.mu.RUnlock()
	if box == nil {
		e.drops.count(dropUnknownConnection)
	} else if !box.put(datagram, from, time.Now()) {
		e.drops.count(dropOverQuota)
	}
}

func (e *Endpoint) routeReply(datagram []byte) {
	e.mu.RLock()
	replies := e.dials[attemptOf(datagram)]
	e.mu.RUnlock()
	select {
	case replies <- bytes.Clone(datagram):
	default:
		e.drops.count(dropUnknownConnection)
	}
}

// register starts routing to a connection. It fails if the ID is taken.
func (e *Endpoint) register(c *Conn) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.inboxes[c.id] != nil {
		return false
	}
	e.inboxes[c.id] = &c.inbox
	return true
}

func (e *Endpoint) unregister(c *Conn) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.inboxes, c.id)
}

// write treats a failure as loss, which every sender has to survive anyway.
func (e *Endpoint) write(datagram []byte, to netip.AddrPort) {
	if _, err := e.socket.WriteToUDPAddrPort(datagram, to); err != nil {
		e.drops.count(dropSocketError)
	}
}
