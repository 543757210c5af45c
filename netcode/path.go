package netcode

import (
	"crypto/rand"
	"time"
)

const (
	pathTokenBytes = 8
	pathResend     = 100 * time.Millisecond
)

// pathCheck moves a connection to a new address, at either end, once the client has
// answered a challenge there. A copied packet with a false source moves nothing.
type pathCheck struct {
	candidate    route
	token        [pathTokenBytes]byte
	challengedAt time.Time
	owedResponse []byte
}

func (c *Conn) challengePath(a *arrival) {
	const challengeBytes = sealedHeaderBytes + frameHeaderBytes + pathTokenBytes + tagBytes
	p := &c.path
	if a.size < challengeBytes || a.at.Sub(p.challengedAt) < pathResend {
		return
	}
	if p.candidate != a.from {
		p.candidate = a.from
		_, _ = rand.Read(p.token[:]) // never fails
	}
	p.challengedAt = a.at
	packet := appendFrame(c.sealedHeader(), framePathChallenge, p.token[:])
	c.endpoint.write(c.sealPacket(packet, sentPacket{at: a.at}), a.from)
}

func (c *Conn) receivePathFrame(kind byte, token []byte, from route) bool {
	p := &c.path
	switch {
	case len(token) != pathTokenBytes:
		return false
	case kind == framePathChallenge:
		p.owedResponse = append(p.owedResponse[:0], token...)
	case from == p.candidate && [pathTokenBytes]byte(token) == p.token:
		c.route, p.candidate = from, route{}
		c.inbox.expect(from)
	}
	return true
}
