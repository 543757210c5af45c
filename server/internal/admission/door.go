// Package admission decides who gets in: to the server by its version, key, password, bans and memory, and to a scene by a ticket.
package admission

import (
	"crypto/hmac"
	"net/netip"
	"time"

	"github.com/battlesync/battlesync/internal/adapters"
	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Policy says who can join a server.
type Policy string

// The server package describes them.
const ByKey, ByPassword, Open Policy = "key", "password", "open"

// adaptersLifetime is how long the list of this machine's network adapters is used before it is read again.
const adaptersLifetime = 10 * time.Second

// Door decides who may say hello to the lobby. It belongs to the lobby's goroutine.
type Door struct {
	Policy   Policy
	Password keys.Password
	// Key returns the present admission key.
	Key func() keys.AdmissionKey
	// InProcess is set on a simulated network, where everybody is local.
	InProcess bool

	adapters   adapters.List
	adaptersAt time.Time
}

// Check returns a refusal, or nil. A player who has a session needs no key or password, so a change of either throws nobody out.
func (d *Door) Check(conn *netcode.Conn, hello *wire.Hello, hasSession bool) *wire.Goodbye {
	switch {
	case hasSession:
		return nil
	case d.Policy == ByPassword && len(hello.PasswordProof) == 0:
		return &wire.Goodbye{Reason: wire.ReasonWrongPassword, Detail: "the server needs a password; ask the admin for it"}
	case d.Policy == ByPassword && !hmac.Equal(hello.PasswordProof, d.Password.Proof(conn.HandshakeHash())):
		return &wire.Goodbye{Reason: wire.ReasonWrongPassword, Detail: "the password is wrong; ask the admin for it"}
	case d.Policy != ByKey, hmac.Equal(hello.KeyProof, d.Key().Proof(conn.HandshakeHash())), conn.Peer().Way() == netcode.Direct && d.isLocal(conn.Peer().Address().Addr()):
		return nil
	case len(hello.KeyProof) == 0:
		return &wire.Goodbye{Reason: wire.ReasonNotInvited, Detail: "from outside its own network, this server needs its key; ask the admin for the whole join string, with all that follows the #"}
	}
	return &wire.Goodbye{Reason: wire.ReasonNotInvited, Detail: "the key in your join string is wrong, or the admin has renewed it; ask the admin for the present join string"}
}

func (d *Door) isLocal(peer netip.Addr) bool {
	if d.InProcess || adapters.IsPrivate(peer) {
		return true
	}
	if time.Since(d.adaptersAt) >= adaptersLifetime {
		d.adapters, d.adaptersAt = adapters.Up(), time.Now()
	}
	return d.adapters.IsLocal(peer)
}
