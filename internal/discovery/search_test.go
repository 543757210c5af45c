package discovery

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/battlesync/battlesync/internal/adapters"
	"github.com/battlesync/battlesync/internal/testkit"
)

// Outside a namespace, every search here must have targets: one without would broadcast.

const testWait = 2 * time.Second

func respond(t *testing.T, listen string, advert Advert) (target string) {
	socket, err := Listen(listen)
	testkit.Must(t, err)
	var responding sync.WaitGroup
	responding.Go(func() {
		if err := Respond(t.Context(), socket, advert); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(responding.Wait)
	return socket.LocalAddr().String()
}

// mockServer passes the nth query's token to a function that makes the replies.
func mockServer(t *testing.T, replies func(n int, t token) [][]byte) (target string) {
	socket, err := Listen("127.0.0.1:0")
	testkit.Must(t, err)
	var serving sync.WaitGroup
	serving.Go(func() {
		n := 0
		readUntilClosed(socket, func(datagram []byte, from netip.AddrPort) {
			asked, _ := parseQuery(datagram)
			n++
			for _, reply := range replies(n, asked) {
				_, _ = socket.WriteToUDPAddrPort(reply, from)
			}
		})
	})
	t.Cleanup(func() { _ = socket.Close(); serving.Wait() })
	return socket.LocalAddr().String()
}

func TestSearchListsEachServerByName(t *testing.T) {
	t.Parallel()
	locked := advertOf("ash", "127.0.0.1:2")
	locked.Password = true
	found, err := Search(t.Context(), []string{respond(t, "127.0.0.1:0", advertOf("Oak", "0.0.0.0:1")), respond(t, "127.0.0.1:0", locked)}, testWait)
	testkit.Must(t, err)
	for i := range found {
		if found[i].Ping < 0 {
			t.Errorf("the ping is %v", found[i].Ping)
		}
		found[i].Ping = 0
	}
	if want := []Server{
		{Join: "127.0.0.1:2#" + testFingerprint, Name: "ash", Version: "v1", Compatible: true, Players: 3, MaxPlayers: 8, NeedsPassword: true},
		{Join: "127.0.0.1:1#" + testFingerprint, Name: "Oak", Version: "v1", Compatible: true, Players: 3, MaxPlayers: 8},
	}; !slices.Equal(found, want) {
		t.Errorf("found %+v", found)
	}
}

func TestSearchOutlastsLossAndNonsense(t *testing.T) {
	t.Parallel()
	target := mockServer(t, func(n int, asked token) [][]byte {
		if n < rounds {
			unasked := sampleWith(func(a *answer) { a.name, a.gamePort = "not asked", 1 })
			hostile := sampleWith(func(a *answer) { a.token, a.name, a.gamePort = asked, "\x1b[2J", 2 })
			return [][]byte{{}, make([]byte, 5000), unasked.encode(), hostile.encode()}
		}
		return [][]byte{new(sampleWith(func(a *answer) { a.token, a.oldestVersion, a.newestVersion = asked, 900, 901 })).encode()}
	})
	if found, err := Search(t.Context(), []string{target}, testWait); err != nil || len(found) != 1 || found[0].Name != sample.name || found[0].Compatible {
		t.Errorf("found %+v, %v", found, err)
	}
}

func TestSearchEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	target := mockServer(t, func(int, token) [][]byte { cancel(); return nil })
	if _, err := Search(ctx, []string{target}, maxWait); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAServerIsListedOnceAtItsBestAddress(t *testing.T) {
	var l list
	for _, c := range []struct {
		from     string
		ping     time.Duration
		wantHost string
		wantPing time.Duration
	}{
		{"::1", 1, "[::1]", 1}, {"169.254.0.1", 9, "169.254.0.1", 9}, {"25.0.0.1", 40, "25.0.0.1", 40}, {"192.168.0.1", 3, "192.168.0.1", 3},
		{"192.168.0.1", 7, "192.168.0.1", 3}, {"25.0.0.1", 30, "192.168.0.1", 3}, {"127.0.0.1", 1, "192.168.0.1", 3},
	} {
		l.add(&sample, netip.MustParseAddr(c.from), c.ping)
		if len(l) != 1 || l[0].Join != c.wantHost+":7347#"+testFingerprint || l[0].Ping != c.wantPing {
			t.Fatalf("after %v the list is %+v", c, l)
		}
	}
	l.add(new(sampleWith(func(a *answer) { a.instance[0]++ })), loopback, 1)
	if len(l) != 2 {
		t.Error("a server with a copy of the key is not listed")
	}
}

func TestTheListIsBounded(t *testing.T) {
	var l list
	for host := range byte(20) {
		for i := range byte(100) {
			l.add(new(sampleWith(func(a *answer) { a.instance = instanceID{host, i} })), netip.AddrFrom4([4]byte{10, 0, 0, host}), 1)
		}
		if want := min(int(host+1)*maxServersPerAddress, maxServers); len(l) != want {
			t.Fatalf("%d servers are listed, not %d", len(l), want)
		}
	}
}

func TestTargets(t *testing.T) {
	lookUp := func(_ context.Context, _, host string) ([]netip.Addr, error) {
		if host != "keep.test" {
			return nil, &net.DNSError{Err: "no such host", Name: host}
		}
		return []netip.Addr{netip.MustParseAddr("::ffff:10.0.0.1"), netip.MustParseAddr("fd00::1")}, nil
	}
	const malformed = "should look like host"
	padded := " 10.0.0.1:9"
	for target, want := range map[string]string{
		padded: "[10.0.0.1:9]", "keep.test:9": "[10.0.0.1:9 [fd00::1]:9]", "10.0.0.1": "[10.0.0.1:7330 10.0.0.1:7331 ", "[::1]": " [::1]:7337]", "::1": "[[::1]:7330 ",
		"gone.test": "no such host", "": malformed, ":9": malformed, "10.0.0.1:0": malformed, "10.0.0.1:70000": malformed, "10.0.0.0/8": malformed,
		"10.0.0.1:9#" + testFingerprint: malformed, "10.0.0.1#" + testFingerprint: malformed,
	} {
		if got := fmt.Sprint(destinations(t.Context(), []string{target, target}, lookUp)); !strings.Contains(got, want) {
			t.Errorf("%q gives %s, not %s", target, got, want)
		}
	}
	if _, err := destinations(t.Context(), slices.Repeat([]string{"127.0.0.1"}, maxTargets+1), lookUp); err == nil {
		t.Error("there is no limit to targets")
	}
	for _, wait := range []time.Duration{-1, 1, time.Hour} {
		if _, err := Search(t.Context(), []string{"127.0.0.1:9"}, wait); err == nil || !strings.Contains(err.Error(), "the wait") {
			t.Errorf("a wait of %v gives %v", wait, err)
		}
	}
}

func TestEverywhere(t *testing.T) {
	var all networks
	for prefix := range strings.FieldsSeq("127.0.0.1/8 192.168.1.5/24 192.168.1.6/24 26.1.2.3/8 10.0.0.5/30 10.0.1.0/31 100.64.0.1/32 fd00::1/64") {
		all = append(all, adapters.Address{Prefix: netip.MustParsePrefix(prefix)})
	}
	if got := fmt.Sprint(all.everywhere()); got != "[255.255.255.255 127.0.0.1 ::1 192.168.1.255 26.255.255.255 10.0.0.7]" {
		t.Errorf("a search would ask %s", got)
	}
}
