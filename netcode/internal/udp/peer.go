package udp

import "net/netip"

// Peer is the other end of a datagram's way, and all that is needed to answer it. A server must answer
// from the address that it was asked at, or the client's NAT or firewall drops the answer.
type Peer struct {
	address netip.AddrPort
	// local is not valid where the system is left to choose.
	local netip.Addr
}

// PeerAt gives an IPv4 peer one form, whichever kind of socket it reached.
func PeerAt(address netip.AddrPort) Peer {
	return Peer{address: netip.AddrPortFrom(address.Addr().Unmap(), address.Port())}
}

// Address says who the peer is, for limits, bans and logs.
func (p Peer) Address() netip.AddrPort { return p.address }

func (p Peer) String() string { return p.address.String() }
