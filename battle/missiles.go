package battle

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	maxBlastVictims = 128
	// blastSpan is how long after the first claim of a blast the others may be dated.
	blastSpan = time.Second
	// maxShots of one member are remembered: more than 2,000 archers have in the air.
	maxShots = 1 << 15
	// maxShotsInAir are kept however old they are, of a member whose game may have been paused without a word.
	maxShotsInAir = 1 << 12
)

// shot is an accepted release. It stays with the member who simulates the missile, whoever owns the shooter.
type shot struct {
	number uint32
	// shooter is nil if the release came too late, which makes its hits late too.
	shooter *agent
	attack
	flight
	// inOwnTime means that its member kept its own time when it was released.
	inOwnTime bool
	// A blast's first claim fixes where and when it landed.
	impact   motion.Point
	landedAt motion.Tick
	isBlast  bool
}

func (b *Battle) recordShot(m *Member, s *shot) {
	flightTicks := float64(b.ticks(max(b.rules.MissileFlight, b.binding().MissileFlight)))
	hasLanded := func(old *shot) bool {
		return b.time.least(old.at, b.now.Add(-b.ticks(historySpan))) > flightTicks && (!b.keepsOwnTime(m) || len(m.shots) > maxShotsInAir)
	}
	for len(m.shots) > 0 && (len(m.shots) >= maxShots || hasLanded(m.shots[0])) {
		m.shots[0], m.shots = nil, m.shots[1:]
	}
	if len(m.shots) == 0 || s.number > m.shots[len(m.shots)-1].number {
		m.shots = append(m.shots, s)
	}
}

func (m *Member) findShot(number uint32) *shot {
	if i, found := slices.BinarySearchFunc(m.shots, number, func(s *shot, number uint32) int { return cmp.Compare(s.number, number) }); found {
		return m.shots[i]
	}
	return nil
}

// flownS returns the least and the most battle time for which a claim's missile has flown. Both ends are cut to a tick.
func (b *Battle) flownS(w *blow) (leastS, mostS float64) {
	if w.shot.inOwnTime || b.keepsOwnTime(w.member) {
		return 0, math.Inf(1)
	}
	least, most := b.time.between(w.shot.at, w.at)
	return least / float64(b.tickRateHz), (most + float64(min(w.at.Since(w.shot.at), 0)) + b.time.fastest) / float64(b.tickRateHz)
}

// checkFlight asks whether a missile can have gone so far by the time of the claim. It cannot know of walls.
func (b *Battle) checkFlight(w *blow, distanceM, slackM float64) fault {
	leastS, _ := b.flownS(w)
	// The missile leaves from the weapon, not the feet.
	slackM += b.rules.ShiftM + w.shot.extraReachM + w.shot.slackM
	return cmp.Or(
		exceeds(wire.ReasonBadFlight, leastS, b.rules.MissileFlight.Seconds()),
		exceeds(wire.ReasonBadFlight, distanceM, slackM+b.farthestFlightM(w)),
	)
}

func (b *Battle) farthestFlightM(w *blow) float64 {
	_, mostS := b.flownS(w)
	return min(b.rules.MissileSpeedMPerS*mostS+min(w.shot.speedMPerS(), b.rules.MissileSpeedMPerS)*hitchS*b.time.fastest, b.rules.MissileRangeM)
}

func (b *Battle) checkMissile(w *blow) fault {
	s := w.shot
	if f := b.checkPiercing(w); f.reason != "" {
		return f
	}
	distanceM, slackM := b.distanceTo(w.target, s.from, w.sight, b.farthestFlightM(w))
	f := cmp.Or(b.checkDamage(w, int(s.weapon.MaxDamage)), b.checkFlight(w, distanceM, slackM))
	if f.reason == "" {
		f = b.checkCourse(w)
	}
	return b.noteStruck(&s.attack, w, f)
}

// checkPiercing lets a missile strike a few targets, each once, and the shield of each.
func (b *Battle) checkPiercing(w *blow) fault {
	s, name := w.shot, b.nameOf(w)
	if s.isBlast || slices.Contains(s.struck, name) {
		return fault{reason: wire.ReasonDuplicate}
	}
	alike := 1
	for _, earlier := range s.struck {
		if earlier.shield == name.shield {
			alike++
		}
	}
	return exceeds(wire.ReasonDuplicate, float64(alike), float64(1+b.rules.MaxPierced))
}

// checkBlast lets one boulder hurt many, but all around one point. It may follow the boulder's direct hit.
func (b *Battle) checkBlast(w *blow) fault {
	s := w.shot
	if s.weapon.BlastM == 0 {
		return fault{reason: wire.ReasonNoWeapon}
	}
	if !s.isBlast {
		s.impact, s.landedAt = w.Impact, w.at
	}
	impact := s.impact.Metres()
	f := cmp.Or(
		b.checkStrike(&s.attack, w, maxBlastVictims),
		b.checkDamage(w, int(s.weapon.MaxDamage)),
		exceeds(wire.ReasonDuplicate, (b.time.least(s.landedAt, w.at)+b.time.least(w.at, s.landedAt))/float64(b.tickRateHz), blastSpan.Seconds()),
		b.checkFlight(w, s.from.Distance(impact), 0),
		b.checkAim(w, impact, 0),
		// The slack is for a man's height, since his position is his feet's.
		b.checkReach(standpoint{impact, bodySizeM}, w.target, w.sight, min(float64(s.weapon.BlastM), b.rules.BlastM)),
	)
	s.isBlast = s.isBlast || f.reason == ""
	return b.noteStruck(&s.attack, w, f)
}
