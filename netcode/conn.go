package netcode

import (
	"errors"
	"net/netip"
	"time"

	"github.com/flynn/noise"
)

// Stream is one of a connection's ways to send messages. Events and Bulk are reliable and ordered.
type Stream int

const (
	// Events go before everything else.
	Events Stream = iota
	// Bulk gets what the events and the feed leave, and at least an eighth of what the events leave.
	Bulk
	// Unreliable messages may be lost or reordered, but never come twice. They take up to a quarter of the rate.
	Unreliable
)

// Feed is a source of unreliable data, which is made to fit when there is room for it.
// Flush calls Wanted, then Allow, then Fill until it has no more.
type Feed interface {
	// Wanted estimates the bytes that the feed would send if it could.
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
	ErrProtocol = errors.New("the peer sent an oversized or misframed message")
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
	route         route
	accepted      bool // this is the server's end
	serverKey     PublicKey
	handshakeHash []byte
	seal, open    sealer

	inbox             inbox
	spare             []*arrival
	seen              replayWindow
	acks              ackWriter
	sent              sentPackets
	streams           [2]stream
	notesOut, notesIn notes
	repeats           repeater
	feed              Feed
	pacer             pacer
	rtt               roundTrip
	clock             clock
	path              pathCheck
	out               outgoing
	traffic           Traffic

	lastSent, lastHeard time.Time
	pingEvery           time.Duration
	awaitingHello       bool
	pingLost            bool
	goodbye             *goodbye // set by Close
	err                 error
	finished            bool
}

func newConn(e *Endpoint, id uint32, peer netip.AddrPort, send, receive *noise.CipherState, handshakeHash []byte) *Conn {
	now := time.Now()
	c := &Conn{
		endpoint: e, id: id, route: route{peer: peer}, handshakeHash: handshakeHash,
		seal: newSealer(send.UnsafeKey()), open: newSealer(receive.UnsafeKey()),
		pacer: newPacer(now, e.uplink), clock: newClock(now), repeats: repeater{recentLoss: 1.0 / lossMemoryPackets},
		lastSent: now, lastHeard: now,
	}
	c.streams[Events].init(frameEvents)
	c.streams[Bulk].init(frameBulk)
	return c
}

// Peer returns the address that the connection sends to.
func (c *Conn) Peer() netip.AddrPort { return c.route.peer }

// ServerKey returns the key of the accepting end.
func (c *Conn) ServerKey() PublicKey { return c.serverKey }

// Err returns why the connection has ended, or nil while it lives or is still closing.
// The owner should then read what is left and Flush once more, which answers a goodbye.
func (c *Conn) Err() error { return c.err }

// SetFeed attaches the unreliable feed.
func (c *Conn) SetFeed(feed Feed) { c.feed = feed }

// LimitMessages sets the size of the largest message accepted, and with it how much may wait
// unread. A larger one ends the connection.
func (c *Conn) LimitMessages(maxBytes int) {
	for i := range c.streams {
		c.streams[i].limit(maxBytes)
	}
}

// Send queues a copy of a message. If too much is queued, the connection ends with ErrBacklog.
func (c *Conn) Send(on Stream, message []byte) {
	if c.err != nil || c.goodbye != nil {
		return
	}
	if on == Unreliable {
		if len(message) > 0 && len(message) <= MaxNoteBytes {
			c.notesOut.push(message)
		}
		return
	}
	if c.Backlog(on)+len(message) > maxBacklogBytes {
		c.fail(ErrBacklog)
		return
	}
	c.streams[on].write(message)
}

// Backlog returns the bytes of a reliable stream that wait to be sent, or sent again.
func (c *Conn) Backlog(on Stream) int { return c.streams[on].backlogBytes() }

// Delivered reports whether the peer has acknowledged all of a reliable stream.
func (c *Conn) Delivered(on Stream) bool { return c.streams[on].delivered() }

// NextMessage returns the next whole message, which is valid until the next call.
func (c *Conn) NextMessage(on Stream) ([]byte, bool) {
	if on == Unreliable {
		note := c.notesIn.pop()
		return note, note != nil
	}
	message, err := c.streams[on].read()
	if err != nil && c.err == nil {
		c.endpoint.drops.count(dropOversizedMessage)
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
