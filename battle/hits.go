package battle

import (
	"cmp"
	"slices"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

func (b *Battle) hit(m *Member, claim *wire.Hit) {
	at := b.bounded(motion.Tick(claim.Tick))
	refusal := func(f fault) wire.Refusal {
		r := f.of(wire.OfHit, claim.Attacker, at)
		r.Claim = claim.Claim
		return r
	}
	attacker, f := b.actor(m, claim.Attacker)
	victim := m.agentAt(claim.Victim)
	switch {
	case f.reason != "":
	case !m.everExisted(claim.Victim):
		f.reason = wire.ReasonNoSuchAgent
	case victim == nil || !victim.alive || b.checkAlive(attacker, at).reason == wire.ReasonLate:
		f.reason = wire.ReasonLate
	}
	if f.reason != "" {
		b.refuse(m, refusal(f))
		return
	}
	f = cmp.Or(
		exceeds(wire.ReasonTooOld, float64(b.now.Since(at))/float64(b.tickRateHz), historySpan.Seconds()),
		b.checkAlive(attacker, at),
		b.checkSwing(attacker, victim, claim.Damage, at),
		b.checkReach(attacker, victim, at, int(claim.ViewLagTicks)),
	)
	if !b.passes(m, refusal(f)) {
		return
	}
	if s := &attacker.swing; len(s.victims) < b.rules.MaxVictims {
		s.victims = append(s.victims, victim.id)
	}
	b.hurt(attacker, victim, claim.Damage, claim.Claim)
}

func (b *Battle) checkSwing(attacker, victim *agent, damage int32, at motion.Tick) fault {
	s := &attacker.swing
	if !s.made {
		return fault{reason: wire.ReasonNoSwing}
	}
	if slices.Contains(s.victims, victim.id) {
		return fault{reason: wire.ReasonDuplicate}
	}
	maxDamage := min(int(attacker.declared.Weapons[s.weapon].MaxDamage), b.rules.MaxDamage)
	return cmp.Or(
		exceeds(wire.ReasonNoSwing, float64(at.Since(s.at))/float64(b.tickRateHz), swingSpan.Seconds()),
		exceeds(wire.ReasonNoSwing, float64(s.at.Since(at))/float64(b.tickRateHz), maxRewind.Seconds()),
		exceeds(wire.ReasonTooManyHit, float64(len(s.victims)+1), float64(b.rules.MaxVictims)),
		exceeds(wire.ReasonOverDamage, float64(damage), float64(maxDamage)),
	)
}

// checkReach measures from where the attacker was to where its owner saw the victim.
func (b *Battle) checkReach(attacker, victim *agent, at motion.Tick, viewLagTicks int) fault {
	from, unseenTicks := attacker.whereabouts(at)
	// A claim's time is cut to a tick, so the attacker may have had one more.
	allowedM := b.rules.ReachM + viewSlackM + b.speedPerTick(attacker)*float64(unseenTicks+1)
	if victim.owner == attacker.owner { // a game sees its own agents as they are
		to, unseenTicks := victim.whereabouts(at)
		return exceeds(wire.ReasonOutOfReach, from.Distance(to), allowedM+b.speedPerTick(victim)*float64(unseenTicks+1))
	}
	seenAt := at.Add(-min(viewLagTicks, b.ticks(maxRewind)))
	return exceeds(wire.ReasonOutOfReach, victim.history.nearestShown(from, seenAt, b.ticks(maxRewind)), allowedM+b.speedPerTick(victim))
}

// hurt is the one place where health changes.
func (b *Battle) hurt(attacker, victim *agent, damage int32, claim uint32) {
	victim.declared.Health = max(victim.declared.Health-damage, 0)
	for _, viewer := range b.members {
		if viewer == attacker.owner {
			viewer.showDamage(attacker, victim, damage, claim)
		} else {
			viewer.showDamage(attacker, victim, damage, 0)
		}
	}
	if victim.declared.Health == 0 {
		b.remove([]*agent{victim}, wire.Killed, wire.ReasonDefeat)
	}
}
