package battle

import (
	"cmp"
	"slices"

	"github.com/battlesync/battlesync/netcode/wire"
)

const maxObjectRadiusM = 30

// object is a gate, a ladder or a siege engine. It outlasts its party.
type object struct {
	wire.Object
	// owners have had it, so their updates may be on their way when it changes hands.
	owners []wire.ClientID
}

func (o *object) wasOwnedBy(m *Member) bool { return slices.Contains(o.owners, m.info.ID) }

func (o *object) destroyed() bool { return o.MaxHealth > 0 && o.Health == 0 }

func (b *Battle) ownerOf(o *object) *Member {
	return cmp.Or(b.parties[o.Party-1].owner, b.host())
}

func (b *Battle) noteOwner(o *object) {
	if owner := b.ownerOf(o); owner != nil && !o.wasOwnedBy(owner) {
		o.owners = append(o.owners, owner.info.ID)
	}
}

func (b *Battle) describeObject(id wire.ObjectID) *wire.Object {
	if o := b.objects[id]; o != nil {
		return new(o.Object)
	}
	return &wire.Object{ID: id, Removed: true}
}

// putObject's rules hold in both modes. An object's size, health and weapon are fixed when it is made.
func (b *Battle) putObject(m *Member, update *wire.Object) error {
	o, p := b.objects[update.ID], m.partyFor(update.Party)
	if update.ID == 0 || p == nil {
		return errUnexpected
	}
	var f fault
	switch {
	case o == nil && update.Removed:
		return nil
	case o != nil && b.ownerOf(o) != m && o.wasOwnedBy(m):
		return nil
	case o != nil && b.ownerOf(o) != m:
		f.reason = wire.ReasonNotOwner
	case o == nil && update.MaxHealth < 0:
		return errUnexpected
	case o == nil:
		f = cmp.Or(
			exceeds(wire.ReasonTooManyObjects, float64(len(b.objects)+1), wire.MaxObjects),
			exceeds(wire.ReasonMalformed, float64(update.RadiusM), maxObjectRadiusM),
		)
	}
	// A full state counts as several updates.
	cost := 1 + float64(len(update.State))/256
	f = cmp.Or(f, b.checkBounds(update.Position))
	if f.reason == "" && !m.objectUpdates.take(cost, b.now, b.perTick(objectUpdatesPerS), wire.MaxObjects) {
		f = fault{reason: wire.ReasonTooOften, limit: objectUpdatesPerS}
	}
	if f.reason != "" {
		refusal := f.of(wire.OfObject, 0, b.now)
		refusal.Claim = uint32(update.ID)
		b.refuse(m, refusal)
		return nil
	}
	if o == nil {
		o = &object{Object: *update}
		o.Health, o.Party, b.objects[o.ID] = o.MaxHealth, p.info.ID, o
	}
	o.Position, o.State = update.Position, update.State
	if update.Party != 0 {
		o.Party = update.Party
	}
	b.noteOwner(o)
	if update.Removed {
		delete(b.objects, o.ID)
	}
	b.showObject(m, o.ID)
	return nil
}

func (b *Battle) showObject(sender *Member, id wire.ObjectID) {
	description := b.describeObject(id)
	for _, viewer := range b.members {
		// A flood of new IDs must not grow what is kept for a viewer that is behind.
		if viewer.current() || viewer == sender || viewer.Viewing() && len(viewer.missedObjects) >= 2*wire.MaxObjects {
			viewer.send(description)
		} else if viewer.Viewing() {
			viewer.missObject(id)
		}
	}
}
