package battle

import (
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// RankMovement follows End. Call it just before the member's Movement is sent, while what it reads is still in the cache.
func (m *Member) RankMovement() {
	if !m.Viewing() || !m.Follows(wire.TopicMovement) {
		return
	}
	b := m.battle
	var foci []motion.Point
	if point, ok := b.focusOf(m); ok {
		foci = []motion.Point{point}
	}
	m.movement.Rank(b.now, foci, b.lagTicksFor(m))
}

// focusOf returns where a member is looking. Failing its word, that is its oldest living agent.
func (b *Battle) focusOf(m *Member) (motion.Point, bool) {
	if m.focus != nil {
		if !m.focus.OnAgent {
			return m.focus.Point, true
		}
		if a := m.agentAt(m.focus.Agent); a != nil && a.alive {
			return a.position(), true
		}
	}
	if len(m.agents) > 0 {
		return m.agents[0].position(), true
	}
	return motion.Point{}, false
}

// shareFoci tells members whose upload cannot carry every sample which ones matter most.
func (b *Battle) shareFoci() {
	const (
		manyAgents = 300
		coarseMask = 4*motion.StepsPerMetre - 1
	)
	if int(b.now)%(b.tickRateHz/2) != 0 {
		return
	}
	for _, owner := range b.members {
		if len(owner.agents) < manyAgents || owner.behind {
			continue
		}
		foci := &wire.Foci{}
		for _, viewer := range b.members {
			if p, ok := b.focusOf(viewer); ok && viewer != owner && viewer.Viewing() && viewer.Follows(wire.TopicMovement) && len(foci.Points) < wire.MaxFoci {
				foci.Points = append(foci.Points, [3]int32{p[0]&^coarseMask + coarseMask/2, p[1]&^coarseMask + coarseMask/2})
			}
		}
		owner.send(foci)
	}
}
