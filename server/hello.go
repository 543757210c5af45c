package server

import (
	"fmt"
	"net/netip"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

// readHello makes the checks that every server begins with.
func (m *messenger) readHello(data []byte) (hello *wire.Hello, refusal *wire.Goodbye) {
	message, _ := m.decode(data, 0)
	switch hello, _ = message.(*wire.Hello); {
	case hello == nil:
		return nil, &wire.Goodbye{Reason: wire.ReasonMalformed, Detail: "the first message must be a well-formed hello"}
	case hello.Version < wire.OldestVersion:
		return nil, &wire.Goodbye{Reason: wire.ReasonWrongVersion, Detail: fmt.Sprintf(
			"the server speaks protocol version %d, and this game only %d; update the mod, or rebuild it against the new battlesync library", wire.Version, hello.Version)}
	case hello.OldestVersion > wire.Version:
		return nil, &wire.Goodbye{Reason: wire.ReasonWrongVersion, Detail: fmt.Sprintf(
			"the server speaks protocol version %d, and this game needs %d; ask the host to update the server", wire.Version, hello.OldestVersion)}
	}
	return hello, nil
}

func (m *messenger) refuse(conn *netcode.Conn, goodbye wire.Goodbye) {
	m.stats.refusedHello(goodbye.Reason, conn.Peer())
	m.close(conn, goodbye)
}

// greet answers a connection's first message, and reports whether a scene has taken the connection.
func (l *lobby) greet(g *guest, data []byte) (handedOver bool) {
	g.greeted = true
	refuse := func(reason wire.Reason, detail string) {
		l.refuse(g.conn, wire.Goodbye{Reason: reason, Detail: detail})
	}
	hello, goodbye := l.readHello(data)
	if goodbye == nil && len(hello.Ticket) == 0 {
		goodbye = l.server.door.check(g.conn, hello, l.recognise(hello) != nil)
	}
	var refusal *wire.Reply
	switch {
	case l.stopping:
	case goodbye != nil:
		l.refuse(g.conn, *goodbye)
	case len(hello.Ticket) > 0:
		if handedOver = l.handOver(g.conn, hello); !handedOver {
			l.refuse(g.conn, badTicketGoodbye)
		}
	case l.recognise(hello) != nil: // also if somebody at its address has been banned since it came
		refusal = l.readmit(g, hello, l.recognise(hello))
	case l.banOf(hello, g) != nil:
		l.refuse(g.conn, l.banOf(hello, g).goodbye())
	case len(l.sessions) >= l.server.config.MaxPlayers:
		refuse(wire.ReasonServerFull, fmt.Sprintf("the server is full, with %d players; try again when somebody has left", len(l.sessions)))
	case l.server.memory.tight.Load():
		l.refuse(g.conn, memoryGoodbye)
	case l.crowded(g.conn.Peer().Addr()):
		refuse(wire.ReasonServerFull, fmt.Sprintf("the server takes %d players from one address, and has them", l.server.config.MaxPlayersPerAddress))
	default:
		refusal = l.admit(g, hello)
	}
	if l.carryOut(); refusal != nil {
		refuse(refusal.Reason, refusal.Detail)
	}
	return handedOver
}

// crowded leaves out private addresses, behind which there may be a relay or a load test.
func (l *lobby) crowded(address netip.Addr) bool {
	limit := l.server.config.MaxPlayersPerAddress
	return limit > 0 && address.IsGlobalUnicast() && !address.IsPrivate() && l.fromHousehold[household(address)] >= limit
}

func (l *lobby) banOf(hello *wire.Hello, g *guest) *ban {
	return l.bans.find(playerIDOf(hello.Identity), g.conn.Peer().Addr())
}

// handOver gives a connection to the scene that its ticket names. The lobby may not touch it afterwards.
func (l *lobby) handOver(conn *netcode.Conn, hello *wire.Hello) bool {
	key := sceneOfTicket(hello.Ticket)
	seat, valid := l.server.ticketOffice(key).verify(hello.Ticket, time.Now())
	if listed := l.scenes[seat.Battle]; !valid || listed == nil || listed.Key != key || l.campaign.SeatOf(seat.Client) != seat || !l.sessions[seat.Client].links.Allow() {
		return false
	}
	conn.Notify(nil)
	return l.order(seat.Battle, connectOrder{seat, conn, hello})
}
