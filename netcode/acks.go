package netcode

import (
	"math"
	"time"
)

// An ack frame is: the sender's clock in microseconds (4), the highest packet number
// received (4), how long ago that arrived in microseconds (4), and a bit for each
// packet before it, nearest first.
const (
	ackFixedBytes   = 12
	maxAckMaskBytes = 32
	// ackRepeats is how many successive acks report a packet, since acks get lost too.
	ackRepeats = 8
)

// ackWriter reports which of the peer's packets were received and used.
type ackWriter struct {
	used       replayWindow
	highestAt  time.Time
	unreported bool
	dueAt      time.Time // when an ack must go even alone; zero if none is owed
	reported   [ackRepeats]uint64
	written    int
}

func (w *ackWriter) record(number uint64, at time.Time, needsAck bool) {
	if number >= w.used.next {
		w.highestAt = at
	}
	w.used.add(number)
	w.unreported = true
	if needsAck && w.dueAt.IsZero() {
		w.dueAt = at.Add(maxAckDelay)
	}
}

func (w *ackWriter) due(now time.Time) bool { return !w.dueAt.IsZero() && !now.Before(w.dueAt) }

func (w *ackWriter) appendFrame(packet []byte, now time.Time, clock time.Duration) []byte {
	w.dueAt = time.Time{}
	if !w.unreported {
		return packet
	}
	w.unreported = false
	highest := w.used.next - 1
	oldest := &w.reported[w.written%ackRepeats]
	maskBytes := int(min((highest-*oldest+7)/8, maxAckMaskBytes))
	*oldest = highest
	w.written++

	packet = appendFrameHeader(packet, frameAck, ackFixedBytes+maskBytes)
	packet = le.AppendUint32(packet, uint32(clock.Microseconds()))
	packet = le.AppendUint32(packet, uint32(highest))
	packet = le.AppendUint32(packet, uint32(min(max(now.Sub(w.highestAt).Microseconds(), 0), math.MaxUint32)))
	for i := range uint64(maskBytes) {
		var mask byte
		for bit := range uint64(8) {
			if w.used.has(highest - 1 - i*8 - bit) {
				mask |= 1 << bit
			}
		}
		packet = append(packet, mask)
	}
	return packet
}

func (c *Conn) receiveAck(body []byte, arrived time.Time) bool {
	if len(body) < ackFixedBytes {
		return false
	}
	highest := expand(le.Uint32(body[4:]), c.sent.next)
	if highest >= c.sent.next {
		return false
	}
	peerSent := c.clock.unwrap(le.Uint32(body), arrived)
	held := time.Duration(le.Uint32(body[8:])) * time.Microsecond
	if p := c.sent.find(highest); p != nil && !p.acked {
		c.rtt.observe(max(arrived.Sub(p.at)-held, 0))
		queued := c.clock.observe(p.at, peerSent-held, peerSent, arrived)
		c.pacer.observeDelay(queued)
		if p.at.After(c.sent.newestAckedAt) {
			c.sent.newestAckedAt = p.at
		}
	}
	mask := body[ackFixedBytes:]
	for number := c.sent.first; number <= highest; number++ {
		back := highest - number - 1
		if number == highest || back < uint64(len(mask))*8 && mask[back/8]>>(back%8)&1 != 0 {
			c.settle(number, true)
		}
	}
	return true
}
