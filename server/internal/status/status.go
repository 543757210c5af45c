// Package status has the answer to GET /api/status, as docs/api.md describes it.
package status

import (
	"time"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/admission"
	"github.com/battlesync/battlesync/server/internal/reach"
	"github.com/battlesync/battlesync/server/internal/scene"
	"github.com/battlesync/battlesync/server/internal/stats"
)

type Status struct {
	Name       string           `json:"name"`
	Version    string           `json:"version"`
	Started    time.Time        `json:"started"`
	Join       []string         `json:"join"`
	Invitation reach.Invitation `json:"invitation"`
	Password   bool             `json:"password"`
	Admission  admission.Policy `json:"admission"`
	Unsaved    store.Backlog    `json:"unsaved"`
	// NoBattles says why none can start for want of room for its result, or is empty.
	NoBattles  string      `json:"no_battles"`
	Mode       battle.Mode `json:"mode"`
	Recording  bool        `json:"recording"`
	TickRateHz int         `json:"tick_rate_hz"`
	BudgetKbps int         `json:"budget_kbps"`
	UploadKbps int         `json:"upload_kbps"`
	// FoundUploadKbps is what the line to the players carries, while that holds the server back.
	FoundUploadKbps int         `json:"found_upload_kbps"`
	MaxPlayers      int         `json:"max_players"`
	Players         []Player    `json:"players"`
	Lobbies         []Lobby     `json:"lobbies"`
	Encounters      []Encounter `json:"encounters"`
	Scenes          []Scene     `json:"scenes"`
	Role            string      `json:"role"`
	NATS            bool        `json:"nats"`
	Nodes           []Node      `json:"nodes"`
	Lag             []Finding   `json:"lag"`
	// WatchOnly marks what is left of a status for the holder of a link for watching.
	WatchOnly bool `json:"watch_only"`
}

type Player struct {
	Client    wire.ClientID    `json:"client"`
	Player    wire.PlayerID    `json:"player"`
	Name      string           `json:"name"`
	Tag       string           `json:"tag"`
	Lobby     string           `json:"lobby"`
	Address   string           `json:"address"`
	Way       netcode.Way      `json:"way"`
	Connected bool             `json:"connected"`
	Battle    wire.BattleID    `json:"battle"`
	Encounter wire.EncounterID `json:"encounter"`
	Side      string           `json:"side"`
	stats.Reading
}

type Lobby struct {
	Code        string        `json:"code"`
	Description string        `json:"description"`
	Privacy     string        `json:"privacy"`
	Owner       wire.ClientID `json:"owner"`
	Players     int           `json:"players"`
}

type Encounter struct {
	ID       wire.EncounterID `json:"id"`
	Lobby    string           `json:"lobby"`
	Location string           `json:"location"`
	Dialog   bool             `json:"dialog"`
	Lords    []string         `json:"lords"`
	Players  []wire.ClientID  `json:"players"`
	Battle   wire.BattleID    `json:"battle"`
}

type Scene struct {
	ID         wire.BattleID   `json:"id"`
	Key        string          `json:"key"`
	Lobby      string          `json:"lobby"`
	Location   string          `json:"location"`
	Scene      string          `json:"scene"`
	Place      string          `json:"place"`
	Opened     time.Time       `json:"opened"`
	Players    []wire.ClientID `json:"players"`
	Spectators []wire.ClientID `json:"spectators"`
	WaitingFor []wire.ClientID `json:"waiting_for"`
	Node       string          `json:"node"`
	scene.Strength
}

// Node is a battle node as a lobby node lists it.
type Node struct {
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

// New has no null in its JSON.
func New() *Status {
	return &Status{Players: []Player{}, Lobbies: []Lobby{}, Encounters: []Encounter{}, Scenes: []Scene{}, Nodes: []Node{}, Lag: []Finding{}}
}

func OfScene(o scene.Opening, report *scene.Report) Scene {
	s := Scene{
		ID: o.ID, Key: o.Key, Lobby: o.Lobby, Location: o.Location, Scene: o.Scene, Opened: o.Opened,
		Players: []wire.ClientID{}, Spectators: []wire.ClientID{}, WaitingFor: append([]wire.ClientID{}, report.WaitingFor...), Strength: report.Strength,
	}
	if o.Place != nil {
		s.Place = o.Place.Name
	}
	return s
}
