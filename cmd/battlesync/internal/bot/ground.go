package bot

import (
	"iter"
	"math"

	"github.com/battlesync/battlesync/client"
)

const (
	// Spots are at least spacingM apart. One may walk straight between two that are within strideM, unless that is steeper than 45 degrees.
	spacingM, strideM = 0.7, 2.0
	// kerbM is a rise that is never too steep.
	kerbM    = 0.3
	maxSpots = 100_000

	unreachable = math.MaxInt32
)

// ground stands in for a navmesh: the positions that a real game's agents have occupied.
type ground struct {
	spots []spot
	cells map[[2]int][]int
}

type spot struct {
	at         client.Vec3
	neighbours []int
}

func cellOf(at client.Vec3) [2]int {
	return [2]int{int(math.Floor(at.X / strideM)), int(math.Floor(at.Y / strideM))}
}

func levelDistanceM(a, b client.Vec3) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) }

// around yields the spots within strideM.
func (g *ground) around(at client.Vec3) iter.Seq[int] {
	return func(yield func(int) bool) {
		centre := cellOf(at)
		for i := range 9 {
			for _, number := range g.cells[[2]int{centre[0] + i%3 - 1, centre[1] + i/3 - 1}] {
				if g.spots[number].at.Distance(at) <= strideM && !yield(number) {
					return
				}
			}
		}
	}
}

// add returns the spot at or just beside a position. It fails if there is none, and no room for more.
func (g *ground) add(at client.Vec3) (number int, found bool) {
	var neighbours []int
	for near := range g.around(at) {
		other := g.spots[near].at
		if other.Distance(at) < spacingM {
			return near, true
		}
		if math.Abs(other.Z-at.Z) <= max(levelDistanceM(other, at), kerbM) {
			neighbours = append(neighbours, near)
		}
	}
	if number = len(g.spots); number >= maxSpots {
		return 0, false
	}
	for _, near := range neighbours {
		g.spots[near].neighbours = append(g.spots[near].neighbours, number)
	}
	if g.cells == nil {
		g.cells = map[[2]int][]int{}
	}
	g.spots, g.cells[cellOf(at)] = append(g.spots, spot{at, neighbours}), append(g.cells[cellOf(at)], number)
	return number, true
}

// stridesTo returns, for each spot, how many strides it is from the nearest that is beside one of the goals.
func (g *ground) stridesTo(goals []client.Vec3) []int32 {
	strides := make([]int32, len(g.spots))
	for i := range strides {
		strides[i] = unreachable
	}
	var queue []int
	reach := func(number int, after int32) {
		if strides[number] == unreachable {
			strides[number], queue = after, append(queue, number)
		}
	}
	for _, goal := range goals {
		for number := range g.around(goal) {
			reach(number, 0)
		}
	}
	for i := 0; i < len(queue); i++ {
		for _, next := range g.spots[queue[i]].neighbours {
			reach(next, strides[queue[i]]+1)
		}
	}
	return strides
}
