package bot

import (
	"cmp"
	"slices"

	"github.com/battlesync/battlesync/client"
)

// camp hands out places for new agents: first the ground that is furthest from everybody, and in the end the same places again.
type camp struct {
	places []client.Vec3
	// clear counts the places left that nobody stands by.
	clear int
	taken int
}

// pitchCamp needs some ground. It prefers spots from which one can walk to somebody.
func (c *commander) pitchCamp(agents []sighted) *camp {
	var occupied []client.Vec3
	for _, a := range agents {
		occupied = append(occupied, a.seen.Position)
	}
	strides := c.ground.stridesTo(occupied)
	numbers, pitched := make([]int, len(strides)), &camp{}
	for number := range strides {
		numbers[number] = number
		if strides[number] == unreachable {
			strides[number] = -1
		} else if strides[number] > 0 {
			pitched.clear++
		}
	}
	slices.SortStableFunc(numbers, func(a, b int) int { return cmp.Compare(strides[b], strides[a]) })
	for _, number := range numbers {
		if strides[number] >= 0 || strides[numbers[0]] < 0 {
			pitched.places = append(pitched.places, c.ground.spots[number].at)
		}
	}
	return pitched
}

func (c *camp) take() client.Vec3 {
	c.taken++
	c.clear--
	return c.places[(c.taken-1)%len(c.places)]
}
