package motion

// quality lowers the precision of updates when the budget is tight. Coarse updates hurt less than missing ones.
// Its level changes seldom, since viewers at one level share their coded updates.
type quality struct {
	level, topLevel         int
	sinceChange, tickRateHz int
	// load follows what is wanted, as a share of what is allowed. An idle path allows two ticks' worth.
	load float32
	// cutoff follows the highest rank that had to wait.
	cutoff float32
	// costBits holds 16 times the recent cost of an update.
	costBits [precisionCount]int32
}

// qualityLevel is left for the next when the cutoff stays above upAt, and for the one before when the load stays below downAt.
type qualityLevel struct {
	// precisions are for an agent that is near a focus, some way off, and far.
	precisions   [3]precision
	upAt, downAt float32
}

var qualityLevels = [...]qualityLevel{
	{precisions: [3]precision{fine, fine, fine}, upAt: 0.3},
	{precisions: [3]precision{fine, lean, lean}, upAt: 1.5, downAt: 0.27},
	{precisions: [3]precision{fine, lean, coarse}, upAt: 7, downAt: 0.35},
	{precisions: [3]precision{lean, lean, coarse}, upAt: 7, downAt: 0.5},
	{precisions: [3]precision{lean, coarse, coarse}, downAt: 0.6},
}

func newQuality(tickRateHz int, leg Leg) quality {
	t := quality{tickRateHz: tickRateHz, costBits: [precisionCount]int32{16 * 60, 16 * 50, 16 * 40}}
	if leg.mayCoarsen {
		t.topLevel = len(qualityLevels) - 1
	}
	return t
}

func (t *quality) observeLoad(wantedBits, allowedBits int, cutoff uint8) {
	t.load += (min(float32(wantedBits)/float32(allowedBits), 2) - t.load) / 16
	t.cutoff += (float32(min(cutoff, 16)) - t.cutoff) / 8
	t.sinceChange++
	switch level := &qualityLevels[t.level]; {
	case t.cutoff > level.upAt && t.sinceChange > t.tickRateHz/3 && t.level < t.topLevel:
		t.level, t.sinceChange = t.level+1, 0
	case t.load < level.downAt && t.sinceChange > t.tickRateHz/2:
		t.level, t.sinceChange = t.level-1, 0
	}
}

// Squeezed reports whether the stream has given up precision to fit its path, and is not at rest.
func (s *Sender) Squeezed() bool { return s.level > 0 && len(s.ranked) > 0 }

// Starved reports whether the stream has had to give up the precision of near agents too.
func (s *Sender) Starved() bool { return qualityLevels[s.level].precisions[0] != fine }

func (t *quality) observeCost(update *coded, bits int) {
	if update.age != 0 {
		t.costBits[update.precision] += int32(min(bits, 255)) - t.costBits[update.precision]/16
	}
}

// lateRepeats is how often an overdue update goes again once it was lost. There is no time to lose another, but a path that is overfull has no room.
func (t *quality) lateRepeats() uint8 {
	const overfullCutoff = 8
	if t.cutoff > overfullCutoff {
		return 1
	}
	return 3
}
