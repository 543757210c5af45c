package netcode

import (
	"math"
	"slices"
	"sync"
	"time"
)

const (
	// sharingWindow is how often the shares are worked out afresh.
	sharingWindow = 200 * time.Millisecond
	// A connection that uses so much of its share is taken to want more.
	hungryUse = 0.9
)

// uplink divides one total among an endpoint's connections. Those that want less than an equal
// share get what they want, and the others split the rest equally.
type uplink struct {
	bytesPerS float64

	mu sync.Mutex
	// credit is the hard limit. Shares only decide who gets it.
	credit         float64
	creditSpan     time.Duration
	refilledAt     time.Time
	shareBytesPerS float64
	windowStart    time.Time
	used           map[*pacer]usage
	wants          []float64
}

type usage struct {
	bytes   float64
	starved bool
}

// newUplink returns nil for no limit.
func newUplink(kbps int) *uplink {
	if kbps <= 0 {
		return nil
	}
	total := float64(kbps) * bytesPerKilobit * budgetUse
	return &uplink{bytesPerS: total, shareBytesPerS: total, used: map[*pacer]usage{}}
}

// allowance returns the rate that one connection may have, and what all may still send.
func (u *uplink) allowance(now time.Time, creditSpan time.Duration) (shareBytesPerS, credit float64) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.creditSpan = max(u.creditSpan, creditSpan)
	if elapsed := now.Sub(u.refilledAt); elapsed > 0 {
		u.credit, u.refilledAt = refilled(u.credit, u.bytesPerS, elapsed, u.creditSpan), now
	}
	if span := now.Sub(u.windowStart); span >= sharingWindow {
		u.divide(span.Seconds())
		u.windowStart = now
	}
	return u.shareBytesPerS, u.credit
}

func (u *uplink) spend(by *pacer, wireBytes int, starved bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	before := u.used[by]
	u.credit, u.used[by] = u.credit-float64(wireBytes), usage{before.bytes + float64(wireBytes), before.starved || starved}
}

func (u *uplink) divide(spanS float64) {
	u.wants = u.wants[:0]
	for _, used := range u.used {
		want := used.bytes / spanS
		if used.starved || want >= hungryUse*u.shareBytesPerS {
			want = math.Inf(1)
		}
		u.wants = append(u.wants, want)
	}
	clear(u.used)
	slices.Sort(u.wants)
	left := u.bytesPerS
	u.shareBytesPerS = left
	for i, want := range u.wants {
		if u.shareBytesPerS = left / float64(len(u.wants)-i); want >= u.shareBytesPerS {
			return
		}
		left -= want
	}
}
