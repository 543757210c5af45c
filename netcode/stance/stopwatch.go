package stance

import (
	"math"
	"time"
)

// Stopwatch learns how an animation runs, from the progress that its owner's game reports while it plays.
type Stopwatch struct {
	startedAt                   time.Time
	startProgress, lastProgress uint16
}

// Start is for an animation that has just begun.
func (w *Stopwatch) Start(progress uint16, now time.Time) { *w = Stopwatch{now, progress, progress} }

// Observe takes the progress of a later frame. It returns the timing, and whether that adds to what was known.
// It asks for the time only when it needs it, which is seldom.
func (w *Stopwatch) Observe(progress uint16, known Timing, now func() time.Time) (Timing, bool) {
	// The duration is taken over a quarter of the animation. It has looped if it falls from its last quarter to its first.
	const quarter = 1 << 14
	last := w.lastProgress
	w.lastProgress = progress
	switch {
	case progress < last:
		if known.DurationMs == 0 {
			w.Start(progress, now())
		}
		if !known.Loops && last >= 3*quarter && progress < quarter {
			return Timing{known.DurationMs, true}, true
		}
	case known.DurationMs == 0 && progress-w.startProgress >= quarter:
		durationMs := now().Sub(w.startedAt).Seconds() * 1000 * (1 << 16) / float64(progress-w.startProgress)
		return Timing{uint16(min(max(math.Round(durationMs), 1), math.MaxUint16)), known.Loops}, true
	}
	return known, false
}
