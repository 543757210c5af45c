package server

import (
	"context"
	"crypto/hmac"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/internal/adapters"
	"github.com/battlesync/battlesync/internal/datadir"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Admission says who can join a server.
type Admission string

// The kinds of admission.
const (
	// ByKey admits players from this machine, its local networks and its VPNs, and anybody who has the whole join string.
	ByKey Admission = "key"
	// ByPassword admits whoever has the password, from anywhere.
	ByPassword Admission = "password"
	// Open admits anybody.
	Open Admission = "open"
)

func (c *Config) admission() Admission {
	switch {
	case c.Password != "":
		return ByPassword
	case c.Open:
		return Open
	}
	return ByKey
}

// door decides who may say hello to the lobby.
type door struct {
	admission Admission
	password  netcode.Password
	dataDir   string
	inProcess bool

	key atomic.Pointer[netcode.AdmissionKey]
	// renewing keeps the key and its file alike. The lobby never waits for it.
	renewing sync.Mutex

	// These belong to the lobby's goroutine.
	adapters   adapters.List
	adaptersAt time.Time
}

func newDoor(config *Config, server *netcode.Key, socket netcode.Socket) (d *door, err error) {
	d = &door{admission: config.admission(), dataDir: config.DataDir, inProcess: netcode.IsInProcess(socket)}
	key := netcode.NewAdmissionKey()
	if d.dataDir != "" {
		key, err = datadir.AdmissionKey(d.dataDir)
	}
	d.key.Store(&key)
	if err == nil && d.admission == ByPassword {
		d.password, err = netcode.StretchPassword(config.Password, server.Public())
	}
	return d, err
}

// check returns a refusal, or nil. A player who has a session needs no key, so a renewal throws nobody out.
func (d *door) check(conn *netcode.Conn, hello *wire.Hello, hasSession bool) *wire.Goodbye {
	switch {
	case d.admission == ByPassword && len(hello.PasswordProof) == 0:
		return &wire.Goodbye{Reason: wire.ReasonWrongPassword, Detail: "the server needs a password; ask the host for it"}
	case d.admission == ByPassword && !hmac.Equal(hello.PasswordProof, d.password.Proof(conn)):
		return &wire.Goodbye{Reason: wire.ReasonWrongPassword, Detail: "the password is wrong; ask the host for it"}
	case d.admission != ByKey, hasSession, hmac.Equal(hello.KeyProof, d.key.Load().Proof(conn)), d.isLocal(conn.Peer().Addr()):
		return nil
	case len(hello.KeyProof) == 0:
		return &wire.Goodbye{Reason: wire.ReasonNotInvited, Detail: "from outside its own network, this server needs its key; ask the host for the whole join string, with all that follows the #"}
	}
	return &wire.Goodbye{Reason: wire.ReasonNotInvited, Detail: "the key in your join string is wrong, or the host has renewed it; ask the host for the present join string"}
}

func (d *door) isLocal(peer netip.Addr) bool {
	if d.inProcess || adapters.IsPrivate(peer) {
		return true
	}
	if time.Since(d.adaptersAt) >= adaptersLifetime {
		d.adapters, d.adaptersAt = adapters.Up(), time.Now()
	}
	return d.adapters.IsLocal(peer)
}

func (d *door) renewKey() (err error) {
	d.renewing.Lock()
	defer d.renewing.Unlock()
	key := netcode.NewAdmissionKey()
	if d.dataDir != "" {
		key, err = datadir.RenewAdmissionKey(d.dataDir)
	}
	if err == nil {
		d.key.Store(&key)
	}
	return err
}

// followKeyFile takes up a key that "battlesync renew-key" has written, until ctx ends. It takes none from
// a copy that has replaced the directory, since that may hold a key which the host has revoked.
func (d *door) followKeyFile(ctx context.Context, lock *datadir.Lock, log zerolog.Logger) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(keyFileInterval):
		}
		d.renewing.Lock()
		key, err := datadir.ReadAdmissionKey(d.dataDir)
		if err == nil && key != *d.key.Load() && lock.IsHeld() {
			d.key.Store(&key)
			log.Info().Msg("admission key renewed")
		}
		d.renewing.Unlock()
	}
}

func (d *door) writeKeysBack(lock *datadir.Lock, server *netcode.Key) error {
	d.renewing.Lock()
	defer d.renewing.Unlock()
	if err := lock.Renew(); err != nil {
		return err
	}
	return datadir.WriteKeysBack(d.dataDir, server, *d.key.Load())
}

// Admission returns who can join.
func (s *Server) Admission() Admission { return s.config.admission() }

// JoinString returns what a player needs to join at a "host:port". With ByKey it has the admission key, so keep it out of logs.
func (s *Server) JoinString(address string) string {
	join := address + "#" + s.Fingerprint()
	if s.door != nil && s.door.admission == ByKey {
		join += "-" + string(*s.door.key.Load())
	}
	return join
}
