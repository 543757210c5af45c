package wire

import "github.com/battlesync/battlesync/agentmap"

// DropID names loot in a lobby, or a drop in a scene. It is not 0.
type DropID uint32

// Loot is something on the campaign map that the first to claim gets. It announces itself.
type Loot struct {
	ID   DropID
	By   ClientID
	Item string
	Data []byte
}

func (m *Loot) fields(c *Codec) {
	integer(c, &m.ID)
	integer(c, &m.By)
	text(c, &m.Item, MaxNameBytes)
	c.blob(&m.Data, MaxDropBytes)
}

// DropLoot announces loot to the lobby. The Reply has its ID.
type DropLoot struct {
	Request Request
	Item    string
	Data    []byte
}

func (m *DropLoot) fields(c *Codec) {
	integer(c, &m.Request)
	text(c, &m.Item, MaxNameBytes)
	c.blob(&m.Data, MaxDropBytes)
}

// ClaimLoot wins a Receipt for loot, unless another claim came first.
type ClaimLoot struct {
	Request Request
	ID      DropID
}

func (m *ClaimLoot) fields(c *Codec) {
	integer(c, &m.Request)
	integer(c, &m.ID)
}

// LootTaken tells the others who won it, or with By 0 that it has perished.
type LootTaken struct {
	ID DropID
	By ClientID
}

func (m *LootTaken) fields(c *Codec) {
	integer(c, &m.ID)
	integer(c, &m.By)
}

// Receipt is a concluded trade, Loot that was won, or the Result of a battle whose end the player missed. It comes again with each connection until it is Seen.
type Receipt struct {
	// Serial is the same for both sides of a trade, and for nothing else.
	Serial    int64
	Lobby     string
	With      PlayerID
	Gave, Got []byte
	Loot      *Loot
	Result    *Result
}

func (m *Receipt) fields(c *Codec) {
	integer(c, &m.Serial)
	text(c, &m.Lobby, MaxNameBytes)
	text(c, &m.With, MaxNameBytes)
	c.blob(&m.Gave, MaxGoodsBytes)
	c.blob(&m.Got, MaxGoodsBytes)
	optional(c, &m.Loot, (*Loot).fields)
	optional(c, &m.Result, (*Result).fields)
}

// Seen says that a Receipt has reached the game. It has no reply.
type Seen struct{ Serial int64 }

func (m *Seen) fields(c *Codec) { integer(c, &m.Serial) }

// Award travels in both directions: one player honours another before the lobby. The server fills in From.
type Award struct {
	Request    Request
	From, To   ClientID
	Name, Note string
}

func (m *Award) fields(c *Codec) {
	integer(c, &m.Request)
	integer(c, &m.From)
	integer(c, &m.To)
	text(c, &m.Name, MaxNameBytes)
	text(c, &m.Note, MaxTextBytes)
}

// Drop travels in both directions: something lies on the ground of a scene. The server fills in ID and By.
type Drop struct {
	ID DropID
	By ClientID
	// Tag is the sender's own number for it, which a Refusal bears as its Claim.
	Tag uint32
	// Position is on a deck if the agent was. The server tells of the drop again when that deck is removed.
	Position [3]int32
	// Slot is one more than the slot of Agent that it leaves, or 0. The server then fills in the Weapon.
	Slot   uint8
	Agent  agentmap.Index
	Weapon Weapon
	Item   string
	Data   []byte
}

func (m *Drop) fields(c *Codec) {
	integer(c, &m.ID)
	integer(c, &m.By)
	integer(c, &m.Tag)
	c.point(&m.Position)
	integer(c, &m.Slot)
	integer(c, &m.Agent)
	c.record(func() { m.Weapon.fields(c) })
	text(c, &m.Item, MaxNameBytes)
	c.blob(&m.Data, MaxDropBytes)
}

// PickUp travels in both directions: a claim to a Drop, and the news of the one that won.
// The server fills in By, which is 0 for a drop that has made room for newer ones.
type PickUp struct {
	ID    DropID
	By    ClientID
	Agent agentmap.Index
	// Slot is where a weapon goes, in place of what was there.
	Slot uint8
	Tick uint32
}

func (m *PickUp) fields(c *Codec) {
	integer(c, &m.ID)
	integer(c, &m.By)
	integer(c, &m.Agent)
	integer(c, &m.Slot)
	integer(c, &m.Tick)
}
