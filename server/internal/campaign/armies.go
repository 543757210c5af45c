package campaign

import (
	"cmp"
	"slices"
	"strings"

	"github.com/battlesync/battlesync/netcode/wire"
)

// Forces are what the opener of an encounter has declared for its battle.
type Forces struct {
	Armies     []wire.LordsArmy `json:",omitempty"`
	BattleSize int              `json:",omitempty"`
}

// declaredForces also returns the lords that are to be engaged: those met, and those with an army.
func declaredForces(m *wire.OpenEncounter, openersSide wire.Side) (forces Forces, lords []string, refusal *wire.Reply) {
	forces.BattleSize, lords = int(m.BattleSize), slices.Clone(m.Lords)
	entries := 0
	for _, army := range m.Armies {
		isThatLord := func(lord string) bool { return strings.EqualFold(lord, army.Lord) }
		army.Side, entries = cmp.Or(army.Side, openersSide.Opposite()), entries+len(army.Troops)
		switch {
		case checkSide(army.Side) != nil:
			return forces, nil, checkSide(army.Side)
		case wire.CountMen(army.Troops) == 0:
			return forces, nil, no(wire.ReasonMalformed, "the army of %s has no men", army.Lord)
		case slices.ContainsFunc(forces.Armies, func(earlier wire.LordsArmy) bool { return isThatLord(earlier.Lord) }):
			return forces, nil, no(wire.ReasonDuplicate, "%s has two armies", army.Lord)
		case entries > wire.MaxReserves:
			return forces, nil, no(wire.ReasonTooMany, "the armies may have %d entries in all; give men of one troop one entry", wire.MaxReserves)
		case !slices.ContainsFunc(lords, isThatLord):
			lords = append(lords, army.Lord)
		}
		forces.Armies = append(forces.Armies, army)
	}
	switch {
	case len(lords) == 0:
		refusal = no(wire.ReasonMalformed, "name the lord or party that you have met")
	case len(lords) > wire.MaxLords:
		refusal = no(wire.ReasonTooMany, "an encounter may have %d lords", wire.MaxLords)
	}
	return forces, lords, refusal
}
