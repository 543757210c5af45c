package client

import (
	"slices"
	"time"
)

const (
	// firstDelayTicks are added to the round trip until a frame has come.
	firstDelayTicks = 2
	// The delay goes by the latest frames alone, so that a slow spell, such as joining, is soon forgotten.
	recentFrames = 64
	// The view trails all but the slowest of those by a margin to interpolate in. A long path loses and
	// reorders more, and a wider margin is less felt there, so it grows by a share of the way from the server.
	leastMarginTicks, mostMarginTicks, marginShare = 0.7, 1.3, 0.4
)

// viewDelay follows how old movement is when it gets here.
type viewDelay struct {
	frames int
	// downTicks are the recent frames' ways from the server. upTicks is the mean of the owners' ways to it.
	downTicks            [recentFrames]float64
	upTicks, neededTicks float64

	delay time.Duration
	setAt time.Time
}

func (d *viewDelay) observe(downTicks float64, upTicks int) {
	d.downTicks[d.frames%recentFrames] = downTicks
	d.frames++
	count, sorted := min(d.frames, recentFrames), d.downTicks
	slices.Sort(sorted[:count])
	median, slow := sorted[count/2], sorted[count-1-count/20]
	d.upTicks += (float64(upTicks) - d.upTicks) / float64(count)
	d.neededTicks = slow + d.upTicks + min(leastMarginTicks+marginShare*max(median, 0), mostMarginTicks)
}

// approach lets the view run up to 5% fast or slow.
func (d *viewDelay) approach(wanted time.Duration, now time.Time) time.Duration {
	if d.setAt.IsZero() {
		d.delay, d.setAt = wanted, now
	}
	if step := now.Sub(d.setAt) / 20; step > 0 {
		d.delay, d.setAt = d.delay+min(max(wanted-d.delay, -step), step), now
	}
	return d.delay
}
