package wire

import "github.com/battlesync/battlesync/agentmap"

// Loan says who simulates an agent in place of its party's owner.
type Loan struct {
	// Keeper is 0 while the party's owner has it.
	Keeper ClientID
	// Serial is another one each time that the agent is lent, as a party's Tenure is.
	Serial uint32
}

func (l *Loan) fields(c *Codec) {
	integer(c, &l.Keeper)
	integer(c, &l.Serial)
}

// Lend has another member simulate agents or, with no To, gives them back to their party's owner. With no Agents, it
// means all of a Party and its later waves. A player's own troops are first Proposed, and the Reply waits for the Consent.
type Lend struct {
	Request Request
	To      ClientID
	Party   PartyID
	Agents  []agentmap.Index
	// Evenly spreads an NPC Party over the players' games.
	Evenly bool
}

func (m *Lend) fields(c *Codec) {
	integer(c, &m.Request)
	integer(c, &m.To)
	integer(c, &m.Party)
	list(c, &m.Agents, MaxAgents, integer)
	c.boolean(&m.Evenly)
}

// Proposed asks a member to take an ally's agents on. It is void after a break, and once it has come again as Ended.
type Proposed struct {
	Serial uint32
	From   ClientID
	Agents []agentmap.Index
	Ended  bool
}

func (m *Proposed) fields(c *Codec) {
	integer(c, &m.Serial)
	integer(c, &m.From)
	list(c, &m.Agents, MaxAgents, integer)
	c.boolean(&m.Ended)
}

// Consent answers what was Proposed.
type Consent struct {
	Serial uint32
	Accept bool
}

func (m *Consent) fields(c *Codec) {
	integer(c, &m.Serial)
	c.boolean(&m.Accept)
}

// Lent says that agents have another Loan.
type Lent struct {
	Loan   Loan
	Agents []agentmap.Index
}

func (m *Lent) fields(c *Codec) {
	c.record(func() { m.Loan.fields(c) })
	list(c, &m.Agents, MaxAgents, integer)
}

// CannotSpawn says that the sender's game was unable to create agents.
type CannotSpawn struct{ Agents []agentmap.Index }

func (m *CannotSpawn) fields(c *Codec) { list(c, &m.Agents, MaxAgents, integer) }

// Unspawned tells the sender of a CannotSpawn, and the owner, what has become of the agents of one Troop.
type Unspawned struct {
	By    ClientID
	Troop string
	// Of the Count, so many were Withdrawn.
	Count, Withdrawn uint32
}

func (m *Unspawned) fields(c *Codec) {
	integer(c, &m.By)
	text(c, &m.Troop, MaxNameBytes)
	integer(c, &m.Count)
	integer(c, &m.Withdrawn)
}
