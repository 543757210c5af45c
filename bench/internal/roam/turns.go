package roam

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/battlesync/battlesync/client"
)

// frameInterval is that of each bot's game.
const frameInterval = time.Second / 30

var errStalled = errors.New("waited in vain")

// yield gives up the turn while it waits. The caller must hold it, as for all in this file.
func (w *World) yield(wait func()) {
	w.turn.Unlock()
	defer w.turn.Lock()
	wait()
}

// begin starts a pastime. Its error ends the run.
func (w *World) begin(pastime func() error) {
	w.pastimes.Go(func() {
		w.turn.Lock()
		defer w.turn.Unlock()
		w.fail(pastime())
	})
}

// pause reports whether the run goes on.
func (w *World) pause(span time.Duration) bool {
	w.yield(func() {
		select {
		case <-time.After(span):
		case <-w.ctx.Done():
		}
	})
	return w.ctx.Err() == nil
}

// within reports whether something came to hold in good time.
func (w *World) within(holds func() bool) bool {
	for deadline := time.Now().Add(w.config.Patience); !holds(); {
		if time.Now().After(deadline) || !w.pause(frameInterval) {
			return false
		}
	}
	return true
}

// await is within for something that the bots cannot go on without.
func (w *World) await(what string, holds func() bool) error {
	if w.within(holds) {
		return nil
	}
	if err := context.Cause(w.ctx); err != nil {
		return err
	}
	return fmt.Errorf("%w for %s", errStalled, what)
}

// fetch makes a request, and counts its refusal. The request runs out of turn.
func fetch[T any](w *World, request func(context.Context) (T, error)) (answer T, err error) {
	ctx, cancel := context.WithTimeout(w.ctx, w.config.Patience)
	defer cancel()
	w.yield(func() { answer, err = request(ctx) })
	if reason := reasonOf(err); reason != "" {
		w.outcome.Refusals[string(reason)]++
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("%w for the server's answer", errStalled)
	}
	return answer, err
}

// ask is fetch for a request that yields nothing.
func (w *World) ask(request func(context.Context) error) error {
	_, err := fetch(w, func(ctx context.Context) (struct{}, error) { return struct{}{}, request(ctx) })
	return err
}

func reasonOf(err error) client.Reason {
	if refusal, ok := errors.AsType[*client.RefusedError](err); ok {
		return refusal.Reason
	}
	return ""
}

// together runs a step for all at once, and returns the first error to occur.
func together[T any](w *World, all []T, step func(T) error) (first error) {
	var group sync.WaitGroup
	for _, one := range all {
		group.Go(func() {
			w.turn.Lock()
			defer w.turn.Unlock()
			if err := step(one); first == nil {
				first = err
			}
		})
	}
	w.yield(group.Wait)
	return first
}

var errUnfair = errors.New("a race did not have exactly one winner")

// race has all rivals try at once for what only one can have. The others must be refused for the given reason.
func (w *World) race(rivals []*bot, lost client.Reason, try func(*bot) error) (*bot, error) {
	var winners []*bot
	err := together(w, rivals, func(b *bot) error {
		err := try(b)
		if err == nil {
			winners = append(winners, b)
		} else if reasonOf(err) == lost {
			return nil
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(winners) != 1 {
		return nil, fmt.Errorf("%w: %d of %d were not told %s", errUnfair, len(winners), len(rivals), lost)
	}
	return winners[0], nil
}

// blame turns a stall or an unfair race into desyncs, and passes other errors on.
func blame(cast []*bot, err error) error {
	if !errors.Is(err, errStalled) && !errors.Is(err, errUnfair) {
		return err
	}
	for _, b := range cast {
		b.desync("%v", err)
	}
	return nil
}

func every[T any](all []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(all, func(one T) bool { return !holds(one) })
}

func without[T comparable](all []T, one T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(other T) bool { return other == one })
}
