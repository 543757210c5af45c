package motion

// Slot is an agent's place in a Table. Slots are reused, so memory follows the living agents.
type Slot int32

// Table holds the newest sample of each agent, for any number of Senders. The zero value is empty.
type Table struct {
	entries []entry
	free    []Slot
}

type entry struct {
	Sample
	// lastRest is the tick of the latest resting sample.
	lastRest Tick
}

// Add takes a slot for an agent.
func (t *Table) Add(first Sample) Slot {
	slot := Slot(len(t.entries))
	if last := len(t.free) - 1; last >= 0 {
		slot, t.free = t.free[last], t.free[:last]
	} else {
		t.entries = append(t.entries, entry{})
	}
	t.entries[slot] = entry{Sample: first, lastRest: first.Tick}
	return slot
}

// Remove frees a slot. Every Sender must have dropped it first.
func (t *Table) Remove(slot Slot) { t.free = append(t.free, slot) }

// Newest returns a slot's sample. It is valid until the next Add.
func (t *Table) Newest(slot Slot) *Sample { return &t.entries[slot].Sample }

// Set replaces a slot's sample. One that is not later, or that repeats a rest, is no news and is ignored.
func (t *Table) Set(slot Slot, sample *Sample) {
	e := &t.entries[slot]
	if sample.Tick.Since(e.Tick) <= 0 {
		return
	}
	if sample.Resting() {
		if sample.State == e.State {
			return
		}
		e.lastRest = sample.Tick
	}
	e.Sample = *sample
}
