package client

import (
	"errors"
	"fmt"
	"time"

	"github.com/battlesync/battlesync/netcode/motion"
)

// Within this package, an agent's pose may be relative to a deck: see motion.OnDeck. The game gets poses in the scene.

// MoveOn is Move for an agent who stands on an object that Carries. The pose is relative to that object: see ObjectPose.PoseToLocal.
// The agent then travels with it on every screen, whoever owns it, until a Move takes him off.
// A pose outside the object's radius is sent as a pose in the scene.
func (b *Battle) MoveOn(agent Index, deck ObjectID, pose Pose) error {
	if !pose.Valid() {
		return fmt.Errorf("agent %d: %w", agent, ErrBadPose)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	m, err := b.moverOf(agent)
	if m == nil {
		return err
	}
	switch o, unanswered := b.findDeck(deck), b.wanted[deck]; {
	case o != nil && !o.gone && o.Carries && motion.Overhang(pose.Position, o.RadiusM) <= 0:
		pose.Position = motion.OnDeck(o.number, pose.Position)
	case unanswered != nil && (o == nil || o.gone):
		pose = unanswered.pose.PoseToWorld(pose)
	case o != nil:
		pose = o.poseAt(b.viewMoment()).PoseToWorld(pose)
	default:
		return errors.New("there is no such object to stand on")
	}
	b.setPose(m, pose)
	return nil
}

// findDeck also finds an object that has just been removed, since the game may not know yet.
func (b *Battle) findDeck(id ObjectID) *object {
	found := b.objects[id]
	for i := len(b.removedDecks) - 1; found == nil && i >= 0; i-- {
		if b.removedDecks[i].ID == id {
			found = b.removedDecks[i]
		}
	}
	return found
}

func deckNumber(pose *Pose) motion.ObjectNumber {
	if pose.Position.Z <= motion.MaxCoordinateM {
		return 0
	}
	number, _ := motion.DeckOf(pose.Position)
	return number
}

func (b *Battle) setPose(m *mover, pose Pose) {
	if m.horse != nil && len(b.decks) > 0 { // a rider's look is compared with his horse's
		mount := m.horse.poseAsMount(b.viewMoment())
		pose.Yaw = b.shown(m.agent, pose).Yaw - b.shown(m.horse, mount).Yaw + mount.Yaw
	} else if m.horse == nil && deckNumber(&pose) != deckNumber(&m.pose) {
		m.resampler.Cut()
	}
	m.pose, m.moved = pose, true
}

// deckOf returns nil for a pose that is in the scene, or on a deck that has not been announced.
func (b *Battle) deckOf(pose Pose) (deck *object, local Pose) {
	if deckNumber(&pose) == 0 {
		return nil, pose
	}
	number, position := motion.DeckOf(pose.Position)
	pose.Position = position
	return b.decks[number], pose
}

// victimDeck returns what a claim may say of the deck of somebody else's agent, as in wire.Hit.
func (b *Battle) victimDeck(a *agent, pose Pose) uint16 {
	number := deckNumber(&pose)
	if a.mover != nil || len(b.decks) == 0 || number != 0 && b.decks[number] == nil {
		return 0
	}
	return number + 1
}

// inScene puts an agent's pose into the scene, with its deck as it was at a moment. The agent may be nil.
func (b *Battle) inScene(a *agent, pose Pose, moment motion.Moment) Pose {
	if deckNumber(&pose) != 0 {
		deck, local := b.deckOf(pose)
		switch {
		case deck != nil:
			pose = deck.poseAt(moment).PoseToWorld(local)
		case a != nil:
			return a.inScene
		default:
			return local
		}
	}
	if a != nil {
		a.inScene = pose
	}
	return pose
}

// shown is inScene with the deck as the game shows it now.
func (b *Battle) shown(a *agent, pose Pose) Pose {
	if deckNumber(&pose) == 0 {
		return b.inScene(a, pose, motion.Moment{})
	}
	return b.inScene(a, pose, b.viewMoment())
}

func (b *Battle) viewMoment() motion.Moment { return b.clock.moment(b.viewTime(time.Now())) }

// clearDeck leaves this client's agents on an object that is being removed where they are in the scene.
func (b *Battle) clearDeck(deck *object) {
	for _, m := range b.movers {
		if m.agent != nil && deckNumber(&m.pose) == deck.number {
			m.pose = b.shown(m.agent, m.pose)
			m.resampler.Cut()
		}
	}
}
