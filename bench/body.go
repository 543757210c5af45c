package bench

import (
	"math"
	"math/rand/v2"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
	"github.com/battlesync/battlesync/netcode/motion"
)

// How the reference battle's agents move.
const (
	manDecidesEveryS, horseDecidesEveryS = 0.7, 2.0
	frontSpeedMPerS, rearSpeedMPerS      = standin.ManMPerS, 1
	slowestShare                         = 0.1
	maxLookTurnRadPerS                   = 2
	maxPitchRad                          = 0.35
	// A man who has strayed this far from his post heads roughly back.
	leashM = 1.5

	horseSlowMPerS, horseFastMPerS = 6, standin.HorseMPerS
	maxHorseTurnRadPerS            = standin.HorseTurnRadPerS
	horseRangeM                    = 45 // behind either line, and past its ends

	guardFlag, guardChance = 1, 0.05
)

// body is the state of the movement model.
type body struct {
	post      client.Vec3
	frontRank bool
	standin.Gait
	decideInS float64
	readyAtS  float64 // for its next action
}

func (s *soldier) advance(random *rand.Rand, elapsedS, frontM float64) {
	b := &s.body
	b.decideInS -= elapsedS
	if b.decideInS <= 0 {
		s.decide(random, frontM)
	}
	var mount *client.Pose
	if s.mount != nil {
		mount = &s.mount.Pose
	}
	b.Advance(&s.Pose, s.Kind, mount, elapsedS)
}

func (s *soldier) decide(random *rand.Rand, frontM float64) {
	b, at := &s.body, s.Pose.Position
	pitch := standin.Between(random, -maxPitchRad, maxPitchRad)
	if s.Kind == client.Horse {
		b.decideInS, b.RampS = horseDecidesEveryS*standin.Between(random, 0.5, 1.5), standin.HorseReachesInS
		turn := standin.Between(random, -maxHorseTurnRadPerS, maxHorseTurnRadPerS)
		if math.Abs(at.X) > frontM/2 || math.Abs(at.Y) > horseRangeM {
			turn = min(max(motion.WrapAngle(math.Atan2(-at.Y, -at.X)-s.Pose.Yaw)/b.decideInS, -maxHorseTurnRadPerS), maxHorseTurnRadPerS)
		}
		b.Target = standin.Drive{standin.Between(random, horseSlowMPerS, horseFastMPerS), 0, turn, pitch / 2}
		return
	}
	b.decideInS, b.RampS = manDecidesEveryS*standin.Between(random, 0.5, 1.5), standin.ManReachesInS
	speed, heading := standin.Between(random, slowestShare, 1)*rearSpeedMPerS, standin.Between(random, -math.Pi, math.Pi)
	if b.frontRank {
		speed *= frontSpeedMPerS / rearSpeedMPerS
	}
	if east, north := b.post.X-at.X, b.post.Y-at.Y; math.Hypot(east, north) > leashM {
		heading = math.Atan2(north, east) + heading/3
	}
	sin, cos := math.Sincos(heading)
	b.Target = standin.Drive{speed * cos, speed * sin, standin.Between(random, -maxLookTurnRadPerS, maxLookTurnRadPerS), pitch}
	if random.Float64() < guardChance {
		s.Pose.Flags ^= guardFlag
	}
}
