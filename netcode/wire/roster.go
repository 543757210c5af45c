package wire

import "github.com/battlesync/battlesync/agentmap"

// Admitted accepts a hello to a scene.
type Admitted struct {
	TickRateHz uint8
	// Tick began when the connection's clock at the server showed ClockMicros.
	Tick        uint32
	ClockMicros int64
	// BudgetKbps is the most that the client should send.
	BudgetKbps uint32
}

func (m *Admitted) fields(c *Codec) {
	integer(c, &m.TickRateHz)
	integer(c, &m.Tick)
	integer(c, &m.ClockMicros)
	integer(c, &m.BudgetKbps)
}

// Placement is a position and a look direction, in the steps of the movement stream.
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

// Weapon is what an agent holds in one slot.
type Weapon struct {
	// Item is the game's own number for it.
	Item uint32
	// MaxDamage is the most that one blow with it may claim.
	MaxDamage int32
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
}

func (c *Codec) agentFields(a *Agent) {
	integer(c, &a.Kind)
	integer(c, &a.Tag)
	integer(c, &a.Health)
	list(c, &a.Weapons, MaxWeapons, func(c *Codec, w *Weapon) {
		c.record(func() {
			integer(c, &w.Item)
			integer(c, &w.MaxDamage)
		})
	})
	c.placement(&a.At)
	integer(c, &a.VisualsBytes)
}

// Field brings agents into a battle. A member's first Field is its roster, which may
// be empty, and makes it a viewer; later ones are waves.
type Field struct {
	Wave uint32 // the client's tag
	Tick uint32
	// Reserves is how many agents the member has still to come.
	Reserves uint32
	Agents   []Agent
}

func (m *Field) fields(c *Codec) {
	integer(c, &m.Wave)
	integer(c, &m.Tick)
	integer(c, &m.Reserves)
	list(c, &m.Agents, MaxAgents, func(c *Codec, a *Agent) { c.record(func() { c.agentFields(a) }) })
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
}

func (m *Fielded) fields(c *Codec) {
	integer(c, &m.Wave)
	integer(c, &m.First)
	list(c, &m.Holes, MaxAgents, func(c *Codec, h *Hole) {
		c.record(func() {
			integer(c, &h.Position)
			c.reason(&h.Reason)
			c.float(&h.Value)
			c.float(&h.Limit)
		})
	})
	c.reason(&m.Reason)
}

// Spawn is another member's agent, as it is now.
type Spawn struct {
	Index agentmap.Index
	Owner ClientID
	Side  Side
	Agent
}

// Spawned announces agents. No index below Next will be announced after it.
type Spawned struct {
	Next   agentmap.Index
	Agents []Spawn
}

func (m *Spawned) fields(c *Codec) {
	integer(c, &m.Next)
	list(c, &m.Agents, MaxAgents, func(c *Codec, s *Spawn) {
		c.record(func() {
			integer(c, &s.Index)
			integer(c, &s.Owner)
			integer(c, &s.Side)
			c.agentFields(&s.Agent)
		})
	})
}

// Visuals travel on the bulk stream, in both directions. A client sends them after the Fielded.
type Visuals struct {
	Agent agentmap.Index
	Data  []byte
}

func (m *Visuals) fields(c *Codec) {
	integer(c, &m.Agent)
	c.blob(&m.Data, MaxVisualsBytes)
}

// Withdraw takes the sender's agents off the field.
type Withdraw struct{ Agents []agentmap.Index }

func (m *Withdraw) fields(c *Codec) { list(c, &m.Agents, MaxAgents, integer) }

// Fate is how an agent left the battle.
type Fate uint8

// The fates.
const (
	Killed Fate = iota
	Withdrawn
)

func (f Fate) String() string { return nameOf(f, "killed", "withdrawn") }

// Removed says that agents have left the battle for good.
type Removed struct {
	Fate   Fate
	Agents []agentmap.Index
}

func (m *Removed) fields(c *Codec) {
	integer(c, &m.Fate)
	list(c, &m.Agents, MaxAgents, integer)
}

// Retreat withdraws all of the sender's agents and reserves. It stays as a viewer.
type Retreat struct{}

func (*Retreat) fields(*Codec) {}

// Focus says where the sender is looking: at one agent, or else at a point.
type Focus struct {
	OnAgent bool
	Agent   agentmap.Index
	Point   [3]int32
}

func (m *Focus) fields(c *Codec) {
	c.boolean(&m.OnAgent)
	integer(c, &m.Agent)
	c.point(&m.Point)
}

// Foci tells the owner of many agents roughly where the others are looking, to steer its upload.
type Foci struct{ Points [][3]int32 }

func (m *Foci) fields(c *Codec) {
	list(c, &m.Points, MaxFoci, func(c *Codec, p *[3]int32) { c.record(func() { c.point(p) }) })
}

// Presence is where a member stands with a battle.
type Presence uint8

// The presences. Left is a controlled disconnect, and Dropped an uncontrolled one.
const (
	Present Presence = iota
	Retreated
	Left
	Dropped
)

func (p Presence) String() string { return nameOf(p, "present", "retreated", "left", "dropped") }

// Member tells of a member of the battle, at first and whenever its presence changes.
type Member struct {
	ID       ClientID
	Name     string
	Side     Side
	Presence Presence
}

func (m *Member) fields(c *Codec) {
	integer(c, &m.ID)
	text(c, &m.Name, MaxNameBytes)
	integer(c, &m.Side)
	integer(c, &m.Presence)
}

// Health is an agent's present health.
type Health struct {
	Agent  agentmap.Index
	Health int32
}

// CaughtUp ends the present state that a viewer gets on entering, or after it fell behind.
type CaughtUp struct {
	// Healths stand in for the HitsMerged hits that the viewer was not told of.
	Healths                 []Health
	ActionsShed, HitsMerged uint32
}

func (m *CaughtUp) fields(c *Codec) {
	list(c, &m.Healths, MaxAgents, func(c *Codec, h *Health) {
		c.record(func() {
			integer(c, &h.Agent)
			integer(c, &h.Health)
		})
	})
	integer(c, &m.ActionsShed)
	integer(c, &m.HitsMerged)
}

// Result is a battle's outcome, the same for every member.
type Result struct {
	// Winner is NoSide if both sides were beaten at once.
	Winner Side
	Reason Reason
}

func (m *Result) fields(c *Codec) {
	integer(c, &m.Winner)
	c.reason(&m.Reason)
}
