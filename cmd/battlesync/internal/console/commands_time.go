package console

import (
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/record"
	"github.com/battlesync/battlesync/netcode/wire"
)

func timeCommands() []command {
	return []command{
		{"time-scale [SCALE]", "Asks for battle time to run at a speed, from 0 for a pause to 10. The wish stands until your next, and time_scale_changed " +
			"tells what comes of it. Your troops and objects keep to the scene's speed. Without SCALE, it shows that speed.", needsScene(timeScale)},
		{"stall TIME", "Has your game hang for a time such as 10s, with its link up. After 3 s the others are told, and your lords pass on. " +
			"The scene's events come afterwards.", needsScene(stall)},
	}
}

func timeScale(c *call, s *scene) (record.Fields, error) {
	if len(c.arguments) == 0 {
		return record.TimeScale(s.TimeScale()), nil
	}
	scale := c.number("SCALE", c.argument(0), 0, wire.MaxPercent/wire.NormalPercent)
	return c.then(func() error { return s.SetTimeScale(scale) })
}

func stall(c *call, s *scene) (record.Fields, error) {
	span := c.duration(c.argument(0))
	return c.then(func() error {
		s.betweenFrames(func() { s.stalled = true })
		defer s.betweenFrames(func() { s.stalled = false })
		return pause(c.life, span)
	})
}
