package simulation

import "time"

// playing is a game's own battle time.
type playing struct {
	scale  float64
	played time.Duration
}

func (s *seat) frameS() float64 { return s.scale * frameSpan.Seconds() }

// keepTime has all games wish for the same scale now and then, each when it gets round to it. In a calm, time runs as usual.
func (s *seat) keepTime() {
	const spell = 4 * time.Second
	s.played += time.Duration(s.scale * float64(frameSpan))
	wish := 1.0
	if s.storming {
		wish = pick(newDice(uint64(s.now()/spell), uint64(s.scene)), 1, 1, 1, 1, 0, 0.25, 3)
	}
	if !s.watching && (!s.storming || s.dice.every(0.3)) {
		s.expect(s.battle.SetTimeScale(wish))
	}
}
