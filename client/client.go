// Package client connects a game to a battlesync server.
//
// Dial gives a Client, which is in the server's lobby. Challenge, Accept and Join give
// a Battle. On each frame a game then calls Poll for what has happened, Move, Act and
// Hit for its own agents, Flush to send, and Sample to show everybody else's.
//
// The connection is kept alive in the background, also while the game stands still,
// and is made again if it breaks.
// All methods are safe for concurrent use. Only those with a context wait for the
// network, and Close.
package client

import (
	"context"
	"net/netip"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Client is a player connected to a server.
type Client struct {
	link
	endpoint    *netcode.Endpoint
	options     Options
	greeter     *greeter
	server      netip.AddrPort
	fingerprint string

	id    ID
	token []byte
	// game counts the sessions that the server did not know.
	game       int
	resumed    bool
	rejoinable BattleID
	err        error

	lastRequest wire.Request
	awaited     map[wire.Request]chan wire.Message
	// lastLeave is kept until the next ticket, in case the link has lost it.
	lastLeave *wire.Leave
	events    []Event
	arrived   chan struct{} // signalled when there are events
	battles   []*Battle     // those whose connections may be open
	closed    bool
}

// ID returns the server's number for this player. It changes when a Reconnected event says NewGame.
func (c *Client) ID() ID {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.id
}

// Fingerprint identifies the server's key. Put it after a # in the join string to insist on the same server next time.
func (c *Client) Fingerprint() string { return c.fingerprint }

// Err returns why the client is disconnected, ErrInterrupted while it is reconnecting, or nil.
func (c *Client) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// Poll returns the lobby's events since the last call: Challenged, ChallengeEnded,
// Interrupted, Reconnected and Disconnected.
func (c *Client) Poll() []Event {
	c.mu.Lock()
	defer c.mu.Unlock()
	events := c.events
	c.events = nil
	return events
}

// Next waits for one of the events that Poll would return.
func (c *Client) Next(ctx context.Context) (Event, error) {
	for ended := false; ; {
		if event := c.takeEvent(); event != nil {
			return event, nil
		}
		if ended {
			return nil, c.Err()
		}
		select {
		case <-c.arrived:
		case <-c.done:
			ended = true
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *Client) takeEvent() Event {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.events) == 0 {
		return nil
	}
	event := c.events[0]
	if c.events = c.events[1:]; len(c.events) > 0 {
		c.signal()
	}
	return event
}

func (c *Client) push(event Event) {
	c.events = append(c.events, event)
	c.signal()
}

func (c *Client) signal() {
	select {
	case c.arrived <- struct{}{}:
	default:
	}
}

// Close says goodbye, which withdraws the player's troops, and frees the socket.
// On a dead link it takes a few seconds.
func (c *Client) Close() {
	c.mu.Lock()
	battles := c.battles
	c.battles, c.closed = nil, true
	c.mu.Unlock()
	for _, b := range battles {
		b.sayGoodbye()
		<-b.done
	}
	c.sayGoodbye()
	<-c.done
	c.endpoint.Close()
}

// lobbyUser keeps the link's callbacks out of the Client's API.
type lobbyUser struct{ *Client }

func (c lobbyUser) onMovement([]byte, time.Time) bool { return true }
func (c lobbyUser) flush(now time.Time)               { c.conn.Flush(now) }

func (c lobbyUser) onEnd(err error) {
	c.err = err
	c.failRequests()
	c.push(Disconnected{err})
}

func (c lobbyUser) onMessage(message wire.Message) {
	switch m := message.(type) {
	case *wire.Reply:
		c.deliver(m.Request, m)
	case *wire.Players:
		c.deliver(m.Request, m)
	case *wire.Ticket:
		if c.awaited[m.Request] != nil {
			c.lastLeave = nil
		}
		c.deliver(m.Request, m)
	case *wire.Outcome:
		c.deliver(m.Ticket.Request, m)
	case *wire.Challenged:
		c.push(Challenged{By: m.By, Name: m.Name, Location: m.Location})
	case *wire.ChallengeEnded:
		// One that the game has not seen yet just vanishes, which bounds the queue by the players.
		unseen := slices.IndexFunc(c.events, func(e Event) bool { challenge, ok := e.(Challenged); return ok && challenge.By == m.By })
		if unseen >= 0 {
			c.events = slices.Delete(c.events, unseen, unseen+1)
			return
		}
		c.push(ChallengeEnded{By: m.By})
	}
}
