package netcode

import (
	"sync"

	"github.com/xtaci/kcp-go/v5"
)

// Offsets in a KCP segment's header.
const (
	kcpCommandAt  = 4
	kcpFragmentAt = 5
	kcpSequenceAt = 12
	kcpExpectedAt = 16
	kcpLengthAt   = 20

	kcpHeaderBytes  = kcp.IKCP_OVERHEAD
	maxSegmentBytes = maxPlainBytes - sealedHeaderBytes - frameHeaderBytes
	maxPieceBytes   = maxSegmentBytes - kcpHeaderBytes
	maxAcksPerFrame = maxSegmentBytes / kcpHeaderBytes
)

// segment is a KCP data segment that is waiting for, or riding in, a packet.
type segment struct {
	stream *stream
	// sameFlight is another segment of its packet.
	sameFlight *segment
	size       int
	payload    [maxSegmentBytes]byte
}

var segmentPool = sync.Pool{New: func() any { return new(segment) }}

func (s *segment) bytes() []byte    { return s.payload[:s.size] }
func (s *segment) sequence() uint32 { return le.Uint32(s.payload[kcpSequenceAt:]) }

// sequenceSet holds sequence numbers that are within a few windows of each other. If two that are further
// apart collide, the later segment waits for KCP's next resend.
type sequenceSet struct {
	bits  [4 * kcpWindowPackets / 64]uint64
	count int
}

func (s *sequenceSet) place(sequence uint32) (word *uint64, bit uint64) {
	return &s.bits[sequence/64%uint32(len(s.bits))], 1 << (sequence % 64)
}

// add reports whether the number is new.
func (s *sequenceSet) add(sequence uint32) bool {
	word, bit := s.place(sequence)
	if *word&bit != 0 {
		return false
	}
	*word |= bit
	s.count++
	return true
}

func (s *sequenceSet) remove(sequence uint32) {
	word, bit := s.place(sequence)
	*word &^= bit
	s.count--
}
