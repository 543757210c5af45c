package campaign

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
)

// encounter is a meeting with NPC lords or, if it has a trade, a dialog between two players.
// One with lords lasts through its battle, and keeps them engaged.
type encounter struct {
	id    wire.EncounterID
	lobby *lobby
	wire.Meeting
	forces Forces
	// players wait for it to start, the opener first. After that they are its scene's.
	players []*player
	expires time.Time
	scene   *scene
	trade   *trade
}

func (e *encounter) info() wire.EncounterInfo {
	info := wire.EncounterInfo{ID: e.id, Meeting: e.Meeting, Players: participants(e.players)}
	if e.scene != nil {
		info.Players, info.Battle = participants(e.scene.players), e.scene.id
	}
	return info
}

func (c *Campaign) newEncounter(opener *player, request wire.Request, meeting wire.Meeting, timeout time.Duration) *encounter {
	c.lastEncounter++
	e := &encounter{id: c.lastEncounter, lobby: opener.lobby, Meeting: meeting, expires: c.now.Add(timeout)}
	c.encounters[e.id] = e
	c.addTo(e, opener, request, meeting.Side)
	return e
}

func (c *Campaign) addTo(e *encounter, p *player, request wire.Request, side wire.Side) {
	c.endChallengesOf(p, no(wire.ReasonBusy, "one of you has gone into an encounter"))
	p.encounter, p.enteredBy, p.side, e.players = e, request, side, append(e.players, p)
	c.publishPlayer(p)
}

func checkSide(side wire.Side) *wire.Reply {
	if side != wire.Attackers && side != wire.Defenders {
		return no(wire.ReasonMalformed, "the side must be the attackers or the defenders")
	}
	return nil
}

// checkLords refuses lords who are in an encounter other than the given one.
func (l *lobby) checkLords(lords []string, allowedIn *encounter) *wire.Reply {
	for _, lord := range lords {
		if strings.TrimSpace(lord) == "" {
			return no(wire.ReasonMalformed, "each lord needs an ID")
		}
		if e := l.lords[strings.ToLower(lord)]; e != nil && e != allowedIn {
			return no(wire.ReasonLordEngaged, "%s is in encounter %d, which you can join", lord, e.id)
		}
	}
	return nil
}

// engage adds lords to an encounter, as far as there is room.
func (e *encounter) engage(lords []string) {
	for _, lord := range lords {
		if key := strings.ToLower(lord); e.lobby.lords[key] == nil && len(e.Lords) < wire.MaxLords {
			e.lobby.lords[key], e.Lords = e, append(slices.Clip(e.Lords), lord)
		}
	}
}

func (c *Campaign) openEncounter(p *player, m *wire.OpenEncounter) wire.Message {
	meeting := wire.Meeting{Location: m.Location, Terrain: m.Terrain, Side: cmp.Or(m.Side, wire.Attackers)}
	if refusal := checkSide(meeting.Side); refusal != nil {
		return refusal
	}
	forces, lords, refusal := declaredForces(m, meeting.Side)
	if refusal == nil {
		refusal = cmp.Or(c.checkFit(p), p.lobby.checkLords(lords, nil), c.charge(p, &opening))
	}
	if refusal != nil {
		return refusal
	}
	e := c.newEncounter(p, m.Request, meeting, c.EncounterTimeout)
	e.forces = forces
	e.engage(lords)
	c.publishEncounter(e)
	return &wire.Encounter{Info: e.info()}
}

// findEncounter wants it to have one of the lords, if any are named.
func (c *Campaign) findEncounter(l *lobby, id wire.EncounterID, lords []string) *encounter {
	for _, lord := range lords {
		if e := l.lords[strings.ToLower(lord)]; e != nil && (id == 0 || e.id == id) {
			return e
		}
	}
	if e := c.encounters[id]; e != nil && len(lords) == 0 && e.lobby == l && e.trade == nil {
		return e
	}
	return nil
}

func (c *Campaign) joinEncounter(p *player, m *wire.JoinEncounter) wire.Message {
	e := c.findEncounter(p.lobby, m.Encounter, m.Lords)
	if e == nil {
		return no(wire.ReasonNoSuchEncounter, "no encounter with NPC lords has that number and those lords")
	}
	if refusal := p.lobby.checkLords(m.Lords, e); refusal != nil {
		return refusal
	}
	if e.scene != nil {
		return c.join(p, &wire.Join{Request: m.Request, Battle: e.scene.id, Side: m.Side})
	}
	if refusal := c.checkJoining(p, m.Side, e.players); refusal != nil {
		return refusal
	}
	c.addTo(e, p, m.Request, m.Side)
	e.engage(m.Lords)
	c.touch(e.players[0])
	c.showEncounter(e)
	return nil
}

func (c *Campaign) showEncounter(e *encounter) {
	c.publishEncounter(e)
	for _, p := range e.players {
		c.tell(p, &wire.Encounter{Info: e.info()})
	}
}

func (c *Campaign) startBattle(p *player, m *wire.StartBattle) wire.Message {
	e := p.encounter
	switch {
	case e == nil:
		return no(wire.ReasonNoSuchEncounter, "you are in no encounter")
	case e.trade == nil && e.players[0] != p:
		return no(wire.ReasonNotOpener, "only the player who opened the encounter can start it")
	}
	if refusal := cmp.Or(e.checkNotConcluding(), c.charge(p, &entering), c.checkCapacity(true)); refusal != nil {
		return refusal
	}
	if e.trade != nil {
		c.attack(e, p, m.Request)
		return nil
	}
	p.enteredBy, e.scene = m.Request, c.openBattle(e.lobby, e.Meeting, e)
	waiting := e.players
	e.players = nil
	for _, member := range waiting {
		member.encounter = nil
		if !member.connected {
			member.missedStart = e.id
		}
		c.tell(member, &wire.EncounterEnded{ID: e.id, Reason: wire.ReasonStarted, Battle: e.scene.id})
		c.seat(member, member.enteredBy, e.scene, member.side)
	}
	return nil
}

func (c *Campaign) endOwnEncounter(p *player) wire.Message {
	if p.encounter == nil {
		return no(wire.ReasonNoSuchEncounter, "you are in no encounter")
	}
	if refusal := p.encounter.checkNotConcluding(); refusal != nil {
		return refusal
	}
	c.leaveEncounter(p, wire.ReasonCancelled)
	return done()
}

// leaveEncounter takes a player out of its encounter, if any, which ends it unless that player only waited in it.
func (c *Campaign) leaveEncounter(p *player, why wire.Reason) {
	switch e := p.encounter; {
	case e == nil:
	case e.trade != nil || e.players[0] == p:
		c.endEncounter(e, wire.EncounterEnded{Reason: why})
	default:
		c.release(e, p, wire.EncounterEnded{Reason: why})
		e.players = slices.DeleteFunc(e.players, func(member *player) bool { return member == p })
		c.showEncounter(e)
	}
}

func (c *Campaign) release(e *encounter, p *player, ended wire.EncounterEnded) {
	ended.ID = e.id
	c.tell(p, &ended)
	if e.trade == nil && p != e.players[0] {
		c.answer(p, p.enteredBy, no(ended.Reason, "the encounter ended for you before its battle"))
	}
	p.encounter, p.side = nil, wire.NoSide
	c.publishPlayer(p)
}

func (c *Campaign) endEncounter(e *encounter, ended wire.EncounterEnded) {
	for _, p := range e.players {
		c.release(e, p, ended)
	}
	for _, lord := range e.Lords {
		delete(e.lobby.lords, strings.ToLower(lord))
	}
	delete(c.encounters, e.id)
	e.lobby.board.Remove(leaf("encounters", e.id))
}

func (c *Campaign) expireEncounters() {
	for _, id := range slices.Sorted(maps.Keys(c.encounters)) {
		if e := c.encounters[id]; e.scene == nil && !e.isConcluding() && !c.now.Before(e.expires) {
			c.endEncounter(e, wire.EncounterEnded{Reason: wire.ReasonTimedOut})
		}
	}
}
