package client

import (
	"math"
	"testing"
)

func TestTheViewDelayForgetsASlowSpellAndIgnoresAStraggler(t *testing.T) {
	var d viewDelay
	for frame := range 2 * recentFrames {
		if frame < recentFrames || frame%30 == 0 {
			d.observe(9, 1)
		} else {
			d.observe(0.25, 1)
		}
	}
	if want := 0.25 + 1 + 0.8; math.Abs(d.neededTicks-want) > 1e-9 {
		t.Errorf("it needs %v ticks, want %v", d.neededTicks, want)
	}
}
