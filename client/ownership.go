package client

import (
	"maps"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
)

// firstSampleWait is how long an agent that has changed hands is shown where we left it, if no sample comes.
const firstSampleWait = 1500 * time.Millisecond

func (b *Battle) onParty(p Party) {
	delete(b.unconfirmed.parties, p.ID)
	old, known := b.parties[p.ID]
	b.parties[p.ID] = p
	if p.Gone {
		delete(b.parties, p.ID)
	}
	if p.Owner != b.self { // a retreat that was refused must not be said again if the party comes back
		b.retreats = slices.DeleteFunc(b.retreats, func(r wire.Retreat) bool { return r.Party == p.ID })
	}
	if p != old {
		b.queue.push(PartyChanged{p})
	}
	if !known || p.Tenure == old.Tenure || b.unconfirmed.agents != nil {
		return // after a break, each agent is settled when it is described
	}
	for _, index := range slices.Sorted(maps.Keys(b.agents)) {
		if a := b.agents[index]; a.announced && a.Party == p.ID {
			b.settleOwner(a)
		}
	}
}

// settleOwner starts or stops simulating an agent, as its loan or its party's owner says.
func (b *Battle) settleOwner(a *agent) {
	owner, tenure := b.holderOf(a)
	ours, now := owner == b.self, b.clock.moment(time.Now())
	a.Owner, a.Side = owner, b.parties[a.Party].Side
	if a.mover == nil && ours { // any that come from now on have overtaken the news that it is lost again
		a.heldChanges = a.heldChanges[:0]
	}
	if m := a.mover; m != nil {
		// A spell ends when the party has had another owner since, even if it is back.
		if ours && (m.party != a.Party || m.tenure == tenure) {
			m.party, m.tenure = a.Party, tenure
			return
		}
		if b.unconfirmed.agents == nil {
			a.lastPose = m.wholePose(now)
		}
		b.removeMover(a.Index)
		if time.Since(a.heardAt) > time.Second { // or else its movement has overtaken this news
			a.track.HideStale(now.Tick, int(b.clock.ticksIn(firstSampleWait)))
		}
		a.mover, a.heardAt = nil, time.Now()
		if ours {
			a.shown = a.newest
		} else {
			b.relinquishStance(a)
			delete(b.withdrawals, a.Index)
			b.queue.push(Relinquished{a.Index})
		}
	}
	if !ours {
		return
	}
	m := &mover{index: a.Index, pose: a.lastPose, acquired: true, party: a.Party, tenure: tenure}
	if b.unconfirmed.agents == nil {
		m.pose = a.poseAt(now)
	}
	m.ride(a.ridden(), now)
	b.addMover(m, a)
	b.acquireStance(m)
	b.queue.push(Acquired{a.Index, b.shown(a, m.pose), m, m.pose})
}
