package pacing

import (
	"math"
	"testing"
	"time"
)

func TestTheUplinkIsSharedFairly(t *testing.T) {
	for _, rateHz := range []int{10, 30, 60} {
		expectFairShares(t, rateHz)
	}
}

func expectFairShares(t *testing.T, rateHz int) {
	const totalKbps = 2000
	tick := time.Second / time.Duration(rateHz)
	now, total := time.Unix(1000, 0), NewUplink(totalKbps)
	pacers := make([]Pacer, 5)
	for i := range pacers {
		pacers[i] = NewPacer(now, total)
		pacers[i].SetTick(tick)
	}
	// Each step has what each connection wants, and what it should get. The last ones are always served last.
	for _, step := range [][2][5]float64{
		{{1500, 1500, 1500, 1500, 1500}, {394, 394, 394, 394, 394}},
		{{1500, 1500, 1500, 100, 0}, {623, 623, 623, 100, 0}},
		{{1500, 0, 0, 0, 200}, {1500, 0, 0, 0, 200}},
		{{1500, 300, 1500, 1500, 1500}, {417, 300, 417, 417, 417}},
	} {
		var gotKbps [5]float64
		for ticks := -2 * rateHz; ticks < 3*rateHz; ticks++ {
			now = now.Add(tick)
			for i := range pacers {
				want := payloadOf(step[0][i] * bytesPerKilobit * tick.Seconds())
				pacers[i].Refill(now, 0)
				if _, allowed, _ := pacers[i].Share(0, want, 0); min(allowed, want) > 0 {
					wireBytes := min(allowed, want)
					for payloadOf(float64(wireBytes)) < min(allowed, want) {
						wireBytes++
					}
					pacers[i].Spend(wireBytes, 0, 0)
					if ticks >= 0 {
						gotKbps[i] += float64(wireBytes) / bytesPerKilobit / 3
					}
				}
			}
		}
		sum := 0.0
		for i, got := range gotKbps {
			sum += got
			if math.Abs(got-step[1][i]) > 0.06*step[1][i] {
				t.Errorf("at %d Hz, wanting %v, they get %.0f", rateHz, step[0], gotKbps)
				break
			}
		}
		if sum > totalKbps {
			t.Errorf("together they get %.0f", sum)
		}
	}
}
