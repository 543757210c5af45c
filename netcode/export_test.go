package netcode

import (
	"math"
	"net/netip"
	"reflect"
	"time"
	"unsafe"
)

const (
	TypeProbe, TypeInit, TypeSealed = typeProbe, typeInit, typeSealed
	MaxPieceBytes                   = maxPieceBytes
)

// NearlyWrap sets every counter of an idle pair just short of its wrap on the wire.
func NearlyWrap(a, b *Conn) {
	const start = math.MaxUint32 - 20
	for _, c := range []*Conn{a, b} {
		c.sent = sentPackets{first: start, next: start}
		c.seen, c.acks = replayWindow{next: start}, ackWriter{used: replayWindow{next: start}}
		for i := range c.streams {
			c.streams[i].open()
			s := &c.streams[i]
			s.nextNew = start
			for _, name := range []string{"snd_una", "snd_nxt", "rcv_nxt"} {
				*(*uint32)(unsafe.Pointer(reflect.ValueOf(s.kcp).Elem().FieldByName(name).UnsafeAddr())) = start
			}
		}
	}
}

// route takes a datagram as if from a socket that has one address.
func (e *Endpoint) route(datagram []byte, from netip.AddrPort, at time.Time) {
	e.dispatch(datagram, route{peer: from}, at)
}

// SendRaw seals any frames, as a hostile peer could.
func (c *Conn) SendRaw(frames []byte) {
	c.endpoint.write(c.sealPacket(append(c.sealedHeader(), frames...), sentPacket{}), c.route)
}
