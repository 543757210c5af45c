package campaign

import (
	"maps"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
)

// What is under way, for a server that restarts. The JSON of these types is stored, so fields are only ever added.

// Numbers are the last that have been given out.
type Numbers struct {
	Client    wire.ClientID
	Battle    wire.BattleID
	Encounter wire.EncounterID
	Loot      wire.DropID
	Seat      uint32
}

// SavedPlayer is a player who is here, but for its seat.
type SavedPlayer struct {
	Client      wire.ClientID
	Player      wire.PlayerID
	Name, Lobby string
	ClaimMs     int64
	EnteredBy   wire.Request
	Mods        wire.Mods `json:",omitzero"`
	// Encounter is one with NPC lords that has not started.
	Encounter *SavedEncounter `json:",omitempty"`
	// Outcome is the ticket of a battle whose result its game has yet to confirm.
	Outcome       *wire.Ticket `json:",omitempty"`
	OutcomeIsOwed bool         `json:",omitempty"`
}

// SavedEncounter is a player's part in one. Only the opener has the Meeting and the Forces.
type SavedEncounter struct {
	ID      wire.EncounterID
	Side    wire.Side
	Meeting *wire.Meeting `json:",omitempty"`
	Forces
}

// SavedScene is a scene and its seats.
type SavedScene struct {
	OpenScene
	// Meeting and Encounter are set if the battle keeps NPC lords engaged.
	Meeting   *wire.Meeting
	Encounter wire.EncounterID
	Seats     []SavedSeat
}

// SavedSeat is a seat, and its player's standing in the lobby.
type SavedSeat struct {
	Seat
	ClaimMs int64
}

// Numbers returns the present ones.
func (c *Campaign) Numbers() Numbers {
	return Numbers{c.lastClient, c.lastBattle, c.lastEncounter, c.lastLoot, c.lastSeat}
}

// SkipTo has all further numbers come after these.
func (c *Campaign) SkipTo(n Numbers) {
	c.lastClient, c.lastBattle, c.lastEncounter = max(c.lastClient, n.Client), max(c.lastBattle, n.Battle), max(c.lastEncounter, n.Encounter)
	c.lastLoot, c.lastSeat = max(c.lastLoot, n.Loot), max(c.lastSeat, n.Seat)
}

// touch notes that a player's SavedPlayer, or its seat, may have changed.
func (c *Campaign) touch(p *player) { c.touched[p.id] = true }

// TakeTouched returns the players who may have changed, or gone, since the last call.
func (c *Campaign) TakeTouched() []wire.ClientID {
	if len(c.touched) == 0 {
		return nil
	}
	touched := slices.Sorted(maps.Keys(c.touched))
	c.touched = map[wire.ClientID]bool{}
	return touched
}

// SavePlayer returns false for one who is gone.
func (c *Campaign) SavePlayer(id wire.ClientID) (saved SavedPlayer, present bool) {
	p := c.players[id]
	if p == nil {
		return saved, false
	}
	saved = SavedPlayer{Client: id, Player: p.profile.id, Name: p.name, Lobby: p.lobby.Code, ClaimMs: p.claimMs, EnteredBy: p.enteredBy, Mods: p.mods}
	if e := p.encounter; e != nil && e.trade == nil {
		saved.Encounter = &SavedEncounter{ID: e.id, Side: p.side}
		if e.players[0] == p {
			saved.Encounter.Meeting, saved.Encounter.Forces = &e.Meeting, e.forces
		}
	}
	if p.outcome != nil {
		saved.Outcome, saved.OutcomeIsOwed = &p.outcome.Ticket, p.outcomeIsOwed
	}
	return saved, true
}

// Save returns false for a scene that has ended.
func (c *Campaign) Save(id wire.BattleID) (saved SavedScene, running bool) {
	s := c.scenes[id]
	if s == nil {
		return saved, false
	}
	saved.OpenScene = s.opening()
	if s.encounter != nil {
		saved.Meeting, saved.Encounter = &s.encounter.Meeting, s.encounter.id
	}
	for _, p := range slices.Concat(s.players, s.spectators) {
		saved.Seats = append(saved.Seats, SavedSeat{p.seating(), p.claimMs})
	}
	return saved, true
}

func (c *Campaign) lobbyToRestore(code string) *lobby {
	if l := c.lobbies[code]; l != nil {
		return l
	}
	return c.newLobby(lobbyRecord{Code: code, CreatedMs: c.now.UnixMilli()})
}

// RestorePlayer brings one back as after Disconnect, before any Admit. An encounter's opener must come before the rest of it.
// The result is that of its Outcome, or nil.
func (c *Campaign) RestorePlayer(now time.Time, saved SavedPlayer, result *wire.Result) {
	c.now = now
	c.SkipTo(Numbers{Client: saved.Client})
	p, l := c.newPlayer(saved.Client, saved.Player, saved.Name), c.lobbyToRestore(saved.Lobby)
	c.moveTo(p, l, saved.ClaimMs)
	p.enteredBy, p.mods = saved.EnteredBy, saved.Mods
	if saved.Outcome != nil && result != nil {
		p.outcome, p.outcomeIsOwed = &wire.Outcome{Ticket: *saved.Outcome, Result: *result}, saved.OutcomeIsOwed
	}
	if part := saved.Encounter; part != nil {
		if part.Meeting != nil {
			c.restoreEncounter(part.ID, l, *part.Meeting, part.Forces).expires = now.Add(c.EncounterTimeout)
		}
		if e := c.encounters[part.ID]; e != nil {
			c.addTo(e, p, saved.EnteredBy, part.Side)
			c.publishEncounter(e)
		}
	}
	c.publishPlayer(p)
}

func (c *Campaign) restoreEncounter(id wire.EncounterID, l *lobby, meeting wire.Meeting, forces Forces) *encounter {
	if id == 0 {
		id = c.lastEncounter + 1
	}
	c.SkipTo(Numbers{Encounter: id})
	e := &encounter{id: id, lobby: l, Meeting: meeting, forces: forces}
	c.encounters[id], e.Lords = e, nil
	e.engage(meeting.Lords)
	return e
}

// Restore brings back a scene of an earlier run, after its players. It leaves out the seats of those who are not free.
func (c *Campaign) Restore(now time.Time, saved SavedScene) {
	c.now = now
	l := c.lobbyToRestore(saved.Lobby)
	s := &scene{id: saved.ID, lobby: l, location: saved.Location, sceneID: saved.Scene, place: saved.Place, lordsOn: saved.LordsOn}
	c.scenes[s.id] = s
	c.SkipTo(Numbers{Battle: s.id})
	if s.place != nil {
		l.places[s.path()] = s
	}
	if saved.Meeting != nil {
		s.encounter = c.restoreEncounter(saved.Encounter, l, *saved.Meeting, saved.Forces)
		s.encounter.scene = s
	}
	for _, seat := range saved.Seats {
		c.SkipTo(Numbers{Seat: seat.ID.Serial})
		p := c.players[seat.ID.Client]
		if p == nil || p.profile.id != seat.Player || c.checkFree(p) != nil {
			continue
		}
		p.scene, p.seat, p.side, p.spectator = s, seat.ID, seat.Member.Side, seat.Member.Spectator
		*s.listFor(p) = append(*s.listFor(p), p)
		c.publishPlayer(p)
	}
	c.publishScene(s)
}
