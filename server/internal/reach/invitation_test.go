package reach

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/internal/adapters"
	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/server/internal/router"
)

var pin = keys.JoinString{Fingerprint: keys.PublicKey{1}.Fingerprint()}

// machine takes an address and its adapter's name in turn. The last is on the default route.
func machine(pairs ...string) []adapters.Reachable {
	var found adapters.List
	for i := 0; i < len(pairs); i += 2 {
		ip := netip.MustParseAddr(pairs[i])
		found = append(found, adapters.Address{Prefix: netip.PrefixFrom(ip, ip.BitLen()), Adapter: pairs[i+1], OnDefaultRoute: i == len(pairs)-2})
	}
	return adapters.Ranked(found, 7347)
}

func TestTheDefaultRoutesAddressComesFirstAndTheJoinStringHasAllThatAreOfUse(t *testing.T) {
	f := facts{addresses: machine("127.0.0.1", "lo", "172.17.0.1", "docker0", "100.64.0.7", "Tailscale", "fe80::1", "Wi-Fi",
		"2001:db8::1", "Wi-Fi", "2001:db8::2", "Wi-Fi", "192.168.56.1", "Ethernet 2", "192.168.1.20", "vEthernet (Default)")}
	invitation := f.invitation(pin)
	var listed []string
	for _, way := range invitation.Ways {
		listed = append(listed, way.Address+" "+way.For)
	}
	want := "192.168.1.20:7347 your local network; 192.168.56.1:7347 your local network; 100.64.0.7:7347 your VPN; " +
		"[2001:db8::1]:7347 the internet, over IPv6; 172.17.0.1:7347 virtual machines on this one"
	join, err := keys.ParseJoinString(invitation.Join)
	if got := strings.Join(listed, "; "); got != want || err != nil || fmt.Sprint(join.Ways()) != "[192.168.1.20:7347 192.168.56.1:7347 100.64.0.7:7347 [2001:db8::1]:7347]" {
		t.Errorf("%s\n%v, %v", got, join.Ways(), err)
	}
}

func TestItSaysWhoCanReachTheServerAndWhatToDo(t *testing.T) {
	home, public, relay := machine("192.168.1.20", "eth0"), netip.MustParseAddrPort("203.0.113.5:7347"), keys.Way{Host: "relay.example", Port: 1, IsRelay: true}
	mapped := router.State{Outcome: router.Mapped, External: public}
	for want, f := range map[string]facts{
		"no off --internet":           {addresses: home},
		"no off without --listen":     {addresses: machine("127.0.0.1", "lo")},
		"yes not_needed firewall":     {addresses: machine("203.0.113.5", "eth0"), isAsked: true},
		"ipv6 off IPv6 firewall":      {addresses: machine("2001:db8::1", "eth0")},
		"asking asking being opened":  {addresses: home, isAsked: true},
		"yes mapped your router":      {addresses: home, isAsked: true, router: mapped, lastMapped: public},
		"no no_router Turn on UPnP":   {addresses: home, isAsked: true, router: router.State{Outcome: router.NoRouter}},
		"no refused error 606":        {addresses: home, isAsked: true, router: router.State{Outcome: router.Refused, Err: errors.New("error 606")}},
		"no second_nat --relay":       {addresses: home, isAsked: true, router: router.State{Outcome: router.SecondNAT}},
		"no off --relay-token":        {addresses: home, relay: relay, registration: netcode.Registration{Err: netcode.ErrRelayToken}},
		"yes mapped does not answer":  {addresses: home, isAsked: true, router: mapped, relay: relay, registration: netcode.Registration{Err: netcode.ErrRelaySilent}},
		"yes second_nat of the relay": {addresses: home, isAsked: true, router: mapped, relay: relay, registration: netcode.Registration{SeenAt: netip.MustParseAddrPort("198.51.100.9:1")}},
	} {
		got, words := f.invitation(pin), strings.SplitN(want, " ", 3)
		if got.Outside != words[0] || got.Router != words[1] || !strings.Contains(got.Summary+strings.Join(got.Advice, " "), words[2]) {
			t.Errorf("want %s, got %+v", want, got)
		}
	}
}
