package netcode

import (
	"crypto/rand"
	"time"

	"github.com/battlesync/battlesync/netcode/internal/ack"
	"github.com/battlesync/battlesync/netcode/internal/envelope"
	"github.com/battlesync/battlesync/netcode/internal/udp"
)

const (
	pathTokenBytes = 8
	pathResend     = 100 * time.Millisecond
)

// pathCheck moves a connection to a new address, at either end, once the client has
// answered a challenge there. A copied packet with a false source moves nothing.
type pathCheck struct {
	candidate    udp.Peer
	token        [pathTokenBytes]byte
	challengedAt time.Time
	owedResponse []byte
}

func (c *Conn) challengePath(a *arrival) {
	const challengeBytes = envelope.SealedHeaderBytes + envelope.FrameHeaderBytes + pathTokenBytes + envelope.TagBytes
	p := &c.path
	if a.size < challengeBytes || a.at.Sub(p.challengedAt) < pathResend {
		return
	}
	if p.candidate != a.from {
		p.candidate = a.from
		_, _ = rand.Read(p.token[:]) // never fails
	}
	p.challengedAt = a.at
	packet := envelope.AppendFrame(c.sealedHeader(), envelope.FramePathChallenge, p.token[:])
	c.endpoint.writer.Write(c.sealPacket(packet, ack.Packet[contents]{At: a.at}), a.from)
}

func (c *Conn) receivePathFrame(kind byte, token []byte, from udp.Peer) bool {
	p := &c.path
	switch {
	case len(token) != pathTokenBytes:
		return false
	case kind == envelope.FramePathChallenge:
		p.owedResponse = append(p.owedResponse[:0], token...)
	case from == p.candidate && [pathTokenBytes]byte(token) == p.token:
		c.moveTo(from)
		p.candidate = udp.Peer{}
		c.inbox.expect(from)
	}
	return true
}

// moveTo changes the peer. A new port at the same address is a router's doing, and leaves the path as it was.
func (c *Conn) moveTo(peer udp.Peer) {
	if peer.Address().Addr() != c.peer.Address().Addr() || peer.Way() != c.peer.Way() {
		c.clock.ChangePath()
	}
	c.peer = peer
}

// follower keeps a client's connection on the way that its route has chosen.
type follower struct {
	route *Route // nil if there is only one way
	// unansweredSince is when the first packet went out that no ack has followed.
	unansweredSince time.Time
	hasMoved        bool
}

func (c *Conn) followRoute(now time.Time) {
	f := &c.follower
	if f.route == nil {
		return
	}
	if way := f.route.present.Load(); way != nil && way.peer != c.peer {
		c.moveTo(way.peer)
		f.unansweredSince, f.hasMoved = time.Time{}, true
	}
	if !f.unansweredSince.IsZero() && now.Sub(f.unansweredSince) > doubtAfter+2*c.RTT() {
		f.route.doubt(now)
	}
}
