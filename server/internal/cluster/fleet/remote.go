package fleet

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/campaign"
	"github.com/battlesync/battlesync/server/internal/cluster/bus"
	"github.com/battlesync/battlesync/server/internal/dashboard"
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
	node     string
	assigned bool
	tried    []string
	heardAt  int
	report   scene.Report

	moving
	// version counts changes of the plan. The node has taken that version, with those seats.
	version, taken int64
	takenSeats     []campaign.SeatID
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
	if r.sending || r.paused || r.abandoned || r.taken == r.version {
		return
	}
	plan := &bus.Plan{Plan: *r.plan, Owner: f.id, Run: f.run, Version: r.version}
	join := r.listing.Join
	if !r.assigned {
		node, whyNone := f.roster.Choose(r.tried)
		if node == nil || plan.Closed {
			r.doWithoutNode(whyNone)
			return
		}
		node.Assign(r.listing.Key)
		r.node, join, r.tried, plan.Settings = node.ID, node.Join, append(r.tried, node.ID), f.lobby.SettingsFor(r.listing.Key)
		f.lobby.Place(r.listing, lobby.Placement{Epoch: r.listing.Epoch + 1, HasRecords: r.listing.HasRecords})
	}
	plan.Epoch, plan.Resumes, plan.HasRecords, plan.Suspends = r.listing.Epoch, r.listing.Resumes, r.listing.HasRecords, r.reservedOn != ""
	r.sending = true
	node := r.node
	f.workers.Go(func() {
		verdict, err := f.link.Send(node, plan)
		_ = f.call(func() { r.onAnswer(plan, join, verdict, err) })
	})
}

// doWithoutNode refuses a new scene. One that has run before waits for a node, for as long as a player's seat is kept.
func (r *remote) doWithoutNode(why string) {
	switch {
	case r.giveUpAt.IsZero() || r.plan.Closed:
		r.refuse(why)
	case r.plan.Abort != nil || time.Now().After(r.giveUpAt):
		r.abandon()
	default:
		r.tried, r.paused = nil, true
	}
}

func (r *remote) warn() *zerolog.Event {
	return r.fleet.lobby.Stats.Log.Warn().Uint32("battle", uint32(r.listing.ID)).Str("node", r.node)
}

func (r *remote) onAnswer(plan *bus.Plan, join string, verdict bus.Verdict, err error) {
	f := r.fleet
	r.sending = false
	defer r.advance()
	if err != nil {
		f.roster.Fail(r.node)
	}
	switch took := err == nil && verdict.Refusal == ""; {
	case r.isOver() || !r.assigned && plan.Settings == nil: // it has left that node since
	case !took && r.assigned:
		r.paused = true
	case !took:
		r.warn().Str("refusal", verdict.Refusal).Err(err).Msg("a battle node did not take a scene")
		f.roster.Remove(r.node, r.listing.Key)
	default:
		r.taken, r.heardAt, r.takenSeats = plan.Version, f.roster.Beats, nil
		for _, seat := range plan.Seats {
			r.takenSeats = append(r.takenSeats, seat.ID)
		}
		if !r.assigned {
			r.assign(join)
		}
	}
}

func (r *remote) assign(join string) {
	l := r.fleet.lobby
	r.assigned, r.giveUpAt = true, time.Time{}
	r.version++ // which confirms it
	l.Place(r.listing, lobby.Placement{Node: r.node, Join: join, Epoch: r.listing.Epoch, HasRecords: r.listing.HasRecords})
	l.Stats.Log.Info().Uint32("battle", uint32(r.listing.ID)).Str("node", r.node).Msg("scene assigned")
	for _, seat := range r.plan.Seats {
		r.Greet(seat.ID.Client)
	}
}

// Watch returns the frames of the scene's live map, from the node that has it now.
func (r *remote) Watch() dashboard.FrameSource {
	link, node, request := r.fleet.link, r.node, bus.FrameRequest{Key: r.listing.Key, Viewer: rand.Text(), IsFirst: true}
	return func() (json.RawMessage, bool) {
		frame := link.AskForFrame(node, &request)
		request.IsFirst = false
		return frame.JSON, frame.IsLast
	}
}

func (r *remote) releaseInvites() {
	f, held := r.fleet, r.invites
	r.invites = nil
	for _, invite := range held {
		switch known := slices.Contains(r.takenSeats, invite.Seat); {
		case f.lobby.Campaign.SeatOf(invite.Seat.Client) != invite.Seat:
			f.lobby.Campaign.AnswerLate(invite.Invite)
		case known && (r.taken >= invite.version || !f.hearing() || r.isCutOff):
			f.lobby.SendTicket(invite.Invite, r.listing.Key, r.listing.Join)
		case !known && !invite.Again && time.Since(invite.since) > invitePatience:
			f.lobby.Campaign.Withhold(time.Now(), invite.Invite, "the battle's server cannot be reached just now; try again shortly")
		default:
			r.invites = append(r.invites, invite)
		}
	}
}

// hear takes what the node's entry says.
func (r *remote) hear(reported bus.Scene, isDraining bool) {
	r.heardAt, r.isCutOff = r.fleet.roster.Beats, false
	if !reported.Ended {
		r.report, r.isStale = reported.Report, reported.IsStale
	}
	if isDraining && r.assigned && !reported.Ended {
		defer r.handOver()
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

func (r *remote) end(result *wire.Result) {
	f := r.fleet
	if result != nil {
		f.lobby.Stats.CountResult()
	}
	delete(f.remotes, r.listing.Key)
	r.release()
	f.lobby.EndScene(r.listing.ID, result)
	r.releaseInvites()
}
