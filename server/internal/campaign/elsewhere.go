package campaign

import (
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
)

// What a driver needs whose scenes run on other machines, where they may not start and may outlast it.

// SavedScene is enough to take a running scene up again. Its JSON is stored, so fields are only ever added.
type SavedScene struct {
	OpenScene
	// Meeting is set if the battle keeps NPC lords engaged.
	Meeting *wire.Meeting
	Seats   []SavedSeat
}

// SavedSeat is a seat, and its player's standing in the lobby.
type SavedSeat struct {
	Seat
	ClaimMs int64
}

// checkCapacity comes before anything is changed for a new scene.
func (c *Campaign) checkCapacity(forBattle bool) *wire.Reply {
	if c.WhyFull != nil {
		if why := c.WhyFull(forBattle); why != "" {
			return no(wire.ReasonNoCapacity, "%s", why)
		}
	}
	return nil
}

// Withhold takes a seat back, and refuses the request that its Invite was to answer.
func (c *Campaign) Withhold(now time.Time, invite Invite, why string) {
	c.now = now
	if p := c.players[invite.Seat.Client]; p != nil {
		c.answer(p, invite.Ticket.Request, no(wire.ReasonNoCapacity, "%s", why))
		if p.seat == invite.Seat {
			c.unseat(p)
		}
	}
}

// AnswerLate answers for an Invite whose seat has gone since: with the battle's outcome, if there is one.
func (c *Campaign) AnswerLate(invite Invite) {
	switch p := c.players[invite.Seat.Client]; {
	case p == nil:
	case p.outcome != nil && p.outcome.Ticket.Battle == invite.Seat.Battle && invite.Again:
		c.answer(p, invite.Ticket.Request, new(*p.outcome))
	default:
		c.answer(p, invite.Ticket.Request, no(wire.ReasonUnseated, "you are no longer in that battle or place"))
	}
}

// Save returns false for a scene that has ended.
func (c *Campaign) Save(id wire.BattleID) (saved SavedScene, running bool) {
	s := c.scenes[id]
	if s == nil {
		return saved, false
	}
	saved.OpenScene = s.opening()
	if s.encounter != nil {
		saved.Meeting = &s.encounter.Meeting
	}
	for _, p := range slices.Concat(s.players, s.spectators) {
		saved.Seats = append(saved.Seats, SavedSeat{p.seating(), p.claimMs})
	}
	return saved, true
}

// Restore brings back a scene of an earlier run, before any Admit. Its players are as after Disconnect.
func (c *Campaign) Restore(now time.Time, saved SavedScene) {
	c.now = now
	l := c.lobbies[saved.Lobby]
	if l == nil {
		l = c.newLobby(lobbyRecord{Code: saved.Lobby, CreatedMs: now.UnixMilli()})
	}
	s := &scene{id: saved.ID, lobby: l, location: saved.Location, sceneID: saved.Scene, place: saved.Place, lordsOn: saved.LordsOn}
	c.scenes[s.id], c.lastBattle = s, max(c.lastBattle, s.id)
	if s.place != nil {
		l.places[s.path()] = s
	}
	if saved.Meeting != nil {
		c.lastEncounter++
		s.encounter = &encounter{id: c.lastEncounter, lobby: l, Meeting: *saved.Meeting, scene: s}
		c.encounters[s.encounter.id], s.encounter.Lords = s.encounter, nil
		s.encounter.engage(saved.Meeting.Lords)
	}
	for _, seat := range saved.Seats {
		c.lastClient, c.lastSeat = max(c.lastClient, seat.ID.Client), max(c.lastSeat, seat.ID.Serial)
		p := c.newPlayer(seat.ID.Client, seat.Player, seat.Member.Name)
		c.moveTo(p, l, seat.ClaimMs)
		p.scene, p.seat, p.side, p.spectator = s, seat.ID, seat.Member.Side, seat.Member.Spectator
		*s.listFor(p) = append(*s.listFor(p), p)
		c.publishPlayer(p)
	}
	c.publishScene(s)
}
