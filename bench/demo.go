package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/battlesync/battlesync/client"
)

const (
	demoPause = 5 * time.Second
	// demoTries is how many battles in a row may fail, as one does when the machine sleeps.
	demoTries = 3
	// demoPatience ends a battle that a visitor keeps going after the bots have done.
	demoPatience = 3 * time.Minute
)

// demoNames are by seat, so the sides alternate. The last one cheats.
var demoNames = []string{"Aldric (bot)", "Brenna (bot)", "Caradoc (bot)", "Mordred (cheating bot)"}

var demoLocations = []string{"Sargot", "Charas", "Car Banseth"}

// cast makes a fight a demo, in which the same named players meet in each battle.
type cast struct{ secret string }

// Demo has bots fight battle after battle on a server, for somebody to watch. Each takes a minute or two,
// and one bot cheats a little. It returns nil when ctx ends, or an error once three battles in a row have failed.
func Demo(ctx context.Context, join, password string) error {
	return demo(ctx, Options{Server: join, Password: password, Seed: uint64(time.Now().UnixNano())})
}

func (o Options) forDemo() *Options {
	o.Battles, o.Players, o.cast = 1, len(demoNames), &cast{secret: rand.Text()}
	return &o
}

// demo keeps nothing of one battle for the next, which bounds its memory.
func demo(ctx context.Context, base Options) error {
	o := base.forDemo()
	for number, failures := 0, 0; ; number++ {
		err := newFight(o, newStartLine(o), number, nil).show(ctx)
		switch {
		case ctx.Err() != nil:
			return nil
		case err == nil:
			failures = 0
		case failures+1 == demoTries:
			return fmt.Errorf("the demo's bots gave up: %w", err)
		default:
			failures++
			rest(ctx, time.Second)
		}
	}
}

// show fights to the result, and leaves a moment to read it.
func (f *fight) show(ctx context.Context) error {
	defer f.disconnect()
	if err := f.connect(ctx); err != nil {
		return err
	}
	f.enter()
	f.play(ctx, demoPatience, func() bool {
		if !f.fighting && f.all((*bot).hasEveryRoster) {
			f.fighting, f.fightBeganS = true, f.nowS
		}
		return f.all(func(*bot) bool { return false })
	})
	for _, b := range f.bots {
		if b.ended != nil {
			f.fail(b.ended.Err)
		}
	}
	if !f.fighting {
		f.fail(errors.New("the battle did not start"))
	}
	if f.failure == nil {
		rest(ctx, demoPause)
	}
	return f.failure
}

func rest(ctx context.Context, span time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(span):
	}
}

// identity is who a bot is to the server.
func (b *bot) identity(serial int) client.Options {
	if cast := b.fight.options.cast; cast != nil {
		return client.Options{Name: demoNames[b.seat], Secret: cast.secret + demoNames[b.seat]}
	}
	return client.Options{Name: fmt.Sprint("bot ", serial+1)}
}

func (f *fight) location() string {
	if f.options.cast != nil {
		return demoLocations[f.number%len(demoLocations)]
	}
	return "bench"
}
