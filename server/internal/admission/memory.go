package admission

import (
	"context"
	"maps"
	"runtime"
	"runtime/metrics"
	"slices"
	"sync/atomic"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/loop"
	"github.com/battlesync/battlesync/server/internal/stats"
)

// Each player and scene has limits of its own, but all of them at once would take gigabytes. These shares
// of the limit are of the live heap, which leaves the collector room to work.
const (
	tightShare, criticalShare = 0.45, 0.6
	// When memory is critical, one part of the players or scenes goes in each round.
	shedParts, shedEvery = 4, 100 * time.Millisecond
)

var ShortOfMemory = wire.Goodbye{Reason: wire.ReasonServerFull, Detail: "the server is short of memory; try again later"}

type MemoryGuard struct {
	// Tight means that nothing new is admitted.
	Tight     atomic.Bool
	collected chan struct{}
}

// arm has the guard woken by each collection, which comes sooner the faster memory grows.
func (g *MemoryGuard) arm(ctx context.Context) {
	runtime.AddCleanup(new([32]byte), func(struct{}) {
		if ctx.Err() == nil {
			g.arm(ctx)
			loop.Signal(g.collected)
		}
	}, struct{}{})
}

// Run calls shed while memory is critical, until ctx ends.
func (g *MemoryGuard) Run(ctx context.Context, limitMB int, recorder *stats.Recorder, shed func()) {
	g.collected = make(chan struct{}, 1)
	g.arm(ctx)
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for {
		var again <-chan time.Time
		if g.Tight.Load() {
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
		share := float64(live[0].Value.Uint64()) / (float64(limitMB) * 1e6)
		g.Tight.Store(share > tightShare)
		if share > tightShare {
			recorder.CountShortOfMemory().Msg("turning players away; --max-memory-mb allows more")
		}
		if share > criticalShare {
			shed()
			time.Sleep(shedEvery)
			runtime.GC()
		}
	}
}

// Newest returns those to shed in one round, which keeps those who came first.
func Newest[K comparable, V any](all map[K]V, byAge func(a, b V) int) []V {
	return slices.SortedFunc(maps.Values(all), byAge)[len(all)-(len(all)+shedParts-1)/shedParts:]
}
