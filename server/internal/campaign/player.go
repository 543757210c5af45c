package campaign

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/time/rate"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/board"
	"github.com/battlesync/battlesync/server/internal/modmsg"
)

type player struct {
	id        wire.ClientID
	name      string
	profile   *profile
	mods      wire.Mods
	connected bool
	// connections counts those that it has had.
	connections int
	spent       allowances
	// approachedBy lasts while the others come and go, so that reconnecting gains them nothing.
	approachedBy map[wire.PlayerID]*rate.Limiter

	lobby     *lobby
	claimMs   int64
	lobbyNews bool // it is owed the lobby's settings
	items     []wire.Pair
	watcher   board.Watcher
	inbox     *modmsg.Inbox

	// It is in an encounter or a scene, never both, by the request enteredBy.
	encounter *encounter
	scene     *scene
	enteredBy wire.Request
	side      wire.Side
	seat      SeatID
	spectator bool
	// missedStart is an encounter that has started while it had yet to come back after a restart.
	missedStart wire.EncounterID
	// outcome is its last battle's, until the game says that it has it.
	outcome *wire.Outcome
	// outcomeIsOwed says that the outcome's result has also become a missed one.
	outcomeIsOwed bool
	// sentMissed is the serial of the missed result that is on its way over this connection, or 0. Recalls are under way.
	sentMissed int64
	recalls    int
}

// Admit makes a player, in the lobby that its hello names, or returns why not. Connect it next.
// Its ID must not be that of a present player.
func (c *Campaign) Admit(now time.Time, id wire.PlayerID, hello *wire.Hello) (wire.ClientID, *wire.Reply) {
	c.now = now
	l, claimMs, refusal := c.admission(id, hello.Lobby, hello.Claim)
	if refusal == nil {
		refusal = l.checkMods(nil, &hello.Mods, claimMs)
	}
	if refusal != nil {
		return 0, refusal
	}
	c.lastClient++
	p := c.newPlayer(c.lastClient, id, cmp.Or(visibleName(hello.Name), fmt.Sprint("Player ", c.lastClient)))
	p.mods = hello.Mods
	c.moveTo(p, l, claimMs)
	return p.id, nil
}

// visibleName is empty for a name that would show as blank.
func visibleName(name string) string {
	const brailleBlank = '\u2800'
	shows := func(r rune) bool {
		return unicode.In(r, unicode.L, unicode.N, unicode.P, unicode.S, unicode.Co) && !unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r) && r != brailleBlank
	}
	if !strings.ContainsFunc(name, shows) {
		return ""
	}
	return strings.TrimSpace(name)
}

func (c *Campaign) newPlayer(client wire.ClientID, id wire.PlayerID, name string) *player {
	p := &player{id: client, name: name, spent: allowances{}}
	wake := func() { c.do(Wake{p.id}) }
	p.watcher.Wake, p.inbox, c.players[p.id] = wake, modmsg.NewInbox(p.id, wake), p
	c.openProfile(p, id)
	return p
}

// Readmit follows the hello of a restarted game whose player is still here. If it names another lobby, it gives up its seat.
func (c *Campaign) Readmit(now time.Time, id wire.ClientID, hello *wire.Hello) *wire.Reply {
	c.now = now
	p := c.players[id]
	code, _ := keyOf("", hello.Lobby)
	staying := hello.Lobby == "" || code == p.lobby.Code
	if refusal := p.lobby.checkMods(p, &hello.Mods, p.claimMs); staying && refusal != nil {
		return refusal
	}
	c.leaveEncounter(p, wire.ReasonInterrupted)
	c.files.StopSending(id)
	p.missedStart, p.mods = 0, hello.Mods
	c.oweOutcome(p)
	c.touch(p)
	if staying && (p.scene != nil || len(hello.Claim) == 0 || code != p.lobby.Code) {
		return nil
	}
	c.unseat(p)
	refusal, _ := c.announce(p, &wire.Announce{Code: hello.Lobby, Claim: hello.Claim}).(*wire.Reply)
	return refusal
}

// Connect says that a player who has no connection now has one. It completes the welcome and tells it.
func (c *Campaign) Connect(now time.Time, id wire.ClientID, welcome wire.Welcome) {
	c.now = now
	p := c.players[id]
	p.connected = true
	p.connections++
	c.elect(p.lobby, nil)
	welcome.Client, welcome.Player, welcome.Arrived, welcome.Battle = id, p.profile.id, *c.arrival(p), p.seat.Battle
	if p.outcome != nil {
		welcome.Battle = p.outcome.Ticket.Battle
	}
	welcome.Encounter = cmp.Or(p.card().Encounter, p.missedStart)
	c.tell(p, &welcome)
	if p.missedStart != 0 {
		c.tell(p, &wire.EncounterEnded{ID: p.missedStart, Reason: wire.ReasonStarted, Battle: p.seat.Battle})
		c.do(Invite{p.seat, p.ticket(), false})
		p.missedStart = 0
	}
	c.repeatReceipts(p)
	p.sentMissed = 0
	c.sendMissedResult(p)
	c.files.Connect(now, id)
	c.publishPlayer(p)
}

// Disconnect says that a player's connection has ended. It keeps its lobby, its seat and its mod messages.
func (c *Campaign) Disconnect(now time.Time, id wire.ClientID, why wire.Reason) {
	c.now = now
	p := c.players[id]
	p.connected = false
	p.watcher.Reset()
	c.files.Disconnect(id)
	c.endChallengesOf(p, no(why, "the player has left, or its connection broke"))
	c.leaveEncounter(p, wire.ReasonInterrupted)
	c.elect(p.lobby, p)
	c.publishPlayer(p)
}

// Forget erases a disconnected player.
func (c *Campaign) Forget(now time.Time, id wire.ClientID) {
	c.now = now
	p := c.players[id]
	c.leaveEncounter(p, wire.ReasonInterrupted)
	c.unseat(p)
	c.dropOutcome(p, false)
	c.moveOut(p)
	c.closeProfile(p)
	delete(c.players, id)
}

// Name returns what a player is called.
func (c *Campaign) Name(id wire.ClientID) string { return c.players[id].name }

// LobbyOf returns the invite code of a player's lobby.
func (c *Campaign) LobbyOf(id wire.ClientID) string { return c.players[id].lobby.Code }

func (p *player) card() wire.Player {
	card := wire.Player{ID: p.id, Name: p.name, Battle: p.seat.Battle, Side: p.side, PlayerID: p.profile.id, Away: !p.connected}
	if p.encounter != nil {
		card.Encounter = p.encounter.id
	}
	return card
}

func (c *Campaign) listPlayers(p *player, _ *wire.ListPlayers) wire.Message {
	list := &wire.Players{}
	for _, member := range p.lobby.members {
		list.Players = append(list.Players, member.card())
	}
	slices.SortFunc(list.Players, func(a, b wire.Player) int { return cmp.Compare(a.ID, b.ID) })
	return list
}

// checkFree refuses a player who is taken up with something else.
func (c *Campaign) checkFree(p *player) *wire.Reply {
	switch {
	case p.scene != nil:
		return no(wire.ReasonBusy, "you are in a battle or a place; leave it first")
	case p.encounter != nil:
		return no(wire.ReasonBusy, "you are in encounter %d; end it first", p.encounter.id)
	case c.challenges[p.id] != nil:
		return no(wire.ReasonBusy, "you have a challenge open")
	}
	return nil
}

// findOther returns another connected player of the lobby that has not blocked p, or a refusal.
func (c *Campaign) findOther(p *player, id wire.ClientID) (*player, *wire.Reply) {
	other := c.players[id]
	if other == nil || other == p || other.lobby != p.lobby || !other.connected {
		return nil, no(wire.ReasonNoSuchPlayer, "there is no other player %d in this lobby", id)
	}
	if other.blocks(p) {
		return nil, no(wire.ReasonBlocked, "that player has blocked you")
	}
	return other, nil
}

// checkApproach is findOther for a dialog or a challenge, which need both players free and count against their allowances.
func (c *Campaign) checkApproach(p *player, id wire.ClientID) (*player, *wire.Reply) {
	other, refusal := c.findOther(p, id)
	refusal = cmp.Or(refusal, c.checkFit(p))
	switch {
	case refusal != nil:
		return nil, refusal
	case other.scene != nil:
		return nil, no(wire.ReasonBusy, "that player is in battle or place %d", other.scene.id)
	case other.encounter != nil:
		return nil, no(wire.ReasonBusy, "that player is in encounter %d", other.encounter.id)
	case c.checkFit(other) != nil && c.checkFree(other) == nil:
		return nil, no(wire.ReasonModsDiffer, "that player's game has other modules than the lobby's")
	}
	refusal = c.charge(p, &entering)
	if refusal != nil {
		return nil, refusal
	}
	for id, limiter := range other.approachedBy {
		if limiter.TokensAt(c.now) >= float64(approaching.burst) {
			delete(other.approachedBy, id)
		}
	}
	limiter := cmp.Or(other.approachedBy[p.profile.id], approaching.limiter())
	if !limiter.AllowN(c.now, 1) || !other.spent.take(&beingApproached, c.now) {
		return nil, no(wire.ReasonTooOften, "that player has been approached too often; wait %v", approaching.interval)
	}
	if other.approachedBy == nil {
		other.approachedBy = map[wire.PlayerID]*rate.Limiter{}
	}
	other.approachedBy[p.profile.id] = limiter
	return other, nil
}
