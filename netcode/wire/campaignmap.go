package wire

// OpenMap asks for MapOpened. From then on, the lobby's connection has a movement stream in both directions, with a party for each agent.
type OpenMap struct{ Request Request }

func (m *OpenMap) fields(c *Codec) { integer(c, &m.Request) }

// MapOpened has the map's clock, which runs at MapTickRateHz.
type MapOpened struct {
	Request Request
	// Tick began when the connection's clock at the server showed ClockMicros.
	Tick        uint32
	ClockMicros int64
}

func (m *MapOpened) fields(c *Codec) {
	integer(c, &m.Request)
	integer(c, &m.Tick)
	integer(c, &m.ClockMicros)
}

// MapFull says once that the server has no room for all of the parties that this client publishes.
type MapFull struct{}

func (*MapFull) fields(*Codec) {}
