package bench

import (
	"math"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
)

const (
	bodyParts, damageTypes = 9, 3
	// The chances of each effect. A blow with a horse's weight behind it, or a blast, has heavyFactor times as much.
	knockBackShare, knockDownShare, unhorseShare, heavyFactor = 0.06, 0.02, 0.02, 8

	downS                      = 1.5
	knockBackS, knockBackMPerS = 0.3, 3
)

// reeling is what blows have done to a man in his owner's game.
type reeling struct {
	downForS, knockedForS float64
	knockedRad            float64
}

// withEffect gives a hit that went one way its effect. Heroes keep their saddles.
func (w *warfare) withEffect(hit client.Hit, victim *soldier, way client.Vec3) client.Hit {
	random := w.fight.random
	hit.Effect = client.Effect{Direction: way, BodyPart: uint8(1 + random.IntN(bodyParts)), DamageType: uint8(1 + random.IntN(damageTypes))}
	draw := random.Float64()
	if hit.Kind == client.Passive || hit.Kind == client.Charge || hit.Kind == client.Area {
		draw /= heavyFactor
	}
	switch {
	case hit.Blocked || hit.Kind == client.Surroundings:
	case victim.mount != nil:
		hit.Effect.Unhorse = draw < unhorseShare && !victim.Hero
	case draw < knockDownShare:
		hit.Effect.KnockDown = true
	case draw < knockDownShare+knockBackShare || hit.Kind == client.Unarmed:
		hit.Effect.KnockBack = true
	}
	victim.mayBeThrown = victim.mayBeThrown || hit.Effect.Unhorse
	return hit
}

// obey applies a hit's effect to one of the bot's own men.
func (b *bot) obey(s *soldier, effect client.Effect) {
	if effect.KnockBack {
		s.knockedForS, s.knockedRad = knockBackS, math.Atan2(effect.Direction.Y, effect.Direction.X)
	}
	if effect.KnockDown {
		s.downForS, s.body.readyAtS = downS, b.battleS()+downS
		b.fight.tally.deeds[knockDown]++
	}
}

// unhorse takes one of the bot's own riders off his horse. He keeps its speed for a moment.
func (b *bot) unhorse(s *soldier) {
	horse := s.mount
	if horse == nil {
		return
	}
	sin, cos := math.Sincos(horse.Pose.Yaw)
	s.mount, s.body.Drive = nil, standin.Drive{horse.body.Drive[0] * cos, horse.body.Drive[0] * sin}
	s.downForS, s.body.readyAtS = downS, b.battleS()+downS
	b.fight.tally.deeds[unhorsing]++
}

// reel returns the velocity with which a man is being knocked back, in the scene, and whether he is down.
func (r *reeling) reel(stepS float64) (knocked client.Vec3, down bool) {
	if r.knockedForS > 0 {
		sin, cos := math.Sincos(r.knockedRad)
		knocked = client.Vec3{X: knockBackMPerS * cos, Y: knockBackMPerS * sin}
	}
	down = r.downForS > 0
	r.knockedForS, r.downForS = r.knockedForS-stepS, r.downForS-stepS
	return knocked, down
}
