package motion

import (
	"math"

	"github.com/battlesync/battlesync/netcode/internal/bitio"
)

// orders are those of each code of a delta.
type orders [codeCount]uint8

// absoluteOrders are those of a delta without a baseline.
var absoluteOrders = orders{3, 8, 3, 3, 3, 1, 13, 13, 9, 6, 3, 3}

// maxBodyBytes is the most that a delta's marks, onset and codes take.
const maxBodyBytes = 4 + codeCount*bitio.MaxCodeBytes

// learnEvery so many updates, one adjusts the coding of later ones.
const learnEvery = 8

// codeCache holds one tick's deltas as bits. Viewers mostly want the same sample from the same baseline, so it is coded once.
type codeCache struct {
	tick    Tick
	entries []coded // from 1
	bits    []byte
	// The orders hold for the tick. They follow the scales.
	orders   [precisionCount][shapeCount]orders
	scales   [precisionCount][shapeCount][codeCount]bitio.Scale
	steering steering
	steered  bool
	observed [precisionCount][shapeCount]uint8
}

// recipe says which delta of a slot's newest sample is wanted.
type recipe struct {
	base serial
	// basePrecision is precisionCount if there is no baseline.
	basePrecision, precision precision
}

type coded struct {
	recipe
	slot      Slot
	tick      Tick
	age       uint32
	offset    uint32
	next      uint16 // of the same slot
	bits      uint16
	shape     shape
	precision precision // may be finer than the recipe's
	hasMark   bool
}

// startTick empties the cache if it is of another tick.
func (t *Table) startTick(now Tick) {
	c := &t.codes
	if now == c.tick && len(c.entries) > 0 {
		return
	}
	t.emptyCache()
	c.tick, c.steered = now, c.steering.holds()
	for g := range c.orders {
		for s := range c.orders[g] {
			for code, scale := range &c.scales[g][s] {
				c.orders[g][s][code] = min(scale.Order(), 1<<orderBits-1)
			}
		}
	}
}

func (t *Table) emptyCache() {
	c := &t.codes
	for i := 1; i < len(c.entries); i++ {
		t.digests[c.entries[i].slot].coded = 0
	}
	c.entries, c.bits = append(c.entries[:0], coded{}), c.bits[:0]
}

// code returns a delta, which is valid until the next call.
func (t *Table) code(slot Slot, want recipe) *coded {
	c, d := &t.codes, &t.digests[slot]
	for i := d.coded; i != 0; i = c.entries[i].next {
		if c.entries[i].recipe == want {
			return &c.entries[i]
		}
	}
	if len(c.entries) == math.MaxUint16 {
		t.emptyCache()
	}
	sample, base := t.newest(slot), &origin
	u := delta{steered: c.steered}
	var gradedBase, gradedSample State
	u.precision = want.precision
	if sample.Resting() { // nothing would come to refine it
		u.precision = fine
	}
	if older := t.recall(slot, want.base); want.basePrecision < precisionCount && older != nil && older != sample && older.Riding() == sample.Riding() {
		base, u.age = older.graded(want.basePrecision, &gradedBase), uint32(sample.Tick-older.Tick)
	}
	u.encode(base, sample.graded(u.precision, &gradedSample))
	if u.shape == lively && len(c.entries)%learnEvery == 1 {
		c.steering.observe(base, &sample.State)
	}

	offset := len(c.bits)
	if cap(c.bits)-offset < maxBodyBytes+bitio.SpareBytes {
		c.bits = append(make([]byte, 0, 2*offset+1024), c.bits...)
	}
	w := bitio.Writer{Buffer: c.bits[offset:cap(c.bits)]}
	c.write(&w, &u)
	c.bits = c.bits[:offset+(w.Bits()+7)/8]
	c.entries = append(c.entries, coded{want, slot, sample.Tick, u.age, uint32(offset), d.coded, uint16(w.Bits()), u.shape, u.precision, u.marks != 0})
	d.coded, d.sent = uint16(len(c.entries)-1), true
	return &c.entries[d.coded]
}

func (c *codeCache) write(w *bitio.Writer, u *delta) {
	if u.marks != 0 {
		w.Write(uint64(u.marks), marksBits)
	}
	if u.shape == lively {
		w.Write(uint64(u.onset), onsetBits)
	}
	codes := u.codes[:u.shape.codeCount()]
	if u.age == 0 {
		w.Codes(codes, absoluteOrders[:])
		return
	}
	w.Codes(codes, c.orders[u.precision][u.shape][:])
	c.observed[u.precision][u.shape]++
	if c.observed[u.precision][u.shape]%learnEvery == 0 {
		for i, code := range codes {
			c.scales[u.precision][u.shape][i].Observe(code)
		}
	}
}
