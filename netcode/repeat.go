package netcode

import (
	"time"

	"github.com/xtaci/kcp-go/v5"
)

// One lost packet would hold up the ordered stream of events for a round trip. So on a path that
// loses packets, each segment of events goes again in the next flush, before its fate is known.
//
// A repeat frame is the segment's sequence number (4) and its data.
const (
	sequenceBytes = 4
	// lossMemoryPackets is about how many packets the recent loss is taken over.
	lossMemoryPackets = 256
	// Above repeatFromLoss a segment is repeated once, and above twiceFromLoss twice. One loss keeps
	// the first on for about 500 packets. A new connection starts as if it had just had one.
	repeatFromLoss, twiceFromLoss = 0.0005, 0.06
	// Repeats take at most 1/repeatShareDivisor of a flush. What does not fit is not repeated.
	repeatShareDivisor = 5
	// repeatAfter keeps a repeat out of the burst that may have taken its segment.
	repeatAfter = 8 * time.Millisecond
	// maxRepeats is more segments than a few flushes of events have.
	maxRepeats = 16
)

type repeat struct {
	body   []byte
	packet uint64 // the first that had the segment
	sentAt time.Time
	left   int
}

// repeater holds the segments that are to be repeated, oldest first.
type repeater struct {
	waiting    []repeat
	spare      [][]byte
	recentLoss float64
}

func (r *repeater) observeFate(delivered bool) {
	r.recentLoss -= r.recentLoss / lossMemoryPackets
	if !delivered {
		r.recentLoss += 1.0 / lossMemoryPackets
	}
}

// planRepeats follows the sending of a segment of events. Only a connection that works in ticks is in such a hurry.
func (c *Conn) planRepeats(sent *segment, now time.Time) {
	r := &c.repeats
	if c.rtt.tick == 0 || r.recentLoss < repeatFromLoss || len(r.waiting) == maxRepeats {
		return
	}
	next := repeat{packet: c.sent.next, sentAt: now, left: 1}
	if r.recentLoss > twiceFromLoss {
		next.left = 2
	}
	if last := len(r.spare) - 1; last >= 0 {
		next.body, r.spare = r.spare[last], r.spare[:last]
	}
	next.body = append(le.AppendUint32(next.body[:0], sent.sequence()), sent.bytes()[kcpHeaderBytes:]...)
	r.waiting = append(r.waiting, next)
}

// flushRepeats sends those that are due and fit, and returns the bytes that they took.
func (c *Conn) flushRepeats(now time.Time, allowedBytes int) (sentBytes int) {
	r := &c.repeats
	kept := r.waiting[:0]
	for _, next := range r.waiting {
		first, size := c.sent.find(next.packet), frameHeaderBytes+len(next.body)
		switch {
		case now.Sub(next.sentAt) < repeatAfter:
		case first == nil || first.settled || sentBytes+size > allowedBytes:
			next.left = 0
		default:
			c.addFrame(now, frameRepeat, next.body)
			next.left, next.sentAt, sentBytes = next.left-1, now, sentBytes+size
		}
		if next.left > 0 {
			kept = append(kept, next)
		} else {
			r.spare = append(r.spare, next.body)
		}
	}
	r.waiting = kept
	return sentBytes
}

// inputRepeat gives KCP the segment, unless it has had it. The rest of its header is that of the latest that came.
func (s *stream) inputRepeat(body []byte) (wellFormed bool) {
	data := body[min(sequenceBytes, len(body)):]
	if len(data) == 0 || len(data) > maxPieceBytes {
		return false
	}
	sequence := le.Uint32(body)
	if s.kcp == nil || !s.received.fresh(expand(sequence, s.received.next)) {
		return true
	}
	var whole [maxSegmentBytes]byte
	copy(whole[:], s.lastHeader[:])
	whole[kcpCommandAt] = kcp.IKCP_CMD_PUSH
	le.PutUint32(whole[kcpSequenceAt:], sequence)
	le.PutUint32(whole[kcpLengthAt:], uint32(len(data)))
	return s.input(whole[:kcpHeaderBytes+copy(whole[kcpHeaderBytes:], data)])
}
