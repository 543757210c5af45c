package battle

import (
	"math"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// A position may be relative to an object that carries the agent: see motion.OnDeck. Two positions on one deck are
// compared as they are. Any others are compared in the scene, with a margin for how far the decks have moved lately.

// stalePicturesPerS of a member's moves, and one more for each of its agents, are compared with old pictures of decks, which is slow.
const stalePicturesPerS = 50

// checkFooting wants a position within bounds, or on the deck of an object that carries agents.
func (b *Battle) checkFooting(p motion.Point) fault {
	number := p.Deck()
	if number == 0 || b.numbered[number] == nil {
		return b.checkBounds(p)
	}
	deck := b.numbered[number]
	if !deck.Carries {
		return fault{reason: wire.ReasonOffDeck}
	}
	_, local := motion.DeckOf(p.Metres())
	// An owner decides by a position that is not yet rounded.
	return exceeds(wire.ReasonOffDeck, motion.Overhang(local, deck.RadiusM), 2.0/motion.StepsPerMetre)
}

// sceneAt returns where a position was in the scene at a tick.
func (b *Battle) sceneAt(position motion.Vec3, tick motion.Tick) motion.Vec3 {
	number, local := motion.DeckOf(position)
	if deck := b.numbered[number]; deck != nil {
		return deck.poseAt(tick).ToWorld(local)
	}
	return position
}

// scenePoint returns where a point is in the scene now.
func (b *Battle) scenePoint(p motion.Point) motion.Point {
	if p.Deck() == 0 {
		return p
	}
	return b.sceneAt(p.Metres(), b.now).Steps()
}

// carriedM returns how far its deck has carried a position between two ticks.
func (b *Battle) carriedM(position motion.Vec3, from, to motion.Tick) float64 {
	return b.sceneAt(position, from).Distance(b.sceneAt(position, to))
}

// crossing is a move that changes decks, with both its ends in the scene.
type crossing struct {
	from, to motion.Vec3
	// carriedM is how far the decks may have taken the agent meanwhile.
	carriedM float64
}

func (c crossing) ownM() float64 { return c.from.Distance(c.to) - c.carriedM }

// compareDecks finds how an agent can have changed decks. Its owner shows another's deck in the past, and on a
// narrow link far in the past. So unless the agent's own part is within enoughM, older pictures are tried too.
func (b *Battle) compareDecks(a *agent, to motion.Vec3, since, at motion.Tick, enoughM float64) crossing {
	m, from := a.owner, a.accepted.Position.Metres()
	seen := func(agoTicks, marginTicks int) (c crossing) {
		place := func(end motion.Vec3) motion.Vec3 {
			shownAt, earliest := at, since.Add(-clockLeadTicks)
			if number, _ := motion.DeckOf(end); b.numbered[number] != nil && !b.hasLongOwned(m, b.numbered[number]) {
				shownAt, earliest = at.Add(-agoTicks), since.Add(-agoTicks-marginTicks)
			}
			c.carriedM += b.carriedM(end, earliest, shownAt)
			return b.sceneAt(end, shownAt)
		}
		c.from, c.to = place(from), place(to)
		return c
	}
	best := seen(0, b.ticks(2*maxLag))
	perS := float64(stalePicturesPerS + len(m.agents))
	isOwn := func(end motion.Vec3) bool {
		deck := b.numbered[end.Steps().Deck()]
		return deck == nil || b.hasLongOwned(m, deck)
	}
	if best.ownM() <= enoughM || isOwn(from) && isOwn(to) || !m.stalePictures.take(1, b.now, b.perTick(perS), perS) {
		return best
	}
	for ago := 0; ago <= b.ticks(stalestPicture) && best.ownM() > enoughM; ago += b.ticks(maxRewind / 2) {
		older := seen(ago, motion.HorizonTicks)
		older.carriedM += b.rules.ShiftM // a picture is predicted, and so leaves the deck's true way
		if older.ownM() < best.ownM() {
			best = older
		}
	}
	return best
}

func (b *Battle) hasLongOwned(m *Member, o *object) bool {
	return o.owner == m && !b.hasLatelyChangedHands(o)
}

// noteBoarding comes before a sample is accepted. An owner cannot save up an object's speed while it is empty, and then carry men off with it.
func (b *Battle) noteBoarding(a *agent, sample *motion.Sample) {
	number := sample.Position.Deck()
	if number == a.accepted.Position.Deck() {
		return
	}
	if a.accepted.Position.Deck() != 0 {
		a.lastOnDeck, a.leftDeckAt = a.accepted.Position, b.now
	}
	if deck := b.numbered[number]; deck != nil && deck.owner == a.owner {
		for which := range deck.parts {
			p := &deck.parts[which]
			p.spentThrough = motion.Later(p.spentThrough, sample.Tick.Add(-motion.HorizonTicks))
		}
	}
}

// intoScene makes a sample that is on a deck one of the scene's, moving as the deck carries it.
func (b *Battle) intoScene(sample *motion.Sample) {
	deck := b.numbered[sample.Position.Deck()]
	if deck == nil {
		return
	}
	turned := int(math.Round(deck.poseAt(sample.Tick).Yaw / (2 * math.Pi) * motion.YawSteps))
	here, next := b.sceneAt(sample.Predict(0), sample.Tick), b.sceneAt(sample.Predict(1), sample.Tick+1)
	for axis, stepM := range [...]float64{next.X - here.X, next.Y - here.Y, next.Z - here.Z} {
		sample.Velocity[axis] = int16(stepM * motion.StepsPerMetre * motion.RateDivisor)
	}
	sample.Position, sample.Yaw, sample.MoveYaw = here.Steps(), uint16(int(sample.Yaw)+turned)%motion.YawSteps, sample.MoveYaw+uint8(turned/2)
}

// leaveRemovedDeck is for a sample whose owner had not heard that its deck is gone. It reports whether this is one.
func (b *Battle) leaveRemovedDeck(a *agent, sample *motion.Sample) bool {
	number := sample.Position.Deck()
	if number == 0 || b.numbered[number] == nil || !b.numbered[number].Removed {
		return false
	}
	*sample, a.lostDeck, a.onLostDeck = b.ashore(*sample), b.numbered[number], true
	return true
}

// ashore leaves a sample where its deck has stopped.
func (b *Battle) ashore(sample motion.Sample) motion.Sample {
	tick := sample.Tick
	sample.Tick = b.now.Add(clockLeadTicks + 1)
	b.intoScene(&sample)
	sample.Tick = tick
	return sample
}

// clearDeck leaves those who stand on an object that is being removed where they are in the scene.
func (b *Battle) clearDeck(deck *object) {
	for _, a := range b.living {
		if motion.Point(a.savedPose.At.Position).Deck() == deck.Number {
			b.noteAgent(a, changedPose)
		}
		if !a.mounted && a.accepted.Position.Deck() == deck.Number {
			// Its owner goes on from where it showed the deck.
			a.spareRunM += b.carriedM(a.accepted.Position.Metres(), b.now.Add(-motion.HorizonTicks), b.now)
			sample := b.ashore(a.accepted)
			sample.Tick++
			b.arrive(a, &sample, a.lastSeen())
			a.streamed, a.lostDeck, a.onLostDeck = false, deck, true
		}
	}
	for i := range b.lying {
		dropped := &b.lying[i]
		if on, carried := b.onDecks[dropped.ID]; carried && on.position.Steps().Deck() == deck.Number {
			b.onDecks[dropped.ID] = standpoint{b.sceneAt(on.position, b.now), on.slackM}
			b.noteDrop(dropped.ID)
		}
		if motion.Point(dropped.Position).Deck() == deck.Number {
			dropped.Position = b.scenePoint(dropped.Position)
			b.noteDrop(dropped.ID)
			b.showLying(*dropped)
		}
	}
}

// keepInBand stops viewers from predicting an agent out of the heights that stand for its deck.
func keepInBand(sample *motion.Sample) {
	const fastest = motion.MaxDeckHeightM * motion.StepsPerMetre * motion.RateDivisor / motion.HorizonTicks
	if sample.Position.Deck() != 0 {
		sample.Velocity[2] = min(max(sample.Velocity[2], -fastest), fastest)
	}
}

// deckUnder returns the nearest object that would carry something at a position of the scene, or nil.
func (b *Battle) deckUnder(position motion.Vec3) (nearest *object) {
	nearestM := math.Inf(1)
	for _, o := range b.inOrderOfAge {
		if !o.Carries {
			continue
		}
		local := o.poseAt(b.now).ToLocal(position)
		if awayM := local.Distance(motion.Vec3{}); motion.Overhang(local, o.RadiusM) <= 0 && awayM < nearestM {
			nearest, nearestM = o, awayM
		}
	}
	return nearest
}
