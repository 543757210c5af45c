package bench

import (
	"iter"
	"math"

	"github.com/battlesync/battlesync/client"
)

const (
	crowdCellM = 2
	// The grid wraps, so it serves a field of any size.
	crowdColumns, crowdRows = 128, 64
)

// crowd finds who stands near a point, by everybody's true positions as of the last frame.
type crowd struct {
	// first and next chain the positions in bodies of each cell's agents. Both count from 1.
	first     [crowdColumns * crowdRows]int32
	bodies    []neighbour
	men       [client.Defenders + 1][]*soldier
	updatedAt float64
}

type neighbour struct {
	x, y    float64
	soldier *soldier
	side    client.Side
	next    int32
}

func crowdCell(column, row int) int { return column&(crowdColumns-1) + row&(crowdRows-1)*crowdColumns }

func crowdLine(metres float64) int { return int(math.Floor(metres / crowdCellM)) }

// update does its work once for all the bots' frames of one round.
func (c *crowd) update(f *fight) {
	if len(c.bodies) > 0 && f.nowS-c.updatedAt < 0.9*warfareFrameInterval.Seconds() {
		return
	}
	clear(c.first[:])
	c.updatedAt, c.bodies = f.nowS, c.bodies[:0]
	for side := range c.men {
		c.men[side] = c.men[side][:0]
	}
	for _, s := range f.soldiers {
		if s.gone || s.tool {
			continue
		}
		at := s.Pose.Position
		first := &c.first[crowdCell(crowdLine(at.X), crowdLine(at.Y))]
		c.bodies = append(c.bodies, neighbour{at.X, at.Y, s, s.party.side, *first})
		*first = int32(len(c.bodies))
		if s.Kind == client.Foot && s.mount == nil {
			c.men[s.party.side] = append(c.men[s.party.side], s)
		}
	}
}

// within yields those within a distance of a point, each with the square of its own.
func (c *crowd) within(at client.Vec3, radiusM float64) iter.Seq2[*neighbour, float64] {
	return func(yield func(*neighbour, float64) bool) {
		for row := crowdLine(at.Y - radiusM); row <= crowdLine(at.Y+radiusM); row++ {
			for column := crowdLine(at.X - radiusM); column <= crowdLine(at.X+radiusM); column++ {
				for position := c.first[crowdCell(column, row)]; position != 0; position = c.bodies[position-1].next {
					n := &c.bodies[position-1]
					squared := (n.x-at.X)*(n.x-at.X) + (n.y-at.Y)*(n.y-at.Y)
					if squared <= radiusM*radiusM && !yield(n, squared) {
						return
					}
				}
			}
		}
	}
}

// nearestFoe returns the nearest enemy man within a distance, or nil.
func (c *crowd) nearestFoe(s *soldier, radiusM float64) (foe *soldier) {
	least := math.Inf(1)
	for n, squared := range c.within(s.Pose.Position, radiusM) {
		if n.side != s.party.side && squared < least && n.soldier.Kind == client.Foot {
			foe, least = n.soldier, squared
		}
	}
	return foe
}
