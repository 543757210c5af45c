package battle

import (
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/stance"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Streams returns the streams of others' movement and stances to this member. Each link has a new one.
func (m *Member) Streams() *stance.Streams { return m.streams }

// openStreams starts both directions afresh, for a new link.
func (m *Member) openStreams() {
	b := m.battle
	m.streams = &stance.Streams{Movement: motion.NewSender(&b.table, b.tickRateHz, b.download), Stances: stance.NewSender(&b.stances)}
	m.stanceFrames, m.hasFoci = &stance.Reader{}, false
}

// startStreaming has a viewer sent an agent's movement and stance, from the whole of each.
func (m *Member) startStreaming(a *agent) {
	m.streams.Movement.Add(a.slot, m.indexOf(a))
	m.streamStance(a)
}

func (m *Member) streamStance(a *agent) {
	if m.Follows(wire.TopicActions) {
		m.streams.Stances.Add(a.stanceSlot, m.indexOf(a), stance.All)
	}
}

func (m *Member) stopStreaming(a *agent) {
	m.streams.Movement.Drop(a.slot)
	m.streams.Stances.Drop(a.stanceSlot)
}

// RankStreams follows End. Call it just before the member's Streams is sent, while what it reads is still in the cache.
func (m *Member) RankStreams() {
	if !m.Viewing() {
		return
	}
	b := m.battle
	var foci []motion.Point
	var focus *motion.Point
	m.focusPoint[0], m.focused = b.focusOf(m, downloadFocusLead)
	if m.focused {
		foci, focus = m.focusPoint[:], &m.focusPoint[0]
	}
	farWaitTicks := 0
	if m.streams.Movement.Starved() {
		farWaitTicks = b.ticks(farStanceWait)
	}
	m.streams.Stances.Aim(b.now, focus, farWaitTicks)
	if m.Follows(wire.TopicMovement) {
		m.streams.Movement.Rank(b.now, foci, b.lagTicksFor(m))
	}
}
