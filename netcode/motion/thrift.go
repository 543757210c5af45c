package motion

// thrift is how a Sender fits its path: it gives up fineness before it gives up updates.
type thrift struct {
	// level picks a row of thriftGrains.
	level, topLevel int
	// load follows what is wanted, as a share of what is allowed. An idle path allows two ticks' worth.
	load float32
	// cutoff follows the highest rank that had to wait.
	cutoff                 float32
	sinceChange, holdTicks int
	// costBits holds 16 times the recent cost of an update.
	costBits [grainCount]int32
}

// thriftGrains has the grain for an agent that is near a focus, some way off, and far.
var thriftGrains = [...][3]grain{{fine, fine, fine}, {fine, lean, lean}, {fine, lean, coarse}, {lean, lean, coarse}, {lean, coarse, coarse}}

func newThrift(tickRateHz int, leg Leg) thrift {
	t := thrift{holdTicks: tickRateHz, costBits: [grainCount]int32{16 * 60, 16 * 50, 16 * 40}}
	if leg.thrifty {
		t.topLevel = len(thriftGrains) - 1
	}
	return t
}

func (t *thrift) observeLoad(wantedBits, allowedBits int, cutoff uint8) {
	t.load += (min(float32(wantedBits)/float32(allowedBits), 2) - t.load) / 16
	t.cutoff += (float32(min(cutoff, 16)) - t.cutoff) / 8
	switch t.sinceChange++; {
	case t.cutoff > float32(1+t.level/2*2) && t.sinceChange > t.holdTicks/3 && t.level < t.topLevel:
		t.level, t.sinceChange = t.level+1, 0
	case (t.load < 0.36 || t.level > 2 && t.cutoff < 0.3) && t.sinceChange > t.holdTicks/2 && t.level > 0:
		t.level, t.sinceChange = t.level-1, 0
	}
}

func (t *thrift) strained() bool { return t.cutoff > 8 }

func (t *thrift) observeCost(update *coded, bits int) {
	if update.age != 0 {
		t.costBits[update.grain] += int32(min(bits, 255)) - t.costBits[update.grain]/16
	}
}

// lateRepeats is how often an overdue update goes again once it was lost, since there is no time to lose another.
func (t *thrift) lateRepeats() uint8 {
	if t.strained() {
		return 1
	}
	return 3
}
