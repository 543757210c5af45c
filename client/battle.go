package client

import (
	"context"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Battle is this client's seat in a battle. Load its Scene, then call Enter.
type Battle struct {
	link
	client *Client
	ticket *wire.Ticket
	clock  sceneClock
	queue  eventQueue
	ended  bool

	mirror
	upload
	delay     viewDelay
	lastClaim Claim
	camera    *Vec3 // the last that was sent
}

func (c *Client) openBattle(ctx context.Context, ticket *wire.Ticket) (*Battle, error) {
	ctx, cancel := withDialDeadline(ctx)
	defer cancel()
	conn, reply, err := c.endpoint.Dial(ctx, c.server, c.fingerprint, func(*netcode.Conn) ([]byte, error) {
		return wire.Marshal(&wire.Hello{OldestVersion: wire.OldestVersion, Version: wire.Version, Ticket: ticket.Token})
	})
	if err != nil {
		return nil, explain(err)
	}
	admitted, err := expectReply[*wire.Admitted](conn, reply)
	if err != nil {
		return nil, err
	}
	if admitted.TickRateHz == 0 {
		conn.Abandon()
		return nil, errWrongReply
	}
	b := &Battle{client: c, ticket: ticket, clock: newSceneClock(conn, admitted)}
	b.agents, b.movers, b.waves = map[Index]*agent{}, map[Index]*mover{}, map[Wave]*pendingWave{}
	b.sender, b.sampledTick = motion.NewSender(&b.table, int(admitted.TickRateHz), motion.Upload), motion.Tick(admitted.Tick)
	conn.SetBudget(int(admitted.BudgetKbps))
	conn.SetFeed(b.sender)
	b.start(conn, battleUser{b})
	return b, nil
}

// ID returns the number by which others can join the battle.
func (b *Battle) ID() BattleID { return b.ticket.Battle }

// Scene returns the ID of the scene that the server picked.
func (b *Battle) Scene() string { return b.ticket.Scene }

// Side returns this client's side.
func (b *Battle) Side() Side { return b.ticket.Side }

// Poll returns what has happened since the last call, in the server's order.
// Handle it all before the next Flush: that sends the poses that follow from it.
func (b *Battle) Poll() []Event {
	b.mu.Lock()
	defer b.mu.Unlock()
	events := b.queue.take()
	for _, event := range events {
		// Poses from before the game has heard of these would be judged by them.
		switch e := event.(type) {
		case Corrected:
			b.obeyCorrection(e)
		case Fielded:
			b.startSampling(e.Wave)
		}
	}
	return events
}

// Retreat withdraws this client's agents and reserves. It goes on watching.
// A side has retreated when its last member has.
func (b *Battle) Retreat() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.tell(&wire.Retreat{})
}

// Leave withdraws from the battle, and frees the player for another. It is not needed after Ended.
func (b *Battle) Leave(ctx context.Context) error {
	b.sayGoodbye()
	select {
	case <-b.done:
	case <-ctx.Done():
		return ctx.Err()
	}
	_, _, err := ask[*wire.Reply](ctx, b.client, func(r wire.Request) wire.Message {
		return &wire.Leave{Request: r, Earlier: b.ticket.Request}
	})
	return err
}

func (b *Battle) hasEnded() bool {
	select {
	case <-b.done:
		return true
	default:
		return false
	}
}

// tell sends an event. Once the battle has ended it does nothing, since the game may not know yet.
func (b *Battle) tell(message wire.Message) error {
	if b.ended || b.conn.Err() != nil {
		return nil
	}
	return b.send(netcode.Events, message)
}

func (b *Battle) end(event Ended) {
	if !b.ended {
		b.ended = true
		b.queue.push(event)
	}
}

// battleUser keeps the link's callbacks out of the Battle's API.
type battleUser struct{ *Battle }

func (b battleUser) onEnd(err error) {
	if goodbye := goodbyeIn(err); goodbye != nil && goodbye.Reason == wire.ReasonBattleOver {
		b.end(Ended{Result: goodbye.Result})
		return
	}
	b.end(Ended{Err: explain(err)})
}
