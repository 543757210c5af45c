// Package trace loads recorded movement from CSV.
//
// The header names the columns t (seconds), agent, x and y (metres), and
// optionally z, yaw (radians), player and kind (foot or horse). Columns and
// rows may come in any order, and other columns are ignored.
package trace

import "sort"

// Trace is a whole recording.
type Trace struct {
	// Agents are ordered by first time, then by first row in the file.
	Agents []Agent
	// StartS is the file's earliest t. Every Point's time is relative to it.
	StartS float64
	// DurationS is the time of the latest Point.
	DurationS float64
	// Players are the distinct values of the player column: in numeric order
	// if all are numbers, else in order of first appearance. It is empty
	// without the column.
	Players []string
}

// Agent is one recorded body.
type Agent struct {
	Name string
	// Player is a position in Trace.Players, or -1.
	Player int
	Horse  bool
	// Points are strictly ascending in time. There is at least one.
	Points []Point
}

// Point is a position in metres and a yaw in radians, from -π to π. If the
// file has no yaw column, Yaw is the direction of travel.
type Point struct {
	TimeS        float64
	X, Y, Z, Yaw float32
}

// At interpolates linearly, and yaw by the shortest arc. Outside the agent's
// life it returns the first or last Point, with that Point's own time.
// It is safe for concurrent use.
func (a *Agent) At(timeS float64) Point {
	points := a.Points
	next := sort.Search(len(points), func(i int) bool { return points[i].TimeS > timeS })
	if next == 0 {
		return points[0]
	}
	if next == len(points) {
		return points[next-1]
	}
	from, to := points[next-1], points[next]
	fraction := (timeS - from.TimeS) / (to.TimeS - from.TimeS)
	return Point{
		TimeS: timeS,
		X:     lerp(from.X, to.X, fraction),
		Y:     lerp(from.Y, to.Y, fraction),
		Z:     lerp(from.Z, to.Z, fraction),
		Yaw:   lerpYaw(from.Yaw, to.Yaw, fraction),
	}
}

func lerp(from, to float32, fraction float64) float32 {
	return float32(float64(from) + (float64(to)-float64(from))*fraction)
}
