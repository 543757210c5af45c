package csharp_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
)

const relayAt = "11.0.1.2:7348"

// evening is a relay's site, a host's home and a friend's.
type evening struct {
	*internet
	relaySite    *testkit.Namespace
	host, friend *home
	dataDir      string
	server       *conversation
	join, banner string
}

func newEvening(t *testing.T, host, friend homeKind) *evening {
	t.Parallel()
	e := &evening{internet: newInternet(t), dataDir: t.TempDir()}
	e.relaySite, _ = e.site()
	e.relaySite.IP("address add 2001:db8:1::2/64 dev wan")
	e.host, e.friend = e.home(host), e.home(friend)
	return e
}

func (e *evening) program(on *testkit.Namespace, args ...string) *exec.Cmd {
	return on.Enter(exec.Command(serverProgram(e), args...))
}

func (e *evening) startRelay() *conversation {
	relay := converse(e, e.program(e.relaySite, "relay", "--data", e.dataDir, "--token", "for our mod", "--stop-with-stdin"))
	relay.hear()
	return relay
}

func (e *evening) serve(args ...string) {
	e.server = converse(e, e.program(e.host.pc, append([]string{"serve", "--data", e.dataDir, "--config", "off", "--stop-with-stdin"}, args...)...))
	e.readBanner()
}

func withRelay(address string, args ...string) []string {
	return append(args, "--relay", address, "--relay-token", "for our mod")
}

func (e *evening) readBanner() {
	e.Helper()
	e.join, e.banner = strings.Fields(e.server.hear())[2], ""
	for line := ""; !strings.HasPrefix(line, "Data:"); e.banner += line + "\n" {
		line = e.server.hear()
	}
}

func (e *evening) expectIn(text string, wanted ...string) {
	e.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			e.Errorf("%q is not in:\n%s", want, text)
		}
	}
}

func (e *evening) ping(join string) string {
	output, _ := e.program(e.friend.pc, "ping", "--wait", "2s", join).CombinedOutput() // it says why it fails
	return string(output)
}

// friends are two games of each library, in the friend's home, who fight each other.
type friends map[string]*conversation

func (e *evening) invite() friends {
	inGo := exec.Command(os.Args[0])
	inGo.Env = append(os.Environ(), goPlayersVariable+"="+e.join)
	programs, all := map[string]*exec.Cmd{"Go": inGo}, friends{}
	for _, p := range []platform{dotnet, mono} {
		e.Run("needs "+p.name, func(t *testing.T) {
			p.require(t)
			programs[p.name] = p.command(e, "Tests", "peer", "TwoFriendsFromAfar", e.join)
		})
	}
	for name, program := range programs {
		all[name] = converse(e, e.friend.pc.Enter(program))
		e.Log(name, "is in the lobby after", all[name].hear(), "ms")
	}
	return all
}

// expect has a man of each pair move, and wants that seen by a way.
func (f friends) expect(e *evening, way string, mayBreak bool) {
	e.Helper()
	for name, pair := range f {
		if breaks := pair.ask(way); breaks != "0" && !mayBreak {
			e.Errorf("%s has had %s breaks", name, breaks)
		}
	}
}

func TestFriendsGetInBehindEachRouter(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		host, friend      homeKind
		flags             []string
		way, banner, ping string
	}{
		"UPnP":            {host: homeKind{daemon: byUPnP}, flags: []string{"--internet"}, way: "direct", banner: "11.0.2.2:7347 for the internet (your router, by UPnP)", ping: "reached directly at 11.0.2.2:7347"},
		"NAT-PMP":         {host: homeKind{daemon: byNATPMP}, friend: homeKind{isRandom: true}, flags: []string{"--internet"}, way: "direct", banner: "by NAT-PMP", ping: "reached directly"},
		"a refusal":       {host: homeKind{daemon: refusesBoth}, flags: []string{"--internet"}, banner: "Your router refuses", ping: "private address"},
		"no UPnP":         {flags: []string{"--internet"}, banner: "No router answers", ping: "private address"},
		"ordinary NATs":   {flags: withRelay(relayAt), way: "punched", banner: "by way of the relay", ping: "reached through both routers, at 11.0.2.2:7347"},
		"random NATs":     {host: homeKind{isRandom: true}, friend: homeKind{isRandom: true}, flags: withRelay(relayAt), way: "relayed", banner: "by way of the relay", ping: "reached by way of the relay"},
		"two NATs":        {host: homeKind{daemon: byUPnP, isDouble: true}, flags: []string{"--internet"}, banner: "a second one stands in front", ping: "private address"},
		"two, a relay":    {host: homeKind{daemon: byUPnP, isDouble: true}, flags: withRelay(relayAt, "--internet"), way: "punched", banner: "by way of the relay", ping: "through both routers"},
		"IPv6 only":       {host: homeKind{isIPv6Only: true}, friend: homeKind{isIPv6Only: true}, flags: withRelay("[2001:db8:1::2]:7348", "--internet"), way: "direct", banner: "over IPv6", ping: "directly at [2001:db8:2::20]:7347"},
		"IPv6 and IPv4":   {host: homeKind{isIPv6Only: true}, flags: withRelay("relay.test"), way: "relayed", banner: "by way of the relay", ping: "reached by way of the relay"},
		"the wrong token": {flags: []string{"--relay", relayAt}, banner: "The relay wants a token", ping: "has not registered there"},
	} {
		t.Run(name, func(t *testing.T) {
			e := newEvening(t, c.host, c.friend)
			for _, pc := range []*testkit.Namespace{e.host.pc, e.friend.pc} {
				pc.SetHosts("11.0.1.2 relay.test\n2001:db8:1::2 relay.test\n")
			}
			e.startRelay()
			e.serve(c.flags...)
			e.expectIn(e.banner, c.banner)
			e.expectIn(e.ping(e.join), c.ping, map[bool]string{true: "FAULT", false: "You can play"}[c.way == ""])
			if c.way != "" {
				e.invite().expect(e, c.way, false)
			}
		})
	}
}

func TestAMappingIsMadeOnlyWhenAskedForAndOutlastsTheRoutersForgetting(t *testing.T) {
	t.Parallel()
	for name, daemon := range map[string]string{"UPnP": byUPnP, "NAT-PMP": byNATPMP} {
		t.Run(name, func(t *testing.T) {
			e := newEvening(t, homeKind{daemon: daemon}, homeKind{})
			turn := func(on bool) {
				body := fmt.Sprintf(`{"on": %v}`, on)
				request := fmt.Sprintf("PUT /api/internet HTTP/1.0\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
				e.expectIn(e.host.pc.Run(request, "bash", "-c", "exec 3<>/dev/tcp/127.0.0.1/7380; cat >&3; cat <&3"), "202 Accepted")
				e.host.await("the mapping to follow the switch", func() bool { return e.host.isMapped() == on })
			}
			e.serve()
			e.expectIn(e.banner+e.ping(e.join)+fmt.Sprint(e.host.isMapped()), "Nobody outside", "--internet", "FAULT", "false")
			turn(true)
			e.readBanner()
			first, all := e.join, e.invite()
			all.expect(e, "direct", false)

			e.host.boot()
			e.host.await("a new mapping", e.host.isMapped)
			all.expect(e, "direct", true)
			e.server.kill()
			e.serve()
			all.expect(e, "direct", true)
			e.expectIn(e.join, first)
			turn(false)

			e.server.finish()
			e.serve("--internet")
			e.expectIn(e.ping(first), "You can play")
			if e.server.finish(); e.host.isMapped() {
				t.Error("the mapping has outlasted the server")
			}
		})
	}
}

func TestABattleFollowsTheHostToANewAddressAndOutlastsTheRelay(t *testing.T) {
	e := newEvening(t, homeKind{daemon: byUPnP}, homeKind{})
	relay := e.startRelay()
	e.serve(withRelay(relayAt, "--internet")...)
	first, all := e.join, e.invite()
	all.expect(e, "direct", false)
	relay.kill()
	all.expect(e, "direct", false)
	e.startRelay()
	e.renumber(e.host)
	all.expect(e, "punched", true)
	e.readBanner()
	e.expectIn(e.banner+e.ping(first), "11.0.2.3:7347 for the internet", "You can play")
}

func TestRelayedFriendsComeBackWithTheRelay(t *testing.T) {
	e := newEvening(t, homeKind{isRandom: true}, homeKind{isRandom: true})
	relay := e.startRelay()
	e.serve(withRelay(relayAt)...)
	all := e.invite()
	all.expect(e, "relayed", false)
	relay.kill()
	e.readBanner()
	e.expectIn(e.banner+e.ping(e.join), "but the relay does not answer", "the relay is down")
	e.startRelay()
	all.expect(e, "relayed", true)
}
