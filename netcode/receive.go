package netcode

import (
	"bytes"
	"time"
)

// Receive opens the datagrams that have arrived. Reliable data then waits for
// NextMessage; each unreliable payload goes to onFeed, which may not keep it. If onFeed
// is nil or returns false, the sender is led to believe that the packet was lost.
func (c *Conn) Receive(onFeed func(payload []byte, arrived time.Time) bool) {
	arrivals := c.inbox.take(c.spare)
	for _, a := range arrivals {
		if c.err == nil {
			c.receiveDatagram(a, onFeed)
		}
		arrivalPool.Put(a)
	}
	clear(arrivals)
	c.spare = arrivals
}

func (c *Conn) receiveDatagram(a *arrival, onFeed func([]byte, time.Time) bool) {
	datagram := a.payload[:a.size]
	number := expand(le.Uint32(datagram[5:]), c.seen.next)
	if !c.seen.fresh(number) {
		c.endpoint.drops.count(dropReplayed)
		return
	}
	frames, ok := c.open.open(datagram, number)
	if !ok {
		c.endpoint.drops.count(dropForged)
		return
	}
	newest := number >= c.seen.next
	c.seen.add(number)
	c.traffic.countReceived(a.size)
	c.lastHeard = a.at

	needsAck, usable := false, true
	for len(frames) > 0 && frames[0] != framePadding {
		kind, body, rest, ok := cutFrame(frames)
		if ok && kind == frameFeed {
			usable = onFeed != nil && onFeed(body, a.at) && usable
		} else if !ok || !c.receiveFrame(kind, body, a) {
			c.endpoint.drops.count(dropMalformed)
			return
		}
		needsAck = needsAck || kind != frameAck
		frames = rest
	}
	if usable || c.err != nil {
		c.acks.record(number, a.at, needsAck)
	}
	if c.accepted && newest && a.from != c.route {
		c.challengePath(a)
	}
}

func (c *Conn) receiveFrame(kind byte, body []byte, a *arrival) (wellFormed bool) {
	switch kind {
	case frameAck:
		return c.receiveAck(body, a.at)
	case framePing:
		c.acks.dueAt = a.at
	case frameEvents:
		return c.streams[Events].input(body)
	case frameRepeat:
		return c.streams[Events].inputRepeat(body)
	case frameBulk:
		return c.streams[Bulk].input(body)
	case frameNote:
		if len(body) > 0 && !c.awaitingHello {
			c.notesIn.push(body)
		}
	case frameGoodbye:
		c.fail(&GoodbyeError{Reason: bytes.Clone(body)})
	case framePathChallenge, framePathResponse:
		return c.receivePathFrame(kind, body, a.from)
	}
	return true
}
