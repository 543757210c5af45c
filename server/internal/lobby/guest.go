package lobby

import (
	"container/heap"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/campaignmap"
	"github.com/battlesync/battlesync/server/internal/stats"
)

const (
	// messagesPerPass bounds one client's share of the loop. The rest waits in KCP's window, which then holds the sender back.
	messagesPerPass = 64
	// The requests of a player with backlogBytes unsent wait until it has caught up.
	backlogBytes = 64 << 10
	// lookaheadBytes of news, and of mod messages, are handed to the transport ahead of need.
	lookaheadBytes = 16 << 10
)

// guest is a connection in the lobby. It has a player once its hello is accepted.
type guest struct {
	conn    *netcode.Conn
	player  *session
	greeted bool
	gauge   stats.Gauge
	viewer  *campaignmap.Viewer // nil unless it has opened the map
	// Nothing is sent while commits that concern it are under way, until heldUntil at the latest.
	commits   int
	heldUntil time.Time

	// due is in the time since the server started, which compares faster than a time.Time.
	due      time.Duration
	position int // in the schedule; -1 once it is gone
}

// client is 0 before the welcome.
func (g *guest) client() wire.ClientID {
	if g.player == nil {
		return 0
	}
	return g.player.id
}

func (l *Lobby) serve(g *guest) {
	l.receive(g)
	l.LogFault(g.conn, g.client())
	// A scene posts its notice before it tells the player, so a request that follows from the news finds it here.
	l.readNotices()
	read := 0
	for ; read < messagesPerPass && (g.conn.Backlog(netcode.Events) < backlogBytes || g.conn.Err() != nil); read++ {
		data, ok := g.conn.NextMessage(netcode.Events)
		if !ok {
			break
		}
		if g.player != nil {
			message, refusal := l.Decode(data, g.player.id)
			l.handle(g.player, message)
			if refusal != nil {
				l.Send(g.conn, netcode.Events, refusal)
			}
		} else if !g.greeted {
			handedOver := l.greet(g, data)
			if handedOver {
				heap.Remove(&l.guests, g.position)
				return
			}
		}
	}
	more, mapDue := false, time.Time{}
	if p := g.player; p != nil {
		l.ReadUnreliable(g.conn, p.id, func(m *wire.ModMessage) { l.handle(p, m) })
		read = max(read, l.readBlocks(p, g.conn))
		more, mapDue = l.topUp(p.id, g.conn), l.rankMap(g)
	}
	now := time.Now()
	if g.commits > 0 && now.Before(g.heldUntil) && g.conn.Err() == nil {
		l.guests.move(g, g.heldUntil.Sub(l.Runner.Started))
		return
	}
	g.conn.Flush(now)
	switch err := g.conn.Err(); {
	case err != nil && read < messagesPerPass: // what it sent before its goodbye still counts
		heap.Remove(&l.guests, g.position)
		if g.player != nil {
			l.disconnect(g.player, err)
		}
	case more && g.conn.Backlog(netcode.Events)+g.conn.Backlog(netcode.Bulk) == 0 || read == messagesPerPass:
		l.guests.move(g, now.Sub(l.Runner.Started)+time.Millisecond)
	default:
		due := g.conn.NextFlush(now)
		if !mapDue.IsZero() && mapDue.Before(due) {
			due = mapDue
		}
		l.guests.move(g, max(due.Sub(l.Runner.Started), now.Sub(l.Runner.Started), 1))
	}
}

// readBlocks reads the bulk stream, and returns how many messages it has read.
func (l *Lobby) readBlocks(p *session, conn *netcode.Conn) (read int) {
	for ; read < messagesPerPass; read++ {
		data, ok := conn.NextMessage(netcode.Bulk)
		if !ok {
			break
		}
		message, _ := l.Decode(data, p.id)
		if block, isBlock := message.(*wire.FileBlock); isBlock {
			l.handle(p, block)
		} else if message != nil {
			l.Stats.CountDrop("unexpected_message", p.id, errNotForLobby)
		}
	}
	return read
}

// serveGuarded hangs up on a guest whose own serving has failed, since that might fail again on every pass.
func (l *Lobby) serveGuarded(g *guest) {
	finished := l.guard(func() { l.serve(g) })
	if finished || g.position < 0 {
		return
	}
	heap.Remove(&l.guests, g.position)
	l.guard(func() {
		l.Close(g.conn, wire.Goodbye{Reason: wire.ReasonServerError, Detail: serverErrorDetail})
		g.conn.Abandon()
	})
	if p := g.player; p != nil && p.guest == g {
		l.guard(func() { l.detach(p, wire.ReasonInterrupted) })
	}
}

// rouse has a player's connection served next, and returns it: nil if there is none.
func (l *Lobby) rouse(id wire.ClientID) *netcode.Conn {
	p := l.sessions[id]
	if p == nil || p.guest == nil {
		return nil
	}
	l.guests.move(p.guest, 0)
	return p.guest.conn
}

func (l *Lobby) tell(id wire.ClientID, message wire.Message) {
	if conn := l.rouse(id); conn != nil {
		l.Send(conn, netcode.Events, message)
	}
}

// topUp gives a player's link what waits for it in the campaign, and reports whether more does.
// Mod messages and files take the bulk stream, where they hold up no answer.
func (l *Lobby) topUp(id wire.ClientID, conn *netcode.Conn) (more bool) {
	for conn.Backlog(netcode.Events) < lookaheadBytes {
		news := l.Campaign.NextNews(id)
		if news == nil {
			break
		}
		l.Send(conn, netcode.Events, news)
	}
	conn.SetTransfer(l.transferOf(id))
	inbox, bulkBytes := l.Campaign.Inbox(id), max(lookaheadBytes, conn.LookaheadBytes())
	for ; inbox.Peek() != nil && conn.Backlog(netcode.Bulk) < bulkBytes; inbox.Pop() {
		l.Send(conn, netcode.Bulk, &inbox.Peek().Message)
	}
	for conn.Backlog(netcode.Bulk) < bulkBytes {
		block := l.Campaign.NextBlock(id)
		if block == nil {
			break
		}
		l.Send(conn, netcode.Bulk, block)
		l.carryOut()
		more = conn.Backlog(netcode.Bulk) >= bulkBytes
	}
	for _, routed := range inbox.TakeUnreliable() {
		l.Send(conn, netcode.Unreliable, &routed.Message)
	}
	return more || inbox.Peek() != nil || conn.Backlog(netcode.Events) >= lookaheadBytes
}

func (l *Lobby) transferOf(id wire.ClientID) netcode.Transfer {
	switch {
	case !l.Campaign.IsTransferring(id):
		return netcode.NoTransfer
	case l.Campaign.SeatOf(id).Battle != 0:
		return netcode.YieldingTransfer
	}
	return netcode.FreeTransfer
}
