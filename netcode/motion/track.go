package motion

// trackSamples is how many samples of an agent a receiver keeps, and so how far back a baseline may lie.
const trackSamples = 16

// Track is the newest samples received of one agent. The zero value is empty.
type Track struct {
	ring  [trackSamples]Sample
	head  uint8 // where the newest is
	count uint8
}

// at returns the sample that is so many older than the newest.
func (t *Track) at(back int) *Sample { return &t.ring[(t.head-uint8(back))%trackSamples] }

// Newest returns the latest sample, or nil if there is none.
func (t *Track) Newest() *Sample {
	if t.count == 0 {
		return nil
	}
	return t.at(0)
}

func (t *Track) find(tick Tick) *Sample {
	for back := range int(t.count) {
		if sample := t.at(back); sample.Tick == tick {
			return sample
		}
	}
	return nil
}

func (t *Track) add(sample *Sample) (newest bool) {
	back := 0
	for back < int(t.count) && t.at(back).Tick.Since(sample.Tick) > 0 {
		back++
	}
	if back == trackSamples || back < int(t.count) && t.at(back).Tick == sample.Tick {
		return false
	}
	t.head++
	t.count = min(t.count+1, trackSamples)
	for newer := range back {
		*t.at(newer) = *t.at(newer + 1)
	}
	*t.at(back) = *sample
	return back == 0
}
