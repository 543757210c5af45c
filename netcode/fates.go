package netcode

import (
	"time"

	"github.com/battlesync/battlesync/netcode/internal/ack"
	"github.com/battlesync/battlesync/netcode/internal/kcpstream"
)

// contents is what a packet carried that depends on its fate.
type contents struct {
	segments             kcpstream.Flight
	state, ping, goodbye bool
}

// fates is a Conn as its sent packets see it.
type fates Conn

func (f *fates) Settle(number uint64, carried *contents, delivered bool) {
	carried.segments.Settle(delivered)
	if carried.state {
		f.state.Settle(number, delivered)
	}
	f.pingLost = f.pingLost || carried.ping && !delivered
	if carried.goodbye && delivered {
		(*Conn)(f).fail(ErrClosed)
	}
}

func (f *fates) Count(wireBytes int, delivered bool) {
	f.traffic.countFate(delivered)
	f.pacer.ObserveFate(wireBytes, delivered)
	f.repeats.ObserveFate(delivered)
}

func (c *Conn) receiveAck(body []byte, arrived time.Time) (wellFormed bool) {
	ack, ok := ack.Parse(body, c.sent.Next)
	if !ok {
		return false
	}
	sentAt, isNews := c.sent.Measure(&ack, arrived)
	if isNews {
		c.follower.unansweredSince = time.Time{}
		peerSent := c.clock.Unwrap(ack.PeerClockMicros, arrived)
		queued := c.clock.Observe(sentAt, peerSent-ack.Held, peerSent, arrived)
		c.pacer.ObserveDelay(queued)
	}
	c.sent.Apply(&ack)
	return true
}
