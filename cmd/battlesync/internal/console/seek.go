package console

import (
	"context"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/record"
	"github.com/battlesync/battlesync/netcode/wire"
)

// pending is a command that waits for another player.
type pending struct {
	command string
	ctx     context.Context
	cancel  context.CancelFunc
	done    chan struct{} // closed once its answer or refusal is printed
}

func (p *pending) waiting() bool { return p != nil && p.ctx.Err() == nil }

// seek asks for a scene, and opens it.
func (c *call) seek(request func(context.Context) (*client.Battle, error)) (record.Fields, error) {
	if c.err != nil {
		return nil, c.err
	}
	battle, err := request(c.ctx)
	if err != nil {
		return nil, err
	}
	return c.open(battle, 0), nil
}

// seekInBackground is seek for a request that another player has to grant.
func (c *call) seekInBackground(request func(context.Context) (*client.Battle, error)) (record.Fields, error) {
	if c.pending.waiting() {
		c.fail(refuse(wire.ReasonBusy, "%s is still waiting; cancel takes it back", c.pending.command))
	}
	if c.err != nil {
		return nil, c.err
	}
	p := &pending{command: c.line.Command, done: make(chan struct{})}
	p.ctx, p.cancel = context.WithCancel(c.life)
	c.pending = p
	c.printer.hint(p.command + " is waiting for the other player; cancel takes it back")
	c.seeking.Go(func() {
		defer close(p.done)
		battle, err := request(p.ctx)
		p.cancel()
		if err != nil {
			c.conclude(nil, err)
			return
		}
		c.conclude(c.open(battle, 0), nil)
	})
	return nil, errPending
}
