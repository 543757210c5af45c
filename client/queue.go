package client

import "slices"

const (
	// condenseAt events are some 20 s of a full battle.
	condenseAt = 16384
	// maxWaitingBytes of opaque data, or condenseAt mod messages, wait for a game that does not poll.
	maxWaitingBytes = 16 << 20
)

// eventQueue holds events for a game that may stand still for minutes.
type eventQueue struct {
	events []Event
	// condense returns events that add up to the same state.
	condense func([]Event) []Event
	// What has been pushed since it was last condensed or empty.
	pushed, pushedBytes int
}

func (q *eventQueue) push(event Event) {
	if len(q.events) == 0 {
		q.pushed, q.pushedBytes = 0, 0
	}
	if q.pushed >= condenseAt || q.pushedBytes >= maxWaitingBytes {
		q.events, q.pushed, q.pushedBytes = q.condense(dropOldMessages(q.events)), 0, 0
	}
	q.events, q.pushed, q.pushedBytes = append(q.events, event), q.pushed+1, q.pushedBytes+sizeOf(event)
}

func (q *eventQueue) take() []Event {
	events := q.events
	q.events = nil
	return events
}

// retract removes events that the game has not seen, and reports whether there were any.
func (q *eventQueue) retract(which func(Event) bool) bool {
	before := len(q.events)
	q.events = slices.DeleteFunc(q.events, which)
	return len(q.events) < before
}

// sizeOf counts what another player can make large.
func sizeOf(event Event) (sizeBytes int) {
	switch e := event.(type) {
	case Received:
		return e.SizeBytes()
	case CommandReceived:
		return len(e.Line)
	case Approached:
		return len(e.Character)
	case TermsChanged:
		return len(e.Give) + len(e.Get)
	case DataChanged:
		for key, value := range e.Set {
			sizeBytes += len(key) + len(value)
		}
	}
	return sizeBytes
}

// dropOldMessages bounds the events that nothing later makes up for.
func dropOldMessages(events []Event) (kept []Event) {
	var missed Missed
	count, sizeBytes := 0, 0
	for _, event := range slices.Backward(events) {
		switch e := event.(type) {
		case Missed:
			missed.Count += e.Count
			continue
		case Received, Undelivered, Awarded, CommandReceived, Unspawned:
			count, sizeBytes = count+1, sizeBytes+sizeOf(event)
			if count > condenseAt || sizeBytes > maxWaitingBytes {
				missed.Count++
				continue
			}
		}
		kept = append(kept, event)
	}
	if missed.Count > 0 {
		kept = append(kept, missed)
	}
	slices.Reverse(kept)
	return kept
}

// condenseLobby keeps the last word on each subject, and nothing of those that came and went unseen.
func condenseLobby(events []Event) (kept []Event) {
	type story struct {
		last   int
		unseen bool // its beginning is among the events
	}
	type topic struct {
		kind, path string
		number     uint32
	}
	classify := func(event Event) (about topic, begins, ends bool) {
		switch e := event.(type) {
		case EntryChanged:
			return topic{kind: "entry", path: e.Path}, e.New, e.Gone
		case LootDropped:
			return topic{kind: "loot", number: uint32(e.ID)}, true, false
		case LootTaken:
			return topic{kind: "loot", number: uint32(e.ID)}, false, true
		case Approached:
			return topic{kind: "dialog", number: uint32(e.ID)}, true, false
		case EncounterEnded:
			return topic{kind: "dialog", number: uint32(e.ID)}, false, e.Battle == 0
		case EncounterChanged:
			return topic{kind: "encounter"}, false, false
		case TermsChanged:
			return topic{kind: "terms"}, false, false
		case LobbyChanged:
			return topic{kind: "lobby"}, false, false
		}
		return topic{}, false, false
	}
	stories := map[topic]story{}
	for i, event := range events {
		about, begins, _ := classify(event)
		s, told := stories[about]
		stories[about] = story{i, s.unseen || !told && begins}
	}
	for i, event := range events {
		about, _, ends := classify(event)
		s := stories[about]
		if changed, ok := event.(EntryChanged); ok {
			event = EntryChanged{changed.Entry, s.unseen}
		}
		if about == (topic{}) || i == s.last && (!ends || !s.unseen) {
			kept = append(kept, event)
		}
	}
	return kept
}
