package handshake

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/flynn/noise"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode/internal/envelope"
	"github.com/battlesync/battlesync/netcode/internal/udp"
)

const (
	handshakeResend = 200 * time.Millisecond
	// Patience is how long one step may go unanswered before all starts afresh.
	Patience = 2 * time.Second
)

var ErrWrongServer = errors.New("the server's key does not match the join string; ask the admin for the current one")

var ErrWrongVersion = errors.New("the server speaks another protocol version")

// ErrUnanswered is worth another attempt.
var ErrUnanswered = errors.New("no answer")

// Dialler is the client's half of the handshake. It is safe for concurrent use.
type Dialler struct {
	writer   *udp.Writer
	closed   <-chan struct{}
	attempts sync.Map // a chan []byte of replies, by attemptID
}

func NewDialler(writer *udp.Writer, closed <-chan struct{}) *Dialler {
	return &Dialler{writer: writer, closed: closed}
}

// TakeReply passes a copy of a server's datagram to the attempt that it names.
func (d *Dialler) TakeReply(datagram []byte) {
	found, _ := d.attempts.Load(attemptOf(datagram))
	replies, _ := found.(chan []byte)
	select {
	case replies <- bytes.Clone(datagram):
	default:
		d.writer.Drops.Count(envelope.DropUnknownConnection)
	}
}

type dialAttempt struct {
	*Dialler
	server  udp.Peer
	id      attemptID
	replies chan []byte
}

// ShakeHands makes one attempt. An empty fingerprint trusts any key.
func (d *Dialler) ShakeHands(ctx context.Context, server udp.Peer, fingerprint string) (*Session, error) {
	a := d.begin(server)
	defer d.attempts.Delete(a.id)
	cookie, key, err := a.probe(ctx, fingerprint)
	if err != nil {
		return nil, err
	}
	return a.agreeKeys(ctx, cookie, key)
}

// Probe is the first step of an attempt, which costs the server no state.
func (d *Dialler) Probe(ctx context.Context, server udp.Peer, fingerprint string) error {
	a := d.begin(server)
	defer d.attempts.Delete(a.id)
	_, _, err := a.probe(ctx, fingerprint)
	return err
}

func (d *Dialler) begin(server udp.Peer) *dialAttempt {
	a := &dialAttempt{Dialler: d, server: server, replies: make(chan []byte, 8)}
	a.id = d.Expect(a.replies)
	return a
}

// Expect returns a new ID. Until Forget, the replies that bear it go to a channel, if that has room.
func (d *Dialler) Expect(replies chan []byte) (id [8]byte) {
	_, _ = rand.Read(id[:]) // never fails
	d.attempts.Store(attemptID(id), replies)
	return id
}

func (d *Dialler) Forget(id [8]byte) { d.attempts.Delete(attemptID(id)) }

// NewProbe returns a probe, padded to a size if that is more than its own.
func NewProbe(id [8]byte, sizeBytes int) []byte {
	probe := make([]byte, max(sizeBytes, probeBytes))
	copy(probe, append(attemptID(id).header(envelope.TypeProbe), versionedMagic(transportVersion)...))
	return probe
}

// CheckProbeReply returns ErrUnanswered for what is none, and nil for a cookie of the wanted server.
func CheckProbeReply(reply []byte, fingerprint string) error {
	switch body := reply[PrefixBytes:]; {
	case reply[0] == envelope.TypeWrongVersion && len(reply) >= wrongVersionBytes:
		return fmt.Errorf("%w (%d to %d, not %d); update whichever is older",
			ErrWrongVersion, binary.LittleEndian.Uint16(body), binary.LittleEndian.Uint16(body[2:]), transportVersion)
	case reply[0] != envelope.TypeCookie || len(reply) != cookieReplyBytes:
		return ErrUnanswered
	case fingerprint != "" && fingerprint != keys.PublicKey(body[cookieBytes:]).Fingerprint():
		return fmt.Errorf("%w (it has %s)", ErrWrongServer, keys.PublicKey(body[cookieBytes:]).Fingerprint())
	}
	return nil
}

func (d *dialAttempt) probe(ctx context.Context, fingerprint string) (cookie []byte, key keys.PublicKey, err error) {
	reply, err := d.exchange(ctx, NewProbe(d.id, 0), envelope.TypeCookie, cookieReplyBytes)
	if err != nil {
		return nil, key, err
	}
	return reply[PrefixBytes:][:cookieBytes], keys.PublicKey(reply[PrefixBytes+cookieBytes:]), CheckProbeReply(reply, fingerprint)
}

// exchange repeats a request until a reply of the given type comes.
func (d *dialAttempt) exchange(ctx context.Context, request []byte, replyType byte, replyBytes int) ([]byte, error) {
	resend := time.NewTicker(handshakeResend)
	defer resend.Stop()
	giveUp := time.After(Patience)
	d.writer.Write(request, d.server)
	for {
		select {
		case reply := <-d.replies:
			if reply[0] == replyType && len(reply) == replyBytes {
				return reply, nil
			}
			if err := CheckProbeReply(reply, ""); errors.Is(err, ErrWrongVersion) {
				return nil, err
			}
		case <-resend.C:
			d.writer.Write(request, d.server)
		case <-giveUp:
			return nil, ErrUnanswered
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-d.closed:
			return nil, net.ErrClosed
		}
	}
}

func (d *dialAttempt) agreeKeys(ctx context.Context, cookie []byte, key keys.PublicKey) (*Session, error) {
	config := noiseConfig()
	config.Initiator, config.PeerStatic = true, key[:]
	state, err := noise.NewHandshakeState(config)
	if err != nil {
		return nil, err
	}
	init, _, _, err := state.WriteMessage(append(d.id.header(envelope.TypeInit), cookie...), nil)
	if err != nil {
		return nil, fmt.Errorf("the server's key is unusable: %w", err)
	}
	response, err := d.exchange(ctx, init, envelope.TypeResponse, responseBytes)
	if err != nil {
		return nil, err
	}
	id, toServer, fromServer, err := state.ReadMessage(nil, response[PrefixBytes:])
	if err != nil {
		d.writer.Drops.Count(envelope.DropForged)
		return nil, ErrUnanswered
	}
	return &Session{
		ID: binary.LittleEndian.Uint32(id), Peer: d.server, SendKey: toServer.UnsafeKey(), ReceiveKey: fromServer.UnsafeKey(), Hash: state.ChannelBinding(), ServerKey: key,
	}, nil
}
