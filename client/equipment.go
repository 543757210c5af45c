package client

import (
	"errors"
	"slices"

	"github.com/battlesync/battlesync/netcode/wire"
)

// moverEquipment is a mover's part in its agent's weapons.
type moverEquipment struct {
	// changedSlots has a bit for each slot on which the game has had the last word, which a description must not undo.
	changedSlots uint8
	// slotsAwaited is how many slots the server must have said that the agent has before it is sent a stance, or 0.
	slotsAwaited uint8
}

// Equip puts a weapon into a slot of one of this client's agents, or with a zero Weapon empties it. It also sets Ammo and
// Usage. It may be called on every frame: only a change is sent. A shield that is the same item keeps its health.
func (b *Battle) Equip(agent Index, slot uint8, weapon Weapon) error {
	if slot >= wire.MaxWeapons {
		return errors.New("there is no such slot")
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	m, err := b.moverOf(agent)
	if m == nil || m.agent == nil {
		return err
	}
	held := m.agent.weaponIn(slot)
	if held.IsSameItem(weapon) {
		weapon.ShieldHealth = held.ShieldHealth
	}
	if weapon == held {
		return nil
	}
	if int(slot) >= len(m.agent.Weapons) {
		m.slotsAwaited = slot + 1
	}
	m.agent.rearm(slot, weapon)
	m.changedSlots |= 1 << slot
	message := &wire.Equip{Agent: agent, Slot: slot, Weapon: weapon}
	b.sayOnceCaughtUp(message)
	return b.tell(message)
}

// sayOnceCaughtUp keeps a change that comes after a break, between its agent's description and the rest of the present state.
func (b *Battle) sayOnceCaughtUp(change *wire.Equip) {
	if b.unconfirmed.agents != nil && b.unconfirmed.agents[change.Agent] == nil {
		b.unsaid = append(b.unsaid, change)
	}
}

func (a *agent) weaponIn(slot uint8) Weapon {
	if int(slot) < len(a.Weapons) {
		return a.Weapons[slot]
	}
	return Weapon{}
}

func (a *agent) rearm(slot uint8, weapon Weapon) {
	weapons := make([]Weapon, max(len(a.Weapons), int(slot)+1)) // the game may hold the old ones
	copy(weapons, a.Weapons)
	weapons[slot], a.Weapons = weapon, weapons
}

// rearm takes the server's word.
func (b *Battle) rearm(index Index, slot uint8, weapon Weapon) {
	if a := b.announcedAgent(index); a != nil && slot < wire.MaxWeapons {
		a.rearm(slot, weapon)
		if a.mover != nil {
			a.mover.changedSlots &^= 1 << slot
		}
	}
}

// spendAmmo does for a release what the server does. The agent may be nil.
func (b *Battle) spendAmmo(a *agent, released uint8, engine ObjectID) {
	if a == nil || engine != 0 || !slices.ContainsFunc(a.Weapons, func(w Weapon) bool { return w.Ammo > 0 }) {
		return
	}
	a.Weapons = slices.Clone(a.Weapons) // the game may hold the old ones
	if slot := wire.SpendAmmo(a.Weapons, released); slot >= 0 && a.mover != nil {
		a.mover.changedSlots |= 1 << slot
		b.sayOnceCaughtUp(&wire.Equip{Agent: a.mover.index, Slot: uint8(slot), Weapon: a.Weapons[slot]})
	}
}

func (b *Battle) onEquip(m *wire.Equip) {
	a := b.announcedAgent(m.Agent)
	if a == nil || m.Slot >= wire.MaxWeapons {
		return
	}
	if own := a.mover; own != nil {
		if m.Slot+1 >= own.slotsAwaited {
			own.slotsAwaited = 0
		}
		if own.changedSlots>>m.Slot&1 != 0 { // the game may have gone on since
			return
		}
	}
	a.rearm(m.Slot, m.Weapon)
	b.queue.push(Equipped(*m))
}

// onEquipRefused lets the description through that the server sends next.
func (b *Battle) onEquipRefused(index Index, slot uint8) {
	if m := b.movers[index]; m != nil {
		m.changedSlots, m.slotsAwaited = m.changedSlots&^(1<<slot), 0
	}
}

// keepEquipment follows a description of one of this client's agents, which may be older than what the game has said.
// After a break, it says again what the server lacks.
func (b *Battle) keepEquipment(m *mover, before []Weapon, afterBreak bool) {
	if afterBreak && len(m.agent.Weapons) >= int(m.slotsAwaited) {
		m.slotsAwaited = 0
	}
	for slot, said := range before {
		described := m.agent.weaponIn(uint8(slot))
		if described.IsSameItem(said) {
			said.ShieldHealth = described.ShieldHealth
		}
		if m.changedSlots>>slot&1 == 0 || said == described && slot < len(m.agent.Weapons) {
			continue
		}
		m.agent.rearm(uint8(slot), said)
		if afterBreak {
			b.unsaid = append(b.unsaid, &wire.Equip{Agent: m.index, Slot: uint8(slot), Weapon: said})
		}
	}
}
