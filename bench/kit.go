package bench

import (
	"slices"

	"github.com/battlesync/battlesync/client"
)

const (
	// The spare slot has an archer's quiver, and anybody else's lance or spear. The extra one is empty until he takes a stone.
	spareSlot, extraSlot     = 2, 3
	fewestArrows, fullQuiver = 5, 30
)

// arm fills a man's spare slot.
func (w *warfare) arm(s *soldier) {
	spare := client.Weapon{Item: 3000, MaxDamage: weaponMaxDamage}
	if s.isArcher() && !s.tool { // nobody counts a tool's arrows
		spare = client.Weapon{Item: 3001, Ammo: uint16(fewestArrows + w.fight.random.IntN(fullQuiver-fewestArrows))}
	}
	s.Weapons = append(s.Weapons, spare)
}

// rearm changes the truth about a slot.
func (s *soldier) rearm(slot int, weapon client.Weapon, nowS float64) {
	weapons := make([]client.Weapon, max(len(s.Weapons), slot+1)) // a client may hold the old ones
	copy(weapons, s.Weapons)
	weapons[slot] = weapon
	s.Weapons, s.rearmedS = weapons, nowS
}

func (b *bot) equip(s *soldier, slot int, weapon client.Weapon) {
	if b.owns(s) {
		s.rearm(slot, weapon, b.fight.nowS)
		b.equippedS[s] = b.fight.nowS
		b.fight.fail(b.game.Equip(s.index, uint8(slot), weapon))
		b.fight.tally.deeds[equipped]++
	}
}

// regrip has a man hold his weapon the other way.
func (b *bot) regrip(s *soldier) bool {
	weapon := s.Weapons[0]
	weapon.Usage ^= 1
	b.equip(s, 0, weapon)
	return true
}

// refill has an archer whose quiver is empty pick up a full one.
func (b *bot) refill(s *soldier) {
	if quiver := s.Weapons[spareSlot]; quiver.Ammo == 0 {
		quiver.Ammo = fullQuiver
		b.equip(s, spareSlot, quiver)
	}
}

func (s *soldier) spendAmmo(slot int, nowS float64) {
	weapon := s.Weapons[slot]
	weapon.Ammo--
	s.rearm(slot, weapon, nowS)
}

// inheritKit has a new owner take the server's word for a man's weapons, but only if his last owner's may not have got there.
func (b *bot) inheritKit(s *soldier, told client.Agent) {
	f := b.fight
	arrivedS := s.rearmedS + f.inFlight().Seconds()
	if s.rearmedS == 0 || len(told.Weapons) <= shieldSlot || f.nowS > arrivedS && !s.owner.absentBetween(s.rearmedS, arrivedS) {
		return
	}
	shield := s.Weapons[shieldSlot] // which only hits change
	s.Weapons = slices.Clone(told.Weapons)
	s.Weapons[shieldSlot] = shield
}
