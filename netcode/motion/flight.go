package motion

// doubtBaselineTicks after its last ack, an agent that is lost again starts afresh, in case the peer lacks its baseline.
const doubtBaselineTicks = 90

// flight is a frame whose fate has not been acted on.
type flight struct {
	packet uint64
	// sentAt is the tick of its frame, and heardAt when its ack was acted on.
	sentAt, heardAt    Tick
	settled, delivered bool
	samples            []sentSample
}

type sentSample struct {
	at        position
	serial    serial
	precision precision
}

// Settle tells the sender whether the peer got a packet's frames. It takes effect in the next Rank, which has the agents in the cache.
func (s *Sender) Settle(packet uint64, delivered bool) {
	for i := range s.inFlight {
		if f := &s.inFlight[i]; f.packet == packet && !f.settled {
			f.settled, f.delivered = true, delivered
		}
	}
}

func (s *Sender) land(now Tick) {
	flying := s.inFlight[:0]
	for _, f := range s.inFlight {
		switch {
		case !f.settled:
			flying = append(flying, f)
		case f.delivered:
			f.heardAt = now
			s.noteDelivery(&f)
			s.keepDelivery(f)
		default:
			s.noteLoss(&f)
			s.spareFlight = append(s.spareFlight, f.samples[:0])
		}
	}
	s.inFlight = flying
}

func (p *peerView) lacks(sample serial) bool { return !p.hasAcked || int16(sample-p.acked) > 0 }

func (s *Sender) noteDelivery(f *flight) {
	for _, sent := range f.samples {
		if p := &s.peers[sent.at]; p.lacks(sent.serial) {
			p.acked, p.ackedPrecision, p.hasAcked, p.ackedAt = sent.serial, sent.precision, true, uint16(f.sentAt)
			if !p.hasShown || int16(p.acked-p.shown) >= 0 {
				p.shown, p.hasShown, p.repeats = p.acked, true, 0
			}
		}
	}
}

func (s *Sender) noteLoss(f *flight) {
	for _, sent := range f.samples {
		p := &s.peers[sent.at]
		if !p.lacks(sent.serial) {
			continue
		}
		if uint16(s.header.Tick)-p.ackedAt > doubtBaselineTicks {
			p.hasAcked = false
		}
		if sent.serial == p.shown {
			p.shown, p.hasShown, p.shownAt = p.acked, p.hasAcked, p.ackedAt
			s.dueAt[sent.at] = byte(p.ackedAt) + byte(s.refreshTicks)
		}
		s.mark(sent.at)
		if int(uint16(s.header.Tick)-p.ackedAt) >= s.refreshTicks {
			p.repeats = s.lateRepeats()
		}
	}
}
