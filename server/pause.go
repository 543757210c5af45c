package server

import (
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
)

// A server can stand still: its machine sleeps, or its process is suspended. That time counts against nobody.

// pausedGoodbye has clients connect again at once.
var pausedGoodbye = wire.Goodbye{Reason: wire.ReasonInterrupted, Detail: "the server was paused"}

// pauseWatch is for a loop that comes round at least once a second.
type pauseWatch struct{ last time.Time }

// observe returns how long the loop has stood still, or 0. Unclocked is the part that the monotonic clock
// has missed, as it does on Linux and macOS while the machine sleeps.
func (w *pauseWatch) observe(now time.Time) (pause, unclocked time.Duration) {
	last := w.last
	w.last = now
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

// hasPaused is for the middle of a pass.
func (w *pauseWatch) hasPaused() bool {
	pause, _ := new(*w).observe(time.Now())
	return pause > 0
}

func (l *lobby) allowForPause() {
	pause, unclocked := l.pauses.observe(time.Now())
	if pause == 0 {
		return
	}
	l.server.config.Log.Warn().Stringer("for", pause.Round(time.Second)).Msg("the server was paused; that time counts against nobody")
	l.campaign.AllowForPause(pause - unclocked)
	for p := range l.away {
		p.forgetAt = p.forgetAt.Add(pause - unclocked)
	}
}

// allowForPause lets the scene's clock run on, since the games have. It drops the connections unread:
// what waits in them is too old to judge, and their clients take it as lost in a break.
func (s *scene) allowForPause(now time.Time) {
	pause, unclocked := s.pauses.observe(now)
	if pause == 0 {
		return
	}
	s.skipClock(unclocked)
	s.battle.AllowForPause(int(pause.Seconds() * float64(s.config.TickRateHz)))
	s.returnsDueBy = now.Add(s.config.Timeout)
	for _, st := range s.seats {
		st.deadline = st.deadline.Add(pause - unclocked)
		if !st.loadBy.IsZero() {
			st.loadBy = st.loadBy.Add(pause - unclocked)
		}
		s.disconnect(st, pausedGoodbye, now)
	}
}
