package motion

import (
	"cmp"
	"slices"
)

// The frames that a peer has acknowledged are remembered up to so many, or so many samples: two
// seconds of a full battle on a wide path, and over ten on a narrow one.
const rememberedFrames, rememberedSamples = 512, 1 << 15

// deliveries are the latest frames that the peer has acknowledged, in the order of their acks.
type deliveries struct {
	remembers        bool
	delivered        []flight
	deliveredSamples int
}

func (s *Sender) keepDelivery(f flight) {
	if !s.remembers {
		s.spareFlight = append(s.spareFlight, f.samples[:0])
		return
	}
	s.delivered, s.deliveredSamples = append(s.delivered, f), s.deliveredSamples+len(f.samples)
	for len(s.delivered) > rememberedFrames || s.deliveredSamples > rememberedSamples {
		oldest := s.delivered[0].samples
		s.spareFlight = append(s.spareFlight, oldest[:0])
		s.delivered, s.deliveredSamples = s.delivered[1:], s.deliveredSamples-len(oldest)
	}
}

func (d *deliveries) recountDeliveries() {
	d.deliveredSamples = 0
	for _, f := range d.delivered {
		d.deliveredSamples += len(f.samples)
	}
}

// HeldSince says how old a peer's picture of an agent may have been. It returns the latest tick, up to sentBy,
// at which the agent was sent in a frame that was known by heardBy to have arrived. It fails if it knows of none.
func (s *Sender) HeldSince(slot Slot, sentBy, heardBy Tick) (sentAt Tick, known bool) {
	at := s.positionOf(slot)
	if at == nowhere {
		return 0, false
	}
	for _, f := range slices.Backward(s.delivered) {
		if f.sentAt.Since(sentBy) > 0 || f.heardAt.Since(heardBy) > 0 {
			continue
		}
		_, found := slices.BinarySearchFunc(f.samples, at, func(sent sentSample, at position) int { return cmp.Compare(sent.at, at) })
		if found {
			return f.sentAt, true
		}
	}
	// An agent that has long had no news was last sent before all that is remembered.
	p := &s.peers[at]
	sentAt = s.header.Tick.Add(-int(uint16(s.header.Tick) - p.ackedAt))
	return sentAt, p.hasAcked && len(s.delivered) > 0 && sentAt.Since(s.delivered[0].sentAt) < 0 && sentAt.Since(sentBy) <= 0
}
