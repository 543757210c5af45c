package lobby

import (
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/admission"
	"github.com/battlesync/battlesync/server/internal/campaign"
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
}

// UseCluster has scenes run elsewhere, where they outlast the lobby. It comes before Run.
func (l *Lobby) UseCluster(scheduler Scheduler) { l.scheduler, l.isCluster = scheduler, true }

// Listing is a scene as its lobby knows it.
type Listing struct {
	scene.Opening
	Site Site
	// Ended is closed once any result has been kept.
	Ended chan struct{}
	abort *wire.Side
}

func (l *Lobby) list(opening scene.Opening) *Listing {
	listed := &Listing{Opening: opening, Ended: make(chan struct{})}
	listed.Site, l.listings[opening.ID] = l.scheduler.Open(listed), listed
	l.replan(opening.ID)
	return listed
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
		listed.Site.Follow(l.planOf(listed))
	}
}

func (l *Lobby) planOf(listed *Listing) *scene.Plan {
	saved, running := l.Campaign.Save(listed.ID)
	plan := &scene.Plan{Opening: listed.Opening, Mode: l.mode, Abort: listed.abort, Closed: !running}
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
	invite.Ticket.Server = node
	l.tell(invite.Seat.Client, &invite.Ticket)
}

// EndScene frees a scene's players, and keeps the result, if any, for those who have not heard it.
func (l *Lobby) EndScene(id wire.BattleID, result *wire.Result) {
	now := time.Now()
	close(l.listings[id].Ended)
	delete(l.listings, id)
	for _, member := range l.Campaign.SceneEnded(now, id, result) {
		// Its grace runs from now at the least, since the scene may have heard from it until now.
		l.sessions[member].forgetAt = now.Add(l.Scenes.Grace)
	}
}
