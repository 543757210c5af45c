package battle

import (
	"slices"

	"github.com/battlesync/battlesync/netcode/motion"
)

// historyStrideTicks thins the history. Checks allow for the ground covered between its entries.
const historyStrideTicks = 4

// history is where an agent has been, for judging claims about the past.
type history struct {
	// The newest entry is kept apart, so that most samples never touch the ring.
	latest pastPosition
	keptAt motion.Tick // of the ring's newest
	ring   []pastPosition
	newest int
}

type pastPosition struct {
	position motion.Point
	tick     motion.Tick
	velocity [3]int16
	resting  bool
}

func (p *pastPosition) predict(at motion.Tick) motion.Vec3 {
	sample := motion.Sample{State: motion.State{Position: p.position, Velocity: p.velocity}}
	return sample.Predict(float64(at.Since(p.tick)))
}

func (h *history) length() int { return 1 + len(h.ring) }

// at returns the entry that is so many older than the latest.
func (h *history) at(back int) *pastPosition {
	if back == 0 {
		return &h.latest
	}
	return &h.ring[(h.newest+1-back+len(h.ring))%len(h.ring)]
}

func (p *pastPosition) set(s *motion.Sample) {
	p.position, p.tick, p.velocity, p.resting = s.Position, s.Tick, s.Velocity, s.Resting()
}

// record keeps the previous latest too, if it is a stride from the one before it or the one after.
// The ring grows until it covers the span.
func (h *history) record(s *motion.Sample, spanTicks int) {
	if len(h.ring) == 0 || h.latest.tick.Since(h.keptAt) >= historyStrideTicks || s.Tick.Since(h.latest.tick) >= 2*historyStrideTicks {
		h.newest++
		// The oldest entry may go once the one after it is old enough to start the span.
		if size := len(h.ring); size < 2 || h.latest.tick.Since(h.ring[(h.newest+1)%size].tick) < spanTicks {
			h.newest = min(h.newest, size)
			h.ring = slices.Insert(h.ring, h.newest, pastPosition{})
		} else if h.newest == size {
			h.newest = 0
		}
		h.ring[h.newest], h.keptAt = h.latest, h.latest.tick
	}
	h.latest.set(s)
}

// around returns the entries on either side of a tick. After is nil past the newest; before
// the oldest, both are that one.
func (h *history) around(tick motion.Tick) (before, after *pastPosition) {
	for back := range h.length() {
		entry := h.at(back)
		if tick.Since(entry.tick) >= 0 {
			return entry, after
		}
		after = entry
	}
	return after, after
}

// whereabouts returns where the agent was at a tick, and for how many ticks it may have moved unseen.
func (a *agent) whereabouts(tick motion.Tick) (position motion.Vec3, unseenTicks int) {
	before, after := a.history.around(tick)
	switch {
	case before == after:
		return before.position.Metres(), 0
	case after == nil && before.resting:
		return before.position.Metres(), max(tick.Since(a.lastSeen()), 0)
	case after == nil:
		return before.position.Metres(), tick.Since(before.tick)
	case before.resting && after.resting && before.position == after.position:
		return before.position.Metres(), 0
	case tick.Since(before.tick) <= after.tick.Since(tick):
		return before.position.Metres(), tick.Since(before.tick)
	}
	return after.position.Metres(), after.tick.Since(tick)
}

// nearestShown returns the least distance from a point to anywhere that a viewer may have
// shown the agent at a tick: it predicts from whichever of the recent samples it had.
func (h *history) nearestShown(from motion.Vec3, tick motion.Tick, staleTicks int) float64 {
	before, after := h.around(tick)
	if before == after {
		return from.Distance(before.position.Metres())
	}
	nearest := from.Distance(before.predict(tick))
	if after != nil {
		fraction := float64(tick.Since(before.tick)) / float64(after.tick.Since(before.tick))
		nearest = min(nearest, from.Distance(before.position.Metres().Toward(after.position.Metres(), fraction)))
	}
	for back := range h.length() {
		entry := h.at(back)
		if age := tick.Since(entry.tick); age >= 0 {
			nearest = min(nearest, from.Distance(entry.predict(tick)))
			if age >= staleTicks {
				break
			}
		}
	}
	return nearest
}

// since calls visit with the entries from the latest back to the last one at or before a tick.
func (h *history) since(tick motion.Tick, visit func(*pastPosition)) {
	for back := range h.length() {
		entry := h.at(back)
		if visit(entry); tick.Since(entry.tick) >= 0 {
			return
		}
	}
}
