package wire

import "github.com/battlesync/battlesync/agentmap"

// ActionKind says what an agent does with a weapon.
type ActionKind uint8

// The kinds of action. A missile's hit must follow a Release.
const (
	Swing ActionKind = iota
	Release
	Block
)

func (k ActionKind) String() string { return nameOf(k, "swing", "release", "block") }

// Action travels in both directions. It animates an agent. A Release also spends a missile: see SpendAmmo.
type Action struct {
	Agent agentmap.Index
	Kind  ActionKind
	Tick  uint32
	// Weapon is the slot. A Swing with a slot that the agent does not have is a punch or a kick.
	Weapon uint8
	// Variant is the game's own: which way the swing goes, or its animation.
	Variant uint16
	At      Placement
	// Shot is the sender's number for a Release, counting up from 1. Viewers do not get it.
	Shot uint32
	// Object is the siege engine that the agent works, in place of a Weapon.
	Object ObjectID
	// Unplaced means that the server has left At out, since the agent's movement says the same.
	Unplaced bool
	// Launch is how a Release's missile set off.
	Launch Launch
	// ViewLagTicks is as for a Hit. Viewers do not get it.
	ViewLagTicks uint8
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
	c.record(func() { m.Launch.fields(c) })
	integer(c, &m.ViewLagTicks)
}

// LaunchStepsPerMPerS is the resolution of a Launch's velocity.
const LaunchStepsPerMPerS = 8

// Launch is the start of a missile's flight, along the scene's axes. With no Velocity, the game has not said.
type Launch struct {
	// Offset leads from the agent's position to the missile's origin.
	Offset [3]int32
	// Velocity is in eighths of a metre for each second of battle time.
	Velocity [3]int32
}

func (l *Launch) fields(c *Codec) {
	c.point(&l.Offset)
	c.point(&l.Velocity)
}

// Aimed reports whether the game has said which way the missile flies.
func (l *Launch) Aimed() bool { return l.Velocity != [3]int32{} }

// HitKind says how health changed.
type HitKind uint8

// The kinds of hit. A Charge's attacker is the horse. In a Fall, and in harm from the Surroundings, the attacker is the victim.
// A Passive hit is that of a couched lance or a braced spear, and an Unarmed one a punch, a kick or a bash.
const (
	Melee HitKind = iota
	Missile
	Area
	Charge
	Fall
	Heal
	Passive
	Unarmed
	Surroundings
)

func (k HitKind) String() string {
	return nameOf(k, "melee", "missile", "area", "charge", "fall", "heal", "passive", "unarmed", "surroundings")
}

// Flies reports whether the hit comes from a Release.
func (k HitKind) Flies() bool { return k == Missile || k == Area }

// IsMelee reports whether the attacker struck with its body, or with what it holds or works.
func (k HitKind) IsMelee() bool { return k == Melee || k == Passive || k == Unarmed }

// IsAttack reports whether somebody did it to hurt.
func (k HitKind) IsAttack() bool { return k.Flies() || k.IsMelee() || k == Charge }

// Effect is how a hit shows on its victim. Of all this, the server acts only on Unhorse.
type Effect struct {
	KnockDown, KnockBack, Unhorse bool
	// Directed means that Yaw and Pitch give the way that the blow went, in 256ths of a turn.
	Directed bool
	Yaw      uint8
	Pitch    int8
	// BodyPart, DamageType and Data are the game's own.
	BodyPart, DamageType uint8
	Data                 int64
}

func (e *Effect) fields(c *Codec) {
	c.boolean(&e.KnockDown)
	c.boolean(&e.KnockBack)
	c.boolean(&e.Unhorse)
	c.boolean(&e.Directed)
	integer(c, &e.Yaw)
	integer(c, &e.Pitch)
	integer(c, &e.BodyPart)
	integer(c, &e.DamageType)
	integer(c, &e.Data)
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
	// Impact is where an Area hit's missile landed. Unless it is all zeros, it is where the sender showed the target
	// of a Missile hit, and where the attacker stood in any other attack.
	Impact [3]int32
	// Weapon is one more than the slot that a Melee or a Passive hit was made with, and Engine the object that stands in for one.
	// With neither, it is that of the attacker's latest Swing or, failing that, its strongest.
	Weapon uint8
	Engine ObjectID
	Effect Effect
	// VictimDeck is 1 if the sender showed the victim in the scene, one more than a deck's number if on that deck, or 0 if it does not say.
	VictimDeck uint16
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
	integer(c, &m.Weapon)
	integer(c, &m.Engine)
	c.record(func() { m.Effect.fields(c) })
	integer(c, &m.VictimDeck)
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
	Tick             uint32
	// Effect has only its first three fields for a viewer who is looking far from the victim.
	Effect Effect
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
	integer(c, &m.Tick)
	c.record(func() { m.Effect.fields(c) })
}
