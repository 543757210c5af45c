package netcode

import (
	"encoding/binary"
	"math"
	"net/netip"
	"reflect"
	"time"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/internal/ack"
	"github.com/battlesync/battlesync/netcode/internal/envelope"
	"github.com/battlesync/battlesync/netcode/internal/kcpstream"
	"github.com/battlesync/battlesync/netcode/internal/udp"
)

const (
	TypeProbe, TypeInit, TypeSealed = envelope.TypeProbe, envelope.TypeInit, envelope.TypeSealed
	MaxPieceBytes                   = kcpstream.MaxPieceBytes
)

// NearlyWrap sets every counter of an idle pair just short of its wrap on the wire.
func NearlyWrap(a, b *Conn) {
	const start = math.MaxUint32 - 20
	for _, c := range []*Conn{a, b} {
		c.numberFrom(start)
		c.seen, c.acks = envelope.ReplayWindow{Next: start}, ack.Writer{}
		testkit.Peek(&c.acks, "used").Set(reflect.ValueOf(c.seen))
		for i := range c.streams {
			s := &c.streams[i]
			s.Input(nil) // which opens it
			testkit.Peek(s, "nextNew").SetUint(start)
			for _, name := range []string{"snd_una", "snd_nxt", "rcv_nxt"} {
				testkit.Peek(s, "kcp", name).SetUint(start)
			}
		}
	}
}

func (c *Conn) numberFrom(number uint64) {
	c.sent.Next, c.sent.Awaited = number, 0
	testkit.Peek(&c.sent, "first").SetUint(number)
}

// route takes a datagram as if from a socket that has one address.
func (e *Endpoint) route(datagram []byte, from netip.AddrPort, at time.Time) {
	e.dispatch(datagram, udp.PeerAt(from), at)
}

// SendRaw seals any frames, as a hostile peer could.
func (c *Conn) SendRaw(frames []byte) {
	c.endpoint.writer.Write(c.sealPacket(append(c.sealedHeader(), frames...), ack.Packet[contents]{}), c.peer)
}

var le = binary.LittleEndian
