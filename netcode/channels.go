package netcode

import (
	"encoding/binary"
	"maps"
	"sync/atomic"
	"time"

	"github.com/battlesync/battlesync/netcode/internal/envelope"
	"github.com/battlesync/battlesync/netcode/internal/handshake"
	"github.com/battlesync/battlesync/netcode/internal/rendezvous"
	"github.com/battlesync/battlesync/netcode/internal/udp"
)

// maxChannels is for the relay and the tunnels together.
const maxChannels = 4096

// channels are the players whom a server's relay, or a tunnel on its own machine, has introduced.
type channels struct {
	// relayNonce is that of the present registration, if there is one.
	relayNonce atomic.Pointer[rendezvous.Nonce]

	// The reader's:
	open    map[udp.Via]channel
	sweptAt time.Time
}

type channel struct {
	player       udp.Peer
	introducedAt time.Time
}

func (e *Endpoint) takeIntroduction(datagram []byte, from udp.Peer, at time.Time) {
	c := &e.channels
	introduction, ok := rendezvous.Decode[rendezvous.Introduction](datagram)
	nonce, isTunnel := c.relayNonce.Load(), introduction.Nonce == rendezvous.Nonce{}
	if !ok || isTunnel && !from.Address().Addr().IsLoopback() || !isTunnel && (nonce == nil || *nonce != introduction.Nonce) {
		e.drops.Count(envelope.DropForged)
		return
	}
	if at.Sub(c.sweptAt) > time.Second {
		maps.DeleteFunc(c.open, func(_ udp.Via, old channel) bool { return at.Sub(old.introducedAt) > rendezvous.Lifetime })
		c.sweptAt = at
	}
	key, address := udp.Via{Hop: from, Channel: introduction.Channel}, introduction.Player.AddrPort()
	known, isKnown := c.open[key]
	if !isKnown && len(c.open) == maxChannels {
		e.drops.Count(envelope.DropOverQuota)
		return
	}
	if !isKnown || known.player.Address() != address {
		known.player = udp.PeerVia(udp.Via{Hop: from, Channel: key.Channel, IsTunnel: isTunnel}, address)
	}
	c.open[key] = channel{known.player, at}
	if !isTunnel && address.Addr().Is4() == from.Address().Addr().Is4() {
		// It has this end's router expect the player.
		e.writer.Write(append([]byte{envelope.TypePunch}, make([]byte, handshake.PrefixBytes-1)...), udp.PeerAt(address))
	}
}

func (e *Endpoint) unwrap(datagram []byte, from udp.Peer, at time.Time) {
	if known, ok := e.channels.open[udp.Via{Hop: from, Channel: binary.LittleEndian.Uint32(datagram[1:])}]; ok {
		e.dispatchOwn(datagram[envelope.RelayedHeaderBytes:], known.player, at)
	} else {
		e.drops.Count(envelope.DropUnknownConnection)
	}
}
