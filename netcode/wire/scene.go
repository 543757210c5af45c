package wire

import "github.com/battlesync/battlesync/agentmap"

// Admitted accepts a hello to a scene.
type Admitted struct {
	TickRateHz uint8
	// Tick began when the connection's clock at the server showed ClockMicros.
	Tick        uint32
	ClockMicros int64
	// BudgetKbps is the most that the client should send. With 0, it sends every sample.
	BudgetKbps uint32
	// Entered says that the member's roster is there already, so that it must Resume.
	Entered bool
	// Data is the battle data, for a client with the BattleDataCapability.
	Data []DataChange
	// ModMessages is as in Arrived.
	ModMessages int64
	// ResetToken is as in Welcome.
	ResetToken []byte
}

func (m *Admitted) fields(c *Codec) {
	integer(c, &m.TickRateHz)
	integer(c, &m.Tick)
	integer(c, &m.ClockMicros)
	integer(c, &m.BudgetKbps)
	c.boolean(&m.Entered)
	records(c, &m.Data, MaxDataPairs, (*DataChange).fields)
	integer(c, &m.ModMessages)
	c.blob(&m.ResetToken, MaxTokenBytes)
}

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
	records(c, &m.Points, MaxFoci, func(p *[3]int32, c *Codec) { c.point(p) })
}

// Presence is where a member stands with a battle.
type Presence uint8

// The presences. Left is a controlled disconnect. An uncontrolled one makes a member
// Away, and Dropped if it does not come back in time.
const (
	Present Presence = iota
	Retreated
	Left
	Dropped
	Away
	Surrendered
)

func (p Presence) String() string {
	return nameOf(p, "present", "retreated", "left", "dropped", "away", "surrendered")
}

// Member tells of a member of the battle, at first and whenever its presence changes.
type Member struct {
	ID       ClientID
	Name     string
	Side     Side
	Presence Presence
	// Spectator members own nothing.
	Spectator bool
	// Stalled means that its game has stopped ticking while its link is up.
	Stalled bool
}

func (m *Member) fields(c *Codec) {
	integer(c, &m.ID)
	text(c, &m.Name, MaxPlayerNameBytes)
	integer(c, &m.Side)
	integer(c, &m.Presence)
	c.boolean(&m.Spectator)
	c.boolean(&m.Stalled)
}

// Phase is how far a battle has got.
type Phase uint8

// The phases.
const (
	Loading Phase = iota
	Deployment
	Fighting
	Ended
)

func (p Phase) String() string { return nameOf(p, "loading", "deployment", "fighting", "ended") }

// Stage tells of the battle as a whole, at first and whenever it changes.
type Stage struct {
	Phase Phase
	Host  ClientID
	// Each side's leader owns its NPC parties, and may field more.
	AttackersLeader, DefendersLeader ClientID
	// Alone means that the scene has one member, which need say only every few seconds where its agents are.
	Alone bool
}

func (m *Stage) fields(c *Codec) {
	integer(c, &m.Phase)
	integer(c, &m.Host)
	integer(c, &m.AttackersLeader)
	integer(c, &m.DefendersLeader)
	c.boolean(&m.Alone)
}

// Ready says that the sender has deployed.
type Ready struct{}

func (*Ready) fields(*Codec) {}

// Resume asks for the present state, on a new connection of a member that has entered.
type Resume struct {
	// NextWave is the first tag whose Fielded the client lacks.
	NextWave uint32
	// Known are the agents that it takes to be alive, and Dressed those whose visuals it has.
	Known, Dressed []agentmap.Index
}

func (m *Resume) fields(c *Codec) {
	integer(c, &m.NextWave)
	list(c, &m.Known, MaxAgents, integer)
	list(c, &m.Dressed, MaxAgents, integer)
}

// Resumed follows any missed Fielded, and opens the present state, which a CaughtUp ends.
type Resumed struct {
	// NextWave is the first tag that the server has not seen.
	NextWave uint32
}

func (m *Resumed) fields(c *Codec) { integer(c, &m.NextWave) }

// CaughtUp ends the present state that a viewer gets on entering or resuming, or after it fell behind.
type CaughtUp struct{ ActionsShed, HitsMerged uint32 }

func (m *CaughtUp) fields(c *Codec) {
	integer(c, &m.ActionsShed)
	integer(c, &m.HitsMerged)
}
