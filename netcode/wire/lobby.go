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

// Name is String, but empty for NoSide, as in stored results.
func (s Side) Name() string {
	if s == NoSide {
		return ""
	}
	return s.String()
}

func (s Side) String() string { return nameOf(s, "neither side", "attackers", "defenders") }

// Opposite returns the other side.
func (s Side) Opposite() Side { return Attackers + Defenders - s }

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
	// Identity is an HMAC-SHA256 of the server's key under the player's secret. With none, the player is a stranger.
	Identity []byte
	// Lobby and Claim are as in an Announce.
	Lobby string
	Claim []byte
	// NextModMessage is the first reliable ModMessage that a client which comes back lacks, counting from 1.
	NextModMessage int64
	// KeyProof shows the admission key of the join string, as PasswordProof does the password.
	KeyProof []byte
	Mods     Mods
}

func (m *Hello) fields(c *Codec) {
	integer(c, &m.OldestVersion)
	integer(c, &m.Version)
	list(c, &m.Capabilities, maxCapabilities, name)
	text(c, &m.Name, MaxPlayerNameBytes)
	c.blob(&m.PasswordProof, MaxTokenBytes)
	c.blob(&m.Ticket, MaxTokenBytes)
	c.blob(&m.Session, MaxTokenBytes)
	c.boolean(&m.Restarted)
	c.blob(&m.Identity, MaxTokenBytes)
	text(c, &m.Lobby, MaxNameBytes)
	c.blob(&m.Claim, MaxTokenBytes)
	integer(c, &m.NextModMessage)
	c.blob(&m.KeyProof, MaxTokenBytes)
	c.record(func() { m.Mods.fields(c) })
}

// Welcome accepts a hello to the lobby.
type Welcome struct {
	Version      uint32
	Capabilities []string
	Client       ClientID
	Session      []byte
	// Battle is one that the player may Rejoin, or 0.
	Battle BattleID
	// Resumed means that the server still knew the player, by its session or its identity.
	Resumed bool
	Player  PlayerID
	Arrived Arrived
	// TimeoutMs is the silence after which the server takes the link for broken.
	TimeoutMs uint32
	// ResetToken is in the reset by which the server would say that it has forgotten this connection.
	ResetToken []byte
	// Encounter is one with NPC lords that the player is still in, as after a restart of the server, or 0.
	Encounter EncounterID
}

func (m *Welcome) fields(c *Codec) {
	integer(c, &m.Version)
	list(c, &m.Capabilities, maxCapabilities, name)
	integer(c, &m.Client)
	c.blob(&m.Session, MaxTokenBytes)
	integer(c, &m.Battle)
	c.boolean(&m.Resumed)
	text(c, &m.Player, MaxNameBytes)
	c.record(func() { m.Arrived.fields(c) })
	integer(c, &m.TimeoutMs)
	c.blob(&m.ResetToken, MaxTokenBytes)
	integer(c, &m.Encounter)
}

// Goodbye is the reason that the server gives when it refuses a hello or closes a connection.
type Goodbye struct {
	Reason Reason
	Detail string // for people
}

func (m *Goodbye) fields(c *Codec) {
	c.reason(&m.Reason)
	text(c, &m.Detail, MaxTextBytes)
}

// Request is the client's number for a request. The one reply to it bears the same.
type Request uint32

// Reply answers a request that yields nothing, or that is refused.
type Reply struct {
	Request Request
	Reason  Reason // empty on success
	Detail  string
	// Number is what the request made, if anything.
	Number uint32
}

func (m *Reply) fields(c *Codec) {
	integer(c, &m.Request)
	c.reason(&m.Reason)
	text(c, &m.Detail, MaxTextBytes)
	integer(c, &m.Number)
}

// ListPlayers asks for Players.
type ListPlayers struct{ Request Request }

func (m *ListPlayers) fields(c *Codec) { integer(c, &m.Request) }

// Player is somebody in a lobby.
type Player struct {
	ID   ClientID
	Name string
	// Battle is the battle or the place that the player is in, or 0. Visitors and spectators have no Side.
	Battle    BattleID
	Side      Side
	Encounter EncounterID
	PlayerID  PlayerID
	// Away means that its link is broken, and it may come back.
	Away bool
}

func (p *Player) fields(c *Codec) {
	integer(c, &p.ID)
	text(c, &p.Name, MaxPlayerNameBytes)
	integer(c, &p.Battle)
	integer(c, &p.Side)
	integer(c, &p.Encounter)
	text(c, &p.PlayerID, MaxNameBytes)
	c.boolean(&p.Away)
}

// Players lists everybody in the lobby.
type Players struct {
	Request Request
	Players []Player
}

func (m *Players) fields(c *Codec) {
	integer(c, &m.Request)
	records(c, &m.Players, MaxPlayers, (*Player).fields)
}
