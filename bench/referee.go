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
	limitMPerS  float64
	hitsAllowed int         // in all attempts together
	hitsSeen    map[int]int // by the viewer's seat
}

func (c *cheater) newSuspicion() *suspicion {
	return &suspicion{attempt: &attempt{trick: c.trying.name}, sinceS: c.bot.fight.nowS, hitsSeen: map[int]int{}}
}

func (c *cheater) suspect(s *soldier, hitsAllowed int) *suspicion {
	latest := c.newSuspicion()
	if earlier := s.suspicion; earlier != nil { // its hits may still be on their way
		latest.hitsAllowed, latest.hitsSeen = earlier.hitsAllowed, earlier.hitsSeen
	}
	latest.hitsAllowed += hitsAllowed
	s.suspicion = latest
	return latest
}

// watchFrom takes the origin of a soldier on a deck relative to that deck.
func (s *suspicion) watchFrom(origin client.Vec3, headingRad, limitMPerS float64) {
	s.origin, s.headingRad, s.limitMPerS = &origin, headingRad, limitMPerS
}

func (f *fight) convict(a *attempt) {
	if !a.accepted {
		a.accepted = true
		f.tally.cheatsAccepted[a.trick]++
	}
}

func (f *fight) judgeSighting(viewer *bot, seen *sighting, viewS float64) {
	if s := seen.soldier; s.suspicion != nil && s.suspicion.isExceeded(viewer.frameOf(s.deck).ToLocal(seen.pose.Position), viewS) {
		f.convict(s.suspicion.attempt)
	}
}

func (f *fight) judgeLaunch(shooter *soldier, velocity client.Vec3) {
	if shooter.suspicion != nil && velocity.Distance(client.Vec3{}) > honestRules.MissileSpeedMPerS {
		f.convict(shooter.suspicion.attempt)
	}
}

func (f *fight) judgeEquip(s *soldier, weapon client.Weapon) {
	if s != nil && s.suspicion != nil && int(weapon.ShieldHealth) > honestRules.MaxHealth {
		f.convict(s.suspicion.attempt)
	}
}

// judgeUnhorsing wants an honest claim behind it.
func (f *fight) judgeUnhorsing(viewer *bot, rider *soldier) {
	switch {
	case rider.mayBeThrown:
	case rider.pulledAt != nil:
		f.convict(rider.pulledAt)
	default:
		viewer.outOfStep = true
	}
}

// isExceeded reports whether something is shown further on than the rules allow. A picture that lags behind the origin is no gain to a cheater.
func (s *suspicion) isExceeded(at client.Vec3, viewS float64) bool {
	// The rules count time from the last sample, which may be this much older than the cheat.
	const sampleAgeS = 0.6
	if s.origin == nil || viewS < s.sinceS {
		return false
	}
	sin, cos := math.Sincos(s.headingRad)
	return (at.X-s.origin.X)*cos+(at.Y-s.origin.Y)*sin > honestRules.ShiftM+s.limitMPerS*(viewS-s.sinceS+sampleAgeS)
}

func (f *fight) judgeHit(viewer *bot, attacker *soldier, damage int) {
	if suspect := attacker.suspicion; suspect != nil && (attacker.tool || damage == cheatDamage) {
		suspect.hitsSeen[viewer.seat]++
		if suspect.hitsSeen[viewer.seat] > suspect.hitsAllowed {
			f.convict(suspect.attempt)
		}
	}
}
