package lobby

import (
	"context"
	"errors"
	"runtime/debug"
)

const serverErrorDetail = "that failed on the server; its log has the cause"

// The ways in which a Call fails, besides its context's.
var (
	ErrStopping = errors.New("the server is stopping")
	ErrPanicked = errors.New(serverErrorDetail)
)

// Call runs a function on the lobby's goroutine, and returns its error once its effects are carried out.
// Only the wait for its turn ends with ctx.
func (l *Lobby) Call(ctx context.Context, call func() error) error {
	outcome := make(chan error, 1)
	guarded := func() {
		err := ErrPanicked // unless it returns
		defer func() { outcome <- err }()
		returned := call()
		l.carryOut()
		err = returned
	}
	select {
	case l.calls <- guarded:
		return <-outcome
	case <-l.stopped:
		return ErrStopping
	case <-ctx.Done():
		return ctx.Err()
	}
}

// guard runs one piece of the lobby's work, and reports whether it finished. A panic fails that piece and nothing else.
func (l *Lobby) guard(work func()) (finished bool) {
	defer func() {
		if cause := recover(); cause != nil {
			l.Stats.CountPanic().Any("panic", cause).Bytes("stack", debug.Stack()).Msg("a request failed")
		}
	}()
	work()
	return true
}
