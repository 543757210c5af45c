package battle

import (
	"math"

	"github.com/battlesync/battlesync/netcode/motion"
)

// lag is how old a member's movement is when the server gets to it. Viewers set their display delay by it.
type lag struct {
	ticks       float64
	newestFrame motion.Tick
	heardAt     motion.Tick
	known       bool
}

func (l *lag) observe(frame, now motion.Tick, maxTicks int) {
	const smoothing = 1.0 / 16
	sample := float64(min(max(now.Since(frame), 0), maxTicks))
	switch {
	case !l.known:
		l.ticks = sample
	case frame.Since(l.newestFrame) > 0:
		l.ticks += (sample - l.ticks) * smoothing
	default:
		return
	}
	l.known, l.newestFrame, l.heardAt = true, frame, now
}

// lagTicksFor returns the greatest lag among the members whose movement a viewer is getting.
func (b *Battle) lagTicksFor(viewer *Member) int {
	greatest := 0.0
	for _, m := range b.members {
		if m != viewer && m.lag.known && b.now.Since(m.lag.heardAt) <= b.tickRateHz {
			greatest = max(greatest, m.lag.ticks)
		}
	}
	return int(math.Round(greatest))
}
