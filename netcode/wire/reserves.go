package wire

// Reserve is men of one Troop who are still to come. Their tags count up from FirstTag.
type Reserve struct {
	Troop    string
	Count    uint16
	FirstTag uint32
}

func (r *Reserve) fields(c *Codec) {
	text(c, &r.Troop, MaxNameBytes)
	integer(c, &r.Count)
	integer(c, &r.FirstTag)
}

// CountMen adds reserves up.
func CountMen(reserves []Reserve) (men int) {
	for _, reserve := range reserves {
		men += int(reserve.Count)
	}
	return men
}

// LordsArmy is an NPC party that an encounter's opener declares. With no Side, it is against the opener.
type LordsArmy struct {
	Lord   string
	Side   Side
	Troops []Reserve
}

func (a *LordsArmy) fields(c *Codec) {
	text(c, &a.Lord, MaxNameBytes)
	integer(c, &a.Side)
	records(c, &a.Troops, MaxReserves, (*Reserve).fields)
}

// Muster tells a party's owner to bring these men of its reserves now, in one Field that bears the Serial.
// It comes again on a new connection until it is answered.
type Muster struct {
	Party  PartyID
	Serial uint32
	Troops []Reserve
}

func (m *Muster) fields(c *Codec) {
	integer(c, &m.Party)
	integer(c, &m.Serial)
	records(c, &m.Troops, MaxAgents, (*Reserve).fields)
}
