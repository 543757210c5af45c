// Package client connects a game to a battlesync server.
//
// Dial gives a Client, which is in the server's lobby. There players meet, trade and share loot.
// StartBattle, JoinEncounter, Visit and the like give a Battle. On each frame a game then calls Poll for what has happened, Move, Act and
// Hit for its own agents, Flush to send, and Sample to show everybody else's.
//
// The connection is kept alive in the background, also while the game stands still,
// and is made again if it breaks.
// All methods are safe for concurrent use. Only those with a context wait for the
// network, and Close.
package client

import (
	"context"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Client is a player connected to a server.
type Client struct {
	link
	endpoint    *netcode.Endpoint
	boundTo     string
	farEndpoint *netcode.Endpoint // nil until a ticket needs it
	options     Options
	greeter     *greeter
	route       *netcode.Route
	fingerprint string

	id    ID
	token []byte
	// game counts the sessions that the server did not know.
	game       int
	resumed    bool
	rejoinable BattleID
	campaign
	transfers
	campaignMap campaignMap

	// leaves are kept until they are answered, in case the link loses them.
	leaves []*wire.Leave
	// abandoned is the last of its kind whose caller stopped waiting.
	abandoned *slowAnswer
	queue     eventQueue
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

// Way says how datagrams travel to the server.
type Way = netcode.Way

// The ways. A Punched one is as short as a Direct one: the relay has only introduced its ends.
const (
	Direct  = netcode.Direct
	Punched = netcode.Punched
	Relayed = netcode.Relayed
)

// Way returns the present one, which may change at any time, or "" while none answers.
func (c *Client) Way() Way { return c.route.Way() }

// Err returns why the client is disconnected, ErrInterrupted while it is reconnecting, or nil.
func (c *Client) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// Poll returns the lobby's events since the last call. Those of a scene come from Battle.Poll.
func (c *Client) Poll() []Event {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.confirmDeliveries()
	events := c.queue.take()
	for _, event := range events {
		c.onPolled(event)
	}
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
	c.confirmDeliveries()
	if len(c.queue.events) == 0 {
		return nil
	}
	event := c.queue.events[0]
	c.onPolled(event)
	c.queue.events = c.queue.events[1:]
	if len(c.queue.events) > 0 {
		c.signal()
	}
	return event
}

func (c *Client) push(event Event) {
	c.queue.push(event)
	c.signal()
}

func (c *Client) signal() { notify(c.arrived) }

// Close says goodbye, which withdraws the player's troops, and frees the socket.
// On a dead link it takes a few seconds. Like Battle.Leave, it first finishes sending the visuals of NPC parties.
func (c *Client) Close() {
	c.mu.Lock()
	c.confirmResults()
	battles := c.battles
	c.battles, c.closed = nil, true
	c.mu.Unlock()
	for _, b := range battles {
		b.startLeaving()
		<-b.done
	}
	c.sayGoodbye()
	<-c.done
	c.endpoint.Close()
	if c.farEndpoint != nil {
		c.farEndpoint.Close()
	}
}
