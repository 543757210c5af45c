package server

import (
	"container/heap"
	"runtime/debug"

	"github.com/battlesync/battlesync/netcode/wire"
)

const serverErrorDetail = "that failed on the server; its log has the cause"

// guard runs one piece of the lobby's work, and reports whether it finished. A panic fails that piece and nothing else.
func (l *lobby) guard(work func()) (finished bool) {
	defer func() {
		if cause := recover(); cause != nil {
			l.stats.countPanic().Any("panic", cause).Bytes("stack", debug.Stack()).Msg("a request failed")
		}
	}()
	work()
	return true
}

// serveGuarded hangs up on a guest whose own serving has failed, since that might fail again on every pass.
func (l *lobby) serveGuarded(g *guest) {
	if l.guard(func() { l.serve(g) }) || g.position < 0 {
		return
	}
	heap.Remove(&l.guests, g.position)
	l.guard(func() {
		l.close(g.conn, wire.Goodbye{Reason: wire.ReasonServerError, Detail: serverErrorDetail})
		g.conn.Abandon()
	})
	if p := g.player; p != nil && p.guest == g {
		l.guard(func() { l.detach(p, wire.ReasonInterrupted) })
	}
}
