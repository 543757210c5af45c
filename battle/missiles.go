package battle

import (
	"cmp"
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
)

// shot is an accepted release. It stays with the member who simulates the missile, whoever owns the shooter.
type shot struct {
	number uint32
	// shooter is nil if the release came too late, which makes its hits late too.
	shooter *agent
	from    motion.Vec3
	attack
	// A blast's first claim fixes where and when it landed.
	impact   motion.Point
	landedAt motion.Tick
	isBlast  bool
}

func (b *Battle) recordShot(m *Member, s *shot) {
	keepTicks := b.ticks(max(b.rules.MissileFlight, b.binding().MissileFlight) + historySpan)
	for len(m.shots) > 0 && (len(m.shots) >= maxShots || b.now.Since(m.shots[0].at) > keepTicks) {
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

// checkFlight asks whether a missile can have gone so far by the time of the claim. It cannot know of walls.
func (b *Battle) checkFlight(w *blow, distanceM, slackM float64) fault {
	ticks := w.at.Since(w.shot.at)
	// Both times are cut to a tick, and the missile leaves from the weapon, not the feet.
	slackM += b.rules.ShiftM + w.shot.extraReachM
	return cmp.Or(
		exceeds(wire.ReasonBadFlight, b.seconds(ticks), b.rules.MissileFlight.Seconds()),
		exceeds(wire.ReasonBadFlight, distanceM, slackM+b.farthestFlightM(w)),
	)
}

func (b *Battle) farthestFlightM(w *blow) float64 {
	return min(b.perTick(b.rules.MissileSpeedMPerS)*float64(w.at.Since(w.shot.at)+1), b.rules.MissileRangeM)
}

func (b *Battle) checkMissile(w *blow) fault {
	s := w.shot
	if len(s.struck) > 0 {
		return fault{reason: wire.ReasonDuplicate}
	}
	distanceM, slackM := b.distanceTo(w.target, s.from, w.sight, b.farthestFlightM(w))
	return s.spend(w, cmp.Or(b.checkStrike(&s.attack, w, 1), b.checkFlight(w, distanceM, slackM)))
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
		exceeds(wire.ReasonDuplicate, b.seconds(max(w.at.Since(s.landedAt), s.landedAt.Since(w.at))), blastSpan.Seconds()),
		b.checkFlight(w, s.from.Distance(impact), 0),
		// The slack is for a man's height, since his position is his feet's.
		b.checkReach(standpoint{impact, bodySizeM}, w.target, w.sight, min(float64(s.weapon.BlastM), b.rules.BlastM)),
	)
	s.isBlast = s.isBlast || f.reason == ""
	return s.spend(w, f)
}
