package server

import (
	"cmp"
	"maps"
	"slices"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/cluster"
	"github.com/battlesync/battlesync/server/internal/dashboard"
)

// nodeStatus is a battle node as a lobby node lists it.
type nodeStatus struct {
	ID        string  `json:"id"`
	Join      string  `json:"join"`
	Dashboard string  `json:"dashboard"`
	Cores     int     `json:"cores"`
	Busy      float64 `json:"busy"`
	Scenes    int     `json:"scenes"`
	MaxScenes int     `json:"max_scenes"`
	Players   int     `json:"players"`
	Agents    int     `json:"agents"`
	Full      bool    `json:"full"`
	Draining  bool    `json:"draining"`
}

func statusOfNode(n *cluster.Node) nodeStatus {
	s := nodeStatus{ID: n.ID, Join: n.Join, Dashboard: n.Dashboard, Cores: n.Cores, Busy: dashboard.Rounded(n.Busy), MaxScenes: n.MaxScenes, Draining: n.Draining}
	for _, scene := range n.Scenes {
		if !scene.Ended {
			s.Scenes, s.Players, s.Agents = s.Scenes+1, s.Players+scene.Seats, s.Agents+scene.Agents
		}
	}
	s.Full = n.Full(s.Scenes)
	return s
}

func (f *fleet) addStatus(s *status) {
	s.NATS = f.hearing()
	for _, m := range f.roster.Members() {
		node := statusOfNode(&m.Node)
		node.Scenes, _ = m.Load()
		s.Nodes = append(s.Nodes, node)
	}
	for i := range s.Scenes {
		s.Scenes[i].Node = f.remotes[s.Scenes[i].Key].node
	}
}

func (n *node) status() *status {
	s := n.server.emptyStatus()
	s.NATS, s.Nodes = n.server.link.Connected(), []nodeStatus{statusOfNode(n.entry())}
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, h := range slices.SortedFunc(maps.Values(n.hosted), func(a, b *hosted) int { return a.Opened.Compare(b.Opened) }) {
		report := h.report.Load()
		scene := statusOfScene(h.Opening, report)
		scene.Node, s.Mode = n.id, h.mode
		for _, seat := range slices.SortedFunc(maps.Values(h.seats), func(a, b *plannedSeat) int { return cmp.Compare(a.ID.Client, b.ID.Client) }) {
			if seat.vacated {
				continue
			}
			link, connected := report.Links[seat.ID.Client]
			s.Players = append(s.Players, playerStatus{
				Client: seat.ID.Client, Player: seat.Player, Name: seat.Member.Name, Lobby: h.Lobby, Connected: connected, Battle: h.ID, Side: seat.Member.Side.Name(), Reading: link,
			})
			if seat.Member.Spectator {
				scene.Spectators = append(scene.Spectators, seat.ID.Client)
			} else {
				scene.Players = append(scene.Players, seat.ID.Client)
			}
		}
		s.Scenes = append(s.Scenes, scene)
	}
	return s
}

// find takes a key or an ID. Of several lobbies' scenes with one ID, it returns the oldest.
func (n *node) find(key string, id wire.BattleID) (found *scene) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, h := range n.hosted {
		if (h.Key == key || h.ID == id) && (found == nil || h.Opened.Before(found.Opened)) {
			found = h.scene
		}
	}
	return found
}
