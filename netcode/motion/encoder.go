package motion

import (
	"encoding/binary"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/internal/bitio"
)

// encoder writes frames of the updates that a Sender has chosen.
type encoder struct {
	table *Table
	frameContext
	bits             bitio.Writer
	count, limitBits int
	// These outlive the frame, to pick the next one's orders.
	leadScales [leadCount]bitio.Scale
	ageScale   bitio.Scale
	written    uint8
}

func (w *encoder) start(table *Table, header Header, roomBytes int) {
	buffer := table.frame[:]
	w.table = table
	w.bits = bitio.Writer{Buffer: buffer, Mark: bitio.At(frameFixedBytes)}
	w.frameContext, w.count, w.limitBits = frameContext{lastTick: header.Tick, usualAge: uint32(w.ageScale+16) / 32}, 0, 8*min(roomBytes, maxFrameBytes)
	buffer[0] = frameFormat
	binary.LittleEndian.PutUint32(buffer[1:], uint32(header.Tick))
	w.bits.Codes([]uint32{uint32(header.Tick - header.RestingThrough), uint32(header.LagTicks), w.usualAge}, headerOrders[:])
	w.bits.Write(bit(table.codes.steered), 1)
	for i, scale := range w.leadScales {
		w.leadOrders[i] = min(scale.Order(), 1<<orderBits-1)
		w.bits.Write(uint64(w.leadOrders[i]), orderBits)
	}
}

// add returns the update, and the bits that it took, or 0 if it does not fit; the frame must then be finished.
func (w *encoder) add(agent agentmap.Index, slot Slot, want recipe) (c *coded, bits int) {
	c, cache := w.table.code(slot, want), &w.table.codes
	before := w.bits.Mark
	lead := [leadCount]uint32{uint32(agent - w.nextAgent), bitio.Zigzag(int32(c.tick - w.lastTick)), bitio.Zigzag(int32(c.age - w.usualAge))}
	gap, shift, age := bitio.ShortCode(lead[0], w.leadOrders[0]), bitio.ShortCode(lead[1], w.leadOrders[1]), bitio.ShortCode(lead[2], w.leadOrders[2])
	if c.precision == w.precision && c.age != 0 && !c.hasMark && w.ordered[c.precision][c.shape] && min(gap, shift, age) != 0 {
		head := (uint64(age>>8)<<(shift&63)|uint64(shift>>8))<<(gap&63) | uint64(gap>>8)
		w.bits.Write(head<<shapeBits|uint64(c.shape), uint(uint8(gap+shift+age))+shapeBits)
	} else {
		w.addAnyHead(c, lead[:], cache)
	}
	w.bits.Copy(cache.bits[c.offset:cap(cache.bits)], uint(c.bits))
	if w.bits.Bits() > w.limitBits {
		w.bits.Mark = before
		return c, 0
	}
	w.written++
	if w.written%learnEvery == 0 && c.age != 0 {
		w.ageScale.Observe(c.age)
		for i, code := range lead {
			w.leadScales[i].Observe(code)
		}
	}
	w.nextAgent, w.lastTick = agent+1, c.tick
	w.count++
	return c, w.bits.Bits() - before.Bits()
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

func (w *encoder) addAnyHead(c *coded, lead []uint32, cache *codeCache) {
	if c.precision != w.precision || c.age == 0 || c.hasMark {
		w.bits.Write(unusual|uint64(c.precision)<<2|bit(c.age == 0)<<4|bit(c.hasMark)<<5, 6)
		w.precision = c.precision
	}
	w.bits.Write(uint64(c.shape), shapeBits)
	if c.age == 0 {
		w.bits.Codes(lead[:leadAge], w.leadOrders[:])
		return
	}
	w.bits.Codes(lead, w.leadOrders[:])
	if !w.ordered[c.precision][c.shape] {
		w.ordered[c.precision][c.shape] = true
		for _, order := range cache.orders[c.precision][c.shape][:c.shape.codeCount()] {
			w.bits.Write(uint64(order), orderBits)
		}
	}
}

func (w *encoder) finish() []byte {
	binary.LittleEndian.PutUint16(w.bits.Buffer[5:], uint16(w.count))
	return w.bits.Bytes()
}
