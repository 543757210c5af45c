package bus

import (
	"encoding/json"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/campaign"
	"github.com/battlesync/battlesync/server/internal/scene"
	"github.com/battlesync/battlesync/server/internal/stats"
	"github.com/battlesync/battlesync/server/internal/status"
)

// Protocol numbers this file's messages, which travel and are stored as JSON. Adding a field does not change it.
const Protocol = 2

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
	scene.Report
	Ended bool `json:",omitempty"`
	Seats int
	// Vacated lists the seats of its last Plan that have been given up.
	Vacated []campaign.SeatID `json:",omitempty"`
}

// Plan is a scene's plan on its way to a node.
type Plan struct {
	scene.Plan
	// Owner is the lobby node, and Run tells its runs apart. Within a run, a higher Version replaces a lower.
	Owner, Run string
	Version    int64
	// Settings come until the scene is assigned. A plan without them confirms that the lobby has chosen this node.
	Settings *scene.Settings
}

// Verdict answers a Plan.
type Verdict struct {
	// Refusal is empty if the node has the scene as planned.
	Refusal string
}

// Outcome is the end of a scene.
type Outcome struct {
	scene.Opening
	Owner, Node string
	Ended       time.Time
	// Result is an encoded wire.Result, or empty if the scene has none.
	Result    []byte
	PlayerIDs map[wire.ClientID]wire.PlayerID
	// Cause says why a Result is aborted, if it is.
	Cause string `json:",omitempty"`
	// Epoch is that of the node's plan.
	Epoch int `json:",omitempty"`
	// IsRecorded means that the scene's journal has the Result too. IsSuspended means that it has none, and can be resumed.
	IsRecorded, IsSuspended bool `json:",omitempty"`
}

// FrameRequest asks a node for the next frame of a scene's live map.
type FrameRequest struct {
	Key, Viewer string
	IsFirst     bool
}

// Frame answers it. It has no JSON if there is no new frame.
type Frame struct {
	JSON   json.RawMessage `json:",omitempty"`
	IsLast bool
}

// AskForFrame ends the stream if the node does not answer.
func (l *Link) AskForFrame(node string, request *FrameRequest) (frame Frame) {
	if err := l.request("battlesync.map."+node, request, &frame); err != nil {
		return Frame{IsLast: true}
	}
	return frame
}

// ShowMaps subscribes a node.
func (l *Link) ShowMaps(node string, next func(*FrameRequest) Frame) error {
	return answer(l, "battlesync.map."+node, next)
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

// Status is the node as the HTTP API lists it.
func (n *Node) Status() status.Node {
	s := status.Node{ID: n.ID, Join: n.Join, Dashboard: n.Dashboard, Cores: n.Cores, Busy: stats.Rounded(n.Busy), MaxScenes: n.MaxScenes, Draining: n.Draining}
	for _, running := range n.Scenes {
		if !running.Ended {
			s.Scenes, s.Players, s.Agents = s.Scenes+1, s.Players+running.Seats, s.Agents+running.Agents
		}
	}
	s.Full = n.Full(s.Scenes)
	return s
}
