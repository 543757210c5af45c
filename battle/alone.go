package battle

import (
	"time"

	"github.com/battlesync/battlesync/netcode/motion"
)

// A scene's only member sends no movement, so nothing that rests on positions can be checked.

// Alone reports whether the scene has fewer than two members. It then needs a tick only when something arrives, and once a second.
func (b *Battle) Alone() bool { return len(b.members) < 2 }

// endSolitude comes before a second member is seated.
func (b *Battle) endSolitude() {
	if len(b.members) != 1 || !b.members[0].entered {
		return
	}
	m := b.members[0]
	m.wasAlone, m.aloneUntil = true, b.now
	for _, o := range m.agents {
		o.streamed = false // its owner has not been vouching for its rests
	}
}

// unwatched reports whether a member was alone at a tick, or so shortly before that it may not have known better.
func (b *Battle) unwatched(m *Member, at motion.Tick, unaware time.Duration) bool {
	return b.Alone() || m.wasAlone && at.Since(m.aloneUntil) < b.ticks(unaware)
}
