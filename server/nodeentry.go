package server

import (
	"context"
	"runtime"
	"time"

	"github.com/battlesync/battlesync/server/internal/cluster"
)

func (n *node) register(ctx context.Context) {
	const shortestGap = 100 * time.Millisecond
	beat := time.NewTicker(cluster.Beat)
	defer beat.Stop()
	for {
		n.server.link.Register(ctx, n.entry())
		select {
		case <-ctx.Done():
			return
		case <-beat.C:
		case <-n.changed:
			time.Sleep(shortestGap)
		}
	}
}

func (n *node) keepHistory(ctx context.Context) {
	second := time.NewTicker(time.Second)
	defer second.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-second.C:
		}
		players, scenes, agents := 0, 0, 0
		for _, s := range n.entry().Scenes {
			if !s.Ended {
				players, scenes, agents = players+s.Seats, scenes+1, agents+s.Agents
			}
		}
		n.server.stats.setPresent(players, scenes)
		n.server.endSecond(agents)
	}
}

func (n *node) entry() *cluster.Node {
	s := n.server
	entry := &cluster.Node{
		ID: n.id, Join: s.config.Cluster.Advertise + "#" + s.Fingerprint(), Dashboard: s.config.Cluster.Dashboard,
		Cores: runtime.GOMAXPROCS(0), MaxScenes: s.config.MaxScenes, Scenes: map[string]cluster.Scene{},
	}
	entry.Busy = s.stats.busyCores() / float64(entry.Cores)
	n.mu.Lock()
	defer n.mu.Unlock()
	entry.Draining, entry.ShortOfMemory = n.draining, s.memory.tight.Load()
	for _, key := range n.outbox.keys() {
		entry.Scenes[key] = cluster.Scene{Ended: true}
	}
	for key, h := range n.hosted {
		scene := cluster.Scene{Report: *h.report.Load()}
		for id, seat := range h.seats {
			if seat.vacated {
				scene.Vacated = append(scene.Vacated, id)
			} else {
				scene.Seats++
			}
		}
		entry.Scenes[key] = scene
	}
	return entry
}
