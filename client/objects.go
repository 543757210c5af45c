package client

import (
	"maps"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	// keptDecks of the removed objects are remembered, since agents may still be shown on them.
	keptDecks = 64
	// maxObjects leaves room for those that a break has left unconfirmed.
	maxObjects = 2 * wire.MaxObjects
	// maxParts is for every object, the removed decks, and as many again whose movement has overtaken their announcement.
	maxParts = 2 * int(motion.ObjectParts) * (maxObjects + keptDecks)
	// settledAfter its last news, an object's shown pose no longer changes: that is the longest view delay and the horizon at 10 Hz.
	settledAfter = longestViewDelay + motion.HorizonTicks*time.Second/10
)

// Object is a gate, a ladder, a siege engine, a ship or the like.
type Object struct {
	ID ObjectID
	// Party's owner owns the object while nobody works it, or the host if it has none. In PutObject, 0 means
	// the player's own for a new object, and no change for an old one.
	Party PartyID
	// Owner simulates it now. Worked means that the Owner has claimed it with Work.
	Owner    ID
	Worked   bool
	Position Vec3
	// Yaw, Pitch and Roll are as in an ObjectPose.
	Yaw, Pitch, Roll float64
	// State is opaque, and 1 KB at most.
	State []byte

	// These are fixed when the object is first put.

	// RadiusM, up to 30, is how far from its position it can be struck, worked or stood on.
	RadiusM uint8
	// MaxHealth is 0 if it cannot be hurt. A Health of 0 starts it at MaxHealth, and one below 0 destroyed. Then only hits change it.
	MaxHealth, Health int
	Weapon            Weapon
	// Carries lets agents stand on it, with MoveOn. It is then under a speed limit.
	Carries bool
}

// Pose returns its position and its rotation.
func (o *Object) Pose() ObjectPose {
	return ObjectPose{Position: o.Position, Yaw: o.Yaw, Pitch: o.Pitch, Roll: o.Roll}
}

// SetPose is the inverse of Pose.
func (o *Object) SetPose(pose ObjectPose) {
	o.Position, o.Yaw, o.Pitch, o.Roll = pose.Position, pose.Yaw, pose.Pitch, pose.Roll
}

// scenery is the scene's objects, as the server has told them.
type scenery struct {
	objects map[ObjectID]*object
	// inOrderOfAge has the same, and decks also the removedDecks.
	inOrderOfAge, removedDecks []*object
	decks                      map[motion.ObjectNumber]*object
	// parts are the objects' entries in the movement stream. Each is followed and sampled as an agent is.
	parts map[Index]*agent
	// working has the agents whose claims await an answer.
	working map[ObjectID]Index
}

type object struct {
	// Its pose is that of the latest event.
	Object
	number motion.ObjectNumber
	tenure uint32
	parts  [motion.ObjectParts]*agent
	// posedAt is the tick of a pose that came in a message. That pose is shown at once, and until the view has got there.
	posedAt       motion.Tick
	isPosed, gone bool
	// isAcquired is set from when it becomes this client's until the game has heard.
	isAcquired bool
	// playedAt is when its shown pose was last looked at.
	playedAt time.Time
}

func (o *object) isOurs() bool { return o.parts[motion.Translation].mover != nil }

func (o *object) partAt(which motion.ObjectPart, moment motion.Moment) Vec3 {
	part := o.parts[which]
	if part.mover == nil && o.isPosed && moment.Since(o.posedAt) <= 1 {
		return part.lastPose.Position
	}
	return part.poseAsMount(moment).Position
}

func (o *object) poseAt(moment motion.Moment) ObjectPose {
	return motion.ObjectPoseOf(o.partAt(motion.Translation, moment), o.partAt(motion.Rotation, moment))
}

// Objects lists the battle's objects, by ID, each with its pose at ViewTime.
func (b *Battle) Objects() []Object {
	b.mu.Lock()
	defer b.mu.Unlock()
	var list []Object
	for _, id := range slices.Sorted(maps.Keys(b.objects)) {
		list = append(list, b.objects[id].Object)
		list[len(list)-1].SetPose(b.objects[id].poseAt(b.viewMoment()))
	}
	return list
}

// SampleObject returns where somebody else's object was at a moment. Use the same moment as for the agents, which is usually ViewTime.
// For this client's own objects it returns their last pose. It fails for an object that is gone.
func (b *Battle) SampleObject(id ObjectID, at time.Time) (ObjectPose, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if o := b.objects[id]; o != nil {
		return o.poseAt(b.clock.moment(at)), true
	}
	return ObjectPose{}, false
}

// Work claims an object for this client to simulate, through one of its agents who stands by it. Of several claims the first wins.
// An ObjectChanged or a Refused event follows. The claim ends with StopWork, or when that agent falls, walks away or changes hands.
func (b *Battle) Work(agent Index, id ObjectID) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, err := b.moverOf(agent); err != nil {
		return err
	}
	b.working[id] = agent
	if !b.live {
		b.voidWork()
	}
	b.sendRelocations()
	b.sender.SendHeader() // as for a hit
	return b.tell(&wire.Work{Object: id, Agent: agent, Tick: b.now(), ViewLagTicks: b.viewLagTicks()})
}

// StopWork gives an object back to its party's owner.
func (b *Battle) StopWork(id ObjectID) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.checkPlaying(); err != nil {
		return err
	}
	if p := b.wanted[id]; p != nil && p.queued && b.live { // its last state goes first
		b.sendPut(p, time.Now())
	}
	return b.tell(&wire.Work{Object: id, Stop: true})
}

// voidWork answers the claims that a break has left open. One that got through still gets its event.
func (b *Battle) voidWork() {
	for _, id := range slices.Sorted(maps.Keys(b.working)) {
		b.queue.push(Refused{Subject: OfWork, Agent: b.working[id], Object: id, At: time.Now(), Reason: wire.ReasonInterrupted})
	}
	clear(b.working)
}

// expectPart is expect for an entry of an object's.
func (b *Battle) expectPart(index Index) (part *agent, ok bool) {
	if b.parts[index] == nil && len(b.parts) >= maxParts {
		maps.DeleteFunc(b.parts, func(index Index, _ *agent) bool {
			number, _, _ := motion.ObjectAt(index)
			return b.decks[number] == nil
		})
	}
	if b.parts[index] == nil {
		b.parts[index] = &agent{}
	}
	return b.parts[index], true
}

func (b *Battle) onObject(m *wire.Object) {
	o := b.objects[m.ID]
	delete(b.unconfirmed.objects, m.ID)
	if o != nil && (m.Removed || m.Number != o.number) { // it may have been made anew
		b.removeObject(o)
		o = nil
	}
	numbered := b.decks[m.Number]
	if m.Removed || o == nil && (len(b.objects) >= maxObjects || numbered != nil && !numbered.gone) {
		b.forgetPut(m.ID)
		return
	}
	if o == nil {
		// A power cut at the server can undo a deck's removal.
		b.removedDecks = slices.DeleteFunc(b.removedDecks, func(removed *object) bool { return removed == numbered })
		o = &object{number: m.Number}
		b.decks[m.Number] = o
		for which := range motion.ObjectParts {
			o.parts[which], _ = b.expectPart(motion.ObjectIndex(m.Number, which))
		}
		b.objects[m.ID], b.inOrderOfAge = o, append(b.inOrderOfAge, o)
	}
	if o.isOurs() && (m.Owner != b.self || m.Tenure != o.tenure) {
		b.stopSimulating(o)
		b.reviseWanted(o, m)
	}
	o.Object = Object{
		ID: m.ID, Party: m.Party, Owner: m.Owner, Worked: m.Worked, State: m.State,
		RadiusM: m.RadiusM, MaxHealth: int(m.MaxHealth), Health: int(m.Health), Weapon: m.Weapon, Carries: m.Carries,
	}
	for which, position := range [...]motion.Point{m.Position, m.Rotation} {
		o.parts[which].lastPose.Position, o.parts[which].heardAt = position.Metres(), time.Now()
	}
	o.isPosed, o.posedAt = !m.Streamed, motion.Tick(m.Tick)
	b.settleObjectOwner(o, m.Tenure)
	if m.Worked && m.Owner == b.self {
		delete(b.working, m.ID)
	}
	o.SetPose(o.poseAt(b.viewMoment()))
	b.queue.push(ObjectChanged{Object: o.Object})
}

// settleObjectOwner starts simulating an object that has become this client's.
func (b *Battle) settleObjectOwner(o *object, tenure uint32) {
	ours, now, isNew := o.Owner == b.self, b.clock.moment(time.Now()), o.tenure == 0
	o.tenure = tenure
	wanted := b.wanted[o.ID]
	if wanted != nil && isNew {
		wanted.creates = false
	}
	if !ours && wanted != nil && !wanted.queued {
		delete(b.wanted, o.ID)
	}
	if !ours || o.isOurs() || wanted != nil && wanted.message.Removed {
		return
	}
	for which := range motion.ObjectParts {
		m := &mover{index: motion.ObjectIndex(o.number, which), pose: Pose{Position: o.partAt(which, now)}, sampling: true}
		b.addMover(m, nil)
		o.parts[which].mover = m
	}
	o.isAcquired = wanted == nil || !isNew
	if wanted != nil && isNew { // the game has gone on since it made it
		o.setOwnPose(wanted.pose)
	} else if wanted != nil && !wanted.queued && b.live { // it was put while it was another's, which did not count
		delete(b.wanted, o.ID)
	}
}

// noteAcquired completes the first event that the game polls of an object that has become its own.
func (b *Battle) noteAcquired(e ObjectChanged) ObjectChanged {
	if o := b.objects[e.ID]; o != nil && o.isAcquired && o.isOurs() && e.Owner == b.self && !e.Removed {
		o.isAcquired, e.Acquired = false, true
		e.SetPose(o.poseAt(b.viewMoment()))
	}
	return e
}

func (o *object) setOwnPose(pose ObjectPose) {
	rotation := &o.parts[motion.Rotation].mover.pose.Position
	o.parts[motion.Translation].mover.pose.Position, *rotation = pose.Position, pose.RotationAfter(*rotation)
	o.parts[motion.Translation].heardAt = time.Now()
}

// stopSimulating leaves an object where the game had it, until its new owner's samples come.
func (b *Battle) stopSimulating(o *object) {
	o.isAcquired = false
	for _, part := range o.parts {
		if m := part.mover; m != nil {
			b.removeMover(m.index)
			part.mover, part.lastPose, part.heardAt = nil, m.pose, time.Now()
			part.track.HideStale(b.clock.moment(time.Now()).Tick, int(b.clock.ticksIn(firstSampleWait)))
		}
	}
}

func (b *Battle) removeObject(o *object) {
	b.clearDeck(o)
	b.stopSimulating(o)
	o.gone = true
	delete(b.objects, o.ID)
	b.inOrderOfAge = slices.DeleteFunc(b.inOrderOfAge, func(other *object) bool { return other == o })
	forgotten := o
	if o.Carries {
		b.removedDecks, forgotten = append(b.removedDecks, o), nil
	}
	if len(b.removedDecks) > keptDecks {
		forgotten, b.removedDecks = b.removedDecks[0], b.removedDecks[1:]
	}
	if forgotten != nil {
		delete(b.decks, forgotten.number)
		for which := range motion.ObjectParts {
			delete(b.parts, motion.ObjectIndex(forgotten.number, which))
		}
	}
	b.queue.push(ObjectChanged{Object: o.Object, Removed: true})
}

// playObjects appends an event for each object whose shown pose has changed.
func (b *Battle) playObjects(events []Event, now time.Time) []Event {
	for _, o := range b.inOrderOfAge {
		heardAt := slices.MaxFunc([]time.Time{o.parts[motion.Translation].heardAt, o.parts[motion.Rotation].heardAt}, time.Time.Compare)
		if o.playedAt.Sub(heardAt) > settledAfter {
			continue
		}
		o.playedAt = now
		if pose := o.poseAt(b.clock.moment(b.viewTime(now))); pose != o.Pose() {
			o.SetPose(pose)
			events = append(events, ObjectChanged{Object: o.Object, Moved: true})
		}
	}
	return events
}
