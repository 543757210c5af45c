package netcode

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"time"

	"github.com/flynn/noise"
)

const (
	handshakeResend = 200 * time.Millisecond
	// handshakePatience is how long one step may go unanswered before all starts afresh.
	handshakePatience = 2 * time.Second
)

// ErrWrongServer means that the server's key does not match the fingerprint.
var ErrWrongServer = errors.New("the server's key does not match the join string; ask the host for the current one")

// ErrWrongVersion means that the two ends share no transport version.
var ErrWrongVersion = errors.New("the server speaks another protocol version")

var errUnanswered = errors.New("no answer")

// Dial connects, says hello, and returns the server's first message. It retries the
// whole handshake until ctx ends. An empty fingerprint trusts any key. A server
// that turns the hello down gives a *GoodbyeError.
func (e *Endpoint) Dial(ctx context.Context, server netip.AddrPort, fingerprint string, hello func(*Conn) ([]byte, error)) (*Conn, []byte, error) {
	for {
		d := dialAttempt{endpoint: e, server: canonical(server), replies: make(chan []byte, 8)}
		conn, reply, err := d.run(ctx, fingerprint, hello)
		if err != nil && ctx.Err() != nil {
			return nil, nil, fmt.Errorf("no answer from %s (is the server running, and its UDP port open?): %w", server, ctx.Err())
		}
		if !errors.Is(err, errUnanswered) {
			return conn, reply, err
		}
	}
}

type dialAttempt struct {
	endpoint *Endpoint
	server   netip.AddrPort
	id       attemptID
	replies  chan []byte
}

func (d *dialAttempt) run(ctx context.Context, fingerprint string, hello func(*Conn) ([]byte, error)) (*Conn, []byte, error) {
	e := d.endpoint
	_, _ = rand.Read(d.id[:]) // never fails
	e.mu.Lock()
	e.dials[d.id] = d.replies
	e.mu.Unlock()
	defer func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.dials, d.id)
	}()

	probe := append(d.id.header(typeProbe), versionedMagic(transportVersion)...)
	reply, err := d.exchange(ctx, probe[:probeBytes], typeCookie, cookieReplyBytes)
	if err != nil {
		return nil, nil, err
	}
	cookie, key := reply[:cookieBytes], PublicKey(reply[cookieBytes:])
	if fingerprint != "" && fingerprint != key.Fingerprint() {
		return nil, nil, fmt.Errorf("%w (it has %s)", ErrWrongServer, key.Fingerprint())
	}
	conn, err := d.agreeKeys(ctx, cookie, key)
	if err != nil {
		return nil, nil, err
	}
	if reply, err = d.greet(ctx, conn, hello); err != nil {
		conn.fail(ErrTimeout) // with no goodbye, which would say that there is no next attempt
		conn.Abandon()
		return nil, nil, err
	}
	return conn, reply, nil
}

// exchange repeats a request until a reply of the given type comes, and returns its body.
func (d *dialAttempt) exchange(ctx context.Context, request []byte, replyType byte, replyBytes int) ([]byte, error) {
	resend := time.NewTicker(handshakeResend)
	defer resend.Stop()
	giveUp := time.After(handshakePatience)
	d.endpoint.write(request, route{peer: d.server})
	for {
		select {
		case reply := <-d.replies:
			body := reply[handshakeHeaderBytes:]
			if reply[0] == replyType && len(reply) == replyBytes {
				return body, nil
			}
			if reply[0] == typeWrongVersion && len(reply) >= wrongVersionBytes {
				return nil, fmt.Errorf("%w (%d to %d, not %d); update whichever is older",
					ErrWrongVersion, le.Uint16(body), le.Uint16(body[2:]), transportVersion)
			}
		case <-resend.C:
			d.endpoint.write(request, route{peer: d.server})
		case <-giveUp:
			return nil, errUnanswered
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-d.endpoint.closed:
			return nil, net.ErrClosed
		}
	}
}

func (d *dialAttempt) agreeKeys(ctx context.Context, cookie []byte, key PublicKey) (*Conn, error) {
	config := noiseConfig()
	config.Initiator, config.PeerStatic = true, key[:]
	state, err := noise.NewHandshakeState(config)
	if err != nil {
		return nil, err
	}
	init, _, _, err := state.WriteMessage(append(d.id.header(typeInit), cookie...), nil)
	if err != nil {
		return nil, fmt.Errorf("the server's key is unusable: %w", err)
	}
	response, err := d.exchange(ctx, init, typeResponse, responseBytes)
	if err != nil {
		return nil, err
	}
	id, toServer, fromServer, err := state.ReadMessage(nil, response)
	if err != nil {
		d.endpoint.drops.count(dropForged)
		return nil, errUnanswered
	}
	conn := newConn(d.endpoint, le.Uint32(id), d.server, toServer, fromServer, state.ChannelBinding())
	conn.serverKey = key
	if !d.endpoint.register(conn) {
		return nil, errUnanswered
	}
	return conn, nil
}

func (d *dialAttempt) greet(ctx context.Context, conn *Conn, hello func(*Conn) ([]byte, error)) ([]byte, error) {
	message, err := hello(conn)
	if err != nil {
		return nil, err
	}
	conn.Send(Events, message)
	poll := time.NewTicker(kcpInterval)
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
		if conn.Err() != nil || conn.seen.next == 0 && time.Since(start) > handshakePatience {
			return nil, errUnanswered
		}
		select {
		case <-poll.C:
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-d.endpoint.closed:
			return nil, net.ErrClosed
		}
	}
}
