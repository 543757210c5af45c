package netcode

import (
	"sync"
	"time"

	"github.com/battlesync/battlesync/netcode/internal/envelope"
	"github.com/battlesync/battlesync/netcode/internal/udp"
)

type arrival struct {
	from    udp.Peer
	at      time.Time
	size    int
	payload [envelope.MaxDatagramBytes]byte
}

var arrivalPool = sync.Pool{New: func() any { return new(arrival) }}

// inbox is the one part of a Conn that the endpoint's reader touches.
type inbox struct {
	mu        sync.Mutex
	usual     udp.Peer
	waiting   []*arrival
	strangers int
	notify    func()
}

// put queues a copy of the datagram, unless its quota is used up.
func (b *inbox) put(datagram []byte, from udp.Peer, at time.Time) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.usual.Address().IsValid() && from != b.usual {
		if b.strangers == inboxStrangerQuota {
			return false
		}
		b.strangers++
	} else if len(b.waiting)-b.strangers == inboxQuota {
		return false
	}
	a := arrivalPool.Get().(*arrival)
	a.from, a.at, a.size = from, at, copy(a.payload[:], datagram)
	b.waiting = append(b.waiting, a)
	if len(b.waiting) == 1 && b.notify != nil {
		b.notify()
	}
	return true
}

// take returns what is waiting, and keeps spare for the next arrivals.
func (b *inbox) take(spare []*arrival) []*arrival {
	b.mu.Lock()
	defer b.mu.Unlock()
	taken := b.waiting
	b.waiting, b.strangers = spare[:0], 0
	return taken
}

func (b *inbox) expect(usual udp.Peer) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.usual = usual
}

// Notify has wake called whenever datagrams begin to wait for Receive. It runs
// on the endpoint's reader, so it must not block. An owner that polls passes nil.
func (c *Conn) Notify(wake func()) {
	c.inbox.mu.Lock()
	defer c.inbox.mu.Unlock()
	c.inbox.notify = wake
	if len(c.inbox.waiting) > 0 && wake != nil {
		wake()
	}
}
