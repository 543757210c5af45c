package cluster

import (
	"time"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/campaign"
)

// Protocol numbers this file's messages, which travel and are stored as JSON. Adding a field does not change it.
const Protocol = 1

// Node is a battle node's entry in the registry.
type Node struct {
	Protocol int
	ID       string
	// Join is the join string of its address and key. Dashboard is a link, if it has one.
	Join, Dashboard string
	Cores           int
	// MaxScenes is 0 for no limit.
	MaxScenes int
	// Busy is the share of its cores' time that its ticks take.
	Busy                    float64
	Draining, ShortOfMemory bool
	// Scenes are by key, whichever lobby's they are. One that has ended stays until its result is in the stream.
	Scenes map[string]Scene
}

// Scene is what a node says of one.
type Scene struct {
	Report
	Ended bool `json:",omitempty"`
	Seats int
	// Vacated lists the seats of its last Plan that have been given up.
	Vacated []campaign.SeatID `json:",omitempty"`
}

// Report is what any scene says of itself, once a second.
type Report struct {
	Strength
	Links map[wire.ClientID]Reading `json:",omitempty"`
}

// Strength has the keys of the HTTP API.
type Strength struct {
	Phase     string `json:"phase"`
	Agents    int    `json:"agents"`
	Attackers int    `json:"attackers"`
	Defenders int    `json:"defenders"`
}

// Reading is how a player's link is doing, with the keys of the HTTP API.
type Reading struct {
	PingMs   float64 `json:"ping_ms"`
	Loss     float64 `json:"loss"`
	DownKbps float64 `json:"down_kbps"`
	UpKbps   float64 `json:"up_kbps"`
}

// Opening names a scene for good.
type Opening struct {
	campaign.OpenScene
	Key    string
	Opened time.Time
}

// Plan is all that a lobby wants of a scene. It is sent whole on each change, so one that is lost or comes twice does no harm.
type Plan struct {
	Opening
	// Owner is the lobby node, and Run tells its runs apart. Within a run, a higher Version replaces a lower.
	Owner, Run string
	Version    int64
	// Settings come until the scene is placed. A plan without them confirms that the lobby has chosen this node.
	Settings *Settings
	Seats    []Seat
	Mode     battle.Mode
	// Abort names the winner of a battle that is to end. Closed ends a place.
	Abort  *wire.Side
	Closed bool
}

// Settings are the lobby's, so that a battle node needs none of its own.
type Settings struct {
	TickRateHz, BudgetKbps    int
	Timeout, Grace, LoadLimit time.Duration
	Rules                     battle.Rules
	HostKeys                  []string
	// TicketKey signs this scene's tickets.
	TicketKey []byte
}

// Seat is a seat, and what the lobby knows of its player's game.
type Seat struct {
	campaign.Seat
	LobbyAlive bool
	Restarts   int
}

// Verdict answers a Plan.
type Verdict struct {
	// Refusal is empty if the node has the scene as planned.
	Refusal string
}

// Outcome is the end of a scene.
type Outcome struct {
	Opening
	Owner, Node string
	Ended       time.Time
	// Result is an encoded wire.Result, or empty if the scene has none.
	Result    []byte
	PlayerIDs map[wire.ClientID]wire.PlayerID
}

// Send gives a node a plan.
func (l *Link) Send(node string, plan *Plan) (verdict Verdict, err error) {
	err = l.request("battlesync.plan."+node, plan, &verdict)
	return verdict, err
}

// TakePlans subscribes a node.
func (l *Link) TakePlans(node string, take func(*Plan) Verdict) error {
	return answer(l, "battlesync.plan."+node, take)
}

// Announce tells a scene's lobby of its end, so that the players are free before they hear of it. Nothing depends on its getting there.
func (l *Link) Announce(outcome *Outcome) {
	_ = l.request("battlesync.ended."+outcome.Owner, outcome, &struct{}{})
}

// TakeAnnouncements subscribes a lobby.
func (l *Link) TakeAnnouncements(lobby string, take func(*Outcome)) error {
	return answer(l, "battlesync.ended."+lobby, func(outcome *Outcome) struct{} { take(outcome); return struct{}{} })
}
