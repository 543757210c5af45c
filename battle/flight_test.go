package battle

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/motion"
)

// fly follows a missile in small steps, and calls visit with its position after each.
func fly(origin, velocity motion.Vec3, dragPerM, gravityMPerS2 float64, visit func(at motion.Vec3, afterS float64)) {
	const stepS = 0.004
	at := origin
	for afterS := stepS; afterS < 15 && at.Z > origin.Z-60; afterS += stepS {
		kept := 1 - dragPerM*velocity.Distance(motion.Vec3{})*stepS
		velocity = motion.Vec3{X: velocity.X * kept, Y: velocity.Y * kept, Z: velocity.Z*kept - gravityMPerS2*stepS}
		at = motion.Vec3{X: at.X + velocity.X*stepS, Y: at.Y + velocity.Y*stepS, Z: at.Z + velocity.Z*stepS}
		visit(at, afterS)
	}
}

func TestEveryRealFlightIsWithinTheMarginAndNothingBesideIt(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		way := motion.ObjectPose{Yaw: rapid.Float64Range(-math.Pi, math.Pi).Draw(t, "yaw"), Pitch: rapid.Float64Range(-math.Pi/2, math.Pi/2).Draw(t, "pitch")}
		f := flight{origin: motion.Vec3{X: 500, Y: -70, Z: 12}, velocity: way.ToWorld(motion.Vec3{X: rapid.Float64Range(2, 200).Draw(t, "speed")})}
		steps := 0
		fly(f.origin, f.velocity, rapid.Float64Range(0, 0.012).Draw(t, "drag"), rapid.Float64Range(0, 12).Draw(t, "gravity"), func(at motion.Vec3, afterS float64) {
			steps++
			if steps%50 != 0 {
				return
			}
			limitM := courseSlackM + courseSlackShare*f.origin.Distance(at)
			feet := motion.Vec3{X: at.X, Y: at.Y, Z: at.Z - 2.5}
			if missM := f.missM(feet, limitM, afterS, DefaultRules().MissileDragPerM); missM > limitM {
				t.Fatalf("after %.1f s, a rider whose head it strikes is %.1f m off, above %.1f", afterS, missM, limitM)
			}
			beside := motion.ObjectPose{Position: at, Yaw: way.Yaw}.ToWorld(motion.Vec3{Y: limitM + 0.1})
			if missM := f.missM(beside, limitM, afterS+hitchS, DefaultRules().MissileDragPerM); missM <= limitM {
				t.Fatalf("after %.1f s, a man %.1f m to its side is only %.1f m off", afterS, limitM+0.1, missM)
			}
		})
	})
}
