package server

import (
	"maps"
	"slices"

	"golang.org/x/time/rate"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/server/internal/campaign"
	"github.com/battlesync/battlesync/server/internal/cluster"
)

// hosted is a scene, and as much of its plan as it has been given.
type hosted struct {
	*scene
	tickets    ticketOffice
	owner, run string
	version    int64
	mode       battle.Mode
	// confirmed means that the lobby has chosen this node. Otherwise it may have given up waiting, and chosen another.
	confirmed bool
	seats     map[seatID]*plannedSeat
}

type plannedSeat struct {
	cluster.Seat
	vacated bool
	links   *rate.Limiter
}

func (n *node) takePlan(plan *cluster.Plan) cluster.Verdict {
	n.mu.Lock()
	defer n.mu.Unlock()
	h := n.hosted[plan.Key]
	if h != nil {
		h.follow(plan)
		return cluster.Verdict{}
	}
	s := n.server
	switch {
	case plan.Settings == nil:
		return cluster.Verdict{Refusal: "it has no such scene"}
	case n.draining:
		return cluster.Verdict{Refusal: "it is draining"}
	case s.config.MaxScenes > 0 && len(n.hosted) >= s.config.MaxScenes:
		return cluster.Verdict{Refusal: "it is full"}
	case plan.Place == nil && s.storage.whyNoBattle() != "":
		return cluster.Verdict{Refusal: s.storage.whyNoBattle()}
	case !keyForm.MatchString(plan.Key):
		return cluster.Verdict{Refusal: "the scene's key is malformed"}
	}
	config := s.config.with(plan.Settings)
	if err := config.Check(); err != nil {
		return cluster.Verdict{Refusal: err.Error()}
	}
	h = &hosted{
		scene: newScene(s, config, plan.Opening, plan.Mode, n), tickets: ticketOffice{plan.Key, plan.Settings.TicketKey},
		owner: plan.Owner, mode: plan.Mode, seats: map[seatID]*plannedSeat{},
	}
	n.hosted[plan.Key] = h
	h.follow(plan)
	s.scenes.Go(h.scene.run)
	return cluster.Verdict{}
}

// follow turns the difference from the last plan into the orders that a lobby in this process would have given.
func (h *hosted) follow(plan *cluster.Plan) {
	if plan.Run == h.run && plan.Version <= h.version {
		return
	}
	h.run, h.version, h.confirmed = plan.Run, plan.Version, h.confirmed || plan.Settings == nil
	for _, id := range slices.Collect(maps.Keys(h.seats)) {
		if !slices.ContainsFunc(plan.Seats, func(seat cluster.Seat) bool { return seat.ID == id }) {
			delete(h.seats, id)
			h.orders.post(campaign.Unseat{ID: id})
		}
	}
	for _, seat := range plan.Seats {
		known := h.seats[seat.ID]
		if known == nil {
			known = &plannedSeat{Seat: cluster.Seat{LobbyAlive: true, Restarts: seat.Restarts}, links: rate.NewLimiter(sceneLinksPerS, sceneLinkBurst)}
			h.seats[seat.ID] = known
			h.orders.post(seat.Seat)
		}
		if restarted := seat.Restarts > known.Restarts; restarted || seat.LobbyAlive != known.LobbyAlive {
			h.orders.post(lobbyLinkOrder{seat.ID, seat.LobbyAlive, restarted})
		}
		known.Seat = seat
	}
	if plan.Mode != h.mode {
		h.mode = plan.Mode
		h.orders.post(modeOrder{plan.Mode})
	}
	if plan.Abort != nil && h.Place == nil {
		h.orders.post(abortOrder{*plan.Abort})
	}
	if plan.Closed {
		h.orders.post(stopOrder{emptiedGoodbye})
	}
}
