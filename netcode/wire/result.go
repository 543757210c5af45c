package wire

// Result is a battle's outcome, the same for every member.
type Result struct {
	// Winner is NoSide if both sides were beaten at once.
	Winner  Side
	Reason  Reason
	Players []Score
	Parties []Casualties
	// Unsaved means that the server's disk has not taken it yet. The server keeps trying.
	Unsaved bool
	// Objects are those that could be hurt, by ID.
	Objects []ObjectHealth
}

// ObjectHealth is what an object had left when the battle ended, or when it was removed.
type ObjectHealth struct {
	ID                ObjectID
	Health, MaxHealth int32
}

// Score is what a player's own troops did to the enemy, whoever simulated them.
type Score struct {
	Member
	// Kills counts the men felled, killed or wounded.
	Kills  uint32
	Damage int64
}

// Casualties is what became of a party.
type Casualties struct {
	Party  PartyID
	Side   Side
	Player ClientID
	Name   string
	// Reserves were never fielded.
	Reserves uint32
	Troops   []TroopCount
}

// TroopCount counts a party's agents of one troop ID. Survivors include those withdrawn.
type TroopCount struct {
	Troop                              string
	Survivors, Killed, Wounded, Routed uint32
}

func (m *Result) fields(c *Codec) {
	integer(c, &m.Winner)
	c.reason(&m.Reason)
	records(c, &m.Players, MaxParties, func(s *Score, c *Codec) {
		c.record(func() { s.fields(c) })
		integer(c, &s.Kills)
		integer(c, &s.Damage)
	})
	records(c, &m.Parties, MaxParties, (*Casualties).fields)
	c.boolean(&m.Unsaved)
	records(c, &m.Objects, MaxResultObjects, func(o *ObjectHealth, c *Codec) {
		integer(c, &o.ID)
		integer(c, &o.Health)
		integer(c, &o.MaxHealth)
	})
}

func (p *Casualties) fields(c *Codec) {
	integer(c, &p.Party)
	integer(c, &p.Side)
	integer(c, &p.Player)
	text(c, &p.Name, MaxNameBytes)
	integer(c, &p.Reserves)
	records(c, &p.Troops, MaxTroops, func(t *TroopCount, c *Codec) {
		text(c, &t.Troop, MaxNameBytes)
		integer(c, &t.Survivors)
		integer(c, &t.Killed)
		integer(c, &t.Wounded)
		integer(c, &t.Routed)
	})
}
