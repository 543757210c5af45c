package battle

import (
	"cmp"
	"slices"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// keeperOf returns who may remove an object or change its party, and who owns it while nobody works it.
func (b *Battle) keeperOf(o *object) *Member { return cmp.Or(b.parties[o.Party-1].owner, b.host()) }

// ownerOf returns who is to simulate an object.
func (b *Battle) ownerOf(o *object) *Member {
	if o.isWorked() {
		return o.owner
	}
	return b.keeperOf(o)
}

// isWorked reports whether the claim to an object holds. It ends when the worker falls or changes hands, or his game stalls.
func (o *object) isWorked() bool {
	return o.worker != nil && o.worker.alive && o.worker.owner == o.owner && !o.owner.info.Stalled
}

func (o *object) isWorkedByAnother(m *Member) bool { return o.isWorked() && o.owner != m }

// isBesideItsWorker fails once he has walked away, or the object has been taken from him.
func (b *Battle) isBesideItsWorker(o *object) bool {
	if b.unwatched(o.owner) || o.worker.party.info.Deploying || b.now.Since(o.workedAt) < b.ticks(maxUnseen) || b.isTrusted(o.worker.restored, o.owner) { // his movement may be on its way
		return true
	}
	rules, seenAt := b.binding(), motion.Later(o.worker.bodyAt(b.now).lastSeen(), b.now.Add(-b.ticks(stalestPicture)))
	awayM := b.sceneAt(o.worker.position().Metres(), seenAt).Distance(o.poseAt(seenAt).Position)
	return awayM <= float64(o.RadiusM)+rules.ReachM+2*rules.ShiftM
}

// handObjectOver gives an object to its rightful owner. It reports whether there was a change, which it has then announced.
func (b *Battle) handObjectOver(o *object) bool {
	if !o.isWorked() {
		o.worker = nil
	}
	return b.giveObject(o, b.ownerOf(o))
}

func (b *Battle) giveObject(o *object, to *Member) (changed bool) {
	from := o.owner
	if to == from && o.Worked == (o.worker != nil) {
		return false
	}
	o.Worked = o.worker != nil
	b.noteObject(o, Written)
	if to != from {
		wasTakenUp, wasUnheard := o.wasSteeredAt(b.now.Add(clockLeadTicks)), !o.takenUp
		o.owner, o.Owner = to, idOf(to)
		o.Tenure++
		o.restartStream()
		if to == nil {
			b.stopObject(o)
		} else if o.Tenure > 1 {
			b.allowForNewOwner(o)
		}
		o.handedOverAt = b.now
		if from != nil {
			o.formerOwners = b.withFormerOwner(o.formerOwners, from)
			o.spellOf(from).tookUp, o.spellOf(from).unheard = wasTakenUp, wasUnheard
		}
	}
	b.showObject(o.ID, from, to)
	return true
}

// work gives an object to the first claim that is in order.
func (b *Battle) work(m *Member, claim *wire.Work) {
	o, s := b.objects[claim.Object], b.sightOf(m, claim)
	if claim.Stop {
		if o != nil && o.owner == m {
			o.worker = nil
			b.handObjectOver(o)
		}
		return
	}
	refusal := func(f fault) wire.Refusal {
		r := f.ofObject(wire.OfWork, claim.Object, s.at)
		r.Agent = claim.Agent
		return r
	}
	a, f := m.ownedAgent(claim.Agent)
	switch {
	case a == nil:
	case o == nil && !slices.ContainsFunc(b.removedObjects, func(gone *object) bool { return gone.ID == claim.Object }):
		f.reason = wire.ReasonNoSuchObject
	case !a.alive || o == nil || o.destroyed():
		f.reason = wire.ReasonLate
	case a.party.info.Deploying && b.parties[o.Party-1].info.Side != a.party.info.Side:
		f.reason = wire.ReasonDeploying
	case o.isWorkedByAnother(m):
		f.reason = wire.ReasonTaken
	case !m.objectUpdates.take(1+float64(len(o.State))/256, b.now, b.perTick(objectUpdatesPerS), wire.MaxObjects):
		f = fault{reason: wire.ReasonTooOften, limit: objectUpdatesPerS}
	}
	if f.reason != "" {
		b.refuse(m, refusal(f))
		return
	}
	if !b.mayPlace(a.party, s.at) && !b.unwatched(m) {
		f = b.checkReach(b.standpointOf(a, s.at), target{object: o}, s, b.rules.ReachM)
	}
	if !b.passes(m, refusal(f)) {
		return
	}
	o.worker, o.workedAt = a, b.now
	b.noteObject(o, Written)
	if !b.giveObject(o, m) { // each claim gets an answer
		m.tellObject(o.ID)
	}
}
