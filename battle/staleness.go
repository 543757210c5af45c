package battle

import (
	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// A claim is judged against the picture that its sender had been sent. That is the one input
// of a verdict which comes from the transport, so a recording keeps it beside the claim.

// Staleness is how many ticks before the moment that it showed a member was last sure to have been sent an agent.
type Staleness int

const (
	// askSender stands for a Staleness that is looked up if it is needed.
	askSender Staleness = -1
	// drawnTicks is how long a game may take from drawing a picture to claiming a blow in it.
	drawnTicks = 3
)

// UsualStaleness is taken where nothing is known of what was sent.
func (b *Battle) UsualStaleness() Staleness { return Staleness(b.ticks(maxRewind)) }

// StalenessFor returns that of the agent which a message claims to reach. It fails for a message that claims none.
func (b *Battle) StalenessFor(m *Member, message wire.Message) (Staleness, bool) {
	var index agentmap.Index
	var s sight
	switch claim := message.(type) {
	case *wire.Hit:
		index, s = claim.Victim, b.sightOfHit(m, claim)
	case *wire.Mount:
		index, s = claim.Horse, b.sightOfMount(m, claim)
	default:
		return 0, false
	}
	a := m.agentAt(index)
	if a == nil || !m.Viewing() {
		return 0, false
	}
	return b.lookUpStaleness(a, s), true
}

func (b *Battle) sightOfHit(m *Member, claim *wire.Hit) sight {
	return sight{member: m, at: b.bounded(motion.Tick(claim.Tick)), lagTicks: int(claim.ViewLagTicks)}
}

func (b *Battle) sightOfMount(m *Member, request *wire.Mount) sight {
	return sight{member: m, at: b.recent(request.Tick), lagTicks: int(request.ViewLagTicks)}
}

func (b *Battle) stalenessOf(a *agent, s sight) Staleness {
	if b.staleness != askSender {
		return b.staleness
	}
	return b.lookUpStaleness(a, s)
}

func (b *Battle) lookUpStaleness(a *agent, s sight) Staleness {
	m, seenAt, longest := s.member, b.seenAt(s), Staleness(b.ticks(stalestPicture))
	if !m.Follows(wire.TopicMovement) || !a.alive {
		return b.UsualStaleness()
	}
	heldFor := func(held *agent) Staleness {
		sentAt, known := m.streams.Movement.HeldSince(held.slot, seenAt.Add(-drawnTicks), s.at.Add(-drawnTicks))
		if !known {
			return longest
		}
		return min(Staleness(seenAt.Since(sentAt)), longest)
	}
	body := a.bodyAt(seenAt)
	if !body.alive {
		return max(heldFor(a), b.UsualStaleness())
	}
	staleness := heldFor(body)
	if body == a && a.horse != nil && a.hasChangedRideSince(s.at.Add(-int(longest))) { // he may still have been shown on his horse
		return max(staleness, b.UsualStaleness())
	}
	return staleness
}
