package lobby

import (
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/admission"
	"github.com/battlesync/battlesync/server/internal/campaign"
	"github.com/battlesync/battlesync/server/internal/dashboard"
	"github.com/battlesync/battlesync/server/internal/scene"
	"github.com/battlesync/battlesync/server/internal/status"
)

// Scheduler decides where scenes run: in this process, or on battle nodes. Only the lobby's goroutine calls it.
type Scheduler interface {
	// WhyFull is empty while there is room for another scene.
	WhyFull() string
	Open(*Listing) Site
	// Retry is called once a second.
	Retry()
	AddStatus(*status.Status)
}

// Site is one scene, wherever it runs.
type Site interface {
	// Follow gets each new plan. The first has all of the seats with which the scene opens.
	Follow(*scene.Plan)
	// Invite sends a player its ticket, once the scene is ready for it. A new plan follows.
	Invite(campaign.Invite)
	Report() *scene.Report
	// Greet follows the welcome of a player who has a seat there.
	Greet(wire.ClientID)
	// Watch is for a scene that is not Local.
	Watch() dashboard.FrameSource
}

// UseCluster has scenes run elsewhere, where they outlast the lobby. It comes before Restore.
func (l *Lobby) UseCluster(scheduler Scheduler) { l.scheduler, l.isCluster = scheduler, true }

// Listing is a scene as its lobby knows it.
type Listing struct {
	scene.Opening
	Site Site
	// Ended is closed once any result has been kept.
	Ended chan struct{}
	abort *wire.Side
	Placement
	// Resumes means that it has run before, elsewhere or in an earlier run of the server.
	Resumes bool
}

// Placement is where a scene runs. Its JSON is stored, so fields are only ever added.
type Placement struct {
	// Node and Join are empty unless a battle node has taken it.
	Node, Join string
	// Epoch and HasRecords are as in its plan.
	Epoch      int
	HasRecords bool
}

func (l *Lobby) newListing(opening scene.Opening) *Listing {
	l.listings[opening.ID] = &Listing{Opening: opening, Ended: make(chan struct{})}
	return l.listings[opening.ID]
}

func (l *Lobby) open(listed *Listing) {
	listed.Site = l.scheduler.Open(listed)
	l.replan(listed.ID)
}

// Place stores where a scene runs now.
func (l *Lobby) Place(listed *Listing, placement Placement) {
	listed.Placement = placement
	l.saveScene(listed)
}

// FindScene takes an ID or else a key, and returns nil if neither is known.
func (l *Lobby) FindScene(key string, id wire.BattleID) *Listing {
	if listed := l.listings[id]; listed != nil {
		return listed
	}
	for _, listed := range l.listings {
		if listed.Key == key {
			return listed
		}
	}
	return nil
}

// replan notes that a scene's plan has changed, if there is such a scene.
func (l *Lobby) replan(id wire.BattleID) {
	if listed := l.listings[id]; listed != nil && !slices.Contains(l.replanned, listed) {
		l.replanned = append(l.replanned, listed)
	}
}

func (l *Lobby) sendPlans() {
	replanned := l.replanned
	l.replanned = nil
	for _, listed := range replanned {
		if !l.frozen && l.listings[listed.ID] == listed {
			l.saveScene(listed)
			listed.Site.Follow(l.planOf(listed))
		}
	}
}

func (l *Lobby) planOf(listed *Listing) *scene.Plan {
	saved, running := l.Campaign.Save(listed.ID)
	plan := &scene.Plan{Opening: listed.Opening, Mode: l.mode, Abort: listed.abort, Closed: !running, Resumes: listed.Resumes, HasRecords: listed.HasRecords}
	for _, seat := range saved.Seats {
		p := l.sessions[seat.ID.Client]
		plan.Seats = append(plan.Seats, scene.PlannedSeat{Seat: seat.Seat, LobbyAlive: !l.away[p], Restarts: p.restarts})
	}
	return plan
}

// SettingsFor returns those of a new scene.
func (l *Lobby) SettingsFor(sceneKey string) *scene.Settings {
	settings := l.Scenes
	settings.TicketKey = admission.NewTicketSigner(l.Runner.Storage.Key, sceneKey).Secret
	return &settings
}

// SendTicket names a battle node by its join string, and with none this server.
func (l *Lobby) SendTicket(invite campaign.Invite, sceneKey, node string) {
	invite.Ticket.Token = admission.NewTicketSigner(l.Runner.Storage.Key, sceneKey).Issue(invite.Seat, time.Now())
	invite.Ticket.Server, invite.Ticket.Key = node, sceneKey
	l.tell(invite.Seat.Client, &invite.Ticket)
}

// SendMoved tells a player which battle node has its scene now.
func (l *Lobby) SendMoved(player wire.ClientID, listed *Listing) {
	l.tell(player, &wire.Moved{Battle: listed.ID, Server: listed.Join})
}

// EndScene frees a scene's players, and keeps the result, if any, for those who have not heard it.
func (l *Lobby) EndScene(id wire.BattleID, result *wire.Result) {
	now, listed := time.Now(), l.listings[id]
	close(listed.Ended)
	delete(l.listings, id)
	for _, member := range l.Campaign.SceneEnded(now, id, result) {
		// Its grace runs from now at the least, since the scene may have heard from it until now.
		l.sessions[member].forgetAt, l.sessions[member].resultKey = now.Add(l.Scenes.Grace), listed.Key
	}
	l.saveScene(listed)
}
