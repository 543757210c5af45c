package bench

import (
	"math"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/motion"
)

// How the demo's armies move.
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
	wheelRadPerS                       = 1.1
	rideThroughS, contactM             = 3, 6
	fieldRadiusM                       = 110
)

func (p *pitched) move(b *bot, elapsedS float64) {
	f := p.fight
	if !f.fighting {
		return
	}
	elapsedS = min(elapsedS, thinkEveryS/2) // after a stall, nobody leaps
	for _, s := range b.soldiers {
		if s.mount != nil && s.mount.gone {
			s.mount = nil
		}
		// Deciding here keeps advance from deciding as in the reference battle.
		if s.body.decideInS <= elapsedS {
			s.body.decideInS = elapsedS + thinkEveryS*between(f.random, 0.7, 1.3)
			p.parts[s.Tag].foe, _ = b.nearestFoe(s, true)
			if s.Kind == client.Horse {
				p.steerHorse(b, s)
			} else {
				p.steerMan(b, s)
			}
		}
		s.advance(f.random, elapsedS, 0)
	}
}

func bearingRad(from, to client.Vec3) float64 { return math.Atan2(to.Y-from.Y, to.X-from.X) }

func (p *pitched) steerMan(b *bot, s *soldier) {
	at, foe := s.Pose.Position, p.parts[s.Tag].foe
	headingRad, speed := -b.rearward()*math.Pi/2, 0.0
	behindCentreM := at.Y * b.rearward()
	switch {
	case b.side == p.beaten:
		headingRad, speed = -headingRad+between(p.fight.random, -0.6, 0.6), runMPerS
	case foe == nil:
	case s.isArcher() && at.Distance(foe.pose.Position) < shyM:
		headingRad, speed = bearingRad(foe.pose.Position, at), marchMPerS
	case s.isArcher() && behindCentreM <= bowStandY:
		headingRad = bearingRad(at, foe.pose.Position)
	case s.isArcher():
		speed = marchMPerS / 2
	case at.Distance(foe.pose.Position) > engageM && behindCentreM > engageM && p.sinceS() < lineY/marchMPerS:
		speed = marchMPerS
	default:
		headingRad = bearingRad(at, foe.pose.Position)
		speed = min(max(at.Distance(foe.pose.Position)-armsLengthM, 0), marchMPerS)
	}
	sin, cos := math.Sincos(headingRad)
	east, north := speed*cos, speed*sin
	for _, friend := range b.soldiers {
		awayX, awayY := at.X-friend.Pose.Position.X, at.Y-friend.Pose.Position.Y
		if apartM := math.Hypot(awayX, awayY); apartM > 0 && apartM < elbowRoomM {
			push := marchMPerS * (1 - apartM/elbowRoomM) / apartM
			east, north = east+awayX*push, north+awayY*push
		}
	}
	slowing := min(runMPerS/math.Hypot(east, north), 1)
	turn := motion.WrapAngle(headingRad-s.Pose.Yaw) / s.body.decideInS / 2
	s.body.target, s.body.rampS = drive{east * slowing, north * slowing, turn, 0}, manReachesInS
}

func (p *pitched) steerHorse(b *bot, s *soldier) {
	own, at, nowS := &p.parts[s.Tag], s.Pose.Position, p.fight.nowS
	headingRad, speed := s.Pose.Yaw, float64(gallopMPerS)
	switch {
	case b.side == p.beaten:
		headingRad = b.rearward() * math.Pi / 2
	case p.isLoose(s):
		headingRad, speed = bearingRad(client.Vec3{}, at), wheelMPerS
	case p.sinceS() < rideAfterS, own.foe == nil:
		speed = 0
	case p.sinceS() < chargeAfterS:
		speed = trotMPerS
	case nowS < own.wheelAtS:
	default:
		// Horse that chased horse would only circle, so it goes for men on foot.
		if prey, distanceM := b.nearestFoe(s, false); distanceM < contactM {
			own.wheelAtS = nowS + rideThroughS
		} else if prey != nil {
			headingRad = bearingRad(at, prey.pose.Position)
		} else {
			headingRad = bearingRad(at, own.foe.pose.Position)
		}
	}
	offRad := motion.WrapAngle(headingRad - s.Pose.Yaw)
	if math.Abs(offRad) > math.Pi/4 {
		speed = min(speed, wheelMPerS)
	}
	s.body.target, s.body.rampS = drive{speed, 0, min(max(1.5*offRad, -wheelRadPerS), wheelRadPerS), 0}, horseReachesInS
}
