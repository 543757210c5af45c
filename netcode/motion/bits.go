package motion

import (
	"encoding/binary"
	"math/bits"
)

// bitWriter packs bits, lowest first. Its buffer needs 8 bytes to spare past the last bit.
type bitWriter struct {
	buffer []byte
	position
}

type position struct {
	flushed int // whole bytes
	pending uint64
	count   uint // bits pending, under 8 between calls
}

func (p position) bits() int { return p.flushed*8 + int(p.count) }

// write appends up to 56 bits.
func (w *bitWriter) write(value uint64, count uint) {
	w.pending |= value << (w.count & 63)
	w.count += count
	binary.LittleEndian.PutUint64(w.buffer[w.flushed:], w.pending)
	w.flushed += int(w.count >> 3)
	w.pending >>= w.count & 56
	w.count &= 7
}

// golomb appends an exponential-Golomb code: as many zeros as value+2^order has
// bits beyond order+1, a one, and that number without its top bit.
func (w *bitWriter) golomb(value uint32, order uint8) {
	biased := uint64(value) + 1<<order
	width := uint(bits.Len64(biased) - 1)
	w.write(0, width-uint(order))
	w.write((biased^1<<width)<<1|1, width+1)
}

// shortCodes holds golomb's bits, above their count, for small values: nearly all there are.
var shortCodes = func() (codes [8][64]uint32) {
	for order := range codes {
		for value := range codes[order] {
			w := bitWriter{buffer: make([]byte, 16)}
			w.golomb(uint32(value), uint8(order))
			codes[order][value] = binary.LittleEndian.Uint32(w.buffer)<<8 | uint32(w.bits())
		}
	}
	return codes
}()

// golombs is golomb for each code of an update. It is the server's innermost loop.
func (w *bitWriter) golombs(values []uint32, orders *[codeCount]uint8) {
	const longestShort = 13
	buffer, flushed, pending, count := w.buffer, w.flushed, w.pending, w.count
	for i, value := range values {
		if order := orders[i]; value < 64 && order < 8 {
			code := shortCodes[order][value]
			pending |= uint64(code>>8) << (count & 63)
			count += uint(code & 0xff)
		} else {
			w.position = position{flushed, pending, count}
			w.write(0, 0)
			w.golomb(value, order)
			flushed, pending, count = w.flushed, w.pending, w.count
		}
		if i%(56/longestShort) == 56/longestShort-1 || i == len(values)-1 {
			binary.LittleEndian.PutUint64(buffer[flushed:], pending)
			flushed, pending, count = flushed+int(count>>3), pending>>(count&56), count&7
		}
	}
	w.position = position{flushed, pending, count}
}

// bitReader leaves it to its user to stop in time: the data needs padding for one whole update.
type bitReader struct {
	data     []byte
	position uint
	overlong bool
}

// peek returns at least 56 bits from a position on.
func peek(data []byte, position uint) uint64 {
	return binary.LittleEndian.Uint64(data[position>>3:]) >> (position & 7)
}

func (r *bitReader) read(count uint) uint64 {
	value := peek(r.data, r.position) & (1<<count - 1)
	r.position += count
	return value
}

func (r *bitReader) golomb(order uint8) uint32 {
	var value [1]uint32
	r.golombs(value[:], []uint8{order})
	return value[0]
}

func (r *bitReader) golombs(values []uint32, orders []uint8) {
	data, position := r.data, r.position
	for i, order := range orders[:len(values)] {
		next := peek(data, position)
		zeros := uint(bits.TrailingZeros64(next))
		width := zeros + uint(order)
		if next >>= (zeros + 1) & 63; width > 27 {
			if width > 32 {
				r.overlong = true
				return
			}
			next = peek(data, position+zeros+1)
		}
		position += zeros + 1 + width
		top := uint64(1) << (width & 63)
		values[i] = uint32(next&(top-1) + top - 1<<(order&63))
	}
	r.position = position
}

// scale follows the size of one code's recent values. It holds 32 times their running mean.
type scale uint32

func (s scale) order() uint8 { return uint8(bits.Len32(uint32(s) >> 6)) }

func (s *scale) observe(value uint32) {
	// One outlier may not inflate the codes after it by much.
	*s += scale(min(value, uint32(*s)/8+8, 1<<20)) - (*s+31)>>5
}

func zigzag(value int32) uint32   { return uint32(value<<1 ^ value>>31) }
func unzigzag(value uint32) int32 { return int32(value>>1) ^ -int32(value&1) }
