package server

import (
	"errors"
	"time"

	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/campaign"
)

// notice is a scene's word that a seat is vacant. With no Client in it, the scene is over.
type notice struct {
	seat   seatID
	result *wire.Result
}

var errNotForLobby = errors.New("not a request to the lobby")

// settlement is the outcome of a campaign's commit.
type settlement struct {
	id  campaign.CommitID
	err error
}

// isConfirmation reports whether a message says that a game has had a receipt or a result. A lobby that is stopping waits for those.
func (l *lobby) isConfirmation(p *session, message wire.Message) bool {
	switch message.(type) {
	case *wire.Seen:
		return true
	case *wire.Leave:
		return l.campaign.SeatOf(p.id).Battle == 0
	}
	return false
}

func (l *lobby) handle(p *session, message wire.Message) {
	if message == nil || l.stopping && !l.isConfirmation(p, message) {
		return
	}
	finished := l.guard(func() {
		if !l.campaign.Handle(time.Now(), p.id, message) {
			l.stats.drop("unexpected_message", p.id, errNotForLobby)
		}
	})
	l.carryOut()
	if request := wire.RequestOf(message); !finished && request != 0 {
		l.tell(p.id, &wire.Reply{Request: request, Reason: wire.ReasonServerError, Detail: serverErrorDetail})
	}
}

// carryOut follows each call into the campaign. Settling may call it again, so it goes on until nothing is left.
func (l *lobby) carryOut() {
	for effects := l.campaign.TakeEffects(); ; {
		for _, effect := range effects {
			l.guard(func() { l.carryOutOne(effect) })
		}
		l.placement.settle()
		if effects = l.campaign.TakeEffects(); len(effects) == 0 {
			return
		}
	}
}

func (l *lobby) carryOutOne(effect campaign.Effect) {
	switch e := effect.(type) {
	case campaign.Tell:
		l.tell(e.To, e.Message)
	case campaign.Invite:
		l.scenes[e.Seat.Battle].invite(e)
	case campaign.Wake:
		l.rouse(e.Player)
	case campaign.Record:
		l.server.storage.writer.Keep(store.Record(e))
	case campaign.Commit:
		l.commit(e)
	case campaign.OpenScene:
		l.openScene(e)
	case campaign.Seat:
		l.order(e.ID.Battle, e)
	case campaign.Unseat:
		l.order(e.ID.Battle, e)
	case campaign.CloseScene:
		l.order(e.ID, stopOrder{emptiedGoodbye})
	}
}

func (l *lobby) commit(c campaign.Commit) {
	var records []store.Record
	for _, record := range c.Records {
		records = append(records, store.Record(record))
	}
	l.server.storage.writer.Commit(records, func(err error) { l.settlements.post(settlement{c.ID, err}) })
}

func (l *lobby) readSettlements() {
	for _, s := range l.settlements.take() {
		var failure *campaign.Failure
		if s.err != nil {
			failure = &campaign.Failure{Cause: store.Cause(s.err), InDoubt: errors.Is(s.err, store.ErrInDoubt)}
		}
		l.guard(func() { l.campaign.Settle(time.Now(), s.id, failure) })
		l.carryOut()
	}
}

func (l *lobby) order(to wire.BattleID, o order) bool {
	s := l.scenes[to]
	return s != nil && s.order(o)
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
		l.guard(func() {
			if n.seat.Client != 0 {
				l.campaign.Vacate(time.Now(), n.seat)
			} else {
				l.endScene(n.seat.Battle, n.result)
			}
		})
		l.carryOut()
	}
}
