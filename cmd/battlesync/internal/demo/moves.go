package demo

import (
	"math"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
	"github.com/battlesync/battlesync/netcode/motion"
)

// How the armies move.
const (
	thinkEveryS = 0.4

	marchMPerS, runMPerS = 2.2, 4
	// A footman leaves the line for a foe within engageM, and stops at armsLengthM. Friends keep elbowRoomM apart.
	engageM, armsLengthM, elbowRoomM = 7, 1.6, 1.4
	// An archer follows the line to bowStandY, and gives way to a foe within shyM.
	bowStandY, shyM = 30, 9

	// The horse waits, rides up its wing while the lines close, and then turns in to charge.
	rideAfterS, chargeAfterS           = 4, 14
	trotMPerS, wheelMPerS, gallopMPerS = 5, 7, 12
	rideThroughS, contactM             = 3, 6
	fieldRadiusM                       = 110
)

func (b *bot) move(elapsedS float64) {
	for _, s := range b.own {
		if s.mount != nil && s.mount.gone {
			s.mount = nil
		}
		s.decideInS -= elapsedS
		if s.decideInS <= 0 {
			s.decideInS = thinkEveryS * standin.Between(b.random, 0.7, 1.3)
			s.foe, _ = b.nearestFoe(s, true)
			if s.Kind == client.Horse {
				b.steerHorse(s)
			} else {
				b.steerMan(s)
			}
		}
		var mount *client.Pose
		if s.mount != nil {
			mount = &s.mount.Pose
		}
		s.Advance(&s.Pose, s.Kind, mount, elapsedS)
		b.fail(b.game.Move(s.index, s.Pose))
	}
}

func (b *bot) steerMan(s *soldier) {
	at, foe := s.Pose.Position, s.foe
	headingRad, speed := -standin.Rearward(b.side)*math.Pi/2, 0.0
	behindCentreM := at.Y * standin.Rearward(b.side)
	switch {
	case b.side == b.beaten:
		headingRad, speed = -headingRad+standin.Between(b.random, -0.6, 0.6), runMPerS
	case foe == nil:
	case s.isArcher() && at.Distance(foe.at) < shyM:
		headingRad, speed = standin.BearingRad(foe.at, at), marchMPerS
	case s.isArcher() && behindCentreM <= bowStandY:
		headingRad = standin.BearingRad(at, foe.at)
	case s.isArcher():
		speed = marchMPerS / 2
	case at.Distance(foe.at) > engageM && behindCentreM > engageM && b.sinceS() < lineY/marchMPerS:
		speed = marchMPerS
	default:
		headingRad = standin.BearingRad(at, foe.at)
		speed = min(max(at.Distance(foe.at)-armsLengthM, 0), marchMPerS)
	}
	sin, cos := math.Sincos(headingRad)
	east, north := speed*cos, speed*sin
	for _, friend := range b.own {
		awayX, awayY := at.X-friend.Pose.Position.X, at.Y-friend.Pose.Position.Y
		if apartM := math.Hypot(awayX, awayY); apartM > 0 && apartM < elbowRoomM {
			push := marchMPerS * (1 - apartM/elbowRoomM) / apartM
			east, north = east+awayX*push, north+awayY*push
		}
	}
	slowing := min(runMPerS/math.Hypot(east, north), 1)
	turn := motion.WrapAngle(headingRad-s.Pose.Yaw) / s.decideInS / 2
	s.Target, s.RampS = standin.Drive{east * slowing, north * slowing, turn, 0}, standin.ManReachesInS
}

func (b *bot) steerHorse(s *soldier) {
	at, nowS := s.Pose.Position, b.nowS
	headingRad, speed := s.Pose.Yaw, float64(gallopMPerS)
	switch {
	case b.side == b.beaten:
		headingRad = standin.Rearward(b.side) * math.Pi / 2
	case s.isLoose():
		headingRad, speed = standin.BearingRad(client.Vec3{}, at), wheelMPerS
	case b.sinceS() < rideAfterS, s.foe == nil:
		speed = 0
	case b.sinceS() < chargeAfterS:
		speed = trotMPerS
	case nowS < s.wheelAtS:
	default:
		// Horse that chased horse would only circle, so it goes for men on foot.
		if prey, distanceM := b.nearestFoe(s, false); distanceM < contactM {
			s.wheelAtS = nowS + rideThroughS
		} else if prey != nil {
			headingRad = standin.BearingRad(at, prey.at)
		} else {
			headingRad = standin.BearingRad(at, s.foe.at)
		}
	}
	offRad := motion.WrapAngle(headingRad - s.Pose.Yaw)
	if math.Abs(offRad) > math.Pi/4 {
		speed = min(speed, wheelMPerS)
	}
	s.Target, s.RampS = standin.Drive{speed, 0, min(max(1.5*offRad, -standin.WheelRadPerS), standin.WheelRadPerS), 0}, standin.HorseReachesInS
}
