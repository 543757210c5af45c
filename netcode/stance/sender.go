package stance

import (
	"slices"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
)

const (
	// Within nearM of the focus, every change goes at once. It is some way beyond what movement takes for near,
	// so that an agent's stance is right by the time that the focus gets there.
	nearM = 40
	// What an update is taken to cost, and each animation that it spells out.
	updateCostBits, definitionCostBits = 22, 125
)

// Sender streams a Table to one peer. Its owner calls Aim on each tick, and the transport then
// calls Wanted, Allow and Fill, and later Settle.
type Sender struct {
	table *Table
	peers []peer // by slot
	// waiting lists the slots that have something to send, oldest first, and perhaps some that no longer do.
	waiting []Slot
	// defined has, by number less one, what the peer is known to have of each animation.
	defined []knownTiming

	now          motion.Tick
	focus        *motion.Point
	farWaitTicks int

	// near and far are due. Of those, picked has each one's index above its slot, in the order of writing.
	near, far []candidate
	picked    []uint64
	sequence  uint16
	writer    frameWriter
	inFlight  []flight
	spare     []flight
	frame     [frameBufferBytes]byte
	// prefetched keeps the compiler from dropping the reads of prefetch.
	prefetched motion.Tick
}

type peer struct {
	index  agentmap.Index
	sentAt motion.Tick
	// unsent are the parts that have changed since they were sent, or were lost.
	unsent           Parts
	streamed, listed bool
}

type knownTiming struct {
	Timing
	known bool
}

type candidate struct {
	slot     Slot
	costBits int32
}

// flight is a frame whose fate is not known.
type flight struct {
	packet      uint64
	updates     []sentUpdate
	definitions []sentDefinition
}

type sentUpdate struct {
	index agentmap.Index
	slot  Slot
	parts Parts
}

type sentDefinition struct {
	number
	Timing
}

// NewSender returns a sender with no agents.
func NewSender(table *Table) *Sender { return &Sender{table: table} }

// Add starts streaming a slot afresh, under the peer's index for that agent. The peer is first sent some parts, or All.
func (s *Sender) Add(slot Slot, index agentmap.Index, parts Parts) {
	if missing := int(slot) + 1 - len(s.peers); missing > 0 {
		s.peers = append(s.peers, make([]peer, missing)...)
	}
	p := &s.peers[slot]
	*p = peer{index: index, streamed: true, listed: p.listed, sentAt: s.now.Add(-s.farWaitTicks)}
	s.Changed(slot, parts)
}

// Drop stops streaming a slot, if it was streamed.
func (s *Sender) Drop(slot Slot) {
	if int(slot) < len(s.peers) {
		s.peers[slot].streamed, s.peers[slot].unsent = false, 0
	}
}

// Changed has parts of a slot sent, if it is streamed.
func (s *Sender) Changed(slot Slot, parts Parts) {
	if int(slot) >= len(s.peers) || !s.peers[slot].streamed {
		return
	}
	p := &s.peers[slot]
	p.unsent |= parts
	if !p.listed && p.unsent != 0 {
		p.listed, s.waiting = true, append(s.waiting, slot)
	}
}

// Aim gives the present tick, and where the peer looks. An agent far from there is sent
// once in farWaitTicks at the most. With no focus, all are near.
func (s *Sender) Aim(now motion.Tick, focus *motion.Point, farWaitTicks int) {
	s.now, s.focus, s.farWaitTicks = now, focus, farWaitTicks
}

// Wanted estimates the bytes of all that is due.
func (s *Sender) Wanted() int {
	s.near, s.far, s.picked = s.near[:0], s.far[:0], s.picked[:0]
	s.prefetch()
	waiting, wantedBits := s.waiting[:0], int32(0)
	for _, slot := range s.waiting {
		p, e := &s.peers[slot], &s.table.entries[slot]
		if p.unsent == 0 {
			p.listed = false
			continue
		}
		waiting = append(waiting, slot)
		due := &s.near
		if s.isFar(e) {
			if uint32(s.now-p.sentAt) < uint32(s.farWaitTicks) {
				continue
			}
			due = &s.far
		}
		c := candidate{slot, updateCostBits}
		for channel := range Hands {
			if p.unsent.Has(channel) && s.mustDefine(e.numbers[channel]) {
				c.costBits += definitionCostBits
			}
		}
		*due, wantedBits = append(*due, c), wantedBits+c.costBits
	}
	s.waiting = waiting
	if wantedBits == 0 {
		return 0
	}
	return frameHeaderBytes + int(wantedBits+7)/8
}

// prefetch reads what Wanted and Fill will. With no branch in the loop, the cache misses overlap.
func (s *Sender) prefetch() {
	sum := s.prefetched
	for _, slot := range s.waiting {
		e := &s.table.entries[slot]
		sum += s.peers[slot].sentAt + e.state[0].Began + motion.Tick(e.x)
	}
	s.prefetched = sum
}

func (s *Sender) isFar(e *entry) bool {
	const nearSteps = nearM * motion.StepsPerMetre
	if s.focus == nil {
		return false
	}
	x, y := float32(e.x)-float32(s.focus[0]), float32(e.y)-float32(s.focus[1])
	return x*x+y*y > nearSteps*nearSteps
}

func (s *Sender) mustDefine(n number) bool {
	return n == 0 || int(n) > len(s.defined) || s.defined[n-1] != knownTiming{s.table.definitions[n-1].Timing, true}
}

// Allow picks what fits in about so many bytes: the near before the far, and of each the oldest first.
func (s *Sender) Allow(bytes int) {
	leftBits := 8 * (bytes - frameHeaderBytes)
	for _, due := range [...][]candidate{s.near, s.far} {
		for _, c := range due {
			if leftBits <= 0 {
				break
			}
			leftBits -= int(c.costBits)
			s.picked = append(s.picked, uint64(s.peers[c.slot].index)<<32|uint64(c.slot))
		}
	}
	slices.Sort(s.picked)
}

// Fill writes one frame of what was picked, and returns its size: 0 when nothing is left, or fits.
func (s *Sender) Fill(packet uint64, room []byte) int {
	if len(s.picked) == 0 {
		return 0
	}
	var f flight
	if last := len(s.spare) - 1; last >= 0 {
		f, s.spare = s.spare[last], s.spare[:last]
	}
	f.packet = packet
	s.writer.start(s.now, s.sequence, s.frame[:], len(room))
	for _, pick := range s.picked {
		if !s.write(Slot(uint32(pick)), &f) {
			break
		}
	}
	if len(f.updates) == 0 {
		s.spare = append(s.spare, f)
		return 0
	}
	s.picked = slices.Delete(s.picked, 0, len(f.updates))
	s.sequence, s.inFlight = s.sequence+1, append(s.inFlight, f)
	return copy(room, s.writer.finish())
}

func (s *Sender) write(slot Slot, f *flight) (fits bool) {
	p, e := &s.peers[slot], &s.table.entries[slot]
	var defining Parts
	for channel := range Hands {
		n := e.numbers[channel]
		if !p.unsent.Has(channel) || !s.mustDefine(n) || slices.ContainsFunc(f.definitions, func(d sentDefinition) bool { return d.number == n }) {
			continue
		}
		defining |= channel.Only()
		s.table.Learn(slot, channel, e.state[channel].Timing)
	}
	if !s.writer.add(p.index, e, p.unsent, defining) {
		return false
	}
	for channel := range Hands {
		if defining.Has(channel) && e.numbers[channel] != 0 {
			f.definitions = append(f.definitions, sentDefinition{e.numbers[channel], e.state[channel].Timing})
		}
	}
	f.updates = append(f.updates, sentUpdate{p.index, slot, p.unsent})
	p.unsent, p.sentAt = 0, s.now
	return true
}

// Settle tells the sender whether the peer got a packet's frames.
func (s *Sender) Settle(packet uint64, delivered bool) {
	flying := s.inFlight[:0]
	for _, f := range s.inFlight {
		switch {
		case f.packet != packet:
			flying = append(flying, f)
			continue
		case delivered:
			s.noteDelivery(&f)
		default:
			s.noteLoss(&f)
		}
		s.spare = append(s.spare, flight{updates: f.updates[:0], definitions: f.definitions[:0]})
	}
	s.inFlight = flying
}

func (s *Sender) noteDelivery(f *flight) {
	for _, d := range f.definitions {
		if missing := int(d.number) - len(s.defined); missing > 0 {
			s.defined = append(s.defined, make([]knownTiming, missing)...)
		}
		known := &s.defined[d.number-1]
		*known = knownTiming{known.learn(d.Timing), true}
	}
}

func (s *Sender) noteLoss(f *flight) {
	for _, sent := range f.updates {
		if s.peers[sent.slot].index == sent.index {
			s.Changed(sent.slot, sent.parts)
		}
	}
}
