package battle

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

const maxObjectRadiusM = 30

// scenery is a scene's objects.
type scenery struct {
	objects map[wire.ObjectID]*object
	// inOrderOfAge has the same, since verdicts must not depend on the order of a map.
	inOrderOfAge []*object
	// numbered also has those that were removed lately, since samples and claims about their decks may be on their way.
	numbered       map[motion.ObjectNumber]*object
	removedObjects []*object // oldest first
	lastNumber     motion.ObjectNumber
	// lastHealth has the removed objects that could be hurt, for the result.
	lastHealth map[wire.ObjectID]wire.ObjectHealth
}

// object is a gate, a ladder, a siege engine or a ship. It outlasts its party.
type object struct {
	// Its Position, Rotation and Tick are not kept up: the parts have those.
	wire.Object
	parts [motion.ObjectParts]objectPart
	owner *Member
	// worker has claimed it for its owner, or is nil.
	worker   *agent
	workedAt motion.Tick
	// formerOwners' updates may be on their way when it changes hands.
	formerOwners []formerOwner
	// moved is set until those who do not follow movement have been told.
	moved bool
	// posed is set while its latest pose is that of a message.
	posed bool
	// takenUp is set once its owner's stream has begun, with a sample of takenUpAt.
	takenUp                         bool
	takenUpAt                       motion.Tick
	madeAt, handedOverAt, removedAt motion.Tick
	// jumpedAt is when it was made or, with hasJumped, remade or last moved by a message.
	jumpedAt  motion.Tick
	hasJumped bool
	// lastKnownTo is who removed it, unless its movement had stopped coming by then. Only that game knows where the server has left it.
	lastKnownTo wire.ClientID
	savedAt     [motion.ObjectParts]motion.Point
}

func (o *object) wasOwnedBy(m *Member) bool { return o.owner == m || o.spellOf(m) != nil }

// spellOf returns the last time that a member lost the object, or nil.
func (o *object) spellOf(m *Member) *formerOwner {
	for i := range o.formerOwners {
		if o.formerOwners[i].client == m.info.ID {
			return &o.formerOwners[i]
		}
	}
	return nil
}

func (o *object) destroyed() bool { return o.MaxHealth > 0 && o.Health == 0 }

// putObject's rules hold in both modes. An object's size, health and weapon are fixed when it is made.
func (b *Battle) putObject(m *Member, update *wire.Object) error {
	o, p := b.objects[update.ID], m.partyFor(update.Party)
	if update.ID == 0 || p == nil {
		return errUnexpected
	}
	var f fault
	switch {
	case o == nil && (update.Removed || update.Streamed): // it has just been removed
		return nil
	case o == nil && update.MaxHealth < 0:
		return errUnexpected
	case o == nil:
		f = b.checkNewObject(update)
	case b.keeperOf(o) == m:
	case b.ownerOf(o) == m && (update.Removed || update.Party != 0 && update.Party != o.Party):
		f.reason = wire.ReasonNotOwner
	case b.ownerOf(o) == m:
	case o.wasOwnedBy(m):
		return nil
	default:
		f.reason = wire.ReasonNotOwner
	}
	// A full state counts as several updates.
	cost := 1 + float64(len(update.State))/256
	f = cmp.Or(f, b.checkBounds(update.Position), checkRotation(update.Rotation))
	if f.reason == "" && !m.objectUpdates.take(cost, b.now, b.perTick(objectUpdatesPerS), wire.MaxObjects) {
		f = fault{reason: wire.ReasonTooOften, limit: objectUpdatesPerS}
	}
	if f.reason != "" {
		m.catchUpOnObject(update.ID) // which may explain it
		b.refuse(m, f.ofObject(wire.OfObject, update.ID, b.now))
		return nil
	}

	if o == nil {
		o = b.makeObject(update, p.info.ID)
	} else if b.ownerOf(o) == m {
		o.State = update.State
		b.poseObject(o, update)
	}
	o.Party = cmp.Or(update.Party, o.Party)
	b.noteObject(o, Written)
	if update.Removed {
		if b.strayedM(o, m, b.now) == 0 {
			o.lastKnownTo = m.info.ID
		}
		b.removeObject(o)
	} else if b.handObjectOver(o) && (o.owner == m || m.current()) { // which has told the sender
		return nil
	}
	b.showObject(o.ID, m)
	return nil
}

func (b *Battle) checkNewObject(made *wire.Object) fault {
	if made.Carries && b.rules.ObjectSpeedMPerS == 0 {
		return fault{reason: wire.ReasonNotAllowed}
	}
	return cmp.Or(
		exceeds(wire.ReasonTooManyObjects, float64(len(b.objects)+1), wire.MaxObjects),
		exceeds(wire.ReasonTooManyObjects, float64(b.lastNumber)+1, math.MaxUint16),
		exceeds(wire.ReasonMalformed, float64(made.RadiusM), maxObjectRadiusM),
		exceeds(wire.ReasonMalformed, float64(made.Health), float64(made.MaxHealth)),
	)
}

func (b *Battle) makeObject(made *wire.Object, party wire.PartyID) *object {
	b.lastNumber++
	o := &object{Object: wire.Object{
		ID: made.ID, Party: party, State: made.State, RadiusM: made.RadiusM, MaxHealth: made.MaxHealth, Health: max(cmp.Or(made.Health, made.MaxHealth), 0),
		Weapon: made.Weapon, Carries: made.Carries, Number: b.lastNumber,
	}}
	at := b.now
	if made.Tick != 0 {
		at = motion.Later(b.bounded(motion.Tick(made.Tick)), b.now.Add(-b.ticks(maxUnseen)))
	}
	for which, position := range [...]motion.Point{made.Position, made.Rotation} {
		o.parts[which].startAt(motion.Sample{Tick: at, State: motion.State{Position: position}}, b)
	}
	b.objects[o.ID], b.numbered[o.Number], o.posed, o.jumpedAt = o, o, true, at
	// A game that hears of both at once takes it for the same deck, somewhere else.
	o.hasJumped = slices.ContainsFunc(b.removedObjects, func(gone *object) bool { return gone.ID == o.ID && gone.Carries })
	o.madeAt, b.inOrderOfAge = b.now, append(b.inOrderOfAge, o)
	delete(b.lastHealth, o.ID)
	return o
}

func (b *Battle) removeObject(o *object) {
	b.stopObject(o)
	b.clearDeck(o)
	for _, viewer := range b.members {
		viewer.streamObject(o, false)
	}
	for which := range o.parts {
		b.table.Remove(o.parts[which].slot)
	}
	o.Removed, o.removedAt, o.State = true, b.now, nil
	delete(b.objects, o.ID)
	b.inOrderOfAge = slices.DeleteFunc(b.inOrderOfAge, func(other *object) bool { return other == o })
	b.removedObjects = append(b.removedObjects, o)
	if o.MaxHealth > 0 && len(b.lastHealth) < wire.MaxResultObjects-wire.MaxObjects {
		b.lastHealth[o.ID] = o.health()
	}
}

func (b *Battle) forgetRemovedObjects() {
	for len(b.removedObjects) > 0 && b.now.Since(b.removedObjects[0].removedAt) > b.ticks(stalestPicture) {
		delete(b.numbered, b.removedObjects[0].Number)
		b.removedObjects[0], b.removedObjects = nil, b.removedObjects[1:]
	}
}

// tendObjects ends a tick. Once a second, it tells those who do not follow movement where objects have got to.
func (b *Battle) tendObjects() {
	for _, o := range b.inOrderOfAge {
		if o.isWorked() && !b.isBesideItsWorker(o) {
			o.worker = nil
		}
		b.handObjectOver(o)
		b.retryObjectMoves(o)
		if !o.moved || int(b.now)%b.tickRateHz != 0 {
			continue
		}
		o.moved = false
		for _, viewer := range b.members {
			if !viewer.Follows(wire.TopicMovement) && viewer != o.owner {
				viewer.showObject(o.ID, false)
			}
		}
	}
}

// showObject tells everybody of an object. Those who are named hear at once, even if they are behind.
func (b *Battle) showObject(id wire.ObjectID, named ...*Member) {
	for _, viewer := range b.members {
		viewer.showObject(id, slices.Contains(named, viewer))
	}
}

func (m *Member) showObject(id wire.ObjectID, atOnce bool) {
	// A flood of new IDs must not grow what is kept for a viewer that is behind.
	if m.current() || m.Viewing() && (atOnce || len(m.missedObjects) >= 2*wire.MaxObjects) {
		m.tellObject(id)
	} else if m.Viewing() {
		m.missObject(id)
	}
}

// catchUpOnDeck comes before news of a position, which the member could not make sense of without its deck.
func (m *Member) catchUpOnDeck(position motion.Point) {
	if deck := m.battle.numbered[position.Deck()]; deck != nil {
		m.catchUpOnObject(deck.ID)
	}
}

func (m *Member) catchUpOnObject(id wire.ObjectID) {
	if m.missedObjects[id] {
		delete(m.missedObjects, id)
		m.tellObject(id)
	}
}

// tellObject describes an object as it is now, and has its movement follow.
func (m *Member) tellObject(id wire.ObjectID) {
	o := m.battle.objects[id]
	if o == nil {
		m.send(&wire.Object{ID: id, Removed: true})
		return
	}
	description, translation := o.Object, &o.parts[motion.Translation].accepted
	description.Position, description.Rotation, description.Tick = translation.Position, o.parts[motion.Rotation].accepted.Position, uint32(translation.Tick)
	description.Streamed = !o.posed
	m.send(&description)
	m.streamObject(o, o.isStreamedTo(m))
}

func (m *Member) streamObject(o *object, on bool) {
	for which := range motion.ObjectParts {
		if slot := o.parts[which].slot; on {
			m.streams.Movement.Add(slot, motion.ObjectIndex(o.Number, which))
		} else {
			m.streams.Movement.Drop(slot)
		}
	}
}

func (o *object) health() wire.ObjectHealth {
	return wire.ObjectHealth{ID: o.ID, Health: o.Health, MaxHealth: o.MaxHealth}
}

func (b *Battle) reckonObjects() []wire.ObjectHealth {
	healths := slices.Collect(maps.Values(b.lastHealth))
	for _, o := range b.objects {
		if o.MaxHealth > 0 {
			healths = append(healths, o.health())
		}
	}
	slices.SortFunc(healths, func(x, y wire.ObjectHealth) int { return cmp.Compare(x.ID, y.ID) })
	return healths
}
