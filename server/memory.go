package server

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"runtime/metrics"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/netcode/wire"
)

// Each player and scene has limits of its own, but all of them at once would take gigabytes. These shares
// of Config.MaxMemoryMB are of the live heap, which leaves the collector room to work.
const (
	tightShare, criticalShare = 0.45, 0.6
	// When memory is critical, one part of the players or scenes goes in each round.
	shedParts, shedEvery = 4, 100 * time.Millisecond
)

var memoryGoodbye = wire.Goodbye{Reason: wire.ReasonServerFull, Detail: "the server is short of memory; try again later"}

type memoryGuard struct {
	// tight means that nothing new is admitted.
	tight     atomic.Bool
	collected chan struct{}
}

// arm has the guard woken by each collection, which comes sooner the faster memory grows.
func (g *memoryGuard) arm(ctx context.Context) {
	runtime.AddCleanup(new([32]byte), func(struct{}) {
		if ctx.Err() == nil {
			g.arm(ctx)
			signal(g.collected)
		}
	}, struct{}{})
}

// guardMemory runs until ctx ends. It keeps those who came first.
func (s *Server) guardMemory(ctx context.Context) {
	g, limitBytes := &s.memory, float64(s.config.MaxMemoryMB)*1e6
	g.collected = make(chan struct{}, 1)
	g.arm(ctx)
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for {
		var again <-chan time.Time
		if g.tight.Load() {
			again = time.After(5 * time.Second)
		}
		select {
		case <-ctx.Done():
			return
		case <-g.collected:
		case <-again:
			runtime.GC()
		}
		metrics.Read(live)
		share := float64(live[0].Value.Uint64()) / limitBytes
		if g.tight.Store(share > tightShare); share > tightShare {
			s.stats.count(s.stats.Drops, "short_of_memory", zerolog.WarnLevel).Msg("turning players away; --max-memory-mb allows more")
		}
		if share > criticalShare {
			s.shed(ctx)
			time.Sleep(shedEvery)
			runtime.GC()
		}
	}
}

func (s *Server) shed(ctx context.Context) {
	if n := s.node; n != nil {
		n.mu.Lock()
		defer n.mu.Unlock()
		for _, h := range newest(n.hosted, func(a, b *hosted) int { return a.Opened.Compare(b.Opened) }) {
			h.orders.post(stopOrder{memoryGoodbye})
		}
		return
	}
	select {
	case <-ctx.Done():
	case s.errands <- func(l *lobby) {
		for _, p := range newest(l.sessions, func(a, b *session) int { return cmp.Compare(a.id, b.id) }) {
			l.expel(p, memoryGoodbye)
		}
	}:
	}
}

func newest[K comparable, V any](all map[K]V, byAge func(a, b V) int) []V {
	return slices.SortedFunc(maps.Values(all), byAge)[len(all)-(len(all)+shedParts-1)/shedParts:]
}
