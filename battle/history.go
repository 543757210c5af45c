package battle

import (
	"iter"
	"math"

	"github.com/battlesync/battlesync/netcode/motion"
)

// historyStrideTicks thins the history. Checks allow for the ground covered between its entries.
const historyStrideTicks = 4

// history is where an agent has been, for judging claims about the past.
type history struct {
	latest pastPosition
	// keptAt and keptVelocity are of the newest that is in the log.
	keptAt       motion.Tick
	keptVelocity [3]int16
	log          *positionLog
}

type pastPosition struct {
	position motion.Point
	tick     motion.Tick
	velocity [3]int16
	resting  bool
	// lateTicks is how long after its tick the server had it, and so viewers could.
	lateTicks uint8
	// older is the number in the log of the entry before, or 0.
	older uint64
}

// positionLog holds the older entries of all agents in the order in which they came, since writing
// to one log is many times cheaper than writing to each agent's own. They are numbered from 1.
type positionLog struct {
	chunks []*logChunk // oldest first
	// forgotten counts the entries before the first chunk, and written all of them.
	forgotten, written uint64
	spare              *logChunk
}

const logChunkEntries = 512

type logChunk struct {
	entries  [logChunkEntries]pastPosition
	lastTime motion.Tick
}

func (l *positionLog) append(entry *pastPosition, now motion.Tick) (number uint64) {
	if l.written%logChunkEntries == 0 {
		if l.spare == nil {
			l.spare = new(logChunk)
		}
		l.chunks, l.spare = append(l.chunks, l.spare), nil
	}
	chunk := l.chunks[len(l.chunks)-1]
	chunk.entries[l.written%logChunkEntries], chunk.lastTime = *entry, now
	l.written++
	return l.written
}

// forget drops entries that were succeeded before a tick.
func (l *positionLog) forget(before motion.Tick) {
	for len(l.chunks) > 1 && l.chunks[0].lastTime.Since(before) < 0 {
		l.spare, l.chunks[0], l.chunks = l.chunks[0], nil, l.chunks[1:]
		l.forgotten += logChunkEntries
	}
}

func (l *positionLog) entry(number uint64) *pastPosition {
	if number <= l.forgotten {
		return nil
	}
	offset := number - 1 - l.forgotten
	return &l.chunks[offset/logChunkEntries].entries[offset%logChunkEntries]
}

func (p *pastPosition) predict(at motion.Tick) motion.Vec3 {
	sample := motion.Sample{State: motion.State{Position: p.position, Velocity: p.velocity}}
	return sample.Predict(float64(at.Since(p.tick)))
}

// backward yields the entries from the latest on.
func (h *history) backward() iter.Seq[*pastPosition] {
	return func(yield func(*pastPosition) bool) {
		for entry := &h.latest; entry != nil && yield(entry); {
			entry = h.log.entry(entry.older)
		}
	}
}

func (p *pastPosition) set(s *motion.Sample, now motion.Tick) {
	p.lateTicks = uint8(min(max(now.Since(s.Tick), 0), math.MaxUint8))
	p.position, p.tick, p.velocity, p.resting = s.Position, s.Tick, s.Velocity, s.Resting()
}

// record keeps the previous latest too, if it is a stride from the one before it or the one after, or has swerved.
func (h *history) record(s *motion.Sample, now motion.Tick) {
	if h.latest.older == 0 || h.latest.tick.Since(h.keptAt) >= historyStrideTicks || s.Tick.Since(h.latest.tick) >= 2*historyStrideTicks || h.hasSwerved() {
		h.latest.older, h.keptAt, h.keptVelocity = h.log.append(&h.latest, now), h.latest.tick, h.latest.velocity
	}
	h.latest.set(s, now)
}

// hasSwerved reports whether a viewer that got nothing after the latest sample would predict the agent far from where the entry before would.
func (h *history) hasSwerved() bool {
	const farM = 4
	const most = farM * motion.StepsPerMetre * motion.RateDivisor / motion.HorizonTicks
	east, north := int(h.latest.velocity[0])-int(h.keptVelocity[0]), int(h.latest.velocity[1])-int(h.keptVelocity[1])
	return east*east+north*north > most*most
}

// cut records a jump. Both of its ends are kept.
func (h *history) cut(s *motion.Sample, now motion.Tick) {
	h.latest.older, h.keptAt = h.log.append(&h.latest, now), s.Tick.Add(-historyStrideTicks)
	h.latest.set(s, now)
}

// positionAt interpolates between entries, and predicts past the newest.
func (h *history) positionAt(tick motion.Tick) motion.Vec3 {
	switch before, after := h.around(tick); {
	case before == after:
		return before.position.Metres()
	case after == nil:
		return before.predict(tick)
	default:
		return before.position.Metres().Toward(after.position.Metres(), float64(tick.Since(before.tick))/float64(after.tick.Since(before.tick)))
	}
}

// around returns the entries on either side of a tick. After is nil past the newest; before
// the oldest, both are that one.
func (h *history) around(tick motion.Tick) (before, after *pastPosition) {
	for entry := range h.backward() {
		if tick.Since(entry.tick) >= 0 {
			return entry, after
		}
		after = entry
	}
	return after, after
}

// newestKnownBy returns the newest entry that the server had at a tick, or else the oldest.
func (h *history) newestKnownBy(tick motion.Tick) (newest *pastPosition) {
	for entry := range h.backward() {
		newest = entry
		if tick.Since(entry.tick) >= int(entry.lateTicks) {
			break
		}
	}
	return newest
}

// gapAt returns the ticks between the entries on either side of a past one, or 0 if it was at rest between them.
func (h *history) gapAt(tick motion.Tick) int {
	before, after := h.around(tick)
	if after == nil || before.resting && before.position == after.position {
		return 0
	}
	return after.tick.Since(before.tick)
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

// shownDeck is a claim's word for the deck on which its sender showed the victim, as in wire.Hit.
type shownDeck uint16

const anyDeck shownDeck = 0

func (d shownDeck) has(p *pastPosition) bool { return d == anyDeck || uint16(d) == p.position.Deck()+1 }

// nearestShown returns the least distance from a point to anywhere that a viewer may have
// shown the agent at a tick: it predicts from a sample that the server had up to staleTicks before, and bends from there toward the next.
// Where they had stopped coming by the time of the claim, one that has just resumed has only the last position.
// It also reports whether any of those pictures was guessed from a sample that is past its horizon.
// Each position goes through inScene, since it may be on a deck. Only pictures on one deck count, if there are any.
func (h *history) nearestShown(from motion.Vec3, tick, claimedAt motion.Tick, staleTicks int, deck shownDeck, inScene func(motion.Vec3) motion.Vec3) (nearest float64, isGuess bool) {
	before, after := h.around(tick)
	if before == after {
		return from.Distance(inScene(before.position.Metres())), false
	}
	actual := inScene(before.predict(tick))
	if after != nil {
		fraction := float64(tick.Since(before.tick)) / float64(after.tick.Since(before.tick))
		actual = inScene(before.position.Metres()).Toward(inScene(after.position.Metres()), fraction)
	}
	nearest, succeededAt, stayed := math.Inf(1), claimedAt, deck.has(before) && (after == nil || deck.has(after))
	if !stayed && after != nil && deck.has(after) && after.tick.Since(tick) <= 2*historyStrideTicks { // his first samples there may have been left out
		nearest = from.Distance(inScene(after.predict(tick)))
	}
	for entry := range h.backward() {
		age := tick.Since(entry.tick)
		if age >= 0 && deck.has(entry) {
			predicted := inScene(entry.predict(tick))
			if !stayed { // a viewer does not bend toward another deck
				actual = predicted
			}
			nearest = min(nearest, distanceToLine(from, predicted, actual))
			isGuess = isGuess || !entry.resting && age > motion.HorizonTicks
			if succeededAt.Since(entry.tick) > motion.HorizonTicks || staleTicks > 2*motion.HorizonTicks { // or it has only his description
				nearest = min(nearest, from.Distance(inScene(entry.position.Metres())))
			}
		}
		if age >= 0 && age-int(entry.lateTicks) >= staleTicks {
			break
		}
		succeededAt = entry.tick
	}
	if math.IsInf(nearest, 1) && deck != anyDeck {
		return h.nearestShown(from, tick, claimedAt, staleTicks, anyDeck, inScene)
	}
	return nearest, isGuess
}

// distanceToLine is to the nearest point between two ends.
func distanceToLine(from, start, end motion.Vec3) float64 {
	x, y, z := end.X-start.X, end.Y-start.Y, end.Z-start.Z
	along := ((from.X-start.X)*x + (from.Y-start.Y)*y + (from.Z-start.Z)*z) / max(x*x+y*y+z*z, math.SmallestNonzeroFloat32)
	return from.Distance(start.Toward(end, min(max(along, 0), 1)))
}

// since calls visit with the entries from the latest back to the last one at or before a tick.
func (h *history) since(tick motion.Tick, visit func(*pastPosition)) {
	for entry := range h.backward() {
		visit(entry)
		if tick.Since(entry.tick) >= 0 {
			return
		}
	}
}
