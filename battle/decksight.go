package battle

import "github.com/battlesync/battlesync/netcode/motion"

// A claim between a deck and anywhere else is judged by where its sender showed the deck, and by how far off that may be.

// leastPredictedTicks is how long a viewer is taken to have predicted an object for, at least.
const leastPredictedTicks = 6

// shownAt returns the moment of an object's movement that a member was showing. A game sees its own objects as they are.
func (b *Battle) shownAt(o *object, s sight) motion.Tick {
	if o.owner == s.member && o.wasSteeredAt(s.at) {
		return s.at
	}
	return b.seenAt(s)
}

// inSight returns where a position was in the scene as a member showed it.
func (b *Battle) inSight(position motion.Vec3, s sight) motion.Vec3 {
	number, _ := motion.DeckOf(position)
	if deck := b.numbered[number]; deck != nil {
		return b.sceneAt(position, b.shownAt(deck, s))
	}
	return position
}

// driftM returns how far off inSight may be: a claim's time is cut to a tick, and its sender may have had to predict the deck.
func (b *Battle) driftM(position motion.Vec3, s sight) float64 {
	return b.lastStep(position, s).Distance(motion.Vec3{}) + b.mispredictedM(position, s)
}

// launchDriftM is driftM for a shooter, with a wide margin unless his own game steers his deck.
func (b *Battle) launchDriftM(position motion.Vec3, s sight) float64 {
	deck := b.numbered[position.Steps().Deck()]
	if deck == nil || deck.owner == s.member && deck.wasSteeredAt(s.at) {
		return b.driftM(position, s)
	}
	return b.driftM(position, s) + b.carriedM(position, b.seenAt(s).Add(-b.predictedTicks(deck, s)), s.at)
}

// driftBetweenM is driftM for the distance between two positions. Decks that sail side by side are
// off together, but for the half tick by which the claim's lag is rounded.
func (b *Battle) driftBetweenM(from, to motion.Vec3, s sight) float64 {
	first, second := b.lastStep(from, s), b.lastStep(to, s)
	roundedM := max(first.Distance(motion.Vec3{}), second.Distance(motion.Vec3{})) / 2
	return first.Distance(second) + roundedM + b.mispredictedM(from, s) + b.mispredictedM(to, s)
}

// lastStep returns the way that its deck took a position in the tick before a member showed it.
func (b *Battle) lastStep(position motion.Vec3, s sight) motion.Vec3 {
	now := b.inSight(position, s)
	s.at--
	before := b.inSight(position, s)
	return motion.Vec3{X: now.X - before.X, Y: now.Y - before.Y, Z: now.Z - before.Z}
}

// mispredictedM returns how far from inSight a member may have shown a position, going by what it had of the deck.
func (b *Battle) mispredictedM(position motion.Vec3, s sight) float64 {
	deck := b.numbered[position.Steps().Deck()]
	if deck == nil {
		return 0
	}
	shownAt, staleness, former := b.shownAt(deck, s), b.predictedTicks(deck, s), deck.spellOf(s.member)
	predicted, sentAt := b.predictedFrom(deck, position, shownAt, staleness)
	offM := predicted.Distance(b.sceneAt(position, shownAt))
	if former != nil && staleness > b.freshTicks() { // which is not predicted
		offM = max(offM, b.carriedM(position, sentAt, shownAt))
	}
	switch ours := deck.owner == s.member; {
	case deck.Removed && deck.lastKnownTo != s.member.info.ID, ours && deck.takenUp && !deck.wasSteeredAt(s.at): // what it had been sent is forgotten
		return leewayM
	case ours && b.awaitsPose(deck):
		return leewayM
	case staleness > b.freshTicks() && (offM > viewSlackM || !deck.parts[motion.Translation].accepted.Resting()): // it may have any sample since
		return leewayM
	case ours && !deck.wasSteeredAt(s.at): // its game may or may not have heard that the deck is its own
		offM += b.carriedM(position, shownAt, s.at)
	}
	return offM + b.strayedM(deck, s.member, s.at)
}

// predictedFrom returns where a viewer shows a position on a deck that it was last sent so many ticks before, and the tick of that pose.
func (b *Battle) predictedFrom(deck *object, position motion.Vec3, shownAt motion.Tick, staleness int) (motion.Vec3, motion.Tick) {
	sentAt := shownAt.Add(-staleness)
	moved, turned := deck.parts[motion.Translation].history.newestKnownBy(sentAt), deck.parts[motion.Rotation].history.newestKnownBy(sentAt)
	// What was sent then may have been held up on its way here.
	isStale, isOld := staleness > b.freshTicks(), sentAt.Since(moved.tick) > 2*historyStrideTicks
	if isStale || isOld && !moved.resting {
		sentAt = moved.tick
	}
	if isStale || isOld && moved.resting && turned.resting { // a deck that has stopped is sent no more, and its way there says nothing
		_, local := motion.DeckOf(position)
		return motion.ObjectPoseOf(moved.predict(shownAt), turned.predict(shownAt)).ToWorld(local), sentAt
	}
	return b.sceneAt(position, sentAt-1).Toward(b.sceneAt(position, sentAt), float64(1+min(shownAt.Since(sentAt), motion.HorizonTicks))), sentAt
}

// predictedTicks returns for how long a member may have been predicting a deck. One that has steered it has at least its own last pose.
func (b *Battle) predictedTicks(deck *object, s sight) int {
	ticks := max(s.objectStaleness, leastPredictedTicks)
	switch former := deck.spellOf(s.member); {
	case former != nil && former.tookUp:
		return min(ticks, max(b.shownAt(deck, s).Since(former.until), 0)+leastPredictedTicks)
	case former == nil && deck.owner == s.member && deck.wasSteeredAt(s.at): // the staleness is another deck's
		return leastPredictedTicks
	}
	return ticks
}
