package netcode

import "time"

const (
	// minFeedRoomBytes is the least room in a datagram that is worth offering to the feed.
	minFeedRoomBytes = 64
	// maxPaddingBytes is the most that is added to a datagram to make it the size of the others in its train.
	maxPaddingBytes = 32
)

// outgoing is the datagram being put together.
type outgoing struct {
	buffer      [MaxDatagramBytes]byte
	packet      []byte // nil between datagrams
	record      sentPacket
	streamBytes [2]int  // by Stream
	convoy      *Convoy // during a flush
	ownConvoy   Convoy
}

func (c *Conn) flush(now time.Time) {
	if c.finished {
		return
	}
	c.detectLosses(now)
	c.checkDeadlines(now)
	if c.err != nil {
		c.finish(now)
		return
	}
	c.pacer.refill(now, c.rtt.smooth)
	wantFeed := 0
	if c.feed != nil && c.goodbye == nil {
		wantFeed = c.feed.Wanted()
	}
	wantNotes := min(c.notesOut.sizeBytes(), c.pacer.urgentBytes()/4)
	repeated := c.flushRepeats(now, c.pacer.urgentBytes()/repeatShareDivisor)
	events, feed, bulk := c.pacer.share(c.streams[Events].wantedBytes()+wantNotes+repeated, wantFeed, c.streams[Bulk].wantedBytes())
	c.flushStream(now, Events, events-wantNotes-repeated)
	for wantNotes > 0 {
		note := c.notesOut.pop()
		c.addFrame(now, frameNote, note)
		wantNotes -= frameHeaderBytes + len(note)
	}
	c.flushStream(now, Bulk, bulk)
	if wantFeed > 0 && feed > 0 {
		c.flushFeed(now, feed)
	}
	c.flushControl(now)
	c.emit(now)
}

func (c *Conn) flushStream(now time.Time, on Stream, allowedBytes int) {
	s := &c.streams[on]
	s.advance(now, allowedBytes, maxPlainBytes-len(c.out.packet)-frameHeaderBytes)
	for allowedBytes > 0 {
		next := s.takeSegment()
		if next == nil {
			break
		}
		s.dropAcksIn(next)
		c.addFrame(now, s.frameType, next.bytes())
		next.sameFlight, c.out.record.segments = c.out.record.segments, next
		c.out.streamBytes[on] += next.size
		if on == Events {
			c.planRepeats(next, now)
		}
		allowedBytes -= next.size
	}
	for acks := s.takeAcks(); len(acks) > 0; {
		size := min(len(acks), maxAcksPerFrame*kcpHeaderBytes)
		c.addFrame(now, s.frameType, acks[:size])
		acks = acks[size:]
	}
}

func (c *Conn) flushFeed(now time.Time, allowedBytes int) {
	c.feed.Allow(allowedBytes)
	for {
		c.makeRoom(now, minFeedRoomBytes)
		packet := c.out.packet
		size := c.feed.Fill(c.sent.next, packet[len(packet)+frameHeaderBytes:maxPlainBytes])
		if size == 0 {
			return
		}
		c.out.packet = appendFrameHeader(packet, frameFeed, size)[:len(packet)+frameHeaderBytes+size]
		c.out.record.feed, c.out.record.needsAck = true, true
	}
}

func (c *Conn) flushControl(now time.Time) {
	if response := c.path.owedResponse; len(response) > 0 {
		c.addFrame(now, framePathResponse, response)
		c.path.owedResponse = response[:0]
	}
	if g := c.goodbye; g != nil && g.due(now) {
		c.addFrame(now, frameGoodbye, g.reason)
		c.out.record.goodbye, g.dueAt = true, now.Add(goodbyeEvery)
	}
	if c.acks.due(now) {
		c.begin(now)
	}
	idle := !now.Before(c.pingDue()) && len(c.out.packet) <= sealedHeaderBytes
	if idle || c.pingLost && now.Sub(c.lastHeard) >= pingAfter {
		// Padded, so that from a new address it earns a path challenge.
		c.addFrame(now, framePing, make([]byte, pathTokenBytes))
		c.out.record.ping = true
	}
	c.pingLost = false
}

func (c *Conn) addFrame(now time.Time, kind byte, body []byte) {
	c.makeRoom(now, len(body))
	c.out.packet = appendFrame(c.out.packet, kind, body)
	c.out.record.needsAck = true
}

func (c *Conn) makeRoom(now time.Time, bodyBytes int) {
	c.begin(now)
	if len(c.out.packet)+frameHeaderBytes+bodyBytes > maxPlainBytes {
		c.emit(now)
		c.begin(now)
	}
}

// begin opens a datagram, if none is open. It leads with any news for the peer's acks.
func (c *Conn) begin(now time.Time) {
	if c.out.packet == nil {
		c.out.packet = c.acks.appendFrame(c.sealedHeader(), now, c.Clock(now))
	}
}

// emit sends the open datagram, unless it is empty.
func (c *Conn) emit(now time.Time) {
	out := &c.out
	if len(out.packet) > sealedHeaderBytes {
		if missing := maxPlainBytes - len(out.packet); c.endpoint.batch != nil && missing <= maxPaddingBytes {
			out.packet = append(out.packet, make([]byte, missing)...)
		}
		out.record.at, c.lastSent = now, now
		datagram := c.sealPacket(out.packet, out.record)
		c.pacer.spend(len(datagram)+HeaderBytes, out.streamBytes[Events], out.streamBytes[Bulk])
		c.board(datagram)
	}
	out.packet, out.record, out.streamBytes = nil, sentPacket{}, [2]int{}
}

func (c *Conn) sealedHeader() []byte {
	header := le.AppendUint32(append(c.out.buffer[:0], typeSealed), c.id)
	return le.AppendUint32(header, uint32(c.sent.next))
}

func (c *Conn) sealPacket(packet []byte, record sentPacket) []byte {
	datagram := c.seal.seal(packet, c.sent.next)
	record.wireBytes = len(datagram) + HeaderBytes
	c.traffic.SentBytes += uint64(record.wireBytes)
	c.remember(record)
	return datagram
}
