package discovery

import (
	"encoding/binary"
	"net"
	"net/netip"
	"slices"
)

var (
	loopback         = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	limitedBroadcast = netip.AddrFrom4([4]byte{255, 255, 255, 255})
	// sharedSpace is private in effect. Tailscale numbers its peers from it, and puts none of them on a link.
	sharedSpace = netip.MustParsePrefix("100.64.0.0/10")
)

// networks are this machine's addresses, each with its link's prefix length.
type networks []netip.Prefix

// upNetworks leaves out what it cannot read: the rest is still of use.
func upNetworks() (all networks) {
	interfaces, _ := net.Interfaces()
	for _, link := range interfaces {
		if link.Flags&net.FlagUp == 0 {
			continue
		}
		addresses, _ := link.Addrs()
		for _, address := range addresses {
			// Some VPN adapters claim a mask of 0, which would put the whole internet on their link.
			if prefix, err := netip.ParsePrefix(address.String()); err == nil && prefix.Bits() > 0 {
				all = append(all, prefix)
			}
		}
	}
	return all
}

// isLocal counts every link's own range, since Hamachi and Radmin borrow public ones for theirs.
func (all networks) isLocal(address netip.Addr) bool {
	address = address.WithZone("")
	return address.IsLoopback() || address.IsPrivate() || address.IsLinkLocalUnicast() || sharedSpace.Contains(address) ||
		slices.ContainsFunc(all, func(n netip.Prefix) bool { return n.Contains(address) })
}

// areNeighbours reports whether the other address is on the same link as one of this machine's.
func (all networks) areNeighbours(own, other netip.Addr) bool {
	return slices.ContainsFunc(all, func(n netip.Prefix) bool { return n.Addr() == own.WithZone("") && n.Contains(other.WithZone("")) })
}

// isOneHost is false for a source that can only be forged, and whose answer many would get.
func (all networks) isOneHost(address netip.Addr) bool {
	return !address.IsUnspecified() && !address.IsMulticast() && address != limitedBroadcast &&
		!slices.ContainsFunc(all, func(n netip.Prefix) bool { return broadcastOf(n) == address })
}

// everywhere returns what a search with no targets asks. The limited broadcast leaves by one interface only.
func (all networks) everywhere() []netip.Addr {
	addresses := []netip.Addr{limitedBroadcast, loopback, netip.IPv6Loopback()}
	for _, n := range all {
		if broadcast := broadcastOf(n); broadcast.IsValid() && !n.Addr().IsLoopback() && !slices.Contains(addresses, broadcast) {
			addresses = append(addresses, broadcast)
		}
	}
	return addresses
}

// broadcastOf returns the zero Addr for a network that has no broadcast address.
func broadcastOf(network netip.Prefix) netip.Addr {
	if !network.Addr().Is4() || network.Bits() > 30 {
		return netip.Addr{}
	}
	address := network.Addr().As4()
	binary.BigEndian.PutUint32(address[:], binary.BigEndian.Uint32(address[:])|^uint32(0)>>network.Bits())
	return netip.AddrFrom4(address)
}

// sourceTowards returns the address that this machine would send from, or the zero Addr. Nothing is sent.
func sourceTowards(to netip.AddrPort) netip.Addr {
	socket, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(to))
	if err != nil {
		return netip.Addr{}
	}
	defer func() { _ = socket.Close() }() // it was never used
	return socket.LocalAddr().(*net.UDPAddr).AddrPort().Addr().Unmap()
}
