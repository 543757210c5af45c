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
}

func (m *Mount) fields(c *Codec) {
	integer(c, &m.Rider)
	integer(c, &m.Horse)
	c.boolean(&m.On)
	integer(c, &m.Tick)
	integer(c, &m.ViewLagTicks)
	integer(c, &m.Party)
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

// ObjectID is the game's own number for a gate, a ladder or a siege engine. It is not 0.
type ObjectID uint32

// Object travels in both directions. The first of an ID creates it; later ones, from
// its owner, change its party, position and state, or remove it.
type Object struct {
	ID ObjectID
	// Party's owner owns the object, or the host if it has none.
	Party    PartyID
	Position [3]int32
	State    []byte
	Removed  bool
	// RadiusM is how far from its position it can be struck or worked.
	RadiusM uint8
	// Health starts at MaxHealth, which is 0 if it cannot be hurt.
	MaxHealth, Health int32
	Weapon            Weapon
}

func (m *Object) fields(c *Codec) {
	integer(c, &m.ID)
	integer(c, &m.Party)
	c.point(&m.Position)
	c.blob(&m.State, MaxObjectStateBytes)
	c.boolean(&m.Removed)
	integer(c, &m.RadiusM)
	integer(c, &m.MaxHealth)
	integer(c, &m.Health)
	c.record(func() { m.Weapon.fields(c) })
}
