package motion

import (
	"encoding/binary"
	"errors"

	"github.com/battlesync/battlesync/agentmap"
)

// A frame is: format (1), tick (4), number of updates (2), and then bits: the rest of
// the Header, the order of each field's code, and the updates in ascending order of agent.
// An update is a 0 or, if it is unusual, a 1 and two more bits: whether it is a rider's, and whether
// its marks follow. Then come its codes. Each frame decodes alone.
const (
	frameFormat     = 1
	frameFixedBytes = 7
	orderBits       = 4
	// frameHeaderBytes is about what a frame takes besides its updates.
	frameHeaderBytes = frameFixedBytes + 1 + (codeCount*orderBits+7)/8
	maxFrameBytes    = 1200
	// maxUpdateBytes is the most that the writer needs for any one update.
	maxUpdateBytes = 160
)

// The bits that open an unusual update.
const unusualBit, ridingBit, marksBit = 1, 2, 4

// absoluteOrders replace the frame's, from codeYawRate on, in an update without a baseline.
var absoluteOrders = [codeCount - codeYawRate]uint8{3, 8, 3, 3, 3, 1, 14, 14, 10, 7, 3, 3}

// ErrMalformed means that a frame is cut short, or is of an unknown format.
var ErrMalformed = errors.New("malformed movement frame")

// Header is what a frame says besides its updates.
type Header struct {
	Tick Tick
	// RestingThrough is an upload's promise that every agent whose newest sample at the
	// receiver is a resting one was still at rest at this tick.
	RestingThrough Tick
	// LagTicks is how old the slowest source's samples are when they reach the sender.
	LagTicks int
}

type frameWriter struct {
	bits      bitWriter
	orders    [codeCount]uint8
	scales    [codeCount]scale // outlive the frame, to pick the next one's orders
	written   uint
	nextAgent agentmap.Index
	lastTick  Tick
	limitBits int
	count     int
	buffer    [maxFrameBytes + maxUpdateBytes + 8]byte
}

func (w *frameWriter) start(header Header, roomBytes int) {
	w.bits = bitWriter{w.buffer[:], position{flushed: frameFixedBytes}}
	w.nextAgent, w.lastTick, w.count, w.limitBits = 0, header.Tick, 0, 8*min(roomBytes, maxFrameBytes)
	w.buffer[0] = frameFormat
	binary.LittleEndian.PutUint32(w.buffer[1:], uint32(header.Tick))
	w.bits.golomb(uint32(header.Tick-header.RestingThrough), 2)
	w.bits.golomb(uint32(header.LagTicks), 2)
	for code := range codeCount {
		w.orders[code] = min(w.scales[code].order(), 1<<orderBits-1)
		w.bits.write(uint64(w.orders[code]), orderBits)
	}
}

// add returns the bits that the update took, or 0 if it does not fit; the frame must then be finished.
func (w *frameWriter) add(u *Update) int {
	const learnEvery = 8
	codes := &u.codes
	codes[codeGap], codes[codeShift] = uint32(u.Agent-w.nextAgent), zigzag(int32(u.tick-w.lastTick))
	before, orders := w.bits.position, &w.orders
	if codes[codeBaseAge] == 0 {
		absolute := w.orders
		copy(absolute[codeYawRate:], absoluteOrders[:])
		orders = &absolute
	} else if w.written++; w.written%learnEvery == 0 && !u.riding {
		for code := range codeCount {
			w.scales[code].observe(codes[code])
		}
	}
	count, head := codeCount, uint64(unusualBit)
	if u.riding {
		count, head = codeVelocity, head|ridingBit
	}
	switch {
	case u.marks != 0:
		w.bits.write(uint64(u.marks)<<3|head|marksBit, 3+marksBits)
	case u.riding:
		w.bits.write(head, 3)
	default:
		w.bits.write(0, 1)
	}
	w.bits.golombs(codes[:count], orders)
	if w.bits.bits() > w.limitBits {
		w.bits.position = before
		return 0
	}
	w.nextAgent, w.lastTick = u.Agent+1, u.tick
	w.count++
	return w.bits.bits() - before.bits()
}

func (w *frameWriter) finish() []byte {
	w.bits.write(0, 0) // clears what an update that did not fit left in the last byte
	binary.LittleEndian.PutUint16(w.buffer[5:], uint16(w.count))
	return w.buffer[:(w.bits.bits()+7)/8]
}

// FrameReader parses frames. The zero value is ready.
type FrameReader struct {
	updates []Update
	padded  [maxFrameBytes + maxUpdateBytes + 8]byte
}

// Read returns a frame's updates, which are valid until the next call. The caller may
// acknowledge the frame only if it applies all but those for agents that are gone for good.
func (r *FrameReader) Read(frame []byte) (Header, []Update, error) {
	if len(frame) < frameFixedBytes || len(frame) > maxFrameBytes || frame[0] != frameFormat {
		return Header{}, nil, ErrMalformed
	}
	copy(r.padded[:], frame)
	bits := bitReader{data: r.padded[:], position: 8 * frameFixedBytes}
	header := Header{Tick: Tick(binary.LittleEndian.Uint32(frame[1:]))}
	header.RestingThrough = header.Tick - Tick(bits.golomb(2))
	header.LagTicks = int(min(bits.golomb(2), 255))
	var orders [codeCount]uint8
	for code := range orders {
		orders[code] = uint8(bits.read(orderBits))
	}
	intact := func() bool { return !bits.overlong && bits.position <= 8*uint(len(frame)) }

	r.updates = r.updates[:0]
	agent, tick := uint64(0), header.Tick
	for left := binary.LittleEndian.Uint16(frame[5:]); left > 0 && intact(); left-- {
		r.updates = append(r.updates, Update{})
		u := &r.updates[len(r.updates)-1]
		count := codeCount
		if bits.read(1) == unusualBit {
			head := bits.read(2) << 1
			if u.riding = head&ridingBit != 0; u.riding {
				count = codeVelocity
			}
			if head&marksBit != 0 {
				u.marks = uint32(bits.read(marksBits))
			}
		}
		bits.golombs(u.codes[:codeYawRate], orders[:])
		if u.codes[codeBaseAge] == 0 {
			bits.golombs(u.codes[codeYawRate:count], absoluteOrders[:])
		} else {
			bits.golombs(u.codes[codeYawRate:count], orders[codeYawRate:])
		}
		agent, tick = agent+uint64(u.codes[codeGap]), tick+Tick(unzigzag(u.codes[codeShift]))
		if agent >= agentmap.Limit || u.codes[codeBaseAge] >= trackTicks {
			return Header{}, nil, ErrMalformed
		}
		u.Agent, u.tick = agentmap.Index(agent), tick
		agent++
	}
	if !intact() {
		return Header{}, nil, ErrMalformed
	}
	return header, r.updates, nil
}
