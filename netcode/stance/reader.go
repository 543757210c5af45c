package stance

import (
	"encoding/binary"
	"math"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/internal/bitio"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Sequence orders the frames of one stream. It is above 0.
type Sequence int64

// Change is a new value of one part of an agent's stance.
type Change struct {
	Value
	Agent agentmap.Index
	Part  Part
}

// Reader parses the frames of one connection. The zero value is ready.
type Reader struct {
	frameContext
	bits        bitio.Reader
	definitions []knownDefinition // by number less one
	newest      Sequence
	changes     []Change
	padded      [frameBufferBytes]byte
}

type knownDefinition struct {
	definition
	known bool
}

// Read returns a frame's changes, in the order of their agents. They are valid until the next call. The
// caller may acknowledge the frame only if it applies all but those for agents that are not its concern.
func (r *Reader) Read(frame []byte) (Sequence, []Change, error) {
	if len(frame) < frameFixedBytes || len(frame) > maxFrameBytes || !IsFrame(frame) {
		return 0, nil, ErrMalformed
	}
	copy(r.padded[:], frame)
	r.bits, r.changes = bitio.Reader{Data: r.padded[:], Position: 8 * frameFixedBytes}, r.changes[:0]
	left := r.bits.Read(countBits)
	r.frameContext = frameContext{tick: motion.Tick(binary.LittleEndian.Uint32(frame[1:])), usualAge: int32(r.bits.Code(usualAgeOrder))}
	for i := range r.orders {
		r.orders[i] = uint8(r.bits.Read(orderBits))
	}
	for ; r.isWithin(frame); left-- {
		if left == 0 {
			return r.widen(binary.LittleEndian.Uint16(frame[5:])), r.changes, nil
		}
		if !r.readUpdate(frame) {
			break
		}
	}
	return 0, nil, ErrMalformed
}

func (r *Reader) isWithin(frame []byte) bool {
	return !r.bits.Overlong && r.bits.Position <= 8*uint(len(frame))
}

// widen gives the sequence number nearest to the newest so far.
func (r *Reader) widen(low uint16) Sequence {
	if r.newest == 0 {
		r.newest = 1<<16 + Sequence(low)
	}
	sequence := r.newest + Sequence(int16(low-uint16(r.newest)))
	r.newest = max(r.newest, sequence)
	return sequence
}

func (r *Reader) readUpdate(frame []byte) (ok bool) {
	gap := r.bits.Code(r.orders[codeGap])
	agent := r.nextAgent + agentmap.Index(gap)
	r.nextAgent = agent + 1
	parts := r.readParts()
	ok = gap < agentmap.Limit && agent < agentmap.Limit && parts != 0
	for part := range partCount {
		if ok && parts.Has(part) {
			r.changes = append(r.changes, Change{Agent: agent, Part: part})
			ok = r.readValue(part, &r.changes[len(r.changes)-1].Value, frame)
		}
	}
	return ok
}

func (r *Reader) readParts() Parts {
	for _, usual := range [...]Part{1, 0} {
		if r.bits.Read(1) == 1 {
			return usual.Only()
		}
	}
	return Parts(r.bits.Read(uint(partCount)))
}

func (r *Reader) readValue(part Part, v *Value, frame []byte) (ok bool) {
	v.Began = r.tick - motion.Tick(r.usualAge+bitio.Unzigzag(r.bits.Code(r.orders[codeAge])))
	if part == Hands {
		v.MainHand, v.OffHand = uint8(r.bits.Read(handBits)), uint8(r.bits.Read(handBits))
		return max(v.MainHand, v.OffHand) <= wire.MaxWeapons
	}
	start, n := r.bits.Code(startOrder), r.bits.Code(r.orders[codeNumber])
	var d definition
	if n == 0 {
		d, ok = r.readDefinition(frame)
	} else if n <= uint32(len(r.definitions)) {
		d, ok = r.definitions[n-1].definition, r.definitions[n-1].known
	}
	v.Animation, v.Timing, v.Start = d.Animation, d.Timing, uint8(start)
	return ok && start < startSteps
}

// readDefinition keeps one that is whole, whatever becomes of the rest of its frame.
func (r *Reader) readDefinition(frame []byte) (d definition, ok bool) {
	n := r.bits.Code(definedNumberOrder)
	d.Index = int32(r.bits.Read(32))
	d.Flags = r.bits.Read(32) | r.bits.Read(32)<<32
	durationMs := r.bits.Code(durationOrder)
	d.Timing = Timing{uint16(durationMs), r.bits.Read(1) == 1}
	if n > MaxAnimations || durationMs > math.MaxUint16 || !r.isWithin(frame) {
		return d, false
	}
	if n == 0 {
		return d, true
	}
	if missing := int(n) - len(r.definitions); missing > 0 {
		r.definitions = append(r.definitions, make([]knownDefinition, missing)...)
	}
	kept := &r.definitions[n-1]
	if kept.known && kept.Animation == d.Animation { // an earlier frame may come later
		d.Timing = kept.learn(d.Timing)
	}
	*kept = knownDefinition{d, true}
	return d, true
}

// Track says how new each part is that a receiver has of one agent, since frames come in any order. The zero value has none.
type Track [partCount]Sequence

// Admit reports whether a frame has news of a part, and notes that it has been applied.
func (t *Track) Admit(part Part, frame Sequence) bool {
	if frame <= t[part] {
		return false
	}
	t[part] = frame
	return true
}
