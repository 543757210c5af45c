package client

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

var errWrongReply = errors.New("the server's reply does not fit the request")

// Players lists everybody on the server, with the battle that each is in.
func (c *Client) Players(ctx context.Context) ([]Player, error) {
	list, _, err := ask[*wire.Players](ctx, c, func(r wire.Request) wire.Message { return &wire.ListPlayers{Request: r} })
	if err != nil {
		return nil, err
	}
	return list.Players, nil
}

// Challenge waits up to a minute for another player to accept a battle at a location.
// The challenger attacks. Ending the context takes the challenge back.
func (c *Client) Challenge(ctx context.Context, opponent ID, location string) (*Battle, error) {
	return c.seekBattle(ctx, func(r wire.Request) wire.Message {
		return &wire.Challenge{Request: r, Opponent: opponent, Location: location}
	})
}

// Accept takes up a challenge.
func (c *Client) Accept(ctx context.Context, challenger ID) (*Battle, error) {
	return c.seekBattle(ctx, func(r wire.Request) wire.Message {
		return &wire.Answer{Request: r, Challenger: challenger, Accept: true}
	})
}

// Decline turns a challenge down.
func (c *Client) Decline(ctx context.Context, challenger ID) error {
	_, _, err := ask[*wire.Reply](ctx, c, func(r wire.Request) wire.Message { return &wire.Answer{Request: r, Challenger: challenger} })
	return err
}

// Join takes a side in a battle, at any time before its end.
func (c *Client) Join(ctx context.Context, battle BattleID, side Side) (*Battle, error) {
	return c.seekBattle(ctx, func(r wire.Request) wire.Message { return &wire.Join{Request: r, Battle: battle, Side: side} })
}

// Rejoin gets a restarted game back into the battle that Resumed names. If the player
// HasEntered, load the scene and call Resume. If the battle is over, its first event is Ended.
func (c *Client) Rejoin(ctx context.Context, battle BattleID) (*Battle, error) {
	reply, _, err := ask[wire.Message](ctx, c, func(r wire.Request) wire.Message { return &wire.Rejoin{Request: r, Battle: battle} })
	if err != nil {
		return nil, err
	}
	return c.openBattle(ctx, reply)
}

func (c *Client) seekBattle(ctx context.Context, build func(wire.Request) wire.Message) (*Battle, error) {
	ticket, request, err := ask[*wire.Ticket](ctx, c, build)
	var b *Battle
	if err == nil {
		b, err = c.openBattle(ctx, ticket)
	}
	if refusal := (*RefusedError)(nil); err != nil && (ticket != nil || !errors.As(err, &refusal)) {
		c.undo(&wire.Leave{Earlier: request}) // there may be a seat by now
	}
	return b, err
}

// undo sends a Leave without waiting, and again after a break.
func (c *Client) undo(leave *wire.Leave) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastLeave = leave
	_ = c.send(netcode.Events, leave) // always well-formed
}

func (c *Client) isLatest(b *Battle) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.battles) > 0 && c.battles[len(c.battles)-1] == b && c.game == b.game
}

// adopt fails once the client is closed.
func (c *Client) adopt(b *Battle) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.battles = append(slices.DeleteFunc(c.battles, (*Battle).hasEnded), b)
	return !c.closed
}

// ask sends a request and waits for its reply.
func ask[T wire.Message](ctx context.Context, c *Client, build func(wire.Request) wire.Message) (reply T, request wire.Request, err error) {
	replies := make(chan wire.Message, 1)
	c.mu.Lock()
	c.lastRequest++
	request = c.lastRequest
	if err = c.err; err == nil {
		c.awaited[request] = replies
		err = c.send(netcode.Events, build(request))
	}
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.awaited, request)
	}()
	if err != nil {
		return reply, request, err
	}
	select {
	case message, answered := <-replies:
		if !answered {
			return reply, request, cmp.Or(c.Err(), ErrInterrupted)
		}
		if refusal, ok := message.(*wire.Reply); ok && refusal.Reason != "" {
			return reply, request, &RefusedError{refusal.Reason, refusal.Detail}
		}
		reply, ok := message.(T)
		if !ok {
			err = errWrongReply
		}
		return reply, request, err
	case <-ctx.Done():
		return reply, request, ctx.Err()
	}
}

func (c *Client) deliver(request wire.Request, reply wire.Message) {
	select {
	case c.awaited[request] <- reply:
	default: // nobody is waiting any more
	}
}

func (c *Client) failRequests() {
	for _, replies := range c.awaited {
		close(replies)
	}
	clear(c.awaited)
}
