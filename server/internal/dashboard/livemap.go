package dashboard

import (
	"sync"
	"sync/atomic"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	framesPerS = 10
	// A frame has the first so many of its hits and refusals.
	maxFrameHits, maxFrameRefusals = 256, 64
	// watcherLagFrames may wait for a watcher; more are dropped.
	watcherLagFrames = 3
)

// moment is a picture, and what has happened since the one before. Nobody changes it once it is taken.
type moment struct {
	battle.Picture
	timeS      float64
	strikes    []battle.Strike
	violations []battle.Violation
	end        *frameEnd
	past       *framePast // only in the first of a replay's stream
}

// camera gathers the next moment.
type camera struct{ next moment }

func (c *camera) note(b *battle.Battle) {
	m, strikes, violations := &c.next, b.Strikes(), b.Violations()
	m.strikes = append(m.strikes, strikes[:min(len(strikes), maxFrameHits-len(m.strikes))]...)
	m.violations = append(m.violations, violations[:min(len(violations), maxFrameRefusals-len(m.violations))]...)
}

func (c *camera) take(b *battle.Battle, timeS float64) *moment {
	m := c.next
	b.Depict(&m.Picture)
	m.timeS, c.next = timeS, (moment{})
	if b.Result() != nil {
		m.end = &frameEnd{Winner: b.Result().Winner.Name(), Reason: b.Result().Reason}
	}
	return &m
}

// LiveMap carries a scene's moments to its watchers. The scene never waits for one, and pays nothing while there is none.
type LiveMap struct {
	watched atomic.Bool

	mu       sync.Mutex
	watchers map[chan *moment]bool
	closed   bool
	last     *moment // once it is closed, unless the scene goes on elsewhere

	// The scene's:
	camera camera
	frame  int
}

// Show follows each of the scene's ticks.
func (f *LiveMap) Show(b *battle.Battle, timeS float64) {
	if !f.watched.Load() {
		f.camera = camera{}
		return
	}
	f.camera.note(b)
	frame := int(timeS*framesPerS + 0.01)
	if frame == f.frame || b.Result() != nil {
		return
	}
	f.frame = frame
	m := f.camera.take(b, timeS)
	f.mu.Lock()
	defer f.mu.Unlock()
	for watcher := range f.watchers {
		select {
		case watcher <- m:
		default:
		}
	}
}

// Close gives each watcher a last frame. The battle is nil if it has failed; why counts if there is no result.
func (f *LiveMap) Close(b *battle.Battle, timeS float64, why wire.Reason) {
	last := &moment{timeS: timeS}
	if b != nil && f.watched.Load() {
		last = f.camera.take(b, timeS)
	}
	if last.end == nil {
		last.end = &frameEnd{Reason: why}
	}
	f.closeWith(last)
}

// Suspend ends the watchers' streams with no last frame, so that they ask again.
func (f *LiveMap) Suspend() { f.closeWith(nil) }

func (f *LiveMap) closeWith(last *moment) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed, f.last = true, last // first, since a watcher reads it without the lock once its channel is closed
	for watcher := range f.watchers {
		close(watcher)
	}
	f.watchers = nil
}

// watch returns moments, a channel that is closed when only last is left.
func (f *LiveMap) watch() (moments <-chan *moment, stop func()) {
	watcher := make(chan *moment, watcherLagFrames)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		close(watcher)
		return watcher, func() {}
	}
	if f.watchers == nil {
		f.watchers = map[chan *moment]bool{}
	}
	f.watchers[watcher] = true
	f.watched.Store(true)
	return watcher, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.watchers, watcher)
		f.watched.Store(len(f.watchers) > 0)
	}
}
