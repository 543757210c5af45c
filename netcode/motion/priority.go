package motion

import (
	"math"
	"slices"
)

// Leg is one of the two legs of a sample's way from its owner to a viewer.
type Leg struct {
	// toleranceM is the error near a focus that is not worth an update, even with budget to spare.
	toleranceM float32
	// farLeniency is how many times that is tolerated far from any focus. The two legs' errors add up.
	farLeniency float32
	// refreshMs is when an agent with any news is overdue.
	refreshMs int
}

// The refresh times leave room for a loss on each leg before a viewer has gone a second without news.
// The download is the stricter, so that near a focus it passes on whatever the owner thought
// worth sending: a sample skipped there would leave its error to grow unseen until the next.
var (
	Upload   = Leg{toleranceM: 0.06, farLeniency: 4, refreshMs: 300}
	Download = Leg{toleranceM: 0.054, farLeniency: 8, refreshMs: 470}
)

const (
	// lateRepeats is how often an overdue update goes again once it was lost, since there is no time to lose another.
	lateRepeats = 3

	// For its first ticks an overdue agent gives way to large errors, if there is not room for both.
	yieldingTicks, yieldingRankStep = 6, 3

	// Within nearM of a focus an error counts in full. Beyond, the tolerance grows with the
	// fourth power of the distance, up to the leg's farLeniency.
	nearM = 34
	// Each agent's distance from the focus is measured anew once in so many ticks.
	remeasureTicks = 8

	absoluteCostBits = 150

	// A rank is a rating less the viewer's leniency, so choosing needs no sort. Rank 0 is not sent.
	rankCount = 128
	// Overdue agents take the top ranks, by age, so that on a narrow path all have their turn.
	overdueRank = rankCount - 48
)

type candidate struct {
	slot           Slot
	rank, costBits uint8
}

// Rank works out what the peer would miss most at this tick. Agents near a focus
// matter more; with no focus, all matter alike.
func (s *Sender) Rank(now Tick, foci []Point, lagTicks int) {
	s.table.rateMisses()
	part := int(now % remeasureTicks)
	for _, slot := range s.order[len(s.order)*part/remeasureTicks : len(s.order)*(part+1)/remeasureTicks] {
		s.peers[slot].leniency = s.leniencyAt(&s.table.newest[slot].Position, foci)
	}
	s.header = Header{Tick: now, RestingThrough: now, LagTicks: lagTicks}
	s.rankBits = [rankCount]int32{}
	ranked, count := slices.Grow(s.ranked[:0], len(s.order))[:len(s.order)], 0
	peers, digests, overdueIfSentBy := s.peers, s.table.digests, now.Add(-s.refreshTicks)
	for _, slot := range s.order {
		p, d := &peers[slot], &digests[slot]
		d.shown |= 1 << (p.shown % keptSamples)
		rank := max(int(d.misses[p.shown%keptSamples])-int(p.leniency), 0)
		if overdueIfSentBy.Since(p.shownAt) >= 0 || d.serial-p.shown >= keptSamples || p.repeats > 0 {
			rank = s.rankOverdue(p, d, rank)
		}
		// Written without a branch, which could not be predicted.
		ranked[count] = candidate{slot, uint8(rank), p.costBits}
		count += min(rank, 1)
	}
	s.ranked, s.next, s.wantedBits = ranked[:count], 0, 0
	for _, c := range s.ranked {
		s.rankBits[c.rank%rankCount] += int32(c.costBits)
		s.wantedBits += int(c.costBits)
	}
}

func (s *Sender) rankOverdue(p *peerView, d *digest, byError int) int {
	age := s.header.Tick.Since(p.shownAt)
	late := age - s.refreshTicks
	switch {
	case !p.hasShown:
		return rankCount - 1
	case p.shown == d.serial && (p.repeats == 0 || age == 0):
		p.waited = p.waited || late > 0
		return 0
	case p.repeats > 0 || d.serial-p.shown >= keptSamples:
		late = max(late, yieldingTicks)
	case late < yieldingTicks:
		return max(byError, 1+late*yieldingRankStep)
	}
	return min(overdueRank+(late-yieldingTicks)/2, rankCount-2)
}

// leniencyAt returns the rating of the largest error that is tolerated at a position.
func (s *Sender) leniencyAt(position *Point, foci []Point) uint8 {
	const nearSquared = nearM * StepsPerMetre * nearM * StepsPerMetre
	tolerance := s.toleranceSteps
	if len(foci) > 0 {
		least := float32(math.MaxFloat32)
		for i := range foci {
			x, y := float32(position[0]-foci[i][0]), float32(position[1]-foci[i][1])
			if squared := x*x + y*y; squared < least {
				least = squared
			}
		}
		if beyond := least * (1.0 / nearSquared); beyond*beyond > s.farLeniency {
			tolerance *= s.farLeniency
		} else if beyond > 1 {
			tolerance *= beyond * beyond
		}
	}
	return min(rating(tolerance*tolerance), worstRating-1)
}

// VouchForRests follows Rank in an upload. It keeps the header's RestingThrough
// before any rest that has ended unbeknown to the peer.
func (s *Sender) VouchForRests() {
	t, header := s.table, &s.header
	for _, slot := range s.order {
		p, certain := &s.peers[slot], &s.certainThrough[slot]
		if p.hasAcked {
			if p.acked == t.digests[slot].serial {
				*certain = header.Tick
				continue
			}
			if acked := t.recall(slot, p.acked); acked != nil {
				if *certain = Later(*certain, acked.Tick); t.lastRest[slot].Since(acked.Tick) < 0 {
					continue
				}
			}
		}
		if certain.Since(header.RestingThrough) < 0 {
			header.RestingThrough = *certain
		}
	}
}
