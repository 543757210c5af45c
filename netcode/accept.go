package netcode

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"hash"
	"net/netip"
	"time"

	"github.com/flynn/noise"
	"golang.org/x/time/rate"
)

// acceptor is the server's half of the handshake. Probes and cookies are handled
// on the reader, with no state; key agreements run on a goroutine of their own.
type acceptor struct {
	endpoint *Endpoint
	keypair  noise.DHKey
	inits    chan provenInit
	accepted chan *Conn

	// The reader's:
	cookieMAC  hash.Hash
	cookieRate *rate.Limiter
	perAddress map[netip.Addr]*rate.Limiter

	// The goroutine's:
	overall *rate.Limiter
	// answered outlives the cookies in it, so a repeated init never makes a second Conn.
	answered, answeredBefore map[[cookieBytes]byte][]byte
	answeredSince            time.Time
}

type provenInit struct {
	datagram []byte
	from     route
}

func newAcceptor(e *Endpoint, key *Key) *acceptor {
	public := key.Public()
	return &acceptor{
		endpoint:   e,
		keypair:    noise.DHKey{Private: key.Secret(), Public: public[:]},
		inits:      make(chan provenInit, handshakeQueueDepth),
		accepted:   make(chan *Conn),
		cookieMAC:  hmac.New(sha256.New, []byte(rand.Text())),
		cookieRate: rate.NewLimiter(cookieRate, cookieBurst),
		perAddress: map[netip.Addr]*rate.Limiter{},
		overall:    rate.NewLimiter(handshakeRate, handshakeBurst),
	}
}

// cookie is good in the period of its issue and the next.
func (a *acceptor) cookie(attempt attemptID, from route, at time.Time) []byte {
	input := le.AppendUint64(attempt[:], uint64(at.UnixNano()/int64(cookieLifetime/2)))
	address := from.peer.Addr().As16()
	a.cookieMAC.Reset()
	a.cookieMAC.Write(le.AppendUint16(append(input, address[:]...), from.peer.Port()))
	return a.cookieMAC.Sum(nil)[:cookieBytes]
}

func (a *acceptor) answerProbe(probe []byte, from route) {
	body := probe[handshakeHeaderBytes:]
	if len(probe) < probeBytes || !bytes.HasPrefix(body, []byte(magic)) {
		a.endpoint.drops.count(dropMalformed)
		return
	}
	if !a.cookieRate.Allow() {
		a.endpoint.drops.count(dropHandshakeRate)
		return
	}
	attempt := attemptOf(probe)
	if le.Uint16(body[len(magic):]) != transportVersion {
		reply := le.AppendUint16(attempt.header(typeWrongVersion), transportVersion)
		a.endpoint.write(le.AppendUint16(reply, transportVersion), from)
		return
	}
	reply := append(attempt.header(typeCookie), a.cookie(attempt, from, time.Now())...)
	a.endpoint.write(append(reply, a.keypair.Public...), from)
}

func (a *acceptor) queueInit(init []byte, from route) {
	if len(init) != initBytes {
		a.endpoint.drops.count(dropMalformed)
		return
	}
	now, attempt, cookie := time.Now(), attemptOf(init), init[handshakeHeaderBytes:][:cookieBytes]
	if !hmac.Equal(cookie, a.cookie(attempt, from, now)) &&
		!hmac.Equal(cookie, a.cookie(attempt, from, now.Add(-cookieLifetime/2))) {
		a.endpoint.drops.count(dropBadCookie)
		return
	}
	if a.addressMayTry(from.peer.Addr()) {
		select {
		case a.inits <- provenInit{bytes.Clone(init), from}:
			return
		default:
		}
	}
	a.endpoint.drops.count(dropHandshakeRate)
}

func (a *acceptor) addressMayTry(address netip.Addr) bool {
	if address.IsLoopback() {
		return true
	}
	if address.Is6() { // one household has a whole /64
		address = netip.PrefixFrom(address, 64).Masked().Addr()
	}
	limiter := a.perAddress[address]
	if limiter == nil {
		if len(a.perAddress) == maxTrackedAddresses {
			clear(a.perAddress) // the overall rate still holds
		}
		limiter = rate.NewLimiter(addressHandshakeRate, addressHandshakeBurst)
		a.perAddress[address] = limiter
	}
	return limiter.Allow()
}

func (a *acceptor) run() {
	for {
		select {
		case <-a.endpoint.closed:
			return
		case init := <-a.inits:
			a.answerInit(init)
		}
	}
}

func (a *acceptor) answerInit(init provenInit) {
	if now := time.Now(); now.Sub(a.answeredSince) > cookieLifetime {
		a.answered, a.answeredBefore, a.answeredSince = map[[cookieBytes]byte][]byte{}, a.answered, now
	}
	cookie := [cookieBytes]byte(init.datagram[handshakeHeaderBytes:])
	for _, answered := range []map[[cookieBytes]byte][]byte{a.answered, a.answeredBefore} {
		if response := answered[cookie]; response != nil {
			a.endpoint.write(response, init.from)
			return
		}
	}
	if !a.overall.Allow() {
		a.endpoint.drops.count(dropHandshakeRate)
		return
	}
	conn, response, err := a.agreeKeys(init)
	if err != nil {
		a.endpoint.drops.count(dropForged)
		return
	}
	if !a.endpoint.register(conn) {
		return // the ID is taken; the dialler's next try draws another
	}
	a.answered[cookie] = response
	a.endpoint.write(response, init.from)
	select {
	case a.accepted <- conn:
	case <-a.endpoint.closed:
	}
}

func (a *acceptor) agreeKeys(init provenInit) (*Conn, []byte, error) {
	config := noiseConfig()
	config.StaticKeypair = a.keypair
	state, err := noise.NewHandshakeState(config)
	if err != nil {
		return nil, nil, err
	}
	if _, _, _, err := state.ReadMessage(nil, init.datagram[handshakeHeaderBytes+cookieBytes:]); err != nil {
		return nil, nil, err
	}
	var id [4]byte
	_, _ = rand.Read(id[:]) // never fails
	response, fromClient, toClient, err := state.WriteMessage(attemptOf(init.datagram).header(typeResponse), id[:])
	if err != nil {
		return nil, nil, err
	}
	conn := newConn(a.endpoint, le.Uint32(id[:]), init.from.peer, toClient, fromClient, state.ChannelBinding())
	conn.route, conn.serverKey = init.from, PublicKey(a.keypair.Public)
	conn.accepted, conn.awaitingHello = true, true
	conn.inbox.expect(init.from)
	conn.LimitMessages(maxHelloBytes)
	return conn, response, nil
}
