package netcode

import (
	"bytes"
	"encoding/binary"
	"time"

	"github.com/battlesync/battlesync/netcode/internal/envelope"
)

// Receive opens the datagrams that have arrived. Reliable data then waits for
// NextMessage; each unreliable payload goes to onState, which may not keep it. If onState
// is nil or returns false, the sender is led to believe that the packet was lost.
func (c *Conn) Receive(onState func(payload []byte, arrived time.Time) bool) {
	arrivals := c.inbox.take(c.spare)
	for _, a := range arrivals {
		if c.err == nil {
			c.receiveDatagram(a, onState)
		}
		arrivalPool.Put(a)
	}
	clear(arrivals)
	c.spare = arrivals
}

func (c *Conn) receiveDatagram(a *arrival, onState func([]byte, time.Time) bool) {
	datagram := a.payload[:a.size]
	if datagram[0] == envelope.TypeReset {
		c.receiveReset(datagram)
		return
	}
	number := envelope.Expand(binary.LittleEndian.Uint32(datagram[5:]), c.seen.Next)
	if !c.seen.Fresh(number) {
		c.endpoint.drops.Count(envelope.DropReplayed)
		return
	}
	frames, ok := c.open.Open(datagram, number)
	if !ok {
		c.endpoint.drops.Count(envelope.DropForged)
		return
	}
	newest := number >= c.seen.Next
	c.seen.Add(number)
	c.traffic.countReceived(a.size)
	c.lastHeard = a.at

	needsAck, usable := false, true
	for len(frames) > 0 && frames[0] != envelope.FramePadding {
		kind, body, rest, ok := envelope.CutFrame(frames)
		if ok && kind == envelope.FrameState {
			taken := onState != nil && onState(body, a.at)
			usable = usable && taken
		} else if ok {
			ok = c.receiveFrame(kind, body, a)
		}
		if !ok {
			c.endpoint.drops.Count(envelope.DropMalformed)
			return
		}
		needsAck = needsAck || kind != envelope.FrameAck
		frames = rest
	}
	if usable || c.err != nil {
		c.acks.Record(number, a.at, needsAck)
	}
	if c.accepted && newest && a.from != c.peer {
		c.challengePath(a)
	}
}

func (c *Conn) receiveFrame(kind byte, body []byte, a *arrival) (wellFormed bool) {
	switch kind {
	case envelope.FrameAck:
		return c.receiveAck(body, a.at)
	case envelope.FramePing:
		c.acks.DueAt = a.at
	case envelope.FrameEvents:
		return c.streams[Events].Input(body)
	case envelope.FrameRepeat:
		return c.streams[Events].InputRepeat(body)
	case envelope.FrameBulk:
		return c.streams[Bulk].Input(body)
	case envelope.FrameUnreliable:
		if len(body) > 0 && !c.awaitingHello {
			c.unreliableIn.push(body)
		}
	case envelope.FrameGoodbye:
		c.fail(&GoodbyeError{Reason: bytes.Clone(body)})
	case envelope.FramePathChallenge, envelope.FramePathResponse:
		return c.receivePathFrame(kind, body, a.from)
	}
	return true
}
