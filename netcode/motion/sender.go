package motion

import (
	"cmp"
	"slices"

	"github.com/battlesync/battlesync/agentmap"
)

// Sender streams a Table to one peer. On each tick its owner calls Rank, and the
// transport then calls Wanted, Allow and Fill, and later Settle.
type Sender struct {
	table        *Table
	refreshTicks int
	peers        []peerView // by slot
	order        []Slot     // by the peer's index

	header      Header
	ranked      []candidate
	rankBits    [rankCount]int32
	wantedBits  int
	next        int   // in ranked
	cutoff      uint8 // higher ranks are sent, and this one as far as cutoffBits go
	cutoffBits  int
	headerOwed  bool
	writer      frameWriter
	inFlight    []flight
	spareFlight [][]sentSample
}

// peerView is what the peer has of one agent.
type peerView struct {
	// shown is the newest sample not known to be lost; acked is the newest known to have arrived.
	shown, acked       Sample
	hasShown, hasAcked bool
	// shownAt and ackedAt are when they were sent.
	shownAt, ackedAt Tick
	// unchangedAt is the last tick at which acked was still the table's newest.
	unchangedAt Tick
	// sends counts samples sent; the others are its values for shown and acked.
	sends, shownSend, ackedSend uint32
	generation                  uint32 // tells this agent from earlier ones in the slot
	index                       agentmap.Index
	costBits                    uint16
}

type flight struct {
	packet  uint64
	at      Tick
	samples []sentSample
}

type sentSample struct {
	Sample
	slot             Slot
	generation, send uint32
}

// NewSender returns a sender with no agents.
func NewSender(table *Table, tickRateHz int) *Sender {
	return &Sender{table: table, refreshTicks: max(tickRateHz*refreshMs/1000, 1)}
}

func (s *Sender) position(index agentmap.Index) (int, bool) {
	return slices.BinarySearchFunc(s.order, index, func(slot Slot, index agentmap.Index) int {
		return cmp.Compare(s.peers[slot].index, index)
	})
}

// Add starts streaming a slot, under the peer's index for that agent.
func (s *Sender) Add(slot Slot, index agentmap.Index) {
	position, present := s.position(index)
	if present {
		return
	}
	if missing := int(slot) + 1 - len(s.peers); missing > 0 {
		s.peers = append(s.peers, make([]peerView, missing)...)
	}
	p := &s.peers[slot]
	*p = peerView{index: index, generation: p.generation + 1, costBits: absoluteCostBits, unchangedAt: s.table.entries[slot].Tick}
	s.order = slices.Insert(s.order, position, slot)
}

// Drop stops streaming an agent, if it was streamed.
func (s *Sender) Drop(index agentmap.Index) {
	if position, present := s.position(index); present {
		s.peers[s.order[position]].generation++
		s.order = slices.Delete(s.order, position, position+1)
		s.ranked, s.next, s.wantedBits = s.ranked[:0], 0, 0 // the ranking may name it
	}
}

// SendHeader makes the next flush send a frame even if no agent needs one.
func (s *Sender) SendHeader() { s.headerOwed = true }

// Wanted estimates the bytes needed to send everything that was ranked.
func (s *Sender) Wanted() int {
	if s.wantedBits == 0 && !s.headerOwed {
		return 0
	}
	return frameFixedBytes + 2 + s.wantedBits/8
}

// Allow picks the highest ranks that fit in about so many bytes.
func (s *Sender) Allow(bytes int) {
	frames := 1 + bytes/maxFrameBytes
	s.cutoff, s.cutoffBits, s.wantedBits = rankCount-1, 8*(bytes-frames*(frameFixedBytes+2)), 0
	for ; s.cutoff > 0 && s.cutoffBits >= int(s.rankBits[s.cutoff]); s.cutoff-- {
		s.cutoffBits -= int(s.rankBits[s.cutoff])
	}
}

// Fill writes one frame of the picked samples, and returns its size: 0 when none is left.
func (s *Sender) Fill(packet uint64, room []byte) int {
	s.writer.start(s.header, len(room))
	var samples []sentSample
	if last := len(s.spareFlight) - 1; last >= 0 {
		samples, s.spareFlight = s.spareFlight[last], s.spareFlight[:last]
	}
	var u update
	for ; s.next < len(s.ranked); s.next++ {
		c := s.ranked[s.next]
		if c.rank < s.cutoff || c.rank == s.cutoff && s.cutoffBits <= 0 {
			continue
		}
		p, sample := &s.peers[c.slot], &s.table.entries[c.slot].Sample
		p.describe(sample, &u)
		bits := s.writer.add(&u)
		if bits == 0 {
			break
		}
		if c.rank == s.cutoff {
			s.cutoffBits -= bits
		}
		p.sends++
		p.shown, p.hasShown, p.shownAt, p.shownSend, p.costBits = *sample, true, s.header.Tick, p.sends, uint16(bits)
		samples = append(samples, sentSample{*sample, c.slot, p.generation, p.sends})
	}
	frame := s.writer.finish()
	if len(samples) == 0 && !s.headerOwed || len(frame) > len(room) {
		s.spareFlight = append(s.spareFlight, samples)
		return 0
	}
	s.headerOwed = false
	s.inFlight = append(s.inFlight, flight{packet, s.header.Tick, samples})
	return copy(room, frame)
}

func (p *peerView) describe(sample *Sample, u *update) {
	u.agent, u.tick = p.index, sample.Tick
	// The peer keeps only so many samples, and may have got every one that was sent since.
	if age := sample.Tick.Since(p.acked.Tick); p.hasAcked && age > 0 && p.sends-p.ackedSend < trackSamples-1 {
		u.baseAge = uint32(age)
		u.delta.between(&p.acked.State, &sample.State, int32(age))
		return
	}
	u.baseAge = 0
	u.delta.between(&State{}, &sample.State, 0)
}

// Settle tells the sender whether the peer got a frame.
func (s *Sender) Settle(packet uint64, delivered bool) {
	position := slices.IndexFunc(s.inFlight, func(f flight) bool { return f.packet == packet })
	if position < 0 {
		return
	}
	f := s.inFlight[position]
	s.inFlight = slices.Delete(s.inFlight, position, position+1)
	for i := range f.samples {
		sent := &f.samples[i]
		switch p := &s.peers[sent.slot]; {
		case p.generation != sent.generation:
		case delivered && (!p.hasAcked || int32(sent.send-p.ackedSend) > 0):
			p.acked, p.hasAcked, p.ackedAt, p.ackedSend = sent.Sample, true, f.at, sent.send
			if !p.hasShown || int32(sent.send-p.shownSend) > 0 {
				p.showAcked()
			}
		case !delivered && sent.send == p.shownSend:
			p.showAcked()
		}
	}
	s.spareFlight = append(s.spareFlight, f.samples[:0])
}

func (p *peerView) showAcked() {
	p.shown, p.hasShown, p.shownAt, p.shownSend = p.acked, p.hasAcked, p.ackedAt, p.ackedSend
}
