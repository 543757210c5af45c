package motion

import (
	"encoding/binary"
	"math/bits"
)

// bitWriter packs bits, lowest first. Its buffer needs 8 bytes to spare past the last bit.
type bitWriter struct {
	buffer  []byte
	flushed int // whole bytes
	pending uint64
	count   uint // bits pending, under 8 between calls
}

// write appends up to 56 bits.
func (w *bitWriter) write(value uint64, count uint) {
	w.pending |= value << (w.count & 63)
	w.count += count
	binary.LittleEndian.PutUint64(w.buffer[w.flushed:], w.pending)
	w.flushed += int(w.count >> 3)
	w.pending >>= w.count & 56
	w.count &= 7
}

func (w *bitWriter) bits() int  { return w.flushed*8 + int(w.count) }
func (w *bitWriter) bytes() int { return (w.bits() + 7) / 8 }

// golomb appends an exponential-Golomb code: as many zeros as value+2^order has
// bits beyond order+1, a one, and that number without its top bit.
func (w *bitWriter) golomb(value uint32, order uint) {
	biased := uint64(value) + 1<<(order&63)
	width := uint(bits.Len64(biased)-1) & 63
	zeros := (width - order) & 63
	tail := (biased^1<<width)<<1 | 1
	if zeros+width < 56 {
		w.write(tail<<zeros, zeros+width+1)
		return
	}
	w.write(0, zeros)
	w.write(tail, width+1)
}

// bitReader reads zeros past the end of its data; broken then says so.
type bitReader struct {
	data     []byte
	position uint
	overlong bool
}

func (r *bitReader) broken() bool { return r.overlong || r.position > uint(len(r.data))*8 }

// peek returns at least the next 56 bits.
func (r *bitReader) peek() uint64 {
	start := int(r.position >> 3)
	if start+8 <= len(r.data) {
		return binary.LittleEndian.Uint64(r.data[start:]) >> (r.position & 7)
	}
	var tail [8]byte
	copy(tail[:], r.data[min(start, len(r.data)):])
	return binary.LittleEndian.Uint64(tail[:]) >> (r.position & 7)
}

func (r *bitReader) read(count uint) uint64 {
	value := r.peek() & (1<<(count&63) - 1)
	r.position += count
	return value
}

func (r *bitReader) golomb(order uint) uint32 {
	next := r.peek()
	zeros := uint(bits.TrailingZeros64(next))
	width := zeros + order
	if width > 32 {
		r.overlong = true
		return 0
	}
	r.position += zeros + 1
	if next >>= (zeros + 1) & 63; zeros+width >= 56 {
		next = r.peek()
	}
	r.position += width
	top := uint64(1) << (width & 63)
	return uint32(next&(top-1) + top - 1<<(order&63))
}

// scale follows the size of one field's recent values, to pick the order of its next code.
// It holds eight times their running mean.
type scale uint32

func (s scale) order() uint { return uint(bits.Len32(uint32(s) >> 4)) }

func (s *scale) observe(value uint32) {
	// One outlier may not inflate the codes after it by much.
	*s += scale(min(value, uint32(*s)+16, 1<<24)) - (*s+7)>>3
}

func (w *bitWriter) adaptive(s *scale, value uint32) {
	w.golomb(value, s.order())
	s.observe(value)
}

func (r *bitReader) adaptive(s *scale) uint32 {
	value := r.golomb(s.order())
	s.observe(value)
	return value
}

func zigzag(value int32) uint32   { return uint32(value<<1 ^ value>>31) }
func unzigzag(value uint32) int32 { return int32(value>>1) ^ -int32(value&1) }
