package adapters

import (
	"cmp"
	"net/netip"
	"slices"
)

// Reachable is an address that others can dial, and the adapter that has it, if that is known.
type Reachable struct {
	Address netip.AddrPort
	Own     Address
}

// ReachableAt returns the address served or, if that is all of them, this machine's, likeliest first.
func ReachableAt(local netip.AddrPort) []Reachable {
	up := Up()
	if local.Addr().IsUnspecified() {
		return Ranked(up, local.Port())
	}
	served := Reachable{Address: OwnAddress(local)}
	if i := slices.IndexFunc(up, func(own Address) bool { return own.Addr() == served.Address.Addr() }); i >= 0 && !local.Addr().IsLoopback() {
		served.Own = up[i]
	}
	return []Reachable{served}
}

// OwnAddress is where this machine reaches an address that it serves.
func OwnAddress(local netip.AddrPort) netip.AddrPort {
	if local.Addr().IsUnspecified() {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), local.Port())
	}
	return netip.AddrPortFrom(local.Addr().Unmap(), local.Port())
}

// Ranked keeps one IPv6 address of each adapter, since the others are its temporary ones.
func Ranked(up List, port uint16) (ranked []Reachable) {
	for _, own := range slices.SortedStableFunc(slices.Values(up), func(a, b Address) int { return cmp.Compare(rank(a), rank(b)) }) {
		ip := own.Addr()
		another := func(kept Reachable) bool { return kept.Own.Adapter == own.Adapter && kept.Address.Addr().Is6() }
		if ip.IsGlobalUnicast() && (ip.Is4() || !slices.ContainsFunc(ranked, another)) {
			ranked = append(ranked, Reachable{netip.AddrPortFrom(ip, port), own})
		}
	}
	if len(ranked) == 0 {
		return []Reachable{{Address: OwnAddress(netip.AddrPortFrom(netip.IPv4Unspecified(), port))}}
	}
	return ranked
}

// rank puts the default route first, whatever its adapter is called. Names only order the rest.
func rank(own Address) int {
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

// Audiences that others tell apart.
const TheInternet, TheInternetOverIPv6, ThisMachine, VirtualMachines = "the internet", "the internet, over IPv6", "this machine only", "virtual machines on this one"

// Audience says who can use the address.
func (r Reachable) Audience() string {
	switch ip := r.Address.Addr(); {
	case ip.IsLoopback():
		return ThisMachine
	case r.Own.IsVirtual() && !r.Own.OnDefaultRoute:
		return VirtualMachines
	case r.Own.IsVPN():
		return "your VPN"
	case !IsPublic(ip):
		return "your local network"
	case ip.Is6():
		return TheInternetOverIPv6
	}
	return TheInternet
}

// IsPublic reports whether an address can be reached from the internet, firewalls aside.
func IsPublic(ip netip.Addr) bool {
	return ip.IsGlobalUnicast() && !ip.IsPrivate() && !sharedSpace.Contains(ip)
}
