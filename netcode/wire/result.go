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
	// Key names it for good.
	Key string
	// Agents are in the order of their coming. Of a battle that has had more than MaxResultAgents, the later ones are only counted in their Parties.
	Agents []AgentResult
}

// AgentResult is what became of one agent, and what it did to the enemy.
type AgentResult struct {
	// Party is the one that it came with.
	Party             PartyID
	Troop             string
	Tag               uint32
	Kind              Kind
	Hero              bool
	Fate              Fate
	Health, MaxHealth int32
	// FelledBy is one more than a position in the result's Agents, or 0.
	FelledBy uint32
	Weapons  []WeaponScore
}

// WeaponScore is what an agent did with one weapon, in one way. Item is 0 for none.
type WeaponScore struct {
	Item   uint32
	Kind   HitKind
	Kills  uint32
	Damage int64
}

// Score adds up all of its weapons'.
func (a *AgentResult) Score() (kills uint32, damage int64) {
	for _, weapon := range a.Weapons {
		kills, damage = kills+weapon.Kills, damage+weapon.Damage
	}
	return kills, damage
}

func (a *AgentResult) fields(c *Codec) {
	integer(c, &a.Party)
	text(c, &a.Troop, MaxNameBytes)
	integer(c, &a.Tag)
	integer(c, &a.Kind)
	c.boolean(&a.Hero)
	integer(c, &a.Fate)
	integer(c, &a.Health)
	integer(c, &a.MaxHealth)
	integer(c, &a.FelledBy)
	records(c, &a.Weapons, MaxWeaponScores, func(w *WeaponScore, c *Codec) {
		integer(c, &w.Item)
		integer(c, &w.Kind)
		integer(c, &w.Kills)
		integer(c, &w.Damage)
	})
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
	// PlayerID outlasts the session that the member's ID belongs to.
	PlayerID PlayerID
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
		text(c, &s.PlayerID, MaxNameBytes)
	})
	records(c, &m.Parties, MaxParties, (*Casualties).fields)
	c.boolean(&m.Unsaved)
	records(c, &m.Objects, MaxResultObjects, func(o *ObjectHealth, c *Codec) {
		integer(c, &o.ID)
		integer(c, &o.Health)
		integer(c, &o.MaxHealth)
	})
	text(c, &m.Key, MaxNameBytes)
	records(c, &m.Agents, MaxResultAgents, (*AgentResult).fields)
}

func (p *Casualties) fields(c *Codec) {
	integer(c, &p.Party)
	integer(c, &p.Side)
	integer(c, &p.Player)
	text(c, &p.Name, MaxPlayerNameBytes)
	integer(c, &p.Reserves)
	records(c, &p.Troops, MaxTroops, func(t *TroopCount, c *Codec) {
		text(c, &t.Troop, MaxNameBytes)
		integer(c, &t.Survivors)
		integer(c, &t.Killed)
		integer(c, &t.Wounded)
		integer(c, &t.Routed)
	})
}

// GetResult asks for the result of a battle that the sender has fought in.
type GetResult struct {
	Request Request
	Key     string
}

func (m *GetResult) fields(c *Codec) {
	integer(c, &m.Request)
	text(c, &m.Key, MaxNameBytes)
}

// Recalled answers it, on the bulk stream.
type Recalled struct {
	Request Request
	Result  Result
}

func (m *Recalled) fields(c *Codec) {
	integer(c, &m.Request)
	c.record(func() { m.Result.fields(c) })
}
