package battle

import (
	"time"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// A focus that moves is taken where it will be by the time that what is sent now is shown.
const (
	downloadFocusLead = 200 * time.Millisecond
	// An owner goes by the same foci for half a second, so it is told both ends of the way that they make.
	firstUploadFocusLead, lastUploadFocusLead = 400 * time.Millisecond, 900 * time.Millisecond
)

// focusOf returns where a member will be looking, some time from now. Failing its word, that is at its oldest living agent.
func (b *Battle) focusOf(m *Member, lead time.Duration) (motion.Point, bool) {
	var watched *agent
	if m.focus != nil {
		if !m.focus.OnAgent {
			return m.focus.Point, true
		}
		watched = m.agentAt(m.focus.Agent)
	}
	if watched == nil || !watched.alive {
		if len(m.agents) == 0 {
			return motion.Point{}, false
		}
		watched = m.agents[0].agent
	}
	if watched.mounted {
		watched = watched.horse
	}
	sample := &watched.accepted
	return b.scenePoint(sample.Predict(float64(max(b.now.Since(sample.Tick), 0) + b.ticks(lead))).Steps()), true
}

// shareFoci tells members whose upload cannot carry every sample which ones matter most.
func (b *Battle) shareFoci() {
	const manyAgents = 300
	if int(b.now)%(b.tickRateHz/2) != 0 {
		return
	}
	for _, owner := range b.members {
		// Old foci are worse than none, so an owner that gets no more is told so.
		wanted := len(owner.agents) >= manyAgents && !owner.behind
		if wanted {
			owner.send(b.fociFor(owner))
		} else if owner.hasFoci {
			owner.send(&wire.Foci{})
		}
		owner.hasFoci = wanted
	}
}

func (b *Battle) fociFor(owner *Member) *wire.Foci {
	const coarseMask = 4*motion.StepsPerMetre - 1
	foci := &wire.Foci{}
	for _, viewer := range b.members {
		if viewer == owner || !viewer.Viewing() || !viewer.Follows(wire.TopicMovement) {
			continue
		}
		for _, lead := range [...]time.Duration{firstUploadFocusLead, lastUploadFocusLead} {
			p, ok := b.focusOf(viewer, lead)
			point, count := [3]int32{p[0]&^coarseMask + coarseMask/2, p[1]&^coarseMask + coarseMask/2}, len(foci.Points)
			if ok && (count == 0 || foci.Points[count-1] != point) {
				foci.Points = append(foci.Points, point)
			}
		}
	}
	if len(foci.Points) > wire.MaxFoci { // with so many, all agents matter alike
		return &wire.Foci{}
	}
	return foci
}
