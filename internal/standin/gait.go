package standin

import (
	"math"
	"math/rand/v2"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/motion"
)

const (
	// A man reaches a new velocity and rate of turn in this time; a horse takes longer over a new pace and curve.
	ManReachesInS, HorseReachesInS = 0.2, 0.5
	// At these, the movement input is full.
	ManMPerS, HorseMPerS, HorseTurnRadPerS = 2, 14, 0.7
	// WheelRadPerS is the fastest that a horse turns.
	WheelRadPerS = 1.1
)

// Drive is, for a man, his velocity east and north, his look's rate of turn and its pitch.
// For a horse it is the speed, nothing, the rate of turn and the pitch.
type Drive [4]float64

func GroundHeightM(x, y float64) float64 {
	return 3*math.Sin(x/23) + 2*math.Cos(y/17) + 0.4*math.Sin((x+2*y)/5)
}

func Between(random *rand.Rand, low, high float64) float64 { return low + (high-low)*random.Float64() }

func BearingRad(from, to client.Vec3) float64 { return math.Atan2(to.Y-from.Y, to.X-from.X) }

// Rearward is the direction, north or south, of a side's own rear.
func Rearward(side client.Side) float64 {
	if side == client.Attackers {
		return -1
	}
	return 1
}

// Gait moves a man or a horse smoothly over rolling ground. Its Drive reaches the Target evenly over RampS.
type Gait struct {
	Drive, Target Drive
	RampS         float64
}

// Advance moves a pose on. A rider has the pose of his mount, and others nil.
func (g *Gait) Advance(pose *client.Pose, kind client.Kind, mount *client.Pose, elapsedS float64) {
	before, share := g.Drive, 1.0
	if g.RampS > elapsedS {
		share = elapsedS / g.RampS
	}
	g.RampS -= elapsedS
	var mean Drive
	for i := range g.Drive {
		g.Drive[i] += (g.Target[i] - g.Drive[i]) * share
		mean[i] = (before[i] + g.Drive[i]) / 2
	}
	pose.Yaw, pose.Pitch = motion.WrapAngle(pose.Yaw+mean[2]*elapsedS), g.Drive[3]
	if mount != nil {
		pose.Position, pose.MoveYaw, pose.Input = mount.Position, mount.MoveYaw, mount.Input
		return
	}
	sin, cos := math.Sincos(pose.Yaw)
	east, north := mean[0], mean[1]
	if kind == client.Horse {
		east, north = mean[0]*cos, mean[0]*sin
		pose.Input = [2]float64{-mean[2] / HorseTurnRadPerS, mean[0] / HorseMPerS}
	} else {
		pose.Input = [2]float64{(east*sin - north*cos) / ManMPerS, (east*cos + north*sin) / ManMPerS}
	}
	pose.MoveYaw = math.Atan2(north, east)
	at := &pose.Position
	at.X, at.Y = at.X+east*elapsedS, at.Y+north*elapsedS
	at.Z = GroundHeightM(at.X, at.Y)
}
