package stats

import (
	"math"
	"time"

	"github.com/battlesync/battlesync/netcode/motion"
)

const (
	// With so many agents on the move, each frame of a game has news. With fewer, a gap may only mean that nothing moved.
	busyUpdates = 10
	// The frame rate is taken from the median of the latest gaps, so that lost datagrams do not lower it.
	measuredGaps = 15
	// stallMemory keeps a game that hangs now and then from being found fit in between.
	stallMemory = 20 * time.Second
)

// GameGauge tells how a player's game keeps up, from the ticks that its movement bears.
type GameGauge struct {
	lastTick motion.Tick
	// gapsTicks is a ring, which has had gaps entries. The last reading saw gapsRead of them.
	gapsTicks      [measuredGaps]int
	gaps, gapsRead int
	stalledAt      time.Time
}

// Observe takes each frame of the game's state stream.
func (g *GameGauge) Observe(frame []byte) {
	tick, updates, isMovement := motion.Peek(frame)
	gapTicks := tick.Since(g.lastTick)
	isLate := gapTicks <= 0 && gapTicks > -math.MaxUint8
	if !isMovement || isLate {
		return
	}
	g.lastTick = tick
	if updates >= busyUpdates && gapTicks > 0 {
		g.gapsTicks[g.gaps%measuredGaps] = gapTicks
		g.gaps++
	}
}

// AddTo completes a reading. It is called about once a second.
func (g *GameGauge) AddTo(reading *Reading, isStalled bool, tickRateHz int, now time.Time) {
	if isStalled {
		g.stalledAt = now
	}
	reading.Stalled = now.Sub(g.stalledAt) < stallMemory
	if g.gaps >= measuredGaps && g.gaps > g.gapsRead {
		reading.FramesPerS = Rounded(float64(tickRateHz) / float64(Median(g.gapsTicks[:])))
	}
	g.gapsRead = g.gaps
}
