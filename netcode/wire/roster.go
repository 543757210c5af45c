package wire

import (
	"slices"

	"github.com/battlesync/battlesync/agentmap"
)

// Placement is a position and a look direction, in the steps of the movement stream. Like a sample, it may be on a deck.
type Placement struct {
	Position [3]int32
	Yaw      uint16
	Pitch    int8
}

func (c *Codec) point(p *[3]int32) {
	for axis := range p {
		integer(c, &p[axis])
	}
}

func (c *Codec) placement(p *Placement) {
	c.point(&p.Position)
	integer(c, &p.Yaw)
	integer(c, &p.Pitch)
}

// Kind says what an agent is, and so how fast it may move.
type Kind uint8

// The kinds of agent.
const (
	Foot Kind = iota
	Horse
)

func (k Kind) String() string { return nameOf(k, "foot", "horse") }

// Weapon is what an agent holds in one slot, or what an object is armed with.
type Weapon struct {
	// Item is the game's own number for it.
	Item uint32
	// MaxDamage is the most that one blow or missile may claim.
	MaxDamage int32
	// ShieldHealth is what a shield has left. It is 0 once broken, and for all else.
	ShieldHealth int32
	// Ranged weapons can release missiles, which hurt all within BlastM of where they land.
	Ranged bool
	BlastM uint8
	// Ammo is the missiles left in the slot, and Usage the game's own number for the way that the weapon is held.
	Ammo  uint16
	Usage uint8
}

func (w *Weapon) fields(c *Codec) {
	integer(c, &w.Item)
	integer(c, &w.MaxDamage)
	integer(c, &w.ShieldHealth)
	c.boolean(&w.Ranged)
	integer(c, &w.BlastM)
	integer(c, &w.Ammo)
	integer(c, &w.Usage)
}

// IsSameItem reports whether two differ at most in what use changes: Ammo, Usage and a shield's health. An empty slot has no item.
func (w Weapon) IsSameItem(other Weapon) bool {
	if w == (Weapon{}) || other == (Weapon{}) {
		return w == other
	}
	return w.Item == other.Item && w.MaxDamage == other.MaxDamage && w.Ranged == other.Ranged && w.BlastM == other.BlastM
}

// SpendAmmo takes the missile of a Release from the weapon's own slot or, if that has none,
// from the first slot that has Ammo and is not Ranged. It returns the slot, or -1 if there is none.
func SpendAmmo(weapons []Weapon, released uint8) int {
	from := int(released)
	if from >= len(weapons) || weapons[from].Ammo == 0 {
		from = slices.IndexFunc(weapons, func(w Weapon) bool { return w.Ammo > 0 && !w.Ranged })
	}
	if from >= 0 {
		weapons[from].Ammo--
	}
	return from
}

// Agent is one entry of a roster.
type Agent struct {
	Kind    Kind
	Tag     uint32
	Health  int32
	Weapons []Weapon
	At      Placement
	// VisualsBytes is the size of the Visuals that follow on the bulk stream.
	VisualsBytes uint16
	// Troop is what the result counts it under.
	Troop string
	// MaxHealth is what it can be healed to, if that is above Health.
	MaxHealth int32
	// Mount is one more than its horse's position in the wave, or in a Spawn its index; 0 on foot.
	Mount uint32
	// Hero agents are wounded where others are killed.
	Hero   bool
	Stance Stance
}

func (a *Agent) fields(c *Codec) {
	integer(c, &a.Kind)
	integer(c, &a.Tag)
	integer(c, &a.Health)
	records(c, &a.Weapons, MaxWeapons, (*Weapon).fields)
	c.placement(&a.At)
	integer(c, &a.VisualsBytes)
	text(c, &a.Troop, MaxNameBytes)
	integer(c, &a.MaxHealth)
	integer(c, &a.Mount)
	c.boolean(&a.Hero)
	c.record(func() { a.Stance.fields(c) })
}

// PartyID names a party within a battle. In a request, 0 is the sender's own.
type PartyID uint16

// Party tells of one roster of agents, at first and whenever its owner or its state changes.
type Party struct {
	ID   PartyID
	Side Side
	// Player is whose party it is, or 0 for an NPC lord's. Name is the player's, or the lord's ID.
	Player ClientID
	Name   string
	// Owner simulates it now; with 0, it stands still. Tenure counts the changes of owner.
	Owner    ClientID
	Tenure   uint32
	Reserves uint32
	// Deploying agents may be placed freely, and can neither hurt nor be hurt.
	Deploying bool
	// Gone means that it has left the battle.
	Gone bool
}

func (m *Party) fields(c *Codec) {
	integer(c, &m.ID)
	integer(c, &m.Side)
	integer(c, &m.Player)
	text(c, &m.Name, MaxPlayerNameBytes)
	integer(c, &m.Owner)
	integer(c, &m.Tenure)
	integer(c, &m.Reserves)
	c.boolean(&m.Deploying)
	c.boolean(&m.Gone)
}

// Field brings agents into a battle. A member's first Field is its roster, which may
// be empty, and makes it a viewer; later ones are waves.
type Field struct {
	Wave uint32 // the client's tag: 0 for the roster, and then counting up
	Tick uint32
	// Reserves is how many agents the party has still to come.
	Reserves uint32
	Agents   []Agent
	Party    PartyID
	// A Lord makes a new NPC party, on a Side.
	Lord string
	Side Side
	// Troops take the place of Reserves, for a new party whose reserves the server is to keep. Muster is the Serial of the one that this answers.
	Troops []Reserve
	Muster uint32
}

func (m *Field) fields(c *Codec) {
	integer(c, &m.Wave)
	integer(c, &m.Tick)
	integer(c, &m.Reserves)
	records(c, &m.Agents, MaxAgents, (*Agent).fields)
	integer(c, &m.Party)
	text(c, &m.Lord, MaxNameBytes)
	integer(c, &m.Side)
	records(c, &m.Troops, MaxReserves, (*Reserve).fields)
	integer(c, &m.Muster)
}

// Hole is an entry of a roster that was refused. Its index stays unused.
type Hole struct {
	Position     uint32
	Reason       Reason
	Value, Limit float64
}

// Fielded answers a Field. The agent at position i has the index First+i. With a
// Reason, the whole wave was refused and took no indices.
type Fielded struct {
	Wave   uint32
	First  agentmap.Index
	Holes  []Hole
	Reason Reason
	Party  PartyID
}

func (m *Fielded) fields(c *Codec) {
	integer(c, &m.Wave)
	integer(c, &m.First)
	records(c, &m.Holes, MaxAgents, func(h *Hole, c *Codec) {
		integer(c, &h.Position)
		c.reason(&h.Reason)
		c.float(&h.Value)
		c.float(&h.Limit)
	})
	c.reason(&m.Reason)
	integer(c, &m.Party)
}

// Spawn is an agent as it is now.
type Spawn struct {
	Index agentmap.Index
	Party PartyID
	Agent
	// Undressed means that its visuals have not reached the server.
	Undressed bool
	Loan      Loan
}

// Spawned announces agents, or brings a viewer's picture of them up to date.
// No index below Next will be announced for the first time after it.
type Spawned struct {
	Next   agentmap.Index
	Agents []Spawn
}

func (m *Spawned) fields(c *Codec) {
	integer(c, &m.Next)
	records(c, &m.Agents, MaxAgents, func(s *Spawn, c *Codec) {
		integer(c, &s.Index)
		integer(c, &s.Party)
		c.record(func() { s.fields(c) })
		c.boolean(&s.Undressed)
		c.record(func() { s.Loan.fields(c) })
	})
}

// Visuals travel on the bulk stream, in both directions. A client sends them after the Fielded.
type Visuals struct {
	Agent agentmap.Index
	Data  []byte
	// Look is the server's number for Data that several agents have, on this connection. With no Data, it stands for the last that bore it.
	Look uint16
}

func (m *Visuals) fields(c *Codec) {
	integer(c, &m.Agent)
	c.blob(&m.Data, MaxVisualsBytes)
	integer(c, &m.Look)
}

// Withdraw takes the sender's agents off the field.
type Withdraw struct {
	Agents []agentmap.Index
	Routed bool
}

func (m *Withdraw) fields(c *Codec) {
	list(c, &m.Agents, MaxAgents, integer)
	c.boolean(&m.Routed)
}

// Fate is how an agent left the battle.
type Fate uint8

// The fates.
const (
	Killed Fate = iota
	Withdrawn
	Wounded
	Routed
	// Standing is only in a result: the agent was on the field at the end.
	Standing
)

func (f Fate) String() string {
	return nameOf(f, "killed", "withdrawn", "wounded", "routed", "standing")
}

// Removed says that agents have left the battle for good.
type Removed struct {
	Fate   Fate
	Agents []agentmap.Index
	// Blow felled the one agent. A viewer that has fallen behind does not get it.
	Blow *Blow
}

func (m *Removed) fields(c *Codec) {
	integer(c, &m.Fate)
	list(c, &m.Agents, MaxAgents, integer)
	optional(c, &m.Blow, (*Blow).fields)
}

// Blow is the hit that felled an agent. Its Killer may have left the battle.
type Blow struct {
	Damage int32
	Killer agentmap.Index
	Kind   HitKind
	Tick   uint32
	Effect Effect
}

func (b *Blow) fields(c *Codec) {
	integer(c, &b.Damage)
	integer(c, &b.Killer)
	integer(c, &b.Kind)
	integer(c, &b.Tick)
	c.record(func() { b.Effect.fields(c) })
}

// Retreat withdraws all of a party's agents and reserves. Its player stays as a viewer.
type Retreat struct {
	Party     PartyID
	Surrender bool
}

func (m *Retreat) fields(c *Codec) {
	integer(c, &m.Party)
	c.boolean(&m.Surrender)
}
