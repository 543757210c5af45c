package server

import (
	"crypto/hmac"
	"fmt"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

// greet answers a connection's first message, and reports whether a scene has taken the connection.
func (l *lobby) greet(g *guest, data []byte) (handedOver bool) {
	g.greeted = true
	refuse := func(reason wire.Reason, detail string) {
		l.stats.refusedHello(reason, g.conn.Peer())
		l.close(g.conn, wire.Goodbye{Reason: reason, Detail: detail})
	}
	hello, isHello := l.decode(data, 0).(*wire.Hello)
	var refusal *wire.Reply
	switch password := l.server.password; {
	case l.stopping:
	case !isHello:
		refuse(wire.ReasonMalformed, "the first message must be a well-formed hello")
	case hello.Version < wire.OldestVersion || hello.OldestVersion > wire.Version:
		refuse(wire.ReasonWrongVersion, fmt.Sprintf("the server speaks protocol versions %d to %d, and the client %d to %d; update whichever is older",
			wire.OldestVersion, wire.Version, hello.OldestVersion, hello.Version))
	case len(hello.Ticket) > 0:
		if handedOver = l.handOver(g.conn, hello); !handedOver {
			refuse(wire.ReasonBadTicket, "the battle is over, or the ticket has expired; join again")
		}
	case password != nil && len(hello.PasswordProof) == 0:
		refuse(wire.ReasonWrongPassword, "the server needs a password; ask the host for it")
	case password != nil && !hmac.Equal(hello.PasswordProof, password.Proof(g.conn)):
		refuse(wire.ReasonWrongPassword, "the password is wrong; ask the host for it")
	case l.banOf(hello, g) != nil:
		refuse(wire.ReasonBanned, l.banOf(hello, g).goodbye().Detail)
	case l.recognise(hello) != nil:
		refusal = l.readmit(g, hello, l.recognise(hello))
	case len(l.sessions) >= l.server.config.MaxPlayers:
		refuse(wire.ReasonServerFull, fmt.Sprintf("the server is full, with %d players; try again when somebody has left", len(l.sessions)))
	default:
		refusal = l.admit(g, hello)
	}
	if l.carryOut(); refusal != nil {
		refuse(refusal.Reason, refusal.Detail)
	}
	return handedOver
}

// banOf spares players who were here before somebody at their address was banned.
func (l *lobby) banOf(hello *wire.Hello, g *guest) *ban {
	if l.recognise(hello) != nil {
		return nil
	}
	return l.server.bans.find(playerIDOf(hello.Identity), g.conn.Peer().Addr())
}

// handOver gives a connection to the scene that its ticket names. The lobby may not touch it afterwards.
func (l *lobby) handOver(conn *netcode.Conn, hello *wire.Hello) bool {
	seat, valid := l.tickets.verify(hello.Ticket, time.Now())
	if !valid || l.campaign.SeatOf(seat.Client) != seat || !l.sessions[seat.Client].links.Allow() {
		return false
	}
	conn.Notify(nil)
	return l.order(seat.Battle, connectOrder{seat, conn, hello})
}
