// Package relay is a meeting point for servers and their players. It introduces them, and passes on their sealed datagrams.
package relay

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"maps"
	"net/netip"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/time/rate"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/internal/span"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/internal/envelope"
	"github.com/battlesync/battlesync/netcode/internal/quota"
	"github.com/battlesync/battlesync/netcode/internal/rendezvous"
	"github.com/battlesync/battlesync/netcode/internal/udp"
)

const (
	// cookiePeriod is how often cookies change. Each is good for two periods.
	cookiePeriod = 30 * time.Second
	// challengesPerS bounds what goes to addresses that have proved nothing.
	challengesPerS = 2000
	// New registrations cost a key agreement, and may be guesses at the token.
	registrationsPerS, householdRegistrationsPerS, householdRegistrationBurst = 500, 2, 20
	// Requests of one household that bear a good cookie.
	householdRequestsPerS, householdRequestBurst = 200, 400
)

// Quotas bound a relay's memory and traffic. Those of an address do not hold for loopback, and an IPv6 address is its /64.
type Quotas struct {
	Servers, ServersPerAddress                   int
	Players, PlayersPerServer, PlayersPerAddress int
	// These hold each way.
	ServerKbps, AddressKbps int
}

// DefaultQuotas let eight friends join a battle at full speed, and 64 fight one.
func DefaultQuotas() Quotas {
	return Quotas{Servers: 1000, ServersPerAddress: 8, Players: 10_000, PlayersPerServer: 256, PlayersPerAddress: 32, ServerKbps: 100_000, AddressKbps: 12_000}
}

// Check names the first that is out of range, as the relay command calls it.
func (q Quotas) Check() error {
	return cmp.Or(
		span.Check("--max-servers", float64(q.Servers), 1, 1e6), span.Check("--max-servers-per-address", float64(q.ServersPerAddress), 1, 1e6),
		span.Check("--max-players", float64(q.Players), 1, 1e6), span.Check("--max-players-per-server", float64(q.PlayersPerServer), 1, 4000),
		span.Check("--max-players-per-address", float64(q.PlayersPerAddress), 1, 1e6),
		span.Check("--server-kbps", float64(q.ServerKbps), 128, 1e8), span.Check("--address-kbps", float64(q.AddressKbps), 128, 1e8),
	)
}

// Config sets up a Relay.
type Config struct {
	Key *keys.Key
	// Token, if there is one, is needed to register.
	Token  string
	Quotas Quotas
	Log    zerolog.Logger
}

// Counts are what a relay has, and has done.
type Counts struct {
	Servers, Players                   int
	ForwardedDatagrams, ForwardedBytes uint64
	// Drops are by reason.
	Drops map[string]uint64
}

// Relay serves one socket.
type Relay struct {
	config Config
	token  keys.Password // nil if none is needed
	writer udp.Writer
	batch  udp.SendBatch

	mu sync.Mutex
	registry
	cookieMAC                        hash.Hash
	challenges, registrations        *rate.Limiter
	ownRegistrations, provenRequests quota.PerHousehold
	counts                           Counts
}

// New takes over the socket, unless it fails. Call Serve next.
func New(socket netcode.Socket, config Config) (*Relay, error) {
	if err := config.Quotas.Check(); err != nil {
		return nil, err
	}
	// Cookies come from the key, so that they outlast a restart.
	r := &Relay{
		config: config, registry: newRegistry(config.Quotas), cookieMAC: hmac.New(sha256.New, keys.Password(config.Key.Secret()).Proof([]byte("cookies"))),
		challenges: rate.NewLimiter(challengesPerS, challengesPerS), registrations: rate.NewLimiter(registrationsPerS, registrationsPerS),
		ownRegistrations: quota.PerHousehold{PerS: householdRegistrationsPerS, Burst: householdRegistrationBurst},
		provenRequests:   quota.PerHousehold{PerS: householdRequestsPerS, Burst: householdRequestBurst},
		counts:           Counts{Drops: map[string]uint64{}},
	}
	if config.Token != "" {
		var err error
		if r.token, err = keys.StretchPassword(config.Token, config.Key.Public()); err != nil {
			return nil, err
		}
	}
	r.writer.Drops = new(envelope.Drops)
	r.writer.Port = udp.OpenServerPort(socket, r.writer.Drops)
	return r, nil
}

// Serve runs until ctx ends, and closes the socket.
func (r *Relay) Serve(ctx context.Context) {
	var reader sync.WaitGroup
	reader.Go(func() { r.writer.Port.Forward(r.take, r.batch.Send) })
	sweep := time.NewTicker(time.Second)
	defer sweep.Stop()
	for {
		select {
		case now := <-sweep.C:
			r.mu.Lock()
			r.forgetSilent(now.Add(-rendezvous.Lifetime), func(s *server) { r.log(s).Msg("server has gone") })
			r.mu.Unlock()
		case <-ctx.Done():
			r.writer.Port.Close()
			reader.Wait()
			return
		}
	}
}

// Counts may be called from any goroutine.
func (r *Relay) Counts() Counts {
	r.mu.Lock()
	defer r.mu.Unlock()
	counts := r.counts
	counts.Servers, counts.Players, counts.Drops = len(r.servers), len(r.players), maps.Clone(counts.Drops)
	maps.Copy(counts.Drops, r.writer.Drops.ByReason())
	return counts
}

func (r *Relay) log(s *server) *zerolog.Event {
	return r.config.Log.Info().Str("fingerprint", s.key.Fingerprint()).Stringer("address", s.peer)
}

func (r *Relay) take(datagram []byte, from udp.Peer, at time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	drop := "malformed"
	if len(datagram) > envelope.RelayedHeaderBytes {
		switch datagram[0] {
		case envelope.TypeRelayed:
			drop = r.toPlayer(datagram, from, at)
		case envelope.TypeProbe, envelope.TypeInit, envelope.TypeSealed:
			drop = r.toServer(datagram, from, at)
		case envelope.TypeCall:
			drop = r.answerCall(datagram, from, at)
		case envelope.TypeRegistration:
			drop = r.answerRegistration(datagram, from, at)
		}
	}
	if drop != "" {
		r.counts.Drops[drop]++
	}
}

func (r *Relay) toPlayer(datagram []byte, from udp.Peer, at time.Time) (drop string) {
	p := r.channels[binary.LittleEndian.Uint32(datagram[1:])]
	if p == nil || p.server.peer.Address() != from.Address() {
		return "unknown_sender"
	}
	return r.forward(datagram[envelope.RelayedHeaderBytes:], p, down, p.peer, at)
}

func (r *Relay) toServer(datagram []byte, from udp.Peer, at time.Time) (drop string) {
	p := r.players[from.Address()]
	if p == nil {
		return "unknown_sender"
	}
	return r.forward(datagram, p, up, p.throughServer, at)
}

func (r *Relay) forward(datagram []byte, p *player, way direction, to udp.Peer, at time.Time) (drop string) {
	size := len(datagram) + envelope.HeaderBytes
	switch {
	case len(datagram) > envelope.MaxOwnBytes:
		return "oversized"
	case !p.household.traffic[way].AllowN(at, size):
		return "address_quota"
	case !p.server.traffic[way].AllowN(at, size):
		return "server_quota"
	}
	r.counts.ForwardedDatagrams++
	r.counts.ForwardedBytes += uint64(size)
	r.batch.Add(&r.writer, datagram, to)
	return ""
}

func (r *Relay) cookie(of netip.AddrPort, at time.Time) rendezvous.Cookie {
	input, _ := of.AppendBinary(binary.LittleEndian.AppendUint64(nil, uint64(at.UnixNano()/int64(cookiePeriod)))) // never fails
	r.cookieMAC.Reset()
	r.cookieMAC.Write(input)
	return rendezvous.Cookie(r.cookieMAC.Sum(nil))
}
