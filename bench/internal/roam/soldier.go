package roam

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/motion"
)

const (
	fullHealth = 100
	walkMPerS  = 3
)

// wander is a smooth path about a point, along which the place at any time is known exactly.
type wander struct {
	radiusM           float64
	radPerS, phaseRad [2]float64
}

// newWander keeps within the radius and the speed along each axis.
func newWander(random *rand.Rand, radiusM, mPerS float64) wander {
	w := wander{radiusM: radiusM}
	for axis := range w.radPerS {
		w.radPerS[axis], w.phaseRad[axis] = (1+random.Float64())/2*mPerS/radiusM, random.Float64()*2*math.Pi
	}
	return w
}

func (w wander) at(atS float64) (x, y float64) {
	return w.radiusM * math.Sin(w.radPerS[0]*atS+w.phaseRad[0]), w.radiusM * math.Sin(w.radPerS[1]*atS+w.phaseRad[1])
}

// party is a player's soldiers, or a lord's. The first is its hero.
type party struct {
	troop    string
	side     client.Side
	owner    *seat
	id       client.PartyID // 0 for a player's own
	soldiers []*soldier
}

// soldier is the truth about one agent. Its tag is its position in the scene's list.
type soldier struct {
	tag   uint32
	party *party
	// From bornAt it walks from its gate to its post, and sways as it goes.
	bornAt     time.Time
	gate, post client.Vec3
	sway       wander
	// health follows from the hits that the bots claimed and had accepted.
	health  int
	routed  bool
	readyAt time.Time
}

func (s *soldier) isHero() bool { return s == s.party.soldiers[0] }
func (s *soldier) stands() bool { return s.health > 0 && !s.routed }

func (s *soldier) walkS() float64 { return s.gate.Distance(s.post) / walkMPerS }

func (s *soldier) poseAt(at time.Time) client.Pose {
	ageS, position := at.Sub(s.bornAt).Seconds(), s.post
	if ageS < s.walkS() {
		position = s.gate.Toward(s.post, ageS/s.walkS())
	}
	x, y := s.sway.at(ageS)
	position.X, position.Y = position.X+x, position.Y+y
	return client.Pose{Position: position, Yaw: motion.WrapAngle(float64(s.tag) + x + y)}
}

func (s *soldier) recruit() client.Recruit {
	return client.Recruit{
		Kind: client.Foot, Troop: s.party.troop, Tag: s.tag, Health: s.health, Hero: s.isHero(),
		Weapons: []client.Weapon{{Item: 1 + s.tag, MaxDamage: fullHealth}}, Pose: s.poseAt(s.bornAt),
	}
}
