package bench

import "testing"

func TestALeaversMenAreGoneFromHisLeaving(t *testing.T) {
	const cutS, toldS = 10, 13
	for _, c := range []struct {
		left, removed bool
		refusedS      float64
		want          bool
	}{
		{left: true, removed: true, refusedS: 11, want: true},
		{left: true, removed: true, refusedS: 9},
		{left: true, refusedS: 11},
		{removed: true, refusedS: 11},
		{removed: true, refusedS: 14, want: true},
	} {
		player := &bot{absences: absences{left: c.left, windows: []window{{fromS: cutS, open: true}}}}
		s := &soldier{party: &party{player: player}, gone: c.removed, goneAtS: toldS}
		s.Health = manHealth
		if got := s.wasGoneBy(c.refusedS); got != c.want {
			t.Errorf("%+v: gone is %v", c, got)
		}
	}
}
