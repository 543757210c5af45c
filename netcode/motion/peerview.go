package motion

import (
	"cmp"
	"slices"

	"github.com/battlesync/battlesync/agentmap"
)

// position is an agent's position among those of one Sender, which ascend by the peer's index.
type position uint16

const nowhere = position(1<<16 - 1)

// peerView is what the peer has of one agent. It is kept small, since each tick finds it cold in the cache.
type peerView struct {
	index agentmap.Index
	slot  uint16
	// shown is the newest sample not known to be lost, acked the newest known to have arrived, and offered the newest sent.
	shown, acked, offered serial
	// shownAt and ackedAt are when they were sent: the low bits of a tick.
	shownAt, ackedAt                 uint16
	ackedPrecision, offeredPrecision precision
	hasShown, hasAcked               bool
	// waited is set if it fell overdue with nothing to send, which leaves no time for a loss.
	waited, dropped bool
	repeats         uint8 // times still to send it without waiting for an ack
	leniency        uint8
}

// peerViews is the agents of one Sender. One that is dropped keeps its position until they are sorted again.
type peerViews struct {
	peers     []peerView
	positions []position // by slot
	// pending has a bit for each agent that may be worth sending. Ranking looks at no others.
	pending []uint64
	// dueAt has the low byte of the tick at which each falls overdue.
	dueAt []byte
	// certainThrough is when each one's acked sample was last known to hold.
	certainThrough []Tick
	dropped        int
	unsorted       bool
}

func (r *peerViews) mark(at position) { r.pending[at/64] |= 1 << (at % 64) }

// prefetch reads the peer's views in order, which costs less than the cache misses of a few of them.
func (s *Sender) prefetch() {
	const perCacheLine = 2
	sum := s.table.prefetched
	for at := 0; at < len(s.peers); at += perCacheLine {
		sum += Tick(s.peers[at].shown)
	}
	s.table.prefetched = sum
}

func (r *peerViews) markAll() {
	for at := range r.peers {
		r.mark(position(at))
	}
}

func (r *peerViews) positionOf(slot Slot) position {
	if int(slot) < len(r.positions) {
		return r.positions[slot]
	}
	return nowhere
}

// Add starts streaming a slot, under the peer's index for that agent.
func (s *Sender) Add(slot Slot, index agentmap.Index) {
	if s.positionOf(slot) != nowhere {
		return
	}
	if s.dropped > len(s.peers)/2+64 { // also while it is not being ranked
		s.sort()
	}
	for len(s.positions) <= int(slot) {
		s.positions = append(s.positions, nowhere)
	}
	at := position(len(s.peers))
	s.unsorted = s.unsorted || at > 0 && s.peers[at-1].index >= index
	s.positions[slot], s.peers = at, append(s.peers, peerView{index: index, slot: uint16(slot)})
	s.dueAt, s.certainThrough = append(s.dueAt, 0), append(s.certainThrough, s.table.newest(slot).Tick)
	if at%64 == 0 {
		s.pending = append(s.pending, 0)
	}
	s.mark(at)
}

// Drop stops streaming a slot, if it was streamed.
func (s *Sender) Drop(slot Slot) {
	if at := s.positionOf(slot); at != nowhere {
		s.positions[slot], s.peers[at].dropped = nowhere, true
		s.dropped++
	}
}

// sort gives every agent a new position.
func (s *Sender) sort() {
	old := s.peerViews
	order := make([]position, 0, len(old.peers))
	for at := range old.peers {
		if !old.peers[at].dropped {
			order = append(order, position(at))
		}
	}
	slices.SortFunc(order, func(a, b position) int { return cmp.Compare(old.peers[a].index, old.peers[b].index) })
	s.peerViews = peerViews{positions: old.positions, pending: make([]uint64, (len(order)+63)/64)}
	for at, from := range order {
		s.positions[old.peers[from].slot] = position(at)
		s.peers, s.dueAt, s.certainThrough = append(s.peers, old.peers[from]), append(s.dueAt, old.dueAt[from]), append(s.certainThrough, old.certainThrough[from])
	}
	s.markAll()
	for _, flights := range [...][]flight{s.inFlight, s.delivered} {
		for i := range flights {
			f := &flights[i]
			f.samples = slices.DeleteFunc(f.samples, func(sent sentSample) bool { return old.peers[sent.at].dropped })
			for j := range f.samples {
				f.samples[j].at = s.positions[old.peers[f.samples[j].at].slot]
			}
		}
	}
	s.recountDeliveries()
	s.ranked, s.next, s.wantedBits = s.ranked[:0], 0, 0
}
