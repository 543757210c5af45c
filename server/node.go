package server

import (
	"context"
	"sync"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/cluster"
)

// node hosts the scenes that lobby nodes place on it.
type node struct {
	server  *Server
	id      string
	outbox  *outbox
	changed chan struct{} // asks for an early entry in the registry
	workers sync.WaitGroup

	mu       sync.Mutex
	hosted   map[string]*hosted // by key
	draining bool
}

func newNode(s *Server, unsent []*cluster.Outcome) *node {
	const idLength = 10
	return &node{server: s, id: s.Fingerprint()[:idLength], outbox: newOutbox(s.link, s.storage, unsent), changed: make(chan struct{}, 1), hosted: map[string]*hosted{}}
}

// run serves until ctx ends, and then until it has drained.
func (n *node) run(ctx context.Context) {
	s := n.server
	if err := s.link.TakePlans(n.id, n.takePlan); err != nil {
		s.config.Log.Error().Err(err).Msg("cannot subscribe to NATS")
	}
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	n.workers.Go(func() { n.register(life) })
	n.workers.Go(func() { n.outbox.run(life) })
	n.workers.Go(func() { n.admit(life) })
	n.workers.Go(func() { n.keepHistory(life) })
	<-ctx.Done()
	n.drain()
	close(s.stopping)
	end()
	n.workers.Wait()
	s.link.Deregister(n.id)
}

func (n *node) drain() {
	log, limit := n.server.config.Log, n.server.config.Cluster.DrainTime
	n.mu.Lock()
	n.draining = true
	log.Info().Int("scenes", len(n.hosted)).Stringer("limit", limit).Msg("draining")
	n.mu.Unlock()
	signal(n.changed)
	deadline := time.AfterFunc(limit, func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		for _, h := range n.hosted {
			if h.Place == nil {
				h.orders.post(abortOrder{wire.NoSide})
			} else {
				h.orders.post(stopOrder{shutdownGoodbye})
			}
		}
	})
	defer deadline.Stop()
	n.server.scenes.Wait()
}
