package node

import (
	"context"
	"runtime"
	"time"

	"github.com/battlesync/battlesync/server/internal/cluster/bus"
)

func (n *Node) register(ctx context.Context) {
	const shortestGap = 100 * time.Millisecond
	beat := time.NewTicker(bus.Beat)
	defer beat.Stop()
	for {
		n.link.Register(ctx, n.entry())
		select {
		case <-ctx.Done():
			return
		case <-beat.C:
		case <-n.changed:
			time.Sleep(shortestGap)
		}
	}
}

func (n *Node) keepHistory(ctx context.Context) {
	second := time.NewTicker(time.Second)
	defer second.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-second.C:
		}
		n.forgetViewers()
		totals := n.entry().Status()
		n.Runner.Stats.SetPresent(totals.Players, totals.Scenes)
		n.Runner.Stats.EndSecond(totals.Agents)
	}
}

func (n *Node) entry() *bus.Node {
	entry := &bus.Node{
		ID: n.id, Join: n.Advertise + "#" + n.fingerprint, Dashboard: n.Dashboard,
		Cores: runtime.GOMAXPROCS(0), MaxScenes: n.Runner.MaxScenes, Scenes: map[string]bus.Scene{},
	}
	entry.Busy = n.Runner.Stats.BusyCores() / float64(entry.Cores)
	n.mu.Lock()
	defer n.mu.Unlock()
	entry.Draining, entry.ShortOfMemory = n.draining, n.Runner.Memory.Tight.Load()
	for _, key := range n.outbox.keys() {
		entry.Scenes[key] = bus.Scene{Ended: true}
	}
	for key, h := range n.hosted {
		taken, vacated := h.Seats()
		entry.Scenes[key] = bus.Scene{Report: *h.Report(), Seats: len(taken), Vacated: vacated}
	}
	return entry
}
