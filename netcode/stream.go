package netcode

import (
	"bytes"
	"encoding/binary"
	"slices"
	"time"

	"github.com/xtaci/kcp-go/v5"
)

// stream runs length-prefixed messages over KCP. It gives KCP pieces of one segment
// each, so small messages share a segment and large ones never meet KCP's fragment limits.
//
// KCP would resend at its own pace and takes reordering for loss. The stream therefore
// holds each segment until its packet's fate is known, resends it only if that was lost,
// and meanwhile ignores KCP's own resends.
type stream struct {
	kcp       *kcp.KCP
	frameType byte
	window    int
	// unread is set while KCP may have input to give, and unacked while it has output to keep.
	unread, unacked bool
	reader          messageReader

	unsent     bytes.Buffer // not yet given to KCP
	inKCPBytes int          // given to KCP, and not yet out of it
	ready      []*segment
	readyBytes int
	held       sequenceSet // sequence numbers that are ready or in flight
	nextNew    uint32      // the sequence number of the next segment to leave KCP
	acks       []byte
	heard      bool // KCP has had input since it last flushed
	updatedAt  time.Time

	// These are for repeats: the sequence numbers that have come, and the header of the latest segment.
	received   replayWindow
	lastHeader [kcpHeaderBytes]byte
}

func (s *stream) init(frameType byte) {
	s.frameType, s.window, s.reader.maxMessageBytes = frameType, kcpWindowPackets, maxMessageBytes
}

// open waits for the stream's first use, since a KCP takes 20 KB.
func (s *stream) open() {
	if s.kcp != nil {
		return
	}
	s.kcp = kcp.NewKCP(uint32(s.frameType), s.collectOutput)
	s.kcp.SetMtu(maxSegmentBytes)
	s.kcp.WndSize(kcpWindowPackets, s.window)
	s.kcp.NoDelay(1, int(kcpInterval.Milliseconds()), 2, 1) // the pacer does the congestion control
}

// limit sets the largest message, and the segments that may wait unread. However short one is, KCP gives it a whole buffer.
func (s *stream) limit(maxBytes int) {
	s.reader.maxMessageBytes, s.window = maxBytes, min(minWindowPackets+maxBytes/4/maxPieceBytes, kcpWindowPackets)
	if s.kcp != nil {
		s.kcp.WndSize(kcpWindowPackets, s.window)
	}
}

func (s *stream) write(message []byte) {
	s.open()
	var prefix [binary.MaxVarintLen32]byte
	s.unsent.Write(binary.AppendUvarint(prefix[:0], uint64(len(message))))
	s.unsent.Write(message)
}

func (s *stream) read() ([]byte, error) {
	if !s.unread {
		return nil, nil
	}
	message, err := s.reader.next(s.kcp)
	s.unread = message != nil
	s.heard = s.heard || s.unread // a window that has opened is to be told
	return message, err
}

func (s *stream) backlogBytes() int { return s.unsent.Len() + s.inKCPBytes + s.readyBytes }

func (s *stream) wantedBytes() int {
	if s.unsent.Len() == 0 || s.kcp.WaitSnd() >= kcpWindowPackets {
		return s.inKCPBytes + s.readyBytes
	}
	return s.backlogBytes() + kcpHeaderBytes*(1+s.unsent.Len()/maxPieceBytes)
}

// delivered reports whether all that was written has reached the peer.
func (s *stream) delivered() bool { return s.backlogBytes() == 0 && s.held.count == 0 }

// urgent reports whether there is something to send; busy, whether there may be later.
func (s *stream) urgent() bool { return s.backlogBytes() > 0 || len(s.acks) > 0 || s.heard }
func (s *stream) busy() bool   { return s.urgent() || s.unacked }

// advance readies about allowedBytes of segments, and any acks. The first new one is cut to fill the open datagram.
func (s *stream) advance(now time.Time, allowedBytes, openRoomBytes int) {
	if !s.busy() {
		return
	}
	const minPieceBytes = 128 // a smaller one would be mostly header
	for s.unsent.Len() > 0 && s.kcp.WaitSnd() < kcpWindowPackets {
		room := allowedBytes - s.readyBytes - s.inKCPBytes
		if room <= 0 {
			break
		}
		if s.readyBytes+s.inKCPBytes == 0 && openRoomBytes >= 2*minPieceBytes {
			room = min(room, openRoomBytes)
		}
		piece := s.unsent.Next(min(max(room-kcpHeaderBytes, minPieceBytes), maxPieceBytes))
		s.kcp.Send(piece)
		s.inKCPBytes += kcpHeaderBytes + len(piece)
	}
	if s.unsent.Len() == 0 && s.unsent.Cap() > keptBufferBytes {
		s.unsent = bytes.Buffer{}
	}
	s.heard = s.heard && now.Sub(s.updatedAt) < kcpInterval // sooner, KCP may put its flush off
	s.updatedAt = now
	s.kcp.Update() // the only public way to flush a raw KCP
	s.unacked = s.kcp.WaitSnd() > 0
}

func (s *stream) collectOutput(output []byte, size int) {
	for output = output[:size]; len(output) > 0; {
		raw := output[:kcpHeaderBytes+le.Uint32(output[kcpLengthAt:])]
		output = output[len(raw):]
		if raw[kcpCommandAt] != kcp.IKCP_CMD_PUSH {
			if len(s.acks) < kcpWindowPackets*kcpHeaderBytes {
				s.acks = append(s.acks, raw...)
			}
			continue
		}
		sequence := le.Uint32(raw[kcpSequenceAt:])
		if sequence == s.nextNew {
			s.nextNew++
			s.inKCPBytes -= len(raw)
		}
		if s.held.add(sequence) {
			next := segmentPool.Get().(*segment)
			next.stream, next.size = s, copy(next.payload[:], raw)
			s.enqueue(next)
		}
	}
}

// enqueue keeps the oldest segment first, since it holds up all the others at the peer.
func (s *stream) enqueue(next *segment) {
	s.ready = append(s.ready, next)
	for i := len(s.ready) - 1; i > 0 && int32(next.sequence()-s.ready[i-1].sequence()) < 0; i-- {
		s.ready[i], s.ready[i-1] = s.ready[i-1], next
	}
	s.readyBytes += next.size
}

// dropAcksIn leaves out the acks that a data segment makes needless, since it says which sequence number is expected next.
func (s *stream) dropAcksIn(sent *segment) {
	expected, kept := le.Uint32(sent.payload[kcpExpectedAt:]), s.acks[:0]
	for ack := range slices.Chunk(s.acks, kcpHeaderBytes) {
		if ack[kcpCommandAt] != kcp.IKCP_CMD_ACK || int32(le.Uint32(ack[kcpSequenceAt:])-expected) >= 0 || le.Uint32(ack[kcpExpectedAt:]) != expected {
			kept = append(kept, ack...)
		}
	}
	s.acks = kept
}

func (s *stream) takeAcks() []byte {
	acks := s.acks
	s.acks = acks[:0]
	return acks
}

func (s *stream) takeSegment() *segment {
	if len(s.ready) == 0 {
		return nil
	}
	next := s.ready[0]
	s.ready = append(s.ready[:0], s.ready[1:]...)
	s.readyBytes -= next.size
	return next
}

func (s *stream) settle(sent *segment, delivered bool) {
	if !delivered {
		s.enqueue(sent)
		return
	}
	s.held.remove(sent.sequence())
	sent.stream = nil
	segmentPool.Put(sent)
}

// input passes whole, unfragmented segments on to KCP, which does not check for either.
func (s *stream) input(segments []byte) bool {
	for rest := segments; len(rest) > 0; {
		if len(rest) < kcpHeaderBytes || rest[kcpFragmentAt] != 0 {
			return false
		}
		size := le.Uint32(rest[kcpLengthAt:])
		isData := rest[kcpCommandAt] == kcp.IKCP_CMD_PUSH
		if size > uint32(len(rest)-kcpHeaderBytes) || isData != (size > 0) {
			return false
		}
		if isData {
			s.received.add(expand(le.Uint32(rest[kcpSequenceAt:]), s.received.next))
		}
		s.lastHeader, rest = [kcpHeaderBytes]byte(rest), rest[kcpHeaderBytes+size:]
	}
	s.open()
	s.heard, s.unread = true, true
	return s.kcp.Input(segments, kcp.IKCP_PACKET_REGULAR, false) == 0
}
