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
//	0, its agent, kind (2), variant, whether it is placed (1), and codes for weapon, object, and tick less that of
//	   the action before. The first action's tick is whole (32), before its codes. A placed one goes on with
//	   its yaw (9), and codes for pitch, and for x, y and z less those of the placed one before.
//	1, its attacker, victim, codes for damage, health and kind, and a 0, or a 1 and codes for claim, shield and object.
type Batch struct{ Bits []byte }

const (
	maxBatchEvents, batchCountBits = 127, 7
	widthBits, yawBits             = 5, 9
	maxEventBytes                  = 13 + 7*bitio.MaxCodeBytes
	maxBatchBytes                  = 3 + maxBatchEvents*maxEventBytes
)

var (
	actionOrders = [...]uint8{0, 0, 0}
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
		if a, ok := message.(*Action); ok && a.Kind <= Block && a.Shot == 0 {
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
	var last lastAction
	for _, message := range messages[:count] {
		if a, ok := message.(*Action); ok {
			w.Write(uint64(a.Agent)<<1|uint64(a.Kind)<<(1+indexBits)|uint64(a.Variant)<<(3+indexBits), 3+indexBits+variantBits)
			last.pack(&w, a)
		} else {
			packDamage(&w, message.(*Damage), indexBits)
		}
	}
	p.batch.Bits = w.Bytes()
	return &p.batch, messages[count:]
}

// lastAction is what a batch's next action is given as a difference from.
type lastAction struct {
	exists   bool
	tick     uint32
	position [3]int32
}

func (last *lastAction) pack(w *bitio.Writer, a *Action) {
	w.Flag(!a.Unplaced)
	if !last.exists {
		last.exists, last.tick = true, a.Tick
		w.Write(uint64(a.Tick), 32)
	}
	w.Codes([]uint32{uint32(a.Weapon), uint32(a.Object), bitio.Zigzag(int32(a.Tick - last.tick))}, actionOrders[:])
	last.tick = a.Tick
	if a.Unplaced {
		return
	}
	w.Write(uint64(a.At.Yaw%(1<<yawBits)), yawBits)
	codes := [len(placeOrders)]uint32{bitio.Zigzag(int32(a.At.Pitch))}
	for axis, position := range a.At.Position {
		codes[1+axis] = bitio.Zigzag(position - last.position[axis])
	}
	w.Codes(codes[:], placeOrders[:])
	last.position = a.At.Position
}

func (last *lastAction) unpack(r *bitio.Reader, a *Action) {
	a.Unplaced = r.Read(1) == 0
	if !last.exists {
		last.exists, last.tick = true, uint32(r.Read(32))
	}
	var codes [len(placeOrders)]uint32
	r.Codes(codes[:len(actionOrders)], actionOrders[:])
	last.tick += uint32(bitio.Unzigzag(codes[2]))
	a.Weapon, a.Object, a.Tick = uint8(codes[0]), ObjectID(codes[1]), last.tick
	if a.Unplaced {
		return
	}
	a.At.Yaw = uint16(r.Read(yawBits))
	r.Codes(codes[:], placeOrders[:])
	for axis := range last.position {
		last.position[axis] += bitio.Unzigzag(codes[1+axis])
	}
	a.At.Pitch, a.At.Position = int8(bitio.Unzigzag(codes[0])), last.position
}

func packDamage(w *bitio.Writer, d *Damage, indexBits uint) {
	w.Write(uint64(d.Attacker)<<1|1, 1+indexBits)
	w.Write(uint64(d.Victim), indexBits)
	w.Codes([]uint32{uint32(d.Damage), uint32(d.Health), uint32(d.Kind)}, damageOrders[:])
	if extra := [...]uint32{d.Claim, uint32(d.Shield), uint32(d.Object)}; extra == [3]uint32{} {
		w.Write(0, 1)
	} else {
		w.Write(1, 1)
		w.Codes(extra[:], extraOrders[:])
	}
}

// Unpack returns a batch's messages.
func (m *Batch) Unpack() (messages []Message, err error) {
	r := bitio.Reader{Data: make([]byte, len(m.Bits)+maxEventBytes+3+bitio.SpareBytes)}
	copy(r.Data, m.Bits)
	count, indexBits, variantBits := r.Read(batchCountBits), uint(r.Read(widthBits)), uint(r.Read(widthBits))
	var last lastAction
	for ; !r.Overlong && r.Position <= 8*uint(len(m.Bits)) && variantBits <= 16; count-- {
		if count == 0 {
			return messages, nil
		}
		if r.Read(1) == 1 {
			messages = append(messages, unpackDamage(&r, indexBits))
			continue
		}
		a := &Action{Agent: agentmap.Index(r.Read(indexBits)), Kind: ActionKind(r.Read(2)), Variant: uint16(r.Read(variantBits))}
		last.unpack(&r, a)
		messages = append(messages, a)
	}
	return nil, errBadBatch
}

func unpackDamage(r *bitio.Reader, indexBits uint) *Damage {
	d := &Damage{Attacker: agentmap.Index(r.Read(indexBits)), Victim: agentmap.Index(r.Read(indexBits))}
	var codes, extra [3]uint32
	r.Codes(codes[:], damageOrders[:])
	if r.Read(1) == 1 {
		r.Codes(extra[:], extraOrders[:])
	}
	d.Damage, d.Health, d.Kind = int32(codes[0]), int32(codes[1]), HitKind(codes[2])
	d.Claim, d.Shield, d.Object = extra[0], uint8(extra[1]), ObjectID(extra[2])
	return d
}
