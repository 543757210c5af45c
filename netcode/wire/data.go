package wire

// BattleDataCapability in a hello asks for DataChange in place of the older Command lines.
const BattleDataCapability = "battle-data"

// Pair is a key and its value.
type Pair struct{ Key, Value string }

func (p *Pair) fields(c *Codec) {
	text(c, &p.Key, MaxKeyBytes)
	text(c, &p.Value, MaxValueBytes)
}

// DataChange travels in both directions: the host's request, and the news of it.
// It sets Pairs or, with Remove, removes Keys, and with no Keys the whole category.
type DataChange struct {
	Request  Request
	Category string
	Pairs    []Pair
	Remove   bool
	Keys     []string
}

func (m *DataChange) fields(c *Codec) {
	integer(c, &m.Request)
	text(c, &m.Category, MaxNameBytes)
	records(c, &m.Pairs, MaxDataPairs, (*Pair).fields)
	c.boolean(&m.Remove)
	list(c, &m.Keys, MaxDataPairs, func(c *Codec, key *string) { text(c, key, MaxKeyBytes) })
}

// Command is a DataChange as a line of text, in both directions.
type Command struct {
	Request Request
	Line    string
}

func (m *Command) fields(c *Codec) {
	integer(c, &m.Request)
	textWith(c, &m.Line, MaxCommandBytes, '\t')
}
