package discovery

import (
	"encoding/binary"
	"net/netip"
	"slices"

	"github.com/battlesync/battlesync/internal/adapters"
)

var (
	loopback         = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	limitedBroadcast = netip.AddrFrom4([4]byte{255, 255, 255, 255})
)

// networks are this machine's addresses, each with its link's prefix length.
type networks adapters.List

func upNetworks() networks { return networks(adapters.Up()) }

// areNeighbours reports whether the other address is on the same link as one of this machine's.
func (all networks) areNeighbours(own, other netip.Addr) bool {
	return slices.ContainsFunc(all, func(n adapters.Address) bool { return n.Addr() == own.WithZone("") && n.Contains(other.WithZone("")) })
}

// isOneHost is false for a source that can only be forged, and whose answer many would get.
func (all networks) isOneHost(address netip.Addr) bool {
	return !address.IsUnspecified() && !address.IsMulticast() && address != limitedBroadcast &&
		!slices.ContainsFunc(all, func(n adapters.Address) bool { return broadcastOf(n.Prefix) == address })
}

// everywhere returns what a search with no targets asks. The limited broadcast leaves by one interface only.
func (all networks) everywhere() []netip.Addr {
	addresses := []netip.Addr{limitedBroadcast, loopback, netip.IPv6Loopback()}
	for _, n := range all {
		if broadcast := broadcastOf(n.Prefix); broadcast.IsValid() && !n.Addr().IsLoopback() && !slices.Contains(addresses, broadcast) {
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
