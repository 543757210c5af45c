package handshake

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"iter"
	"time"

	"github.com/flynn/noise"
	"golang.org/x/time/rate"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode/internal/envelope"
	"github.com/battlesync/battlesync/netcode/internal/quota"
	"github.com/battlesync/battlesync/netcode/internal/udp"
)

const (
	cookieLifetime      = 10 * time.Second
	handshakeQueueDepth = 256
	// Key agreements a second, in all and for one address. They also pace password guessing.
	handshakeRate, handshakeBurst               = 500, 500
	addressHandshakeRate, addressHandshakeBurst = 10, 200
	// Cookie replies a second, which bounds the upload that spoofed probes can use.
	cookieRate, cookieBurst = 2000, 2000
)

// Acceptor is the server's half of the handshake. Probes and cookies are handled
// on the reader, with no state; key agreements run on a goroutine of their own.
type Acceptor struct {
	writer  *udp.Writer
	keypair noise.DHKey
	inits   chan provenInit

	// The reader's:
	cookieMAC  hash.Hash
	cookieRate *rate.Limiter
	perAddress quota.PerHousehold

	// The goroutine's:
	overall *rate.Limiter
	// answered outlives the cookies in it, so a repeated init never makes a second session.
	answered, answeredBefore map[[cookieBytes]byte][]byte
	answeredSince            time.Time
}

type provenInit struct {
	datagram []byte
	from     udp.Peer
}

func NewAcceptor(writer *udp.Writer, key *keys.Key) *Acceptor {
	public := key.Public()
	return &Acceptor{
		writer:     writer,
		keypair:    noise.DHKey{Private: key.Secret(), Public: public[:]},
		inits:      make(chan provenInit, handshakeQueueDepth),
		cookieMAC:  hmac.New(sha256.New, []byte(rand.Text())),
		cookieRate: rate.NewLimiter(cookieRate, cookieBurst),
		perAddress: quota.PerHousehold{PerS: addressHandshakeRate, Burst: addressHandshakeBurst},
		overall:    rate.NewLimiter(handshakeRate, handshakeBurst),
	}
}

// cookie is good in the period of its issue and the next.
func (a *Acceptor) cookie(attempt attemptID, from udp.Peer, at time.Time) []byte {
	input := binary.LittleEndian.AppendUint64(attempt[:], uint64(at.UnixNano()/int64(cookieLifetime/2)))
	address := from.Address().Addr().As16()
	a.cookieMAC.Reset()
	a.cookieMAC.Write(binary.LittleEndian.AppendUint16(append(input, address[:]...), from.Address().Port()))
	if from.Way() != udp.Direct {
		a.cookieMAC.Write([]byte(from.Way()))
	}
	return a.cookieMAC.Sum(nil)[:cookieBytes]
}

func (a *Acceptor) AnswerProbe(probe []byte, from udp.Peer) {
	body := probe[PrefixBytes:]
	if len(probe) < probeBytes || !bytes.HasPrefix(body, []byte(magic)) {
		a.writer.Drops.Count(envelope.DropMalformed)
		return
	}
	if !a.cookieRate.Allow() {
		a.writer.Drops.Count(envelope.DropHandshakeRate)
		return
	}
	attempt := attemptOf(probe)
	if binary.LittleEndian.Uint16(body[len(magic):]) != transportVersion {
		reply := binary.LittleEndian.AppendUint16(attempt.header(envelope.TypeWrongVersion), transportVersion)
		a.writer.Write(binary.LittleEndian.AppendUint16(reply, transportVersion), from)
		return
	}
	reply := append(attempt.header(envelope.TypeCookie), a.cookie(attempt, from, time.Now())...)
	a.writer.Write(append(reply, a.keypair.Public...), from)
}

func (a *Acceptor) QueueInit(init []byte, from udp.Peer) {
	if len(init) != initBytes {
		a.writer.Drops.Count(envelope.DropMalformed)
		return
	}
	now, attempt, cookie := time.Now(), attemptOf(init), init[PrefixBytes:][:cookieBytes]
	if !hmac.Equal(cookie, a.cookie(attempt, from, now)) &&
		!hmac.Equal(cookie, a.cookie(attempt, from, now.Add(-cookieLifetime/2))) {
		a.writer.Drops.Count(envelope.DropBadCookie)
		return
	}
	if address := from.Address().Addr(); address.IsLoopback() && from.Way() == udp.Direct || a.perAddress.Allow(address) {
		select {
		case a.inits <- provenInit{bytes.Clone(init), from}:
			return
		default:
		}
	}
	a.writer.Drops.Count(envelope.DropHandshakeRate)
}

// Sessions agrees keys until closed is. The dialler hears of a session only with confirm.
func (a *Acceptor) Sessions(closed <-chan struct{}) iter.Seq[*Session] {
	return func(yield func(*Session) bool) {
		for {
			select {
			case <-closed:
				return
			case init := <-a.inits:
				session := a.answerInit(init)
				if session != nil && !yield(session) {
					return
				}
			}
		}
	}
}

// Confirm answers the session's init, now and whenever that comes again.
func (a *Acceptor) Confirm(session *Session) {
	a.answered[session.cookie] = session.response
	a.writer.Write(session.response, session.Peer)
}

// answerInit returns nil unless the init makes a new session.
func (a *Acceptor) answerInit(init provenInit) *Session {
	if now := time.Now(); now.Sub(a.answeredSince) > cookieLifetime {
		a.answered, a.answeredBefore, a.answeredSince = map[[cookieBytes]byte][]byte{}, a.answered, now
	}
	cookie := [cookieBytes]byte(init.datagram[PrefixBytes:])
	for _, answered := range []map[[cookieBytes]byte][]byte{a.answered, a.answeredBefore} {
		if response := answered[cookie]; response != nil {
			a.writer.Write(response, init.from)
			return nil
		}
	}
	if !a.overall.Allow() {
		a.writer.Drops.Count(envelope.DropHandshakeRate)
		return nil
	}
	session, err := a.agreeKeys(init)
	if err != nil {
		a.writer.Drops.Count(envelope.DropForged)
		return nil
	}
	session.cookie = cookie
	return session
}

func (a *Acceptor) agreeKeys(init provenInit) (*Session, error) {
	config := noiseConfig()
	config.StaticKeypair = a.keypair
	state, err := noise.NewHandshakeState(config)
	if err != nil {
		return nil, err
	}
	if _, _, _, err := state.ReadMessage(nil, init.datagram[PrefixBytes+cookieBytes:]); err != nil {
		return nil, err
	}
	var id [4]byte
	_, _ = rand.Read(id[:]) // never fails
	response, fromClient, toClient, err := state.WriteMessage(attemptOf(init.datagram).header(envelope.TypeResponse), id[:])
	if err != nil {
		return nil, err
	}
	return &Session{
		ID: binary.LittleEndian.Uint32(id[:]), Peer: init.from, SendKey: toClient.UnsafeKey(), ReceiveKey: fromClient.UnsafeKey(),
		Hash: state.ChannelBinding(), ServerKey: keys.PublicKey(a.keypair.Public), response: response,
	}, nil
}
