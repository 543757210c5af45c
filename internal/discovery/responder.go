package discovery

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/battlesync/battlesync/internal/adapters"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Advert is what a server tells those who search.
type Advert struct {
	Name, Release string
	Fingerprint   string
	// Game is the local address of the game's socket. If it names one IP address, answers come only from that.
	Game netip.AddrPort
	// Players is called for each answer.
	Players    func() int
	MaxPlayers int
	Password   bool
	// Anybody answers public addresses too.
	Anybody bool
}

// CheckName returns an error if a server cannot be called so.
func CheckName(name string) error { return checkText("name", name) }

func checkText(what, text string) error {
	if !isText(text) {
		return fmt.Errorf("the server's %s %+.80q must be UTF-8 of at most %d bytes, with no control characters", what, text, maxTextBytes)
	}
	return nil
}

// Respond answers queries until ctx ends, and closes the socket. It fails only at once, for an advert that cannot be sent.
func Respond(ctx context.Context, socket netcode.Socket, advert Advert) error {
	closeSocket := sync.OnceFunc(func() { _ = socket.Close() }) // nothing is buffered
	defer closeSocket()
	r, err := newResponder(socket, advert)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, closeSocket)()
	readUntilClosed(socket, func(datagram []byte, from netip.AddrPort) { r.handle(datagram, from, time.Now()) })
	return nil
}

type responder struct {
	socket netcode.Socket
	// bound and game are the IP addresses of the two sockets. Either may be unspecified.
	bound, game netip.Addr
	advert      Advert
	answer      answer

	networks       networks
	networksExpire time.Time
	overall        *rate.Limiter
	perAddress     map[netip.Addr]*rate.Limiter
}

func newResponder(socket netcode.Socket, advert Advert) (*responder, error) {
	bound, err := netip.ParseAddrPort(socket.LocalAddr().String())
	if err := errors.Join(err, CheckName(advert.Name), checkText("release", advert.Release)); err != nil {
		return nil, err
	}
	if !advert.Game.IsValid() || advert.Game.Port() == 0 || !isFingerprint(advert.Fingerprint) || advert.Players == nil {
		return nil, errors.New("discovery needs the game's address and port, its fingerprint and its number of players")
	}
	r := &responder{
		socket: socket, bound: bound.Addr().Unmap(), game: advert.Game.Addr().Unmap(), advert: advert,
		overall: rate.NewLimiter(answerRate, answerBurst), perAddress: map[netip.Addr]*rate.Limiter{},
		answer: answer{
			fingerprint: advert.Fingerprint, gamePort: advert.Game.Port(), maxPlayers: saturate(advert.MaxPlayers),
			oldestVersion: wire.OldestVersion, newestVersion: wire.Version,
			password: advert.Password, name: advert.Name, release: advert.Release,
		},
	}
	_, _ = rand.Read(r.answer.instance[:]) // never fails
	return r, nil
}

func saturate(count int) uint16 { return uint16(min(max(count, 0), math.MaxUint16)) }

func (r *responder) handle(datagram []byte, from netip.AddrPort, now time.Time) {
	t, ok := parseQuery(datagram)
	if !ok || !r.mayAsk(from, now) || !r.withinRate(from.Addr(), now) {
		return
	}
	r.answer.token, r.answer.players = t, saturate(r.advert.Players())
	if reply := r.answer.encode(); len(reply) <= len(datagram) {
		r.send(reply, from)
	}
}

func (r *responder) mayAsk(from netip.AddrPort, now time.Time) bool {
	if now.After(r.networksExpire) {
		r.networks, r.networksExpire = upNetworks(), now.Add(networksLifetime)
	}
	asker := from.Addr()
	canReachGame := r.game == netip.IPv6Unspecified() || r.game.Is4() == asker.Is4() && (asker.IsLoopback() || !r.game.IsLoopback())
	return canReachGame && from.Port() != 0 && r.networks.isOneHost(asker) && (r.advert.Anybody || adapters.List(r.networks).IsLocal(asker))
}

// withinRate tries the address's own limit first, so that one asker cannot use up the others'.
func (r *responder) withinRate(asker netip.Addr, now time.Time) bool {
	limiter := r.perAddress[asker]
	if limiter == nil {
		if len(r.perAddress) == maxTrackedAddresses {
			clear(r.perAddress) // the overall rate still holds
		}
		limiter = rate.NewLimiter(addressAnswerRate, addressAnswerBurst)
		r.perAddress[asker] = limiter
	}
	return limiter.AllowN(now, 1) && r.overall.AllowN(now, 1)
}

// send answers only from an address that the game listens on, since the asker will dial that.
// A failed write is a lost datagram, and the asker repeats itself.
func (r *responder) send(reply []byte, to netip.AddrPort) {
	switch {
	case r.game.IsUnspecified(), r.game == r.bound, r.bound.IsUnspecified() && adapters.SourceTowards(to) == r.game:
		_, _ = r.socket.WriteToUDPAddrPort(reply, to)
	case to.Addr().IsLoopback(), r.networks.areNeighbours(r.game, to.Addr()):
		// The asker can reach the game's address, but the system would choose another.
		if socket, err := listenOn(r.game, 0); err == nil {
			_, _ = socket.WriteToUDPAddrPort(reply, to)
			_ = socket.Close()
		}
	}
}
