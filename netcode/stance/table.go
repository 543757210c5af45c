package stance

import "github.com/battlesync/battlesync/netcode/motion"

// MaxAnimations have a number in one stream. The game has about 4,500 in all. Any more are spelt out each time.
const MaxAnimations = 8192

// Slot is an agent's position in a Table. Slots are reused.
type Slot int32

// number names an animation in one stream, from 1. An animation with 0 has none.
type number uint16

type definition struct {
	Animation
	Timing
}

// Table holds the stance of each agent and the numbers of their animations, for any number of Senders. The zero value is empty.
type Table struct {
	entries []entry
	free    []Slot

	numbers     map[Animation]number
	definitions []definition // by number less one
}

type entry struct {
	state   State
	numbers [Hands]number
	// x and y are where the agent was when its stance last changed.
	x, y int32
}

// Add takes a slot for an agent. Its animations get numbers as in Set.
func (t *Table) Add(state *State, at motion.Point, quota *int) Slot {
	slot := Slot(len(t.entries))
	if last := len(t.free) - 1; last >= 0 {
		slot, t.free = t.free[last], t.free[:last]
	} else {
		t.entries = append(t.entries, entry{})
	}
	for part := range partCount {
		t.Set(slot, part, &state[part], at, quota)
	}
	return slot
}

// Remove frees a slot. Every Sender must drop it before the next Add.
func (t *Table) Remove(slot Slot) { t.free = append(t.free, slot) }

// State returns a slot's stance, which is valid until the next Add.
func (t *Table) State(slot Slot) *State { return &t.entries[slot].state }

// Set changes one part, of an agent that is at a point. Every Sender must then be told that it has Changed.
// A new animation gets a number while the quota lasts, so that no one owner can use them all up.
func (t *Table) Set(slot Slot, part Part, value *Value, at motion.Point, quota *int) {
	e := &t.entries[slot]
	e.state[part], e.x, e.y = *value, at[0], at[1]
	if part == Hands {
		return
	}
	n := t.numbers[value.Animation]
	if n == 0 && *quota > 0 && len(t.definitions) < MaxAnimations {
		if t.numbers == nil {
			t.numbers = map[Animation]number{}
		}
		t.definitions = append(t.definitions, definition{Animation: value.Animation})
		n = number(len(t.definitions))
		t.numbers[value.Animation] = n
		*quota--
	}
	e.numbers[part] = n
	t.Learn(slot, part, value.Timing)
}

// Learn adds to what is known of the timing of a channel's animation. Peers hear of it when that is next played.
func (t *Table) Learn(slot Slot, channel Part, timing Timing) {
	e := &t.entries[slot]
	if n := e.numbers[channel]; n != 0 {
		known := &t.definitions[n-1]
		known.Timing = known.learn(timing)
		timing = known.Timing
	}
	e.state[channel].Timing = timing
}
