package client

import (
	"sync"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

// link keeps a connection going in the background, whatever the game is doing.
// Its mutex also guards its user's state.
type link struct {
	mu    sync.Mutex
	conn  *netcode.Conn
	codec wire.Codec
	wake  chan struct{}
	done  chan struct{} // closed when the connection has ended
	// quietUntil leaves flushing to a game that does so itself, so that datagrams are few and full.
	quietUntil time.Time
}

// linkUser is called with the link's mutex held.
type linkUser interface {
	onMessage(message wire.Message)
	onMovement(frame []byte, arrived time.Time) bool
	flush(now time.Time)
	onEnd(err error)
}

func (l *link) start(conn *netcode.Conn, user linkUser) {
	l.conn, l.wake, l.done = conn, make(chan struct{}, 1), make(chan struct{})
	conn.Notify(l.rouse)
	go func() {
		defer close(l.done)
		timer := time.NewTimer(0)
		defer timer.Stop()
		for {
			select {
			case <-l.wake:
			case <-timer.C:
			}
			next, alive := l.serve(user)
			if !alive {
				return
			}
			timer.Reset(max(time.Until(next), time.Millisecond))
		}
	}()
}

func (l *link) rouse() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

func (l *link) serve(user linkUser) (next time.Time, alive bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.conn.Receive(user.onMovement)
	for _, stream := range [...]netcode.Stream{netcode.Events, netcode.Bulk} {
		for data, ok := l.conn.NextMessage(stream); ok; data, ok = l.conn.NextMessage(stream) {
			// What does not decode is from a later version, and is skipped.
			if message, err := l.codec.Decode(data); err == nil {
				user.onMessage(message)
			}
		}
	}
	now := time.Now()
	if l.conn.Err() == nil && now.Before(l.quietUntil) {
		return l.quietUntil, true
	}
	user.flush(now)
	if err := l.conn.Err(); err != nil {
		user.onEnd(err)
		return now, false
	}
	return l.conn.NextFlush(now), true
}

// send needs the mutex held.
func (l *link) send(on netcode.Stream, message wire.Message) error {
	if err := l.conn.Err(); err != nil {
		return explain(err)
	}
	data, err := l.codec.Encode(message)
	if err != nil {
		return err
	}
	l.conn.Send(on, data)
	if !time.Now().Before(l.quietUntil) {
		l.rouse()
	}
	return nil
}

// sayGoodbye starts closing; done is closed within about three seconds.
func (l *link) sayGoodbye() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.conn.Close(nil)
	l.quietUntil = time.Time{}
	l.rouse()
}

// RTT returns the round-trip time to the server.
func (l *link) RTT() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.conn.RTT()
}
