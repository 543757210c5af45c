package client

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Drop is a weapon or a piece of loot on the ground of a scene.
type Drop struct {
	// The server fills in ID and By.
	ID DropID
	By ID
	// Tag is the game's own number for it. A Refused event bears it too.
	Tag      uint32
	Position Vec3
	Item     string
	// Data is opaque, and 512 bytes at most.
	Data []byte
	// Weapon is zero for loot.
	Weapon Weapon
	// Deck is the object that it has fallen on, or 0. The server fills it in. Its Position then moves with that object.
	Deck ObjectID
}

// shownDrop puts a drop into the scene.
func (b *Battle) shownDrop(drop Drop) Drop {
	if deck, _ := b.deckOf(Pose{Position: drop.Position}); deck != nil {
		drop.Deck = deck.ID
	}
	drop.Position = b.shown(nil, Pose{Position: drop.Position}).Position
	return drop
}

// DropWeapon takes a weapon out of a slot of this client's agent, living or just fallen, and lays it down
// within 10 m. The server fills in the Weapon. An ItemDropped or a Refused event follows.
func (b *Battle) DropWeapon(agent Index, slot uint8, drop Drop) error {
	if slot >= wire.MaxWeapons {
		return errors.New("there is no such slot")
	}
	return b.drop(&wire.Drop{Agent: agent, Slot: slot + 1}, drop)
}

// PutDrop lays loot down anywhere. An ItemDropped or a Refused event follows.
func (b *Battle) PutDrop(drop Drop) error { return b.drop(&wire.Drop{Weapon: drop.Weapon}, drop) }

func (b *Battle) drop(message *wire.Drop, drop Drop) error {
	if !(&Pose{Position: drop.Position}).Valid() {
		return ErrBadPose
	}
	message.Tag, message.Position, message.Item, message.Data = drop.Tag, drop.Position.Steps(), drop.Item, drop.Data
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.checkPlaying(); err != nil {
		return err
	}
	if err := b.tell(message); err != nil {
		return err
	}
	b.dropping = append(b.dropping, Refused{Subject: OfDrop, Agent: message.Agent, Tag: drop.Tag, At: time.Now(), Reason: wire.ReasonInterrupted})
	if !b.live {
		b.voidDrops()
	}
	return nil
}

func (b *Battle) settleDrop() { b.dropping = b.dropping[min(len(b.dropping), 1):] }

// PickUp claims a drop for an agent within 4 m of it. A weapon goes into the slot, in place of what was there.
// Of all claims to a drop one gets a PickedUp event, which everybody sees, and the rest a Refused.
func (b *Battle) PickUp(agent Index, drop DropID, slot uint8) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, err := b.moverOf(agent); err != nil {
		return err
	}
	b.reaching[drop] = agent
	if !b.live {
		b.voidDrops()
	}
	b.sendRelocations()
	b.sender.SendHeader() // as for a hit
	return b.tell(&wire.PickUp{ID: drop, Agent: agent, Slot: slot, Tick: b.now()})
}

// voidDrops answers the drops and the claims that a break has left open. One that got through still gets its event.
func (b *Battle) voidDrops() {
	for _, refused := range b.dropping {
		b.queue.push(refused)
	}
	b.dropping = nil
	for _, id := range slices.Sorted(maps.Keys(b.reaching)) {
		b.queue.push(Refused{Subject: OfPickUp, Agent: b.reaching[id], Drop: id, At: time.Now(), Reason: wire.ReasonInterrupted})
	}
	clear(b.reaching)
}

// Drops lists what lies on the ground, oldest first.
func (b *Battle) Drops() []Drop {
	b.mu.Lock()
	defer b.mu.Unlock()
	drops := sortedValues(b.drops)
	for i := range drops {
		drops[i] = b.shownDrop(drops[i])
	}
	return drops
}

func (b *Battle) onDrop(m *wire.Drop) {
	delete(b.unconfirmed.drops, m.ID)
	drop := Drop{ID: m.ID, By: m.By, Tag: m.Tag, Position: motion.Point(m.Position).Metres(), Item: m.Item, Data: m.Data, Weapon: m.Weapon}
	_, known := b.drops[m.ID]
	b.drops[m.ID] = drop
	if known {
		return
	}
	if m.By == b.self {
		b.settleDrop()
	}
	event := ItemDropped{Drop: b.shownDrop(drop)}
	if m.Slot > 0 {
		event.FromAgent, event.Agent, event.Slot = true, m.Agent, m.Slot-1
		b.rearm(event.Agent, event.Slot, Weapon{})
	}
	b.queue.push(event)
}

func (b *Battle) onPickUp(m *wire.PickUp) {
	drop, known := b.drops[m.ID]
	if !known {
		return
	}
	delete(b.drops, m.ID)
	delete(b.unconfirmed.drops, m.ID)
	if m.By == b.self {
		delete(b.reaching, m.ID)
	}
	if m.By != 0 && drop.Weapon != (Weapon{}) {
		b.rearm(m.Agent, m.Slot, drop.Weapon)
	}
	b.queue.push(PickedUp{b.shownDrop(drop), m.By, m.By == b.self, m.Agent, m.Slot})
}
