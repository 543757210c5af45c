package wire

import "github.com/battlesync/battlesync/agentmap"

// Correction sends an agent back to its last accepted position. Until the owner's
// samples bear the new Epoch they are ignored.
type Correction struct {
	Agent        agentmap.Index
	Epoch        uint8
	To           Placement
	Tick         uint32 // of the refused sample
	Reason       Reason
	Value, Limit float64
}

func (m *Correction) fields(c *Codec) {
	integer(c, &m.Agent)
	integer(c, &m.Epoch)
	c.placement(&m.To)
	integer(c, &m.Tick)
	c.reason(&m.Reason)
	c.float(&m.Value)
	c.float(&m.Limit)
}

// Subject is the kind of thing that was refused.
type Subject uint8

// The subjects.
const (
	OfMove Subject = iota
	OfAction
	OfHit
	OfRoster
	OfMount
	OfStance
	OfObject
	OfDrop
	OfPickUp
	OfEquip
	OfWork
	OfPlacement
	OfTimeScale
)

func (s Subject) String() string {
	return nameOf(s, "move", "action", "hit", "roster", "mount", "stance", "object", "drop", "pick-up", "equip", "work", "placement", "time scale")
}

// Refusal tells a sender that it broke a rule: Value was measured, and Limit allowed.
type Refusal struct {
	Subject      Subject
	Agent        agentmap.Index
	Claim        uint32 // a hit's claim, an action's variant, an object's ID, a drop's tag, a pick-up's drop, or an equip's slot
	Tick         uint32
	Reason       Reason
	Value, Limit float64
	// Observed means that the server let it pass, since it only observes.
	Observed bool
}

func (m *Refusal) fields(c *Codec) {
	integer(c, &m.Subject)
	integer(c, &m.Agent)
	integer(c, &m.Claim)
	integer(c, &m.Tick)
	c.reason(&m.Reason)
	c.float(&m.Value)
	c.float(&m.Limit)
	c.boolean(&m.Observed)
}
