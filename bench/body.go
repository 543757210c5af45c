package bench

import (
	"math"
	"math/rand/v2"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/motion"
)

// How the reference battle's agents move.
const (
	manDecidesEveryS, horseDecidesEveryS = 0.7, 2.0
	// A man reaches a new velocity and rate of turn in this time; a horse takes longer over a new pace and curve.
	manReachesInS, horseReachesInS  = 0.2, 0.5
	frontSpeedMPerS, rearSpeedMPerS = 2, 1
	slowestShare                    = 0.1
	maxLookTurnRadPerS              = 2
	maxPitchRad                     = 0.35
	// A man who has strayed this far from his post heads roughly back.
	leashM = 1.5

	horseSlowMPerS, horseFastMPerS = 6, 14
	maxHorseTurnRadPerS            = 0.7
	horseRangeM                    = 45 // behind either line, and past its ends

	guardFlag, guardChance = 1, 0.05
)

// body is the state of the movement model.
type body struct {
	post      client.Vec3
	frontRank bool
	// The drive is what it aims for, reached evenly over rampS.
	drive, target drive
	rampS         float64
	decideInS     float64
	readyAtS      float64 // for its next action
}

// drive is, for a man, his velocity east and north, his look's rate of turn and its pitch.
// For a horse it is the speed, nothing, the rate of turn and the pitch.
type drive [4]float64

func groundHeightM(x, y float64) float64 {
	return 3*math.Sin(x/23) + 2*math.Cos(y/17) + 0.4*math.Sin((x+2*y)/5)
}

func between(random *rand.Rand, low, high float64) float64 { return low + (high-low)*random.Float64() }

func (s *soldier) advance(random *rand.Rand, elapsedS, frontM float64) {
	b, pose := &s.body, &s.Pose
	if b.decideInS -= elapsedS; b.decideInS <= 0 {
		s.decide(random, frontM)
	}
	before, share := b.drive, 1.0
	if b.rampS > elapsedS {
		share = elapsedS / b.rampS
	}
	b.rampS -= elapsedS
	var mean drive
	for i := range b.drive {
		b.drive[i] += (b.target[i] - b.drive[i]) * share
		mean[i] = (before[i] + b.drive[i]) / 2
	}
	pose.Yaw, pose.Pitch = motion.WrapAngle(pose.Yaw+mean[2]*elapsedS), b.drive[3]
	if horse := s.mount; horse != nil {
		pose.Position, pose.MoveYaw, pose.Input = horse.Pose.Position, horse.Pose.MoveYaw, horse.Pose.Input
		return
	}
	sin, cos := math.Sincos(pose.Yaw)
	east, north := mean[0], mean[1]
	if s.Kind == client.Horse {
		east, north = mean[0]*cos, mean[0]*sin
		pose.Input = [2]float64{-mean[2] / maxHorseTurnRadPerS, mean[0] / horseFastMPerS}
	} else {
		pose.Input = [2]float64{(east*sin - north*cos) / frontSpeedMPerS, (east*cos + north*sin) / frontSpeedMPerS}
	}
	pose.MoveYaw = math.Atan2(north, east)
	at := &pose.Position
	at.X, at.Y = at.X+east*elapsedS, at.Y+north*elapsedS
	at.Z = groundHeightM(at.X, at.Y)
}

func (s *soldier) decide(random *rand.Rand, frontM float64) {
	b, at := &s.body, s.Pose.Position
	pitch := between(random, -maxPitchRad, maxPitchRad)
	if s.Kind == client.Horse {
		b.decideInS, b.rampS = horseDecidesEveryS*between(random, 0.5, 1.5), horseReachesInS
		turn := between(random, -maxHorseTurnRadPerS, maxHorseTurnRadPerS)
		if math.Abs(at.X) > frontM/2 || math.Abs(at.Y) > horseRangeM {
			turn = min(max(motion.WrapAngle(math.Atan2(-at.Y, -at.X)-s.Pose.Yaw)/b.decideInS, -maxHorseTurnRadPerS), maxHorseTurnRadPerS)
		}
		b.target = drive{between(random, horseSlowMPerS, horseFastMPerS), 0, turn, pitch / 2}
		return
	}
	b.decideInS, b.rampS = manDecidesEveryS*between(random, 0.5, 1.5), manReachesInS
	speed, heading := between(random, slowestShare, 1)*rearSpeedMPerS, between(random, -math.Pi, math.Pi)
	if b.frontRank {
		speed *= frontSpeedMPerS / rearSpeedMPerS
	}
	if east, north := b.post.X-at.X, b.post.Y-at.Y; math.Hypot(east, north) > leashM {
		heading = math.Atan2(north, east) + heading/3
	}
	sin, cos := math.Sincos(heading)
	b.target = drive{speed * cos, speed * sin, between(random, -maxLookTurnRadPerS, maxLookTurnRadPerS), pitch}
	if random.Float64() < guardChance {
		s.Pose.Flags ^= guardFlag
	}
}
