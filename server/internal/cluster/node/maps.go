package node

import (
	"maps"
	"time"

	"github.com/battlesync/battlesync/server/internal/cluster/bus"
	"github.com/battlesync/battlesync/server/internal/dashboard"
)

// A lobby node's dashboard asks for each frame of a live map. A viewer that has stopped asking is forgotten.
const maxViewers, viewerLifetime = 32, 3 * time.Second

type viewer struct {
	*dashboard.Viewer
	askedAt time.Time
}

func (n *Node) nextFrame(request *bus.FrameRequest) bus.Frame {
	watched := n.FindScene(request.Key, 0)
	n.viewersMu.Lock()
	defer n.viewersMu.Unlock()
	v := n.viewers[request.Viewer]
	if v == nil {
		if watched == nil || !request.IsFirst || len(n.viewers) == maxViewers {
			return bus.Frame{IsLast: true}
		}
		v = &viewer{Viewer: watched.Map.View()}
		n.viewers[request.Viewer] = v
	}
	v.askedAt = time.Now()
	frame, isLast := v.Next()
	return bus.Frame{JSON: frame, IsLast: isLast}
}

func (n *Node) forgetViewers() {
	n.viewersMu.Lock()
	defer n.viewersMu.Unlock()
	maps.DeleteFunc(n.viewers, func(_ string, v *viewer) bool {
		isGone := time.Since(v.askedAt) > viewerLifetime
		if isGone {
			v.Stop()
		}
		return isGone
	})
}
