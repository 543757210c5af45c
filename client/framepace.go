package client

import (
	"time"

	"github.com/battlesync/battlesync/netcode/motion"
)

const (
	// A game has stalled when it has had no frame for leastStall, and for stallFrames of its own pace.
	leastStall, stallFrames = 120 * time.Millisecond, 3
	// The server lets a horse make up leastHitch of battle time at once.
	leastHitch = 250 * time.Millisecond
	// longestHold is how long the poses of a hitch wait for a better frame.
	longestHold = time.Second
)

// framePace follows the time between the game's frames, to tell a stall from a low frame rate.
//
// The frame that ends a hitch may still have the poses from before it, and the next then makes up the time at once.
// The server would take that for a jump, so such a frame is held back.
type framePace struct {
	lastAt time.Time
	usual  time.Duration
	// running is set from a frame until the agents are halted for want of the next.
	running bool
	// heldUntil is zero unless the last frame, that of heldMoment, is held back.
	heldUntil  time.Time
	heldMoment motion.Moment
}

func (p *framePace) note(now time.Time, moment motion.Moment, tick time.Duration, timeScale float64) {
	const smoothing = 8
	length, isLate := now.Sub(p.lastAt), !now.Before(p.stallsAt())
	switch isHitch := isLate && !p.lastAt.IsZero() && length.Seconds()*max(timeScale, 1) > leastHitch.Seconds(); {
	case !isHitch:
		p.release()
	case !p.isHeld():
		p.heldUntil = now.Add(longestHold)
	}
	if isLate { // a pace so slow that it looks like stalls is soon learnt
		p.usual += p.usual / 2
	} else {
		p.usual += (length - p.usual) / smoothing
	}
	p.lastAt, p.usual, p.running, p.heldMoment = now, min(max(p.usual, tick/2), time.Second), true, moment
}

func (p *framePace) isHeld() bool { return !p.heldUntil.IsZero() }

func (p *framePace) release() { p.heldUntil = time.Time{} }

func (p *framePace) stallsAt() time.Time { return p.lastAt.Add(max(leastStall, stallFrames*p.usual)) }

// haltsAt returns when the agents are to be halted, unless the game has a frame first.
func (p *framePace) haltsAt() time.Time {
	if p.isHeld() {
		return p.heldUntil
	}
	return p.stallsAt()
}
