package main

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/battlesync/battlesync/internal/adapters"
)

// reachable is an address that others can dial, and the adapter that has it, if that is known.
type reachable struct {
	address netip.AddrPort
	own     adapters.Address
}

// reachableAt returns the address served or, if that is all of them, this machine's, likeliest first.
func reachableAt(local netip.AddrPort) []reachable {
	up := adapters.Up()
	if local.Addr().IsUnspecified() {
		return rankAddresses(up, local.Port())
	}
	served := reachable{address: ownAddress(local)}
	if i := slices.IndexFunc(up, func(own adapters.Address) bool { return own.Addr() == served.address.Addr() }); i >= 0 && !local.Addr().IsLoopback() {
		served.own = up[i]
	}
	return []reachable{served}
}

// ownAddress is where this machine reaches an address that it serves.
func ownAddress(local netip.AddrPort) netip.AddrPort {
	if local.Addr().IsUnspecified() {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), local.Port())
	}
	return netip.AddrPortFrom(local.Addr().Unmap(), local.Port())
}

// rankAddresses keeps one IPv6 address of each adapter, since the others are its temporary ones.
func rankAddresses(up adapters.List, port uint16) (ranked []reachable) {
	for _, own := range slices.SortedStableFunc(slices.Values(up), func(a, b adapters.Address) int { return cmp.Compare(rank(a), rank(b)) }) {
		ip := own.Addr()
		another := func(kept reachable) bool { return kept.own.Adapter == own.Adapter && kept.address.Addr().Is6() }
		if ip.IsGlobalUnicast() && (ip.Is4() || !slices.ContainsFunc(ranked, another)) {
			ranked = append(ranked, reachable{netip.AddrPortFrom(ip, port), own})
		}
	}
	if len(ranked) == 0 {
		return []reachable{{address: ownAddress(netip.AddrPortFrom(netip.IPv4Unspecified(), port))}}
	}
	return ranked
}

// rank puts the default route first, whatever its adapter is called. Names only order the rest.
func rank(own adapters.Address) int {
	switch {
	case own.OnDefaultRoute && own.Addr().Is4():
		return 0
	case own.OnDefaultRoute:
		return 1
	case own.IsVirtual():
		return 5
	case own.Addr().Is6():
		return 4
	case own.IsVPN():
		return 3
	}
	return 2
}

const theInternet = "the internet"

// audience says who can use the address.
func (r reachable) audience() string {
	carrierNAT := netip.MustParsePrefix("100.64.0.0/10")
	switch ip := r.address.Addr(); {
	case ip.IsLoopback():
		return "this machine only"
	case r.own.IsVirtual() && !r.own.OnDefaultRoute:
		return "virtual machines on this one"
	case r.own.IsVPN():
		return "your VPN"
	case ip.IsPrivate() || ip.IsLinkLocalUnicast() || carrierNAT.Contains(ip):
		return "your local network"
	case ip.Is6():
		return "the internet, over IPv6"
	}
	return theInternet
}
