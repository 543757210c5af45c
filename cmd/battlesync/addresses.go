package main

import (
	"cmp"
	"net"
	"net/netip"
	"slices"
	"strings"
)

// reachable is an address that others can dial, and the name of its network adapter.
type reachable struct {
	address netip.AddrPort
	adapter string
}

// reachableAt returns the address served or, if that is all of them, this machine's, likeliest first.
func reachableAt(local netip.AddrPort) []reachable {
	if !local.Addr().IsUnspecified() {
		return []reachable{{address: ownAddress(local)}}
	}
	var found []reachable
	adapters, _ := net.Interfaces() // failing that, loopback it is
	for _, adapter := range adapters {
		addresses, _ := adapter.Addrs()
		for _, address := range addresses {
			if prefix, err := netip.ParsePrefix(address.String()); err == nil && adapter.Flags&net.FlagRunning != 0 {
				found = append(found, reachable{netip.AddrPortFrom(prefix.Addr(), local.Port()), adapter.Name})
			}
		}
	}
	return rankAddresses(found, local.Port())
}

// ownAddress is where this machine reaches an address that it serves.
func ownAddress(local netip.AddrPort) netip.AddrPort {
	if local.Addr().IsUnspecified() {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), local.Port())
	}
	return netip.AddrPortFrom(local.Addr().Unmap(), local.Port())
}

// rankAddresses keeps one IPv6 address of each adapter, since the others are its temporary ones.
func rankAddresses(found []reachable, port uint16) (ranked []reachable) {
	for _, r := range found {
		ip := r.address.Addr()
		another := func(kept reachable) bool { return kept.adapter == r.adapter && kept.address.Addr().Is6() }
		if ip.IsGlobalUnicast() && (ip.Is4() || !slices.ContainsFunc(ranked, another)) {
			ranked = append(ranked, r)
		}
	}
	if len(ranked) == 0 {
		return []reachable{{address: ownAddress(netip.AddrPortFrom(netip.IPv4Unspecified(), port))}}
	}
	slices.SortStableFunc(ranked, func(a, b reachable) int { return cmp.Compare(a.rank(), b.rank()) })
	return ranked
}

func (r reachable) rank() int {
	switch {
	case r.virtual():
		return 3
	case r.address.Addr().Is6():
		return 2
	case r.vpn():
		return 1
	}
	return 0
}

func (r reachable) named(prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(strings.ToLower(r.adapter), prefix) })
}

func (r reachable) virtual() bool {
	return r.named("docker", "br-", "virbr", "vmnet", "vmware", "virtualbox", "vboxnet", "vethernet (wsl", "vethernet (default")
}

func (r reachable) vpn() bool {
	return r.named("tailscale", "zerotier", "zt", "hamachi", "ham0", "radmin", "wg", "tun", "utun", "tap")
}

const theInternet = "the internet"

// audience says who can use the address.
func (r reachable) audience() string {
	carrierNAT := netip.MustParsePrefix("100.64.0.0/10")
	switch ip := r.address.Addr(); {
	case ip.IsLoopback():
		return "this machine only"
	case r.virtual():
		return "virtual machines on this one"
	case r.vpn():
		return "your VPN"
	case ip.IsPrivate() || ip.IsLinkLocalUnicast() || carrierNAT.Contains(ip):
		return "your local network"
	case ip.Is6():
		return "the internet, over IPv6"
	}
	return theInternet
}
