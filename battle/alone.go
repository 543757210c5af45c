package battle

import (
	"time"

	"github.com/battlesync/battlesync/netcode/motion"
)

// A scene's only member says only every few seconds where its agents are, so nothing that rests on positions can be checked.

const catchUpSpan = 2 * time.Second

// Alone reports whether the scene has fewer than two members. It then needs a tick only when something arrives, and once a second.
func (b *Battle) Alone() bool { return len(b.members) < 2 }

// endSolitude comes before a second member is seated.
func (b *Battle) endSolitude() {
	if len(b.members) != 1 || !b.members[0].entered {
		return
	}
	m := b.members[0]
	m.wasAlone, m.catchingUpAlone, m.aloneUntil = true, true, b.now
	for _, o := range m.agents {
		o.streamed = false // its owner has not been vouching for its rests
	}
}

// unwatched reports whether a member is alone, or was so lately that its movement may not have come yet.
func (b *Battle) unwatched(m *Member) bool {
	return b.Alone() || m.wasAlone && b.now.Since(m.aloneUntil) < b.ticks(catchUpSpan)
}

// isFromSolitude reports whether a sample was taken while its sender was alone, and has come since. It does not use up the agent's jump.
func (m *Member) isFromSolitude(sampled motion.Tick) bool {
	return m.catchingUpAlone && sampled.Since(m.aloneUntil) < 0
}

// hasYetToReappear reports whether no sample of an agent has come since its owner was alone. On a narrow link that can take long.
func (b *Battle) hasYetToReappear(a *agent) bool {
	m := a.owner
	return m != nil && m.wasAlone && !a.streamed && a.spentThrough.Since(m.aloneUntil) < b.ticks(maxRewind)
}

// isBlind reports whether a blow is between things of one member's whose positions the server has not been told.
func (b *Battle) isBlind(w *blow) bool {
	m := w.member
	if w.agent == nil {
		return b.ownerOf(w.object) == m && b.unwatched(m)
	}
	return w.agent.owner == m && (b.unwatched(m) || b.hasYetToReappear(w.agent.bodyAt(w.at)) || b.hasYetToReappear(w.attacker.bodyAt(w.at)))
}

// mayReappear grants an agent one jump to wherever it has got while its owner was alone.
func (b *Battle) mayReappear(a *agent) bool {
	m := a.owner
	if b.Alone() {
		return true
	}
	if !b.hasYetToReappear(a) {
		return false
	}
	a.spentThrough = motion.Later(a.spentThrough, m.aloneUntil) // the time alone is spent with it
	return true
}

// finishCatchingUp hands over the NPC parties that were left with their owner until it had said where they are.
func (b *Battle) finishCatchingUp() {
	for _, m := range b.members {
		if m.catchingUpAlone && !b.unwatched(m) {
			m.catchingUpAlone = false
			b.reassign()
		}
	}
}
