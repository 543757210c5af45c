// Package adapters knows this machine's network adapters, and so who is near it.
package adapters

import (
	"net"
	"net/netip"
	"slices"
	"strings"
)

// Address is one of this machine's, with its link's prefix length.
type Address struct {
	netip.Prefix
	Adapter        string
	OnDefaultRoute bool
}

// List is the addresses of the adapters that are up.
type List []Address

var (
	// sharedSpace numbers Tailscale's peers, and also the customers behind a provider's NAT, who are strangers.
	sharedSpace = netip.MustParsePrefix("100.64.0.0/10")
	// Hamachi and Radmin borrow public ranges, which nobody uses on the internet.
	borrowedRanges = []netip.Prefix{netip.MustParsePrefix("25.0.0.0/8"), netip.MustParsePrefix("26.0.0.0/8")}
)

// Up leaves out what it cannot read: the rest is still of use.
func Up() (all List) {
	interfaces, _ := net.Interfaces()
	defaults := defaultRouteSources()
	for _, adapter := range interfaces {
		if adapter.Flags&net.FlagUp == 0 || adapter.Flags&net.FlagRunning == 0 {
			continue
		}
		addresses, _ := adapter.Addrs()
		for _, address := range addresses {
			prefix, err := netip.ParsePrefix(address.String())
			if err != nil {
				continue
			}
			if prefix.Bits() == 0 { // some VPN adapters claim the whole internet for their link
				prefix = netip.PrefixFrom(prefix.Addr(), prefix.Addr().BitLen())
			}
			all = append(all, Address{prefix, adapter.Name, slices.Contains(defaults, prefix.Addr())})
		}
	}
	return all
}

func (a Address) isNamed(prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(strings.ToLower(a.Adapter), prefix) })
}

// IsVirtual reports whether it leads to virtual machines or containers on this one.
func (a Address) IsVirtual() bool {
	return a.isNamed("docker", "br-", "virbr", "vmnet", "vmware", "virtualbox", "vboxnet", "vethernet (wsl", "vethernet (default")
}

// IsVPN goes by the adapter's name, or by a range that only VPNs use.
func (a Address) IsVPN() bool {
	return a.isNamed("tailscale", "zerotier", "zt", "hamachi", "ham0", "radmin", "netbird", "wt", "wireguard", "wg", "openvpn", "vpn", "tun", "utun", "tap") ||
		sharedSpace.Contains(a.Addr()) && !a.OnDefaultRoute ||
		slices.ContainsFunc(borrowedRanges, func(borrowed netip.Prefix) bool { return borrowed.Contains(a.Addr()) })
}

// IsPrivate reports whether an address is loopback, private or link-local, and so local whatever the adapters are.
func IsPrivate(peer netip.Addr) bool {
	return peer.IsLoopback() || peer.IsPrivate() || peer.IsLinkLocalUnicast()
}

// IsLocal reports whether a peer is private, this machine itself, or on one of its VPNs.
// The neighbours in a rented server's public subnet are not.
func (all List) IsLocal(peer netip.Addr) bool {
	peer = peer.WithZone("").Unmap()
	return IsPrivate(peer) || slices.ContainsFunc(all, func(own Address) bool {
		return own.Addr() == peer || own.IsVPN() && all.leadsTo(own, peer)
	})
}

// leadsTo allows for Tailscale, which puts none of its peers on the link. Behind a provider's NAT, only the route tells them from its customers.
func (all List) leadsTo(vpn Address, peer netip.Addr) bool {
	if !sharedSpace.Contains(vpn.Addr()) || !sharedSpace.Contains(peer) {
		return vpn.Contains(peer)
	}
	isBehindProvider := slices.ContainsFunc(all, func(own Address) bool { return sharedSpace.Contains(own.Addr()) && !own.IsVPN() })
	return !isBehindProvider || SourceTowards(netip.AddrPortFrom(peer, 9)) == vpn.Addr()
}

// SourceTowards returns the address that this machine would send from, or the zero Addr. Nothing is sent.
func SourceTowards(to netip.AddrPort) netip.Addr {
	socket, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(to))
	if err != nil {
		return netip.Addr{}
	}
	defer func() { _ = socket.Close() }() // it was never used
	return socket.LocalAddr().(*net.UDPAddr).AddrPort().Addr().Unmap()
}

func defaultRouteSources() (sources []netip.Addr) {
	// These ranges are reserved, so no network has a route of its own to them.
	for _, far := range []string{"192.88.99.254:9", "[2001:2::254]:9"} {
		sources = append(sources, SourceTowards(netip.MustParseAddrPort(far)))
	}
	return sources
}
