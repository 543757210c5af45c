package server

import (
	"maps"
	"slices"
	"time"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/cluster"
	"github.com/battlesync/battlesync/server/internal/dashboard"
)

// status and its parts are as docs/api.md describes them.
type status struct {
	Name      string        `json:"name"`
	Version   string        `json:"version"`
	Started   time.Time     `json:"started"`
	Join      []string      `json:"join"`
	Password  bool          `json:"password"`
	Admission Admission     `json:"admission"`
	Unsaved   store.Backlog `json:"unsaved"`
	// NoBattles says why none can start for want of room for its result, or is empty.
	NoBattles  string      `json:"no_battles"`
	Mode       battle.Mode `json:"mode"`
	Recording  bool        `json:"recording"`
	TickRateHz int         `json:"tick_rate_hz"`
	BudgetKbps int         `json:"budget_kbps"`
	UploadKbps int         `json:"upload_kbps"`
	// FoundUploadKbps is what the line to the players carries, while that holds the server back.
	FoundUploadKbps int               `json:"found_upload_kbps"`
	MaxPlayers      int               `json:"max_players"`
	Players         []playerStatus    `json:"players"`
	Lobbies         []lobbyStatus     `json:"lobbies"`
	Encounters      []encounterStatus `json:"encounters"`
	Scenes          []sceneStatus     `json:"scenes"`
	Role            Role              `json:"role"`
	NATS            bool              `json:"nats"`
	Nodes           []nodeStatus      `json:"nodes"`
}

type playerStatus struct {
	Client    wire.ClientID    `json:"client"`
	Player    wire.PlayerID    `json:"player"`
	Name      string           `json:"name"`
	Lobby     string           `json:"lobby"`
	Address   string           `json:"address"`
	Connected bool             `json:"connected"`
	Battle    wire.BattleID    `json:"battle"`
	Encounter wire.EncounterID `json:"encounter"`
	Side      string           `json:"side"`
	cluster.Reading
}

type lobbyStatus struct {
	Code        string        `json:"code"`
	Description string        `json:"description"`
	Privacy     string        `json:"privacy"`
	Owner       wire.ClientID `json:"owner"`
	Players     int           `json:"players"`
}

type encounterStatus struct {
	ID       wire.EncounterID `json:"id"`
	Lobby    string           `json:"lobby"`
	Location string           `json:"location"`
	Dialog   bool             `json:"dialog"`
	Lords    []string         `json:"lords"`
	Players  []wire.ClientID  `json:"players"`
	Battle   wire.BattleID    `json:"battle"`
}

type sceneStatus struct {
	ID         wire.BattleID   `json:"id"`
	Key        string          `json:"key"`
	Lobby      string          `json:"lobby"`
	Location   string          `json:"location"`
	Scene      string          `json:"scene"`
	Place      string          `json:"place"`
	Opened     time.Time       `json:"opened"`
	Players    []wire.ClientID `json:"players"`
	Spectators []wire.ClientID `json:"spectators"`
	Node       string          `json:"node"`
	cluster.Strength
}

// publishReport leaves a report that nobody changes afterwards.
func (s *scene) publishReport(now time.Time) {
	phase, agents, men := s.battle.Strength()
	report := &cluster.Report{
		Strength: cluster.Strength{Phase: phase.String(), Agents: agents, Attackers: men[wire.Attackers], Defenders: men[wire.Defenders]},
		Links:    map[wire.ClientID]cluster.Reading{},
	}
	for _, st := range s.seats {
		if st.conn != nil {
			report.Links[st.id.Client] = st.gauge.read(st.conn, now)
		}
	}
	s.report.Store(report)
	s.reportedAt = now
}

func (s *Server) emptyStatus() *status {
	config := &s.config
	return &status{
		Started: s.started.UTC(), Password: config.Password != "", Mode: config.Rules.Mode, Recording: config.Record, Role: config.Cluster.Role,
		TickRateHz: config.TickRateHz, BudgetKbps: config.budgetKbps(), UploadKbps: config.UploadKbps, MaxPlayers: config.MaxPlayers,
		FoundUploadKbps: s.endpoint.FoundUploadKbps(), Admission: s.Admission(), Unsaved: s.storage.writer.Unsaved(), NoBattles: s.storage.whyNoBattle(),
		Players: []playerStatus{}, Lobbies: []lobbyStatus{}, Encounters: []encounterStatus{}, Scenes: []sceneStatus{}, Nodes: []nodeStatus{},
	}
}

func statusOfScene(o cluster.Opening, report *cluster.Report) sceneStatus {
	s := sceneStatus{
		ID: o.ID, Key: o.Key, Lobby: o.Lobby, Location: o.Location, Scene: o.Scene, Opened: o.Opened,
		Players: []wire.ClientID{}, Spectators: []wire.ClientID{}, Strength: report.Strength,
	}
	if o.Place != nil {
		s.Place = o.Place.Name
	}
	return s
}

func (l *lobby) status() *status {
	s, overview, now := l.server.emptyStatus(), l.campaign.Overview(), time.Now()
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
		s.Lobbies = append(s.Lobbies, lobbyStatus{lobby.Code, lobby.Description, lobby.Privacy.String(), lobby.Owner, inLobby[lobby.Code]})
	}
	for _, e := range overview.Encounters {
		players := []wire.ClientID{}
		for _, p := range e.Item.Players {
			players = append(players, p.ID)
		}
		s.Encounters = append(s.Encounters, encounterStatus{e.Item.ID, e.Code, e.Item.Location, overview.Dialogs[e.Item.ID], list(e.Item.Lords), players, e.Item.Battle})
	}
	for _, id := range slices.Sorted(maps.Keys(l.scenes)) {
		scene := statusOfScene(l.scenes[id].Opening, l.scenes[id].lastReport())
		scene.Players, scene.Spectators = list(fighting[id]), list(watching[id])
		s.Scenes = append(s.Scenes, scene)
	}
	if l.fleet != nil {
		l.fleet.addStatus(s)
	}
	return s
}

// playerStatus adds up the rates of both connections. The ping and the loss are the scene's, if there is one.
func (l *lobby) playerStatus(card wire.Player, lobby string, now time.Time) playerStatus {
	p := l.sessions[card.ID]
	s := playerStatus{
		Client: card.ID, Player: card.PlayerID, Name: card.Name, Lobby: lobby, Connected: !card.Away,
		Battle: card.Battle, Encounter: card.Encounter, Side: card.Side.Name(),
	}
	if address := p.peer(); address.IsValid() {
		s.Address = address.String()
	}
	if g := p.guest; g != nil {
		s.Reading = g.gauge.read(g.conn, now)
	}
	if scene := l.scenes[card.Battle]; scene != nil {
		if link, connected := scene.lastReport().Links[card.ID]; connected {
			link.DownKbps, link.UpKbps = dashboard.Rounded(link.DownKbps+s.DownKbps), dashboard.Rounded(link.UpKbps+s.UpKbps)
			s.Reading = link
		}
	}
	return s
}

// list returns a copy that is not null in JSON.
func list[T any](items []T) []T { return append([]T{}, items...) }
