// Package kcpstream runs reliable, ordered messages over KCP.
package kcpstream

import (
	"bytes"
	"encoding/binary"
	"slices"
	"time"

	"github.com/xtaci/kcp-go/v5"

	"github.com/battlesync/battlesync/netcode/internal/envelope"
)

const (
	// Interval is the shortest time between two flushes that KCP allows.
	Interval                           = 10 * time.Millisecond
	kcpWindowPackets, minWindowPackets = 512, 8
	maxMessageBytes                    = 4 << 20
)

// Stream runs length-prefixed messages over KCP. It gives KCP pieces of one segment
// each, so small messages share a segment and large ones never meet KCP's fragment limits.
//
// KCP would resend at its own pace and takes reordering for loss. The stream therefore
// holds each segment until its packet's fate is known, resends it only if that was lost,
// and meanwhile ignores KCP's own resends.
type Stream struct {
	kcp       *kcp.KCP
	FrameType byte
	// WasFragmented is set once the peer has let KCP split a message.
	WasFragmented bool
	window        int
	isWide        bool
	// unread is set while KCP may have input to give, and unacked while it has output to keep.
	unread, unacked bool
	reader          messageReader

	unsent     bytes.Buffer // not yet given to KCP
	inKCPBytes int          // given to KCP, and not yet out of it
	ready      []*Segment
	readyBytes int
	held       sequenceSet // sequence numbers that are ready or in flight
	nextNew    uint32      // the sequence number of the next segment to leave KCP
	acks       []byte
	heard      bool // KCP has had input since it last flushed
	updatedAt  time.Time

	// These are for repeats: the sequence numbers that have come, and the header of the latest segment.
	received   envelope.ReplayWindow
	lastHeader [HeaderBytes]byte
}

func (s *Stream) Init(frameType byte) {
	s.FrameType, s.window, s.reader.maxMessageBytes = frameType, kcpWindowPackets, maxMessageBytes
}

// open waits for the stream's first use, since a KCP takes 20 KB.
func (s *Stream) open() {
	if s.kcp != nil {
		return
	}
	s.kcp = kcp.NewKCP(uint32(s.FrameType), s.collectOutput)
	s.kcp.SetMtu(maxSegmentBytes)
	s.setWindow()
	s.kcp.NoDelay(1, int(Interval.Milliseconds()), 2, 1) // the pacer does the congestion control
}

// Limit sets the largest message, and the segments that may wait unread. However short one is, KCP gives it a whole buffer.
func (s *Stream) Limit(maxBytes int) {
	s.reader.maxMessageBytes, s.window = maxBytes, min(minWindowPackets+maxBytes/4/MaxPieceBytes, kcpWindowPackets)
	s.setWindow()
}

// LimitForHello is Limit with the least window, since the peer is a stranger.
func (s *Stream) LimitForHello(maxBytes int) {
	s.reader.maxMessageBytes, s.window = maxBytes, minWindowPackets
	s.setWindow()
}

// Widen lets a whole window wait unread, whatever the limit, and fills each segment.
func (s *Stream) Widen(wide bool) {
	if wide != s.isWide {
		s.isWide = wide
		s.setWindow()
	}
}

func (s *Stream) setWindow() {
	switch {
	case s.kcp == nil:
	case s.isWide:
		s.kcp.WndSize(kcpWindowPackets, kcpWindowPackets)
	default:
		s.kcp.WndSize(kcpWindowPackets, s.window)
	}
}

func (s *Stream) Write(message []byte) {
	s.open()
	var prefix [binary.MaxVarintLen32]byte
	s.unsent.Write(binary.AppendUvarint(prefix[:0], uint64(len(message))))
	s.unsent.Write(message)
}

func (s *Stream) Read() ([]byte, error) {
	if !s.unread {
		return nil, nil
	}
	message, err := s.reader.next(s.kcp)
	s.unread = message != nil
	s.heard = s.heard || s.unread // a window that has opened is to be told
	return message, err
}

func (s *Stream) BacklogBytes() int { return s.unsent.Len() + s.inKCPBytes + s.readyBytes }

func (s *Stream) WantedBytes() int {
	if s.unsent.Len() == 0 || s.kcp.WaitSnd() >= kcpWindowPackets {
		return s.inKCPBytes + s.readyBytes
	}
	return s.BacklogBytes() + HeaderBytes*(1+s.unsent.Len()/MaxPieceBytes)
}

// Delivered reports whether all that was written has reached the peer.
func (s *Stream) Delivered() bool { return s.BacklogBytes() == 0 && s.held.count == 0 }

// Urgent reports whether there is something to send; busy, whether there may be later.
func (s *Stream) Urgent() bool { return s.BacklogBytes() > 0 || len(s.acks) > 0 || s.heard }
func (s *Stream) Busy() bool   { return s.Urgent() || s.unacked }

// Advance readies about allowedBytes of segments, and any acks. The first new one is cut to fill the open datagram.
func (s *Stream) Advance(now time.Time, allowedBytes, openRoomBytes int) {
	if !s.Busy() {
		return
	}
	const minPieceBytes = 128 // a smaller one would be mostly header
	for s.unsent.Len() > 0 && s.kcp.WaitSnd() < kcpWindowPackets {
		room := allowedBytes - s.readyBytes - s.inKCPBytes
		if room <= 0 {
			break
		}
		if s.isWide { // the pacer charges the excess to the next flush
			room = max(room, maxSegmentBytes)
		}
		if s.readyBytes+s.inKCPBytes == 0 && openRoomBytes >= 2*minPieceBytes {
			room = min(room, openRoomBytes)
		}
		piece := s.unsent.Next(min(max(room-HeaderBytes, minPieceBytes), MaxPieceBytes))
		s.kcp.Send(piece)
		s.inKCPBytes += HeaderBytes + len(piece)
	}
	if s.unsent.Len() == 0 && s.unsent.Cap() > keptBufferBytes {
		s.unsent = bytes.Buffer{}
	}
	s.heard = s.heard && now.Sub(s.updatedAt) < Interval // sooner, KCP may put its flush off
	s.updatedAt = now
	s.kcp.Update() // the only public way to flush a raw KCP
	s.unacked = s.kcp.WaitSnd() > 0
}

func (s *Stream) collectOutput(output []byte, size int) {
	for output = output[:size]; len(output) > 0; {
		raw := output[:HeaderBytes+binary.LittleEndian.Uint32(output[LengthAt:])]
		output = output[len(raw):]
		if raw[kcpCommandAt] != kcp.IKCP_CMD_PUSH {
			if len(s.acks) < kcpWindowPackets*HeaderBytes {
				s.acks = append(s.acks, raw...)
			}
			continue
		}
		sequence := binary.LittleEndian.Uint32(raw[kcpSequenceAt:])
		if sequence == s.nextNew {
			s.nextNew++
			s.inKCPBytes -= len(raw)
		}
		if s.held.add(sequence) {
			next := segmentPool.Get().(*Segment)
			next.stream, next.Size = s, copy(next.payload[:], raw)
			s.enqueue(next)
		}
	}
}

// enqueue keeps the oldest segment first, since it holds up all the others at the peer.
func (s *Stream) enqueue(next *Segment) {
	s.ready = append(s.ready, next)
	for i := len(s.ready) - 1; i > 0 && int32(next.sequence()-s.ready[i-1].sequence()) < 0; i-- {
		s.ready[i], s.ready[i-1] = s.ready[i-1], next
	}
	s.readyBytes += next.Size
}

// DropAcksIn leaves out the acks that a data segment makes needless, since it says which sequence number is expected next.
func (s *Stream) DropAcksIn(sent *Segment) {
	expected, kept := binary.LittleEndian.Uint32(sent.payload[kcpExpectedAt:]), s.acks[:0]
	for ack := range slices.Chunk(s.acks, HeaderBytes) {
		if ack[kcpCommandAt] != kcp.IKCP_CMD_ACK || int32(binary.LittleEndian.Uint32(ack[kcpSequenceAt:])-expected) >= 0 || binary.LittleEndian.Uint32(ack[kcpExpectedAt:]) != expected {
			kept = append(kept, ack...)
		}
	}
	s.acks = kept
}

func (s *Stream) TakeAcks() []byte {
	acks := s.acks
	s.acks = acks[:0]
	return acks
}

func (s *Stream) TakeSegment() *Segment {
	if len(s.ready) == 0 {
		return nil
	}
	next := s.ready[0]
	s.ready = append(s.ready[:0], s.ready[1:]...)
	s.readyBytes -= next.Size
	return next
}

func (s *Stream) settle(sent *Segment, delivered bool) {
	if !delivered {
		s.enqueue(sent)
		return
	}
	s.held.remove(sent.sequence())
	sent.stream = nil
	segmentPool.Put(sent)
}

// Input passes whole, unfragmented segments on to KCP, which does not check for either.
func (s *Stream) Input(segments []byte) bool {
	for rest := segments; len(rest) > 0; {
		if len(rest) < HeaderBytes {
			return false
		}
		if rest[kcpFragmentAt] != 0 {
			s.WasFragmented = true
			return false
		}
		size := binary.LittleEndian.Uint32(rest[LengthAt:])
		isData := rest[kcpCommandAt] == kcp.IKCP_CMD_PUSH
		if size > uint32(len(rest)-HeaderBytes) || isData != (size > 0) {
			return false
		}
		if isData {
			s.received.Add(envelope.Expand(binary.LittleEndian.Uint32(rest[kcpSequenceAt:]), s.received.Next))
		}
		s.lastHeader, rest = [HeaderBytes]byte(rest), rest[HeaderBytes+size:]
	}
	s.open()
	s.heard, s.unread = true, true
	return s.kcp.Input(segments, kcp.IKCP_PACKET_REGULAR, false) == 0
}
