package server

import (
	"time"

	"github.com/battlesync/battlesync/netcode/motion"
)

// tickStart returns when the tick of that ordinal begins.
func (s *scene) tickStart(ticks int64) time.Time {
	rate := int64(s.config.TickRateHz)
	return s.started.Add(time.Duration(ticks/rate)*time.Second + time.Duration(ticks%rate)*time.Second/time.Duration(rate))
}

func (s *scene) now() motion.Tick { return s.config.firstTick + motion.Tick(s.ticks) }

func (s *scene) ageS() float64 { return float64(s.ticks-s.openedTicks) / float64(s.config.TickRateHz) }

// awaitTick skips ticks that were missed, so that the scene's clock keeps to real time.
func (s *scene) awaitTick() {
	s.endpoint.SleepUntil(s.tickStart(s.ticks + 1))
	s.ticks = max(s.ticks+1, s.ticksSinceStart())
}

func (s *scene) ticksSinceStart() int64 {
	return int64(time.Since(s.started).Seconds() * float64(s.config.TickRateHz))
}

// skipClock brings the scene's clock to the present, and on by a time that this machine's has missed.
// It goes by whole seconds, so that the scenes still tick together.
func (s *scene) skipClock(missed time.Duration) {
	s.started = s.started.Add(-missed.Round(time.Second))
	s.ticks = max(s.ticks, s.ticksSinceStart())
}

// doze stands in for the ticks of a scene with one member: it waits until there is something to do.
func (s *scene) doze() {
	now := time.Now()
	until := now.Add(time.Second)
	for _, st := range s.seats {
		if st.conn == nil {
			continue
		}
		if st.unread || st.box.Peek() != nil {
			return
		}
		if next := st.conn.NextFlush(now); next.Before(until) {
			until = next
		}
		st.conn.Notify(s.orders.signal)
		defer st.conn.Notify(nil)
	}
	timer := time.NewTimer(until.Sub(now))
	defer timer.Stop()
	select {
	case <-s.orders.ready:
	case <-timer.C:
	}
}

// setTicking keeps the server's count. Only a scene that ticks polls the socket.
func (s *scene) setTicking(ticking bool) {
	if ticking != s.ticking {
		s.ticking = ticking
		if s.stats.countTicking(ticking); !ticking {
			s.endpoint.StopPolling()
		}
	}
}
