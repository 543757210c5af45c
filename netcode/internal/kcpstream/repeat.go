package kcpstream

import (
	"encoding/binary"
	"time"

	"github.com/xtaci/kcp-go/v5"

	"github.com/battlesync/battlesync/netcode/internal/envelope"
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
	first  uint64 // the packet that first had the segment
	sentAt time.Time
	left   int
}

// Repeater holds the segments that are to be repeated, oldest first.
type Repeater struct {
	waiting    []repeat
	spare      [][]byte
	recentLoss float64
}

func NewRepeater() Repeater { return Repeater{recentLoss: 1.0 / lossMemoryPackets} }

func (r *Repeater) IsIdle() bool { return len(r.waiting) == 0 }

func (r *Repeater) ObserveFate(delivered bool) {
	r.recentLoss -= r.recentLoss / lossMemoryPackets
	if !delivered {
		r.recentLoss += 1.0 / lossMemoryPackets
	}
}

// Plan follows the sending of a segment of events in a packet.
func (r *Repeater) Plan(sent *Segment, number uint64, now time.Time) {
	if r.recentLoss < repeatFromLoss || len(r.waiting) == maxRepeats {
		return
	}
	next := repeat{first: number, sentAt: now, left: 1}
	if r.recentLoss > twiceFromLoss {
		next.left = 2
	}
	if last := len(r.spare) - 1; last >= 0 {
		next.body, r.spare = r.spare[last], r.spare[:last]
	}
	next.body = append(binary.LittleEndian.AppendUint32(next.body[:0], sent.sequence()), sent.Bytes()[HeaderBytes:]...)
	r.waiting = append(r.waiting, next)
}

// Flush sends those that are due and fit into their share of a flush, and returns the bytes that they took.
func (r *Repeater) Flush(now time.Time, flushBytes int, isInFlight func(number uint64) bool, send func(body []byte)) (sentBytes int) {
	kept := r.waiting[:0]
	for _, next := range r.waiting {
		size := envelope.FrameHeaderBytes + len(next.body)
		switch {
		case now.Sub(next.sentAt) < repeatAfter:
		case !isInFlight(next.first) || sentBytes+size > flushBytes/repeatShareDivisor:
			next.left = 0
		default:
			send(next.body)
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

// InputRepeat gives KCP the segment, unless it has had it. The rest of its header is that of the latest that came.
func (s *Stream) InputRepeat(body []byte) (wellFormed bool) {
	data := body[min(sequenceBytes, len(body)):]
	if len(data) == 0 || len(data) > MaxPieceBytes {
		return false
	}
	sequence := binary.LittleEndian.Uint32(body)
	if s.kcp == nil || !s.received.Fresh(envelope.Expand(sequence, s.received.Next)) {
		return true
	}
	var whole [maxSegmentBytes]byte
	copy(whole[:], s.lastHeader[:])
	whole[kcpCommandAt] = kcp.IKCP_CMD_PUSH
	binary.LittleEndian.PutUint32(whole[kcpSequenceAt:], sequence)
	binary.LittleEndian.PutUint32(whole[LengthAt:], uint32(len(data)))
	return s.Input(whole[:HeaderBytes+copy(whole[HeaderBytes:], data)])
}
