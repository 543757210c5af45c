package netcode

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"errors"

	"golang.org/x/time/rate"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode/internal/envelope"
	"github.com/battlesync/battlesync/netcode/internal/udp"
)

// A server answers a sealed datagram of a connection that it does not know with a reset, so that after a restart no client
// waits for its timeout. A reset is its type, the connection's ID and a token, which only the server's key gives.

const (
	resetTokenBytes = 16
	// resetBytes are fewer than any sealed datagram has, so a spoofed one gains nothing.
	resetBytes = 1 + 4 + resetTokenBytes
	// resetsPerS bounds the upload that they can take.
	resetsPerS = 2000
)

// ErrReset means that the server no longer knows the connection, as after a restart.
var ErrReset = errors.New("the server has forgotten the link")

type resetter struct {
	secret    []byte
	allowance *rate.Limiter
}

func newResetter(key *keys.Key) *resetter {
	secret := sha256.Sum256(append([]byte("battlesync resets"), key.Secret()...))
	return &resetter{secret[:], rate.NewLimiter(resetsPerS, resetsPerS)}
}

func (r *resetter) token(id uint32) []byte {
	mac := hmac.New(sha256.New, r.secret)
	mac.Write(binary.LittleEndian.AppendUint32(nil, id))
	return mac.Sum(nil)[:resetTokenBytes]
}

func (e *Endpoint) answerStranger(id uint32, from udp.Peer) {
	if r := e.resetter; r != nil && r.allowance.Allow() {
		e.writer.Write(append(binary.LittleEndian.AppendUint32([]byte{envelope.TypeReset}, id), r.token(id)...), from)
	}
}

// ResetToken is for the server to tell its peer, in a message.
func (c *Conn) ResetToken() []byte { return c.endpoint.resetter.token(c.id) }

// ExpectReset lets a reset with that token end the connection.
func (c *Conn) ExpectReset(token []byte) { c.resetToken = token }

func (c *Conn) receiveReset(datagram []byte) {
	switch {
	case !hmac.Equal(datagram[resetBytes-resetTokenBytes:], c.resetToken):
		c.endpoint.drops.Count(envelope.DropForged)
	case c.goodbye != nil:
		c.fail(ErrClosed)
	default:
		c.fail(ErrReset)
	}
}
