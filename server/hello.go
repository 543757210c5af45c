package server

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

// greet answers a connection's first message, and reports whether a scene has taken the connection.
func (l *lobby) greet(g *guest, data []byte) (handedOver bool) {
	g.greeted = true
	refuse := func(reason wire.Reason, detail string) {
		l.stats.refusal(reason).Stringer("address", g.conn.Peer()).Msg("connection refused")
		l.close(g.conn, wire.Goodbye{Reason: reason, Detail: detail})
	}
	hello, isHello := l.decode(data, 0).(*wire.Hello)
	switch password := l.server.password; {
	case l.stopping:
	case !isHello:
		refuse(wire.ReasonMalformed, "the first message must be a well-formed hello")
	case hello.Version < wire.OldestVersion || hello.OldestVersion > wire.Version:
		refuse(wire.ReasonWrongVersion, fmt.Sprintf("the server speaks protocol versions %d to %d, and the client %d to %d; update whichever is older",
			wire.OldestVersion, wire.Version, hello.OldestVersion, hello.Version))
	case len(hello.Ticket) > 0:
		if handedOver = l.handOver(g.conn, hello.Ticket); !handedOver {
			refuse(wire.ReasonBadTicket, "the battle is over, or the ticket has expired; join again")
		}
	case password != nil && len(hello.PasswordProof) == 0:
		refuse(wire.ReasonWrongPassword, "the server needs a password; ask the host for it")
	case password != nil && !hmac.Equal(hello.PasswordProof, password.Proof(g.conn)):
		refuse(wire.ReasonWrongPassword, "the password is wrong; ask the host for it")
	case l.sessions[sha256.Sum256(hello.Session)] != nil:
		l.welcome(g, hello, l.sessions[sha256.Sum256(hello.Session)])
	case len(l.players) >= l.server.config.MaxPlayers:
		refuse(wire.ReasonServerFull, fmt.Sprintf("the server is full, with %d players; try again when somebody has left", len(l.players)))
	default:
		l.welcome(g, hello, nil)
	}
	return handedOver
}

// handOver gives a connection to the scene that its ticket names. The lobby may not touch it afterwards.
func (l *lobby) handOver(conn *netcode.Conn, ticket []byte) bool {
	seat, valid := l.tickets.verify(ticket, time.Now())
	if p := l.players[seat.Client]; !valid || p == nil || p.seat != seat || !p.links.Allow() {
		return false
	}
	conn.Notify(nil)
	return l.battles[seat.Battle].scene.orders.post(connectOrder{seat, conn})
}
