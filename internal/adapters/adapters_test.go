package adapters

import (
	"net/netip"
	"strings"
	"testing"
)

func own(prefix, adapter string, onDefaultRoute bool) Address {
	return Address{netip.MustParsePrefix(prefix), adapter, onDefaultRoute}
}

func TestWhoIsLocal(t *testing.T) {
	for machine, c := range map[string]struct {
		up               List
		local, strangers string
	}{
		"any": {nil, "127.0.0.1 ::1 10.1.2.3 ::ffff:192.168.1.9 169.254.0.1 fe80::1%eth0 fd00::1", "203.0.113.9 100.64.0.1 25.0.0.1 2001:db8::1"},
		"a rented server": {
			List{own("203.0.113.7/24", "eth0", true), own("2001:db8::7/64", "eth0", true)}, "203.0.113.7 2001:db8::7", "203.0.113.8 2001:db8::8",
		},
		"behind a provider's NAT": {List{own("100.70.0.7/10", "wwan0", true)}, "100.70.0.7", "100.70.0.8"},
		"behind one, with Tailscale but no route through it": {
			List{own("100.70.0.7/10", "wwan0", true), own("100.99.0.7/32", "Tailscale", false)}, "100.99.0.7", "100.70.0.8",
		},
		"with VPNs": {
			List{own("100.99.0.7/32", "Tailscale", false), own("26.1.2.3/8", "Ethernet 2", false), own("198.18.0.2/24", "ztabc", false)},
			"100.64.0.1 26.9.9.9 198.18.0.3", "25.9.9.9 198.18.1.3 203.0.113.9",
		},
	} {
		for want, peers := range map[bool]string{true: c.local, false: c.strangers} {
			for peer := range strings.FieldsSeq(peers) {
				if c.up.IsLocal(netip.MustParseAddr(peer)) != want {
					t.Errorf("%s: %s is local: %v", machine, peer, !want)
				}
			}
		}
	}
}
