package netcode

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/flynn/noise"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/internal/envelope"
	"github.com/battlesync/battlesync/netcode/internal/handshake"
	"github.com/battlesync/battlesync/netcode/internal/kcpstream"
)

const handshakeLegend = `# One whole handshake of transport version 1, with fixed keys. Each line is a name and bytes in hex.
# netcode/vectors_test.go makes this file from the Go transport, and the C# client is checked against it.
# Noise is Noise_NK_25519_AESGCM_SHA256, and its first message has no payload.
`

const packetsLegend = `# Sealed packets under the keys and connection ID of handshake.txt. netcode/vectors_test.go makes this file.
# Each line is: name, sender, milliseconds since both clocks started, packet number, frames in hex, datagram in hex.
# A datagram is 06, the connection ID (4), the number's low half (4, little-endian), and the frames under AES-256-GCM
# with the tag last. The first nine bytes are the associated data; the nonce is four zeros and the number (8, big-endian).
# A frame is a type, a length (2, little-endian) and a body. KCP's timestamps, which are only echoed, are zero here.
#
# The lines are one conversation. Each end receives at once, and sends at the time on its line.
`

var (
	vectorServer = netip.MustParseAddrPort("192.0.2.1:7347")
	vectorClient = netip.MustParseAddrPort("192.0.2.2:5000")
	vectorMoved  = netip.MustParseAddrPort("192.0.2.3:6000")
)

// vectorSocket hands what is written to the test, which routes it itself.
type vectorSocket struct {
	Socket
	written chan []byte
	closed  chan struct{}
}

func (s vectorSocket) ReadFromUDPAddrPort([]byte) (int, netip.AddrPort, error) {
	<-s.closed
	return 0, netip.AddrPort{}, net.ErrClosed
}

func (s vectorSocket) WriteToUDPAddrPort(datagram []byte, _ netip.AddrPort) (int, error) {
	s.written <- bytes.Clone(datagram)
	return len(datagram), nil
}

func (s vectorSocket) Close() error {
	close(s.closed)
	return nil
}

// vectorCounter stands in for the random source.
type vectorCounter struct{ next byte }

func (c *vectorCounter) Read(into []byte) (int, error) {
	for i := range into {
		into[i] = c.next
		c.next++
	}
	return len(into), nil
}

// upcoming returns what the next read will give.
func (c vectorCounter) upcoming(size int) []byte {
	data := make([]byte, size)
	_, _ = c.Read(data) // never fails
	return data
}

// vectorFeed sends one payload.
type vectorFeed struct{ payload string }

func (f *vectorFeed) Wanted() int       { return len(f.payload) }
func (*vectorFeed) Allow(int)           {}
func (*vectorFeed) Settle(uint64, bool) {}

func (f *vectorFeed) Fill(_ uint64, room []byte) (size int) {
	size, f.payload = copy(room, f.payload), ""
	return size
}

type vectorEnd struct {
	*Conn
	name     string
	address  netip.AddrPort
	endpoint *Endpoint
	written  chan []byte
	other    *vectorEnd
}

// pass takes an end's next datagram to the other.
func (e *vectorEnd) pass() []byte {
	datagram := <-e.written
	e.other.endpoint.route(datagram, e.address, time.Now())
	return datagram
}

type vectorScene struct {
	*testing.T
	random         vectorCounter
	client, server vectorEnd
	text           bytes.Buffer
}

func TestVectors(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &vectorScene{T: t}
		defer func(original io.Reader) { rand.Reader = original }(rand.Reader)
		rand.Reader = &s.random

		s.text.WriteString(handshakeLegend)
		s.shakeHands()
		testkit.Golden(t, "docs/vectors/handshake.txt", s.text.Bytes())

		s.text.Reset()
		s.text.WriteString(packetsLegend)
		s.converse()
		testkit.Golden(t, "docs/vectors/packets.txt", s.text.Bytes())
	})
}

func (s *vectorScene) open(name string, address netip.AddrPort, other *vectorEnd, config Config) vectorEnd {
	socket := vectorSocket{written: make(chan []byte, 8), closed: make(chan struct{})}
	endpoint := NewEndpoint(socket, config)
	s.Cleanup(endpoint.Close)
	return vectorEnd{name: name, address: address, endpoint: endpoint, written: socket.written, other: other}
}

func (s *vectorScene) value(name string, value []byte, comment string) {
	fmt.Fprintf(&s.text, "\n# %s\n%s %x\n", comment, name, value)
}

func (s *vectorScene) shakeHands() {
	key, err := keys.KeyFromSecret(bytes.Repeat([]byte("key!"), keys.KeyBytes/4))
	testkit.Must(s, err)
	public := key.Public()
	s.server = s.open("server", vectorServer, &s.client, Config{Key: key})
	s.client = s.open("client", vectorClient, &s.server, Config{})
	s.value("server_secret", key.Secret(), "The server's long-term X25519 key.")
	s.value("server_key", public[:], "Its public half.")
	s.value("fingerprint", []byte(public.Fingerprint()), fmt.Sprintf("%q: the first 15 bytes of the key's SHA-256, in lower-case base32.", public.Fingerprint()))

	s.value("attempt", s.random.upcoming(handshake.PrefixBytes-1), "The client's random name for this handshake.")
	dialled := make(chan *Conn)
	go func() {
		// It stops at the hello, which belongs to the conversation.
		_, _, _ = s.client.endpoint.Dial(s.Context(), vectorServer, "", func(conn *Conn) ([]byte, error) {
			dialled <- conn
			<-s.Context().Done()
			return nil, s.Context().Err()
		})
	}()
	probe := s.client.pass()
	s.value("probe", probe, `To the server: 01, attempt, "battlesync", version (2, little-endian), zeros. The name and version are Noise's prologue.`)
	ephemeral := s.random.upcoming(keys.KeyBytes)
	s.value("cookie", s.server.pass(), "To the client: 02, attempt, an opaque cookie (16), server_key.")
	s.value("client_ephemeral_secret", ephemeral, "The client's X25519 key for this handshake.")
	synctest.Wait()
	drawn := s.random.upcoming(4 + keys.KeyBytes)
	init := s.client.pass()
	s.value("init", init, "To the server: 03, attempt, the cookie, Noise's first message.")
	s.value("connection_id", drawn[:4], "Drawn by the server, and the payload of Noise's second message.")
	s.value("server_ephemeral_secret", drawn[4:], "The server's X25519 key for this handshake.")
	response := s.server.pass()
	s.value("response", response, "To the client: 04, attempt, Noise's second message.")
	s.client.Conn, s.server.Conn = <-dialled, <-s.server.endpoint.Accepted()

	toServer, toClient := s.recoverKeys(public, ephemeral, response)
	s.value("handshake_hash", s.client.handshakeHash, "Noise's h at the end.")
	s.value("client_to_server_key", toServer[:], "The first key of Noise's Split.")
	s.value("server_to_client_key", toClient[:], "The second.")
	s.credentials(public)

	probe[handshake.PrefixBytes+len("battlesync")]++
	s.server.endpoint.route(probe, vectorClient, time.Now())
	s.value("wrong_version", <-s.server.written, "The answer to a probe of version 2: 05, attempt, the oldest and the newest version spoken (2 each).")
}

// recoverKeys plays the client's part again, since a Conn does not keep its keys.
func (s *vectorScene) recoverKeys(public keys.PublicKey, ephemeral, response []byte) (toServer, toClient [keys.KeyBytes]byte) {
	config := noise.Config{CipherSuite: noise.NewCipherSuite(noise.DH25519, noise.CipherAESGCM, noise.HashSHA256), Pattern: noise.HandshakeNK, Prologue: []byte("battlesync\x01\x00")}
	config.Initiator, config.PeerStatic, config.Random = true, public[:], bytes.NewReader(ephemeral)
	state, err := noise.NewHandshakeState(config)
	testkit.Must(s, err)
	_, _, _, err = state.WriteMessage(nil, nil)
	testkit.Must(s, err)
	_, send, receive, err := state.ReadMessage(nil, response[handshake.PrefixBytes:])
	testkit.Must(s, err)
	return send.UnsafeKey(), receive.UnsafeKey()
}

func (s *vectorScene) credentials(public keys.PublicKey) {
	const password, secret = "open sésame", "the player's secret"
	stretched, err := keys.StretchPassword(password, public)
	testkit.Must(s, err)
	s.value("password", []byte(password), fmt.Sprintf("%q in UTF-8.", password))
	s.value("stretched_password", stretched, fmt.Sprintf("PBKDF2-HMAC-SHA256 of it, salted with server_key, in %d rounds.", 50_000))
	s.value("password_proof", stretched.Proof(s.client.handshakeHash), "For the hello: HMAC-SHA256 of handshake_hash under stretched_password.")
	const admissionKey = keys.AdmissionKey("k7k7k7k7k7k7k7k7")
	s.value("admission_key", []byte(admissionKey), "The ASCII of what follows the - in the join string.")
	s.value("key_proof", admissionKey.Proof(s.client.handshakeHash), "For the hello: HMAC-SHA256 of handshake_hash under admission_key.")
	identity := hmac.New(sha256.New, []byte(secret))
	identity.Write(public[:])
	s.value("player_secret", []byte(secret), fmt.Sprintf("%q in UTF-8.", secret))
	s.value("identity", identity.Sum(nil), "For the hello: HMAC-SHA256 of server_key under player_secret.")
}

func (s *vectorScene) converse() {
	const turn = 50 * time.Millisecond
	client, server := &s.client, &s.server

	client.Send(Events, []byte("hello"))
	s.flush(client, 0, "hello", `Events (03): a KCP push of the message "hello", after its length as a varint.`)
	server.NextMessage(Events)
	server.Send(Events, []byte("welcome"))
	server.Send(Bulk, bytes.Repeat([]byte("bulk"), 40))
	server.Send(Unreliable, []byte("note down"))
	s.flush(server, turn, "welcome", `An ack (01); "welcome" as an event; the note (09) "note down"; "bulk" 40 times as one message of bulk (04).`)
	s.flush(client, turn, "kcp_acks", "An ack, and a KCP ack on each stream. The windows are one short, since the messages wait unread.")

	server.SetStateStream(&vectorFeed{"feed down"})
	s.flush(server, turn, "feed_down", `An ack with a mask, and the feed (05) payload "feed down".`)
	client.Send(Unreliable, []byte("note up"))
	client.SetStateStream(&vectorFeed{"feed up"})
	s.flush(client, turn, "feed_up", `An ack, the note "note up", and the feed payload "feed up".`)
	s.flush(server, turn, "ack", "An ack alone, which is not acknowledged in its turn.")

	client.address = vectorMoved
	s.flush(client, pingAfter, "ping", "An ack and a ping (02), from a new address.")
	s.record(server, "path_challenge", "A path challenge (07), sent there.")
	s.flush(client, turn, "path_response", "An ack, and the path response (08).")

	server.SendRaw([]byte{0x7f, 2, 0, 0xaa, 0xbb, envelope.FrameUnreliable, 1, 0, '!', envelope.FramePadding, 0, 0, 0, 0})
	s.record(server, "unknown_and_padding", `A frame of an unknown type, which is skipped; the note "!"; and padding (00) to the end.`)
	server.Close([]byte("farewell"))
	s.flush(server, turn, "goodbye", `An ack, and a goodbye (06) with the reason "farewell".`)
	s.flush(client, turn, "last_ack", "The ack of a goodbye goes twice.")
	s.record(client, "last_ack_again", "The second.")

	server.numberFrom(1<<32 + 5)
	server.SendRaw(envelope.AppendFrame(nil, envelope.FrameUnreliable, []byte("!")))
	s.record(server, "high_number", "Apart from the conversation: a number above 32 bits. A receiver takes the one nearest to the next it expects.")
}

func (s *vectorScene) flush(from *vectorEnd, after time.Duration, name, comment string) {
	time.Sleep(after)
	from.Flush(time.Now())
	s.record(from, name, comment)
}

func (s *vectorScene) record(from *vectorEnd, name, comment string) {
	datagram := from.pass()
	from.other.Receive(func([]byte, time.Time) bool { return true })
	number := envelope.Expand(le.Uint32(datagram[5:]), from.sent.Next)
	frames, ok := from.other.open.Open(datagram, number)
	if !ok {
		s.Fatalf("%s does not open", name)
	}
	zeroTimestamps(frames)
	datagram = from.seal.Seal(slices.Concat(datagram[:envelope.SealedHeaderBytes], frames, make([]byte, envelope.TagBytes))[:len(datagram)-envelope.TagBytes], number)
	fmt.Fprintf(&s.text, "\n# %s\n%s %s %d %d %x %x\n", comment, name, from.name, from.Clock(time.Now()).Milliseconds(), number, frames, datagram)
}

// zeroTimestamps removes the readings of kcp-go's own clock, which a test cannot set.
func zeroTimestamps(frames []byte) {
	const kcpTimestampAt = 8
	for kind, body, rest, ok := envelope.CutFrame(frames); ok; kind, body, rest, ok = envelope.CutFrame(rest) {
		for (kind == envelope.FrameEvents || kind == envelope.FrameBulk) && len(body) > 0 {
			le.PutUint32(body[kcpTimestampAt:], 0)
			body = body[kcpstream.HeaderBytes+le.Uint32(body[kcpstream.LengthAt:]):]
		}
	}
}
