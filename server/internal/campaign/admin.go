package campaign

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
)

// Overview is the whole campaign, for the server's admin. Each list is in order of ID or code.
type Overview struct {
	Players []InLobby[wire.Player]
	// Lobbies are those that have players.
	Lobbies    []wire.Lobby
	Encounters []InLobby[wire.EncounterInfo]
	Dialogs    map[wire.EncounterID]bool
	Spectators map[wire.ClientID]bool
}

// InLobby is something, and the invite code of where it is.
type InLobby[T any] struct {
	Item T
	Code string
}

// Overview shares no memory that will change.
func (c *Campaign) Overview() Overview {
	o := Overview{Dialogs: map[wire.EncounterID]bool{}, Spectators: map[wire.ClientID]bool{}}
	for _, id := range slices.Sorted(maps.Keys(c.players)) {
		p := c.players[id]
		o.Players, o.Spectators[id] = append(o.Players, InLobby[wire.Player]{p.card(), p.lobby.Code}), p.spectator
		if p.lobby.members[0] == p {
			o.Lobbies = append(o.Lobbies, p.lobby.settings())
		}
	}
	slices.SortFunc(o.Lobbies, func(a, b wire.Lobby) int { return cmp.Compare(a.Code, b.Code) })
	for _, id := range slices.Sorted(maps.Keys(c.encounters)) {
		e := c.encounters[id]
		o.Encounters, o.Dialogs[id] = append(o.Encounters, InLobby[wire.EncounterInfo]{e.info(), e.lobby.Code}), e.trade != nil
	}
	return o
}

// Summon opens a battle that nobody in it has asked for. A side with no players is left to NPC lords.
func (c *Campaign) Summon(now time.Time, at wire.Meeting, attackers, defenders []wire.ClientID) (wire.BattleID, *wire.Reply) {
	c.now = now
	all := slices.Concat(attackers, defenders)
	if len(all) == 0 || len(all) > c.ScenePlayers {
		return 0, no(wire.ReasonMalformed, "a battle needs from 1 to %d players", c.ScenePlayers)
	}
	for i, id := range all {
		switch p := c.players[id]; {
		case p == nil || !p.connected:
			return 0, no(wire.ReasonNoSuchPlayer, "player %d is not connected", id)
		case slices.Contains(all[:i], id):
			return 0, no(wire.ReasonMalformed, "player %d is named twice", id)
		case p.lobby != c.players[all[0]].lobby:
			return 0, no(wire.ReasonNoSuchPlayer, "players %d and %d are in different lobbies", all[0], id)
		case p.scene != nil || p.encounter != nil:
			return 0, no(wire.ReasonBusy, "player %d is in a battle, a place or an encounter", id)
		}
	}
	if refusal := c.checkCapacity(true); refusal != nil {
		return 0, refusal
	}
	l := c.players[all[0]].lobby
	s := &scene{lobby: l, location: at.Location, sceneID: l.world.Battlefield(at.Location, at.Terrain)}
	if len(attackers) == 0 {
		s.lordsOn = wire.Attackers
	} else if len(defenders) == 0 {
		s.lordsOn = wire.Defenders
	}
	c.openScene(s)
	for i, id := range all {
		side := wire.Attackers
		if i >= len(attackers) {
			side = wire.Defenders
		}
		c.seat(c.players[id], 0, s, side)
		c.tell(c.players[id], &wire.Summoned{Battle: s.id, Side: side, Location: at.Location})
	}
	return s.id, nil
}
