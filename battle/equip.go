package battle

import (
	"cmp"

	"github.com/battlesync/battlesync/netcode/wire"
)

const equipsPerS, equipBurst = 5, 20

// equip's rules hold in both modes.
func (b *Battle) equip(m *Member, request *wire.Equip) {
	a, f := m.ownedAgent(request.Agent)
	weapon := request.Weapon
	switch {
	case a == nil:
	case !a.alive:
		f.reason = wire.ReasonLate
	default:
		f = cmp.Or(
			exceeds(wire.ReasonMalformed, float64(request.Slot), wire.MaxWeapons-1),
			exceeds(wire.ReasonBadAgent, float64(weapon.ShieldHealth), float64(b.rules.MaxHealth)),
			b.spendTraffic(m, &a.equips, b.now, equipsPerS, equipBurst/equipsPerS),
			b.checkActionRate(m, b.now),
		)
	}
	if f.reason == "" && a.holds(request.Slot, weapon) { // a shield keeps the damage that it has taken
		weapon.ShieldHealth = a.declared.Weapons[request.Slot].ShieldHealth
	} else if f.reason == "" && !b.rules.Equipping {
		f.reason = wire.ReasonNotAllowed
	}
	if f.reason != "" {
		refusal := f.of(wire.OfEquip, request.Agent, b.now)
		refusal.Claim = uint32(request.Slot)
		b.refuse(m, refusal)
		m.missIfAlive(request.Agent) // it has taken the change as done
		return
	}
	b.rearm(a, request.Slot, weapon)
	relay := b.mayRelay(m)
	for _, viewer := range b.members {
		if viewer == m || viewer.current() && relay {
			viewer.send(&wire.Equip{Agent: viewer.indexOf(a), Slot: request.Slot, Weapon: weapon})
		} else if viewer.Viewing() {
			viewer.miss(a)
		}
	}
}

func (a *agent) holds(slot uint8, weapon wire.Weapon) bool {
	return int(slot) < len(a.declared.Weapons) && a.declared.Weapons[slot].IsSameItem(weapon)
}

// rearm returns what was in the slot.
func (b *Battle) rearm(a *agent, slot uint8, weapon wire.Weapon) wire.Weapon {
	b.noteAgent(a, changedCondition)
	for len(a.declared.Weapons) <= int(slot) {
		a.declared.Weapons = append(a.declared.Weapons, wire.Weapon{})
	}
	old := a.declared.Weapons[slot]
	a.declared.Weapons[slot] = weapon
	if old.ShieldHealth > 0 { // claims of blows on it may be on their way
		a.brokenShields |= 1 << (slot + 1)
	}
	return old
}
