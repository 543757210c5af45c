package client

import (
	"errors"
	"math"
	"time"

	"github.com/battlesync/battlesync/netcode/stance"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	// stalledAfter without a Flush, a game counts as stalled. That is well above a hitch.
	stalledAfter = 3 * time.Second
	// wishGap merges the wishes of a game that changes its speed on every frame.
	wishGap = 100 * time.Millisecond
)

// TimeScale is how fast battle time runs.
type TimeScale struct {
	// Scale is 1 at normal speed, and 0 in a pause.
	Scale float64
	// Until is when the server will end a pause, or zero if it will not.
	Until time.Time
	// Wishes has what each player asks for who does not ask for 1. Do not change it.
	Wishes map[ID]float64
}

// pacing is this client's part in the scene's time.
type pacing struct {
	timeScale  TimeScale
	timeSerial uint32
	// pace is what the server should know, and toldPace what it has been sent on this link.
	pace, toldPace wire.Pace
	paceToldAt     time.Time
	// paceIsStale means that the server may have that of an earlier link.
	paceIsStale bool
	// tickedAt is when the game last flushed, or was last given a reason not to. It is zero until the first Flush.
	tickedAt time.Time
}

func newPacing() pacing {
	normal := wire.Pace{Percent: wire.NormalPercent}
	return pacing{timeScale: TimeScale{Scale: 1}, pace: normal, toldPace: normal}
}

// SetTimeScale asks for battle time to run at a speed, from 0 for a pause to 10, in steps of 0.01. The wish stands until the next.
// A player who is alone always gets it. Change the game's speed only on TimeScaleChanged. It may be called on every frame.
func (b *Battle) SetTimeScale(scale float64) error {
	if !(scale >= 0) {
		return errors.New("the time scale is negative, or not a number")
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.checkPlaying(); err != nil {
		return err
	}
	if percent := uint16(min(math.Round(scale*wire.NormalPercent), math.MaxUint16)); percent != b.pace.Percent {
		b.pace.Percent = percent
		b.rouseUnlessFlushing()
	}
	return nil
}

// TimeScale returns the scene's.
func (b *Battle) TimeScale() TimeScale {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.timeScale
}

func (b *Battle) onTimeScale(m *wire.TimeScale) {
	if m.Serial == b.timeSerial {
		return
	}
	next := TimeScale{Scale: float64(m.Percent) / wire.NormalPercent}
	if m.Limited {
		next.Until = b.clock.timeOf(m.Until)
	}
	for _, wish := range m.Wishes {
		if next.Wishes == nil {
			next.Wishes = map[ID]float64{}
		}
		next.Wishes[wish.Player] = float64(wish.Percent) / wire.NormalPercent
	}
	if b.timeScale.Scale == 0 {
		b.excuseStall()
	}
	b.timeScale, b.timeSerial = next, m.Serial
	b.queue.push(TimeScaleChanged{next, m.Serial})
}

// noteHeard follows the poll of a TimeScaleChanged. An animation's length can be learnt only at normal speed.
func (b *Battle) noteHeard(serial uint32) {
	b.pace.Heard = serial
	b.rouseUnlessFlushing()
	now := time.Now()
	for _, m := range b.movers {
		if m.agent != nil {
			m.startStopwatches(stance.All, now)
		}
	}
}

func (b *Battle) runsAtNormalSpeed() bool {
	return b.timeScale.Scale == 1 && b.pace.Heard == b.timeSerial
}

// excuseStall starts the wait for a Flush afresh.
func (b *Battle) excuseStall() {
	if !b.tickedAt.IsZero() {
		b.tickedAt = time.Now()
	}
}

func (b *Battle) noteTick() {
	b.tickedAt = time.Now()
	if b.pace.Stalled {
		b.pace.Stalled = false
		b.rouse()
	}
}

// flushPace returns when it is next needed, or zero.
func (b *Battle) flushPace(now time.Time) (next time.Time) {
	if !b.live || b.checkPlaying() != nil {
		return time.Time{}
	}
	if !b.pace.Stalled && !b.tickedAt.IsZero() && b.stage.Phase == Fighting && !b.stage.Alone && b.timeScale.Scale > 0 {
		next = b.tickedAt.Add(stalledAfter)
		b.pace.Stalled = !now.Before(next)
	}
	if b.pace == b.toldPace && !b.paceIsStale {
		return next
	}
	if due := b.paceToldAt.Add(wishGap); now.Before(due) {
		return due
	}
	b.toldPace, b.paceToldAt, b.paceIsStale = b.pace, now, false
	_ = b.tell(&b.pace) // it has only numbers
	return next
}
