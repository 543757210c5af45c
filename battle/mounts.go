package battle

import (
	"time"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	mountReachM = 5
	// thrownSpan is how long a man keeps a horse's speed limit after leaving it. It also
	// covers the time until his owner hears that the horse is dead.
	thrownSpan = 3 * time.Second
)

// ride ties a man and a horse together.
type ride struct {
	mounted bool
	// horse is a man's present or last one, from mountedAt until dismountedAt. He rode formerHorse before that.
	horse, formerHorse      *agent
	mountedAt, dismountedAt motion.Tick
	// rider is a horse's present one.
	rider *agent
}

func (a *agent) getOn(horse *agent, at motion.Tick) {
	a.formerHorse = a.horse
	a.mounted, a.horse, a.mountedAt, horse.rider = true, horse, at, a
}

// hasChangedRideSince reports whether a man has mounted or dismounted after a tick.
func (a *agent) hasChangedRideSince(tick motion.Tick) bool {
	return a.horse != nil && (a.mountedAt.Since(tick) > 0 || !a.mounted && a.dismountedAt.Since(tick) > 0)
}

// bodyAt returns whose position was the agent's at a tick: its own, or its horse's.
func (a *agent) bodyAt(tick motion.Tick) *agent {
	if a.horse != nil && tick.Since(a.mountedAt) >= 0 && (a.mounted || tick.Since(a.dismountedAt) < 0) {
		return a.horse
	}
	return a
}

func (b *Battle) mount(m *Member, request *wire.Mount) {
	at, horse := b.recent(request.Tick), m.agentAt(request.Horse)
	if request.Thrown {
		b.throw(m, request.Rider, at)
		return
	}
	rider, f := m.ownedAgent(request.Rider)
	switch {
	case rider == nil:
	case !request.On && !rider.mounted: // the horse has just died under him
		return
	case !rider.alive || request.On && m.everExisted(request.Horse) && (horse == nil || !horse.alive):
		f.reason = wire.ReasonLate
	case !request.On:
	case rider.mounted && rider.hasChangedHandsSince(b.now.Add(-b.ticks(stalestPicture))): // another owner has mounted him meanwhile
		f.reason = wire.ReasonLate
	case horse == nil || horse.kind != wire.Horse || rider.kind != wire.Foot || rider.mounted:
		f.reason = wire.ReasonBadMount
	case horse.rider != nil:
		f.reason = wire.ReasonHorseTaken
	case horse.party != rider.party && (horse.party.info.Deploying || rider.party.info.Deploying):
		f.reason = wire.ReasonDeploying
	}
	if f.reason == "" && request.On {
		f = b.checkActionRate(m, at)
	}
	if f.reason != "" {
		b.refuse(m, f.of(wire.OfMount, request.Rider, at))
		return
	}
	if !request.On {
		b.getOff(rider, at)
		b.showRide(rider, nil, false)
		b.retryOnFoot(rider)
		return
	}
	if !b.mayPlace(rider.party, at) && !b.unwatched(m) {
		f = b.checkReach(b.standpointOf(rider, at), target{agent: horse}, b.sightOf(m, request), mountReachM)
	}
	if !b.passes(m, f.of(wire.OfMount, request.Rider, at)) {
		return
	}
	formerOwner := horse.owner
	horse.party, horse.loan = rider.party, rider.loan
	b.handOver(horse)
	rider.getOn(horse, at)
	b.noteAgent(rider, changedStanding)
	b.noteAgent(horse, changedStanding)
	b.showRide(rider, formerOwner, false)
	b.retryMove(rider)
}

// getOff puts a rider where his horse was at a tick. What it may have covered unseen, he may too.
func (b *Battle) getOff(rider *agent, at motion.Tick) {
	horse := rider.horse
	at = motion.Later(at, rider.mountedAt)
	position, unseenTicks := horse.whereabouts(at)
	placement := rider.placement()
	sample := motion.Sample{
		Tick:  motion.Later(rider.accepted.Tick, at),
		State: motion.State{Position: position.Steps(), Yaw: placement.Yaw, Pitch: placement.Pitch, Flags: rider.accepted.Flags, Epoch: rider.accepted.Epoch},
	}
	b.leaveRemovedDeck(rider, &sample)
	rider.mounted, rider.dismountedAt, horse.rider = false, at, nil
	rider.accepted, rider.streamed, rider.spentThrough = sample, false, at
	rider.spareRunM = b.rules.ShiftM + b.speedPerTick(horse)*float64(unseenTicks+1)
	rider.spareClimbM = rider.spareRunM
	rider.history.record(&sample, b.now)
	rider.restored = horse.restored
	b.noteAgent(rider, changedStanding)
}

// breakRide parts an agent that is being removed from its horse or rider. Viewers infer it from the removal.
func (b *Battle) breakRide(a *agent) {
	if a.mounted {
		b.getOff(a, b.now)
	}
	rider := a.rider
	if rider == nil {
		return
	}
	b.getOff(rider, a.lastSeen())
	if rider.alive {
		b.showOnFoot(rider)
	}
}

// throw is a member's word, after the claim, that its blow on a man or his horse took him off.
func (b *Battle) throw(m *Member, index agentmap.Index, at motion.Tick) {
	victim := m.agentAt(index)
	if victim == nil || victim.struckBy != m.info.ID || at.Since(victim.struckAt) > b.ticks(thrownSpan) {
		b.refuse(m, fault{reason: wire.ReasonLate}.of(wire.OfMount, index, at)) // as when the claim was refused
		return
	}
	b.unhorse(victim, victim.struckAt)
}

// unhorse takes a man off the horse that he rode at the tick of a blow, if he is still on it.
func (b *Battle) unhorse(rider *agent, struckAt motion.Tick) {
	if rider.alive && rider.mounted && struckAt.Since(rider.mountedAt) >= 0 {
		b.getOff(rider, rider.horse.lastSeen())
		b.showRide(rider, nil, true)
		b.showOnFoot(rider)
	}
}

// showOnFoot follows getOff. Viewers must have the man on foot, whether or not his owner says so.
func (b *Battle) showOnFoot(man *agent) {
	sample := man.accepted
	sample.Tick++
	b.accept(man, &sample)
	man.streamed = false
	b.retryOnFoot(man)
}

// retryOnFoot follows getOff.
func (b *Battle) retryOnFoot(man *agent) {
	man.wasPutOnFoot = true
	b.retryMove(man)
}

// showRide tells those whose ownership it touches at once, even if they are behind.
func (b *Battle) showRide(rider *agent, formerOwner *Member, thrown bool) {
	horse, at := rider.horse, rider.dismountedAt
	if rider.mounted {
		at = rider.mountedAt
	}
	for _, viewer := range b.members {
		if viewer.current() || viewer == formerOwner || viewer == rider.owner {
			viewer.send(&wire.Mount{
				Rider: viewer.indexOf(rider), Horse: viewer.indexOf(horse), On: rider.mounted, Tick: uint32(at), Party: horse.party.info.ID, Thrown: thrown, Loan: horse.loan.told(),
			})
		} else {
			viewer.miss(rider)
			viewer.miss(horse)
		}
	}
}
