package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/battlesync/battlesync/internal/plaintext"
)

func (c *Codec) check(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *Codec) checkLength(what string, length, limit int) bool {
	if length > limit {
		c.check(fmt.Errorf("%s of %d, above the limit of %d", what, length, limit))
	}
	return c.err == nil
}

// next accounts for one field, and reports whether there is one to read or write.
func (c *Codec) next() bool {
	if c.err != nil || c.decoding && c.count == 0 {
		return false
	}
	if c.decoding {
		c.count--
	} else {
		c.count++
		c.starts = append(c.starts, c.output.Len())
	}
	return true
}

// record is an array of fields.
func (c *Codec) record(fields func()) {
	if !c.next() {
		return
	}
	outer := c.count
	if c.decoding {
		count, err := c.decoder.DecodeArrayLen()
		c.check(err)
		c.count = max(count, 0)
		fields()
		for c.next() {
			c.check(c.decoder.Skip())
		}
	} else {
		start, outerStarts := c.output.Len(), len(c.starts)
		c.output.WriteByte(msgpcode.FixedArrayLow)
		c.count = 0
		fields()
		c.trimZeros(outerStarts)
		c.writeCount(start)
	}
	c.count = outer
}

// writeCount finishes the one-byte header of a record, and widens it if the count does not fit.
func (c *Codec) writeCount(start int) {
	if c.count <= int(msgpcode.FixedArrayMask) {
		c.output.Bytes()[start] |= byte(c.count)
		return
	}
	c.output.Write([]byte{0, 0})
	record := c.output.Bytes()[start:]
	copy(record[3:], record[1:])
	record[0], record[1], record[2] = msgpcode.Array16, 0, byte(c.count)
}

// trimZeros ends a record, whose fields are those of starts from the given one on.
func (c *Codec) trimZeros(firstField int) {
	for _, start := range slices.Backward(c.starts[firstField:]) {
		field := c.output.Bytes()[start:]
		if len(field) != 1 || bytes.IndexByte(zeros, field[0]) < 0 {
			break
		}
		c.output.Truncate(start)
		c.count--
	}
	c.starts = c.starts[:firstField]
}

var zeros = []byte{0, msgpcode.False, msgpcode.FixedStrLow, msgpcode.FixedArrayLow}

func list[T any](c *Codec, items *[]T, limit int, item func(*Codec, *T)) {
	if !c.next() {
		return
	}
	outer := c.count
	if c.decoding {
		length, err := c.decoder.DecodeArrayLen()
		c.check(err)
		if c.checkLength("a list", length, limit) && length > 0 {
			*items = make([]T, length)
		}
	} else if c.checkLength("a list", len(*items), limit) {
		c.check(c.encoder.EncodeArrayLen(len(*items)))
	}
	outerStarts := len(c.starts)
	c.count = len(*items)
	for i := range *items {
		item(c, &(*items)[i])
	}
	c.count, c.starts = outer, c.starts[:outerStarts]
}

func integer[T ~int8 | ~uint8 | ~uint16 | ~int32 | ~uint32 | ~int64](c *Codec, value *T) {
	if !c.next() {
		return
	}
	if !c.decoding {
		c.check(c.encoder.EncodeInt(int64(*value)))
		return
	}
	code, _ := c.decoder.PeekCode() // a failure recurs below
	wide, err := c.decoder.DecodeInt64()
	c.check(err)
	*value = T(wide)
	if int64(*value) != wide || code == msgpcode.Uint64 && wide < 0 {
		c.check(fmt.Errorf("a number is out of the range of %T", *value))
	}
}

func (c *Codec) boolean(value *bool) {
	if !c.next() {
		return
	}
	if !c.decoding {
		c.check(c.encoder.EncodeBool(*value))
		return
	}
	var err error
	*value, err = c.decoder.DecodeBool()
	c.check(err)
}

func (c *Codec) float(value *float64) {
	if !c.next() {
		return
	}
	if c.decoding {
		code, _ := c.decoder.PeekCode() // a failure recurs below
		var err error
		*value, err = c.decoder.DecodeFloat64()
		c.check(err)
		if code == msgpcode.Uint64 && *value < 0 { // the library wraps it
			c.check(errors.New("a number is out of the range of int64"))
		}
	} else {
		c.check(c.encoder.EncodeFloat64(*value))
	}
	if math.IsNaN(*value) || math.IsInf(*value, 0) {
		c.check(fmt.Errorf("%v is not a finite number", *value))
	}
}

func (c *Codec) blob(value *[]byte, limitBytes int) {
	if !c.next() {
		return
	}
	if c.decoding {
		*value = c.readBytes(limitBytes)
	} else if c.checkLength("a size in bytes", len(*value), limitBytes) {
		c.check(c.encoder.EncodeBytesLen(len(*value)))
		c.output.Write(*value)
	}
}

func (c *Codec) readBytes(limitBytes int) []byte {
	length, err := c.decoder.DecodeBytesLen()
	c.check(err)
	if !c.checkLength("a size in bytes", length, limitBytes) || length <= 0 {
		return nil
	}
	value := make([]byte, length)
	_, err = io.ReadFull(&c.input, value)
	c.check(err)
	return value
}

// text refuses what could drive a terminal or reorder the text around it.
func text[T ~string](c *Codec, value *T, limitBytes int) { textWith(c, value, limitBytes, ' ') }

func name[T ~string](c *Codec, value *T) { text(c, value, MaxNameBytes) }

func textWith[T ~string](c *Codec, value *T, limitBytes int, allowed rune) {
	if !c.next() {
		return
	}
	if c.decoding {
		*value = T(c.readBytes(limitBytes))
	} else if c.checkLength("a size in bytes", len(*value), limitBytes) {
		c.check(c.encoder.EncodeString(string(*value)))
	}
	if !utf8.ValidString(string(*value)) {
		c.check(fmt.Errorf("text %+.40q is not UTF-8", *value))
	}
	for _, r := range string(*value) {
		if plaintext.SteersDisplay(r) && r != allowed {
			c.check(fmt.Errorf("text %+.40q has a control character", *value))
			return
		}
	}
}

// records is a list whose items are records.
func records[T any](c *Codec, items *[]T, limit int, fields func(*T, *Codec)) {
	list(c, items, limit, func(c *Codec, item *T) { c.record(func() { fields(item, c) }) })
}

// optional is a record that is empty for nil, so the value needs a field that is never zero.
func optional[T any](c *Codec, value **T, fields func(*T, *Codec)) {
	c.record(func() {
		if c.decoding && c.count > 0 {
			*value = new(T)
		}
		if *value != nil {
			fields(*value, c)
		}
	})
}
