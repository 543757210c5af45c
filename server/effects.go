package server

import (
	"errors"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/campaign"
	"github.com/battlesync/battlesync/server/store"
)

// notice is a scene's word that a seat is vacant. With no Client in it, the scene is over.
type notice struct {
	seat   seatID
	result *wire.Result
}

var errNotForLobby = errors.New("not a request to the lobby")

func (l *lobby) handle(p *session, message wire.Message) {
	if message == nil || l.stopping {
		return
	}
	if !l.campaign.Handle(time.Now(), p.id, message) {
		l.stats.drop("unexpected_message", p.id, errNotForLobby)
	}
	l.carryOut()
}

// carryOut follows each call into the campaign.
func (l *lobby) carryOut() {
	var opened []*scene
	for _, effect := range l.campaign.TakeEffects() {
		switch e := effect.(type) {
		case campaign.Tell:
			l.tell(e.To, e.Message)
		case campaign.Invite:
			e.Ticket.Token = l.tickets.issue(e.Seat, time.Now())
			l.tell(e.Seat.Client, &e.Ticket)
		case campaign.Wake:
			l.rouse(e.Player)
		case campaign.Record:
			l.server.storage.records.Keep(store.Record(e))
		case campaign.OpenScene:
			l.scenes[e.ID] = newScene(l.server, e, l.mode, l.notices)
			opened = append(opened, l.scenes[e.ID])
		case campaign.Seat:
			l.order(e.ID.Battle, e)
		case campaign.Unseat:
			l.order(e.ID.Battle, e)
		case campaign.CloseScene:
			l.order(e.ID, stopOrder{emptiedGoodbye})
		}
	}
	for _, s := range opened { // only now, or it would find a side empty
		l.server.scenes.Go(s.run)
	}
}

func (l *lobby) order(to wire.BattleID, o order) bool {
	s := l.scenes[to]
	return s != nil && s.orders.post(o)
}

// rouse has a player's connection served next, and returns it: nil if there is none.
func (l *lobby) rouse(id wire.ClientID) *netcode.Conn {
	p := l.sessions[id]
	if p == nil || p.guest == nil {
		return nil
	}
	l.guests.move(p.guest, 0)
	return p.guest.conn
}

func (l *lobby) tell(id wire.ClientID, message wire.Message) {
	if conn := l.rouse(id); conn != nil {
		l.send(conn, netcode.Events, message)
	}
}

// topUp gives a player's link what waits for it in the campaign, and reports whether more does.
// Mod messages take the bulk stream, where they hold up no answer.
func (l *lobby) topUp(id wire.ClientID, conn *netcode.Conn) (more bool) {
	for conn.Backlog(netcode.Events) < lobbyLookaheadBytes {
		news := l.campaign.NextNews(id)
		if news == nil {
			break
		}
		l.send(conn, netcode.Events, news)
	}
	box := l.campaign.Box(id)
	for ; box.Peek() != nil && conn.Backlog(netcode.Bulk) < lobbyLookaheadBytes; box.Pop() {
		l.send(conn, netcode.Bulk, &box.Peek().Message)
	}
	for _, letter := range box.TakeUnreliable() {
		l.send(conn, netcode.Unreliable, &letter.Message)
	}
	return box.Peek() != nil || conn.Backlog(netcode.Events) >= lobbyLookaheadBytes
}

func (l *lobby) readNotices() {
	for _, n := range l.notices.take() {
		now := time.Now()
		if n.seat.Client != 0 {
			l.campaign.Vacate(now, n.seat)
		} else {
			delete(l.scenes, n.seat.Battle)
			for _, id := range l.campaign.SceneEnded(now, n.seat.Battle, n.result) {
				// Its grace runs from now at the least, since the scene may have heard from it until now.
				l.sessions[id].forgetAt = now.Add(l.server.config.Grace)
			}
		}
		l.carryOut()
	}
}
