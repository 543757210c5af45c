// Package ack tells the peer which packets have come, and finds from its acks which of ours were lost.
package ack

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/battlesync/battlesync/netcode/internal/envelope"
)

// An ack frame is: the sender's clock in microseconds (4), the highest packet number
// received (4), how long ago that arrived in microseconds (4), and a bit for each
// packet before it, nearest first.
const (
	FixedBytes      = 12
	maxAckMaskBytes = 32
	// ackRepeats is how many successive acks report a packet, since acks get lost too.
	ackRepeats = 8
	// maxAckDelay is just over a tick, so that acknowledgements ride on data.
	maxAckDelay = 40 * time.Millisecond
)

// Writer reports which of the peer's packets were received and used.
type Writer struct {
	used       envelope.ReplayWindow
	highestAt  time.Time
	Unreported bool
	DueAt      time.Time // when an ack must go even alone; zero if none is owed
	reported   [ackRepeats]uint64
	written    int
}

func (w *Writer) Record(number uint64, at time.Time, needsAck bool) {
	if number >= w.used.Next {
		w.highestAt = at
	}
	w.used.Add(number)
	w.Unreported = true
	if needsAck && w.DueAt.IsZero() {
		w.DueAt = at.Add(maxAckDelay)
	}
}

func (w *Writer) Due(now time.Time) bool { return !w.DueAt.IsZero() && !now.Before(w.DueAt) }

func (w *Writer) AppendFrame(packet []byte, now time.Time, clock time.Duration) []byte {
	w.DueAt = time.Time{}
	if !w.Unreported {
		return packet
	}
	w.Unreported = false
	highest := w.used.Next - 1
	oldest := &w.reported[w.written%ackRepeats]
	maskBytes := int(min((highest-*oldest+7)/8, maxAckMaskBytes))
	*oldest = highest
	w.written++

	packet = envelope.AppendFrameHeader(packet, envelope.FrameAck, FixedBytes+maskBytes)
	packet = binary.LittleEndian.AppendUint32(packet, uint32(clock.Microseconds()))
	packet = binary.LittleEndian.AppendUint32(packet, uint32(highest))
	packet = binary.LittleEndian.AppendUint32(packet, uint32(min(max(now.Sub(w.highestAt).Microseconds(), 0), math.MaxUint32)))
	for i := range uint64(maskBytes) {
		var mask byte
		for bit := range uint64(8) {
			if w.used.Has(highest - 1 - i*8 - bit) {
				mask |= 1 << bit
			}
		}
		packet = append(packet, mask)
	}
	return packet
}

// Frame is one as it was received.
type Frame struct {
	PeerClockMicros uint32
	// Held is how long the peer had had the highest packet.
	Held    time.Duration
	highest uint64
	mask    []byte
}

// Parse fails for one that is short, or names a packet from next on.
func Parse(body []byte, next uint64) (frame Frame, ok bool) {
	if len(body) < FixedBytes {
		return frame, false
	}
	frame = Frame{
		PeerClockMicros: binary.LittleEndian.Uint32(body), highest: envelope.Expand(binary.LittleEndian.Uint32(body[4:]), next),
		Held: time.Duration(binary.LittleEndian.Uint32(body[8:])) * time.Microsecond, mask: body[FixedBytes:],
	}
	return frame, frame.highest < next
}

func (f *Frame) covers(number uint64) bool {
	back := f.highest - number - 1
	return number == f.highest || back < uint64(len(f.mask))*8 && f.mask[back/8]>>(back%8)&1 != 0
}
