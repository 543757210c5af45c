// Package bitio packs numbers into bits, lowest first.
//
// A code of order k is a Rice code that turns exponential, so that it is tight for the usual
// values and short for outliers. It is z zeros, a one, and some bits of the value:
//
//	z < 4:   the values from z<<k,       in k bits
//	z >= 4:  the values from 1<<(k+z-2), in k+z-2 bits
package bitio

import (
	"encoding/binary"
	"math/bits"
)

const (
	// SpareBytes must follow the last bit that is written or read.
	SpareBytes = 8
	// MaxCodeBytes is the most that one code takes.
	MaxCodeBytes = 9
	// MaxOrder is the highest order of a code.
	MaxOrder = 15

	linearBuckets = 4
)

// Writer writes into a buffer that its user keeps large enough.
type Writer struct {
	Buffer []byte
	Mark
}

// Mark is a place in a Writer, to go back to.
type Mark struct {
	flushed int // whole bytes
	pending uint64
	count   uint // bits pending, under 8 between calls
}

// At returns the mark at the start of a byte.
func At(offset int) Mark { return Mark{flushed: offset} }

// Bits returns how many come before the mark.
func (m Mark) Bits() int { return m.flushed*8 + int(m.count) }

// Write appends up to 56 bits. The value must fit them.
func (w *Writer) Write(value uint64, count uint) {
	w.pending |= value << (w.count & 63)
	w.count += count
	binary.LittleEndian.PutUint64(w.Buffer[w.flushed:], w.pending)
	w.flushed += int(w.count >> 3)
	w.pending >>= w.count & 56
	w.count &= 7
}

// Flag appends one bit.
func (w *Writer) Flag(set bool) {
	if set {
		w.Write(1, 1)
	} else {
		w.Write(0, 1)
	}
}

// Copy appends the first bits of what another Writer wrote.
func (w *Writer) Copy(from []byte, count uint) {
	for ; count > 56; from, count = from[7:], count-56 {
		w.Write(binary.LittleEndian.Uint64(from)&(1<<56-1), 56)
	}
	w.Write(binary.LittleEndian.Uint64(from)&(1<<(count&63)-1), count)
}

// Bytes returns all that was written, padded with zeros.
func (w *Writer) Bytes() []byte {
	w.Write(0, 0) // clears what was written past a mark that it has gone back to
	return w.Buffer[:(w.Bits()+7)/8]
}

// Code appends a code.
func (w *Writer) Code(value uint32, order uint8) {
	if short := ShortCode(value, order); short != 0 {
		w.Write(uint64(short>>8), uint(short&0xff))
	} else {
		w.longCode(value, order)
	}
}

func (w *Writer) longCode(value uint32, order uint8) {
	zeros, width := uint(value>>order), uint(order)
	if zeros >= linearBuckets {
		width = uint(bits.Len32(value) - 1)
		zeros = width + 2 - uint(order)
	}
	w.Write(0, zeros)
	w.Write(uint64(value)&(1<<width-1)<<1|1, width+1)
}

// LongestShortCode is the most bits that ShortCode gives.
const LongestShortCode = 14

// ShortCode returns a code's bits above a byte with their count, or 0 for a large value or order.
func ShortCode(value uint32, order uint8) uint32 {
	if value < 64 && order < 8 {
		return shortCodes[order][value]
	}
	return 0
}

var shortCodes = func() (codes [8][64]uint32) {
	for order := range codes {
		for value := range codes[order] {
			w := Writer{Buffer: make([]byte, 2*SpareBytes)}
			w.longCode(uint32(value), uint8(order))
			codes[order][value] = binary.LittleEndian.Uint32(w.Buffer)<<8 | uint32(w.Bits())
		}
	}
	return codes
}()

// Codes is Code for each value, and quicker.
func (w *Writer) Codes(values []uint32, orders []uint8) {
	pending, count := uint64(0), uint(0)
	for i, order := range orders[:len(values)] {
		short := ShortCode(values[i], order)
		if short == 0 || count > 56-LongestShortCode {
			w.Write(pending, count)
			pending, count = 0, 0
			if short == 0 {
				w.longCode(values[i], order)
			}
		}
		pending |= uint64(short>>8) << (count & 63)
		count += uint(short & 0xff)
	}
	w.Write(pending, count)
}

// Reader leaves it to its user to stop in time: the data needs padding for all that is read between two looks at Position.
type Reader struct {
	Data []byte
	// Position counts bits.
	Position uint
	// Overlong is set by a code of more than 32 bits' worth.
	Overlong bool
}

// peek returns at least 56 bits from a position on.
func peek(data []byte, position uint) uint64 {
	return binary.LittleEndian.Uint64(data[position>>3:]) >> (position & 7)
}

// Read takes up to 56 bits.
func (r *Reader) Read(count uint) uint64 {
	value := peek(r.Data, r.Position) & (1<<count - 1)
	r.Position += count
	return value
}

// Code takes a code.
func (r *Reader) Code(order uint8) uint32 {
	var value [1]uint32
	r.Codes(value[:], []uint8{order})
	return value[0]
}

// Codes is Code for each value, and quicker.
func (r *Reader) Codes(values []uint32, orders []uint8) {
	data, position := r.Data, r.Position
	for i, order := range orders[:len(values)] {
		next := peek(data, position)
		zeros := uint(bits.TrailingZeros64(next))
		width, first := uint(order), uint64(zeros)<<(order&63)
		next >>= (zeros + 1) & 63
		if zeros >= linearBuckets {
			width += zeros - 2
			if width > 31 {
				r.Overlong = true
				return
			}
			next, first = peek(data, position+zeros+1), 1<<width
		}
		position += zeros + 1 + width
		values[i] = uint32(first + next&(1<<(width&63)-1))
	}
	r.Position = position
}

// Scale follows the size of one code's recent values. It holds 32 times their running mean.
type Scale uint32

// Order returns the best order for such values.
func (s Scale) Order() uint8 { return uint8(min(bits.Len32(uint32(s+12)>>6), MaxOrder)) }

// Observe takes a value. One outlier does not inflate the codes after it by much.
func (s *Scale) Observe(value uint32) {
	*s += Scale(min(value, uint32(*s)/8+8, 1<<20)) - (*s+31)>>5
}

// Zigzag makes a signed number small if it is near zero.
func Zigzag(value int32) uint32 { return uint32(value<<1 ^ value>>31) }

// Unzigzag is the inverse of Zigzag.
func Unzigzag(value uint32) int32 { return int32(value>>1) ^ -int32(value&1) }
