package relay

import (
	"crypto/rand"
	"encoding/binary"
	"net/netip"
	"time"

	"golang.org/x/time/rate"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode/internal/envelope"
	"github.com/battlesync/battlesync/netcode/internal/quota"
	"github.com/battlesync/battlesync/netcode/internal/rendezvous"
	"github.com/battlesync/battlesync/netcode/internal/udp"
)

type direction int

// Up is towards a server.
const up, down direction = 0, 1

// traffic is an allowance of bytes each way.
type traffic [2]*rate.Limiter

func newTraffic(limit rate.Limit) traffic {
	// A quarter of a second is more than a tick's burst.
	burstBytes := int(min(max(limit/4, 4*envelope.MaxDatagramBytes), 1<<30))
	return traffic{rate.NewLimiter(limit, burstBytes), rate.NewLimiter(limit, burstBytes)}
}

func bytesPerS(kbps int) rate.Limit { return rate.Limit(kbps) * 125 }

type server struct {
	key       keys.PublicKey
	secret    keys.Password
	peer      udp.Peer
	nonce     rendezvous.Nonce
	household *household
	traffic   traffic
	players   map[*player]bool
	heardAt   time.Time
}

type player struct {
	peer, throughServer udp.Peer
	channel             uint32
	server              *server
	household           *household
	calledAt            time.Time
}

// household lasts while it has a server or a player.
type household struct {
	address          netip.Addr
	servers, players int
	traffic          traffic
}

// registry has only those who have proved their addresses, and no more of them than the quotas allow.
type registry struct {
	quotas     Quotas
	servers    map[rendezvous.Fingerprint]*server
	players    map[netip.AddrPort]*player
	channels   map[uint32]*player
	households map[netip.Addr]*household
}

func newRegistry(quotas Quotas) registry {
	return registry{quotas, map[rendezvous.Fingerprint]*server{}, map[netip.AddrPort]*player{}, map[uint32]*player{}, map[netip.Addr]*household{}}
}

func (r *registry) householdOf(peer udp.Peer) *household {
	address := peer.Address().Addr()
	if !address.IsLoopback() {
		address = quota.Household(address)
	}
	if known := r.households[address]; known != nil {
		return known
	}
	if address.IsLoopback() {
		return &household{address: address, traffic: newTraffic(rate.Inf)}
	}
	return &household{address: address, traffic: newTraffic(bytesPerS(r.quotas.AddressKbps))}
}

func (r *registry) count(h *household, servers, players int) {
	h.servers, h.players, r.households[h.address] = h.servers+servers, h.players+players, h
	if h.servers+h.players == 0 {
		delete(r.households, h.address)
	}
}

// register reports whether there was room. A server that has moved keeps its players.
func (r *registry) register(s *server, at udp.Peer, nonce rendezvous.Nonce, now time.Time) bool {
	if home := r.householdOf(at); home != s.household {
		if home.servers >= r.quotas.ServersPerAddress && !home.address.IsLoopback() || s.household == nil && len(r.servers) >= r.quotas.Servers {
			return false
		}
		if s.household == nil {
			s.traffic, s.players = newTraffic(bytesPerS(r.quotas.ServerKbps)), map[*player]bool{}
			r.servers[keys.RawFingerprint(s.key.Fingerprint())] = s
		} else {
			r.count(s.household, -1, 0)
		}
		s.household = home
		r.count(home, 1, 0)
	}
	if s.peer != at {
		s.peer = at
		for p := range s.players {
			p.aimAtServer()
		}
	}
	s.nonce, s.heardAt = nonce, now
	return true
}

func (p *player) aimAtServer() {
	p.throughServer = udp.PeerVia(udp.Via{Hop: p.server.peer, Channel: p.channel}, p.peer.Address())
}

// seat gives a player a channel to a server, in place of any to another. It returns nil if there is no room.
func (r *registry) seat(peer udp.Peer, s *server, now time.Time) *player {
	p := r.players[peer.Address()]
	if p != nil && p.server != s {
		r.unseat(p)
		p = nil
	}
	if p == nil {
		home := r.householdOf(peer)
		if len(r.players) >= r.quotas.Players || len(s.players) >= r.quotas.PlayersPerServer || home.players >= r.quotas.PlayersPerAddress && !home.address.IsLoopback() {
			return nil
		}
		p = &player{peer: peer, channel: r.freeChannel(), server: s, household: home}
		p.aimAtServer()
		r.players[peer.Address()], r.channels[p.channel], s.players[p] = p, p, true
		r.count(home, 0, 1)
	}
	p.peer, p.calledAt = peer, now
	return p
}

// freeChannel is random, so that nobody can send to a player by forging its server's address.
func (r *registry) freeChannel() uint32 {
	for {
		var drawn [4]byte
		_, _ = rand.Read(drawn[:]) // never fails
		if channel := binary.LittleEndian.Uint32(drawn[:]); r.channels[channel] == nil {
			return channel
		}
	}
}

func (r *registry) unseat(p *player) {
	delete(r.players, p.peer.Address())
	delete(r.channels, p.channel)
	delete(p.server.players, p)
	r.count(p.household, 0, -1)
}

func (r *registry) forgetSilent(since time.Time, onGone func(*server)) {
	for fingerprint, s := range r.servers {
		isGone := s.heardAt.Before(since)
		for p := range s.players {
			if isGone || p.calledAt.Before(since) {
				r.unseat(p)
			}
		}
		if isGone {
			delete(r.servers, fingerprint)
			r.count(s.household, -1, 0)
			onGone(s)
		}
	}
}
