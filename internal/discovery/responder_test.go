package discovery

import (
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
)

// mockSocket keeps what is written to it.
type mockSocket struct {
	netcode.Socket
	local   netip.Addr
	written [][]byte
	closed  bool
}

func (m *mockSocket) LocalAddr() net.Addr {
	return net.UDPAddrFromAddrPort(netip.AddrPortFrom(m.local, firstPort))
}

func (m *mockSocket) WriteToUDPAddrPort(datagram []byte, _ netip.AddrPort) (int, error) {
	m.written = append(m.written, datagram)
	return len(datagram), nil
}

func (m *mockSocket) Close() error {
	m.closed = true
	return nil
}

func advertOf(name, game string) Advert {
	return Advert{Name: name, Release: "v1", Fingerprint: testFingerprint, Game: netip.MustParseAddrPort(game), Players: func() int { return 3 }, MaxPlayers: 8}
}

var epoch = time.Unix(1e9, 0)

// mockResponder is bound to the game's address, on a machine with a home network and Hamachi.
func mockResponder(t *testing.T, advert Advert) (answers func(datagram []byte, from string, after time.Duration) []byte) {
	socket := &mockSocket{local: advert.Game.Addr()}
	r, err := newResponder(socket, advert)
	testkit.Must(t, err)
	r.networks, r.networksExpire = networks{
		{Prefix: netip.MustParsePrefix("192.168.1.5/24")}, {Prefix: netip.MustParsePrefix("25.1.2.3/8")},
		{Prefix: netip.MustParsePrefix("100.99.0.1/32")}, {Prefix: netip.MustParsePrefix("198.51.100.7/24")},
	}, epoch.Add(time.Hour)
	return func(datagram []byte, from string, after time.Duration) []byte {
		socket.written = nil
		r.handle(datagram, netip.MustParseAddrPort(from), epoch.Add(after))
		if len(socket.written) == 0 {
			return nil
		}
		return socket.written[0]
	}
}

func TestWhoIsAnswered(t *testing.T) {
	const always, ifAnybody, never = 2, 1, 0
	for _, c := range []struct {
		game, askers string
		want         int
	}{
		{"[::]:7347", "127.0.0.1:9 [::1]:9 10.1.2.3:9 172.31.0.1:9 192.168.9.9:9 169.254.1.1:9 100.64.0.1:9 100.127.0.1:9 25.9.9.9:9 [fd00::1]:9 [fe80::1%eth0]:9", always},
		{"[::]:7347", "203.0.113.1:9 198.51.100.8:9 26.1.1.1:9 172.32.0.1:9 100.128.0.1:9 [2001:db8::1]:9", ifAnybody},
		{"[::]:7347", "10.1.2.3:0 0.0.0.0:9 255.255.255.255:9 192.168.1.255:9 25.255.255.255:9 224.0.0.1:9 [ff02::1]:9", never},
		{"0.0.0.0:7347", "10.1.2.3:9", always},
		{"0.0.0.0:7347", "[::1]:9 [fd00::1]:9", never},
		{"127.0.0.1:7347", "127.0.0.1:9", always},
		{"127.0.0.1:7347", "192.168.1.5:9 192.168.1.6:9 [::1]:9", never},
		{"[fd00::2]:7347", "192.168.1.6:9", never},
	} {
		for _, anybody := range []bool{false, true} {
			advert := advertOf("", c.game)
			advert.Anybody = anybody
			answers := mockResponder(t, advert)
			for asker := range strings.FieldsSeq(c.askers) {
				if got := answers(encodeQuery(token{}), asker, 0) != nil; got != (c.want == always || c.want == ifAnybody && anybody) {
					t.Errorf("a game on %s with Anybody %v answers %s: %v", c.game, anybody, asker, got)
				}
			}
		}
	}
}

func TestOnlyAQueryIsAnsweredAndNeverWithMore(t *testing.T) {
	advert := advertOf(strings.Repeat("n", maxTextBytes), "[::]:7347")
	advert.Release, advert.Players = advert.Name, func() int { return 1 << 20 }
	answers, query := mockResponder(t, advert), encodeQuery(sample.token)
	long := slices.Concat(query, make([]byte, maxDatagramBytes))
	for size := range len(long) {
		reply := answers(long[:size], "10.0.0.1:9", time.Duration(size)*time.Second)
		if len(reply) > size || (reply != nil) != (size >= queryBytes && size <= maxDatagramBytes) {
			t.Fatalf("%d bytes get %d", size, len(reply))
		}
	}
	if a, ok := parseAnswer(answers(patched(query, 5, 9), "10.0.0.2:9", time.Hour)); !ok || a.token != sample.token || a.players != 65535 {
		t.Errorf("a query of a later format gets %+v", a)
	}
	for _, other := range [][]byte{patched(query, 0, 0), patched(query, 4, kindAnswer), patched(query, 5, 0)} {
		if answers(other, "10.0.0.2:9", time.Hour) != nil {
			t.Errorf("%x is answered", other[:headerBytes])
		}
	}
}

func TestRates(t *testing.T) {
	answers := mockResponder(t, advertOf("", "[::]:7347"))
	count := func(queries int, after time.Duration, from func(i int) [4]byte) (answered int) {
		for i := range queries {
			if answers(encodeQuery(token{}), netip.AddrPortFrom(netip.AddrFrom4(from(i)), uint16(1+i)).String(), after) != nil {
				answered++
			}
		}
		return answered
	}
	one := func(int) [4]byte { return [4]byte{10, 0, 0, 1} }
	many := func(i int) [4]byte { return [4]byte{10, 1, byte(i >> 8), byte(i)} }
	got := [...]int{
		count(1000, 0, func(i int) [4]byte { return [4]byte{203, 0, 113, byte(i)} }),
		count(1000, 0, one), count(1000, 0, many), count(1000, time.Second, one), count(3*maxTrackedAddresses, time.Minute, many),
	}
	if want := [...]int{0, addressAnswerBurst, answerBurst - addressAnswerBurst, addressAnswerRate, answerBurst}; got != want {
		t.Errorf("answered %v, not %v", got, want)
	}
}

func TestABadAdvertIsNamed(t *testing.T) {
	for want, change := range map[string]func(*Advert){
		`name "a\x1b"`:   func(a *Advert) { a.Name = "a\x1b" },
		"at most 64":     func(a *Advert) { a.Release = strings.Repeat("v", 65) },
		"game's address": func(a *Advert) { a.Game = netip.AddrPort{} },
	} {
		advert, socket := advertOf("", "[::]:7347"), &mockSocket{local: loopback}
		change(&advert)
		if err := Respond(t.Context(), socket, advert); err == nil || !strings.Contains(err.Error(), want) || !socket.closed {
			t.Errorf("got %v, not %s; closed: %v", err, want, socket.closed)
		}
	}
}

// failingReader fails as Windows may, between datagrams.
type failingReader []error

func (f *failingReader) ReadFromUDPAddrPort([]byte) (int, netip.AddrPort, error) {
	err := (*f)[0]
	*f = (*f)[1:]
	return 1, netip.AddrPort{}, err
}

func TestReadingOutlastsErrors(t *testing.T) {
	reset, read := errors.New("connection reset"), 0
	readUntilClosed(&failingReader{reset, nil, reset, reset, nil, net.ErrClosed}, func([]byte, netip.AddrPort) { read++ })
	if read != 2 {
		t.Errorf("read %d datagrams", read)
	}
}
