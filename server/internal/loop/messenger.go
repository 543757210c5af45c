package loop

import (
	"errors"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/stats"
)

// Messenger moves wire messages over connections, for one goroutine.
type Messenger struct {
	codec wire.Codec
	Stats *stats.Recorder
}

func (m *Messenger) Send(conn *netcode.Conn, on netcode.Stream, message wire.Message) {
	if data := m.Encode(message); data != nil {
		conn.Send(on, data)
	}
}

// Encode counts what it cannot encode, and returns nil for it. The bytes are valid until the next call.
func (m *Messenger) Encode(message wire.Message) []byte {
	data, err := m.codec.Encode(message)
	if err != nil {
		m.Stats.CountDrop("unsendable_message", 0, err)
		return nil
	}
	return data
}

// Decode counts what it cannot use, and returns nil for it. A request that breaks a limit of the format gets a refusal.
func (m *Messenger) Decode(data []byte, from wire.ClientID) (message wire.Message, refusal *wire.Reply) {
	message, err := m.codec.Decode(data)
	if errors.Is(err, wire.ErrUnknownType) {
		m.Stats.CountDrop("unknown_message", from, err)
	} else if err != nil {
		m.Stats.CountDrop("malformed_message", from, err)
		if broken, ok := errors.AsType[*wire.RequestError](err); ok {
			detail := broken.Error()
			refusal = &wire.Reply{Request: broken.Request, Reason: wire.ReasonMalformed, Detail: detail[:min(len(detail), wire.MaxTextBytes)]}
		}
	}
	return message, refusal
}

// LogFault follows a connection's Receive.
func (m *Messenger) LogFault(conn *netcode.Conn, from wire.ClientID) {
	if err := conn.TakeFault(); err != nil {
		m.Stats.CountDrop("fragmented_message", from, err)
	}
}

var errNotUnreliable = errors.New("only a mod message may be sent unreliably")

func (m *Messenger) ReadUnreliable(conn *netcode.Conn, from wire.ClientID, handle func(*wire.ModMessage)) {
	for data, ok := conn.NextMessage(netcode.Unreliable); ok; data, ok = conn.NextMessage(netcode.Unreliable) {
		decoded, _ := m.Decode(data, from)
		switch message := decoded.(type) {
		case nil:
		case *wire.ModMessage:
			message.Unreliable = true
			handle(message)
		default:
			m.Stats.CountDrop("unexpected_message", from, errNotUnreliable)
		}
	}
}

func (m *Messenger) Close(conn *netcode.Conn, goodbye wire.Goodbye) {
	data, _ := m.codec.Encode(&goodbye) // failing that, the goodbye goes without its reason
	conn.Close(data)
}

// Departure tells a controlled disconnect from an uncontrolled one.
func Departure(err error) wire.Presence {
	if goodbye := (*netcode.GoodbyeError)(nil); errors.As(err, &goodbye) || errors.Is(err, netcode.ErrClosed) {
		return wire.Left
	}
	return wire.Dropped
}
