package server

import (
	"errors"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

// messenger moves wire messages over connections, for one goroutine.
type messenger struct {
	codec wire.Codec
	stats *recorder
}

func (m *messenger) send(conn *netcode.Conn, on netcode.Stream, message wire.Message) {
	data, err := m.codec.Encode(message)
	if err != nil {
		m.stats.drop("unsendable_message", 0, err)
		return
	}
	conn.Send(on, data)
}

// decode counts what it cannot use, and returns nil for it. A request that breaks a limit of the format gets a refusal.
func (m *messenger) decode(data []byte, from wire.ClientID) (message wire.Message, refusal *wire.Reply) {
	message, err := m.codec.Decode(data)
	if errors.Is(err, wire.ErrUnknownType) {
		m.stats.drop("unknown_message", from, err)
	} else if err != nil {
		m.stats.drop("malformed_message", from, err)
		if broken, ok := errors.AsType[*wire.RequestError](err); ok {
			detail := broken.Error()
			refusal = &wire.Reply{Request: broken.Request, Reason: wire.ReasonMalformed, Detail: detail[:min(len(detail), wire.MaxTextBytes)]}
		}
	}
	return message, refusal
}

var errNotUnreliable = errors.New("only a mod message may be sent unreliably")

func (m *messenger) readUnreliable(conn *netcode.Conn, from wire.ClientID, handle func(*wire.ModMessage)) {
	for data, ok := conn.NextMessage(netcode.Unreliable); ok; data, ok = conn.NextMessage(netcode.Unreliable) {
		decoded, _ := m.decode(data, from)
		switch message := decoded.(type) {
		case nil:
		case *wire.ModMessage:
			message.Unreliable = true
			handle(message)
		default:
			m.stats.drop("unexpected_message", from, errNotUnreliable)
		}
	}
}

func (m *messenger) close(conn *netcode.Conn, goodbye wire.Goodbye) {
	data, _ := m.codec.Encode(&goodbye) // failing that, the goodbye goes without its reason
	conn.Close(data)
}

var (
	shutdownGoodbye = wire.Goodbye{Reason: wire.ReasonShutdown, Detail: "the server is stopping"}
	// restartGoodbye has clients try again, since their battles go on.
	restartGoodbye   = wire.Goodbye{Reason: wire.ReasonInterrupted, Detail: "the lobby is stopping; battles go on"}
	badTicketGoodbye = wire.Goodbye{Reason: wire.ReasonBadTicket, Detail: "the battle is over, or the ticket has expired; join again"}
	emptiedGoodbye   = wire.Goodbye{Reason: wire.ReasonEmptied, Detail: "the last visitor has left"}
	replacedGoodbye  = wire.Goodbye{Reason: wire.ReasonReplaced, Detail: "the player has connected again from elsewhere"}
)

// departure tells a controlled disconnect from an uncontrolled one.
func departure(err error) wire.Presence {
	if goodbye := (*netcode.GoodbyeError)(nil); errors.As(err, &goodbye) || errors.Is(err, netcode.ErrClosed) {
		return wire.Left
	}
	return wire.Dropped
}
