package motion

import "math"

const (
	// refreshMs is when an agent with any news goes ahead of all others. It leaves time
	// for two losses before a second is up.
	refreshMs = 450
	// leadTicks looks a little ahead, so that a change of velocity counts before it has become a distance.
	leadTicks = 2

	// Errors are reckoned in steps of position. These say how much the other fields weigh.
	yawStepWeight   = 0.7 // 5° is as bad as 8 cm
	pitchStepWeight = 0.6
	otherStepWeight = 0.1
	marksWeight     = 32

	// Within nearM of a focus an error counts in full. Beyond, it fades with the distance squared.
	nearM     = 34
	farWeight = 0.125
	// negligibleSteps is the weighted error that rounding alone causes.
	negligibleSteps = 0.25

	absoluteCostBits = 150

	// A rank is a logarithm of priority, eight to a doubling, so choosing needs no sort.
	rankCount = 128
	// Overdue agents take the top ranks, by age, so that on a narrow path all have their turn.
	overdueRank = rankCount - 48
)

type candidate struct {
	slot Slot
	rank uint8
}

// Rank works out what the peer would miss most at this tick. Agents near a focus
// matter more; with no focus, all matter alike.
func (s *Sender) Rank(now Tick, foci []Point, lagTicks int) {
	s.header = Header{Tick: now, RestingThrough: now, LagTicks: lagTicks}
	s.ranked, s.next, s.wantedBits, s.rankBits = s.ranked[:0], 0, 0, [rankCount]int32{}
	for _, slot := range s.order {
		p, e := &s.peers[slot], &s.table.entries[slot]
		if p.hasAcked && p.acked.Tick == e.Tick {
			p.unchangedAt = now
			continue
		}
		s.limitRestingThrough(p, e)
		if p.hasShown && p.shown.Tick == e.Tick {
			continue
		}
		rank := uint8(rankCount - 1)
		if p.hasShown {
			rank = s.rankOf(p, &e.Sample, foci)
		}
		if rank > 0 {
			s.ranked = append(s.ranked, candidate{slot, rank})
			s.rankBits[rank] += int32(p.costBits)
			s.wantedBits += int(p.costBits)
		}
	}
}

// limitRestingThrough keeps the header from vouching for a rest that has ended unbeknown to the peer.
func (s *Sender) limitRestingThrough(p *peerView, e *entry) {
	certain := p.unchangedAt
	if p.hasAcked {
		if e.lastRest.Since(p.acked.Tick) < 0 {
			return
		}
		certain = Later(certain, p.acked.Tick)
	}
	if certain.Since(s.header.RestingThrough) < 0 {
		s.header.RestingThrough = certain
	}
}

// rankOf returns 0 for an agent that is not worth sending yet.
func (s *Sender) rankOf(p *peerView, newest *Sample, foci []Point) uint8 {
	age := s.header.Tick.Since(p.shownAt)
	if p.shown.Resting() { // waiting began when the rest ended
		age = min(age, s.header.Tick.Since(p.unchangedAt)+s.refreshTicks/2)
	}
	if late := age - s.refreshTicks; late >= 0 {
		return uint8(min(overdueRank+late/2, rankCount-2))
	}
	miss := missSteps(&p.shown, newest) * nearness(newest.Position, foci)
	if miss < negligibleSteps {
		return 0
	}
	priority := miss * (1 + float32(age)/float32(s.refreshTicks))
	rank := int(math.Float32bits(priority)>>20) - int(math.Float32bits(negligibleSteps)>>20)
	return uint8(min(1+rank, overdueRank-1))
}

// missSteps returns how far a view that is predicted from shown is off, by the light of newest.
func missSteps(shown, newest *Sample) float32 {
	ticks := float32(min(newest.Tick.Since(shown.Tick)+leadTicks, HorizonTicks)) * (1.0 / RateDivisor)
	const lead = float32(leadTicks) / RateDivisor
	var sum float32
	for axis := range 3 {
		miss := float32(newest.Position[axis]-shown.Position[axis]) + float32(newest.Velocity[axis])*lead - float32(shown.Velocity[axis])*ticks
		sum += miss * miss
	}
	yaw := (float32(wrapYaw(int32(newest.Yaw)-int32(shown.Yaw))) + float32(newest.YawRate)*lead - float32(shown.YawRate)*ticks) * yawStepWeight
	pitch := float32(newest.Pitch-shown.Pitch) * pitchStepWeight
	moveYaw := float32(int8(newest.MoveYaw - shown.MoveYaw))
	inputX, inputY := float32(newest.Input[0]-shown.Input[0]), float32(newest.Input[1]-shown.Input[1])
	sum += yaw*yaw + pitch*pitch + (moveYaw*moveYaw+4*(inputX*inputX+inputY*inputY))*(otherStepWeight*otherStepWeight)
	if newest.Flags != shown.Flags || newest.Epoch != shown.Epoch {
		sum += marksWeight * marksWeight
	}
	return float32(math.Sqrt(float64(sum)))
}

func nearness(position Point, foci []Point) float32 {
	const nearSquared = nearM * StepsPerMetre * nearM * StepsPerMetre
	if len(foci) == 0 {
		return 1
	}
	least := float32(nearSquared / farWeight)
	for _, focus := range foci {
		x, y := float32(position[0]-focus[0]), float32(position[1]-focus[1])
		if squared := x*x + y*y; squared < least {
			least = squared
		}
	}
	if least < nearSquared {
		return 1
	}
	return nearSquared / least
}
