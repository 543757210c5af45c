package netcode_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/netsim"
)

// capture returns the datagram that carries a message from the client.
func capture(p *pair, message string) (datagram []byte) {
	p.network.Tap(func(payload []byte, from, _ netip.AddrPort) {
		if from == clientAddress && len(payload) > len(datagram) {
			datagram = payload
		}
	})
	p.client.Send(netcode.Events, []byte(message))
	p.run(200 * time.Millisecond)
	p.network.Tap(nil)
	if bytes.Contains(datagram, []byte(message)) {
		p.Error("the message is readable on the wire")
	}
	return datagram
}

func TestBadDatagramsAreDroppedAndCounted(t *testing.T) {
	alter := func(change func(d []byte)) func([]byte) []byte {
		return func(d []byte) []byte { change(d); return d }
	}
	for _, c := range []struct {
		name, reason string
		forge        func(genuine []byte) []byte
	}{
		{"replay", "replayed", alter(func([]byte) {})},
		{"highest counter", "forged", alter(func(d []byte) { binary.LittleEndian.PutUint32(d[5:], 1<<32-1) })},
		{"counter far ahead", "forged", alter(func(d []byte) { binary.LittleEndian.PutUint32(d[5:], 1<<31-1) })},
		{"another connection", "unknown_connection", alter(func(d []byte) { d[1]++ })},
		{"unknown type", "malformed", alter(func(d []byte) { d[0] = 99 })},
		{"cut short", "malformed", func(d []byte) []byte { return d[:20] }},
		{"empty", "malformed", func([]byte) []byte { return nil }},
		{"too large", "oversized", func(d []byte) []byte { return append(d, make([]byte, 1200)...) }},
	} {
		t.Run(c.name, func(t *testing.T) {
			connected(t, netsim.Link{}, func(p *pair) {
				p.network.Inject(c.forge(capture(p, "attack at dawn")), clientAddress, serverAddress)
				p.run(time.Second)
				if drops := p.server.endpoint.Drops(); drops[c.reason] != 1 || len(drops) != 1 || len(p.server.got[netcode.Events]) != 1 {
					p.Errorf("drops %v, messages %q", drops, p.server.got)
				}
				p.expectWorking()
			})
		})
	}
}

func TestForgeriesCannotCrowdOutThePeer(t *testing.T) {
	connected(t, netsim.Link{}, func(p *pair) {
		forged := capture(p, "attack at dawn")
		for range 2000 {
			p.network.Inject(forged, otherAddress, serverAddress)
		}
		synctest.Wait()
		p.client.Send(netcode.Events, []byte("still here"))
		p.run(30 * time.Millisecond)
		if len(p.server.got[netcode.Events]) != 2 || p.server.endpoint.Drops()["over_quota"] == 0 {
			p.Errorf("messages %q, drops %v", p.server.got, p.server.endpoint.Drops())
		}
	})
}

func TestRacedCopyDoesNotStealTheConnection(t *testing.T) {
	connected(t, netsim.Link{}, func(p *pair) {
		// An eavesdropper gets fresh packets to the server first, from an address where the client is not.
		p.socket.Rebind(otherAddress)
		p.link.SetLinks(netsim.Link{}, netsim.Link{Loss: 1})
		p.client.Send(netcode.Events, []byte("attack at dawn"))
		p.run(2 * time.Second)
		if len(p.server.got[netcode.Events]) != 1 || p.server.Peer().Address() != clientAddress {
			p.Errorf("messages %q; the server sends to %v", p.server.got, p.server.Peer())
		}
	})
}

func TestOversizedMessageEndsOnlyItsConnection(t *testing.T) {
	connected(t, netsim.Link{}, func(p *pair) {
		p.server.LimitMessages(1000)
		p.client.Send(netcode.Events, make([]byte, 1001))
		p.run(time.Second)
		if !errors.Is(p.server.Err(), netcode.ErrProtocol) || p.server.endpoint.Drops()["oversized_message"] != 1 || p.client.Err() == nil {
			p.Errorf("server %v, client %v", p.server.Err(), p.client.Err())
		}
	})
}

// A peer with the keys can seal anything: frames of every type, with KCP headers that nearly make sense.
func TestSealedNonsenseIsSurvived(t *testing.T) {
	connected(t, netsim.Link{}, func(p *pair) {
		random := rand.New(rand.NewPCG(1, 1))
		p.server.SetStateStream(&hungryStream{})
		for range 20_000 {
			body := randomBytes(random.IntN(200))
			kind := []byte{1, 2, 3, 4, 5, 7, 8, 77}[random.IntN(8)]
			if len(body) >= 24 && (kind == 3 || kind == 4) {
				binary.LittleEndian.PutUint32(body, uint32(kind))
				body[4], body[5] = byte(81+random.IntN(4)), byte(random.IntN(9)/8)
				binary.LittleEndian.PutUint32(body[12:], 2+random.Uint32N(600))
				binary.LittleEndian.PutUint32(body[20:], uint32(len(body)-24+random.IntN(9)/8))
			} else if len(body) >= 12 && kind == 1 {
				binary.LittleEndian.PutUint32(body[4:], random.Uint32N(2000))
			}
			p.client.SendRaw(append([]byte{kind, byte(len(body) + random.IntN(9)/8), 0}, body...))
			if random.IntN(100) == 0 {
				p.run(30 * time.Millisecond)
			}
		}
		if p.server.endpoint.Drops()["malformed"] < 1000 {
			p.Errorf("drops: %v", p.server.endpoint.Drops())
		}
		if err := p.connect(serverAddress, ""); err != nil {
			p.Fatal(err)
		}
		p.expectWorking()
	})
}
