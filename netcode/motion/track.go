package motion

import "math/bits"

// trackTicks is how far back a Track remembers, and so how much older than its sample a baseline may be.
const trackTicks = 32

// Track is the recent samples that were received of one agent. The zero value is empty.
type Track struct {
	newest Tick
	// recent has bit n set if there is a sample n ticks before the newest.
	recent uint32
	// older is the sample before the last long silence, which may pass out of recent while it is still shown.
	hasOlder bool
	older    Sample
	ring     [trackTicks]Sample
}

func (t *Track) place(tick Tick) *Sample { return &t.ring[tick%trackTicks] }

// claim returns where to put the sample of a tick, or nil if that is too old to keep.
func (t *Track) claim(tick Tick) (place *Sample, newest bool) {
	ahead := tick.Since(t.newest)
	switch newest = t.recent == 0 || ahead > 0; {
	case t.recent == 0:
		t.newest, t.recent = tick, 1
	case newest:
		if ahead >= trackTicks/2 {
			t.older, t.hasOlder = *t.place(t.newest), true
		}
		t.newest, t.recent = tick, t.recent<<ahead|1
	case -ahead < trackTicks:
		t.recent |= 1 << -ahead
	default:
		return nil, false
	}
	return t.place(tick), newest
}

// around returns the samples at or before a tick, and after it. Either may be nil.
func (t *Track) around(tick Tick) (before, after *Sample) {
	back := min(max(t.newest.Since(tick), 0), trackTicks)
	if later := t.recent & (1<<back - 1); later != 0 {
		after = t.place(t.newest.Add(1 - bits.Len32(later)))
	}
	if earlier := t.recent >> back; earlier != 0 {
		return t.place(t.newest.Add(-back - bits.TrailingZeros32(earlier))), after
	}
	if t.hasOlder && after != nil && after.Tick.Since(t.older.Tick) > 0 {
		return &t.older, after
	}
	return nil, after
}

// ForgetStale drops what is too old to show now, for an agent whose samples had stopped coming.
func (t *Track) ForgetStale(now Tick) {
	if t.hasOlder = false; now.Since(t.newest) >= trackTicks {
		t.recent = 0
	}
}
