package netcode

import (
	"errors"
	"fmt"
	"time"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode/internal/ack"
	"github.com/battlesync/battlesync/netcode/internal/envelope"
	"github.com/battlesync/battlesync/netcode/internal/handshake"
	"github.com/battlesync/battlesync/netcode/internal/kcpstream"
	"github.com/battlesync/battlesync/netcode/internal/pacing"
	"github.com/battlesync/battlesync/netcode/internal/timesync"
	"github.com/battlesync/battlesync/netcode/internal/udp"
)

// Stream is one of a connection's ways to send messages. Events and Bulk are reliable and ordered.
type Stream int

const (
	// Events go before everything else.
	Events Stream = iota
	// Bulk gets what the events and the state stream leave, and at least an eighth of what the events leave.
	Bulk
	// Unreliable messages may be lost or reordered, but never come twice. They take up to a quarter of the rate.
	Unreliable
)

// StateStream is a source of unreliable data, which is made to fit when there is room for it.
// Flush calls Wanted, then Allow, then Fill until it has no more.
type StateStream interface {
	// Wanted estimates the bytes that the state stream would send if it could.
	Wanted() int
	// Allow tells it how many it may send. What it oversteps is charged to the next flush.
	Allow(bytes int)
	// Fill writes one payload and returns its size, or 0 if nothing fits or is left. A packet may take several.
	Fill(packet uint64, room []byte) int
	// Settle is called once for every packet that has any.
	Settle(packet uint64, delivered bool)
}

// The ways in which a connection ends, besides the peer's goodbye.
var (
	ErrTimeout  = errors.New("the link went silent")
	ErrClosed   = errors.New("the link was closed at this end")
	ErrBacklog  = errors.New("the peer does not keep up with its messages")
	ErrProtocol = kcpstream.ErrProtocol
)

// GoodbyeError means that the peer closed the connection on purpose.
type GoodbyeError struct {
	// Reason is what the peer passed to Close.
	Reason []byte
}

func (*GoodbyeError) Error() string { return "the peer said goodbye" }

// Conn is one end of a sealed link. Only one goroutine may use it at a time.
type Conn struct {
	endpoint      *Endpoint
	id            uint32
	peer          udp.Peer
	accepted      bool // this is the server's end
	serverKey     keys.PublicKey
	handshakeHash []byte
	resetToken    []byte
	seal, open    envelope.Sealer

	inbox                       inbox
	spare                       []*arrival
	seen                        envelope.ReplayWindow
	acks                        ack.Writer
	sent                        ack.History[contents]
	streams                     [2]kcpstream.Stream
	unreliableOut, unreliableIn unreliableQueue
	repeats                     kcpstream.Repeater
	state                       StateStream
	pacer                       pacing.Pacer
	clock                       timesync.Clock
	path                        pathCheck
	follower                    follower
	out                         outgoing
	traffic                     Traffic

	lastSent, lastHeard time.Time
	pingEvery           time.Duration
	awaitingHello       bool
	pingLost            bool
	goodbye             *goodbye // set by Close
	err                 error
	finished            bool
	isFaultTold         bool
}

func newConn(e *Endpoint, session *handshake.Session) *Conn {
	now := time.Now()
	c := &Conn{
		endpoint: e, id: session.ID, peer: session.Peer, handshakeHash: session.Hash, serverKey: session.ServerKey,
		seal: envelope.NewSealer(session.SendKey), open: envelope.NewSealer(session.ReceiveKey),
		pacer: pacing.NewPacer(now, e.uplink), clock: timesync.New(now), repeats: kcpstream.NewRepeater(), lastSent: now, lastHeard: now,
	}
	c.sent.Listener = (*fates)(c)
	c.streams[Events].Init(envelope.FrameEvents)
	c.streams[Bulk].Init(envelope.FrameBulk)
	return c
}

// Peer is the other end of a connection.
type Peer = udp.Peer

// Way says how datagrams travel between a player and its server.
type Way = udp.Way

// The ways. To a server, a Punched one is Direct.
const (
	Direct    = udp.Direct
	Punched   = udp.Punched
	Relayed   = udp.Relayed
	Tunnelled = udp.Tunnelled
)

// Peer returns whom the connection sends to.
func (c *Conn) Peer() Peer { return c.peer }

// HandshakeHash is what the proof of a password or a key is made from.
func (c *Conn) HandshakeHash() []byte { return c.handshakeHash }

// ServerKey returns the key of the accepting end.
func (c *Conn) ServerKey() keys.PublicKey { return c.serverKey }

// Err returns why the connection has ended, or nil while it lives or is still closing.
// The owner should then read what is left and Flush once more, which answers a goodbye.
func (c *Conn) Err() error { return c.err }

// SetStateStream attaches the unreliable state stream.
func (c *Conn) SetStateStream(state StateStream) { c.state = state }

// LimitMessages sets the size of the largest message accepted, and with it how much may wait
// unread. A larger one ends the connection.
func (c *Conn) LimitMessages(maxBytes int) {
	for i := range c.streams {
		c.streams[i].Limit(maxBytes)
	}
}

// SetBudget caps all that the connection sends, headers included. With 0, only the path does.
func (c *Conn) SetBudget(kbps int) { c.pacer.SetBudget(kbps) }

// SetTick says that one end reads or flushes only once in each period, so that acks come later and credit must last longer.
func (c *Conn) SetTick(period time.Duration) {
	c.pacer.SetTick(period)
	c.sent.Tick = period
}

// SetBurst lets the reliable streams exceed the budget, as far as the path allows.
func (c *Conn) SetBurst(on bool) { c.pacer.Bursting = on }

// Transfer says whether a connection carries a file on its bulk stream.
type Transfer = pacing.Transfer

// With either kind of transfer the bulk stream takes what the path carries, whatever the budget.
// A yielding one backs off sooner than a scene's connection does, and so leaves that its rate on a line that they share.
const (
	NoTransfer       = pacing.NoTransfer
	FreeTransfer     = pacing.FreeTransfer
	YieldingTransfer = pacing.YieldingTransfer
)

// SetTransfer is for both ends.
func (c *Conn) SetTransfer(transfer Transfer) {
	c.pacer.SetTransfer(transfer)
	c.streams[Bulk].Widen(transfer != NoTransfer)
}

// LookaheadBytes is the Backlog that keeps a transfer's path busy between two flushes.
func (c *Conn) LookaheadBytes() int { return c.pacer.LookaheadBytes() }

// RTT returns the smoothed round-trip time, without the time that the peer held its acks.
func (c *Conn) RTT() time.Duration { return c.sent.RTT.Smooth }

// Clock returns this end's clock at a moment.
func (c *Conn) Clock(at time.Time) time.Duration { return c.clock.At(at) }

// PeerClock estimates what the peer's Clock shows at a moment.
func (c *Conn) PeerClock(at time.Time) time.Duration { return c.clock.PeerAt(at) }

// Send queues a copy of a message. If too much is queued, the connection ends with ErrBacklog.
func (c *Conn) Send(on Stream, message []byte) {
	if c.err != nil || c.goodbye != nil {
		return
	}
	if on == Unreliable {
		if len(message) > 0 && len(message) <= maxUnreliableBytes {
			c.unreliableOut.push(message)
		}
		return
	}
	if c.Backlog(on)+len(message) > maxBacklogBytes {
		c.fail(ErrBacklog)
		return
	}
	c.streams[on].Write(message)
}

// ErrFragmented is the mistake of a client that hands whole messages to a stock KCP.
var ErrFragmented = fmt.Errorf("its stream has stalled, because it lets KCP split its messages; it must send pieces of at most %d bytes", kcpstream.MaxPieceBytes)

// TakeFault returns, once, why a peer's stream cannot be read though its connection lives. Otherwise it returns nil.
func (c *Conn) TakeFault() error {
	if c.isFaultTold || !c.streams[Events].WasFragmented && !c.streams[Bulk].WasFragmented {
		return nil
	}
	c.isFaultTold = true
	return ErrFragmented
}

// Backlog returns the bytes of a reliable stream that wait to be sent, or sent again.
func (c *Conn) Backlog(on Stream) int { return c.streams[on].BacklogBytes() }

// Delivered reports whether the peer has acknowledged all of a reliable stream.
func (c *Conn) Delivered(on Stream) bool { return c.streams[on].Delivered() }

// NextMessage returns the next whole message, which is valid until the next call.
func (c *Conn) NextMessage(on Stream) ([]byte, bool) {
	if on == Unreliable {
		message := c.unreliableIn.pop()
		return message, message != nil
	}
	message, err := c.streams[on].Read()
	if err != nil && c.err == nil {
		c.endpoint.drops.Count(envelope.DropOversizedMessage)
		c.fail(err)
	}
	if message != nil && on == Events {
		c.awaitingHello = false
	}
	return message, message != nil
}

func (c *Conn) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}
