package client

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/battlesync/battlesync/netcode/wire"
)

// Challenge waits up to a minute for another player to accept a battle at a location.
// The challenger attacks. Ending the context takes the challenge back.
func (c *Client) Challenge(ctx context.Context, opponent ID, location string) (*Battle, error) {
	return c.seekBattle(ctx, &wire.Challenge{Opponent: opponent, Location: location})
}

// Accept takes up a challenge.
func (c *Client) Accept(ctx context.Context, challenger ID) (*Battle, error) {
	return c.seekBattle(ctx, &wire.Answer{Challenger: challenger, Accept: true})
}

// Decline turns a challenge down.
func (c *Client) Decline(ctx context.Context, challenger ID) error {
	return c.do(ctx, &wire.Answer{Challenger: challenger})
}

// Join takes a side in a battle that is under way, if the server allows that.
func (c *Client) Join(ctx context.Context, battle BattleID, side Side) (*Battle, error) {
	return c.seekBattle(ctx, &wire.Join{Battle: battle, Side: side})
}

// Visit goes to a place, such as Sargot's arena. The result works like a battle that has no
// phases, no sides and no end: load its Scene, call Enter, and in the end Leave.
func (c *Client) Visit(ctx context.Context, location, place string) (*Battle, error) {
	return c.seekBattle(ctx, &wire.Visit{Location: location, Place: place})
}

// Spectate watches a battle or a place, and has entered it on return. With nodes, such as
// "scene/damage", it subscribes to those alone. Say where to look with FocusAt or FocusOn.
func (c *Client) Spectate(ctx context.Context, battle BattleID, nodes ...string) (*Battle, error) {
	var wanted wire.Topics
	for _, node := range nodes {
		wanted |= wire.TopicsAt(node)
		if wire.TopicsAt(node) == 0 {
			return nil, &RefusedError{wire.ReasonNoSuchNode, fmt.Sprintf("%q is not scene, or its movement, actions, damage or data", node)}
		}
	}
	b, err := c.seekBattle(ctx, &wire.Spectate{Battle: battle})
	if err != nil {
		return nil, err
	}
	if wanted != 0 {
		b.mu.Lock()
		b.ignore(wire.AllTopics &^ wanted)
		b.resubscribe()
		b.mu.Unlock()
	}
	return b, b.Enter(Army{})
}

// Rejoin takes a seat that the player has: after it was attacked or Summoned, or in the battle that Resumed names.
// If the player HasEntered, load the scene and call Resume. If the battle is over, its first event is Ended.
// A large result may outlast the context. The next call then waits for the same answer, as does that of Result.
func (c *Client) Rejoin(ctx context.Context, battle BattleID) (*Battle, error) {
	reply, err := c.askForResult(ctx, battle, &wire.Rejoin{Battle: battle})
	if err != nil {
		return nil, err
	}
	return c.openBattle(ctx, reply)
}

// Forfeit gives such a seat up instead.
func (c *Client) Forfeit(ctx context.Context, battle BattleID) error {
	return c.do(ctx, &wire.Leave{Battle: battle})
}

// Result fetches that of a battle which the player has fought in, by the Battle's ResultKey.
func (c *Client) Result(ctx context.Context, key string) (Result, error) {
	reply, err := c.askForResult(ctx, key, &wire.GetResult{Key: key})
	if err != nil {
		return Result{}, err
	}
	recalled, fits := reply.(*wire.Recalled)
	if !fits {
		return Result{}, errWrongReply
	}
	return recalled.Result, nil
}

func (c *Client) seekBattle(ctx context.Context, request wire.Message) (*Battle, error) {
	ticket, err := ask[*wire.Ticket](ctx, &c.link, request)
	if err != nil {
		return nil, c.abandon(request, err)
	}
	b, err := c.openBattle(ctx, ticket)
	if refusal := (*RefusedError)(nil); errors.As(err, &refusal) && refusal.Reason == wire.ReasonBadTicket {
		if over, rejoinErr := c.Rejoin(ctx, ticket.Battle); rejoinErr == nil { // it has a result already
			return over, nil
		}
	}
	if err != nil {
		c.undo(&wire.Leave{Earlier: ticket.Request})
	}
	return b, err
}

// abandon undoes a request that failed without a refusal, since it may yet be granted.
func (c *Client) abandon(request wire.Message, err error) error {
	if refusal := (*RefusedError)(nil); !errors.As(err, &refusal) && wire.RequestOf(request) != 0 {
		c.undo(&wire.Leave{Earlier: wire.RequestOf(request)})
	}
	return err
}

// undo sends a Leave without waiting, and again after a break.
func (c *Client) undo(leave *wire.Leave) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.keepLeave(leave)
}

func (c *Client) keepLeave(leave *wire.Leave) {
	c.leaves = append(c.leaves, leave)
	c.sendLeave(leave)
}

func (c *Client) sendLeave(leave *wire.Leave) {
	_ = c.request(leave, func(reply wire.Message) { // if the link is broken, the next is told
		if reply != nil {
			c.leaves = slices.DeleteFunc(c.leaves, func(other *wire.Leave) bool { return other == leave })
		}
	})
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
