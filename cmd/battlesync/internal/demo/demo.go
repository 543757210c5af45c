// Package demo has bots fight on a server, for somebody to watch: two armies form up, close and fight until one runs.
package demo

import (
	"context"
	"fmt"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode"
)

const (
	frameInterval = time.Second / 30
	pause         = 5 * time.Second
	// tries is how many battles in a row may fail, as one does when the machine sleeps.
	tries = 3
	// patience ends a battle that a visitor keeps going after the bots have done.
	patience = 3 * time.Minute
)

var locations = []string{"Sargot", "Charas", "Car Banseth"}

// Demo is where the bots play.
type Demo struct {
	Join string
	// Password returns the server's present one.
	Password func() string
	// Secret gives the bots their player IDs, and Joined is told each.
	Secret string
	Joined func(client.PlayerID)
	Seed   uint64
	// Listen opens a bot's socket, as standin.Listen does.
	Listen func(join string) (netcode.Socket, error)
}

// Run has the same named bots fight battle after battle. Each takes a minute or two, and one bot cheats a little.
// They go on without a bot that is kicked or banned.
// It returns nil when ctx ends, or an error once three battles in a row have failed.
func (d Demo) Run(ctx context.Context) error {
	for number, failures := 0, 0; ; number++ {
		err := d.newBattle(number).fight(ctx)
		switch {
		case ctx.Err() != nil:
			return nil
		case err == nil:
			failures = 0
			rest(ctx, pause)
		case failures+1 == tries:
			return fmt.Errorf("the demo's bots gave up: %w", err)
		default:
			failures++
			rest(ctx, time.Second)
		}
	}
}

func rest(ctx context.Context, span time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(span):
	}
}
