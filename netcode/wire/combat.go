package wire

import "github.com/battlesync/battlesync/agentmap"

// ActionKind says what an agent does with a weapon.
type ActionKind uint8

// The kinds of action. A hit must follow a Swing.
const (
	Swing ActionKind = iota
	Release
	Block
)

func (k ActionKind) String() string { return nameOf(k, "swing", "release", "block") }

// Action travels in both directions. It animates an agent, and changes nothing.
type Action struct {
	Agent  agentmap.Index
	Kind   ActionKind
	Tick   uint32
	Weapon uint8 // slot
	// Variant is the game's own: which way the swing goes, or its animation.
	Variant uint16
	At      Placement
}

func (m *Action) fields(c *Codec) {
	integer(c, &m.Agent)
	integer(c, &m.Kind)
	integer(c, &m.Tick)
	integer(c, &m.Weapon)
	integer(c, &m.Variant)
	c.placement(&m.At)
}

// Hit claims that the attacker's latest swing struck a victim.
type Hit struct {
	// Claim is the sender's number for it, above 0. The verdict bears the same.
	Claim            uint32
	Attacker, Victim agentmap.Index
	Damage           int32
	Tick             uint32
	// ViewLagTicks is how far in the past the sender was showing others' agents.
	ViewLagTicks uint8
}

func (m *Hit) fields(c *Codec) {
	integer(c, &m.Claim)
	integer(c, &m.Attacker)
	integer(c, &m.Victim)
	integer(c, &m.Damage)
	integer(c, &m.Tick)
	integer(c, &m.ViewLagTicks)
}

// Damage is an accepted hit. At a Health of 0 a Removed follows.
type Damage struct {
	Attacker, Victim agentmap.Index
	Damage, Health   int32
	Claim            uint32 // 0 except to the sender
}

func (m *Damage) fields(c *Codec) {
	integer(c, &m.Attacker)
	integer(c, &m.Victim)
	integer(c, &m.Damage)
	integer(c, &m.Health)
	integer(c, &m.Claim)
}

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
)

func (s Subject) String() string { return nameOf(s, "move", "action", "hit", "roster") }

// Refusal tells a sender that it broke a rule: Value was measured, and Limit allowed.
type Refusal struct {
	Subject      Subject
	Agent        agentmap.Index
	Claim        uint32 // of a hit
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
