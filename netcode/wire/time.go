package wire

// Time scales are in percent of the normal speed.
const (
	NormalPercent = 100
	// MaxPercent is ten times the normal speed.
	MaxPercent = 1000
)

// Pace is how a member's game stands with time. The client sends it whenever it changes, and after a Resume.
type Pace struct {
	// Percent is the time scale that the game asks for; 0 is a pause.
	Percent uint16
	// Heard is the Serial of the latest TimeScale that the game has been given.
	Heard uint32
	// Stalled means that the game has stopped ticking, though time runs.
	Stalled bool
}

func (m *Pace) fields(c *Codec) {
	integer(c, &m.Percent)
	integer(c, &m.Heard)
	c.boolean(&m.Stalled)
}

// Wish is a time scale, other than the normal one, that a player asks for.
type Wish struct {
	Player  ClientID
	Percent uint16
}

// TimeScale tells how fast battle time runs, whenever that or a wish changes. Until the first, it runs at NormalPercent.
type TimeScale struct {
	// Serial counts up from 1.
	Serial  uint32
	Percent uint16
	// Limited means a pause that the server will end at the tick Until.
	Limited bool
	Until   uint32
	Wishes  []Wish
}

func (m *TimeScale) fields(c *Codec) {
	integer(c, &m.Serial)
	integer(c, &m.Percent)
	c.boolean(&m.Limited)
	integer(c, &m.Until)
	records(c, &m.Wishes, MaxFoci, func(w *Wish, c *Codec) {
		integer(c, &w.Player)
		integer(c, &w.Percent)
	})
}
