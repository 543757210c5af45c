// Package node is a battle node: it runs the scenes whose plans come through NATS, and sends their results back.
package node

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/admission"
	"github.com/battlesync/battlesync/server/internal/cluster/bus"
	"github.com/battlesync/battlesync/server/internal/loop"
	"github.com/battlesync/battlesync/server/internal/scene"
	"github.com/battlesync/battlesync/server/internal/storage"
)

// Config is what a battle node needs of its server.
type Config struct {
	Runner *scene.Runner
	// Advertise, Dashboard and DrainTime are as in the server's ClusterConfig.
	Advertise, Dashboard string
	DrainTime            time.Duration
}

// Node runs the scenes that lobby nodes assign to it.
type Node struct {
	Config
	id, fingerprint string
	link            *bus.Link
	outbox          *outbox
	changed         chan struct{} // asks for an early entry in the registry
	workers         sync.WaitGroup

	mu       sync.Mutex
	hosted   map[string]*hosted // by key
	draining bool

	viewersMu sync.Mutex
	viewers   map[string]*viewer
}

// New connects to NATS. The records have the results that an earlier run could not pass on.
func New(config Config, access bus.Access, records []store.Record) (*Node, error) {
	const idLength = 10
	unsent, err := storage.DecodeRecords[bus.Outcome](records, unsentKind)
	if err != nil {
		return nil, err
	}
	link, err := bus.Connect(access, "battlesync battle node", config.Runner.Stats.Log)
	if err != nil {
		return nil, err
	}
	fingerprint := config.Runner.Storage.Key.Public().Fingerprint()
	return &Node{
		Config: config, id: fingerprint[:idLength], fingerprint: fingerprint, link: link,
		outbox: newOutbox(link, config.Runner, unsent), changed: make(chan struct{}, 1), hosted: map[string]*hosted{}, viewers: map[string]*viewer{},
	}, nil
}

// Run serves the connections that an endpoint accepts until ctx ends, and then until it has drained.
func (n *Node) Run(ctx context.Context, accepted <-chan *netcode.Conn) {
	if err := errors.Join(n.link.TakePlans(n.id, n.takePlan), n.link.ShowMaps(n.id, n.nextFrame)); err != nil {
		n.Runner.Stats.Log.Error().Err(err).Msg("cannot subscribe to NATS")
	}
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	n.workers.Go(func() { n.register(life) })
	n.workers.Go(func() { n.outbox.run(life) })
	n.workers.Go(func() { n.admit(life, accepted) })
	n.workers.Go(func() { n.keepHistory(life) })
	<-ctx.Done()
	n.drain()
	end()
	n.workers.Wait()
	n.link.Deregister(n.id)
	n.link.Close()
}

// Suspend has the scenes stop at once, to be resumed on whichever node has room, or is next to start.
func (n *Node) Suspend() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.draining = true
	for _, h := range n.hosted {
		h.Suspend()
	}
}

// drain waits while the lobby nodes move the scenes elsewhere. Those for which they find no room go on until DrainTime.
func (n *Node) drain() {
	n.mu.Lock()
	n.draining = true
	n.Runner.Stats.Log.Info().Int("scenes", len(n.hosted)).Stringer("limit", n.DrainTime).Msg("draining")
	n.mu.Unlock()
	loop.Signal(n.changed)
	deadline := time.AfterFunc(n.DrainTime, func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		for _, h := range n.hosted {
			if h.Place == nil {
				h.Abort(wire.NoSide)
			} else {
				h.Stop(scene.Shutdown)
			}
		}
	})
	defer deadline.Stop()
	n.Runner.Wait()
}

// ShedNewest stops the newest scenes, to free memory.
func (n *Node) ShedNewest() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, h := range admission.Newest(n.hosted, byAge) {
		h.Stop(admission.ShortOfMemory)
	}
}

func byAge(a, b *hosted) int { return a.Opened.Compare(b.Opened) }
