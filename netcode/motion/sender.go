package motion

import (
	"cmp"
	"slices"

	"github.com/battlesync/battlesync/agentmap"
)

// Sender streams a Table to one peer. On each tick its owner calls Rank, and the
// transport then calls Wanted, Allow and Fill, and later Settle.
type Sender struct {
	table                       *Table
	refreshTicks                int
	toleranceSteps, farLeniency float32
	peers                       []peerView // by slot
	certainThrough              []Tick     // by slot: when the acked sample was last known to hold
	order                       []Slot     // by the peer's index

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
	shown, acked serial
	// shownAt and ackedAt are when they were sent.
	shownAt, ackedAt   Tick
	index              agentmap.Index
	generation         uint16 // tells this agent from earlier ones in the slot
	hasShown, hasAcked bool
	repeats            uint8 // times still to send it without waiting for an ack
	// waited is set if it fell overdue with nothing to send, which leaves no time for a loss.
	waited   bool
	leniency uint8
	costBits uint8 // of its last update
}

type flight struct {
	packet  uint64
	at      Tick
	samples []sentSample
}

type sentSample struct {
	slot       Slot
	serial     serial
	generation uint16
}

// NewSender returns a sender with no agents.
func NewSender(table *Table, tickRateHz int, leg Leg) *Sender {
	return &Sender{table: table, refreshTicks: tickRateHz * leg.refreshMs / 1000, toleranceSteps: leg.toleranceM * StepsPerMetre, farLeniency: leg.farLeniency}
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
		s.certainThrough = append(s.certainThrough, make([]Tick, missing)...)
	}
	p := &s.peers[slot]
	*p = peerView{index: index, generation: p.generation + 1, costBits: absoluteCostBits, repeats: 1, leniency: s.leniencyAt(&s.table.newest[slot].Position, nil)}
	s.certainThrough[slot] = s.table.newest[slot].Tick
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
	// Generous, since an update's last cost is only a guess at its next.
	return frameHeaderBytes + s.wantedBits/7
}

// Allow picks the highest ranks that fit in about so many bytes.
func (s *Sender) Allow(bytes int) {
	frames := 1 + bytes/maxFrameBytes
	s.cutoff, s.cutoffBits, s.wantedBits = rankCount-1, max(8*(bytes-frames*frameHeaderBytes), 1), 0
	for ; s.cutoff > 0 && s.cutoffBits > int(s.rankBits[s.cutoff]); s.cutoff-- {
		s.cutoffBits -= int(s.rankBits[s.cutoff])
	}
	touched := s.table.touched // as in rateMisses
	for _, c := range s.ranked {
		touched += s.table.kept[c.slot][s.peers[c.slot].acked%keptSamples].Tick
	}
	s.table.touched = touched
}

// Fill writes one frame of the picked samples, and returns its size: 0 when none is left.
func (s *Sender) Fill(packet uint64, room []byte) int {
	s.writer.start(s.header, len(room))
	var samples []sentSample
	if last := len(s.spareFlight) - 1; last >= 0 {
		samples, s.spareFlight = s.spareFlight[last], s.spareFlight[:last]
	}
	var u Update
	for ; s.next < len(s.ranked); s.next++ {
		c := s.ranked[s.next]
		if c.rank < s.cutoff || c.rank == s.cutoff && s.cutoffBits <= 0 {
			continue
		}
		p := &s.peers[c.slot]
		s.describe(c.slot, p, &u)
		bits := s.writer.add(&u)
		if bits == 0 {
			break
		}
		if c.rank == s.cutoff {
			s.cutoffBits -= bits
		}
		p.shown, p.hasShown, p.shownAt, p.costBits = s.table.digests[c.slot].serial, true, s.header.Tick, uint8(min(bits, 255))
		if p.repeats -= min(p.repeats, 1); p.waited {
			p.waited, p.repeats = false, 1
		}
		samples = append(samples, sentSample{c.slot, p.shown, p.generation})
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

func (s *Sender) describe(slot Slot, p *peerView, u *Update) {
	sample, base := &s.table.newest[slot], &origin
	u.Agent, u.tick, u.codes[codeBaseAge] = p.index, sample.Tick, 0
	if acked := s.table.recall(slot, p.acked); acked != nil && p.hasAcked {
		if age := uint32(sample.Tick - acked.Tick); age > 0 && age < trackTicks && acked.Riding() == sample.Riding() {
			base, u.codes[codeBaseAge] = &acked.State, age
		}
	}
	u.encode(base, &sample.State)
}

// Settle tells the sender whether the peer got a frame.
func (s *Sender) Settle(packet uint64, delivered bool) {
	position := slices.IndexFunc(s.inFlight, func(f flight) bool { return f.packet == packet })
	if position < 0 {
		return
	}
	f := s.inFlight[position]
	s.inFlight = slices.Delete(s.inFlight, position, position+1)
	for _, sent := range f.samples {
		switch p := &s.peers[sent.slot]; {
		case p.generation != sent.generation:
		case delivered && (!p.hasAcked || int16(sent.serial-p.acked) > 0):
			p.acked, p.hasAcked, p.ackedAt, p.repeats = sent.serial, true, f.at, 0
			if !p.hasShown || int16(p.acked-p.shown) > 0 {
				p.showAcked()
			}
		case !delivered && sent.serial == p.shown && f.at == p.shownAt:
			p.showAcked()
			if !p.hasAcked {
				p.repeats = 1
			} else if s.header.Tick.Since(p.ackedAt) >= s.refreshTicks {
				p.repeats = lateRepeats
			}
		}
	}
	s.spareFlight = append(s.spareFlight, f.samples[:0])
}

func (p *peerView) showAcked() {
	p.shown, p.hasShown, p.shownAt = p.acked, p.hasAcked, p.ackedAt
}
