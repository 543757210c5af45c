package wire

// PlayerID names a player on one server across sessions. It follows from a secret that the client keeps.
type PlayerID string

// Privacy says who may find a lobby and come in.
type Privacy uint8

// The privacies.
const (
	// Public lobbies are listed to their guild, invite code and all.
	Public Privacy = iota
	// Private ones are not listed. The invite code still admits anybody.
	Private
	// Closed ones admit only players who hold a claim to them.
	Closed
)

func (p Privacy) String() string { return nameOf(p, "public", "private", "closed") }

// LobbySettings are what a lobby's owner may change.
type LobbySettings struct {
	Description string
	Privacy     Privacy
	Guild       string
}

func (s *LobbySettings) fields(c *Codec) {
	text(c, &s.Description, MaxTextBytes)
	integer(c, &s.Privacy)
	text(c, &s.Guild, MaxNameBytes)
}

// Lobby tells of one co-op campaign, whenever its settings or its owner change.
type Lobby struct {
	Code string
	LobbySettings
	Owner ClientID
	// OwnerSinceMs is the timestamp of the owner's claim, in Unix time.
	OwnerSinceMs int64
	// OwnerLeft is the owner before, if the present one took over because that one left.
	OwnerLeft ClientID
}

func (m *Lobby) fields(c *Codec) {
	text(c, &m.Code, MaxNameBytes)
	c.record(func() { m.LobbySettings.fields(c) })
	integer(c, &m.Owner)
	integer(c, &m.OwnerSinceMs)
	integer(c, &m.OwnerLeft)
}

// Announce moves the sender to the lobby of an invite code, for an Arrived.
type Announce struct {
	Request Request
	Code    string
	// Claim is that of an earlier Arrived there, if any.
	Claim []byte
}

func (m *Announce) fields(c *Codec) {
	integer(c, &m.Request)
	text(c, &m.Code, MaxNameBytes)
	c.blob(&m.Claim, MaxTokenBytes)
}

// Arrived is a lobby as the player finds it.
type Arrived struct {
	Request Request
	Lobby   Lobby
	Claim   []byte
	Loot    []Loot
	// ModMessages counts the reliable ModMessages that the player has been sent.
	ModMessages int64
}

func (m *Arrived) fields(c *Codec) {
	integer(c, &m.Request)
	c.record(func() { m.Lobby.fields(c) })
	c.blob(&m.Claim, MaxTokenBytes)
	records(c, &m.Loot, MaxLoot, (*Loot).fields)
	integer(c, &m.ModMessages)
}

// Configure changes the settings of the sender's lobby.
type Configure struct {
	Request Request
	LobbySettings
}

func (m *Configure) fields(c *Codec) {
	integer(c, &m.Request)
	c.record(func() { m.LobbySettings.fields(c) })
}

// ReportStatus stores a line about how the campaign stands.
type ReportStatus struct {
	Request Request
	Text    string
}

func (m *ReportStatus) fields(c *Codec) {
	integer(c, &m.Request)
	text(c, &m.Text, MaxValueBytes)
}

// ListReports asks for Reports.
type ListReports struct{ Request Request }

func (m *ListReports) fields(c *Codec) { integer(c, &m.Request) }

// Report is a stored status.
type Report struct {
	// AtMs is Unix time.
	AtMs       int64
	By         PlayerID
	Name, Text string
}

// Reports lists a lobby's latest, oldest first.
type Reports struct {
	Request Request
	Reports []Report
}

func (m *Reports) fields(c *Codec) {
	integer(c, &m.Request)
	records(c, &m.Reports, MaxReports, func(r *Report, c *Codec) {
		integer(c, &r.AtMs)
		text(c, &r.By, MaxNameBytes)
		text(c, &r.Name, MaxPlayerNameBytes)
		text(c, &r.Text, MaxValueBytes)
	})
}

// JoinGuild makes the sender a member of a guild, founding it if need be, or with Leave, no longer one.
type JoinGuild struct {
	Request   Request
	Name, Key string
	Leave     bool
}

func (m *JoinGuild) fields(c *Codec) {
	integer(c, &m.Request)
	text(c, &m.Name, MaxNameBytes)
	text(c, &m.Key, MaxNameBytes)
	c.boolean(&m.Leave)
}

// SetCharacter stores what other players get of the sender when they meet.
type SetCharacter struct {
	Request Request
	Data    []byte
}

func (m *SetCharacter) fields(c *Codec) {
	integer(c, &m.Request)
	c.blob(&m.Data, MaxCharacterBytes)
}

// SetBlock blocks a player, or lifts the block.
type SetBlock struct {
	Request Request
	Player  PlayerID
	Blocked bool
}

func (m *SetBlock) fields(c *Codec) {
	integer(c, &m.Request)
	text(c, &m.Player, MaxNameBytes)
	c.boolean(&m.Blocked)
}

// GetProfile asks for the sender's Profile.
type GetProfile struct{ Request Request }

func (m *GetProfile) fields(c *Codec) { integer(c, &m.Request) }

// Profile is what the server keeps of a player.
type Profile struct {
	Request   Request
	Character []byte
	Blocked   []PlayerID
	Guilds    []string
}

func (m *Profile) fields(c *Codec) {
	integer(c, &m.Request)
	c.blob(&m.Character, MaxCharacterBytes)
	list(c, &m.Blocked, MaxBlocked, name)
	list(c, &m.Guilds, MaxGuilds, name)
}
