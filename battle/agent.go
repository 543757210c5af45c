package battle

import (
	"cmp"
	"slices"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/stance"
	"github.com/battlesync/battlesync/netcode/wire"
)

// agent leads with what every move reads, so that a move touches few cache lines.
type agent struct {
	owner *Member // nil while it stands still
	// party is who it fights for, which changes when a horse is taken. It is counted in troop all the same.
	party *party
	slot  motion.Slot // while alive
	id    agentmap.ID
	mover
	ride
	// received is what the owner sent, accepted or not: its deltas build on either.
	received motion.Track

	stanceSlot  stance.Slot // while alive
	stanceTrack stance.Track

	troop        *wire.TroopCount
	countedIn    wire.PartyID
	deeds        *deeds // nil if the result will not list it
	formerOwners []formerOwner
	handedOverAt motion.Tick
	loan         loan
	// declared holds its present health and shields.
	declared wire.Agent
	visuals  *look // nil until they have come
	inRoster bool  // it came with its party, not in a wave
	// fieldedIn is the stay of the member who fielded it, who needs no announcement.
	fieldedIn int
	fieldedBy wire.ClientID
	unsaved   change
	savedPose savedPose

	alive     bool
	fate      wire.Fate
	removedAt motion.Tick
	fighter
}

func (b *Battle) indexAmongLiving(id agentmap.ID) (int, bool) {
	return slices.BinarySearchFunc(b.living, id, func(a *agent, id agentmap.ID) int { return cmp.Compare(a.id, id) })
}

// ownedAgent finds an agent, perhaps lately removed, that a member speaks for. Its faults hold in both modes.
func (m *Member) ownedAgent(index agentmap.Index) (*agent, fault) {
	switch a := m.agentAt(index); {
	case a == nil && m.everExisted(index):
		return nil, fault{reason: wire.ReasonLate}
	case a == nil:
		return nil, fault{reason: wire.ReasonNoSuchAgent}
	case a.owner == m:
		return a, fault{}
	case a.wasOwnedBy(m):
		return nil, fault{reason: wire.ReasonLate}
	}
	return nil, fault{reason: wire.ReasonNotOwner}
}

func (b *Battle) withdraw(m *Member, request *wire.Withdraw) {
	var leaving []*agent
	refused := false
	for _, index := range request.Agents {
		a, f := m.ownedAgent(index)
		if a != nil && a.alive {
			a.alive = false // so that naming it twice does no harm
			leaving = append(leaving, a)
		} else if f.reason == wire.ReasonNotOwner && !refused {
			refused = true
			b.refuse(m, f.of(wire.OfRoster, index, b.now))
		}
	}
	if request.Routed {
		b.remove(leaving, wire.Routed, wire.ReasonDefeat, nil)
	} else {
		b.remove(leaving, wire.Withdrawn, wire.ReasonRetreat, nil)
	}
}

// remove takes agents off the field, by a blow or with nil by none. If that ends the battle, why is the reason given.
func (b *Battle) remove(agents []*agent, fate wire.Fate, why wire.Reason, felling *blow) {
	for _, a := range agents {
		a.alive, a.fate, a.removedAt = false, fate, b.now
		b.undress(a)
		b.closeDeeds(a, felling)
		b.noteAgent(a, changedStanding)
	}
	for _, a := range slices.Backward(agents) {
		b.breakRide(a)
		b.table.Remove(a.slot)
		b.stances.Remove(a.stanceSlot)
		if i, found := b.indexAmongLiving(a.id); found {
			b.living = slices.Delete(b.living, i, i+1)
		}
		if a.owner != nil {
			a.owner.lose(a)
		}
		countCasualty(a.troop, fate)
		if a.kind == wire.Foot {
			a.party.men--
			b.sides[a.party.info.Side].lastLoss = why
		}
	}
	for _, viewer := range b.members {
		viewer.showRemoval(agents, fate, felling)
	}
	b.removed = append(b.removed, agents...)
}
