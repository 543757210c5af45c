package netcode

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"time"

	"github.com/battlesync/battlesync/netcode/internal/handshake"
	"github.com/battlesync/battlesync/netcode/internal/kcpstream"
	"github.com/battlesync/battlesync/netcode/internal/udp"
)

// The ways in which a handshake is turned down.
var (
	// ErrWrongServer means that the server's key does not match the fingerprint.
	ErrWrongServer = handshake.ErrWrongServer
	// ErrWrongVersion means that the two ends share no transport version.
	ErrWrongVersion = handshake.ErrWrongVersion
)

// Dial connects, says hello, and returns the server's first message. It retries the
// whole handshake until ctx ends. An empty fingerprint trusts any key. A server
// that turns the hello down gives a *GoodbyeError.
func (e *Endpoint) Dial(ctx context.Context, server netip.AddrPort, fingerprint string, hello func(*Conn) ([]byte, error)) (*Conn, []byte, error) {
	for {
		session, err := e.dialler.ShakeHands(ctx, udp.PeerAt(server), fingerprint)
		var conn *Conn
		var reply []byte
		if err == nil {
			conn, reply, err = e.open(ctx, session, nil, hello)
		}
		if err != nil && ctx.Err() != nil {
			return nil, nil, fmt.Errorf("no answer from %s (is the server running, and its UDP port open?): %w", server, ctx.Err())
		}
		if !errors.Is(err, handshake.ErrUnanswered) {
			return conn, reply, err
		}
	}
}

// Answers reports whether the server with a fingerprint is at an address. It makes no connection.
func (e *Endpoint) Answers(ctx context.Context, server netip.AddrPort, fingerprint string) bool {
	return e.dialler.Probe(ctx, udp.PeerAt(server), fingerprint) == nil
}

func (e *Endpoint) open(ctx context.Context, session *handshake.Session, route *Route, hello func(*Conn) ([]byte, error)) (*Conn, []byte, error) {
	conn := newConn(e, session)
	conn.follower.route = route
	if err := e.register(conn); err != nil {
		return nil, nil, handshake.ErrUnanswered
	}
	reply, err := e.greet(ctx, conn, hello)
	if err != nil {
		conn.Drop() // a goodbye would say that there is no next attempt
		conn.Abandon()
		return nil, nil, err
	}
	return conn, reply, nil
}

func (e *Endpoint) greet(ctx context.Context, conn *Conn, hello func(*Conn) ([]byte, error)) ([]byte, error) {
	message, err := hello(conn)
	if err != nil {
		return nil, err
	}
	conn.Send(Events, message)
	poll := time.NewTicker(kcpstream.Interval)
	defer poll.Stop()
	for start := time.Now(); ; {
		conn.Receive(nil)
		if reply, ok := conn.NextMessage(Events); ok {
			return bytes.Clone(reply), nil
		}
		conn.Flush(time.Now())
		if goodbye := (*GoodbyeError)(nil); errors.As(conn.Err(), &goodbye) {
			return nil, goodbye
		}
		// A server that has answered nothing has forgotten us.
		if conn.Err() != nil || conn.seen.Next == 0 && time.Since(start) > handshake.Patience {
			return nil, handshake.ErrUnanswered
		}
		select {
		case <-poll.C:
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-e.closed:
			return nil, net.ErrClosed
		}
	}
}
