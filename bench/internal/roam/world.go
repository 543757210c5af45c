// Package roam plays co-op campaigns with bots, and holds what each is told against what they all did.
package roam

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/battlesync/battlesync/client"
)

// Config describes the bots and their server.
type Config struct {
	// Players are dealt in turn to the Lobbies. To Play, each lobby needs two.
	Players, Lobbies int
	Seed             uint64
	// Patience is the longest that anything may be on its way.
	Patience time.Duration
	// Dial connects a player, numbered from 0. It is called concurrently.
	Dial func(ctx context.Context, number int, name string) (*client.Client, error)
	// Observe gets each sample, one at a time.
	Observe func(Measure, float64)

	// tamper stands between a client and its bot in tests.
	tamper func(*bot, client.Event) []client.Event
}

// World is all lobbies of a run. Call Gather, Play unless the bots are to idle, Finish and Close.
type World struct {
	config Config
	ctx    context.Context
	cancel context.CancelCauseFunc
	epoch  time.Time
	// frames run until Close; pastimes, until Finish.
	frames, pastimes sync.WaitGroup

	// turn guards all else in the package. A goroutine holds it except while it waits.
	turn               sync.Mutex
	lobbies            []*lobby
	bots               []*bot
	playing, measuring bool
	outcome            Outcome
}

// Gather connects the players, and returns once each knows its whole lobby.
func Gather(ctx context.Context, config Config) (*World, error) {
	w := &World{config: config, epoch: time.Now()}
	w.outcome.Refusals = map[string]int{}
	w.ctx, w.cancel = context.WithCancelCause(ctx)
	for number := range config.Lobbies {
		w.lobbies = append(w.lobbies, newLobby(w, number))
	}
	for number := range config.Players {
		w.bots = append(w.bots, newBot(w.lobbies[number%config.Lobbies], number))
	}
	w.turn.Lock()
	err := w.connect()
	if err == nil {
		err = together(w, w.lobbies, (*lobby).gather)
	}
	w.turn.Unlock()
	if err != nil {
		w.Close()
		return nil, fmt.Errorf("gathering the players: %w", err)
	}
	return w, nil
}

// connect dials a few at a time, as a server paces handshakes.
func (w *World) connect() error {
	const dialsAtOnce = 64
	for batch := range slices.Chunk(w.bots, dialsAtOnce) {
		err := together(w, batch, func(b *bot) (err error) {
			b.client, err = fetch(w, func(ctx context.Context) (*client.Client, error) { return w.config.Dial(ctx, b.number, b.name) })
			if err == nil {
				b.id = b.client.ID()
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Play sets the bots going, and does not wait.
func (w *World) Play() {
	w.turn.Lock()
	defer w.turn.Unlock()
	w.playing, w.epoch = true, time.Now()
	for _, l := range w.lobbies {
		w.begin(l.direct)
		w.begin(l.raceForLoot)
		w.begin(l.giveAwards)
	}
}

// Measure has samples observed from now until Finish.
func (w *World) Measure() {
	w.turn.Lock()
	defer w.turn.Unlock()
	w.measuring = true
}

// Counts returns what has been done so far.
func (w *World) Counts() Counts {
	w.turn.Lock()
	defer w.turn.Unlock()
	return w.outcome.Counts
}

// Failed is closed when the run cannot go on. Finish says why.
func (w *World) Failed() <-chan struct{} { return w.ctx.Done() }

// Finish lets the bots end what they have begun, waits for traffic to drain, and judges each.
func (w *World) Finish() (*Outcome, error) {
	w.turn.Lock()
	defer w.turn.Unlock()
	played := w.playing
	w.playing, w.measuring = false, false
	w.yield(w.pastimes.Wait)
	w.fail(together(w, w.lobbies, func(l *lobby) error { return l.conclude(played) }))
	if err := context.Cause(w.ctx); err != nil {
		return nil, err
	}
	w.cancel(nil) // so that no frame changes the outcome
	for _, b := range w.bots {
		if b.outOfStep {
			w.outcome.Desyncs++
		}
	}
	return &w.outcome, nil
}

// Close disconnects the players.
func (w *World) Close() {
	w.cancel(nil)
	w.pastimes.Wait()
	w.frames.Wait()
	var closing sync.WaitGroup
	for _, b := range w.bots {
		if b.client != nil {
			closing.Go(b.client.Close)
		}
	}
	closing.Wait()
}

// fail ends the run, unless err is nil.
func (w *World) fail(err error) {
	if err != nil {
		w.cancel(err)
	}
}

func (w *World) seconds(at time.Time) float64 { return at.Sub(w.epoch).Seconds() }

func (w *World) observe(measure Measure, value float64) {
	if w.measuring {
		w.config.Observe(measure, value)
	}
}
