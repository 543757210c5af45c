package ack

import "time"

// maxUnsettledPackets are remembered; the oldest beyond that counts as lost.
const maxUnsettledPackets = 1024

// Packet is a packet whose fate may not be known yet. Its contents are what must then be done again, or may be forgotten.
type Packet[T any] struct {
	At             time.Time
	WireBytes      int
	NeedsAck       bool
	Contents       T
	settled, acked bool
}

// fateListener hears of the packets that need an ack.
type fateListener[T any] interface {
	// Settle is called once, as soon as a packet is acknowledged or given up on.
	Settle(number uint64, contents *T, delivered bool)
	// Count gives its final fate. One that was given up on may only have had a late ack, which is no loss.
	Count(wireBytes int, delivered bool)
}

// History is a ring of the packets numbered from first up to next.
type History[T any] struct {
	Listener fateListener[T]
	RTT      roundTrip
	// Tick is how long the peer may take to read a packet, or 0.
	Tick          time.Duration
	ring          []Packet[T]
	first, Next   uint64
	Awaited       int // unsettled packets that need an ack
	newestAckedAt time.Time
}

func (s *History[T]) find(number uint64) *Packet[T] {
	if number < s.first || number >= s.Next {
		return nil
	}
	return &s.ring[number%uint64(len(s.ring))]
}

// IsInFlight reports whether a packet's fate is still open.
func (s *History[T]) IsInFlight(number uint64) bool {
	p := s.find(number)
	return p != nil && !p.settled
}

// Remember takes the packet numbered next.
func (s *History[T]) Remember(p Packet[T]) {
	if size := len(s.ring); s.Next-s.first == uint64(size) {
		if size == maxUnsettledPackets {
			s.settle(s.first, false)
			s.forgetFirst()
		} else {
			larger := make([]Packet[T], max(2*size, 8))
			for number := s.first; number < s.Next; number++ {
				larger[number%uint64(len(larger))] = *s.find(number)
			}
			s.ring = larger
		}
	}
	s.Next++
	*s.find(s.Next - 1) = p
	if p.NeedsAck {
		s.Awaited++
	}
}

// Measure takes the round trip of the highest packet in an ack, if that is news, and returns when it was sent. It comes before apply.
func (s *History[T]) Measure(ack *Frame, arrived time.Time) (sentAt time.Time, isNews bool) {
	p := s.find(ack.highest)
	if p == nil || p.acked {
		return sentAt, false
	}
	s.RTT.observe(max(arrived.Sub(p.At)-ack.Held, 0))
	if p.At.After(s.newestAckedAt) {
		s.newestAckedAt = p.At
	}
	return p.At, true
}

// Apply settles all that an ack covers.
func (s *History[T]) Apply(ack *Frame) {
	for number := s.first; number <= ack.highest; number++ {
		if ack.covers(number) {
			s.settle(number, true)
		}
	}
}

func (s *History[T]) settle(number uint64, delivered bool) {
	p := s.find(number)
	if delivered && p.NeedsAck && !p.acked {
		s.Listener.Count(p.WireBytes, true)
	}
	isNews := !p.settled
	p.acked, p.settled = p.acked || delivered, true
	if isNews && p.NeedsAck {
		s.Awaited--
		s.Listener.Settle(number, &p.Contents, delivered)
	}
}

// forgetFirst drops the oldest record, which must be settled.
func (s *History[T]) forgetFirst() {
	if p := s.find(s.first); p.NeedsAck && !p.acked {
		s.Listener.Count(p.WireBytes, false)
	}
	s.first++
}

// DetectLosses gives up on a packet when one sent well after it has been
// acknowledged, or when its own ack is overdue.
func (s *History[T]) DetectLosses(now time.Time) {
	// A record outlives its verdict, so that a late ack can still correct the round-trip time and the loss.
	const keepFor = 2 * time.Second
	overtaken := s.newestAckedAt.Add(-s.RTT.reorderWindow())
	overdue := now.Add(-s.AckTimeout())
	for number := s.first; number < s.Next; number++ {
		p := s.find(number)
		if !p.settled {
			if p.At.After(overtaken) && p.At.After(overdue) {
				return
			}
			s.settle(number, false)
		}
		if number == s.first && (p.acked || !p.At.After(overtaken) || now.Sub(p.At) > keepFor) {
			s.forgetFirst()
		}
	}
}

// roundTrip smooths the round-trip time in the manner of RFC 6298.
type roundTrip struct {
	known             bool
	Smooth, deviation time.Duration
}

func (r *roundTrip) observe(sample time.Duration) {
	if !r.known {
		r.known, r.Smooth, r.deviation = true, sample, sample/2
		return
	}
	r.deviation += ((sample - r.Smooth).Abs() - r.deviation) / 4
	r.Smooth += (sample - r.Smooth) / 8
}

func (r *roundTrip) reorderWindow() time.Duration {
	return max(r.Smooth/4, 3*r.deviation, 5*time.Millisecond)
}

func (s *History[T]) AckTimeout() time.Duration {
	if !s.RTT.known {
		return 250 * time.Millisecond
	}
	// Two ack delays: when one ack is lost, the next reports the same packets.
	return s.RTT.Smooth + 4*s.RTT.deviation + 2*max(maxAckDelay, s.Tick)
}
