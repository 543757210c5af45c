package netcode

import (
	"bytes"
	"cmp"
	"sync"
	"sync/atomic"
	"time"
)

// Config sets up an Endpoint.
type Config struct {
	// Key makes the endpoint accept connections instead of dialling.
	Key *Key
	// Timeout is the silence that closes a link. Zero means DefaultTimeout.
	Timeout time.Duration
	// UploadKbps caps what all accepted connections send together, bursts included. Zero means no cap.
	UploadKbps int
}

// Endpoint owns a socket, and routes its datagrams to connections and handshakes.
// Its methods are safe for concurrent use.
type Endpoint struct {
	socket                   Socket
	batch                    batchSocket   // replaces socket where the platform has one
	wildcard                 controlSocket // socket, if it tells at which of its addresses each datagram came
	polling                  polling
	uplink                   *uplink // nil if the endpoint only dials
	timeout                  time.Duration
	acceptor                 *acceptor // nil if the endpoint only dials
	drops                    dropCounters
	sentBytes, receivedBytes atomic.Uint64
	closed                   chan struct{}
	close                    sync.Once
	workers                  sync.WaitGroup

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
		e.wildcard, e.uplink = learnDestinations(socket), newUplink(config.UploadKbps)
		e.acceptor, e.batch, e.polling.alarm = newAcceptor(e, config.Key), accelerate(socket), time.NewTimer(readerNap)
		e.workers.Go(e.acceptor.run)
	}
	if e.batch != nil {
		e.workers.Go(e.readBatches)
	} else {
		e.workers.Go(e.readSingly)
	}
	return e
}

// Accepted yields connections whose keys are agreed. The peer's first message is its hello.
// The endpoint must have a Key.
func (e *Endpoint) Accepted() <-chan *Conn { return e.acceptor.accepted }

// Close closes the socket, without a goodbye, and waits for the endpoint's goroutines.
func (e *Endpoint) Close() {
	e.close.Do(func() {
		close(e.closed)
		if e.batch != nil {
			e.batch.close()
			return
		}
		_ = e.socket.Close() // nothing is buffered, so nothing can be lost
	})
	e.workers.Wait()
}

func (e *Endpoint) dispatch(datagram []byte, from route, at time.Time) {
	e.receivedBytes.Add(uint64(len(datagram) + HeaderBytes))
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
		e.routeSealed(datagram, from, at)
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

func (e *Endpoint) routeSealed(datagram []byte, from route, at time.Time) {
	e.mu.RLock()
	box := e.inboxes[le.Uint32(datagram[1:])]
	e.mu.RUnlock()
	if box == nil {
		e.drops.count(dropUnknownConnection)
	} else if !box.put(datagram, from, at) {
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
