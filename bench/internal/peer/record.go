package peer

import (
	"bytes"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/battlesync/battlesync/netcode/motion"
)

// recordsPerBatch keeps a datagram near battlesync's 1,200 bytes.
const recordsPerBatch = 26

// batch is one datagram of the relay or the forwarder.
type batch struct {
	_msgpack struct{} `msgpack:",as_array"` //nolint:unused // read by msgpack
	Seat     int
	Frame    int
	Records  []record
}

type record struct {
	_msgpack            struct{} `msgpack:",as_array"` //nolint:unused // read by msgpack
	Index               uint32
	X, Y, Z             float32
	Yaw, Pitch, MoveYaw float32
	InputX, InputY      float32
	Flags               uint16
}

func newRecord(index uint32, p *motion.Pose) record {
	return record{
		Index: index, X: float32(p.Position.X), Y: float32(p.Position.Y), Z: float32(p.Position.Z),
		Yaw: float32(p.Yaw), Pitch: float32(p.Pitch), MoveYaw: float32(p.MoveYaw),
		InputX: float32(p.Input[0]), InputY: float32(p.Input[1]), Flags: p.Flags,
	}
}

// codec reuses its buffers, so it serves one goroutine.
type codec struct {
	out     bytes.Buffer
	in      bytes.Reader
	encoder *msgpack.Encoder
	decoder *msgpack.Decoder
}

func newCodec() *codec {
	c := new(codec)
	c.encoder, c.decoder = msgpack.NewEncoder(&c.out), msgpack.NewDecoder(&c.in)
	c.encoder.UseCompactInts(true)
	return c
}

// encode's result lasts until the next call.
func (c *codec) encode(b *batch) ([]byte, error) {
	c.out.Reset()
	err := c.encoder.Encode(b)
	return c.out.Bytes(), err
}

// decode refuses more records than a batch holds, for which msgpack would allocate unasked.
func (c *codec) decode(datagram []byte, into *batch) bool {
	if _, _, records, ok := c.peek(datagram); !ok || records > recordsPerBatch {
		return false
	}
	c.in.Reset(datagram)
	return c.decoder.Decode(into) == nil
}

// peek reads a batch's header alone.
func (c *codec) peek(datagram []byte) (seat, frame, records int, ok bool) {
	c.in.Reset(datagram)
	_, batchErr := c.decoder.DecodeArrayLen()
	seat, seatErr := c.decoder.DecodeInt()
	frame, frameErr := c.decoder.DecodeInt()
	records, recordsErr := c.decoder.DecodeArrayLen()
	return seat, frame, records, batchErr == nil && seatErr == nil && frameErr == nil && recordsErr == nil
}
