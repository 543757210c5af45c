package netcode

import (
	"errors"
	"net/netip"
	"slices"
	"time"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode/internal/handshake"
	"github.com/battlesync/battlesync/netcode/internal/rendezvous"
	"github.com/battlesync/battlesync/netcode/internal/udp"
)

const (
	// The present way is in doubt when nothing has been acknowledged for doubtAfter and two round trips, and until doubtLasts after that ends.
	doubtAfter, doubtLasts = 500 * time.Millisecond, 600 * time.Millisecond
	// Ways are probed each quickBeat for quickFor after a change, and then each slowBeat.
	quickBeat, slowBeat, quickFor = 200 * time.Millisecond, rendezvous.CallEvery, 10 * time.Second
	// A way that answers probes, and yet has been in doubt for shunAfter, gives way to any other for shunFor.
	shunAfter, shunFor = 2500 * time.Millisecond, 30 * time.Second
)

// candidate is one address at which the server may be.
type candidate struct {
	// These never change. Of is its place among the join string's ways, which a punched one shares with its relay.
	peer udp.Peer
	way  Way
	of   int
	id   [8]byte

	answeredAt, shunnedUntil time.Time
	// refusal is what has answered in the server's place.
	refusal error

	// These are a relay's. Its verdict is nil once it forwards.
	cookie  rendezvous.Cookie
	verdict error
	punched *candidate
}

// wayfinder probes all of a server's addresses at once, and chooses among those that answer.
type wayfinder struct {
	endpoint    *Endpoint
	replies     chan []byte
	fingerprint string
	candidates  []*candidate
	chosen      *candidate
	// doubtSince is zero while the chosen way works.
	doubtSince, changedAt, probedAt time.Time
}

func (f *wayfinder) add(address netip.AddrPort, way Way, of int) *candidate {
	c := &candidate{peer: udp.PeerAt(address), way: way, of: of, id: f.endpoint.dialler.Expect(f.replies), verdict: ErrRelaySilent}
	f.candidates = append(f.candidates, c)
	return c
}

func (f *wayfinder) remove(isGone func(*candidate) bool) {
	f.candidates = slices.DeleteFunc(f.candidates, func(c *candidate) bool {
		if !isGone(c) {
			return false
		}
		f.endpoint.dialler.Forget(c.id)
		if f.chosen == c {
			f.chosen = nil
		}
		return true
	})
}

// setAddresses takes what one of the join string's ways has resolved to. The chosen address stays while it has not refused.
func (f *wayfinder) setAddresses(of int, isRelay bool, addresses []netip.AddrPort) {
	f.remove(func(c *candidate) bool {
		return c.of == of && !slices.Contains(addresses, c.peer.Address()) && c != f.chosen && c.way != Punched
	})
	for _, address := range addresses {
		if !f.has(address) {
			f.add(address, map[bool]Way{false: Direct, true: Relayed}[isRelay], of)
			f.probedAt = time.Time{}
		}
	}
}

func (f *wayfinder) has(address netip.AddrPort) bool {
	return slices.ContainsFunc(f.candidates, func(c *candidate) bool { return c.peer.Address() == address })
}

func (f *wayfinder) isSearching() bool { return f.chosen == nil || !f.doubtSince.IsZero() }

func (f *wayfinder) setDoubt(isInDoubt bool, now time.Time) {
	if !isInDoubt {
		f.doubtSince = time.Time{}
	} else if f.doubtSince.IsZero() {
		f.doubtSince, f.changedAt, f.probedAt = now, now, time.Time{}
	}
}

// beat sends what is due, and returns when to call it again, or zero if there is no need.
func (f *wayfinder) beat(now time.Time, probesAll bool) time.Time {
	probesAll = probesAll || f.isSearching()
	if !probesAll && f.chosen.way != Relayed {
		return time.Time{}
	}
	interval := slowBeat
	if now.Sub(f.changedAt) < quickFor {
		interval = quickBeat
	}
	if now.Sub(f.probedAt) >= interval {
		f.probedAt = now
		for _, c := range f.candidates {
			if c.way == Relayed && (probesAll || c == f.chosen) {
				f.call(c)
			}
			if c.way != Relayed || probesAll && c.verdict == nil {
				f.probe(c)
			}
		}
	}
	return f.probedAt.Add(interval)
}

func (f *wayfinder) probe(c *candidate) { f.endpoint.writer.Write(handshake.NewProbe(c.id, 0), c.peer) }

func (f *wayfinder) call(relay *candidate) {
	request := rendezvous.Request{Nonce: relay.id, Version: rendezvous.Version, Cookie: relay.cookie}
	f.endpoint.writer.Write(rendezvous.Encode(rendezvous.Call{Request: request, Server: keys.RawFingerprint(f.fingerprint)}), relay.peer)
}

func (f *wayfinder) takeReply(reply []byte, now time.Time) {
	i := slices.IndexFunc(f.candidates, func(c *candidate) bool { return c.id == [8]byte(reply[1:]) })
	if i < 0 {
		return
	}
	c := f.candidates[i]
	if challenge, ok := rendezvous.Decode[rendezvous.Challenge](reply); ok && c.way == Relayed && challenge.Cookie != c.cookie {
		c.cookie = challenge.Cookie
		f.call(c)
	}
	if answer, ok := rendezvous.Decode[rendezvous.Answer](reply); ok && c.way == Relayed {
		f.takeAnswer(c, &answer)
	}
	switch err := handshake.CheckProbeReply(reply, f.fingerprint); {
	case err == nil:
		c.refusal, c.answeredAt = nil, now
		f.consider(c, now)
	case !errors.Is(err, handshake.ErrUnanswered):
		f.noteRefusal(c, err)
	}
}

func (f *wayfinder) noteRefusal(c *candidate, refusal error) {
	c.refusal = refusal
	if c == f.chosen && f.isSearching() {
		f.chosen = nil
	}
}

func (f *wayfinder) takeAnswer(relay *candidate, answer *rendezvous.Answer) {
	wasOpen, server := relay.verdict == nil, answer.Server.AddrPort()
	if relay.cookie, relay.verdict = answer.Cookie, relayError(answer.Status); relay.verdict != nil {
		return
	}
	if !f.has(server) {
		f.remove(func(c *candidate) bool { return c == relay.punched })
		relay.punched = f.add(server, Punched, relay.of)
		f.probe(relay.punched)
	}
	if !wasOpen {
		f.probe(relay)
	}
}

// consider moves to a way that has just answered, if that is better.
func (f *wayfinder) consider(c *candidate, now time.Time) {
	old := f.chosen
	switch {
	case old == c:
		return
	case old == nil:
	case f.doubtSince.IsZero():
		if old.way != Relayed || c.way == Relayed || now.Before(c.shunnedUntil) {
			return
		}
	case old.answeredAt.Before(f.doubtSince):
	case now.Sub(f.doubtSince) > shunAfter:
		old.shunnedUntil = now.Add(shunFor)
	default:
		return
	}
	f.chosen, f.changedAt = c, now
	if !f.doubtSince.IsZero() { // it has its own time to prove itself
		f.doubtSince = now
	}
}

// refusal returns nil unless something else has answered at every address.
func (f *wayfinder) refusal() error {
	if len(f.candidates) == 0 || slices.ContainsFunc(f.candidates, func(c *candidate) bool { return c.refusal == nil }) {
		return nil
	}
	return f.candidates[0].refusal
}
