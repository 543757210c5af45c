package client

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

// link keeps a connection going in the background, whatever the game is doing, and replaces one that breaks.
// Its mutex also guards its user's state.
type link struct {
	mu              sync.Mutex
	conn            *netcode.Conn
	connections     int // that it has had
	codec           wire.Codec
	maxMessageBytes int
	// modMessages counts the reliable mod messages, as the server does.
	modMessages int64
	modOutbox   modOutbox
	// err is why requests fail just now.
	err         error
	lastRequest wire.Request
	// joinRequest is a JoinEncounter, while that is awaited.
	joinRequest wire.Request
	awaited     map[wire.Request]func(wire.Message)
	wake        chan struct{}
	done        chan struct{} // closed when it has ended for good
	// life ends when the game says goodbye.
	life    context.Context
	endLife context.CancelFunc
	// quietUntil leaves flushing to a game that does so itself, so that datagrams are few and full.
	quietUntil time.Time
}

// linkUser is called with the link's mutex held, except in reconnect.
type linkUser interface {
	onMessage(message wire.Message)
	onFrame(frame []byte, arrived time.Time) bool
	// flush returns when it is next needed.
	flush(now time.Time) (next time.Time)
	// reconnect follows the end of a connection. It attaches another, or returns why not.
	reconnect(cause error) error
	onEnd(err error)
}

func (l *link) init(maxMessageBytes int, modBurst time.Duration) {
	l.maxMessageBytes, l.modOutbox = maxMessageBytes, modOutbox{bytesPerS: modBytesPerS, burst: modBurst}
	l.wake, l.done = make(chan struct{}, 1), make(chan struct{})
	l.awaited = map[wire.Request]func(wire.Message){}
	l.life, l.endLife = context.WithCancel(context.Background())
}

// attach needs the mutex held.
func (l *link) attach(conn *netcode.Conn) {
	l.conn, l.err, l.quietUntil = conn, nil, time.Time{}
	l.connections++
	conn.Notify(l.rouse)
	if l.life.Err() != nil {
		conn.Close(nil)
	}
}

func (l *link) run(user linkUser) {
	defer close(l.done)
	defer l.endLife()
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		next, err := l.serve(user)
		if err != nil {
			if err = user.reconnect(err); err != nil {
				l.mu.Lock()
				defer l.mu.Unlock()
				if l.life.Err() != nil {
					err = ErrClosed
				}
				l.failRequests(explain(err))
				user.onEnd(l.err)
				return
			}
			continue
		}
		timer.Reset(max(time.Until(next), time.Millisecond))
		select {
		case <-l.wake:
		case <-timer.C:
		}
	}
}

func (l *link) rouse() { notify(l.wake) }

// notify fills a channel with room for one, unless it is full.
func notify(news chan struct{}) {
	select {
	case news <- struct{}{}:
	default:
	}
}

func (l *link) serve(user linkUser) (next time.Time, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.conn.Receive(user.onFrame)
	for _, stream := range [...]netcode.Stream{netcode.Events, netcode.Bulk, netcode.Unreliable} {
		for data, ok := l.conn.NextMessage(stream); ok; data, ok = l.conn.NextMessage(stream) {
			// What does not decode is from a later version, and is skipped.
			if message, err := l.codec.Decode(data); err == nil && !l.deliver(message) {
				user.onMessage(message)
			}
		}
	}
	now := time.Now()
	l.releaseModMessages(now, false)
	if l.conn.Err() == nil && now.Before(l.quietUntil) {
		return l.quietUntil, nil
	}
	next = user.flush(now)
	if box := &l.modOutbox; len(box.waiting) > 0 && box.paidAt.Before(next) {
		next = box.paidAt
	}
	return next, l.conn.Err()
}

// send needs the mutex held. On a connection that has ended, it only checks the message.
func (l *link) send(on netcode.Stream, message wire.Message) error {
	data, err := l.encode(message)
	if err == nil {
		l.conn.Send(on, data)
		l.rouseUnlessFlushing()
	}
	return err
}

// encode returns bytes that are valid until its next call.
func (l *link) encode(message wire.Message) ([]byte, error) {
	data, err := l.codec.Encode(message)
	if err != nil {
		return nil, &RefusedError{wire.ReasonMalformed, err.Error()}
	}
	if len(data) > l.maxMessageBytes {
		return nil, &RefusedError{wire.ReasonTooLarge, fmt.Sprintf("it takes %d bytes, above the limit of %d", len(data), l.maxMessageBytes)}
	}
	return data, nil
}

// rouseUnlessFlushing needs the mutex held.
func (l *link) rouseUnlessFlushing() {
	if !time.Now().Before(l.quietUntil) {
		l.rouse()
	}
}

// sayGoodbye starts closing; done is closed within about three seconds on a dead path, and six on any.
func (l *link) sayGoodbye() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.endLife()
	l.releaseModMessages(time.Now(), true)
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
