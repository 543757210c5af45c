package motion

import (
	"encoding/binary"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/internal/bitio"
)

// FrameReader parses frames. The zero value is ready.
type FrameReader struct {
	frameContext
	bits    bitio.Reader
	steered bool
	orders  [precisionCount][shapeCount]orders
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
		r.updates = append(r.updates, Update{})
		if !r.readUpdate(&r.updates[len(r.updates)-1]) {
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
	u.shape = shape(r.bits.Read(shapeBits))
	if u.shape == unusual {
		head := r.bits.Read(4 + shapeBits)
		r.precision, absolute, hasMarks, u.shape = precision(head&3), head&4 != 0, head&8 != 0, shape(head>>4)
		if r.precision == precisionCount || u.shape == unusual {
			return false
		}
	}
	var lead [leadCount]uint32
	orders, count := &absoluteOrders, u.shape.codeCount()
	u.precision, u.steered = r.precision, r.steered
	if absolute {
		r.bits.Codes(lead[:leadAge], r.leadOrders[:])
	} else {
		r.bits.Codes(lead[:], r.leadOrders[:])
		u.age, orders = r.usualAge+uint32(bitio.Unzigzag(lead[leadAge])), &r.orders[u.precision][u.shape]
		if !r.ordered[u.precision][u.shape] {
			r.ordered[u.precision][u.shape] = true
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
	return int(lead[leadGap]) < indexLimit && int(u.Agent) < indexLimit
}
