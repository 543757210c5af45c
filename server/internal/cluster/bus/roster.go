package bus

import (
	"cmp"
	"maps"
	"slices"
)

const (
	// SilentBeats of the lobby's own, with no word of a node or a scene, mean that it is lost.
	SilentBeats = 4
	// spareBeats are added after the lobby has been deaf, for the nodes to reconnect and their last results to come.
	spareBeats = 5
	// freshBeats is the oldest entry that a scene is assigned by.
	freshBeats = 2
	// maxBusy is the share of a node's cores beyond which it gets no new scene.
	maxBusy = 0.7
)

// Roster is a lobby's picture of the battle nodes. It holds no clock: time is counted in the lobby's own beats.
type Roster struct {
	nodes map[string]*Member
	// Beats is the time. The lobby was last deaf until deafUntil.
	Beats, deafUntil int
}

// Member is a node in a Roster.
type Member struct {
	Node
	heardAt int
	// failed is set from a request that it did not answer until its next entry.
	failed bool
	// assigned has the lobby's own scenes there, by key, from the moment that each is chosen.
	assigned map[string]bool
}

// See takes what Watch reports.
func (r *Roster) See(s Sighting) {
	switch {
	case s.Afresh:
		r.Beats++
		r.deafUntil = r.Beats
	case s.Echo:
		r.Beats++
		maps.DeleteFunc(r.nodes, func(_ string, m *Member) bool { return r.Beats-m.heardAt >= SilentBeats })
	case s.Node != nil:
		m := r.nodes[s.Node.ID]
		if m == nil {
			m = &Member{assigned: map[string]bool{}}
			if r.nodes == nil {
				r.nodes = map[string]*Member{}
			}
			r.nodes[s.Node.ID] = m
		}
		m.Node, m.heardAt, m.failed = *s.Node, r.Beats, false
	default:
		delete(r.nodes, s.Left)
	}
}

// Lost reports whether something last heard of at a beat should be given up.
func (r *Roster) Lost(heardAt int) bool {
	if heardAt < r.deafUntil {
		heardAt = r.deafUntil + spareBeats
	}
	return r.Beats-heardAt >= SilentBeats
}

// Has reports whether a node has lately been heard from.
func (r *Roster) Has(node string) bool { return r.nodes[node] != nil }

// Members are in order of ID.
func (r *Roster) Members() []*Member {
	return slices.SortedFunc(maps.Values(r.nodes), func(a, b *Member) int { return cmp.Compare(a.ID, b.ID) })
}

// weight is in 0.035% of a core, fitted to the figures of docs/performance.md. Each scene also counts as a full battle, which it may become.
func weight(s Scene) int {
	const fullBattle = 100
	return fullBattle + s.Seats + s.Agents*(s.Seats+5)/250
}

// Load returns the node's scenes and their weight, with those that it has yet to report.
func (m *Member) Load() (scenes, load int) {
	for _, s := range m.Scenes {
		if !s.Ended {
			scenes, load = scenes+1, load+weight(s)
		}
	}
	for key := range m.assigned {
		if _, reported := m.Scenes[key]; !reported {
			scenes, load = scenes+1, load+weight(Scene{})
		}
	}
	return scenes, load
}

// Full reports whether a node with so many scenes has no room for another.
func (n *Node) Full(scenes int) bool {
	return n.MaxScenes > 0 && scenes >= n.MaxScenes || n.Busy > maxBusy || n.ShortOfMemory
}

// Choose returns the node with room that has the least load for each core, or nil and why there is none. It passes over those tried.
func (r *Roster) Choose(tried []string) (best *Member, whyNone string) {
	whyNone = "no battle server is available just now; try again shortly"
	least := 0.0
	for _, m := range r.Members() {
		scenes, load := m.Load()
		switch perCore := float64(load) / float64(max(m.Cores, 1)); {
		case m.failed || m.Draining || r.Beats-m.heardAt > freshBeats:
		case m.Full(scenes) || slices.Contains(tried, m.ID):
			whyNone = "all battle servers are full; try again when a battle has ended"
		case best == nil || perCore < least:
			best, least = m, perCore
		}
	}
	return best, whyNone
}

// Assign counts a scene toward a node at once.
func (m *Member) Assign(key string) { m.assigned[key] = true }

// Remove stops counting a scene that has ended or was not taken.
func (r *Roster) Remove(node, key string) {
	if m := r.nodes[node]; m != nil {
		delete(m.assigned, key)
		delete(m.Scenes, key)
	}
}

// Fail passes over a node until it is heard from again.
func (r *Roster) Fail(node string) {
	if m := r.nodes[node]; m != nil {
		m.failed = true
	}
}
