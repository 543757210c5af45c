package server

import (
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/campaign"
	"github.com/battlesync/battlesync/server/internal/cluster"
)

// invitePatience is how long a new seat waits for its node to confirm it.
const invitePatience = 8 * time.Second

// remote is the site of a scene on a battle node. It keeps no log of orders: it sends the whole plan until the node has the latest.
type remote struct {
	fleet   *fleet
	listing *listing

	// node is the one being asked, until the scene is placed.
	node, join string
	placed     bool
	tried      []string
	heardAt    int
	report     cluster.Report

	links map[seatID]lobbyLink
	abort *wire.Side
	// abandoned is set while the result that stands in for a lost one is being saved.
	abandoned bool
	// version counts changes of the plan. The node has taken that version, with those seats.
	version, taken int64
	takenSeats     []seatID
	saved          int64
	// One plan is on its way at a time. After a failure, the next waits for the fleet's retry.
	sending, paused bool
	invites         []heldInvite
}

type lobbyLink struct {
	down     bool
	restarts int
}

type heldInvite struct {
	campaign.Invite
	version int64 // that the node must have
	since   time.Time
}

func (r *remote) change() {
	r.version++
	r.fleet.changed = append(r.fleet.changed, r)
}

// order notes what the campaign does not keep. The seats are read from there.
func (r *remote) order(o order) bool {
	switch o := o.(type) {
	case connectOrder:
		return false
	case lobbyLinkOrder:
		link := r.links[o.id]
		if link.down = !o.alive; o.restarted {
			link.restarts++
		}
		r.links[o.id] = link
	case campaign.Unseat:
		delete(r.links, o.ID)
	case abortOrder:
		r.abort = &o.winner
	}
	r.change()
	return true
}

// invite asks the node again even for an old seat, so that nobody is sent to a node that has just died.
func (r *remote) invite(invite campaign.Invite) {
	r.change()
	// A player who asks again has given up on the earlier answer.
	r.invites = slices.DeleteFunc(r.invites, func(held heldInvite) bool { return held.Seat == invite.Seat && held.Again })
	r.invites = append(r.invites, heldInvite{invite, r.version, time.Now()})
}

func (r *remote) lastReport() *cluster.Report { return &r.report }

func (r *remote) isOver() bool { return r.fleet.remotes[r.listing.Key] != r }

// advance does whatever can be done now. A lobby that is stopping leaves its scenes as they are.
func (r *remote) advance() {
	f := r.fleet
	if r.isOver() || f.stopping {
		return
	}
	r.releaseInvites()
	if r.placed && r.saved < r.version {
		r.remember()
	}
	if r.sending || r.paused || r.taken == r.version {
		return
	}
	plan := r.plan()
	if !r.placed {
		node, whyNone := f.roster.Choose(r.tried)
		if node == nil || plan.Closed {
			r.refuse(whyNone)
			return
		}
		node.Place(r.listing.Key)
		r.node, r.join, r.tried, plan.Settings = node.ID, node.Join, append(r.tried, node.ID), f.server.settingsFor(r.listing.Key)
	}
	r.sending = true
	node := r.node
	f.workers.Go(func() {
		verdict, err := f.link.Send(node, plan)
		f.post(func() { r.onAnswer(plan, verdict, err) })
	})
}

func (r *remote) plan() *cluster.Plan {
	f := r.fleet
	saved, running := f.campaign.Save(r.listing.ID)
	plan := &cluster.Plan{Opening: r.listing.Opening, Owner: f.id, Run: f.run, Version: r.version, Mode: f.mode, Abort: r.abort, Closed: !running}
	for _, seat := range saved.Seats {
		link := r.links[seat.ID]
		plan.Seats = append(plan.Seats, cluster.Seat{Seat: seat.Seat, LobbyAlive: !link.down, Restarts: link.restarts})
	}
	return plan
}

func (r *remote) onAnswer(plan *cluster.Plan, verdict cluster.Verdict, err error) {
	f := r.fleet
	r.sending, f.changed = false, append(f.changed, r)
	if err != nil {
		f.roster.Fail(r.node)
	}
	switch took := err == nil && verdict.Refusal == ""; {
	case !took && r.placed:
		r.paused = true
	case !took:
		f.server.config.Log.Warn().Uint32("battle", uint32(r.listing.ID)).Str("node", r.node).Str("refusal", verdict.Refusal).Err(err).Msg("a battle node did not take a scene")
		f.roster.Remove(r.node, r.listing.Key)
	default:
		r.taken, r.heardAt, r.takenSeats = plan.Version, f.roster.Beats, nil
		for _, seat := range plan.Seats {
			r.takenSeats = append(r.takenSeats, seat.ID)
		}
		if !r.placed {
			r.placed = true
			r.change() // which confirms it
			f.server.config.Log.Info().Uint32("battle", uint32(r.listing.ID)).Str("node", r.node).Msg("scene placed")
		}
	}
}

func (r *remote) releaseInvites() {
	f, held := r.fleet, r.invites
	r.invites = nil
	for _, invite := range held {
		switch known := slices.Contains(r.takenSeats, invite.Seat); {
		case f.campaign.SeatOf(invite.Seat.Client) != invite.Seat:
			f.campaign.AnswerLate(invite.Invite)
		case known && (r.taken >= invite.version || !f.hearing()):
			f.sendTicket(invite.Invite, r.listing.Key, r.join)
		case !known && time.Since(invite.since) > invitePatience:
			f.campaign.Withhold(time.Now(), invite.Invite, "the battle's server cannot be reached just now; try again shortly")
		default:
			r.invites = append(r.invites, invite)
		}
	}
}

// hear takes what the node's entry says.
func (r *remote) hear(scene cluster.Scene) {
	if r.heardAt = r.fleet.roster.Beats; !scene.Ended {
		r.report = scene.Report
	}
	for _, seat := range scene.Vacated {
		if seat.Battle == r.listing.ID && r.fleet.campaign.SeatOf(seat.Client) == seat {
			r.fleet.campaign.Vacate(time.Now(), seat)
			r.order(campaign.Unseat{ID: seat})
		}
	}
}

// refuse ends a scene that no node has taken.
func (r *remote) refuse(why string) {
	for _, invite := range r.invites {
		r.fleet.campaign.Withhold(time.Now(), invite.Invite, why)
	}
	r.invites = nil
	r.end(nil)
}

// abandon ends a scene that has gone without a result. A battle is recorded as aborted.
func (r *remote) abandon() {
	if r.abandoned {
		return
	}
	if r.listing.Place != nil {
		r.end(nil)
		return
	}
	f, result, playerIDs := r.fleet, &wire.Result{Reason: wire.ReasonAborted}, map[wire.ClientID]wire.PlayerID{}
	for _, seat := range r.plan().Seats {
		if !seat.Member.Spectator {
			result.Players, playerIDs[seat.ID.Client] = append(result.Players, wire.Score{Member: seat.Member}), seat.Player
		}
	}
	f.server.config.Log.Warn().Uint32("battle", uint32(r.listing.ID)).Str("node", r.node).Msg("battle lost with its node; it is recorded as aborted")
	r.abandoned = true
	saved := f.server.storage.writer.Save(storedForm(r.listing.Opening, time.Now(), result, playerIDs))
	f.workers.Go(func() {
		result.Unsaved = <-saved != nil
		f.post(func() {
			if !r.isOver() { // the true result may have come meanwhile
				r.end(result)
			}
		})
	})
}

func (r *remote) end(result *wire.Result) {
	f := r.fleet
	if result != nil {
		f.stats.countResult()
	}
	delete(f.remotes, r.listing.Key)
	f.roster.Remove(r.node, r.listing.Key)
	f.endScene(r.listing.ID, result)
	r.releaseInvites()
	r.forget()
}
