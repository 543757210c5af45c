package console

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/record"
	"github.com/battlesync/battlesync/netcode/wire"
)

const defaultWait = "30s"

func consoleCommands() []command {
	return []command{
		{"help [COMMAND]", "Lists the commands, or explains one.", help},
		{"status", "Shows who you are, where, and the round-trip time.", status},
		{"wait EVENT [TIMEOUT] [KEY=VALUE...]", "Waits, for " + defaultWait + " by default, for an event that has these values, such as player.name=Ira. " +
			"One that came after the last one waited for counts too. wait answer waits for a challenge or a join-encounter to be answered.", wait},
		{"sleep TIME", "Does nothing for a time such as 500ms or 2s. Events go on.", func(c *call) (record.Fields, error) {
			span := c.duration(c.argument(0))
			return c.then(func() error { return pause(c.life, span) })
		}},
		{"mute EVENT...", "Stops printing these events; wait still sees them. Without --json, acted, stance_changed and visuals_arrived start muted.", mute(true)},
		{"unmute EVENT...", "Prints these events again.", mute(false)},
		{"quit", "Says goodbye at once, which withdraws your troops.", func(c *call) (record.Fields, error) {
			c.end(errQuit)
			return nil, nil
		}},
	}
}

func status(c *call) (record.Fields, error) {
	var battle any
	if s := c.recall().scene; s != nil {
		battle = s.ID()
	}
	return c.identity().With("lobby_owner", c.player.IsOwner(), "battle", battle, "rtt_ms", c.player.RTT().Milliseconds()), nil
}

func (c *call) eventName(text string) string {
	name := strings.ReplaceAll(strings.ToLower(text), "-", "_")
	if !slices.Contains(record.EventNames, name) {
		c.malformed("there is no event %q; did you mean %s? help wait lists them all", text, nearest(name, record.EventNames))
	}
	return name
}

func mute(muted bool) handler {
	return func(c *call) (record.Fields, error) {
		var names []string
		for _, text := range c.arguments {
			names = append(names, c.eventName(text))
		}
		return c.then(func() error {
			for _, name := range names {
				c.printer.mute(name, muted)
			}
			return nil
		})
	}
}

func wait(c *call) (record.Fields, error) {
	name, timeout := "answer", c.duration(cmp.Or(c.argument(1), defaultWait))
	await := c.awaitAnswer
	if !strings.EqualFold(c.argument(0), name) {
		name = c.eventName(c.argument(0))
		await = func(ctx context.Context) error { return c.backlog.await(ctx, name, c.hasPairs) }
	} else if len(c.pairs) > 0 {
		c.malformed("wait answer takes no KEY=VALUE; mark the command itself with !REASON")
	}
	return c.then(func() error {
		ctx, cancel := context.WithTimeout(c.life, timeout)
		defer cancel()
		err := await(ctx)
		if errors.Is(err, context.DeadlineExceeded) {
			return refuse(wire.ReasonTimedOut, "no %s came within %v", record.Pairs(c.pairs).Text(name), timeout)
		}
		return err
	})
}

func (c *call) hasPairs(fields record.Fields) bool {
	for path, wanted := range c.pairs {
		if !fields.Has(path, wanted) {
			return false
		}
	}
	return true
}

func (c *call) awaitAnswer(ctx context.Context) error {
	if c.pending == nil {
		return nil
	}
	select {
	case <-c.pending.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
