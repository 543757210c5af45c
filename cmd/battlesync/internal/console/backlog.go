package console

import (
	"context"
	"slices"
	"sync"

	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/record"
)

// keptOfEachEvent is by name, so that a battle's hits cannot push out the one event that a script needs.
const keptOfEachEvent = 1024

// backlog holds the events that have come since the last one that a wait matched.
type backlog struct {
	mu            sync.Mutex
	byName        map[string][]pastEvent
	last, matched int
	grown         chan struct{} // closed at the next event, if somebody is waiting
}

type pastEvent struct {
	serial int
	fields record.Fields
}

func (b *backlog) add(name string, fields record.Fields) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.byName == nil {
		b.byName = map[string][]pastEvent{}
	}
	b.last++
	events := b.byName[name]
	b.byName[name] = append(events[max(len(events)+1-keptOfEachEvent, 0):], pastEvent{b.last, fields})
	if b.grown != nil {
		close(b.grown)
		b.grown = nil
	}
}

// await uses up the first event that fits, and all before it. Only one goroutine may wait at a time.
func (b *backlog) await(ctx context.Context, name string, fits func(record.Fields) bool) error {
	for {
		grown := b.take(name, fits)
		if grown == nil {
			return nil
		}
		select {
		case <-grown:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// take returns nil if it has found one.
func (b *backlog) take(name string, fits func(record.Fields) bool) (grown <-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	events := b.byName[name]
	if i := slices.IndexFunc(events, func(e pastEvent) bool { return e.serial > b.matched && fits(e.fields) }); i >= 0 {
		b.matched = events[i].serial
		return nil
	}
	b.grown = make(chan struct{})
	return b.grown
}
