package wire

// EncounterID names an encounter. A server never reuses one, and never gives out 0.
type EncounterID uint32

// Participant is a player on a side.
type Participant struct {
	ID   ClientID
	Side Side
}

func (p *Participant) fields(c *Codec) {
	integer(c, &p.ID)
	integer(c, &p.Side)
}

// Meeting is where a player has met NPC parties, and which.
type Meeting struct {
	Location, Terrain string
	// Side is the player's. The Lords are on the other.
	Side  Side
	Lords []string
}

func (m *Meeting) fields(c *Codec) {
	text(c, &m.Location, MaxNameBytes)
	text(c, &m.Terrain, MaxNameBytes)
	integer(c, &m.Side)
	list(c, &m.Lords, MaxLords, name)
}

// OpenEncounter asks for an Encounter with NPC parties.
type OpenEncounter struct {
	Request Request
	Meeting
	// Armies are fielded when the battle's deployment begins. Their lords are engaged, like those of the Meeting.
	Armies []LordsArmy
	// BattleSize is the men that reserves may fill the field up to, or 0 for the most.
	BattleSize uint16
}

func (m *OpenEncounter) fields(c *Codec) {
	integer(c, &m.Request)
	c.record(func() { m.Meeting.fields(c) })
	records(c, &m.Armies, MaxLords, (*LordsArmy).fields)
	integer(c, &m.BattleSize)
}

// EncounterInfo is a meeting with NPC lords or, with no Lords, a dialog between two players.
type EncounterInfo struct {
	ID EncounterID
	Meeting
	// Players starts with the opener.
	Players []Participant
	// Battle is set once it has started.
	Battle BattleID
}

func (e *EncounterInfo) fields(c *Codec) {
	integer(c, &e.ID)
	c.record(func() { e.Meeting.fields(c) })
	records(c, &e.Players, MaxFoci, (*Participant).fields)
	integer(c, &e.Battle)
}

// Encounter answers OpenEncounter, and tells those in it whenever somebody comes or goes.
type Encounter struct {
	Request Request
	Info    EncounterInfo
}

func (m *Encounter) fields(c *Codec) {
	integer(c, &m.Request)
	c.record(func() { m.Info.fields(c) })
}

// JoinEncounter asks for a Ticket, which waits until the opener starts. With no Encounter, the Lords find it.
type JoinEncounter struct {
	Request   Request
	Encounter EncounterID
	Side      Side
	Lords     []string
}

func (m *JoinEncounter) fields(c *Codec) {
	integer(c, &m.Request)
	integer(c, &m.Encounter)
	integer(c, &m.Side)
	list(c, &m.Lords, MaxLords, name)
}

// StartBattle asks for a Ticket to the battle of the sender's encounter, which it must have opened unless it is a dialog.
type StartBattle struct{ Request Request }

func (m *StartBattle) fields(c *Codec) { integer(c, &m.Request) }

// EndEncounter cancels the sender's encounter or dialog, or takes it out of one that it waits in.
type EndEncounter struct{ Request Request }

func (m *EndEncounter) fields(c *Codec) { integer(c, &m.Request) }

// EncounterEnded tells a player that its encounter or dialog is over. With a Battle, the player has a seat there.
type EncounterEnded struct {
	ID     EncounterID
	Reason Reason
	Battle BattleID
}

func (m *EncounterEnded) fields(c *Codec) {
	integer(c, &m.ID)
	c.reason(&m.Reason)
	integer(c, &m.Battle)
}

// Approach opens a Dialog with another player.
type Approach struct {
	Request           Request
	Player            ClientID
	Location, Terrain string
}

func (m *Approach) fields(c *Codec) {
	integer(c, &m.Request)
	integer(c, &m.Player)
	text(c, &m.Location, MaxNameBytes)
	text(c, &m.Terrain, MaxNameBytes)
}

// The options of a Dialog.
const (
	OptionTrade  = "trade"
	OptionBattle = "battle"
)

// Dialog tells each of two players who have met about the other.
type Dialog struct {
	Request   Request
	ID        EncounterID
	With      ClientID
	Name      string
	Character []byte
	Location  string
	Options   []string
}

func (m *Dialog) fields(c *Codec) {
	integer(c, &m.Request)
	integer(c, &m.ID)
	integer(c, &m.With)
	text(c, &m.Name, MaxPlayerNameBytes)
	c.blob(&m.Character, MaxCharacterBytes)
	text(c, &m.Location, MaxNameBytes)
	list(c, &m.Options, maxCapabilities, name)
}

// Offer puts new Terms on the table of the sender's dialog.
type Offer struct {
	Request   Request
	Give, Get []byte
}

func (m *Offer) fields(c *Codec) {
	integer(c, &m.Request)
	c.blob(&m.Give, MaxGoodsBytes)
	c.blob(&m.Get, MaxGoodsBytes)
}

// OfferID names one set of terms. A server never reuses one.
type OfferID uint32

// Terms are what is on the table, as the receiver sees it. They come with each offer and each acceptance.
type Terms struct {
	Request                   Request
	Offer                     OfferID
	By                        ClientID
	Give, Get                 []byte
	YouAccepted, TheyAccepted bool
}

func (m *Terms) fields(c *Codec) {
	integer(c, &m.Request)
	integer(c, &m.Offer)
	integer(c, &m.By)
	c.blob(&m.Give, MaxGoodsBytes)
	c.blob(&m.Get, MaxGoodsBytes)
	c.boolean(&m.YouAccepted)
	c.boolean(&m.TheyAccepted)
}

// AcceptOffer accepts terms, if they are still on the table.
type AcceptOffer struct {
	Request Request
	Offer   OfferID
}

func (m *AcceptOffer) fields(c *Codec) {
	integer(c, &m.Request)
	integer(c, &m.Offer)
}
