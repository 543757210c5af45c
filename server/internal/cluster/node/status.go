package node

import (
	"cmp"
	"maps"
	"slices"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/scene"
	"github.com/battlesync/battlesync/server/internal/status"
)

// AddStatus fills in the node's scenes and their players. It waits if the node is stuck.
func (n *Node) AddStatus(s *status.Status) {
	s.NATS, s.Nodes = n.link.Connected(), []status.Node{n.entry().Status()}
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, h := range slices.SortedFunc(maps.Values(n.hosted), byAge) {
		report := h.Report()
		described := status.OfScene(h.Opening, report)
		described.Node, s.Mode = n.id, h.latest.Mode
		seats, _ := h.Seats()
		slices.SortFunc(seats, func(a, b scene.PlannedSeat) int { return cmp.Compare(a.ID.Client, b.ID.Client) })
		for _, seat := range seats {
			link, connected := report.Links[seat.ID.Client]
			s.Players = append(s.Players, status.Player{
				Client: seat.ID.Client, Player: seat.Player, Name: seat.Member.Name, Lobby: h.Lobby, Connected: connected, Battle: h.ID, Side: seat.Member.Side.Name(), Reading: link,
			})
			if seat.Member.Spectator {
				described.Spectators = append(described.Spectators, seat.ID.Client)
			} else {
				described.Players = append(described.Players, seat.ID.Client)
			}
		}
		s.Scenes = append(s.Scenes, described)
	}
}

// FindScene takes a key or an ID. Of several lobbies' scenes with one ID, it returns the oldest.
func (n *Node) FindScene(key string, id wire.BattleID) (found *scene.Scene) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, h := range n.hosted {
		if (h.Key == key || h.ID == id) && (found == nil || h.Opened.Before(found.Opened)) {
			found = h.Scene
		}
	}
	return found
}
