package client

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Object is a gate, a ladder, a siege engine or the like.
type Object struct {
	ID ObjectID
	// Party's owner owns the object, or the host if it has none. In PutObject, 0 means
	// the player's own for a new object, and no change for an old one.
	Party    PartyID
	Owner    ID
	Position Vec3
	// State is opaque, and 1 KB at most.
	State []byte

	// These are fixed when the object is first put.
	// RadiusM, up to 30, is how far from its position it can be struck or worked.
	RadiusM uint8
	// MaxHealth is 0 if it cannot be hurt. Health starts there, and only hits change it.
	MaxHealth, Health int
	Weapon            Weapon
}

// PutObject makes an object, or changes the party, position and state of one that this
// client owns. An ObjectChanged or a Refused event follows. The first to put an ID has made it.
func (b *Battle) PutObject(o Object) error {
	if !(&Pose{Position: o.Position}).Valid() {
		return ErrBadPose
	}
	return b.putObject(&wire.Object{
		ID: o.ID, Party: o.Party, Position: o.Position.Steps(), State: o.State,
		RadiusM: o.RadiusM, MaxHealth: clampInt32(max(o.MaxHealth, 0)), Weapon: o.Weapon,
	})
}

// RemoveObject takes away an object that this client owns.
func (b *Battle) RemoveObject(id ObjectID) error {
	return b.putObject(&wire.Object{ID: id, Removed: true})
}

func (b *Battle) putObject(message *wire.Object) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.checkPlaying(); err != nil {
		return err
	}
	if message.ID == 0 {
		return errors.New("an object's ID cannot be 0")
	}
	return b.tell(message)
}

// Objects lists the battle's objects, by ID.
func (b *Battle) Objects() []Object {
	b.mu.Lock()
	defer b.mu.Unlock()
	var list []Object
	for _, id := range slices.Sorted(maps.Keys(b.objects)) {
		list = append(list, b.withOwner(b.objects[id]))
	}
	return list
}

// Stage returns the battle's phase, host and leaders.
func (b *Battle) Stage() Stage {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.stage
}

// IsHost reports whether this client is the scene's host, who writes the battle data and gets the messages to the host.
func (b *Battle) IsHost() bool { return b.Stage().Host == b.self }

// Members lists who is in the scene, spectators included, by ID.
func (b *Battle) Members() []Member {
	b.mu.Lock()
	defer b.mu.Unlock()
	return sortedValues(b.members)
}

func (b *Battle) onStage(stage Stage) {
	b.dropUnconfirmedMembers() // the first Stage on a link ends the list of members
	if stage == b.stage {
		return
	}
	if b.stage.Alone && !stage.Alone && b.live { // in a break, somebody else may have moved its agents
		b.sampleAtRest()
	}
	b.stage = stage
	b.queue.push(StageChanged{stage})
}

// Parties lists the parties that are in the battle, by ID.
func (b *Battle) Parties() []Party {
	b.mu.Lock()
	defer b.mu.Unlock()
	return sortedValues(b.parties)
}

func (b *Battle) withOwner(o Object) Object {
	o.Owner = cmp.Or(b.parties[o.Party].Owner, b.stage.Host)
	return o
}

func (b *Battle) onObject(m *wire.Object) {
	old, known := b.objects[m.ID]
	delete(b.unconfirmed.objects, m.ID)
	if m.Removed {
		delete(b.objects, m.ID)
		if known {
			b.queue.push(ObjectChanged{old, true})
		}
		return
	}
	o := Object{
		ID: m.ID, Party: m.Party, Position: motion.Point(m.Position).Metres(), State: m.State,
		RadiusM: m.RadiusM, MaxHealth: int(m.MaxHealth), Health: int(m.Health), Weapon: m.Weapon,
	}
	b.objects[m.ID] = o
	b.queue.push(ObjectChanged{Object: b.withOwner(o)})
}
