package stance

import (
	"encoding/binary"
	"errors"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/internal/bitio"
	"github.com/battlesync/battlesync/netcode/motion"
)

// A frame is: format (1), tick (4), sequence number (2), and then bits: the number of updates (10), the
// usual age of a change, the orders of the three codes (3 each), and the updates in ascending order of agent:
//
//	the agents skipped, and its parts: 1 for channel 1 alone, 01 for channel 0 alone, or 00 and a bit for each
//	for each part, its age less the usual, and then for the hands, their two slots (3 each)
//	or for a channel, its start, and its animation's number or else 0 and a definition
//
// A definition is a number, which is 0 if it is not to be kept, the index (32), the flags (64), the duration, and whether it loops (1).
const (
	frameFormat     = 2
	frameFixedBytes = 7
	countBits       = 10
	maxUpdates      = 1<<countBits - 1
	orderBits       = 3
	handBits        = 3

	usualAgeOrder, startOrder, definedNumberOrder, durationOrder = 2, 0, 7, 9

	// frameHeaderBytes is about what a frame takes besides its updates.
	frameHeaderBytes = frameFixedBytes + 3
	maxFrameBytes    = 1200
	maxUpdateBytes   = 2 + 12*bitio.MaxCodeBytes + 2*13
	// frameBufferBytes has room for one update past the end.
	frameBufferBytes = maxFrameBytes + maxUpdateBytes + bitio.SpareBytes
)

// The codes whose orders are in the frame.
const codeGap, codeAge, codeNumber, codeCount = 0, 1, 2, 3

// ErrMalformed means that a frame is cut short, or has a value out of range or a number that was never defined.
var ErrMalformed = errors.New("malformed stance frame")

// IsFrame tells a frame of stances from one of movement.
func IsFrame(frame []byte) bool { return len(frame) > 0 && frame[0] == frameFormat }

// frameContext is what a frame's writer and its reader keep alike.
type frameContext struct {
	tick      motion.Tick
	usualAge  int32
	orders    [codeCount]uint8
	nextAgent agentmap.Index
}

type frameWriter struct {
	frameContext
	bits             bitio.Writer
	count, limitBits int
	// These outlive the frame, to pick the next one's orders.
	scales   [codeCount]bitio.Scale
	ageScale bitio.Scale
}

func (w *frameWriter) start(tick motion.Tick, sequence uint16, buffer []byte, roomBytes int) {
	w.frameContext, w.count, w.limitBits = frameContext{tick: tick, usualAge: int32(w.ageScale+8) / 32}, 0, 8*min(roomBytes, maxFrameBytes)
	buffer[0] = frameFormat
	binary.LittleEndian.PutUint32(buffer[1:], uint32(tick))
	binary.LittleEndian.PutUint16(buffer[5:], sequence)
	w.bits = bitio.Writer{Buffer: buffer, Mark: bitio.At(frameFixedBytes)}
	w.bits.Write(0, countBits) // finish fills it in
	w.bits.Code(uint32(w.usualAge), usualAgeOrder)
	for i, scale := range w.scales {
		w.orders[i] = min(scale.Order(), 1<<orderBits-1)
		w.bits.Write(uint64(w.orders[i]), orderBits)
	}
}

func (w *frameWriter) code(code int, value uint32) {
	w.bits.Code(value, w.orders[code])
	w.scales[code].Observe(value)
}

// add reports whether the update fits; if not, the frame must be finished. It spells out the animations of the channels in defining.
func (w *frameWriter) add(agent agentmap.Index, e *entry, parts, defining Parts) (fits bool) {
	before := w.bits.Mark
	w.code(codeGap, uint32(agent-w.nextAgent))
	switch parts {
	case Part(1).Only():
		w.bits.Write(0b1, 1)
	case Part(0).Only():
		w.bits.Write(0b10, 2)
	default:
		w.bits.Write(uint64(parts)<<2, 2+uint(partCount))
	}
	for part := range partCount {
		if parts.Has(part) {
			w.addPart(e, part, defining.Has(part))
		}
	}
	if w.bits.Bits() > w.limitBits || w.count == maxUpdates {
		w.bits.Mark = before
		return false
	}
	w.nextAgent, w.count = agent+1, w.count+1
	return true
}

func (w *frameWriter) addPart(e *entry, part Part, defining bool) {
	// An age beyond this says nothing of the next.
	const usualAgeLimit = 6
	v := &e.state[part]
	age := int32(w.tick - v.Began)
	w.code(codeAge, bitio.Zigzag(age-w.usualAge))
	w.ageScale.Observe(uint32(min(max(age, 0), w.usualAge+usualAgeLimit)))
	if part == Hands {
		w.bits.Write(uint64(v.MainHand)|uint64(v.OffHand)<<handBits, 2*handBits)
		return
	}
	w.bits.Code(uint32(v.Start), startOrder)
	if !defining {
		w.code(codeNumber, uint32(e.numbers[part]))
		return
	}
	w.bits.Code(0, w.orders[codeNumber])
	w.bits.Code(uint32(e.numbers[part]), definedNumberOrder)
	w.bits.Write(uint64(uint32(v.Index)), 32)
	w.bits.Write(v.Flags&(1<<32-1), 32)
	w.bits.Write(v.Flags>>32, 32)
	w.bits.Code(uint32(v.DurationMs), durationOrder)
	w.bits.Flag(v.Loops)
}

func (w *frameWriter) finish() []byte {
	frame := w.bits.Bytes()
	frame[frameFixedBytes] = byte(w.count)
	frame[frameFixedBytes+1] |= byte(w.count >> 8)
	return frame
}
