package bench

// reconcileEvents counts what each viewer that lasted to the end missed, beyond what it was told it had.
func (f *fight) reconcileEvents() {
	t := f.tally
	for _, viewer := range f.remaining() {
		if viewer.ended != nil && viewer.ended.Err != nil {
			continue
		}
		l, found := &viewer.ledger, f.compareEvents(viewer)
		t.actionsShed += l.actionsShed
		t.eventsLost += max(found.missedActions-l.actionsShed, 0) + max(found.missedHits-l.hitsMerged, 0) + found.unexpected + l.strays
	}
}

type mismatch struct {
	missedActions, missedHits int
	// unexpected events came twice, out of their sender's order, or though they were refused.
	unexpected int
}

// origin is an accepted event, as its sender logged it.
type origin struct {
	*loggedEvent
	seat, place int
	// excused events may be lost, since one end was away. They must still not come twice.
	excused bool
}

func (f *fight) compareEvents(viewer *bot) (m mismatch) {
	origins := map[eventKey][]origin{}
	for _, sender := range f.bots {
		for place := range sender.ledger.sent {
			if event := &sender.ledger.sent[place]; sender != viewer && !event.refused {
				o := origin{event, sender.seat, place, sender.absentAt(event.atS) || viewer.absentAt(event.atS)}
				origins[event.eventKey] = append(origins[event.eventKey], o)
				m.miss(o, 1)
			}
		}
	}
	next := make([]int, len(f.bots))
	for _, event := range viewer.ledger.received {
		if origins[event.eventKey] == nil && event.isHit {
			event.left = unknownHealth
		}
		var match *origin
		for i, o := range origins[event.eventKey] {
			// Hits that do no damage are alike. It is then the earliest that can still have been on its way.
			lost := o.excused && event.isHit && event.detail == 0 && event.atS-o.atS > f.inFlight().Seconds()
			if o.place >= next[o.seat] && o.atS <= event.atS && !lost && (match == nil || o.atS < match.atS) {
				match = &origins[event.eventKey][i]
			}
		}
		if match == nil {
			m.unexpected++
			continue
		}
		next[match.seat] = match.place + 1
		if m.miss(*match, -1); match.measured && !match.excused {
			f.tally.eventLatencyMs.add((event.atS - match.atS) * 1000)
		}
	}
	return m
}

func (m *mismatch) miss(o origin, count int) {
	switch {
	case o.excused:
	case o.isHit:
		m.missedHits += count
	default:
		m.missedActions += count
	}
}
