package netcode

import "time"

// sentPacket is what must be done again, or may be forgotten, once a packet's fate is known.
type sentPacket struct {
	at                  time.Time
	wireBytes           int
	segments            *segment
	needsAck            bool
	feed, ping, goodbye bool
	settled, acked      bool
}

// sentPackets is a ring of the packets numbered from first up to next.
type sentPackets struct {
	ring          []sentPacket
	first, next   uint64
	awaited       int // unsettled packets that need an ack
	newestAckedAt time.Time
}

func (s *sentPackets) find(number uint64) *sentPacket {
	if number < s.first || number >= s.next {
		return nil
	}
	return &s.ring[number%uint64(len(s.ring))]
}

func (c *Conn) remember(p sentPacket) {
	s := &c.sent
	if size := len(s.ring); s.next-s.first == uint64(size) {
		if size == maxUnsettledPackets {
			c.settle(s.first, false)
			c.forgetFirst()
		} else {
			larger := make([]sentPacket, max(2*size, 8))
			for number := s.first; number < s.next; number++ {
				larger[number%uint64(len(larger))] = *s.find(number)
			}
			s.ring = larger
		}
	}
	s.next++
	*s.find(s.next - 1) = p
	if p.needsAck {
		s.awaited++
	}
}

func (c *Conn) settle(number uint64, delivered bool) {
	p := c.sent.find(number)
	if delivered && p.needsAck && !p.acked {
		c.observeFate(p, true)
	}
	p.acked = p.acked || delivered
	if p.settled {
		return
	}
	p.settled = true
	if !p.needsAck {
		return
	}
	c.sent.awaited--
	for s := p.segments; s != nil; s = p.segments {
		p.segments, s.sameFlight = s.sameFlight, nil
		s.stream.settle(s, delivered)
	}
	if p.feed {
		c.feed.Settle(number, delivered)
	}
	c.pingLost = c.pingLost || p.ping && !delivered
	if p.goodbye && delivered {
		c.fail(ErrClosed)
	}
}

// observeFate takes a packet's final fate. One that was given up on and sent again may only have a late ack, which is no loss.
func (c *Conn) observeFate(p *sentPacket, delivered bool) {
	c.traffic.countFate(delivered)
	c.pacer.observeFate(p.wireBytes, delivered)
	c.repeats.observeFate(delivered)
}

// forgetFirst drops the oldest record, which must be settled.
func (c *Conn) forgetFirst() {
	if p := c.sent.find(c.sent.first); p.needsAck && !p.acked {
		c.observeFate(p, false)
	}
	c.sent.first++
}

// detectLosses gives up on a packet when one sent well after it has been
// acknowledged, or when its own ack is overdue.
func (c *Conn) detectLosses(now time.Time) {
	// A record outlives its verdict, so that a late ack can still correct the round-trip time and the loss.
	const keepFor = 2 * time.Second
	s := &c.sent
	overtaken := s.newestAckedAt.Add(-c.rtt.reorderWindow())
	overdue := now.Add(-c.rtt.ackTimeout())
	for number := s.first; number < s.next; number++ {
		p := s.find(number)
		if !p.settled {
			if p.at.After(overtaken) && p.at.After(overdue) {
				return
			}
			c.settle(number, false)
		}
		if number == s.first && (p.acked || !p.at.After(overtaken) || now.Sub(p.at) > keepFor) {
			c.forgetFirst()
		}
	}
}

// roundTrip smooths the round-trip time in the manner of RFC 6298.
type roundTrip struct {
	known             bool
	smooth, deviation time.Duration
	tick              time.Duration
}

func (r *roundTrip) observe(sample time.Duration) {
	if !r.known {
		r.known, r.smooth, r.deviation = true, sample, sample/2
		return
	}
	r.deviation += ((sample - r.smooth).Abs() - r.deviation) / 4
	r.smooth += (sample - r.smooth) / 8
}

func (r *roundTrip) reorderWindow() time.Duration {
	return max(r.smooth/4, 3*r.deviation, 5*time.Millisecond)
}

func (r *roundTrip) ackTimeout() time.Duration {
	if !r.known {
		return 250 * time.Millisecond
	}
	// Two ack delays: when one ack is lost, the next reports the same packets.
	return r.smooth + 4*r.deviation + 2*max(maxAckDelay, r.tick)
}

// RTT returns the smoothed round-trip time, without the time that the peer held its acks.
func (c *Conn) RTT() time.Duration { return c.rtt.smooth }
