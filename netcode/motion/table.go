package motion

// Slot is an agent's place in a Table. Slots are reused, so memory follows the living agents.
type Slot int32

// serial numbers an agent's samples in a Table. It wraps.
type serial uint16

// keptSamples of each agent can serve as baselines.
const keptSamples = 16

// Table holds the recent samples of each agent, for any number of Senders. What they
// would all work out alike, it works out once. The zero value is empty.
type Table struct {
	digests []digest
	newest  []Sample
	kept    [][keptSamples]Sample
	// lastRest is the tick of each agent's latest resting sample.
	lastRest []Tick
	changed  []Slot
	free     []Slot
	touched  Tick
}

// digest is all that ranking reads of an agent, kept small because it is read for every viewer on every tick.
type digest struct {
	// misses rates each kept sample by how badly it predicts the newest.
	misses [keptSamples]uint8
	serial serial // the newest's
	// shown has a bit for each kept sample that some peer may be showing. Only those are rated.
	shown   uint16
	changed bool
}

// Add takes a slot for an agent.
func (t *Table) Add(first Sample) Slot {
	slot := Slot(len(t.digests))
	if last := len(t.free) - 1; last >= 0 {
		slot, t.free = t.free[last], t.free[:last]
	} else {
		t.digests, t.newest, t.lastRest = append(t.digests, digest{}), append(t.newest, Sample{}), append(t.lastRest, 0)
		t.kept = append(t.kept, [keptSamples]Sample{})
	}
	t.digests[slot] = digest{shown: 1, changed: t.digests[slot].changed}
	t.newest[slot], t.kept[slot][0], t.lastRest[slot] = first, first, first.Tick
	return slot
}

// Remove frees a slot. Every Sender must drop it before the next Add.
func (t *Table) Remove(slot Slot) { t.free = append(t.free, slot) }

// Set gives a slot a new sample. One that is not later, or that repeats a rest, is no news and is ignored.
func (t *Table) Set(slot Slot, sample *Sample) {
	newest, d := &t.newest[slot], &t.digests[slot]
	if sample.Tick.Since(newest.Tick) <= 0 {
		return
	}
	if sample.Riding() && newest.Riding() {
		newest.Position = sample.Position // no news
	}
	if sample.Resting() {
		if sample.State == newest.State {
			return
		}
		t.lastRest[slot] = sample.Tick
	}
	d.serial++
	*newest, t.kept[slot][d.serial%keptSamples] = *sample, *sample
	if !d.changed {
		d.changed, t.changed = true, append(t.changed, slot)
	}
}

// recall returns one of a slot's samples, or nil if it is no longer kept.
func (t *Table) recall(slot Slot, number serial) *Sample {
	if t.digests[slot].serial-number >= keptSamples {
		return nil
	}
	return &t.kept[slot][number%keptSamples]
}
