package bench

import (
	"math"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
	"github.com/battlesync/battlesync/netcode/motion"
)

// How the field battle's agents move.
const (
	longestStepS = 0.25

	slowestRunMPerS, fastestRunMPerS = 3.5, 5
	// A man squares up to a foe within sightM. He keeps a distance of his choosing, and steps round him meanwhile.
	sightM                        = 6
	closestGuardM, farthestGuardM = 1.3, 2.2
	sidestepMPerS                 = 1.5
	// An archer runs until he is bowStandM from the middle of the field, and then moves as in the reference battle.
	bowStandM = 9
	// Bodies within touchM push a man away, by up to shoveMPerS each.
	touchM, shoveMPerS = 0.9, 3
	// He makes up so much of the angle to where he wants to look each second, up to a rate.
	turnPerS, fastestTurnRadPerS = 5, 4
	// foesSampled is how many enemies a man with none in sight picks the nearest of.
	foesSampled = 12

	heroSlowMPerS, heroFastMPerS = 9, 13
	// A hero turns back heroRunUpM behind either line.
	heroRunUpM, heroDecidesEveryS = 25, 0.7
)

// press is a soldier's state in warfare.
type press struct {
	runMPerS float64
	// foe is whom he faces, and quarry whom he runs to if there is none.
	foe, quarry         *soldier
	guardM, aroundMPerS float64
	hasArrived          bool
	lastActedS          float64

	carriesHero bool
	// returning is set while a hero rides back to his own side.
	returning bool
}

// fights reports whether a man has a foe before him, or has just used his weapon.
func (s *soldier) fights(nowS float64) bool {
	const followThroughS = 0.9
	return s.press.foe != nil && s.distanceTo(s.press.foe) < weaponReachM || s.press.lastActedS > 0 && nowS-s.press.lastActedS < followThroughS
}

func (d *field) walk(s *soldier, stepS float64) {
	b, p, at := &s.body, &s.press, &s.Pose.Position
	b.decideInS -= stepS
	if b.decideInS <= 0 || p.foe != nil && p.foe.gone {
		d.chooseFoe(s)
	}
	wantEast, wantNorth, lookRad := d.intent(s)
	shoveEast, shoveNorth := d.shove(s)
	s.stride(client.Vec3{X: wantEast, Y: wantNorth}, client.Vec3{X: shoveEast, Y: shoveNorth}, lookRad, 0, stepS)
	at.Z = standin.GroundHeightM(at.X, at.Y)
}

// stride eases a man toward the velocity and the look that he wants, unless he is down. All are relative to what he stands on, which is turned by floorRad.
func (s *soldier) stride(want, shove client.Vec3, lookRad, floorRad, stepS float64) {
	b, pose, runMPerS := &s.body, s.ownPose(), s.press.runMPerS
	knocked, down := s.reel(stepS)
	if down {
		want, lookRad = client.Vec3{}, pose.Yaw
	}
	if knocked != (client.Vec3{}) {
		shove = client.ObjectPose{Yaw: floorRad}.ToLocal(knocked)
	}
	share := min(stepS/standin.ManReachesInS, 1)
	wantTurn := min(max(turnPerS*motion.WrapAngle(lookRad-pose.Yaw), -fastestTurnRadPerS), fastestTurnRadPerS)
	for i, target := range (standin.Drive{want.X, want.Y, wantTurn, b.Target[3]}) {
		b.Drive[i] += (target - b.Drive[i]) * share
	}
	at := &pose.Position
	at.X, at.Y = at.X+(b.Drive[0]+shove.X)*stepS, at.Y+(b.Drive[1]+shove.Y)*stepS
	pose.Yaw, pose.Pitch = motion.WrapAngle(pose.Yaw+b.Drive[2]*stepS), b.Drive[3]
	sin, cos := math.Sincos(pose.Yaw)
	pose.Input = [2]float64{(b.Drive[0]*sin - b.Drive[1]*cos) / runMPerS, (b.Drive[0]*cos + b.Drive[1]*sin) / runMPerS}
	pose.MoveYaw = math.Atan2(b.Drive[1], b.Drive[0])
}

// chooseFoe is a man's decision, about as often as in the reference battle.
func (d *field) chooseFoe(s *soldier) {
	p, random := &s.press, d.fight.random
	s.decide(random, d.frontM)
	p.foe, p.quarry = d.crowd.nearestFoe(s, sightM), nil
	p.guardM, p.aroundMPerS = standin.Between(random, closestGuardM, farthestGuardM), standin.Between(random, -sidestepMPerS, sidestepMPerS)
	enemies := d.crowd.men[client.Attackers+client.Defenders-s.party.side]
	if p.foe != nil || !p.hasArrived || len(enemies) == 0 {
		return
	}
	for range foesSampled {
		other := enemies[random.IntN(len(enemies))]
		if p.quarry == nil || s.distanceTo(other) < s.distanceTo(p.quarry) {
			p.quarry = other
		}
	}
}

func (s *soldier) distanceTo(other *soldier) float64 {
	return s.Pose.Position.Distance(other.Pose.Position)
}

// intent returns the velocity that a man wants, and where he wants to look.
func (d *field) intent(s *soldier) (east, north, lookRad float64) {
	p, at, rearward := &s.press, s.Pose.Position, standin.Rearward(s.party.side)
	stopM := 0.0
	if s.isArcher() {
		stopM = bowStandM
	}
	if !p.hasArrived && (at.Y*rearward <= stopM || p.foe != nil && !s.isArcher()) {
		p.hasArrived, s.body.post = true, at
	}
	switch {
	case d.routing(s.party.side):
		return 0, rearward * p.runMPerS, rearward * math.Pi / 2
	case !p.hasArrived:
		return 0, -rearward * p.runMPerS, -rearward * math.Pi / 2
	case p.foe != nil:
		lookRad = standin.BearingRad(at, p.foe.Pose.Position)
		closing := min(max(2*(s.distanceTo(p.foe)-p.guardM), -frontSpeedMPerS), p.runMPerS)
		sin, cos := math.Sincos(lookRad)
		return closing*cos - p.aroundMPerS*sin, closing*sin + p.aroundMPerS*cos, lookRad
	case p.quarry == nil:
		return 0, 0, s.Pose.Yaw
	}
	lookRad = standin.BearingRad(at, p.quarry.Pose.Position)
	if s.isArcher() {
		return s.body.Target[0], s.body.Target[1], lookRad
	}
	sin, cos := math.Sincos(lookRad)
	return p.runMPerS * cos, p.runMPerS * sin, lookRad
}

// shove returns the velocity that the bodies around a man give him.
func (d *field) shove(s *soldier) (east, north float64) {
	at := s.Pose.Position
	for n, squared := range d.crowd.within(at, touchM) {
		if n.soldier != s && squared > 0 && n.soldier.mount == nil {
			apartM := math.Sqrt(squared)
			push := shoveMPerS * (1 - apartM/touchM) / apartM
			east, north = east+(at.X-n.x)*push, north+(at.Y-n.y)*push
		}
	}
	limit := shoveMPerS / max(math.Hypot(east, north), shoveMPerS)
	return east * limit, north * limit
}

// ride has a rider look about as in the reference battle.
func (d *field) ride(s *soldier, stepS float64) {
	if s.body.decideInS <= stepS {
		s.press.foe = d.crowd.nearestFoe(s, sightM)
	}
	s.advance(d.fight.random, stepS, d.frontM)
}

// gallop has horses run as in the reference battle, but for the heroes', which go through the lines and back.
func (d *field) gallop(s *soldier, stepS float64) {
	b, p, at := &s.body, &s.press, s.Pose.Position
	if p.carriesHero && b.decideInS <= stepS {
		goalY := -standin.Rearward(s.party.side) * heroRunUpM
		if p.returning {
			goalY = -goalY
		}
		if at.Y/goalY >= 1 {
			p.returning, goalY = !p.returning, -goalY
		}
		goal := client.Vec3{X: min(max(at.X, -0.4*d.frontM), 0.4*d.frontM), Y: 2 * goalY}
		offRad := motion.WrapAngle(standin.BearingRad(at, goal) - s.Pose.Yaw)
		// Deciding here keeps advance from deciding.
		b.decideInS, b.RampS = stepS+heroDecidesEveryS, standin.HorseReachesInS
		b.Target = standin.Drive{standin.Between(d.fight.random, heroSlowMPerS, heroFastMPerS), 0, min(max(offRad, -standin.WheelRadPerS), standin.WheelRadPerS), 0}
	}
	s.advance(d.fight.random, stepS, d.frontM)
}
