package lobby

import (
	"fmt"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/admission"
)

// greet answers a connection's first message, and reports whether a scene has taken the connection.
func (l *Lobby) greet(g *guest, data []byte) (handedOver bool) {
	g.greeted = true
	refuse := func(reason wire.Reason, detail string) {
		admission.Refuse(&l.Messenger, g.conn, wire.Goodbye{Reason: reason, Detail: detail})
	}
	hello, goodbye := admission.ReadHello(&l.Messenger, data)
	if goodbye == nil && len(hello.Ticket) == 0 {
		goodbye = l.Door.Check(g.conn, hello, l.recognise(hello) != nil)
	}
	var refusal *wire.Reply
	switch {
	case l.stopping:
	case goodbye != nil:
		admission.Refuse(&l.Messenger, g.conn, *goodbye)
	case len(hello.Ticket) > 0:
		handedOver = l.handOver(g.conn, hello)
		if !handedOver {
			admission.Refuse(&l.Messenger, g.conn, admission.BadTicket)
		}
	case l.recognise(hello) != nil: // also if somebody at its address has been banned since it came
		refusal = l.readmit(g, hello, l.recognise(hello))
	case l.banOf(hello, g) != nil:
		admission.Refuse(&l.Messenger, g.conn, l.banOf(hello, g).Goodbye())
	case len(l.sessions) >= l.MaxPlayers:
		refuse(wire.ReasonServerFull, fmt.Sprintf("the server is full, with %d players; try again when somebody has left", len(l.sessions)))
	case l.Runner.Memory.Tight.Load():
		admission.Refuse(&l.Messenger, g.conn, admission.ShortOfMemory)
	case l.crowded(g.conn.Peer()):
		refuse(wire.ReasonServerFull, fmt.Sprintf("the server takes %d players from one address, and has them", l.MaxPlayersPerAddress))
	default:
		refusal = l.admit(g, hello)
	}
	l.carryOut()
	if refusal != nil {
		refuse(refusal.Reason, refusal.Detail)
	}
	return handedOver
}

// crowded leaves out private addresses, behind which there may be a proxy or a load test.
func (l *Lobby) crowded(peer netcode.Peer) bool {
	limit, address := l.MaxPlayersPerAddress, peer.Address().Addr()
	isOutside := peer.Way() != netcode.Direct || address.IsGlobalUnicast() && !address.IsPrivate()
	return limit > 0 && isOutside && l.fromHousehold[admission.Household(address)] >= limit
}

func (l *Lobby) banOf(hello *wire.Hello, g *guest) *admission.Ban {
	return l.bans.Find(playerIDOf(hello.Identity), g.conn.Peer().Address().Addr())
}

// handOver gives a connection to the scene that its ticket names, if that runs here and admits it.
func (l *Lobby) handOver(conn *netcode.Conn, hello *wire.Hello) bool {
	listed := l.FindScene(admission.SceneOfTicket(hello.Ticket), 0)
	if listed == nil || listed.Local() == nil {
		return false
	}
	return listed.Local().Admit(conn, hello)
}
