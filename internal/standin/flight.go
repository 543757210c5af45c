package standin

import (
	"math"

	"github.com/battlesync/battlesync/client"
)

const gravityMPerS2 = 9.81

// Flight is a missile in the air. Gravity pulls it down, and it loses DragPerM of its speed in each metre.
type Flight struct {
	Position, Velocity client.Vec3
	DragPerM           float64
}

func (f *Flight) Advance(elapsedS float64) {
	before := f.Velocity
	kept := 1 / (1 + f.DragPerM*before.Distance(client.Vec3{})*elapsedS)
	f.Velocity = client.Vec3{X: before.X * kept, Y: before.Y * kept, Z: before.Z*kept - gravityMPerS2*elapsedS}
	f.Position = Moved(f.Position, before.Toward(f.Velocity, 0.5), elapsedS)
}

// Moved returns where a velocity takes a point in a time.
func Moved(from, velocity client.Vec3, elapsedS float64) client.Vec3 {
	return client.Vec3{X: from.X + velocity.X*elapsedS, Y: from.Y + velocity.Y*elapsedS, Z: from.Z + velocity.Z*elapsedS}
}

// Way returns the vector from one point to another.
func Way(from, to client.Vec3) client.Vec3 { return Moved(to, from, -1) }

// Aim returns the flatter of the flights that meet a moving target. It falls short of one that is out of range.
func Aim(origin, target, targetVelocity client.Vec3, speedMPerS, dragPerM float64) Flight {
	const trials, stepS, longestS = 4, 0.05, 8
	levelM := func(to client.Vec3) float64 { return math.Hypot(to.X-origin.X, to.Y-origin.Y) }
	toward := func(mark client.Vec3) Flight {
		return Flight{origin, Moved(client.Vec3{}, Way(origin, mark), speedMPerS/max(origin.Distance(mark), 1e-6)), dragPerM}
	}
	mark := target
	for range trials {
		trial, flownS, rangeM := toward(mark), 0.0, levelM(mark)
		before := trial.Position
		for ; levelM(trial.Position) <= rangeM && flownS < longestS; flownS += stepS {
			before = trial.Position
			trial.Advance(stepS)
		}
		share := min((rangeM-levelM(before))/max(levelM(trial.Position)-levelM(before), 1e-6), 1)
		droppedM := mark.Z - before.Toward(trial.Position, share).Z
		mark = Moved(target, targetVelocity, flownS-(1-share)*stepS)
		mark.Z += min(droppedM, rangeM)
	}
	return toward(mark)
}
