package wire

import "github.com/battlesync/battlesync/agentmap"

// Mount travels in both directions: a rider gets on or off a horse.
type Mount struct {
	Rider, Horse agentmap.Index
	On           bool
	Tick         uint32
	// ViewLagTicks is as for a Hit.
	ViewLagTicks uint8
	// Party is the horse's from now on. The server fills it in.
	Party PartyID
	// Thrown means that a blow took the rider off, whatever his owner has asked for. A client may say so just after its claim of that blow.
	Thrown bool
	// Loan is the horse's from now on, like its Party.
	Loan Loan
}

func (m *Mount) fields(c *Codec) {
	integer(c, &m.Rider)
	integer(c, &m.Horse)
	c.boolean(&m.On)
	integer(c, &m.Tick)
	integer(c, &m.ViewLagTicks)
	integer(c, &m.Party)
	c.boolean(&m.Thrown)
	c.record(func() { m.Loan.fields(c) })
}

// Equip travels in both directions: an agent has another weapon in a slot, or none. A shield that is the same item keeps its health.
type Equip struct {
	Agent  agentmap.Index
	Slot   uint8
	Weapon Weapon
}

func (m *Equip) fields(c *Codec) {
	integer(c, &m.Agent)
	integer(c, &m.Slot)
	c.record(func() { m.Weapon.fields(c) })
}

// Spot is where an agent is put.
type Spot struct {
	Agent agentmap.Index
	At    Placement
}

// Relocate asks to put the sender's agents elsewhere. Until the Relocated comes, it sends no samples of them.
type Relocate struct {
	Tick  uint32
	Spots []Spot
}

func (m *Relocate) fields(c *Codec) {
	integer(c, &m.Tick)
	records(c, &m.Spots, MaxAgents, func(s *Spot, c *Codec) {
		integer(c, &s.Agent)
		c.placement(&s.At)
	})
}

// Grant is an agent that has been put where its owner asked. Its samples must bear the Epoch from now on.
type Grant struct {
	Agent agentmap.Index
	Epoch uint8
}

// Relocated answers a Relocate. An agent that is no longer the sender's is in neither list.
type Relocated struct {
	Granted []Grant
	Refused []Correction
}

func (m *Relocated) fields(c *Codec) {
	records(c, &m.Granted, MaxAgents, func(g *Grant, c *Codec) {
		integer(c, &g.Agent)
		integer(c, &g.Epoch)
	})
	records(c, &m.Refused, MaxAgents, (*Correction).fields)
}

// Stance is what an agent holds, and how it is animated. Changes of it travel in the stance stream.
type Stance struct {
	// Each hand has one more than the slot that it wields, or 0.
	MainHand, OffHand uint8
	Channels          [2]Channel
}

// Channel is one of the engine's two animation channels.
type Channel struct {
	Animation int32
	// Progress runs from 0 to 65,535.
	Progress uint16
	Flags    uint64
}

func (s *Stance) fields(c *Codec) {
	integer(c, &s.MainHand)
	integer(c, &s.OffHand)
	for i := range s.Channels {
		channel := &s.Channels[i]
		flags := int64(channel.Flags)
		integer(c, &channel.Animation)
		integer(c, &channel.Progress)
		integer(c, &flags)
		if c.decoding {
			channel.Flags = uint64(flags)
		}
	}
}
