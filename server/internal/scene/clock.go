package scene

import (
	"math"
	"time"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// clock counts a scene's ticks.
type clock struct {
	started time.Time
	ticks   int64 // since it started
	// origin is the scene's tick at that time, and firstTick the one on which it opened.
	origin, firstTick motion.Tick
}

// startClock keeps step with the server's other scenes.
func (s *Scene) startClock(origin motion.Tick) {
	age := time.Since(s.runner.Started)
	s.started, s.origin = s.runner.Started.Add(age.Truncate(time.Second)), origin
	s.ticks = int64((age % time.Second).Seconds() * float64(s.settings.TickRateHz))
}

// tickStart returns when the tick of that ordinal begins.
func (s *Scene) tickStart(ticks int64) time.Time {
	rate := int64(s.settings.TickRateHz)
	return s.started.Add(time.Duration(ticks/rate)*time.Second + time.Duration(ticks%rate)*time.Second/time.Duration(rate))
}

// newOrigin has every scene's clock wrap within seconds, so that code which cannot bear that fails at once, and not after years.
const newOrigin motion.Tick = math.MaxUint32 - 100

func (s *Scene) now() motion.Tick { return s.origin + motion.Tick(s.ticks) }

func (s *Scene) ageS() float64 {
	return float64(s.now()-s.firstTick) / float64(s.settings.TickRateHz)
}

// awaitTick skips ticks that were missed, so that the scene's clock keeps to real time.
func (s *Scene) awaitTick() {
	s.endpoint.SleepUntil(s.tickStart(s.ticks + 1))
	s.ticks = max(s.ticks+1, s.ticksSinceStart())
}

func (s *Scene) ticksSinceStart() int64 {
	return int64(time.Since(s.started).Seconds() * float64(s.settings.TickRateHz))
}

// skipClock brings the scene's clock to the present, and on by a time that this machine's has missed.
// It goes by whole seconds, so that the scenes still tick together.
func (s *Scene) skipClock(missed time.Duration) {
	s.started = s.started.Add(-missed.Round(time.Second))
	s.ticks = max(s.ticks, s.ticksSinceStart())
}

// doze stands in for the ticks of a scene with one member: it waits until there is something to do.
func (s *Scene) doze() {
	now := time.Now()
	until := now.Add(time.Second)
	for _, st := range s.seats {
		if st.conn == nil {
			continue
		}
		if st.unread || st.inbox.Peek() != nil {
			return
		}
		if next := st.conn.NextFlush(now); next.Before(until) {
			until = next
		}
		st.conn.Notify(s.arrivals.Wake)
		defer st.conn.Notify(nil)
	}
	timer := time.NewTimer(until.Sub(now))
	defer timer.Stop()
	select {
	case <-s.arrivals.Ready:
	case <-timer.C:
	}
}

// setTicking keeps the server's count. Only a scene that ticks polls the socket.
func (s *Scene) setTicking(ticking bool) {
	if ticking != s.ticking {
		s.ticking = ticking
		s.Stats.CountTicking(ticking)
		if !ticking {
			s.endpoint.StopPolling()
		}
	}
}

// pausedGoodbye has clients connect again at once.
var pausedGoodbye = wire.Goodbye{Reason: wire.ReasonInterrupted, Detail: "the server was paused"}

// allowForPause lets the scene's clock run on, since the games have. It drops the connections unread:
// what waits in them is too old to judge, and their clients take it as lost in a break.
func (s *Scene) allowForPause(now time.Time) {
	pause, unclocked := s.pauses.Observe(now)
	if pause == 0 {
		return
	}
	s.skipClock(unclocked)
	s.battle.AllowForPause(int(pause.Seconds() * float64(s.settings.TickRateHz)))
	s.returnsDueBy = now.Add(s.settings.Timeout)
	if !s.awaitsReturnUntil.IsZero() {
		s.awaitsReturnUntil = s.awaitsReturnUntil.Add(pause - unclocked)
	}
	for _, st := range s.seats {
		st.deadline = st.deadline.Add(pause - unclocked)
		if !st.loadBy.IsZero() {
			st.loadBy = st.loadBy.Add(pause - unclocked)
		}
		s.disconnect(st, pausedGoodbye, now)
	}
}
