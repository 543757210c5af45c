package netcode

import (
	"encoding/binary"
	"time"

	"github.com/battlesync/battlesync/netcode/internal/ack"
	"github.com/battlesync/battlesync/netcode/internal/envelope"
	"github.com/battlesync/battlesync/netcode/internal/kcpstream"
	"github.com/battlesync/battlesync/netcode/internal/udp"
)

const (
	// minStateRoomBytes is the least room in a datagram that is worth offering to the state stream.
	minStateRoomBytes = 64
	// maxPaddingBytes is the most that is added to a datagram to make it the size of the others in its GSO batch.
	maxPaddingBytes = 32
)

// outgoing is the datagram being put together.
type outgoing struct {
	buffer      [envelope.MaxDatagramBytes]byte
	packet      []byte // nil between datagrams
	record      ack.Packet[contents]
	streamBytes [2]int         // by Stream
	batch       *udp.SendBatch // during a flush
	ownBatch    udp.SendBatch
}

// SendBatch gathers the datagrams of several connections of one Endpoint, for one system call. The zero value is ready.
type SendBatch = udp.SendBatch

// Flush sends what is due and what the budget allows, and notices timeouts.
// Call Receive first, or acks that are waiting will be taken for lost.
func (c *Conn) Flush(now time.Time) {
	c.FlushInto(&c.out.ownBatch, now)
	c.out.ownBatch.Send()
}

// FlushInto is Flush, but may leave the datagrams to the send batch's Send.
func (c *Conn) FlushInto(batch *udp.SendBatch, now time.Time) {
	c.out.batch = batch
	c.flush(now)
	c.out.batch = nil
}

func (c *Conn) flush(now time.Time) {
	if c.finished {
		return
	}
	c.sent.DetectLosses(now)
	c.checkDeadlines(now)
	if c.err != nil {
		c.finish(now)
		return
	}
	c.followRoute(now)
	c.pacer.Refill(now, c.RTT())
	wantState := 0
	if c.state != nil && c.goodbye == nil {
		wantState = c.state.Wanted()
	}
	wantUnreliable := min(c.unreliableOut.sizeBytes(), c.pacer.UrgentBytes()/4)
	repeated := c.repeats.Flush(now, c.pacer.UrgentBytes(), c.sent.IsInFlight, func(body []byte) { c.addFrame(now, envelope.FrameRepeat, body) })
	events, state, bulk := c.pacer.Share(c.streams[Events].WantedBytes()+wantUnreliable+repeated, wantState, c.streams[Bulk].WantedBytes())
	c.flushStream(now, Events, events-wantUnreliable-repeated)
	for wantUnreliable > 0 {
		message := c.unreliableOut.pop()
		c.addFrame(now, envelope.FrameUnreliable, message)
		wantUnreliable -= envelope.FrameHeaderBytes + len(message)
	}
	c.flushStream(now, Bulk, bulk)
	if wantState > 0 && state > 0 {
		c.flushState(now, state)
	}
	c.flushControl(now)
	c.emit(now)
}

func (c *Conn) flushStream(now time.Time, on Stream, allowedBytes int) {
	s := &c.streams[on]
	s.Advance(now, allowedBytes, envelope.MaxPlainBytes-len(c.out.packet)-envelope.FrameHeaderBytes)
	for allowedBytes > 0 {
		next := s.TakeSegment()
		if next == nil {
			break
		}
		s.DropAcksIn(next)
		c.addFrame(now, s.FrameType, next.Bytes())
		c.out.record.Contents.segments.Add(next)
		c.out.streamBytes[on] += next.Size
		if on == Events && c.sent.Tick > 0 { // only a connection that works in ticks is in such a hurry
			c.repeats.Plan(next, c.sent.Next, now)
		}
		allowedBytes -= next.Size
	}
	for acks := s.TakeAcks(); len(acks) > 0; {
		size := min(len(acks), kcpstream.MaxAcksPerFrame*kcpstream.HeaderBytes)
		c.addFrame(now, s.FrameType, acks[:size])
		acks = acks[size:]
	}
}

func (c *Conn) flushState(now time.Time, allowedBytes int) {
	c.state.Allow(allowedBytes)
	for {
		c.makeRoom(now, minStateRoomBytes)
		packet := c.out.packet
		size := c.state.Fill(c.sent.Next, packet[len(packet)+envelope.FrameHeaderBytes:envelope.MaxPlainBytes])
		if size == 0 {
			return
		}
		c.out.packet = envelope.AppendFrameHeader(packet, envelope.FrameState, size)[:len(packet)+envelope.FrameHeaderBytes+size]
		c.out.record.Contents.state, c.out.record.NeedsAck = true, true
	}
}

func (c *Conn) flushControl(now time.Time) {
	if response := c.path.owedResponse; len(response) > 0 {
		c.addFrame(now, envelope.FramePathResponse, response)
		c.path.owedResponse = response[:0]
	}
	if g := c.goodbye; g != nil && g.due(now) {
		c.addFrame(now, envelope.FrameGoodbye, g.reason)
		c.out.record.Contents.goodbye, g.dueAt = true, now.Add(goodbyeEvery)
	}
	if c.acks.Due(now) {
		c.begin(now)
	}
	idle := !now.Before(c.pingDue()) && len(c.out.packet) <= envelope.SealedHeaderBytes
	if idle || c.follower.hasMoved || c.pingLost && now.Sub(c.lastHeard) >= pingAfter {
		// Padded, so that from a new address it earns a path challenge.
		c.addFrame(now, envelope.FramePing, make([]byte, pathTokenBytes))
		c.out.record.Contents.ping = true
	}
	c.pingLost, c.follower.hasMoved = false, false
}

func (c *Conn) addFrame(now time.Time, kind byte, body []byte) {
	c.makeRoom(now, len(body))
	c.out.packet = envelope.AppendFrame(c.out.packet, kind, body)
	c.out.record.NeedsAck = true
}

func (c *Conn) makeRoom(now time.Time, bodyBytes int) {
	c.begin(now)
	if len(c.out.packet)+envelope.FrameHeaderBytes+bodyBytes > envelope.MaxPlainBytes {
		c.emit(now)
		c.begin(now)
	}
}

// begin opens a datagram, if none is open. It leads with any news for the peer's acks.
func (c *Conn) begin(now time.Time) {
	if c.out.packet == nil {
		c.out.packet = c.acks.AppendFrame(c.sealedHeader(), now, c.Clock(now))
	}
}

// emit sends the open datagram, unless it is empty.
func (c *Conn) emit(now time.Time) {
	out := &c.out
	if len(out.packet) > envelope.SealedHeaderBytes {
		if missing := envelope.MaxPlainBytes - len(out.packet); missing <= maxPaddingBytes && c.endpoint.writer.Port.Segments() {
			out.packet = append(out.packet, make([]byte, missing)...)
		}
		out.record.At, c.lastSent = now, now
		if out.record.NeedsAck && c.follower.unansweredSince.IsZero() {
			c.follower.unansweredSince = now
		}
		datagram := c.sealPacket(out.packet, out.record)
		c.pacer.Spend(len(datagram)+envelope.HeaderBytes, out.streamBytes[Events], out.streamBytes[Bulk])
		c.out.batch.Add(&c.endpoint.writer, datagram, c.peer)
	}
	out.packet, out.record, out.streamBytes = nil, ack.Packet[contents]{}, [2]int{}
}

func (c *Conn) sealedHeader() []byte {
	header := binary.LittleEndian.AppendUint32(append(c.out.buffer[:0], envelope.TypeSealed), c.id)
	return binary.LittleEndian.AppendUint32(header, uint32(c.sent.Next))
}

func (c *Conn) sealPacket(packet []byte, record ack.Packet[contents]) []byte {
	datagram := c.seal.Seal(packet, c.sent.Next)
	record.WireBytes = len(datagram) + envelope.HeaderBytes
	c.traffic.SentBytes += uint64(record.WireBytes)
	c.sent.Remember(record)
	return datagram
}
