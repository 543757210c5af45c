package trace

import (
	"fmt"
	"math"
	"testing"
)

func near(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 }

func TestAt(t *testing.T) {
	agent := Agent{Points: []Point{{1, 0, 0, 0, 3}, {3, 4, -8, 2, -3}, {4, 4, -8, 2, -1}}}
	const arc = 2*math.Pi - 6 // from 3 to -3, through π
	for timeS, want := range map[float64]Point{
		0:   agent.Points[0],
		1:   agent.Points[0],
		1.5: {1.5, 1, -2, 0.5, 3 + arc/4},
		2.5: {2.5, 3, -6, 1.5, -3 - arc/4},
		3:   agent.Points[1],
		3.5: {3.5, 4, -8, 2, -2},
		9:   agent.Points[2],
	} {
		got := agent.At(timeS)
		if near(got.Yaw, want.Yaw) {
			got.Yaw = want.Yaw
		}
		if got != want {
			t.Errorf("At(%v) = %+v, want %+v", timeS, got, want)
		}
	}
}

func TestYawFollowsTravel(t *testing.T) {
	const north, west = math.Pi / 2, math.Pi
	tests := []struct {
		name string
		path []string
		want []float32
	}{
		{"turn", []string{"0,0", "0,1", "-1,1"}, []float32{north, north, west}},
		{"noise after a walk", []string{"0,0", "0,1", "0.05,1", "-0.05,0.95"}, []float32{north, north, north, north}},
		{"small steps add up", []string{"0,0", "0,0.1", "0,0.2", "0,0.3"}, []float32{north, north, north, north}},
		{"never moves", []string{"0,0", "0,0.05"}, []float32{0, 0}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			text := minimalHeader
			for i, position := range test.path {
				text += fmt.Sprintf("%d,a,%s\n", i, position)
			}
			points := mustRead(t, text).Agents[0].Points
			for i, want := range test.want {
				if !near(points[i].Yaw, want) {
					t.Errorf("point %d has yaw %v, want %v", i, points[i].Yaw, want)
				}
			}
		})
	}
}

func BenchmarkAt(b *testing.B) {
	const rateHz, durationS = 30, 3600
	agent := Agent{Points: make([]Point, rateHz*durationS)}
	for i := range agent.Points {
		agent.Points[i].TimeS = float64(i) / rateHz
	}
	for i := 0; b.Loop(); i++ {
		agent.At(float64(i*997%durationS) + 0.01)
	}
}
