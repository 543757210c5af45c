package battle

import (
	"cmp"
	"slices"

	"github.com/battlesync/battlesync/netcode/wire"
)

// blow is a claim whose attacker and target have been found.
type blow struct {
	*wire.Hit
	sight
	attacker *agent
	target
	shot *shot // of a missile or a blast
	// item is that of its weapon, once that is known.
	item uint32
}

// nameOf tells a shield from its bearer where one blow may go through both.
func (b *Battle) nameOf(w *blow) struck {
	if w.agent != nil {
		return struck{agent: w.agent.id, shield: w.Shield != 0 && b.binding().MaxPierced > 0}
	}
	return struck{object: w.object.ID}
}

func (b *Battle) hit(m *Member, claim *wire.Hit) {
	w := blow{Hit: claim, sight: b.sightOf(m, claim)}
	refusal := func(f fault) wire.Refusal {
		r := f.of(wire.OfHit, claim.Attacker, w.at)
		r.Claim = claim.Claim
		return r
	}
	if f := b.identify(&w); f.reason != "" {
		b.refuse(m, refusal(f))
		return
	}
	w.blind = b.isBlind(&w)
	f := exceeds(wire.ReasonTooOld, b.seconds(b.now.Since(w.at)), historySpan.Seconds())
	if w.shot == nil { // an arrow lands whatever has become of its archer
		f = cmp.Or(f, b.checkAlive(w.attacker, w.at))
	}
	check := [...]func(*blow) fault{
		wire.Melee: b.checkMelee, wire.Missile: b.checkMissile, wire.Area: b.checkBlast,
		wire.Charge: b.checkCharge, wire.Fall: b.checkFall, wire.Heal: b.checkHealing,
		wire.Passive: b.checkMelee, wire.Unarmed: b.checkMelee, wire.Surroundings: b.checkHarm,
	}[claim.Kind]
	if f.reason == "" {
		f = check(&w)
	}
	if f.reason.Blameless() { // as for an engine that is gone, which observe mode does not waive
		b.refuse(m, refusal(f))
	} else if b.passes(m, refusal(f)) {
		b.apply(&w)
	}
}

// identify makes the checks that hold in both modes: who is involved, and whether the game allows a hit between them now.
func (b *Battle) identify(w *blow) fault {
	m := w.member
	var f fault
	if !w.Kind.Flies() {
		w.attacker, f = m.ownedAgent(w.Attacker)
		if w.attacker != nil && b.checkAlive(w.attacker, w.at).reason == wire.ReasonLate {
			f.reason = wire.ReasonLate
		}
	} else {
		f = w.findShooter()
	}
	f = cmp.Or(f, b.findTarget(w))
	if f.reason != "" {
		return f
	}
	switch victim := w.agent; {
	case b.venue == PeacefulPlace:
		return fault{reason: wire.ReasonNoCombat}
	case w.attacker.party.info.Deploying || victim != nil && victim.party.info.Deploying:
		return fault{reason: wire.ReasonDeploying}
	case victim != nil && !b.rules.FriendlyFire && w.Kind.IsAttack() && victim.party.info.Side == w.attacker.party.info.Side:
		return fault{reason: wire.ReasonFriendlyFire}
	case b.isPaused(m, w.at):
		return fault{reason: wire.ReasonPaused}
	case b.binding().HarmPerS > 0 && (w.Kind == wire.Fall || w.Kind == wire.Surroundings): // a crew that drowns must not cost the rest their blows
		return b.spendTraffic(m, &m.harm, b.recent(w.Tick), hitsPerS+harmPerAgentS*float64(len(m.agents)), 4)
	}
	return b.spendTraffic(m, &m.hits, b.recent(w.Tick), hitsPerS+hitsPerAgentS*float64(len(m.agents)), 4)
}

func (w *blow) findShooter() fault {
	w.shot = w.member.findShot(w.Shot)
	if w.shot == nil {
		return fault{reason: wire.ReasonNoShot}
	}
	w.attacker, w.item = w.shot.shooter, w.shot.weapon.Item
	if w.attacker == nil {
		return fault{reason: wire.ReasonLate}
	}
	return fault{}
}

func (b *Battle) findTarget(w *blow) fault {
	if w.Object != 0 {
		w.object = b.objects[w.Object]
		switch {
		case !w.Kind.IsMelee() && !w.Kind.Flies() || w.Shield != 0:
			return fault{reason: wire.ReasonMalformed}
		case w.object == nil || w.object.MaxHealth == 0:
			return fault{reason: wire.ReasonNoSuchObject}
		case w.object.destroyed():
			return fault{reason: wire.ReasonLate}
		}
		return fault{}
	}
	w.agent = w.member.agentAt(w.Victim)
	switch {
	case !w.member.everExisted(w.Victim):
		return fault{reason: wire.ReasonNoSuchAgent}
	case w.agent == nil || !w.agent.alive:
		return fault{reason: wire.ReasonLate}
	case (w.Kind == wire.Fall || w.Kind == wire.Surroundings) && w.agent != w.attacker:
		return fault{reason: wire.ReasonNotOwner}
	case w.Shield == 0:
	case !w.Kind.IsAttack() || int(w.Shield) > len(w.agent.declared.Weapons):
		return fault{reason: wire.ReasonNoShield}
	case w.agent.declared.Weapons[w.Shield-1].ShieldHealth > 0:
	case w.agent.brokenShields>>w.Shield&1 != 0: // the blow was on its way, and does no more harm
	default:
		return fault{reason: wire.ReasonNoShield}
	}
	return fault{}
}

func (b *Battle) seconds(ticks int) float64 { return float64(ticks) / float64(b.tickRateHz) }

// checkStrike is what swings and blasts share. Once all else has passed, the caller notes the target with noteStruck.
func (b *Battle) checkStrike(a *attack, w *blow, maxTargets int) fault {
	if slices.Contains(a.struck, b.nameOf(w)) {
		return fault{reason: wire.ReasonDuplicate}
	}
	return exceeds(wire.ReasonTooManyHit, float64(len(a.struck)+1), float64(maxTargets))
}

func (b *Battle) checkDamage(w *blow, declared int) fault {
	return exceeds(wire.ReasonOverDamage, float64(w.Damage), float64(min(declared, b.rules.MaxDamage)))
}

// noteStruck notes the target if there was no fault.
func (b *Battle) noteStruck(a *attack, w *blow, f fault) fault {
	if f.reason == "" {
		a.struck = append(a.struck, b.nameOf(w))
	}
	return f
}
