package kcpstream

import (
	"encoding/binary"
	"sync"

	"github.com/xtaci/kcp-go/v5"

	"github.com/battlesync/battlesync/netcode/internal/envelope"
)

// Offsets in a KCP segment's header.
const (
	kcpCommandAt  = 4
	kcpFragmentAt = 5
	kcpSequenceAt = 12
	kcpExpectedAt = 16
	LengthAt      = 20

	HeaderBytes     = kcp.IKCP_OVERHEAD
	maxSegmentBytes = envelope.MaxPlainBytes - envelope.SealedHeaderBytes - envelope.FrameHeaderBytes
	MaxPieceBytes   = maxSegmentBytes - HeaderBytes
	MaxAcksPerFrame = maxSegmentBytes / HeaderBytes
)

// Segment is a KCP data segment that is waiting for, or riding in, a packet.
type Segment struct {
	stream *Stream
	// sameFlight is another segment of its packet.
	sameFlight *Segment
	Size       int
	payload    [maxSegmentBytes]byte
}

var segmentPool = sync.Pool{New: func() any { return new(Segment) }}

func (s *Segment) Bytes() []byte    { return s.payload[:s.Size] }
func (s *Segment) sequence() uint32 { return binary.LittleEndian.Uint32(s.payload[kcpSequenceAt:]) }

// Flight is the segments of one packet.
type Flight struct{ first *Segment }

func (f *Flight) Add(s *Segment) { s.sameFlight, f.first = f.first, s }

// Settle has the segments sent again, or forgotten.
func (f *Flight) Settle(delivered bool) {
	for s := f.first; s != nil; s = f.first {
		f.first, s.sameFlight = s.sameFlight, nil
		s.stream.settle(s, delivered)
	}
}

// sequenceSet holds sequence numbers that are within a few windows of each other. If two that are further
// apart collide, the later segment waits for KCP's next resend.
type sequenceSet struct {
	bits  [4 * kcpWindowPackets / 64]uint64
	count int
}

func (s *sequenceSet) locate(sequence uint32) (word *uint64, bit uint64) {
	return &s.bits[sequence/64%uint32(len(s.bits))], 1 << (sequence % 64)
}

// add reports whether the number is new.
func (s *sequenceSet) add(sequence uint32) bool {
	word, bit := s.locate(sequence)
	if *word&bit != 0 {
		return false
	}
	*word |= bit
	s.count++
	return true
}

func (s *sequenceSet) remove(sequence uint32) {
	word, bit := s.locate(sequence)
	*word &^= bit
	s.count--
}
