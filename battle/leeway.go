package battle

import (
	"slices"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// When a deck changes hands, jumps or goes, each game goes on with its own idea of it until it has heard, and
// the server cannot know where that is. So the deck, and whoever steps on or off it, get some leeway meanwhile.

// leewayM is enough for a ship whose owner has not been heard from for five seconds. It is earned back at the limit for running.
const leewayM = 40

// objectsSearchedPerS bounds the work that a member's refused moves cause. It is enough for 2,000 men among 100 objects.
const objectsSearchedPerS = 200_000

// isInDoubt reports whether a member may have a deck somewhere that the server knows nothing of. The deck may be nil.
func (b *Battle) isInDoubt(deck *object, m *Member) bool {
	switch {
	case deck == nil:
		return false
	case b.hasLatelyChangedHands(deck), b.awaitsPose(deck):
		return true
	case deck.Removed:
		return deck.lastKnownTo != m.info.ID
	case deck.owner == m:
		return b.strayedM(deck, m, b.now) > 0
	}
	return deck.hasJumped && b.now.Since(deck.jumpedAt) <= b.ticks(stalestPicture)
}

// awaitsPose reports whether an object was restored, and its owner has yet to say where it has steered it since.
func (b *Battle) awaitsPose(o *object) bool {
	return b.isTrusted(o.parts[motion.Translation].restored || o.parts[motion.Rotation].restored, o.owner)
}

func (b *Battle) hasLatelyChangedHands(o *object) bool {
	return o.Tenure > 1 && b.now.Since(o.handedOverAt) <= b.ticks(stalestPicture)
}

// strayedM returns how far a member's game may have steered a deck unknown to the server: as its
// owner, whose movement has stopped coming, or as its last owner, who has not heard that it has lost it.
func (b *Battle) strayedM(deck *object, m *Member, at motion.Tick) float64 {
	part := &deck.parts[motion.Translation]
	ticks, latest := 0, &part.accepted
	former := deck.spellOf(m)
	if former != nil && at.Since(former.until) > b.ticks(stalestPicture) {
		former = nil
	}
	if former != nil && deck.owner != m && former.unheard && at.Since(former.until) <= b.ticks(maxUnseen) { // it may have steered on through a break
		return leewayM
	}
	sentLast := deck.owner == m || former != nil && !deck.takenUp
	switch {
	case sentLast && at.Since(latest.Tick) < 0:
		ticks = part.history.gapAt(at) - b.freshTicks()/2
	case sentLast && latest.Resting():
		ticks = at.Since(motion.Later(motion.Later(latest.Tick, part.sampledAt), m.restingThrough)) - b.freshTicks()
	case sentLast:
		ticks = at.Since(motion.Later(latest.Tick, part.sampledAt)) - b.freshTicks()
	}
	if turning := &deck.parts[motion.Rotation]; sentLast && !turning.accepted.Resting() { // after an outage, it may be the last to come
		ticks = max(ticks, at.Since(motion.Later(turning.accepted.Tick, turning.sampledAt))-b.freshTicks())
	}
	if former != nil && deck.owner != m && former.steeredAt.Since(former.until) > b.ticks(maxRewind/2) && at.Since(former.steeredAt) <= b.ticks(maxUnseen) {
		ticks = max(ticks, at.Since(former.until))
	}
	return min(b.objectSpeedPerTick()*float64(max(ticks, 0)), leewayM)
}

// freshTicks is the age up to which a deck's sample is trusted to predict it.
func (b *Battle) freshTicks() int { return min(motion.HorizonTicks, b.ticks(maxRewind)) }

func (b *Battle) spendLeeway(used *bucket, beyondM float64) bool {
	return used.take(beyondM, b.now, b.perTick(b.binding().FootSpeedMPerS), leewayM)
}

// mayExcuseCrossing reports whether a deck in doubt can explain a move that is too far.
func (b *Battle) mayExcuseCrossing(a *agent, to motion.Point, f fault) bool {
	if f.reason != wire.ReasonTooFast && f.reason != wire.ReasonTooSteep || f.value-f.limit > leewayM {
		return false
	}
	left, boarded := b.numbered[a.accepted.Position.Deck()], b.numbered[to.Deck()]
	return b.isStranded(a) || b.isInDoubt(left, a.owner) || b.isInDoubt(boarded, a.owner) || left == nil && boarded == nil && b.mayHaveBeenCarried(a, to)
}

// mayHaveBeenCarried is for a move that begins and ends beside a deck in doubt. Its game may have had the agent aboard between the two samples.
func (b *Battle) mayHaveBeenCarried(a *agent, to motion.Point) bool {
	objects := float64(len(b.inOrderOfAge) + len(b.removedObjects))
	if a.owner == nil || !a.owner.objectSearches.take(objects, b.now, b.perTick(objectsSearchedPerS), objectsSearchedPerS) {
		return false
	}
	spans := func(deck *object) bool {
		if !deck.Carries || !b.isInDoubt(deck, a.owner) {
			return false
		}
		origin, withinM := deck.poseAt(b.now).Position, float64(deck.RadiusM)+motion.DeckSlackM
		return a.accepted.Position.Metres().Distance(origin) <= withinM && to.Metres().Distance(origin) <= withinM
	}
	return slices.ContainsFunc(b.inOrderOfAge, spans) || slices.ContainsFunc(b.removedObjects, spans)
}

// isStranded reports whether the server has lately put an agent ashore where its owner may not have it.
func (b *Battle) isStranded(a *agent) bool {
	return a.lostDeck != nil && b.now.Since(a.lostDeck.removedAt) <= b.ticks(stalestPicture) && b.isInDoubt(a.lostDeck, a.owner)
}

// strandedSlackM is for a claim that an agent's owner made about as its deck was removed, or while it still had him on it.
func (b *Battle) strandedSlackM(a *agent, at motion.Tick) float64 {
	if a.owner == nil || !b.isStranded(a) {
		return 0
	}
	sinceRemoval, isAboard := at.Since(a.lostDeck.removedAt), a.onLostDeck || a.ashoreAt.Since(at) > 0
	if sinceRemoval < -b.ticks(maxRewind) || sinceRemoval > b.ticks(maxRewind) && !isAboard {
		return 0
	}
	return leewayM
}

// excuseCrossing spends leeway on such a move.
func (b *Battle) excuseCrossing(a *agent, to motion.Point, f fault) bool {
	return b.mayExcuseCrossing(a, to, f) && b.spendLeeway(&a.leeway, f.value-f.limit)
}

// excuseObjectJump is for an owner who hears of each handover in turn, and begins each where it is told.
// It is also for one whose poses were lost or held up while a boarding spent the object's time.
func (b *Battle) excuseObjectJump(o *object, which motion.ObjectPart, at motion.Tick, movedM float64) bool {
	p := &o.parts[which]
	wasSilent := !p.refused && at.Since(p.accepted.Tick) > motion.HorizonTicks && (!p.streamed || !p.accepted.Resting())
	wasOvertaken := !p.refused && p.spentThrough.Since(at) > 0
	if which == motion.Rotation { // the largest deck has to be able to turn about
		movedM = min(movedM, leewayM/2)
	}
	return (wasSilent || wasOvertaken || b.hasLatelyChangedHands(o)) && b.spendLeeway(&p.leeway, movedM)
}

// leftDeckSlackM is for an agent whom a stale picture still shows on a deck that he has left.
func (b *Battle) leftDeckSlackM(a *agent, s sight, staleness int) float64 {
	deck := b.lastDeckOf(a)
	switch {
	case deck == nil:
		return 0
	case s.at.Since(deck.madeAt) <= b.ticks(historySpan): // a game that has not heard of it shows him where he stepped on
		return leewayM
	case b.seenAt(s).Since(a.leftDeckAt) > staleness:
		return 0
	case deck.Removed:
		return leewayM
	case b.positionOf(target{agent: a}, s).Steps().Deck() == a.lastOnDeck.Deck(): // its drift is counted already
		return 0
	}
	return b.driftM(a.lastOnDeck.Metres(), s)
}

// lastDeckOf returns the deck that an agent has lately left, or nil.
func (b *Battle) lastDeckOf(a *agent) *object {
	if b.now.Since(a.leftDeckAt) > b.ticks(stalestPicture) {
		return nil
	}
	return b.numbered[a.lastOnDeck.Deck()]
}

// heldUpSlackM is for a claim that its link has held up, from on or beside a deck. The samples
// that were lost with it may have had either end step on or off, and be carried.
func (b *Battle) heldUpSlackM(from motion.Vec3, at motion.Tick) float64 {
	if b.now.Since(at) <= b.ticks(maxRewind) {
		return 0
	}
	for _, o := range b.inOrderOfAge {
		if o.Carries && b.sceneAt(from, at).Distance(o.poseAt(at).Position) <= float64(o.RadiusM)+2*motion.DeckSlackM {
			return leewayM
		}
	}
	return 0
}
