package fleet

import (
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/campaign"
	"github.com/battlesync/battlesync/server/internal/cluster/bus"
	"github.com/battlesync/battlesync/server/internal/lobby"
	"github.com/battlesync/battlesync/server/internal/scene"
)

// invitePatience is how long a new seat waits for its node to confirm it.
const invitePatience = 8 * time.Second

// remote is the site of a scene on a battle node. It sends the plan until the node has the latest.
type remote struct {
	fleet   *Fleet
	listing *lobby.Listing
	plan    *scene.Plan

	// node is the one being asked, until the scene is assigned.
	node, join string
	assigned   bool
	tried      []string
	heardAt    int
	report     scene.Report

	// abandoned is set while the result that stands in for a lost one is being saved.
	abandoned bool
	// version counts changes of the plan. The node has taken that version, with those seats.
	version, taken int64
	takenSeats     []campaign.SeatID
	saved          int64
	// One plan is on its way at a time. After a failure, the next waits for the fleet's retry.
	sending, paused bool
	invites         []heldInvite
}

type heldInvite struct {
	campaign.Invite
	version int64 // that the node must have
	since   time.Time
}

func (r *remote) Follow(plan *scene.Plan) {
	r.plan = plan
	r.version++
	r.advance()
}

// Invite waits for the node to take the next plan even for an old seat, so that nobody is sent to a node that has just died.
func (r *remote) Invite(invite campaign.Invite) {
	// A player who asks again has given up on the earlier answer.
	r.invites = slices.DeleteFunc(r.invites, func(held heldInvite) bool { return held.Seat == invite.Seat && held.Again })
	r.invites = append(r.invites, heldInvite{invite, r.version + 1, time.Now()})
}

func (r *remote) Report() *scene.Report { return &r.report }

func (r *remote) isOver() bool { return r.fleet.remotes[r.listing.Key] != r }

// advance does whatever can be done now. A lobby that is stopping leaves its scenes as they are.
func (r *remote) advance() {
	f := r.fleet
	if r.isOver() || f.lobby.IsStopping() {
		return
	}
	r.releaseInvites()
	if r.assigned && r.saved < r.version {
		r.remember()
	}
	if r.sending || r.paused || r.taken == r.version {
		return
	}
	plan := &bus.Plan{Plan: *r.plan, Owner: f.id, Run: f.run, Version: r.version}
	if !r.assigned {
		node, whyNone := f.roster.Choose(r.tried)
		if node == nil || plan.Closed {
			r.refuse(whyNone)
			return
		}
		node.Assign(r.listing.Key)
		r.node, r.join, r.tried, plan.Settings = node.ID, node.Join, append(r.tried, node.ID), f.lobby.SettingsFor(r.listing.Key)
	}
	r.sending = true
	node := r.node
	f.workers.Go(func() {
		verdict, err := f.link.Send(node, plan)
		_ = f.call(func() { r.onAnswer(plan, verdict, err) })
	})
}

func (r *remote) onAnswer(plan *bus.Plan, verdict bus.Verdict, err error) {
	f := r.fleet
	r.sending = false
	defer r.advance()
	if err != nil {
		f.roster.Fail(r.node)
	}
	switch took := err == nil && verdict.Refusal == ""; {
	case !took && r.assigned:
		r.paused = true
	case !took:
		f.lobby.Stats.Log.Warn().Uint32("battle", uint32(r.listing.ID)).Str("node", r.node).Str("refusal", verdict.Refusal).Err(err).Msg("a battle node did not take a scene")
		f.roster.Remove(r.node, r.listing.Key)
	default:
		r.taken, r.heardAt, r.takenSeats = plan.Version, f.roster.Beats, nil
		for _, seat := range plan.Seats {
			r.takenSeats = append(r.takenSeats, seat.ID)
		}
		if !r.assigned {
			r.assigned = true
			r.version++ // which confirms it
			f.lobby.Stats.Log.Info().Uint32("battle", uint32(r.listing.ID)).Str("node", r.node).Msg("scene assigned")
		}
	}
}

func (r *remote) releaseInvites() {
	f, held := r.fleet, r.invites
	r.invites = nil
	for _, invite := range held {
		switch known := slices.Contains(r.takenSeats, invite.Seat); {
		case f.lobby.Campaign.SeatOf(invite.Seat.Client) != invite.Seat:
			f.lobby.Campaign.AnswerLate(invite.Invite)
		case known && (r.taken >= invite.version || !f.hearing()):
			f.lobby.SendTicket(invite.Invite, r.listing.Key, r.join)
		case !known && time.Since(invite.since) > invitePatience:
			f.lobby.Campaign.Withhold(time.Now(), invite.Invite, "the battle's server cannot be reached just now; try again shortly")
		default:
			r.invites = append(r.invites, invite)
		}
	}
}

// hear takes what the node's entry says.
func (r *remote) hear(reported bus.Scene) {
	r.heardAt = r.fleet.roster.Beats
	if !reported.Ended {
		r.report = reported.Report
	}
	for _, seat := range reported.Vacated {
		if seat.Battle == r.listing.ID {
			r.fleet.lobby.Campaign.Vacate(time.Now(), seat)
		}
	}
}

// refuse ends a scene that no node has taken.
func (r *remote) refuse(why string) {
	for _, invite := range r.invites {
		r.fleet.lobby.Campaign.Withhold(time.Now(), invite.Invite, why)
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
	for _, seat := range r.plan.Seats {
		if !seat.Member.Spectator {
			result.Players, playerIDs[seat.ID.Client] = append(result.Players, wire.Score{Member: seat.Member}), seat.Player
		}
	}
	f.lobby.Stats.Log.Warn().Uint32("battle", uint32(r.listing.ID)).Str("node", r.node).Msg("battle lost with its node; it is recorded as aborted")
	r.abandoned = true
	saved := f.writer.Save(r.listing.StoredResult(time.Now(), result, playerIDs))
	f.workers.Go(func() {
		result.Unsaved = <-saved != nil
		_ = f.call(func() {
			if !r.isOver() { // the true result may have come meanwhile
				r.end(result)
			}
		})
	})
}

func (r *remote) end(result *wire.Result) {
	f := r.fleet
	if result != nil {
		f.lobby.Stats.CountResult()
	}
	delete(f.remotes, r.listing.Key)
	f.roster.Remove(r.node, r.listing.Key)
	f.lobby.EndScene(r.listing.ID, result)
	r.releaseInvites()
	r.forget()
}
