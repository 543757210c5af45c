package wire

import "github.com/battlesync/battlesync/agentmap"

// Audience says who gets a ModMessage.
type Audience uint8

// The audiences. All leaves out the sender, and a lobby's host is its owner.
const (
	ToAll Audience = iota
	ToHost
	ToPlayer
)

func (a Audience) String() string { return nameOf(a, "all", "host", "player") }

// ModMessage travels in both directions, in a lobby or a scene. The server fills in From.
type ModMessage struct {
	Channel string
	Payload []byte
	From    ClientID
	To      Audience
	Player  ClientID
	// Agents are converted to each receiver's indices.
	Agents     []agentmap.Index
	Unreliable bool
	// Tag is the sender's name for it, which only an Undelivered bears.
	Tag uint32
}

func (m *ModMessage) fields(c *Codec) {
	text(c, &m.Channel, MaxNameBytes)
	c.blob(&m.Payload, MaxPayloadBytes)
	integer(c, &m.From)
	integer(c, &m.To)
	integer(c, &m.Player)
	list(c, &m.Agents, MaxMessageAgents, integer)
	c.boolean(&m.Unreliable)
	integer(c, &m.Tag)
}

// SizeBytes is the most that the message takes on the wire, whoever gets it.
func (m *ModMessage) SizeBytes() int {
	const fixedBytes, agentBytes = 24, 5
	return fixedBytes + len(m.Channel) + len(m.Payload) + agentBytes*len(m.Agents)
}

// Undelivered tells the sender of a ModMessage that a Player, or with 0 everybody, did not get it.
type Undelivered struct {
	Channel string
	Player  ClientID
	Reason  Reason
	Tag     uint32
}

// Undelivered returns the word that a player, or with 0 everybody, does not get it.
func (m *ModMessage) Undelivered(to ClientID, why Reason) *Undelivered {
	return &Undelivered{Channel: m.Channel, Player: to, Reason: why, Tag: m.Tag}
}

func (m *Undelivered) fields(c *Codec) {
	text(c, &m.Channel, MaxNameBytes)
	integer(c, &m.Player)
	c.reason(&m.Reason)
	integer(c, &m.Tag)
}
