package bench

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"
)

// startLine has several battles join in turns and then fight together, so that their
// figures are of one span, and the bots are not swamped by every roster at once.
type startLine struct {
	joining chan struct{}
	awaited atomic.Int64
	open    chan struct{}
	// playing leaves a core to the bots' links. On a machine that is too small their frames slip, and their networks do not.
	playing chan struct{}
}

func newStartLine(o *Options) *startLine {
	l := &startLine{joining: make(chan struct{}, max(2*o.Battles/o.thinning(), 1)), open: make(chan struct{})}
	l.playing = make(chan struct{}, max(runtime.GOMAXPROCS(0)-1, 1))
	l.awaited.Store(int64(o.Battles))
	return l
}

func (l *startLine) awaitTurn(ctx context.Context) error {
	select {
	case l.joining <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// awaitOthers has a fight's games stand still until all fights have joined.
func (f *fight) awaitOthers(ctx context.Context) {
	l := f.startLine
	<-l.joining
	if l.awaited.Add(-1) == 0 {
		close(l.open)
		return
	}
	f.halted = true
	f.play(ctx, time.Second/4, func() bool { return false })
	began := time.Now()
	for waiting := true; waiting && ctx.Err() == nil; {
		select {
		case <-l.open:
			waiting = false
		case <-time.After(time.Second): // a game that stops flushing counts as stalled, and loses its NPC party
			for _, b := range f.bots {
				b.game.Flush(time.Now())
			}
		}
	}
	f.halted = false
	for _, b := range f.bots {
		b.frameDue, b.lastFrameS = b.frameDue.Add(time.Since(began).Truncate(f.options.frameInterval())), f.seconds(time.Now())
	}
}
