package admission

import (
	"fmt"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/loop"
)

// ReadHello makes the checks that every server begins with.
func ReadHello(m *loop.Messenger, data []byte) (hello *wire.Hello, refusal *wire.Goodbye) {
	message, _ := m.Decode(data, 0)
	hello, _ = message.(*wire.Hello)
	switch {
	case hello == nil:
		return nil, &wire.Goodbye{Reason: wire.ReasonMalformed, Detail: "the first message must be a well-formed hello"}
	case hello.Version < wire.OldestVersion:
		return nil, &wire.Goodbye{Reason: wire.ReasonWrongVersion, Detail: fmt.Sprintf(
			"the server speaks protocol version %d, and this game only %d; update the mod, or rebuild it against the new battlesync library", wire.Version, hello.Version)}
	case hello.OldestVersion > wire.Version:
		return nil, &wire.Goodbye{Reason: wire.ReasonWrongVersion, Detail: fmt.Sprintf(
			"the server speaks protocol version %d, and this game needs %d; ask the admin to update the server", wire.Version, hello.OldestVersion)}
	}
	return hello, nil
}

// Refuse answers a hello with a goodbye.
func Refuse(m *loop.Messenger, conn *netcode.Conn, goodbye wire.Goodbye) {
	m.Stats.RefusedHello(goodbye.Reason, conn.Peer().Address())
	m.Close(conn, goodbye)
}
