package server

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

// hostedBattle is the lobby's side of a battle.
type hostedBattle struct {
	scene   *scene
	players map[wire.ClientID]*player
}

// notice is a scene's word that a seat is vacant. With no Client in it, the battle is over.
type notice struct {
	seat   seatID
	result *wire.Result
}

var errNotForLobby = errors.New("not a request to the lobby")

func (l *lobby) handle(p *player, message wire.Message) {
	var request wire.Request
	var answer func()
	switch m := message.(type) {
	case nil:
		return
	case *wire.ListPlayers:
		request, answer = m.Request, func() { l.listPlayers(p, m) }
	case *wire.Challenge:
		request, answer = m.Request, func() { l.challenge(p, m) }
	case *wire.Answer:
		request, answer = m.Request, func() { l.answer(p, m) }
	case *wire.Join:
		request, answer = m.Request, func() { l.join(p, m) }
	case *wire.Rejoin:
		request, answer = m.Request, func() { l.rejoin(p, m) }
	case *wire.Leave: // always granted, or a player could be stuck
		if m.Battle == p.seat.Battle || m.Battle == 0 && m.Earlier == p.seatedBy {
			l.unseat(p, wire.Left)
		}
		if p.outcome != nil && p.outcome.Ticket.Battle == m.Battle {
			p.outcome = nil
		}
		if m.Battle == 0 && p.challenge != nil && p.challenge.request == m.Earlier {
			l.endChallenge(p, wire.ReasonUnanswered, "the challenge was taken back")
		}
		l.reply(p, m.Request, "", "")
		return
	default:
		l.stats.drop("unexpected_message", p.id, errNotForLobby)
		return
	}
	if l.stopping {
		return
	}
	if !p.requests.Allow() || p.guest.conn.Backlog(netcode.Events) > lobbyBacklogBytes {
		l.reply(p, request, wire.ReasonTooOften, "too many requests; wait a second")
		return
	}
	answer()
}

func (l *lobby) reply(p *player, request wire.Request, reason wire.Reason, detail string) {
	l.tell(p, &wire.Reply{Request: request, Reason: reason, Detail: detail})
}

func (l *lobby) listPlayers(asker *player, m *wire.ListPlayers) {
	list := &wire.Players{Request: m.Request}
	for _, p := range l.players {
		list.Players = append(list.Players, wire.Player{ID: p.id, Name: p.name, Battle: p.seat.Battle, Side: p.side})
	}
	slices.SortFunc(list.Players, func(a, b wire.Player) int { return cmp.Compare(a.ID, b.ID) })
	l.tell(asker, list)
}

func (l *lobby) join(p *player, m *wire.Join) {
	switch b := l.battles[m.Battle]; {
	case m.Side != wire.Attackers && m.Side != wire.Defenders:
		l.reply(p, m.Request, wire.ReasonMalformed, "the side must be the attackers or the defenders")
	case p.seat.Battle != 0:
		l.reply(p, m.Request, wire.ReasonBusy, "you are in a battle; leave it first")
	case b == nil:
		l.reply(p, m.Request, wire.ReasonNoSuchBattle, fmt.Sprintf("battle %d is over, or never was", m.Battle))
	case len(b.players) >= l.server.config.Rules.MaxMembers:
		l.reply(p, m.Request, wire.ReasonBattleFull, fmt.Sprintf("the battle is full, with %d players", len(b.players)))
	case !p.entries.Allow():
		l.reply(p, m.Request, wire.ReasonTooOften, "too many challenges and joins; wait a few seconds")
	default:
		l.seat(p, m.Request, m.Battle, m.Side)
	}
}

func (l *lobby) openBattle(location string, attacker, defender *player, attackerAsked, defenderAsked wire.Request) {
	l.lastBattle++
	id := l.lastBattle
	b := &hostedBattle{
		scene:   newScene(l.server, id, location, l.notices),
		players: map[wire.ClientID]*player{},
	}
	l.battles[id] = b
	l.seat(attacker, attackerAsked, id, wire.Attackers)
	l.seat(defender, defenderAsked, id, wire.Defenders)
	l.server.scenes.Go(b.scene.run) // only now, or it would find a side empty
	l.server.config.Log.Info().Uint32("battle", uint32(id)).Str("location", location).Str("scene", b.scene.sceneID).
		Uint32("attacker", uint32(attacker.id)).Uint32("defender", uint32(defender.id)).Msg("battle opened")
}

func (l *lobby) seat(p *player, request wire.Request, id wire.BattleID, side wire.Side) {
	b := l.battles[id]
	l.lastSerial++
	p.seat, p.seatedBy, p.side, b.players[p.id] = seatID{id, p.id, l.lastSerial}, request, side, p
	l.endChallengesOf(p, wire.ReasonBusy, "one of you has gone into another battle")
	b.scene.orders.post(seatOrder{p.seat, p.name, side})
	p.outcome = nil
	l.issueTicket(p)
}

func (l *lobby) ticketOf(p *player) wire.Ticket {
	return wire.Ticket{Request: p.seatedBy, Battle: p.seat.Battle, Scene: l.battles[p.seat.Battle].scene.sceneID, Side: p.side}
}

func (l *lobby) issueTicket(p *player) {
	ticket := l.ticketOf(p)
	ticket.Token = l.tickets.issue(p.seat, time.Now())
	l.tell(p, &ticket)
}

func (l *lobby) rejoin(p *player, m *wire.Rejoin) {
	switch {
	case p.outcome != nil && p.outcome.Ticket.Battle == m.Battle:
		p.outcome.Ticket.Request = m.Request
		l.tell(p, p.outcome)
	case p.seat.Battle != 0 && p.seat.Battle == m.Battle:
		p.seatedBy = m.Request
		l.issueTicket(p)
	default:
		l.reply(p, m.Request, wire.ReasonUnseated, "you are no longer in that battle")
	}
}

func (l *lobby) orderScene(p *player, o order) {
	if b := l.battles[p.seat.Battle]; b != nil {
		b.scene.orders.post(o)
	}
}

// unseat takes a player out of its battle, if it is in one.
func (l *lobby) unseat(p *player, how wire.Presence) {
	if b := l.battles[p.seat.Battle]; b != nil {
		b.scene.orders.post(unseatOrder{p.seat, how})
		l.vacate(p)
	}
}

func (l *lobby) vacate(p *player) {
	delete(l.battles[p.seat.Battle].players, p.id)
	p.seat, p.side = seatID{}, wire.NoSide
}

func (l *lobby) readNotices() {
	for _, n := range l.notices.take() {
		if p := l.players[n.seat.Client]; p != nil && p.seat == n.seat {
			l.vacate(p)
		} else if b := l.battles[n.seat.Battle]; b != nil && n.seat.Client == 0 {
			for _, p := range b.players {
				if n.result != nil {
					p.outcome = &wire.Outcome{Ticket: l.ticketOf(p), Result: *n.result}
					// Its grace runs from now at the least, since the scene may have heard from it until now.
					p.forgetAt = time.Now().Add(l.server.config.Grace)
				}
				l.vacate(p)
			}
			delete(l.battles, n.seat.Battle)
		}
	}
}
