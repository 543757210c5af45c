package server

import (
	"crypto/rand"
	"fmt"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/campaign"
	"github.com/battlesync/battlesync/server/internal/cluster"
)

// placement is where a lobby's scenes run: in this process, or on battle nodes. Only the lobby's goroutine calls it.
type placement interface {
	// whyFull is empty while there is room for another scene.
	whyFull() string
	open(*listing) site
	// settle follows each batch of the campaign's effects, so that a scene starts with all its first seats.
	settle()
}

// site is one scene, wherever it runs.
type site interface {
	order(order) bool
	// invite sends a player its ticket, once the scene is ready for it.
	invite(campaign.Invite)
	lastReport() *cluster.Report
}

// listing is a scene as its lobby knows it.
type listing struct {
	cluster.Opening
	site
	// ended is closed once any result has been kept.
	ended chan struct{}
}

func (l *lobby) list(opening cluster.Opening) *listing {
	l.scenes[opening.ID] = &listing{Opening: opening, ended: make(chan struct{})}
	return l.scenes[opening.ID]
}

func (l *lobby) openScene(opened campaign.OpenScene) {
	listed := l.list(cluster.Opening{OpenScene: opened, Key: rand.Text(), Opened: time.Now().UTC()})
	listed.site = l.placement.open(listed)
}

// endScene frees a scene's players, and keeps the result, if any, for those who have not heard it.
func (l *lobby) endScene(id wire.BattleID, result *wire.Result) {
	now := time.Now()
	close(l.scenes[id].ended)
	delete(l.scenes, id)
	for _, member := range l.campaign.SceneEnded(now, id, result) {
		// Its grace runs from now at the least, since the scene may have heard from it until now.
		l.sessions[member].forgetAt = now.Add(l.server.config.Grace)
	}
}

// sendTicket names a battle node by its join string, and with none this server.
func (l *lobby) sendTicket(invite campaign.Invite, key, node string) {
	invite.Ticket.Token, invite.Ticket.Server = l.server.ticketOffice(key).issue(invite.Seat, time.Now()), node
	l.tell(invite.Seat.Client, &invite.Ticket)
}

// here is the placement of a plain server.
type here struct {
	*lobby
	opened []*scene
}

func (h *here) whyFull() string {
	if h.server.memory.tight.Load() {
		return memoryGoodbye.Detail
	}
	if limit := h.server.config.MaxScenes; limit > 0 && len(h.scenes) >= limit {
		return fmt.Sprintf("the server has %d battles and places, which is its limit; try again when one has ended", limit)
	}
	return ""
}

func (h *here) open(listed *listing) site {
	s := newScene(h.server, &h.server.config, listed.Opening, h.mode, h)
	h.opened = append(h.opened, s)
	return localSite{s, h.lobby}
}

func (h *here) settle() {
	for _, s := range h.opened {
		h.server.scenes.Go(s.run)
	}
	h.opened = nil
}

func (h *here) keep(s *scene, result *wire.Result) <-chan error {
	return h.server.storage.writer.Save(storedForm(s.Opening, time.Now(), result, s.playerIDs))
}

func (h *here) notify(_ *scene, n notice) { h.notices.post(n) }

type localSite struct {
	*scene
	lobby *lobby
}

func (s localSite) order(o order) bool            { return s.orders.post(o) }
func (s localSite) invite(invite campaign.Invite) { s.lobby.sendTicket(invite, s.Key, "") }
func (s localSite) lastReport() *cluster.Report   { return s.report.Load() }
