package netcode

import (
	"errors"
	"time"

	"github.com/battlesync/battlesync/netcode/internal/envelope"
	"github.com/battlesync/battlesync/netcode/internal/kcpstream"
	"github.com/battlesync/battlesync/netcode/internal/timesync"
)

const maxGoodbyeBytes = 512

// goodbye is the state of a connection that is closing.
type goodbye struct {
	reason   []byte
	closedAt time.Time
	giveUpAt time.Time // zero until it is first sent
	dueAt    time.Time
}

func (g *goodbye) due(now time.Time) bool { return !g.giveUpAt.IsZero() && !now.Before(g.dueAt) }

// Close delivers the queued events, within a deadline, and then a goodbye. The owner
// goes on calling Receive and Flush until Err is set. An overlong reason is left out.
func (c *Conn) Close(reason []byte) {
	if c.goodbye != nil {
		return
	}
	if len(reason) > maxGoodbyeBytes {
		reason = nil
	}
	c.awaitingHello = false
	c.goodbye = &goodbye{reason: append([]byte(nil), reason...), closedAt: time.Now()}
}

// Drop ends the connection at once and without a goodbye, as if it had gone silent.
func (c *Conn) Drop() { c.fail(ErrTimeout) }

// Abandon ends the connection at once, with one goodbye that may be lost.
func (c *Conn) Abandon() {
	c.fail(ErrClosed)
	if !c.finished {
		c.out.batch = &c.out.ownBatch
		c.finish(time.Now())
		c.out.ownBatch.Send()
	}
}

func (c *Conn) checkDeadlines(now time.Time) {
	if c.awaitingHello && c.Clock(now) >= helloTimeout {
		c.endpoint.drops.Count(envelope.DropNoHello)
		c.fail(ErrTimeout)
	}
	if now.Sub(c.lastHeard) >= c.endpoint.timeout {
		c.fail(ErrTimeout)
	}
	switch g := c.goodbye; {
	case g == nil:
	case g.giveUpAt.IsZero():
		waited := now.Sub(g.closedAt)
		if c.streams[Events].Delivered() || waited > drainTimeout || min(waited, now.Sub(c.lastHeard)) > drainSilence {
			g.giveUpAt = now.Add(goodbyeTimeout)
		}
	case now.After(g.giveUpAt):
		c.fail(ErrClosed)
	}
}

// finish says the last word, if the peer is owed one, and frees the connection ID.
func (c *Conn) finish(now time.Time) {
	c.finished = true
	c.endpoint.unregister(c)
	var peerLeft *GoodbyeError
	switch {
	case errors.As(c.err, &peerLeft):
		for range 2 { // nobody will be here to answer a repeat
			c.acks.Unreported = true
			c.begin(now)
			c.emit(now)
		}
	case !errors.Is(c.err, ErrTimeout) && !errors.Is(c.err, ErrReset) && (c.goodbye == nil || c.goodbye.giveUpAt.IsZero()):
		var reason []byte
		if c.goodbye != nil {
			reason = c.goodbye.reason
		}
		c.addFrame(now, envelope.FrameGoodbye, reason)
		c.emit(now)
	}
}

// NextFlush returns when Flush is next needed, if nothing is received or sent before.
func (c *Conn) NextFlush(now time.Time) time.Time {
	if c.err != nil {
		return now
	}
	if c.goodbye != nil || c.streams[Events].Urgent() || c.streams[Bulk].Urgent() || len(c.unreliableOut) > 0 {
		return now.Add(kcpstream.Interval)
	}
	next := earlier(c.pingDue(), c.lastHeard.Add(c.endpoint.timeout))
	if c.sent.Awaited > 0 || c.streams[Events].Busy() || c.streams[Bulk].Busy() {
		next = earlier(next, now.Add(c.sent.AckTimeout()/2))
	}
	if !c.repeats.IsIdle() {
		next = earlier(next, now.Add(c.sent.Tick))
	}
	if c.awaitingHello {
		next = earlier(next, now.Add(helloTimeout-c.Clock(now)))
	}
	if !c.acks.DueAt.IsZero() {
		next = earlier(next, c.acks.DueAt)
	}
	return next
}

// Relax lets a link that is often idle ping up to half as often, as far as both ends' timeouts leave time to repeat a lost ping.
func (c *Conn) Relax(peerTimeout time.Duration) {
	c.pingEvery = min(min(peerTimeout, c.endpoint.timeout)*2/5, 2*pingAfter)
}

// pingDue hurries in the last two fifths of the timeout. On a slow path, waiting to learn each ping's fate leaves too few tries.
func (c *Conn) pingDue() time.Time {
	hurried := c.lastSent.Add(c.endpoint.timeout / 40)
	if from := c.lastHeard.Add(c.endpoint.timeout * 3 / 5); hurried.Before(from) {
		hurried = from
	}
	return earlier(hurried, c.lastSent.Add(c.pingInterval()))
}

// pingInterval has the server wait longer, so that its answer to the client's ping does for both.
func (c *Conn) pingInterval() time.Duration {
	interval := max(c.pingEvery, pingAfter)
	if c.accepted {
		return interval + pingAfter/2
	}
	return interval
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// Closed returns a connection that has ended, for an owner that has no other.
func Closed() *Conn {
	return &Conn{err: ErrClosed, finished: true, clock: timesync.New(time.Now())}
}
