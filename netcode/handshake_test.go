package netcode_test

import (
	"bytes"
	"context"
	"errors"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/netsim"
)

func TestFingerprintPinsTheServer(t *testing.T) {
	onVirtualTime(t, internet, func(p *pair) {
		if err := p.connect(serverAddress, strings.Repeat("a", 24)); !errors.Is(err, netcode.ErrWrongServer) {
			p.Fatalf("another fingerprint: %v", err)
		}
		testkit.Must(p, p.connect(serverAddress, p.key.Public().Fingerprint()))
	})
}

func TestDialOutlastsADreadfulLink(t *testing.T) {
	onVirtualTime(t, dreadful, func(p *pair) {
		for range 20 {
			testkit.Must(p, p.connect(serverAddress, ""))
			p.expectWorking()
		}
	})
}

func TestDialSaysWhenNobodyAnswers(t *testing.T) {
	onVirtualTime(t, internet, func(p *pair) {
		if err := p.connect(otherAddress, ""); !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), otherAddress.String()) {
			p.Fatal(err)
		}
	})
}

func TestPeerWithoutHelloIsForgottenAfterTwoSeconds(t *testing.T) {
	onVirtualTime(t, netsim.Link{}, func(p *pair) {
		ctx, cancel := context.WithCancel(p.Context())
		defer cancel()
		go func() {
			_, _, _ = p.client.endpoint.Dial(ctx, serverAddress, "", func(*netcode.Conn) ([]byte, error) { <-ctx.Done(); return nil, ctx.Err() })
		}()
		conn, start := <-p.server.endpoint.Accepted(), time.Now()
		for conn.Flush(start); conn.Err() == nil; conn.Flush(time.Now()) {
			time.Sleep(time.Until(conn.NextFlush(time.Now())))
		}
		if took := time.Since(start); took != 2*time.Second || p.server.endpoint.Drops()["no_hello"] != 1 {
			p.Errorf("forgotten after %v, with drops %v", took, p.server.endpoint.Drops())
		}
	})
}

// recordHandshake connects, and returns the first datagram of each type that the client sent.
func recordHandshake(p *pair) map[byte][]byte {
	sent := map[byte][]byte{}
	p.network.Tap(func(payload []byte, from, _ netip.AddrPort) {
		if from == clientAddress && sent[payload[0]] == nil {
			sent[payload[0]] = payload
		}
	})
	testkit.Must(p, p.connect(serverAddress, ""))
	p.run(time.Second)
	p.network.Tap(nil)
	return sent
}

// repliesTo returns what the server sends to an unproven address that sends it a datagram.
func repliesTo(p *pair, datagram []byte) (replies [][]byte) {
	p.network.Tap(func(payload []byte, _, to netip.AddrPort) {
		if to == otherAddress {
			replies = append(replies, payload)
		}
	})
	p.network.Inject(datagram, otherAddress, serverAddress)
	p.run(200 * time.Millisecond)
	p.network.Tap(nil)
	return replies
}

func TestUnprovenAddressGetsNoMoreThanItSent(t *testing.T) {
	onVirtualTime(t, netsim.Link{}, func(p *pair) {
		answered := 0
		for _, datagram := range recordHandshake(p) {
			for size := range len(datagram) + 1 {
				for _, reply := range repliesTo(p, datagram[:size]) {
					answered++
					if len(reply) > size {
						p.Errorf("%d bytes of type %d drew %d", size, datagram[0], len(reply))
					}
				}
			}
		}
		if answered != 1 {
			p.Errorf("%d answers; only the whole probe should get one", answered)
		}
	})
}

func TestReplayedInitMakesNoConnection(t *testing.T) {
	onVirtualTime(t, netsim.Link{}, func(p *pair) {
		init := recordHandshake(p)[netcode.TypeInit]
		for range 30 {
			p.network.Inject(init, clientAddress, serverAddress)
			p.run(time.Second)
		}
		select {
		case <-p.server.endpoint.Accepted():
			p.Error("accepted again")
		default:
		}
		if p.server.endpoint.Drops()["bad_cookie"] < 20 {
			p.Errorf("the cookie did not expire: %v", p.server.endpoint.Drops())
		}
		p.expectWorking()
	})
}

func TestAnotherTransportVersionIsToldOurs(t *testing.T) {
	onVirtualTime(t, netsim.Link{}, func(p *pair) {
		probe := recordHandshake(p)[netcode.TypeProbe]
		probe[bytes.Index(probe, []byte("battlesync"))+len("battlesync")] = 9
		replies := repliesTo(p, probe)
		if len(replies) != 1 {
			p.Fatalf("%d replies", len(replies))
		}
		// A server that gives that same reply to our own version is refused at once.
		old := p.network.Listen(otherAddress)
		go func() {
			request := make([]byte, 2000)
			_, from, _ := old.ReadFromUDPAddrPort(request)
			copy(replies[0][1:9], request[1:9])
			_, _ = old.WriteToUDPAddrPort(replies[0], from)
		}()
		start := time.Now()
		if err := p.connect(otherAddress, ""); !errors.Is(err, netcode.ErrWrongVersion) || time.Since(start) > 0 {
			p.Errorf("after %v: %v", time.Since(start), err)
		}
	})
}

func TestPasswordProofIsBoundToItsConnection(t *testing.T) {
	connected(t, netsim.Link{}, func(p *pair) {
		password, err := keys.StretchPassword("secret", p.key.Public())
		testkit.Must(p, err)
		proof := password.Proof(p.client.HandshakeHash())
		if !bytes.Equal(proof, password.Proof(p.server.HandshakeHash())) {
			p.Error("the two ends disagree")
		}
		testkit.Must(p, p.connect(serverAddress, ""))
		if bytes.Equal(proof, password.Proof(p.server.HandshakeHash())) {
			p.Error("the proof is good on another connection")
		}
	})
}

func TestParseJoinString(t *testing.T) {
	fingerprint, key := strings.Repeat("ab", 12), strings.Repeat("k7", 8)
	for _, want := range []string{"[::1]:7347", "[::1]:7347#" + fingerprint, "[::1]:7347#" + fingerprint + "-" + key} {
		got, err := keys.ParseJoinString(" Join string: " + strings.ToUpper(want) + "\r\n")
		if got.String() != want || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
	}
	for _, cut := range []string{"host:1#", "host:1#" + fingerprint[:23], "host#" + fingerprint + "-" + key[1:], "host#-" + key, "host:0#" + fingerprint + "-" + key} {
		if _, err := keys.ParseJoinString(cut); err == nil || strings.Contains(err.Error(), key[1:]) {
			t.Errorf("%q gives %v", cut, err)
		}
	}
}
