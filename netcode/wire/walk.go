package wire

import "github.com/vmihailenco/msgpack/v5/msgpcode"

// skipValue returns what follows the first MessagePack value. It checks the depth, and every
// declared length against the bytes that remain, since the library allocates on trust.
func skipValue(data []byte, depth int) (rest []byte, ok bool) {
	if len(data) == 0 {
		return nil, false
	}
	shape, ok := shapeOf(data[0])
	data = data[1:]
	if !ok || len(data) < shape.lengthBytes {
		return nil, false
	}
	length := shape.length
	for _, b := range data[:shape.lengthBytes] {
		length = length<<8 | uint64(b)
	}
	data = data[shape.lengthBytes:]
	if shape.valuesPerItem == 0 {
		length += shape.extraBytes
		if length > uint64(len(data)) {
			return nil, false
		}
		return data[length:], true
	}
	if depth == 0 {
		return nil, false
	}
	for range length * shape.valuesPerItem {
		data, ok = skipValue(data, depth-1)
		if !ok {
			return nil, false
		}
	}
	return data, true
}

// valueShape says what follows a value's first byte. The length counts bytes, or
// in an array or a map, items.
type valueShape struct {
	length, extraBytes, valuesPerItem uint64
	lengthBytes                       int
}

func shapeOf(code byte) (valueShape, bool) {
	within := func(first, last byte) bool { return first <= code && code <= last }
	switch {
	case msgpcode.IsFixedNum(code), code == msgpcode.Nil, code == msgpcode.False, code == msgpcode.True:
		return valueShape{}, true
	case within(msgpcode.Uint8, msgpcode.Int64):
		return valueShape{length: 1 << ((code - msgpcode.Uint8) % 4)}, true
	case msgpcode.IsFixedArray(code):
		return valueShape{length: uint64(code & msgpcode.FixedArrayMask), valuesPerItem: 1}, true
	case msgpcode.IsFixedMap(code):
		return valueShape{length: uint64(code & msgpcode.FixedMapMask), valuesPerItem: 2}, true
	case msgpcode.IsFixedString(code):
		return valueShape{length: uint64(code & msgpcode.FixedStrMask)}, true
	case within(msgpcode.Float, msgpcode.Double):
		return valueShape{length: 4 << (code - msgpcode.Float)}, true
	case within(msgpcode.Bin8, msgpcode.Bin32):
		return valueShape{lengthBytes: 1 << (code - msgpcode.Bin8)}, true
	case within(msgpcode.Str8, msgpcode.Str32):
		return valueShape{lengthBytes: 1 << (code - msgpcode.Str8)}, true
	case within(msgpcode.Ext8, msgpcode.Ext32):
		return valueShape{lengthBytes: 1 << (code - msgpcode.Ext8), extraBytes: 1}, true
	case within(msgpcode.FixExt1, msgpcode.FixExt16):
		return valueShape{length: 1 << (code - msgpcode.FixExt1), extraBytes: 1}, true
	case within(msgpcode.Array16, msgpcode.Array32):
		return valueShape{lengthBytes: 2 << (code - msgpcode.Array16), valuesPerItem: 1}, true
	case within(msgpcode.Map16, msgpcode.Map32):
		return valueShape{lengthBytes: 2 << (code - msgpcode.Map16), valuesPerItem: 2}, true
	}
	return valueShape{}, false
}
