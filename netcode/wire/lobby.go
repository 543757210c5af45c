package wire

// ClientID names a connected player. A server never reuses one, and never gives out 0.
type ClientID uint32

// BattleID names a battle. A server never reuses one, and never gives out 0.
type BattleID uint32

// Side is one of a battle's two sides.
type Side uint8

// The sides. The challenger attacks.
const (
	NoSide Side = iota
	Attackers
	Defenders
)

func (s Side) String() string { return nameOf(s, "neither side", "attackers", "defenders") }

func nameOf[T ~uint8](value T, names ...string) string {
	if int(value) < len(names) {
		return names[value]
	}
	return "unknown"
}

// Hello is a client's first message. With a ticket it opens a scene's connection, and otherwise the lobby's.
type Hello struct {
	OldestVersion, Version uint32
	Capabilities           []string
	Name                   string
	PasswordProof          []byte
	Ticket                 []byte
	// Session is the token of an earlier Welcome. Restarted says that the game that had it is gone.
	Session   []byte
	Restarted bool
}

func capability(c *Codec, name *string) { text(c, name, MaxNameBytes) }

func (m *Hello) fields(c *Codec) {
	integer(c, &m.OldestVersion)
	integer(c, &m.Version)
	list(c, &m.Capabilities, maxCapabilities, capability)
	text(c, &m.Name, MaxNameBytes)
	c.blob(&m.PasswordProof, maxTokenBytes)
	c.blob(&m.Ticket, maxTokenBytes)
	c.blob(&m.Session, maxTokenBytes)
	c.boolean(&m.Restarted)
}

// Welcome accepts a hello to the lobby.
type Welcome struct {
	Version      uint32
	Capabilities []string
	Client       ClientID
	// Session is the hello's if the same game is still on, and otherwise a new one.
	Session []byte
	// Battle is one that the player may Rejoin, or 0.
	Battle BattleID
}

func (m *Welcome) fields(c *Codec) {
	integer(c, &m.Version)
	list(c, &m.Capabilities, maxCapabilities, capability)
	integer(c, &m.Client)
	c.blob(&m.Session, maxTokenBytes)
	integer(c, &m.Battle)
}

// Goodbye is the reason that the server gives when it refuses a hello or closes a connection.
type Goodbye struct {
	Reason Reason
	Detail string // for people
}

func (m *Goodbye) fields(c *Codec) {
	c.reason(&m.Reason)
	text(c, &m.Detail, maxTextBytes)
}

// Request is the client's number for a request. The one reply to it bears the same.
type Request uint32

// Reply answers a request that yields nothing, or that is refused.
type Reply struct {
	Request Request
	Reason  Reason // empty on success
	Detail  string
}

func (m *Reply) fields(c *Codec) {
	integer(c, &m.Request)
	c.reason(&m.Reason)
	text(c, &m.Detail, maxTextBytes)
}

// ListPlayers asks for Players.
type ListPlayers struct{ Request Request }

func (m *ListPlayers) fields(c *Codec) { integer(c, &m.Request) }

// Player is somebody on the server.
type Player struct {
	ID   ClientID
	Name string
	// Battle is the battle that the player is in, or 0.
	Battle BattleID
	Side   Side
}

// Players lists everybody on the server.
type Players struct {
	Request Request
	Players []Player
}

func (m *Players) fields(c *Codec) {
	integer(c, &m.Request)
	records(c, &m.Players, MaxPlayers, func(p *Player, c *Codec) {
		integer(c, &p.ID)
		text(c, &p.Name, MaxNameBytes)
		integer(c, &p.Battle)
		integer(c, &p.Side)
	})
}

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
	text(c, &m.Name, MaxNameBytes)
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

// Leave gives up the sender's seat in a Battle, or says that its result has reached the game.
// With no Battle it undoes an Earlier request, whether that is an open challenge or has led to a seat.
type Leave struct {
	Request, Earlier Request
	Battle           BattleID
}

func (m *Leave) fields(c *Codec) {
	integer(c, &m.Request)
	integer(c, &m.Earlier)
	integer(c, &m.Battle)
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

// Ticket admits a player to a battle.
type Ticket struct {
	Request Request
	Battle  BattleID
	Scene   string
	Side    Side
	// Token goes into the hello of the scene's connection.
	Token []byte
}

func (m *Ticket) fields(c *Codec) {
	integer(c, &m.Request)
	integer(c, &m.Battle)
	text(c, &m.Scene, MaxNameBytes)
	integer(c, &m.Side)
	c.blob(&m.Token, maxTokenBytes)
}
