package bench

import (
	"math"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/client"
)

// honestRules are what the referee holds viewers' pictures against, whatever the server's are.
var honestRules = battle.DefaultRules()

// attempt is one try at a cheat.
type attempt struct {
	trick    string
	accepted bool
}

// suspicion is what the rules allow a soldier that has been used for cheats.
type suspicion struct {
	*attempt // the latest
	sinceS   float64
	// origin is where it stood before a cheat of movement, and headingRad the way that it then went.
	headingRad  float64
	origin      *client.Vec3
	hitsAllowed int         // in all attempts together
	hitsSeen    map[int]int // by the viewer's seat
}

func (c *cheater) suspect(s *soldier, hitsAllowed int) *suspicion {
	if s.suspicion == nil {
		s.suspicion = &suspicion{hitsSeen: map[int]int{}}
	}
	s.suspicion.attempt, s.suspicion.sinceS = &attempt{trick: c.name}, c.bot.fight.nowS
	s.suspicion.hitsAllowed += hitsAllowed
	return s.suspicion
}

func (s *suspicion) watchFrom(origin client.Vec3, headingRad float64) {
	s.origin, s.headingRad = &origin, headingRad
}

func (f *fight) convict(a *attempt) {
	if !a.accepted {
		a.accepted = true
		f.tally.cheatsAccepted[a.trick]++
	}
}

func (f *fight) judgeSighting(seen *sighting, viewS float64) {
	if suspect := seen.soldier.suspicion; suspect != nil && suspect.isExceeded(seen.pose.Position, viewS) {
		f.convict(suspect.attempt)
	}
}

// isExceeded reports whether a soldier is shown further on than the rules allow. A picture that lags behind the origin is no gain to a cheater.
func (s *suspicion) isExceeded(at client.Vec3, viewS float64) bool {
	// The rules count time from the last sample, which may be this much older than the cheat.
	const sampleAgeS = 0.6
	if s.origin == nil || viewS < s.sinceS {
		return false
	}
	sin, cos := math.Sincos(s.headingRad)
	return (at.X-s.origin.X)*cos+(at.Y-s.origin.Y)*sin > honestRules.ShiftM+honestRules.FootSpeedMPerS*(viewS-s.sinceS+sampleAgeS)
}

func (f *fight) judgeHit(viewer *bot, attacker *soldier, damage int) {
	if suspect := attacker.suspicion; suspect != nil && (attacker.tool || damage == cheatDamage) {
		suspect.hitsSeen[viewer.seat]++
		if suspect.hitsSeen[viewer.seat] > suspect.hitsAllowed {
			f.convict(suspect.attempt)
		}
	}
}
