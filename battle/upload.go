package battle

import (
	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/stance"
	"github.com/battlesync/battlesync/netcode/wire"
)

// upload is the scratch space for members' movement frames.
type upload struct {
	frames motion.FrameReader
	movers []*agent // by update; nil if it is not one of the sender's living agents
	moves  []proposedMove
	// early lists agents whose newest sample is ahead of the clock.
	early      []*agent
	prefetched motion.Tick
}

type proposedMove struct {
	agent  *agent
	sample *motion.Sample
}

// HandleFrame applies a member's frame of movement or of stances, and reports whether it may be
// acknowledged. A frame that is merely early, or too much, is dropped without an error.
func (b *Battle) HandleFrame(m *Member, frame []byte) (acknowledge bool, err error) {
	perTick := float64(uploadBytesPerAgentTick * b.rules.MaxAgents)
	if !m.Viewing() || !m.uploads.take(float64(len(frame)), b.now, perTick, perTick*float64(b.tickRateHz)) {
		return false, nil
	}
	if stance.IsFrame(frame) {
		return b.handleStances(m, frame)
	}
	return b.handleMovement(m, frame)
}

func (b *Battle) handleMovement(m *Member, frame []byte) (acknowledge bool, err error) {
	header, updates, err := b.upload.frames.Read(frame)
	if err != nil {
		return false, err
	}
	m.lag.observe(b.bounded(header.Tick), b.now, b.ticks(maxLag))
	m.restingThrough = motion.Later(m.restingThrough, b.bounded(header.RestingThrough))

	acknowledge, trespassed := true, false
	moves := b.upload.moves[:0]
	for i, a := range b.upload.findMovers(m, updates) {
		index := updates[i].Agent
		if a != nil {
			newest, ok := updates[i].Apply(&a.received)
			acknowledge = acknowledge && ok
			if newest != nil && b.result == nil {
				moves = append(moves, proposedMove{a, newest})
			}
		} else if index >= agentmap.Limit {
			ok, seized := b.takeObjectUpdate(m, &updates[i])
			acknowledge = acknowledge && ok
			if seized != nil && !trespassed {
				trespassed = true
				b.refuse(m, fault{reason: wire.ReasonNotOwner}.ofObject(wire.OfObject, seized.ID, header.Tick))
			}
		} else if !m.everExisted(index) {
			acknowledge = false
		} else if other := m.agentAt(index); other != nil && other.alive && !trespassed && !other.wasOwnedBy(m) {
			trespassed = true
			b.refuse(m, fault{reason: wire.ReasonNotOwner}.of(wire.OfMove, index, header.Tick))
		}
	}
	for _, proposed := range moves {
		b.move(proposed.agent, *proposed.sample)
	}
	b.upload.moves = moves
	return acknowledge, nil
}

// findMovers walks the updates and the member's agents together, since both ascend.
func (u *upload) findMovers(m *Member, updates []motion.Update) []*agent {
	u.movers = u.movers[:0]
	next := 0
	for i := range updates {
		for next < len(m.agents) && m.agents[next].index < updates[i].Agent {
			next++
		}
		u.movers = append(u.movers, nil)
		if next < len(m.agents) && m.agents[next].index == updates[i].Agent {
			u.movers[i] = m.agents[next].agent
		}
	}
	// The agents are cold in the cache. Loops that only read have many loads under way at once.
	prefetched, table := u.prefetched, &m.battle.table
	for _, a := range u.movers {
		if a != nil {
			prefetched += a.received.PrefetchHead() + a.history.latest.tick + motion.Tick(a.slot)
		}
	}
	for _, a := range u.movers {
		if a != nil {
			prefetched += a.received.PrefetchSamples()
		}
	}
	for _, a := range u.movers {
		if a != nil {
			prefetched += table.Prefetch(a.slot)
		}
	}
	u.prefetched = prefetched
	return u.movers
}

// retryEarlyMoves keeps a sample from being lost to a sender's clock that is a little ahead: it may be the last before a rest.
func (b *Battle) retryEarlyMoves() {
	early := b.upload.early
	b.upload.early = nil
	for _, a := range early {
		if a.alive {
			b.retryMove(a)
		}
	}
}
