package client

import (
	"context"
	"errors"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

var errWrongReply = errors.New("the server's reply does not fit the request")

// request numbers a message and sends it. Its onReply is called once, with the mutex held: with the reply, or nil at a break.
func (l *link) request(message wire.Message, onReply func(wire.Message)) error {
	if l.err != nil {
		return l.err
	}
	if _, moves := message.(*wire.Announce); moves { // those that wait are for the lobby that it leaves
		l.releaseModMessages(time.Now(), true)
	}
	l.lastRequest++
	wire.SetRequest(message, l.lastRequest)
	if err := l.send(netcode.Events, message); err != nil {
		return err
	}
	l.awaited[l.lastRequest] = onReply
	if _, joins := message.(*wire.JoinEncounter); joins && l.awaited[l.joinRequest] == nil {
		l.joinRequest = l.lastRequest
	}
	return nil
}

// deliver reports whether a message was a reply.
func (l *link) deliver(message wire.Message) bool {
	request := wire.RequestOf(message)
	if onReply := l.awaited[request]; onReply != nil {
		delete(l.awaited, request)
		onReply(message)
	}
	return request != 0
}

func (l *link) failRequests(err error) {
	l.err = err
	for _, onReply := range l.awaited {
		onReply(nil)
	}
	clear(l.awaited)
}

func refusalIn(reply wire.Message) error {
	if refusal, ok := reply.(*wire.Reply); ok && refusal.Reason != "" {
		return &RefusedError{refusal.Reason, refusal.Detail}
	}
	return nil
}

// ask sends a request and waits for its reply.
func ask[T wire.Message](ctx context.Context, l *link, message wire.Message) (T, error) {
	return askThen(ctx, l, message, func(T) {})
}

// askThen also has a granted request noted, in the server's order and even if the caller has stopped waiting.
func askThen[T wire.Message](ctx context.Context, l *link, message wire.Message, note func(T)) (none T, err error) {
	type outcome struct {
		reply T
		err   error
	}
	outcomes := make(chan outcome, 1)
	l.mu.Lock()
	err = l.request(message, func(message wire.Message) {
		reply, fits := message.(T)
		switch err := refusalIn(message); {
		case message == nil:
			outcomes <- outcome{err: l.err}
		case err != nil:
			outcomes <- outcome{err: err}
		case !fits:
			outcomes <- outcome{err: errWrongReply}
		default:
			note(reply)
			outcomes <- outcome{reply: reply}
		}
	})
	l.mu.Unlock()
	if err != nil {
		return none, err
	}
	select {
	case o := <-outcomes:
		return o.reply, o.err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// do is ask for a request that yields nothing.
func (l *link) do(ctx context.Context, message wire.Message) error {
	_, err := ask[*wire.Reply](ctx, l, message)
	return err
}
