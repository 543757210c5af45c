package motion

import (
	"bytes"
	"math"
	"math/bits"

	"github.com/battlesync/battlesync/agentmap"
)

// Leg is one of the two legs of a sample's way from its owner to a viewer.
type Leg struct {
	// toleranceM is the error near a focus that is not worth an update, even with budget to spare.
	toleranceM float32
	// farLeniency is how many times that is tolerated far from any focus. The two legs' errors add up.
	farLeniency float32
	// refreshMs is when an agent with any news is overdue.
	refreshMs int
	// mayCoarsen lets it use coarser precisions. The server needs what it judges exact.
	mayCoarsen bool
	// nearBonus is added to the rank of a near agent that is worth an update, so that a narrow path costs the far ones first.
	nearBonus int
	// judged has the sender remember what it has delivered, for HeldSince.
	judged bool
}

// The refresh times leave room for a loss on each leg before a viewer has gone a second without news.
// The download is the stricter, so that near a focus it passes on whatever the owner thought
// worth sending: a sample skipped there would leave its error to grow unseen until the next.
var (
	Upload   = Leg{toleranceM: 0.04, farLeniency: 4, refreshMs: 467}
	Download = Leg{toleranceM: 0.03, farLeniency: 10, refreshMs: 567, mayCoarsen: true, nearBonus: 4, judged: true}
	// FullRate sends every sample, on either leg.
	FullRate = Leg{farLeniency: 1, judged: true}
)

const (
	// Within nearM of a focus an error counts in full. Beyond, the tolerance grows with the
	// eighth power of the distance, up to the leg's farLeniency.
	nearM = 32
	// With several foci, an agent's distance is measured anew once in so many ticks.
	remeasureTicks = 8
	// A focus that has moved refocusM has every agent looked at again.
	refocusM = 4

	absoluteCostBits = 130
	// objectBonus keeps a deck ahead of a large army on a narrow path, since all who stand on it are wrong with it.
	objectBonus = 24

	// A rank is a rating less the viewer's leniency, so choosing needs no sort. Rank 0 is not sent.
	rankCount = 128
	// oldestAge keeps an age within the bits that hold it.
	oldestAge = 1 << 12
)

type ranking struct {
	refreshTicks, nearBonus int
	// nearLeniency is a rating, and farLeniency the most that is added to it.
	farLeniency  int32
	nearLeniency uint8

	started    bool
	round      uint32 // the table's, at the last Rank
	focus      Point
	ranked     []candidate
	rankBits   [rankCount]int32
	wantedBits int
}

type candidate struct {
	at        position
	rank      uint8
	precision precision
}

func newRanking(tickRateHz int, leg Leg) ranking {
	near, far := leg.toleranceM*StepsPerMetre, leg.toleranceM*StepsPerMetre*leg.farLeniency
	// At a high rate it is the horizon, which is in ticks, that an agent must not pass.
	return ranking{
		refreshTicks: min(tickRateHz, HorizonTicks) * leg.refreshMs / 1000, nearBonus: leg.nearBonus,
		nearLeniency: rating(near * near), farLeniency: int32(rating(far*far) - rating(near*near)),
	}
}

// Rank works out what the peer would miss most at this tick. Agents near a focus
// matter more; with no focus, all matter alike.
func (s *Sender) Rank(now Tick, foci []Point, lagTicks int) {
	s.prefetch()
	s.land(now)
	if s.unsorted || s.dropped > len(s.peers)/4+64 {
		s.sort()
	}
	s.table.startTick(now)
	s.markNews(now, foci)
	s.header = Header{Tick: now, RestingThrough: now, LagTicks: lagTicks}
	s.ranked, s.next, s.rankBits, s.wantedBits = s.ranked[:0], 0, [rankCount]int32{}, 0
	for _, at := range s.listPending() {
		if !s.consider(at, foci) {
			s.pending[at/64] &^= 1 << (at % 64)
		}
	}
}

// listPending also reads the samples that ranking and coding will, in loops that have many loads under way at once.
func (s *Sender) listPending() []position {
	t := s.table
	list, prefetched := t.positions[:0], t.prefetched
	for word, pending := range s.pending {
		for ; pending != 0; pending &= pending - 1 {
			list = append(list, position(word*64+bits.TrailingZeros64(pending)))
		}
	}
	for _, at := range list {
		p := &s.peers[at]
		kept := &t.kept[p.slot]
		prefetched += kept[p.shown%keptSamples].Tick + kept[p.acked%keptSamples].Tick + kept[t.digests[p.slot].serial%keptSamples].Tick
	}
	t.positions, t.prefetched = list, prefetched
	return list
}

// markNews finds the agents that have a new sample, or have fallen overdue.
func (s *Sender) markNews(now Tick, foci []Point) {
	t, elapsed := s.table, now.Since(s.header.Tick)
	refocused := len(foci) == 1 && foci[0].Metres().Distance(s.focus.Metres()) > refocusM
	if refocused {
		s.focus = foci[0]
	}
	if refocused || !s.started || elapsed < 0 || elapsed > HorizonTicks || t.round-s.round > 1 {
		s.markAll()
		elapsed = 0
	} else if t.round != s.round || !t.ranked {
		for _, slot := range t.changed {
			if at := s.positionOf(slot); at != nowhere {
				s.mark(at)
			}
		}
	}
	s.started, s.round, t.ranked = true, t.round, true
	for ago := range elapsed {
		for at := 0; ; at++ {
			found := bytes.IndexByte(s.dueAt[at:], byte(now.Add(-ago)))
			if found < 0 {
				break
			}
			at += found
			s.mark(position(at))
		}
	}
}

// age returns for how many ticks the peer has had no news of an agent.
func (s *Sender) age(p *peerView) int { return int(uint16(s.header.Tick) - p.shownAt) }

// consider ranks an agent, and reports whether it should be considered again if it is not sent.
func (s *Sender) consider(at position, foci []Point) bool {
	p := &s.peers[at]
	if p.dropped {
		return false
	}
	d, age := &s.table.digests[p.slot], s.age(p)
	if !p.hasShown {
		s.propose(candidate{at: at, rank: rankCount - 1}, absoluteCostBits)
		return true
	}
	if age > oldestAge {
		p.shownAt, p.ackedAt = uint16(s.header.Tick)-oldestAge, uint16(s.header.Tick)-oldestAge
	}
	late := age - s.refreshTicks
	if p.shown == d.serial && (p.repeats == 0 || age == 0) {
		p.waited = p.waited || late >= 0 && s.refreshTicks > 0
		return p.repeats > 0
	}
	if len(foci) < 2 || (uint16(s.header.Tick)+uint16(at))%remeasureTicks == 0 || p.leniency == 0 {
		p.leniency = s.leniencyAt(d, foci)
	}
	if p.index >= agentmap.Limit { // an object is large, and may carry whoever looks
		p.leniency = s.nearLeniency
	}
	miss := s.table.miss(Slot(p.slot), p.shown, age)
	rank := int(miss) - int(p.leniency)
	switch {
	case late >= 0:
		rank = max(rank, overdueRank(late))
	case p.repeats > 0:
		rank = max(rank, overdueRank(0))
	case d.changed && late >= -s.refreshTicks/4: // a fresh sample predicts better than the same one later
		rank = max(rank, 1)
	}
	if rank <= 0 {
		return false
	}
	const midAbove, farAbove = 6, 20
	zone := 0
	if beyond := p.leniency - s.nearLeniency; beyond > farAbove {
		zone = 2
	} else if beyond > midAbove {
		zone = 1
	}
	if zone == 0 && miss > p.leniency {
		rank += s.nearBonus
	}
	if p.index >= agentmap.Limit {
		rank += objectBonus
	}
	g := qualityLevels[s.level].precisions[zone]
	s.propose(candidate{at, uint8(min(rank, rankCount-2)), g}, s.costBits[g]/16)
	return true
}

// overdueRank rises quickly until a second is nearly up, then slowly, and after another second by four to a doubling,
// so that on a very narrow path near errors still count.
func overdueRank(lateTicks int) int {
	const quickTicks, slowTicks = 6, 32
	slow := max(lateTicks-quickTicks, 0)
	rank := 4 + 2*min(lateTicks, quickTicks) + min(slow, slowTicks)/4
	if slow > slowTicks {
		rank += int(rating(float32(slow)) - rating(slowTicks))
	}
	return rank
}

func (s *Sender) propose(c candidate, costBits int32) {
	s.ranked = append(s.ranked, c)
	s.rankBits[c.rank%rankCount] += costBits
	s.wantedBits += int(costBits)
}

// leniencyAt returns the rating of the largest error that is tolerated where an agent is.
func (s *Sender) leniencyAt(d *digest, foci []Point) uint8 {
	const nearSquared = nearM * StepsPerMetre * nearM * StepsPerMetre
	if len(foci) == 0 {
		return s.nearLeniency
	}
	least := float32(math.MaxFloat32)
	for i := range foci {
		x, y := float32(d.x-foci[i][0]), float32(d.y-foci[i][1])
		if squared := x*x + y*y; squared < least {
			least = squared
		}
	}
	// A float's bits are its logarithm, near enough, and a rating has 32 steps to each doubling of this square.
	beyond := int32(math.Float32bits(least)-math.Float32bits(nearSquared)) >> 18
	most := s.farLeniency
	if d.onDeck { // a rail shows even from afar whether a man is on his spot
		most /= 2
	}
	return s.nearLeniency + uint8(min(max(beyond, 0), most))
}
