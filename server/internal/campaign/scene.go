package campaign

import (
	"cmp"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
)

// SeatID names one stay of one player in one scene.
type SeatID struct {
	Battle wire.BattleID
	Client wire.ClientID
	Serial uint32
}

// Seat is a player's part in a scene.
type Seat struct {
	ID     SeatID
	Member wire.Member
	Player wire.PlayerID
}

// The effects that concern scenes.
type (
	// OpenScene is followed by its first seats.
	OpenScene struct {
		ID                     wire.BattleID
		Lobby, Location, Scene string
		// Place is nil for a battle.
		Place *wire.Place
		// LordsOn is the side that NPC parties are still to be fielded on, if any.
		LordsOn wire.Side
		Forces
	}
	// SeatsChanged says that a player has come into a scene or left it. Save has its seats.
	SeatsChanged struct{ ID wire.BattleID }
	// CloseScene ends a place that has no visitors left.
	CloseScene struct{ ID wire.BattleID }
	// Invite is a Tell of a ticket, whose token the driver must make.
	Invite struct {
		Seat   SeatID
		Ticket wire.Ticket
		// Again means that it answers a Rejoin.
		Again bool
	}
)

// scene is a battle or a place, as the lobby sees it.
type scene struct {
	id                  wire.BattleID
	lobby               *lobby
	location, sceneID   string
	place               *wire.Place
	encounter           *encounter
	lordsOn             wire.Side
	players, spectators []*player
}

func (c *Campaign) openScene(s *scene) *scene {
	c.lastBattle++
	s.id, c.scenes[c.lastBattle] = c.lastBattle, s
	c.do(s.opening())
	return s
}

func (s *scene) opening() OpenScene {
	opened := OpenScene{ID: s.id, Lobby: s.lobby.Code, Location: s.location, Scene: s.sceneID, Place: s.place, LordsOn: s.lordsOn}
	if s.encounter != nil {
		opened.LordsOn, opened.Forces = s.encounter.Side.Opposite(), s.encounter.forces
	}
	return opened
}

func (p *player) seating() Seat {
	return Seat{p.seat, wire.Member{ID: p.id, Name: p.name, Side: p.side, Spectator: p.spectator}, p.profile.id}
}

func (c *Campaign) openBattle(l *lobby, at wire.Meeting, e *encounter) *scene {
	return c.openScene(&scene{lobby: l, location: at.Location, sceneID: l.world.Battlefield(at.Location, at.Terrain), encounter: e})
}

// checkJoining judges a player who wants to fight beside or against others. The first of them may have blocked it.
func (c *Campaign) checkJoining(p *player, side wire.Side, others []*player) *wire.Reply {
	switch refusal := cmp.Or(checkSide(side), c.checkFit(p)); {
	case refusal != nil:
		return refusal
	case len(others) > 0 && others[0].blocks(p):
		return no(wire.ReasonBlocked, "%s has blocked you", others[0].name)
	case len(others) >= c.ScenePlayers:
		return no(wire.ReasonBattleFull, "the battle is full, with %d players", len(others))
	}
	return c.charge(p, &entering)
}

func (c *Campaign) findScene(p *player, id wire.BattleID) (*scene, *wire.Reply) {
	if s := c.scenes[id]; s != nil && s.lobby == p.lobby {
		return s, nil
	}
	return nil, no(wire.ReasonNoSuchBattle, "battle %d is over, or never was", id)
}

func (c *Campaign) join(p *player, m *wire.Join) wire.Message {
	s, refusal := c.findScene(p, m.Battle)
	switch {
	case refusal != nil:
		return refusal
	case s.place != nil:
		return no(wire.ReasonNoSuchBattle, "that is the %s of %s, which you can visit", s.place.Name, s.location)
	case !c.LateJoin:
		return no(wire.ReasonUnderWay, "that battle has started, and this server lets nobody join late")
	}
	if refusal := c.checkJoining(p, m.Side, s.players); refusal != nil {
		return refusal
	}
	c.seat(p, m.Request, s, m.Side)
	return nil
}

func (c *Campaign) spectate(p *player, m *wire.Spectate) wire.Message {
	s, refusal := c.findScene(p, m.Battle)
	refusal = cmp.Or(refusal, c.checkFree(p), c.charge(p, &entering))
	switch {
	case refusal != nil:
		return refusal
	case len(s.players) > 0 && s.players[0].blocks(p):
		return no(wire.ReasonBlocked, "%s has blocked you", s.players[0].name)
	case len(s.spectators) >= c.Spectators:
		return no(wire.ReasonBattleFull, "it has %d spectators, which is the limit", len(s.spectators))
	}
	p.spectator = true
	c.seat(p, m.Request, s, wire.NoSide)
	return nil
}

func (s *scene) listFor(p *player) *[]*player {
	if p.spectator {
		return &s.spectators
	}
	return &s.players
}

// seat gives a player a seat and, if a request asked for it, the ticket.
func (c *Campaign) seat(p *player, request wire.Request, s *scene, side wire.Side) {
	c.endChallengesOf(p, no(wire.ReasonBusy, "one of you has gone into a battle or a place"))
	c.lastSeat++
	c.dropOutcome(p, false)
	p.scene, p.seat, p.enteredBy, p.side = s, SeatID{s.id, p.id, c.lastSeat}, request, side
	*s.listFor(p) = append(*s.listFor(p), p)
	c.do(SeatsChanged{s.id})
	if request != 0 {
		c.do(Invite{p.seat, p.ticket(), false})
	}
	c.publishPlayer(p)
	c.publishScene(s)
}

func (p *player) ticket() wire.Ticket {
	s := p.scene
	ticket := wire.Ticket{Request: p.enteredBy, Battle: s.id, Scene: s.sceneID, Side: p.side, Location: s.location, Spectator: p.spectator}
	if s.place != nil {
		ticket.Place = s.place.Name
	}
	return ticket
}

func (c *Campaign) rejoin(p *player, m *wire.Rejoin) wire.Message {
	switch {
	case p.outcome != nil && p.outcome.Ticket.Battle == m.Battle:
		return new(*p.outcome)
	case p.scene == nil || p.scene.id != m.Battle:
		return no(wire.ReasonUnseated, "you are no longer in that battle")
	}
	p.enteredBy = m.Request
	c.touch(p)
	c.do(Invite{p.seat, p.ticket(), true})
	return nil
}

func (c *Campaign) leave(p *player, m *wire.Leave) wire.Message {
	undoes := func(request wire.Request) bool { return m.Battle == 0 && m.Earlier != 0 && m.Earlier == request }
	if m.Battle == p.seat.Battle || undoes(p.enteredBy) {
		c.unseat(p)
	}
	if undoes(p.enteredBy) {
		c.leaveEncounter(p, wire.ReasonCancelled)
	}
	if made := c.challenges[p.id]; made != nil && undoes(made.request) {
		c.endChallenge(p, no(wire.ReasonUnanswered, "the challenge was taken back"))
	}
	if p.outcome != nil && p.outcome.Ticket.Battle == m.Battle {
		c.dropOutcome(p, m.HasResult)
	}
	return done()
}

// unseat takes a player out of its scene, if it is in one.
func (c *Campaign) unseat(p *player) {
	c.Vacate(c.now, p.seat)
}

// SeatOf returns a player's seat, which is zero outside a scene or for an unknown player.
func (c *Campaign) SeatOf(id wire.ClientID) SeatID {
	if p := c.players[id]; p != nil {
		return p.seat
	}
	return SeatID{}
}

// Vacate is a scene's word that a seat has been given up.
func (c *Campaign) Vacate(now time.Time, seat SeatID) {
	c.now = now
	p := c.players[seat.Client]
	if p == nil || p.scene == nil || p.seat != seat {
		return
	}
	s := p.scene
	*s.listFor(p) = slices.DeleteFunc(*s.listFor(p), func(other *player) bool { return other == p })
	c.free(p)
	if s.place != nil && len(s.players) == 0 {
		c.do(CloseScene{s.id})
		c.SceneEnded(now, s.id, nil)
	} else {
		c.do(SeatsChanged{s.id})
		c.publishScene(s)
	}
}

func (c *Campaign) free(p *player) {
	p.scene, p.seat, p.side, p.spectator, p.missedStart = nil, SeatID{}, wire.NoSide, false, 0
	c.publishPlayer(p)
}

// SceneEnded frees a scene's members, keeps its result, if any, for them, and returns who they were.
func (c *Campaign) SceneEnded(now time.Time, id wire.BattleID, result *wire.Result) (members []wire.ClientID) {
	c.now = now
	s := c.scenes[id]
	if s == nil {
		return nil
	}
	if result != nil {
		c.oweToAbsent(s, result)
	}
	for _, p := range slices.Concat(s.players, s.spectators) {
		members = append(members, p.id)
		if result != nil {
			p.outcome = &wire.Outcome{Ticket: p.ticket(), Result: *result}
			p.outcome.Ticket.Key = result.Key
		}
		c.free(p)
	}
	if s.encounter != nil {
		c.endEncounter(s.encounter, wire.EncounterEnded{})
	}
	delete(c.scenes, id)
	delete(s.lobby.places, s.path())
	s.lobby.board.Remove(s.path())
	return members
}
