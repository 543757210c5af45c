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
	// swingSpan is how long a swing vouches for the weapon that it was made with. Without LoneBlows, its hits must land by then.
	swingSpan = 3 * time.Second
	// sweepSpan is how long after its first victim a blow may find more.
	sweepSpan     = 500 * time.Millisecond
	unarmedReachM = 3
	noSlot        = math.MaxUint8
)

// swing is an agent's latest melee blow. It has taken one from the agent's cadence.
type swing struct {
	attack
	made bool
	// announced means that it began with a Swing, and not with its first claim.
	announced bool
	landedAt  motion.Tick
}

func (s *swing) begin(made attack, announced bool) {
	made.struck = s.struck[:0]
	*s = swing{attack: made, made: true, announced: announced}
}

func (b *Battle) checkMelee(w *blow) fault {
	s := &w.attacker.swing
	find := b.findSwing
	if b.binding().LoneBlows {
		find = b.findOrBeginSwing
	}
	if f := find(w); f.reason != "" {
		return f
	}
	if w.Kind != wire.Unarmed {
		w.item = s.weapon.Item
	}
	maxDamage, reachM := int(s.weapon.MaxDamage), b.rules.ReachM+s.extraReachM
	if maxDamage == 0 {
		maxDamage = b.rules.UnarmedDamage
	}
	if w.Kind == wire.Unarmed {
		reachM = min(reachM, unarmedReachM)
	}
	if len(s.struck) == 0 {
		s.landedAt = w.at
	}
	return b.noteStruck(&s.attack, w, cmp.Or(
		b.checkStrike(&s.attack, w, b.rules.MaxVictims),
		b.checkDamage(w, maxDamage),
		b.checkReach(b.standpointOfAttacker(w), w.target, w.sight, reachM),
	))
}

// findSwing wants a Swing just before the claim.
func (b *Battle) findSwing(w *blow) fault {
	s := &w.attacker.swing
	if !s.made {
		return fault{reason: wire.ReasonNoSwing}
	}
	return cmp.Or(
		exceeds(wire.ReasonNoSwing, b.time.least(s.at, w.at)/float64(b.tickRateHz), swingSpan.Seconds()),
		exceeds(wire.ReasonNoSwing, b.seconds(s.at.Since(w.at)), maxRewind.Seconds()),
	)
}

// findOrBeginSwing makes a claim part of the attacker's latest blow if it can be, and otherwise the start of another.
// A Swing that has not landed has paid for the next blow, however long that is held and whatever it is made with.
func (b *Battle) findOrBeginSwing(w *blow) fault {
	a, s := w.attacker, &w.attacker.swing
	with, named := w.means()
	if !named && (!s.announced || w.at.Since(s.at) > b.ticks(swingSpan)) { // no recent Swing says it either
		with, named = b.likeliestMeans(w), true
	}
	landed := len(s.struck) > 0
	goesOn := s.made && !landed && s.announced || landed && b.sweepsOn(w) && (!named || with == s.means)
	switch {
	case goesOn && (landed || !named):
		return fault{}
	case !named:
		with = b.likeliestMeans(w)
	}
	made, f := b.arm(a, with, w.sight)
	if f.reason == "" && !goesOn {
		f = b.checkCadence(a, wire.Swing, w.sight)
	}
	if f.reason == "" {
		s.begin(made, goesOn)
	}
	return f
}

// sweepsOn reports whether a claim is of a blow that has landed. Only a Swing says that two hits on
// one victim are of the same blow, and only if they come faster than two blows could.
func (b *Battle) sweepsOn(w *blow) bool {
	s := &w.attacker.swing
	sinceS := b.time.most(s.landedAt, w.at) / float64(b.tickRateHz)
	if slices.Contains(s.struck, b.nameOf(w)) {
		// The times are cut to a tick, and its game may not have heard that time is slowed.
		apartS := max(b.time.most(s.landedAt, w.at+1)/float64(b.tickRateHz), b.seconds(w.at.Since(s.landedAt)+1))
		return s.announced && apartS < min(1/b.rules.AttacksPerS, sweepSpan.Seconds())
	}
	return sinceS <= sweepSpan.Seconds() && (s.announced || len(s.struck) < b.rules.MaxVictims)
}

// means fails for a claim that does not say what it was made with.
func (w *blow) means() (with means, named bool) {
	switch {
	case w.Kind == wire.Unarmed:
		return means{slot: noSlot}, true
	case w.Engine != 0:
		return means{engine: w.Engine}, true
	}
	return means{slot: w.Weapon - 1}, w.Weapon != 0
}

// likeliestMeans is the engine of the attacker's last blow if he still works it, and otherwise his strongest weapon.
func (b *Battle) likeliestMeans(w *blow) means {
	if last := w.attacker.swing.means; last.engine != 0 {
		if _, f := b.arm(w.attacker, last, w.sight); f.reason == "" {
			return last
		}
	}
	strongest, maxDamage := means{slot: noSlot}, int32(0)
	for slot, weapon := range w.attacker.declared.Weapons {
		if weapon.MaxDamage > maxDamage {
			strongest, maxDamage = means{slot: uint8(slot)}, weapon.MaxDamage
		}
	}
	return strongest
}
