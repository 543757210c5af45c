package motion

// Slot is an agent's position in a Table. Slots are reused, so memory follows the living agents.
// A Table holds 16,384 at the most.
type Slot int32

// serial numbers an agent's samples in a Table. It wraps.
type serial uint16

// keptSamples of each agent can serve as baselines.
const keptSamples = 16

// Table holds the recent samples of each agent, for any number of Senders. What they
// would all work out alike, it works out once. The zero value is empty.
type Table struct {
	digests []digest
	kept    [][keptSamples]Sample
	// lastRest is the tick of each agent's latest resting sample.
	lastRest []Tick
	free     []Slot

	// changed lists the slots that were set in the present round. A round ends with the first Set after a Rank.
	changed    []Slot
	round      uint32
	ranked     bool
	prefetched Tick // means nothing
	codes      codeCache
	// Each Sender uses these in turn.
	positions []position
	frame     [frameBufferBytes]byte
}

// digest is all that ranking reads of an agent. It is half a cache line, because every viewer reads it.
type digest struct {
	// misses rates each kept sample by how badly it predicts the newest, or is 0 if nobody has asked.
	misses [keptSamples]uint8
	x, y   int32
	serial serial // the newest's
	// coded leads to the newest's deltas in the cache.
	coded uint16
	// sent means that the newest has gone to some peer, so that it must be kept.
	sent, changed bool
	onDeck        bool
}

// Add takes a slot for an agent.
func (t *Table) Add(first Sample) Slot {
	slot := Slot(len(t.digests))
	if last := len(t.free) - 1; last >= 0 {
		slot, t.free = t.free[last], t.free[:last]
	} else {
		t.digests, t.kept, t.lastRest = append(t.digests, digest{}), append(t.kept, [keptSamples]Sample{}), append(t.lastRest, 0)
	}
	t.digests[slot] = digest{x: first.Position[0], y: first.Position[1], changed: t.digests[slot].changed}
	t.kept[slot][0], t.lastRest[slot] = first, first.Tick
	return slot
}

// Remove frees a slot. Every Sender must drop it before the next Add.
func (t *Table) Remove(slot Slot) { t.free = append(t.free, slot) }

func (t *Table) newest(slot Slot) *Sample { return &t.kept[slot][t.digests[slot].serial%keptSamples] }

// Set gives a slot a new sample. One that is not later, or that repeats a rest, is no news and is ignored.
func (t *Table) Set(slot Slot, sample *Sample) {
	newest, d := t.newest(slot), &t.digests[slot]
	if sample.Tick.Since(newest.Tick) <= 0 {
		return
	}
	d.x, d.y, d.onDeck = sample.Position[0], sample.Position[1], sample.Position.Deck() != 0
	if sample.Riding() && newest.Riding() {
		newest.Position = sample.Position // no news
	}
	if sample.Resting() {
		if sample.State == newest.State {
			return
		}
		t.lastRest[slot] = sample.Tick
	}
	if t.ranked {
		t.startRound()
	}
	if d.sent {
		d.serial++
	}
	*t.newest(slot), d.misses, d.coded, d.sent = *sample, [keptSamples]uint8{}, 0, false
	if !d.changed {
		d.changed, t.changed = true, append(t.changed, slot)
	}
}

// Locate follows an Add or a Set of a sample that is on a deck, and says where in the scene it is.
func (t *Table) Locate(slot Slot, at Point) { t.digests[slot].x, t.digests[slot].y = at[0], at[1] }

func (t *Table) startRound() {
	for _, slot := range t.changed {
		t.digests[slot].changed = false
	}
	t.changed, t.ranked = t.changed[:0], false
	t.round++
}

// recall returns one of a slot's samples, or nil if it is no longer kept.
func (t *Table) recall(slot Slot, number serial) *Sample {
	if t.digests[slot].serial-number >= keptSamples {
		return nil
	}
	return &t.kept[slot][number%keptSamples]
}

// Prefetch reads the samples that Set will need, so that their cache misses overlap. Call it after PrefetchDigests.
func (t *Table) Prefetch(slot Slot) Tick {
	kept, newest := &t.kept[slot], t.digests[slot].serial
	return kept[(newest+1)%keptSamples].Tick + kept[newest%keptSamples].Tick + kept[(newest-1)%keptSamples].Tick
}

// PrefetchDigests reads the digests in order. After a tick's sleep they are out of the cache, and one
// sweep costs less than the misses of a few of them.
func (t *Table) PrefetchDigests() {
	sum := t.prefetched
	for i := 0; i < len(t.digests); i += 2 {
		sum += Tick(t.digests[i].serial)
	}
	t.prefetched = sum
}
