package loop

import "time"

// A server can stand still: its machine sleeps, or its process is suspended. That time counts against nobody.

// shortestPause is the least gap that counts. To clients, a shorter one is like a bad link.
const shortestPause = 4 * time.Second

// PauseWatch is for a loop that comes round at least once a second.
type PauseWatch struct{ Last time.Time }

// Observe returns how long the loop has stood still, or 0. Unclocked is the part that the monotonic clock
// has missed, as it does on Linux and macOS while the machine sleeps.
func (w *PauseWatch) Observe(now time.Time) (pause, unclocked time.Duration) {
	last := w.Last
	w.Last = now
	if last.IsZero() {
		return 0, 0
	}
	return pauseIn(now.Sub(last), now.Round(0).Sub(last.Round(0)))
}

func pauseIn(monotonicGap, wallGap time.Duration) (pause, unclocked time.Duration) {
	if wallGap-monotonicGap >= shortestPause {
		return wallGap, wallGap - monotonicGap
	}
	if monotonicGap >= shortestPause {
		return monotonicGap, 0
	}
	return 0, 0
}

// HasPaused is for the middle of a pass.
func (w *PauseWatch) HasPaused() bool {
	pause, _ := new(*w).Observe(time.Now())
	return pause > 0
}
