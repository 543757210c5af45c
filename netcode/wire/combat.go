package wire

import "github.com/battlesync/battlesync/agentmap"

// ActionKind says what an agent does with a weapon.
type ActionKind uint8

// The kinds of action. A melee hit must follow a Swing, and a missile's a Release.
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
	// Shot is the sender's number for a Release, counting up from 1. Viewers do not get it.
	Shot uint32
	// Object is the siege engine that the agent works, in place of a Weapon.
	Object ObjectID
	// Unplaced means that the server has left At out, since the agent's movement says the same.
	Unplaced bool
}

func (m *Action) fields(c *Codec) {
	integer(c, &m.Agent)
	integer(c, &m.Kind)
	integer(c, &m.Tick)
	integer(c, &m.Weapon)
	integer(c, &m.Variant)
	c.placement(&m.At)
	integer(c, &m.Shot)
	integer(c, &m.Object)
	c.boolean(&m.Unplaced)
}

// HitKind says how health changed.
type HitKind uint8

// The kinds of hit. A Fall's attacker is its victim, and a Charge's is the horse.
const (
	Melee HitKind = iota
	Missile
	Area
	Charge
	Fall
	Heal
)

func (k HitKind) String() string {
	return nameOf(k, "melee", "missile", "area", "charge", "fall", "heal")
}

// Hit claims a change of health.
type Hit struct {
	// Claim is the sender's number for it, above 0. The verdict bears the same.
	Claim            uint32
	Attacker, Victim agentmap.Index
	Damage           int32
	Tick             uint32
	// ViewLagTicks is how far in the past the sender was showing others' agents.
	ViewLagTicks uint8
	Kind         HitKind
	// Shot is the Release that a Missile or an Area hit comes from.
	Shot uint32
	// Shield is one more than the slot of the victim's shield that took the blow, or 0.
	Shield uint8
	// Wounds means that if the blow fells the victim, it is wounded and not killed.
	Wounds bool
	// Object is what was hit, in place of a Victim.
	Object ObjectID
	// Impact is where an Area hit's missile landed. In a Melee hit or a Charge, it is where the attacker stood, unless it is all zeros.
	Impact [3]int32
}

func (m *Hit) fields(c *Codec) {
	integer(c, &m.Claim)
	integer(c, &m.Attacker)
	integer(c, &m.Victim)
	integer(c, &m.Damage)
	integer(c, &m.Tick)
	integer(c, &m.ViewLagTicks)
	integer(c, &m.Kind)
	integer(c, &m.Shot)
	integer(c, &m.Shield)
	c.boolean(&m.Wounds)
	integer(c, &m.Object)
	c.point(&m.Impact)
}

// Damage is an accepted hit. Health is that of the Object, the Shield or else the Victim,
// for whom at 0 a Removed follows.
type Damage struct {
	Attacker, Victim agentmap.Index
	Damage, Health   int32
	Claim            uint32 // 0 except to the sender
	Kind             HitKind
	Shield           uint8
	Object           ObjectID
}

func (m *Damage) fields(c *Codec) {
	integer(c, &m.Attacker)
	integer(c, &m.Victim)
	integer(c, &m.Damage)
	integer(c, &m.Health)
	integer(c, &m.Claim)
	integer(c, &m.Kind)
	integer(c, &m.Shield)
	integer(c, &m.Object)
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
	OfMount
	OfStance
	OfObject
	OfDrop
	OfPickUp
)

func (s Subject) String() string {
	return nameOf(s, "move", "action", "hit", "roster", "mount", "stance", "object", "drop", "pick-up")
}

// Refusal tells a sender that it broke a rule: Value was measured, and Limit allowed.
type Refusal struct {
	Subject      Subject
	Agent        agentmap.Index
	Claim        uint32 // a hit's claim, an action's variant, an object's ID, a drop's tag, or a pick-up's drop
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
