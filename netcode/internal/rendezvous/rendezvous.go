// Package rendezvous is the layout of the datagrams by which a server and its players meet at a relay. docs/relay.md describes them.
package rendezvous

import (
	"encoding/binary"
	"net/netip"
	"time"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode/internal/envelope"
)

const (
	Version = 1
	// RequestBytes are more than all that a relay sends for one request.
	RequestBytes = 96
	// A server registers again every RegisterEvery, and a relayed player calls again every CallEvery. A relay forgets either after Lifetime.
	RegisterEvery, CallEvery, Lifetime = 2 * time.Second, time.Second, 15 * time.Second
	// Purpose is that of the secret which a server's key shares with a relay's.
	Purpose = "battlesync relay"
)

type (
	// Nonce is a requester's random name. Replies bear it, which nobody off the path can forge.
	Nonce = [8]byte
	// Cookie proves an address to a relay.
	Cookie      [16]byte
	Proof       [16]byte
	Fingerprint = [keys.FingerprintBytes]byte
)

// Request is what a Call and a Registration begin with.
type Request struct {
	Nonce   Nonce
	Version byte
	Cookie  Cookie
}

// Call asks for a server.
type Call struct {
	Request
	Server Fingerprint
}

// Registration has a relay lead to a server.
type Registration struct {
	Request
	Key                  keys.PublicKey
	KeyProof, TokenProof Proof
}

// Challenge answers a request whose cookie is no good.
type Challenge struct {
	Nonce    Nonce
	Cookie   Cookie
	RelayKey keys.PublicKey
}

type Status byte

const (
	Granted Status = iota
	NoSuchServer
	Full
	WrongToken
	WrongVersion
)

// Answer answers any other. It has the next cookie, and the server's address as the relay sees it.
type Answer struct {
	Nonce  Nonce
	Cookie Cookie
	Status Status
	Server Address
}

// Introduction tells a server who is on a channel. It bears the nonce of the server's registration.
type Introduction struct {
	Nonce   Nonce
	Channel uint32
	Player  Address
}

// Address has an IPv4 address mapped to IPv6.
type Address struct {
	IP   [16]byte
	Port uint16
}

func AddressOf(a netip.AddrPort) Address { return Address{a.Addr().As16(), a.Port()} }

func (a Address) AddrPort() netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom16(a.IP).Unmap(), a.Port)
}

// Message is any of the layouts. Each goes after its type, and may be followed by more bytes.
type Message interface {
	Call | Registration | Challenge | Answer | Introduction
}

func typeOf[M Message](m *M) (kind byte, leastBytes int) {
	switch any(m).(type) {
	case *Call:
		return envelope.TypeCall, RequestBytes
	case *Registration:
		return envelope.TypeRegistration, RequestBytes
	case *Challenge:
		return envelope.TypeChallenge, 0
	case *Answer:
		return envelope.TypeAnswer, 0
	}
	return envelope.TypeIntroduction, 0
}

func Encode[M Message](m M) []byte {
	kind, leastBytes := typeOf(&m)
	datagram, _ := binary.Append(append(make([]byte, 0, RequestBytes), kind), binary.LittleEndian, &m) // all sizes are fixed
	return datagram[:max(len(datagram), leastBytes)]
}

func Decode[M Message](datagram []byte) (m M, ok bool) {
	kind, leastBytes := typeOf(&m)
	if len(datagram) < max(leastBytes, 1) || datagram[0] != kind {
		return m, false
	}
	_, err := binary.Decode(datagram[1:], binary.LittleEndian, &m)
	return m, err == nil
}

// Prove shows a secret for this registration's cookie and key, and so from one address only.
func (r *Registration) Prove(secret keys.Password) Proof {
	return Proof(secret.Proof(append(r.Cookie[:], r.Key[:]...)))
}
