package motion

// trackSamples are remembered: every baseline that a sender may use, and a second at the full rate.
const trackSamples = 32

// Track is the newest samples that were received of one agent, in the order of their ticks. The zero value is empty.
type Track struct {
	count, head uint8
	// While hiding, samples up to hiddenThrough serve only as baselines.
	hiding                     bool
	hiddenThrough, hiddenUntil Tick
	ring                       [trackSamples]Sample
}

// at returns the sample that is so many older than the newest.
func (t *Track) at(back uint8) *Sample { return &t.ring[(t.head-back)%trackSamples] }

// later counts the samples after a tick.
func (t *Track) later(tick Tick) (count uint8) {
	for count < t.count && t.at(count).Tick.Since(tick) > 0 {
		count++
	}
	return count
}

func (t *Track) find(tick Tick) *Sample {
	if back := t.later(tick); back < t.count && t.at(back).Tick == tick {
		return t.at(back)
	}
	return nil
}

// add returns the sample if it is now the newest.
func (t *Track) add(sample *Sample, replace bool) (newest *Sample) {
	back := t.later(sample.Tick)
	if t.hiding && back == 0 && sample.Tick.Since(t.hiddenThrough) <= 0 { // however old, it is the sender's present word
		t.hiddenThrough = sample.Tick - 1
	}
	switch {
	case back == trackSamples:
	case back < t.count && t.at(back).Tick == sample.Tick:
		if replace {
			*t.at(back) = *sample
		}
	default:
		t.hiding = t.hiding && (t.count < trackSamples || t.at(trackSamples-1).Tick.Since(t.hiddenThrough) <= 0)
		t.head, t.count = t.head+1, min(t.count+1, trackSamples)
		for i := range back {
			*t.at(i) = *t.at(i + 1)
		}
		*t.at(back) = *sample
		if back == 0 {
			return t.at(0)
		}
	}
	return nil
}

// around returns the samples at or before a tick, and after it. Either may be nil.
func (t *Track) around(tick Tick) (before, after *Sample) {
	back := t.later(tick)
	shown := t.count
	if t.hiding && tick.Since(t.hiddenUntil) < 0 {
		shown = t.later(t.hiddenThrough)
		back = min(back, shown)
	}
	if back < shown {
		before = t.at(back)
	}
	if back > 0 {
		after = t.at(back - 1)
	}
	return before, after
}

// LastOnFoot returns the latest sample up to a tick that is not a rider's, or nil.
func (t *Track) LastOnFoot(tick Tick) *Sample {
	for back := t.later(tick); back < t.count; back++ {
		if sample := t.at(back); !sample.Riding() {
			return sample
		}
	}
	return nil
}

// HideStale stops showing what is too old now, for an agent whose samples had stopped coming.
// If none comes within waitTicks, the sender's present word had come already, and is shown again.
func (t *Track) HideStale(now Tick, waitTicks int) {
	t.hiding, t.hiddenThrough, t.hiddenUntil = true, now.Add(-HorizonTicks), now.Add(waitTicks)
}

// PrefetchHead reads the track's head, and PrefetchSamples then what Apply will. Doing each for a whole
// frame first overlaps the cache misses. The results mean nothing.
func (t *Track) PrefetchHead() Tick { return Tick(t.head) }

// PrefetchSamples follows PrefetchHead.
func (t *Track) PrefetchSamples() Tick {
	return t.at(2).Tick + t.at(0).Tick + t.at(trackSamples-1).Tick
}
