package netcode

import (
	"bytes"
	"context"
	"crypto/subtle"
	"errors"
	"net/netip"
	"reflect"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/internal/ack"
	"github.com/battlesync/battlesync/netcode/internal/envelope"
	"github.com/battlesync/battlesync/netcode/internal/handshake"
	"github.com/battlesync/battlesync/netcode/internal/kcpstream"
	"github.com/battlesync/battlesync/netcode/internal/udp"
)

// handEnd is an endpoint whose datagrams the test carries by hand.
type handEnd struct {
	*Endpoint
	written chan []byte
}

func newHandEnd(t *testing.T, config Config) handEnd {
	socket := vectorSocket{written: make(chan []byte, 1024), closed: make(chan struct{})}
	e := handEnd{NewEndpoint(socket, config), socket.written}
	t.Cleanup(e.Close)
	return e
}

func (e handEnd) sent() (datagrams [][]byte) {
	for synctest.Wait(); len(e.written) > 0; {
		datagrams = append(datagrams, <-e.written)
	}
	return datagrams
}

// keyed returns a connection as a handshake would have left it.
func (e handEnd) keyed(id uint32, peer netip.AddrPort, accepted bool) *Conn {
	session := &handshake.Session{ID: id, Peer: udp.PeerAt(peer), SendKey: [32]byte{1, byte(id)}, ReceiveKey: [32]byte{2, byte(id)}}
	if accepted {
		session.SendKey, session.ReceiveKey = session.ReceiveKey, session.SendKey
	}
	c := newConn(e.Endpoint, session)
	c.accepted = accepted
	if accepted {
		c.inbox.expect(udp.PeerAt(peer))
	}
	_ = e.register(c) // each has an ID of its own
	return c
}

// cookieFor asks for one, as anybody at that address can.
func (e handEnd) cookieFor(attempt []byte, from netip.AddrPort) []byte {
	e.route(slices.Concat([]byte{envelope.TypeProbe}, attempt, []byte("battlesync\x01\x00"), make([]byte, 96)), from, time.Now())
	if replies := e.sent(); len(replies) == 1 {
		return replies[0][handshake.PrefixBytes:][:16]
	}
	return nil
}

func vectorKey(f *testing.F) *keys.Key {
	key, err := keys.KeyFromSecret(testkit.Vectors(f, "handshake.txt", "server_secret ", 1)[0])
	testkit.Must(f, err)
	return key
}

// flipped returns a datagram with the bits of a mask flipped, and any more of the mask appended.
func flipped(datagram, mask []byte) []byte {
	result := bytes.Clone(datagram)
	return append(result, mask[subtle.XORBytes(result, datagram, mask):]...)
}

// FuzzEnvelope gives a server the datagrams of somebody who has no keys, but sees and alters a client's.
func FuzzEnvelope(f *testing.F) {
	const fromClient, withID, withCookie, altered, later = 1, 2, 4, 8, 16
	for _, datagram := range slices.Concat(testkit.Vectors(f, "handshake.txt", "", 1), testkit.Vectors(f, "packets.txt", "", 5)) {
		f.Add([]byte(testkit.Script{}.Then(fromClient|withID, datagram...).Then(withCookie, datagram...).Then(withCookie|later, datagram...)))
	}
	f.Add([]byte(testkit.Script{}.Then(altered, 0, 0, 0, 0, 0, 1).Then(altered|fromClient, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1)))
	key := vectorKey(f)
	f.Fuzz(func(t *testing.T, script []byte) {
		synctest.Test(t, func(t *testing.T) {
			server, client := newHandEnd(t, Config{Key: key}), newHandEnd(t, Config{})
			near, far := server.keyed(7, vectorClient, true), client.keyed(7, vectorServer, false)
			far.Send(Events, []byte("genuine"))
			far.Flush(time.Now())
			genuine := client.sent()[0]
			for kind, datagram := range testkit.Script(script).Steps {
				from := vectorMoved
				if kind&fromClient != 0 {
					from = vectorClient
				}
				if kind&altered != 0 {
					datagram = flipped(genuine, datagram)
				}
				if kind&withID != 0 && len(datagram) > 4 {
					le.PutUint32(datagram[1:], near.id)
				}
				proven := kind&withCookie != 0 && len(datagram) >= handshake.PrefixBytes+16
				if proven {
					copy(datagram[handshake.PrefixBytes:], server.cookieFor(datagram[1:handshake.PrefixBytes], from))
				}
				if kind&later != 0 {
					time.Sleep(10 * time.Second) // the life of a cookie
					proven = false
				}
				if bytes.Equal(datagram, genuine) {
					continue
				}
				server.route(datagram, from, time.Now())
				near.Receive(nil)
				replies := server.sent()
				if len(replies) > 1 || len(replies) == 1 && len(replies[0]) > len(datagram) {
					t.Fatalf("%x was answered with %x", datagram, replies)
				}
				select {
				case <-server.Accepted():
					if !proven {
						t.Fatalf("%x made a connection without a good cookie", datagram)
					}
				default:
				}
				if near.seen.Next != 0 || near.Err() != nil || near.Peer().Address() != vectorClient {
					t.Fatalf("%x was taken for the client's", datagram)
				}
			}
			server.route(genuine, vectorClient, time.Now())
			near.Receive(nil)
			if message, _ := near.NextMessage(Events); string(message) != "genuine" {
				t.Fatalf("the client's own packet gave %q", message)
			}
		})
	})
}

// FuzzHandshake alters, cuts and loses the datagrams of a real handshake, one step of the script for each, and then lets them be.
func FuzzHandshake(f *testing.F) {
	const cut, lost, twice = 1, 2, 3
	var untouched testkit.Script
	for range 6 {
		for _, at := range []int{0, 1, handshake.PrefixBytes, 19, 30} {
			f.Add([]byte(untouched.Then(0, append(make([]byte, at), 7)...)))
		}
		f.Add([]byte(untouched.Then(cut, make([]byte, 13)...).Then(lost).Then(twice)))
		untouched = untouched.Then(0)
	}
	key := vectorKey(f)
	f.Fuzz(func(t *testing.T, script []byte) {
		var changes []func([]byte) [][]byte
		for kind, mask := range testkit.Script(script).Steps {
			changes = append(changes, func(datagram []byte) [][]byte {
				changed := flipped(datagram, mask)
				return [][][]byte{{changed}, cut: {changed[:len(mask)]}, lost: nil, twice: {changed, datagram}}[kind%4]
			})
		}
		changes = changes[:min(len(changes), 12)]
		synctest.Test(t, func(t *testing.T) {
			server, client := newHandEnd(t, Config{Key: key}), newHandEnd(t, Config{})
			public := key.Public()
			var misled bool // the client got a word on key or version that the server's own answer to it would not have had
			carry := func(from, to handEnd, source netip.AddrPort) {
				for _, datagram := range from.sent() {
					arrivals := [][]byte{datagram}
					if len(changes) > 0 {
						arrivals, changes = changes[0](datagram), changes[1:]
					}
					for _, a := range arrivals {
						misled = misled || to == client && len(a) > 0 && (a[0] == envelope.TypeWrongVersion || a[0] == envelope.TypeCookie && !bytes.HasSuffix(a, public[:]))
						to.route(a, source, time.Now())
					}
				}
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			var welcome, binding []byte
			dialled := make(chan error, 1)
			go func() {
				conn, reply, err := client.Dial(ctx, vectorServer, key.Public().Fingerprint(), func(*Conn) ([]byte, error) { return []byte("hello"), nil })
				if err == nil {
					welcome, binding = reply, conn.handshakeHash
				}
				dialled <- err
			}()
			var accepted []*Conn
			for len(dialled) == 0 {
				carry(client, server, vectorClient)
				select {
				case conn := <-server.Accepted():
					accepted = append(accepted, conn)
				case <-time.After(50 * time.Millisecond):
				}
				for _, conn := range accepted {
					conn.Receive(nil)
					if hello, ok := conn.NextMessage(Events); ok {
						conn.Send(Events, slices.Concat(hello, conn.handshakeHash))
					}
					conn.Flush(time.Now())
				}
				carry(server, client, vectorServer)
			}
			switch err := <-dialled; {
			case misled && (errors.Is(err, ErrWrongServer) || errors.Is(err, ErrWrongVersion)):
			case err != nil:
				t.Fatalf("the client did not get through: %v", err)
			case string(welcome) != "hello"+string(binding):
				t.Fatalf("the ends disagree: the client has %x, and got %x", binding, welcome)
			}
		})
	})
}

// tallyStream sends a little on every flush, and holds the connection to its word on Settle.
type tallyStream struct {
	t         *testing.T
	allowed   int
	unsettled map[uint64]bool
}

func (*tallyStream) Wanted() int       { return 100 }
func (f *tallyStream) Allow(bytes int) { f.allowed = min(bytes, 100) }

func (f *tallyStream) Fill(packet uint64, room []byte) (size int) {
	size, f.allowed = min(f.allowed, len(room)), 0
	if size > 0 {
		f.unsettled[packet] = true
	}
	return size
}

func (f *tallyStream) Settle(packet uint64, _ bool) {
	if !f.unsettled[packet] {
		f.t.Fatalf("packet %d was settled twice, or never filled", packet)
	}
	delete(f.unsettled, packet)
}

// FuzzSealedFrames gives a busy connection any plaintext from a peer that has the keys.
func FuzzSealedFrames(f *testing.F) {
	const flush, unread, moved, farAhead, closing, slow = 1, 2, 4, 8, 16, 32
	const budgetKbps, limitBytes = 500, 2000
	var conversation testkit.Script
	for _, frames := range testkit.Vectors(f, "packets.txt", "", 4) {
		conversation = conversation.Then(flush, frames...)
		f.Add([]byte(conversation), true)
		f.Add([]byte(testkit.Script{}.Then(moved|slow|flush, frames...).Then(closing|flush, frames...)), false)
	}
	repeat := func(body string) []byte {
		return append(envelope.AppendFrameHeader(nil, envelope.FrameRepeat, len(body)), body...)
	}
	f.Add([]byte(conversation.Then(flush, repeat("\x01\x00\x00\x00\x02hi")...).Then(flush, repeat("\xff\xff\xff\x7f!")...).Then(flush, repeat("\x00")...)), true)
	f.Fuzz(func(t *testing.T, script []byte, accepted bool) {
		synctest.Test(t, func(t *testing.T) {
			here, there := newHandEnd(t, Config{}), newHandEnd(t, Config{})
			c, peer := here.keyed(7, vectorClient, accepted), there.keyed(7, vectorServer, !accepted)
			state := &tallyStream{t: t, unsettled: map[uint64]bool{}}
			c.SetStateStream(state)
			c.SetBudget(budgetKbps)
			c.SetTick(time.Second / 30) // so that it repeats its events
			c.LimitMessages(limitBytes)
			c.Send(Events, make([]byte, 3000))
			c.Send(Bulk, make([]byte, 50_000))
			start, number := time.Now(), uint64(0)
			c.Flush(start)
			for kind, frames := range testkit.Script(script).Steps {
				from := vectorClient
				if kind&moved != 0 {
					from = vectorMoved
				}
				if kind&farAhead != 0 {
					number += 1<<31 - 2
				}
				header := le.AppendUint32(le.AppendUint32(append(make([]byte, 0, envelope.MaxDatagramBytes), envelope.TypeSealed), c.id), uint32(number))
				here.route(peer.seal.Seal(append(header, frames[:min(len(frames), envelope.MaxPlainBytes-envelope.SealedHeaderBytes)]...), number), from, time.Now())
				number++
				c.Receive(func(payload []byte, _ time.Time) bool { return len(payload)%2 == 0 })
				for on := Events; on <= Unreliable && kind&unread == 0; on++ {
					for message, ok := c.NextMessage(on); ok; message, ok = c.NextMessage(on) {
						if len(message) > limitBytes {
							t.Fatalf("a message of %d bytes passed", len(message))
						}
					}
				}
				if kind&closing != 0 {
					c.Close([]byte("enough"))
				}
				if kind&slow != 0 {
					time.Sleep(400 * time.Millisecond)
				}
				if kind&flush != 0 {
					time.Sleep(33 * time.Millisecond)
					c.Send(Events, []byte("news"))
					c.Flush(time.Now())
				}
				checkBooks(t, c)
				checkWellFormed(t, peer, here.sent())
				// Besides its budget, it may answer each packet in kind.
				if allowed := (time.Since(start)+time.Second).Seconds()*budgetKbps*125 + 2*float64(c.traffic.ReceivedBytes); float64(c.traffic.SentBytes) > allowed {
					t.Fatalf("%d bytes were sent in %v", c.traffic.SentBytes, time.Since(start))
				}
			}
			time.Sleep(DefaultTimeout)
			c.Flush(time.Now())
			if c.Err() == nil || len(here.inboxes) > 0 {
				t.Fatal("the connection outlived its peer")
			}
		})
	})
}

// checkBooks counts again what a connection keeps running totals of.
func checkBooks(t *testing.T, c *Conn) {
	awaited, held := 0, map[uintptr]int{}
	for number := testkit.Peek(&c.sent, "first").Uint(); number < c.sent.Next; number++ {
		ring := testkit.Peek(&c.sent, "ring")
		p := ring.Index(int(number) % ring.Len()).Addr().Interface().(*ack.Packet[contents])
		if p.NeedsAck && c.sent.IsInFlight(number) {
			awaited++
		}
		for s := testkit.Peek(&p.Contents.segments, "first"); !s.IsNil(); s = s.Elem().FieldByName("sameFlight") {
			held[s.Elem().FieldByName("stream").Pointer()]++
		}
	}
	pathBytesPerS := testkit.Peek(&c.pacer, "path", "bytesPerS").Float()
	if awaited != c.sent.Awaited || c.RTT() < 0 || c.RTT() > c.Clock(time.Now()) || !(pathBytesPerS >= 6000) || c.Peer().Address() != vectorClient {
		t.Fatalf("%d packets awaited of %d; round trip %v; path %v; peer %v", c.sent.Awaited, awaited, c.RTT(), pathBytesPerS, c.Peer())
	}
	for i := range c.streams {
		s, readyBytes := &c.streams[i], 0
		count := func(path ...string) int { return int(testkit.Peek(s, path...).Int()) }
		ready := testkit.Peek(s, "ready").Interface().([]*kcpstream.Segment)
		for _, waiting := range ready {
			readyBytes += len(waiting.Bytes())
		}
		wantHeld, buffered := held[reflect.ValueOf(s).Pointer()]+len(ready), testkit.Peek(s, "reader", "buffer").Len()
		if count("held", "count") != wantHeld || count("readyBytes") != readyBytes || count("inKCPBytes") < 0 || buffered > count("reader", "maxMessageBytes")+2*kcpstream.MaxPieceBytes {
			t.Fatalf("stream %d: %d segments held of %d, %d bytes ready of %d, %d in KCP, %d buffered",
				i, count("held", "count"), wantHeld, count("readyBytes"), readyBytes, count("inKCPBytes"), buffered)
		}
	}
}

// checkWellFormed fails if a connection was led to send what its peer would drop.
func checkWellFormed(t *testing.T, peer *Conn, datagrams [][]byte) {
	for _, datagram := range datagrams {
		frames, ok := peer.open.Open(datagram, uint64(le.Uint32(datagram[5:])))
		for ok = ok && len(datagram) <= envelope.MaxDatagramBytes; ok && len(frames) > 0; {
			var kind byte
			var body []byte
			kind, body, frames, ok = envelope.CutFrame(frames)
			switch kind {
			case envelope.FrameEvents, envelope.FrameBulk:
				ok = peer.streams[kind-envelope.FrameEvents].Input(body)
			case envelope.FrameRepeat:
				ok = peer.streams[Events].InputRepeat(body)
			}
		}
		if !ok {
			t.Fatalf("sent the malformed %x", datagram)
		}
	}
}
