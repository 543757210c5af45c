package lobby

import (
	"maps"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/stats"
	"github.com/battlesync/battlesync/server/internal/status"
)

// AddStatus fills in the players and all that they do.
func (l *Lobby) AddStatus(s *status.Status) {
	overview, now := l.Campaign.Overview(), time.Now()
	s.Mode = l.mode
	inLobby, fighting, watching := map[string]int{}, map[wire.BattleID][]wire.ClientID{}, map[wire.BattleID][]wire.ClientID{}
	for _, p := range overview.Players {
		s.Players = append(s.Players, l.playerStatus(p.Item, p.Code, now))
		inLobby[p.Code]++
		seated := fighting
		if overview.Spectators[p.Item.ID] {
			seated = watching
		}
		seated[p.Item.Battle] = append(seated[p.Item.Battle], p.Item.ID)
	}
	for _, lobby := range overview.Lobbies {
		s.Lobbies = append(s.Lobbies, status.Lobby{Code: lobby.Code, Description: lobby.Description, Privacy: lobby.Privacy.String(), Owner: lobby.Owner, Players: inLobby[lobby.Code]})
	}
	for _, e := range overview.Encounters {
		players := []wire.ClientID{}
		for _, p := range e.Item.Players {
			players = append(players, p.ID)
		}
		s.Encounters = append(s.Encounters, status.Encounter{
			ID: e.Item.ID, Lobby: e.Code, Location: e.Item.Location, Dialog: overview.Dialogs[e.Item.ID], Lords: append([]string{}, e.Item.Lords...), Players: players, Battle: e.Item.Battle,
		})
	}
	for _, id := range slices.Sorted(maps.Keys(l.listings)) {
		scene := status.OfScene(l.listings[id].Opening, l.listings[id].Site.Report())
		scene.Players, scene.Spectators = append(scene.Players, fighting[id]...), append(scene.Spectators, watching[id]...)
		s.Scenes = append(s.Scenes, scene)
	}
	l.scheduler.AddStatus(s)
}

// playerStatus adds up the rates of both connections. The ping and the loss are the scene's, if there is one.
func (l *Lobby) playerStatus(card wire.Player, lobby string, now time.Time) status.Player {
	p := l.sessions[card.ID]
	s := status.Player{
		Client: card.ID, Player: card.PlayerID, Name: card.Name, Lobby: lobby, Connected: !card.Away,
		Battle: card.Battle, Encounter: card.Encounter, Side: card.Side.Name(),
	}
	if peer := p.peer(); peer.Address().IsValid() {
		s.Address, s.Way = peer.String(), peer.Way()
	}
	if g := p.guest; g != nil {
		s.Reading = g.gauge.Read(g.conn, now)
	}
	if scene := l.listings[card.Battle]; scene != nil {
		if link, connected := scene.Site.Report().Links[card.ID]; connected {
			link.DownKbps, link.UpKbps = stats.Rounded(link.DownKbps+s.DownKbps), stats.Rounded(link.UpKbps+s.UpKbps)
			s.Reading = link
		}
	}
	return s
}
