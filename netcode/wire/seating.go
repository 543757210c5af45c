package wire

// Challenge asks another player to fight. The reply, a Ticket, waits for that player's Answer.
type Challenge struct {
	Request  Request
	Opponent ClientID
	Location string
}

func (m *Challenge) fields(c *Codec) {
	integer(c, &m.Request)
	integer(c, &m.Opponent)
	text(c, &m.Location, MaxNameBytes)
}

// Challenged tells a player of a challenge.
type Challenged struct {
	By       ClientID
	Name     string
	Location string
}

func (m *Challenged) fields(c *Codec) {
	integer(c, &m.By)
	text(c, &m.Name, MaxPlayerNameBytes)
	text(c, &m.Location, MaxNameBytes)
}

// ChallengeEnded tells a player that a challenge can no longer be answered.
type ChallengeEnded struct{ By ClientID }

func (m *ChallengeEnded) fields(c *Codec) { integer(c, &m.By) }

// Answer accepts a challenge, for a Ticket, or declines it.
type Answer struct {
	Request    Request
	Challenger ClientID
	Accept     bool
}

func (m *Answer) fields(c *Codec) {
	integer(c, &m.Request)
	integer(c, &m.Challenger)
	c.boolean(&m.Accept)
}

// Join asks for a Ticket to a side of a battle.
type Join struct {
	Request Request
	Battle  BattleID
	Side    Side
}

func (m *Join) fields(c *Codec) {
	integer(c, &m.Request)
	integer(c, &m.Battle)
	integer(c, &m.Side)
}

// Spectate asks for a Ticket to watch a battle, or a place that has visitors.
type Spectate struct {
	Request Request
	Battle  BattleID
}

func (m *Spectate) fields(c *Codec) {
	integer(c, &m.Request)
	integer(c, &m.Battle)
}

// Summoned tells a player that it has been given a seat in a battle, which it takes with a Rejoin.
type Summoned struct {
	Battle   BattleID
	Side     Side
	Location string
}

func (m *Summoned) fields(c *Codec) {
	integer(c, &m.Battle)
	integer(c, &m.Side)
	text(c, &m.Location, MaxNameBytes)
}

// Moved tells a player that its scene has been given to another battle node. A link to any other Server is to be dropped, as if it had broken.
type Moved struct {
	Battle BattleID
	// Server is as in a Ticket.
	Server string
}

func (m *Moved) fields(c *Codec) {
	integer(c, &m.Battle)
	text(c, &m.Server, MaxTextBytes)
}

// Leave gives up the sender's seat in a Battle, or its Outcome.
// With no Battle it undoes an Earlier request, whether that is still waiting or has led to a seat.
type Leave struct {
	Request, Earlier Request
	Battle           BattleID
	// HasResult says that the battle's result has reached the game, which then gets no Receipt for it.
	HasResult bool
}

func (m *Leave) fields(c *Codec) {
	integer(c, &m.Request)
	integer(c, &m.Earlier)
	integer(c, &m.Battle)
	c.boolean(&m.HasResult)
}

// Rejoin asks for a new Ticket to the sender's battle or, if that has ended, its Outcome.
type Rejoin struct {
	Request Request
	Battle  BattleID
}

func (m *Rejoin) fields(c *Codec) {
	integer(c, &m.Request)
	integer(c, &m.Battle)
}

// Outcome is the result of a battle that ended while a player was away. The ticket has no token.
type Outcome struct {
	Ticket Ticket
	Result Result
}

func (m *Outcome) fields(c *Codec) {
	c.record(func() { m.Ticket.fields(c) })
	c.record(func() { m.Result.fields(c) })
}

// Ticket admits a player to a scene.
type Ticket struct {
	Request Request
	Battle  BattleID
	Scene   string
	Side    Side
	// Token goes into the hello of the scene's connection.
	Token    []byte
	Location string
	// Place is empty for a battle.
	Place     string
	Spectator bool
	// Server is the join string of the scene's server, or empty for the one that sent the ticket.
	Server string
	// Key is that of the battle's result.
	Key string
}

func (m *Ticket) fields(c *Codec) {
	integer(c, &m.Request)
	integer(c, &m.Battle)
	text(c, &m.Scene, MaxNameBytes)
	integer(c, &m.Side)
	c.blob(&m.Token, MaxTokenBytes)
	text(c, &m.Location, MaxNameBytes)
	text(c, &m.Place, MaxNameBytes)
	c.boolean(&m.Spectator)
	text(c, &m.Server, MaxTextBytes)
	text(c, &m.Key, MaxNameBytes)
}
