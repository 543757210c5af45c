package client

import (
	"math"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// sceneClock converts between this machine's time and a scene's ticks.
type sceneClock struct {
	conn       *netcode.Conn
	tickRateHz float64
	// originTick began when the server's clock showed origin.
	originTick motion.Tick
	origin     time.Duration
}

func newSceneClock(conn *netcode.Conn, admitted *wire.Admitted) sceneClock {
	return sceneClock{conn, float64(admitted.TickRateHz), motion.Tick(admitted.Tick), time.Duration(admitted.ClockMicros) * time.Microsecond}
}

func (c *sceneClock) moment(at time.Time) motion.Moment {
	ticks := c.ticksIn(c.conn.PeerClock(at) - c.origin)
	whole := math.Floor(ticks)
	return motion.Moment{Tick: c.originTick + motion.Tick(int64(whole)), Fraction: ticks - whole}
}

func (c *sceneClock) timeOf(tick uint32) time.Time {
	now := time.Now()
	return now.Add(-c.span(c.moment(now).Since(motion.Tick(tick))))
}

func (c *sceneClock) ticksIn(span time.Duration) float64 { return float64(span) * 1e-9 * c.tickRateHz }

func (c *sceneClock) span(ticks float64) time.Duration {
	return time.Duration(ticks / c.tickRateHz * float64(time.Second))
}
