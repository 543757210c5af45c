package node

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/server/internal/cluster/bus"
	"github.com/battlesync/battlesync/server/internal/scene"
	"github.com/battlesync/battlesync/server/internal/storage"
)

// unsentKind files a battle node's results among its store's records, by key, until the stream has them.
const unsentKind = "unsent_result"

// outbox carries results to the stream, through NATS's being away and this node's restart.
type outbox struct {
	link    *bus.Link
	storage *storage.Storage
	log     zerolog.Logger

	mu     sync.Mutex
	unsent map[string]*bus.Outcome // by key
}

func newOutbox(link *bus.Link, runner *scene.Runner, unsent []*bus.Outcome) *outbox {
	o := &outbox{link: link, storage: runner.Storage, log: runner.Stats.Log, unsent: map[string]*bus.Outcome{}}
	for _, outcome := range unsent {
		o.unsent[outcome.Key] = outcome
	}
	return o
}

func (o *outbox) keys() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Collect(maps.Keys(o.unsent))
}

// send returns nil once the outcome is in the stream or, failing that, on this node's disk.
func (o *outbox) send(outcome *bus.Outcome) error {
	err := o.link.Publish(outcome)
	if err == nil {
		return nil
	}
	if o.storage.DataDir != "" {
		data, _ := json.Marshal(outcome) // plain fields
		o.storage.Writer.Keep(store.Record{Kind: unsentKind, Key: outcome.Key, Data: data})
		err = o.storage.Sync()
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.unsent[outcome.Key] = outcome
	return err
}

// run tries again on each beat, and a last time when ctx ends.
func (o *outbox) run(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-time.After(bus.Beat):
		}
		o.mu.Lock()
		unsent := maps.Clone(o.unsent)
		o.mu.Unlock()
		for key, outcome := range unsent {
			if o.link.Publish(outcome) == nil {
				o.storage.Writer.Keep(store.Record{Kind: unsentKind, Key: key})
				o.mu.Lock()
				delete(o.unsent, key)
				o.mu.Unlock()
			}
		}
	}
	if left := len(o.keys()); left > 0 {
		o.log.Warn().Int("results", left).Msg("results have not reached NATS; start a battle node with this data directory again to send them")
	}
}
