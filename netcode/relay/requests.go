package relay

import (
	"crypto/hmac"
	"time"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode/internal/rendezvous"
	"github.com/battlesync/battlesync/netcode/internal/udp"
)

// vet returns the start of the answer to a request whose address is proved. It challenges any other.
func (r *Relay) vet(request *rendezvous.Request, from udp.Peer, at time.Time) (answer *rendezvous.Answer, drop string) {
	present, address := r.cookie(from.Address(), at), from.Address().Addr()
	if !hmac.Equal(request.Cookie[:], present[:]) {
		if former := r.cookie(from.Address(), at.Add(-cookiePeriod)); !hmac.Equal(request.Cookie[:], former[:]) {
			if !r.challenges.AllowN(at, 1) {
				return nil, "request_rate"
			}
			r.batch.Add(&r.writer, rendezvous.Encode(rendezvous.Challenge{Nonce: request.Nonce, Cookie: present, RelayKey: r.config.Key.Public()}), from)
			return nil, ""
		}
	}
	if !address.IsLoopback() && !r.provenRequests.Allow(address) {
		return nil, "request_rate"
	}
	answer = &rendezvous.Answer{Nonce: request.Nonce, Cookie: present}
	if request.Version != rendezvous.Version {
		return nil, r.refuse(answer, rendezvous.WrongVersion, from)
	}
	return answer, ""
}

func (r *Relay) refuse(answer *rendezvous.Answer, status rendezvous.Status, to udp.Peer) (drop string) {
	answer.Status = status
	r.batch.Add(&r.writer, rendezvous.Encode(*answer), to)
	return [...]string{rendezvous.NoSuchServer: "no_such_server", rendezvous.Full: "full", rendezvous.WrongToken: "wrong_token", rendezvous.WrongVersion: "wrong_version"}[status]
}

func (r *Relay) grant(answer *rendezvous.Answer, s *server, to udp.Peer) {
	answer.Server = rendezvous.AddressOf(s.peer.Address())
	r.batch.Add(&r.writer, rendezvous.Encode(*answer), to)
}

func (r *Relay) answerCall(datagram []byte, from udp.Peer, at time.Time) (drop string) {
	call, ok := rendezvous.Decode[rendezvous.Call](datagram)
	if !ok {
		return "malformed"
	}
	answer, drop := r.vet(&call.Request, from, at)
	if answer == nil {
		return drop
	}
	s := r.servers[call.Server]
	if s == nil {
		return r.refuse(answer, rendezvous.NoSuchServer, from)
	}
	p := r.seat(from, s, at)
	if p == nil {
		return r.refuse(answer, rendezvous.Full, from)
	}
	// The server hears first, so that its punch is on the way before the player's probe.
	r.batch.Add(&r.writer, rendezvous.Encode(rendezvous.Introduction{Nonce: s.nonce, Channel: p.channel, Player: rendezvous.AddressOf(from.Address())}), s.peer)
	r.grant(answer, s, from)
	return ""
}

func (r *Relay) answerRegistration(datagram []byte, from udp.Peer, at time.Time) (drop string) {
	request, ok := rendezvous.Decode[rendezvous.Registration](datagram)
	if !ok {
		return "malformed"
	}
	answer, drop := r.vet(&request.Request, from, at)
	if answer == nil {
		return drop
	}
	proves := func(proof rendezvous.Proof, secret keys.Password) bool {
		want := request.Prove(secret)
		return hmac.Equal(proof[:], want[:])
	}
	s, address := r.servers[keys.RawFingerprint(request.Key.Fingerprint())], from.Address().Addr()
	isNew := s == nil
	if isNew {
		if !address.IsLoopback() && !r.ownRegistrations.Allow(address) || !r.registrations.AllowN(at, 1) {
			return "request_rate"
		}
		if r.token != nil && !proves(request.TokenProof, r.token) {
			return r.refuse(answer, rendezvous.WrongToken, from)
		}
		secret, err := r.config.Key.SharedWith(request.Key, rendezvous.Purpose)
		if err != nil {
			return "forged"
		}
		s = &server{key: request.Key, secret: secret}
	}
	if !proves(request.KeyProof, s.secret) {
		return "forged"
	}
	if !r.register(s, from, request.Nonce, at) {
		return r.refuse(answer, rendezvous.Full, from)
	}
	if isNew {
		r.log(s).Msg("server has registered")
	}
	r.grant(answer, s, from)
	return ""
}
