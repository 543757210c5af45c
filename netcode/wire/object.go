package wire

import "github.com/battlesync/battlesync/agentmap"

// ObjectID is the game's own number for a gate, a ladder, a siege engine or a ship. It is not 0.
type ObjectID uint32

// Object travels in both directions. The first of an ID creates it; later ones, from
// its owner, change its party, pose and state, or remove it.
type Object struct {
	ID ObjectID
	// Party's owner owns the object while nobody works it, or the host if it has none.
	Party    PartyID
	Position [3]int32
	State    []byte
	Removed  bool
	// RadiusM is how far from its position it can be struck, worked or stood on.
	RadiusM uint8
	// MaxHealth is 0 if it cannot be hurt. In a new object, a Health of 0 is full, and one below 0 is none.
	MaxHealth, Health int32
	Weapon            Weapon
	// Rotation is its yaw, pitch and roll, in the steps of the movement stream.
	Rotation [3]int32
	// Carries lets agents stand on it, and puts it under a speed limit.
	Carries bool
	// Tick is that of the Position and the Rotation. Streamed leaves those to the movement stream, where the receiver has that.
	Tick     uint32
	Streamed bool
	// Number names it in the movement stream. The server fills in this and the rest.
	Number uint16
	// Owner simulates it now, and Tenure counts the changes of owner. Worked means that the Owner has claimed it.
	Owner  ClientID
	Tenure uint32
	Worked bool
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
	c.point(&m.Rotation)
	c.boolean(&m.Carries)
	integer(c, &m.Tick)
	c.boolean(&m.Streamed)
	integer(c, &m.Number)
	integer(c, &m.Owner)
	integer(c, &m.Tenure)
	c.boolean(&m.Worked)
}

// Work claims an object for the sender, whose Agent stands by it, or with Stop gives it up. A claim that wins is answered by the Object.
type Work struct {
	Object ObjectID
	Agent  agentmap.Index
	Tick   uint32
	// ViewLagTicks is as for a Hit.
	ViewLagTicks uint8
	Stop         bool
}

func (m *Work) fields(c *Codec) {
	integer(c, &m.Object)
	integer(c, &m.Agent)
	integer(c, &m.Tick)
	integer(c, &m.ViewLagTicks)
	c.boolean(&m.Stop)
}
