package bench

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// reconcileEvents counts what each viewer that lasted to the end missed, beyond what it was told it had.
func (f *fight) reconcileEvents() {
	t, all := f.tally, f.traceOrigins()
	for _, viewer := range f.remaining() {
		if viewer.game.Ended != nil && viewer.game.Ended.Err != nil {
			continue
		}
		l, found := &viewer.ledger, f.compareEvents(viewer, all)
		t.actionsShed += l.actionsShed
		f.noteLost(viewer, "never got", found.missedActions, l.actionsShed)
		f.noteLost(viewer, "never got", found.missedHits, l.hitsMerged)
		f.noteLost(viewer, "should not have got", found.unexpected, 0)
		f.noteLost(viewer, "knew no agent of", l.strays, 0)
	}
}

// noteLost counts events beyond the number that the viewer was told of, and names the first.
func (f *fight) noteLost(viewer *bot, what string, events []loggedEvent, told int) {
	if len(events) <= told {
		return
	}
	first := slices.MinFunc(events, func(a, b loggedEvent) int { return cmp.Compare(a.atS, b.atS) })
	f.tally.eventsLost += len(events) - told
	f.tally.losses = append(f.tally.losses, fmt.Sprintf("player %d %s %d (told of %d), from t=%.2f: %v",
		viewer.seat+1, what, len(events), told, first.atS-f.fightBeganS, first.eventKey))
}

type mismatch struct {
	missedActions, missedHits []loggedEvent
	// unexpected events came twice, out of their sender's order, or though they were refused.
	unexpected []loggedEvent
}

// origin is an event that was not refused, as its sender logged it.
type origin struct {
	*loggedEvent
	sender   *bot
	position int
	// seenS is when any viewer first got an action, or else infinite. Hits can be alike, so only actions are traced.
	seenS float64
	// stranded means that it, or its refusal, may still have been on its way when its sender's link was cut.
	stranded bool
}

// origins lists those that a viewer cannot tell apart together.
type origins map[eventKey][]*origin

func (f *fight) traceOrigins() origins {
	seenS := map[eventKey]float64{}
	for _, viewer := range f.bots {
		for _, event := range viewer.ledger.received {
			firstS, seen := seenS[event.eventKey]
			if !event.isHit && (!seen || event.atS < firstS) {
				seenS[event.eventKey] = event.atS
			}
		}
	}
	all := origins{}
	for _, sender := range f.bots {
		// Answers come in order, so a cut strands only what follows the last hit to be answered before it.
		nextAnsweredS := math.Inf(1) // when the next such hit was sent
		for position := range slices.Backward(sender.ledger.sent) {
			o := &origin{loggedEvent: &sender.ledger.sent[position], sender: sender, position: position, seenS: math.Inf(1)}
			firstS, seen := seenS[o.eventKey]
			switch {
			case seen:
				o.seenS = firstS
			case o.isHit && o.left != unknownHealth:
				nextAnsweredS = o.atS
			default:
				o.stranded = slices.ContainsFunc(sender.windows, func(w window) bool { return w.lastsUntil(o.atS) && nextAnsweredS > w.fromS })
			}
			if !o.refused {
				all[o.eventKey] = append(all[o.eventKey], o)
			}
		}
	}
	return all
}

// horizon is how far a viewer had got through the others' actions when its link was cut.
type horizon struct {
	window
	// positions holds, for each sender, one past the last that came. The newest of all was sent at sentS.
	positions map[*bot]int
	sentS     float64
}

func (b *bot) horizons(all origins) (horizons []horizon) {
	for _, w := range b.windows {
		h := horizon{window: w, positions: map[*bot]int{}}
		for _, event := range b.ledger.received {
			alike := all[event.eventKey]
			if !event.isHit && event.atS <= w.fromS && len(alike) > 0 {
				h.positions[alike[0].sender], h.sentS = alike[0].position+1, max(h.sentS, alike[0].atS)
			}
		}
		horizons = append(horizons, h)
	}
	return horizons
}

// hides reports whether an event may still have been on its way at the cut: nothing had come that the server sent after it.
func (h horizon) hides(o *origin) bool {
	return h.lastsUntil(o.atS) && o.position >= h.positions[o.sender] && o.seenS >= h.sentS
}

// earliest returns the first origin of an event that keeps its sender's order, or nil. Hits that do no damage are alike.
func (all origins) earliest(event loggedEvent, viewer *bot, next map[*bot]int) (match *origin) {
	for _, o := range all[event.eventKey] {
		if o.sender != viewer && o.position >= next[o.sender] && o.atS <= event.atS && event.couldShow(o.loggedEvent) && (match == nil || o.atS <= match.atS) {
			match = o
		}
	}
	return match
}

func (f *fight) compareEvents(viewer *bot, all origins) (m mismatch) {
	got, next := map[eventKey]int{}, map[*bot]int{}
	for _, event := range viewer.ledger.received {
		match := all.earliest(event, viewer, next)
		if match == nil && event.isHit { // its verdict may have been lost, though those of hits just like it were not
			event.left = unknownHealth
			match = all.earliest(event, viewer, next)
		}
		if match == nil {
			m.unexpected = append(m.unexpected, event)
			continue
		}
		got[event.eventKey]++
		next[match.sender] = match.position + 1
		if match.measured && !viewer.absentBetween(match.atS, event.atS) && !match.sender.absentBetween(match.atS, event.atS) {
			f.tally.eventLatencyMs.add((event.atS - match.atS) * 1000)
		}
	}
	horizons := viewer.horizons(all)
	for key, alike := range all {
		var due []loggedEvent
		for _, o := range alike {
			if o.sender != viewer && !o.stranded && !slices.ContainsFunc(horizons, func(h horizon) bool { return h.hides(o) }) {
				due = append(due, *o.loggedEvent)
			}
		}
		missed := due[min(got[key], len(due)):]
		if key.isHit {
			m.missedHits = append(m.missedHits, missed...)
		} else {
			m.missedActions = append(m.missedActions, missed...)
		}
	}
	return m
}
