package wire

import (
	"errors"
	"math/bits"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/internal/bitio"
)

// Batch is a run of the server's Action and Damage messages, packed into bits. They are a fifth of a
// battle's traffic as MessagePack, and less than half that in this form.
//
// The bits are: the number of events (7), the width of an index (5) and of a variant (5), and then each event:
//
//	0, its agent, kind (2), variant, whether it is placed (1), its tick, and codes for weapon and object. A placed one goes on
//	   with its yaw (9), and codes for pitch, and for x, y and z less those of the placed one before.
//	   A release ends with a 0, or a 1 and codes for its launch.
//	1, its attacker, victim, tick, and codes for damage, health and kind. Then a 0, or a 1 and codes for claim, shield and object.
//	   Then a 0, or a 1 and its effect: four flags, if directed its yaw (8) and a code for pitch, and codes for the rest.
//
// The first event's tick is whole (32). Each later one is a code for its difference from the one before.
type Batch struct{ Bits []byte }

const (
	maxBatchEvents, batchCountBits = 127, 7
	widthBits, yawBits             = 5, 9
	maxEventBytes                  = 15 + 13*bitio.MaxCodeBytes
	maxBatchBytes                  = 3 + maxBatchEvents*maxEventBytes
)

var (
	tickOrders   = [...]uint8{1}
	actionOrders = [...]uint8{0, 0}
	launchOrders = [...]uint8{4, 4, 7, 8, 8, 6}
	pitchOrders  = [...]uint8{3}
	effectOrders = [...]uint8{2, 0, 0, 0}
	placeOrders  = [...]uint8{3, 10, 8, 6}
	damageOrders = [...]uint8{3, 6, 0}
	extraOrders  = [...]uint8{12, 0, 0}

	errBadBatch = errors.New("malformed batch")
)

func (m *Batch) fields(c *Codec) { c.blob(&m.Bits, maxBatchBytes) }

// Packer makes batches. The zero value is ready.
type Packer struct {
	batch  Batch
	buffer []byte
}

// Next returns what to send first of some messages, valid until the next call, and the rest of them.
func (p *Packer) Next(messages []Message) (first Message, rest []Message) {
	var indices agentmap.Index
	var variants uint16
	count := 0
	for _, message := range messages[:min(len(messages), maxBatchEvents)] {
		if a, ok := message.(*Action); ok && a.Kind <= Block && a.Shot == 0 && a.ViewLagTicks == 0 {
			indices, variants = indices|a.Agent, variants|a.Variant
		} else if d, ok := message.(*Damage); ok {
			indices |= d.Attacker | d.Victim
		} else {
			break
		}
		count++
	}
	if count == 0 {
		return messages[0], messages[1:]
	}
	if p.buffer == nil {
		p.buffer = make([]byte, maxBatchBytes+bitio.SpareBytes)
	}
	w, indexBits, variantBits := bitio.Writer{Buffer: p.buffer}, uint(bits.Len32(uint32(indices))), uint(bits.Len16(variants))
	w.Write(uint64(count)|uint64(indexBits|variantBits<<widthBits)<<batchCountBits, batchCountBits+2*widthBits)
	var last lastEvent
	for _, message := range messages[:count] {
		if a, ok := message.(*Action); ok {
			w.Write(uint64(a.Agent)<<1|uint64(a.Kind)<<(1+indexBits)|uint64(a.Variant)<<(3+indexBits), 3+indexBits+variantBits)
			last.packAction(&w, a)
		} else {
			last.packDamage(&w, message.(*Damage), indexBits)
		}
	}
	p.batch.Bits = w.Bytes()
	return &p.batch, messages[count:]
}

// Unpack returns a batch's messages.
func (m *Batch) Unpack() (messages []Message, err error) {
	r := bitio.Reader{Data: make([]byte, len(m.Bits)+maxEventBytes+3+bitio.SpareBytes)}
	copy(r.Data, m.Bits)
	count, indexBits, variantBits := r.Read(batchCountBits), uint(r.Read(widthBits)), uint(r.Read(widthBits))
	var last lastEvent
	for ; !r.Overlong && r.Position <= 8*uint(len(m.Bits)) && variantBits <= 16; count-- {
		if count == 0 {
			return messages, nil
		}
		if r.Read(1) == 1 {
			messages = append(messages, last.unpackDamage(&r, indexBits))
			continue
		}
		a := &Action{Agent: agentmap.Index(r.Read(indexBits)), Kind: ActionKind(r.Read(2)), Variant: uint16(r.Read(variantBits))}
		last.unpackAction(&r, a)
		messages = append(messages, a)
	}
	return nil, errBadBatch
}
