package udp

import "net/netip"

// Peer is the other end of a datagram's way, and all that is needed to answer it. A server must answer
// from the address that it was asked at, or the client's NAT or firewall drops the answer.
type Peer struct {
	address netip.AddrPort
	// local is not valid where the system is left to choose.
	local netip.Addr
	// via is nil for a peer that is sent to at its address.
	via *Via
}

// Via is a channel of a relay, or of a tunnel, which passes datagrams on.
type Via struct {
	Hop      Peer
	Channel  uint32
	IsTunnel bool
}

// PeerVia returns the peer on a channel, whose own address the hop has named.
func PeerVia(via Via, address netip.AddrPort) Peer { return Peer{address: address, via: &via} }

// Way says how datagrams travel.
type Way string

// To a server, a Punched way is Direct.
const Direct, Punched, Relayed, Tunnelled Way = "direct", "punched", "relayed", "tunnelled"

func (p Peer) Way() Way {
	switch {
	case p.via == nil:
		return Direct
	case p.via.IsTunnel:
		return Tunnelled
	}
	return Relayed
}

// PeerAt gives an IPv4 peer one form, whichever kind of socket it reached.
func PeerAt(address netip.AddrPort) Peer {
	return Peer{address: netip.AddrPortFrom(address.Addr().Unmap(), address.Port())}
}

// Address says who the peer is, for limits, bans and logs.
func (p Peer) Address() netip.AddrPort { return p.address }

func (p Peer) String() string { return p.address.String() }
