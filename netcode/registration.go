package netcode

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode/internal/rendezvous"
	"github.com/battlesync/battlesync/netcode/internal/udp"
)

const (
	// A relay has each of its addresses tried for registerPatience, and counts as gone after that much silence beyond the usual.
	registerPatience = 2 * time.Second
	registerResend   = 250 * time.Millisecond
	// registerPause follows a failure of all its addresses.
	registerPause = time.Second
)

// What a relay says, or fails to.
var (
	ErrRelaySilent  = errors.New("the relay does not answer")
	ErrRelayFull    = errors.New("the relay is full")
	ErrRelayToken   = errors.New("the relay wants another token")
	ErrRelayVersion = errors.New("the relay speaks another protocol version")
	ErrNotAtRelay   = errors.New("the relay does not know the server")
)

func relayError(status rendezvous.Status) error {
	switch status {
	case rendezvous.Granted:
		return nil
	case rendezvous.NoSuchServer:
		return ErrNotAtRelay
	case rendezvous.Full:
		return ErrRelayFull
	case rendezvous.WrongToken:
		return ErrRelayToken
	}
	return ErrRelayVersion
}

// Registration is how a server stands with its relay.
type Registration struct {
	// Err is nil while it is registered. Then SeenAt is its address as the relay sees it.
	Err       error
	SeenAt    netip.AddrPort
	RoundTrip time.Duration
}

type registrar struct {
	*Endpoint
	token   string
	report  func(Registration)
	replies chan []byte
	request rendezvous.Registration
	// The secrets are for relayKey.
	relayKey               keys.PublicKey
	keySecret, tokenSecret keys.Password
}

// Register keeps a server's endpoint registered at a relay until ctx ends, and reports every outcome.
func (e *Endpoint) Register(ctx context.Context, relay keys.Way, token string, report func(Registration)) {
	r := &registrar{Endpoint: e, token: token, report: report, replies: make(chan []byte, 8)}
	nonce := e.dialler.Expect(r.replies)
	defer e.dialler.Forget(nonce)
	e.channels.relayNonce.Store(&nonce)
	r.request = rendezvous.Registration{Request: rendezvous.Request{Nonce: nonce, Version: rendezvous.Version}, Key: e.key.Public()}
	for addresses := []netip.AddrPort(nil); ; {
		found, err := LookUp(ctx, relay)
		if err != nil {
			err = fmt.Errorf("the relay's name cannot be looked up: %w", err)
		} else {
			addresses = found
		}
		for _, address := range addresses {
			if err = r.stayAt(ctx, udp.PeerAt(address)); !errors.Is(err, ErrRelaySilent) {
				break
			}
		}
		if ctx.Err() == nil {
			report(Registration{Err: err})
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(registerPause):
		}
	}
}

// stayAt returns when the relay refuses, or is silent.
func (r *registrar) stayAt(ctx context.Context, relay udp.Peer) error {
	send, giveUp := time.NewTimer(0), time.NewTimer(registerPatience)
	defer send.Stop()
	defer giveUp.Stop()
	for sentAt := time.Now(); ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-giveUp.C:
			return ErrRelaySilent
		case <-send.C:
			r.request.KeyProof, r.request.TokenProof = r.request.Prove(r.keySecret), r.request.Prove(r.tokenSecret)
			r.writer.Write(rendezvous.Encode(r.request), relay)
			sentAt = time.Now()
			send.Reset(registerResend)
		case reply := <-r.replies:
			if challenge, ok := rendezvous.Decode[rendezvous.Challenge](reply); ok && r.takeChallenge(&challenge) {
				send.Reset(0)
			}
			if answer, ok := rendezvous.Decode[rendezvous.Answer](reply); ok {
				if err := relayError(answer.Status); err != nil {
					return err
				}
				r.request.Cookie = answer.Cookie
				r.report(Registration{SeenAt: answer.Server.AddrPort(), RoundTrip: time.Since(sentAt)})
				send.Reset(rendezvous.RegisterEvery)
				giveUp.Reset(rendezvous.RegisterEvery + registerPatience)
			}
		}
	}
}

// takeChallenge reports whether there is anything new to send.
func (r *registrar) takeChallenge(c *rendezvous.Challenge) bool {
	if c.RelayKey != r.relayKey {
		keySecret, keyErr := r.key.SharedWith(c.RelayKey, rendezvous.Purpose)
		tokenSecret, tokenErr := keys.StretchPassword(r.token, c.RelayKey)
		if keyErr != nil || tokenErr != nil {
			return false
		}
		r.relayKey, r.keySecret, r.tokenSecret = c.RelayKey, keySecret, tokenSecret
	}
	isNew := c.Cookie != r.request.Cookie
	r.request.Cookie = c.Cookie
	return isNew
}
