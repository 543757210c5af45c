package motion

import (
	"encoding/binary"
	"errors"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/internal/bitio"
)

// A frame decodes alone. It is: format (1), tick (4), number of updates (2), and then bits:
// the rest of the Header, the usual age of a baseline, whether deltas are steered, the orders of a lead's
// three codes, and the updates in ascending order of agent. An update is:
//
//	its shape (2) or, if it is unusual, 3, and then: the grain from here on (2), whether it has no baseline, whether it has marks, its shape (2)
//	its lead: the agents skipped, its tick less that of the update before, and with a baseline, that one's age less the usual
//	with a baseline, if it is the first of its shape and grain: the order of each of its codes (3)
//	any marks (24), a lively one's onset (2), and its codes
const (
	frameFormat     = 1
	frameFixedBytes = 7
	orderBits       = 3
	shapeBits       = 2
	unusual         = 3
	// frameHeaderBytes is about what a frame takes besides its updates.
	frameHeaderBytes = frameFixedBytes + 20
	maxFrameBytes    = 1200
	// frameBufferBytes has room for one update past the end.
	frameBufferBytes = maxFrameBytes + 1 + leadCount*bitio.MaxCodeBytes + codeCount + maxBodyBytes + bitio.SpareBytes
)

// The codes of a lead. The last two are zigzagged.
const leadGap, leadShift, leadAge, leadCount = 0, 1, 2, 3

// ErrMalformed means that a frame is cut short, or is of an unknown format.
var ErrMalformed = errors.New("malformed movement frame")

// Header is what a frame says besides its updates.
type Header struct {
	Tick Tick
	// RestingThrough is an upload's promise that every agent whose newest sample at the
	// receiver is a resting one was still at rest at this tick.
	RestingThrough Tick
	// LagTicks is how far a view must trail for the samples' way to the sender.
	LagTicks int
}

// frameContext is what a frame's writer and its reader keep alike.
type frameContext struct {
	nextAgent  agentmap.Index
	lastTick   Tick
	usualAge   uint32
	grain      grain
	leadOrders [leadCount]uint8
	ordered    [grainCount][shapeCount]bool
}

type frameWriter struct {
	frameContext
	bits             bitio.Writer
	count, limitBits int
	// These outlive the frame, to pick the next one's orders.
	leadScales [leadCount]bitio.Scale
	ageScale   bitio.Scale
	written    uint8
}

func (w *frameWriter) start(header Header, steered bool, buffer []byte, roomBytes int) {
	w.bits = bitio.Writer{Buffer: buffer, Mark: bitio.At(frameFixedBytes)}
	w.frameContext, w.count, w.limitBits = frameContext{lastTick: header.Tick, usualAge: uint32(w.ageScale+16) / 32}, 0, 8*min(roomBytes, maxFrameBytes)
	buffer[0] = frameFormat
	binary.LittleEndian.PutUint32(buffer[1:], uint32(header.Tick))
	w.bits.Codes([]uint32{uint32(header.Tick - header.RestingThrough), uint32(header.LagTicks), w.usualAge}, headerOrders[:])
	w.bits.Write(bit(steered), 1)
	for i, scale := range w.leadScales {
		w.leadOrders[i] = min(scale.Order(), 1<<orderBits-1)
		w.bits.Write(uint64(w.leadOrders[i]), orderBits)
	}
}

var headerOrders = [...]uint8{1, 1, 2}

// add returns the bits that the update took, or 0 if it does not fit; the frame must then be finished.
func (w *frameWriter) add(agent agentmap.Index, c *coded, cache *codeCache) int {
	before := w.bits.Mark
	lead := [leadCount]uint32{uint32(agent - w.nextAgent), bitio.Zigzag(int32(c.tick - w.lastTick)), bitio.Zigzag(int32(c.age - w.usualAge))}
	gap, shift, age := bitio.ShortCode(lead[0], w.leadOrders[0]), bitio.ShortCode(lead[1], w.leadOrders[1]), bitio.ShortCode(lead[2], w.leadOrders[2])
	if c.grain == w.grain && c.age != 0 && !c.hasMark && w.ordered[c.grain][c.shape] && min(gap, shift, age) != 0 {
		bits := (uint64(age>>8)<<(shift&63)|uint64(shift>>8))<<(gap&63) | uint64(gap>>8)
		w.bits.Write(bits<<shapeBits|uint64(c.shape), uint(uint8(gap+shift+age))+shapeBits)
	} else {
		w.addAnyHead(c, lead[:], cache)
	}
	w.bits.Copy(cache.bits[c.offset:cap(cache.bits)], uint(c.bits))
	if w.bits.Bits() > w.limitBits {
		w.bits.Mark = before
		return 0
	}
	if w.written++; w.written%learnEvery == 0 && c.age != 0 {
		w.ageScale.Observe(c.age)
		for i, code := range lead {
			w.leadScales[i].Observe(code)
		}
	}
	w.nextAgent, w.lastTick = agent+1, c.tick
	w.count++
	return w.bits.Bits() - before.Bits()
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

func (w *frameWriter) addAnyHead(c *coded, lead []uint32, cache *codeCache) {
	if c.grain != w.grain || c.age == 0 || c.hasMark {
		w.bits.Write(unusual|uint64(c.grain)<<2|bit(c.age == 0)<<4|bit(c.hasMark)<<5, 6)
		w.grain = c.grain
	}
	if w.bits.Write(uint64(c.shape), shapeBits); c.age == 0 {
		w.bits.Codes(lead[:leadAge], w.leadOrders[:])
		return
	}
	if w.bits.Codes(lead, w.leadOrders[:]); !w.ordered[c.grain][c.shape] {
		w.ordered[c.grain][c.shape] = true
		for _, order := range cache.orders[c.grain][c.shape][:c.shape.codeCount()] {
			w.bits.Write(uint64(order), orderBits)
		}
	}
}

func (w *frameWriter) finish() []byte {
	binary.LittleEndian.PutUint16(w.bits.Buffer[5:], uint16(w.count))
	return w.bits.Bytes()
}

// FrameReader parses frames. The zero value is ready.
type FrameReader struct {
	frameContext
	bits    bitio.Reader
	steered bool
	orders  [grainCount][shapeCount]orders
	updates []Update
	padded  [frameBufferBytes]byte
}

// Read returns a frame's updates, which are valid until the next call. The caller may
// acknowledge the frame only if it applies all but those for agents that are gone for good.
func (r *FrameReader) Read(frame []byte) (Header, []Update, error) {
	if len(frame) < frameFixedBytes || len(frame) > maxFrameBytes || frame[0] != frameFormat {
		return Header{}, nil, ErrMalformed
	}
	copy(r.padded[:], frame)
	r.bits = bitio.Reader{Data: r.padded[:], Position: 8 * frameFixedBytes}
	var opening [len(headerOrders)]uint32
	r.bits.Codes(opening[:], headerOrders[:])
	tick := Tick(binary.LittleEndian.Uint32(frame[1:]))
	header := Header{Tick: tick, RestingThrough: tick - Tick(opening[0]), LagTicks: int(min(opening[1], 255))}
	r.frameContext, r.updates = frameContext{lastTick: tick, usualAge: opening[2]}, r.updates[:0]
	r.steered = r.bits.Read(1) == 1
	r.readOrders(r.leadOrders[:])
	for left := binary.LittleEndian.Uint16(frame[5:]); ; left-- {
		if r.bits.Overlong || r.bits.Position > 8*uint(len(frame)) {
			return Header{}, nil, ErrMalformed
		}
		if left == 0 {
			return header, r.updates, nil
		}
		if r.updates = append(r.updates, Update{}); !r.readUpdate(&r.updates[len(r.updates)-1]) {
			return Header{}, nil, ErrMalformed
		}
	}
}

func (r *FrameReader) readOrders(orders []uint8) {
	for i := range orders {
		orders[i] = uint8(r.bits.Read(orderBits))
	}
}

func (r *FrameReader) readUpdate(u *Update) (ok bool) {
	absolute, hasMarks := false, false
	if u.shape = shape(r.bits.Read(shapeBits)); u.shape == unusual {
		head := r.bits.Read(4 + shapeBits)
		r.grain, absolute, hasMarks, u.shape = grain(head&3), head&4 != 0, head&8 != 0, shape(head>>4)
		if r.grain == grainCount || u.shape == unusual {
			return false
		}
	}
	var lead [leadCount]uint32
	orders, count := &absoluteOrders, u.shape.codeCount()
	if u.grain, u.steered = r.grain, r.steered; absolute {
		r.bits.Codes(lead[:leadAge], r.leadOrders[:])
	} else {
		r.bits.Codes(lead[:], r.leadOrders[:])
		if u.age, orders = r.usualAge+uint32(bitio.Unzigzag(lead[leadAge])), &r.orders[u.grain][u.shape]; !r.ordered[u.grain][u.shape] {
			r.ordered[u.grain][u.shape] = true
			r.readOrders(orders[:count])
		}
	}
	if hasMarks {
		u.marks = uint32(r.bits.Read(marksBits))
	}
	if u.shape == lively {
		u.onset = uint8(r.bits.Read(onsetBits))
	}
	r.bits.Codes(u.codes[:count], orders[:])
	u.Agent, u.tick = r.nextAgent+agentmap.Index(lead[leadGap]), r.lastTick+Tick(bitio.Unzigzag(lead[leadShift]))
	r.nextAgent, r.lastTick = u.Agent+1, u.tick
	return lead[leadGap] < agentmap.Limit && u.Agent < agentmap.Limit
}
