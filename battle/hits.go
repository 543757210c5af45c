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
}

func (t target) name() struck {
	if t.agent != nil {
		return struck{agent: t.agent.id}
	}
	return struck{object: t.object.ID}
}

func (b *Battle) hit(m *Member, claim *wire.Hit) {
	w := blow{Hit: claim, sight: b.sightOfHit(m, claim)}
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
	}[claim.Kind]
	if f.reason == "" {
		f = check(&w)
	}
	if b.passes(m, refusal(f)) {
		b.apply(&w)
	}
}

// identify makes the checks that hold in both modes: who is involved, and whether the game allows a hit between them now.
func (b *Battle) identify(w *blow) fault {
	m := w.member
	var f fault
	if w.Kind != wire.Missile && w.Kind != wire.Area {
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
	perS := hitsPerS + hitsPerAgentS*float64(len(m.agents))
	switch victim := w.agent; {
	case b.venue == PeacefulPlace:
		return fault{reason: wire.ReasonNoCombat}
	case w.attacker.party.info.Deploying || victim != nil && victim.party.info.Deploying:
		return fault{reason: wire.ReasonDeploying}
	case victim != nil && !b.rules.FriendlyFire && w.Kind < wire.Fall && victim.party.info.Side == w.attacker.party.info.Side:
		return fault{reason: wire.ReasonFriendlyFire}
	case !m.hits.take(1, b.recent(w.Tick), b.perTick(perS), 4*perS):
		return fault{reason: wire.ReasonTooOften, limit: perS}
	}
	return fault{}
}

func (w *blow) findShooter() fault {
	w.shot = w.member.findShot(w.Shot)
	if w.shot == nil {
		return fault{reason: wire.ReasonNoShot}
	}
	w.attacker = w.shot.shooter
	if w.attacker == nil {
		return fault{reason: wire.ReasonLate}
	}
	return fault{}
}

func (b *Battle) findTarget(w *blow) fault {
	if w.Object != 0 {
		w.object = b.objects[w.Object]
		switch {
		case w.Kind >= wire.Charge || w.Shield != 0:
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
	case w.Kind == wire.Fall && w.agent != w.attacker:
		return fault{reason: wire.ReasonNotOwner}
	case w.Shield == 0:
	case w.Kind >= wire.Fall || int(w.Shield) > len(w.agent.declared.Weapons):
		return fault{reason: wire.ReasonNoShield}
	case w.agent.declared.Weapons[w.Shield-1].ShieldHealth > 0:
	case w.agent.brokenShields>>w.Shield&1 != 0: // the blow was on its way, and does no more harm
	default:
		return fault{reason: wire.ReasonNoShield}
	}
	return fault{}
}

func (b *Battle) seconds(ticks int) float64 { return float64(ticks) / float64(b.tickRateHz) }

// checkStrike is what swings and missiles share. Once all else has passed, the caller notes the target in struck.
func (b *Battle) checkStrike(a *attack, w *blow, maxTargets int) fault {
	if slices.Contains(a.struck, w.name()) {
		return fault{reason: wire.ReasonDuplicate}
	}
	return cmp.Or(
		exceeds(wire.ReasonTooManyHit, float64(len(a.struck)+1), float64(maxTargets)),
		exceeds(wire.ReasonOverDamage, float64(w.Damage), float64(min(int(a.weapon.MaxDamage), b.rules.MaxDamage))),
	)
}

// spend notes the target if there was no fault.
func (a *attack) spend(w *blow, f fault) fault {
	if f.reason == "" {
		a.struck = append(a.struck, w.name())
	}
	return f
}

func (b *Battle) checkMelee(w *blow) fault {
	s := &w.attacker.swing
	if !s.made {
		return fault{reason: wire.ReasonNoSwing}
	}
	return s.spend(w, cmp.Or(
		exceeds(wire.ReasonNoSwing, b.seconds(w.at.Since(s.at)), swingSpan.Seconds()),
		exceeds(wire.ReasonNoSwing, b.seconds(s.at.Since(w.at)), maxRewind.Seconds()),
		b.checkStrike(&s.attack, w, b.rules.MaxVictims),
		b.checkReach(b.standpointOfAttacker(w), w.target, w.sight, b.rules.ReachM+s.extraReachM),
	))
}

// apply is the only function that changes health.
func (b *Battle) apply(w *blow) {
	victim := w.agent
	var health *int32
	switch {
	case victim == nil:
		health = &w.object.Health
	case w.Shield != 0:
		health = &victim.declared.Weapons[w.Shield-1].ShieldHealth
	default:
		health = &victim.declared.Health
	}
	before := *health
	if w.Kind == wire.Heal {
		*health += min(w.Damage, victim.declared.MaxHealth-before)
	} else {
		*health -= min(w.Damage, before)
	}
	b.showDamage(w, *health)
	if victim != nil {
		b.strikes = append(b.strikes, Strike{w.attacker.id, victim.id, w.Damage, w.Kind, w.Shield != 0, before == 0})
	}
	if victim == nil || w.Kind == wire.Heal {
		return
	}
	if w.Shield != 0 {
		if *health == 0 {
			victim.brokenShields |= 1 << w.Shield
		}
		return
	}
	if scorer := w.attacker.party; scorer.info.Side != victim.party.info.Side {
		scorer.damage += int64(before - *health)
		if *health == 0 && victim.kind == wire.Foot {
			scorer.kills++
		}
	}
	if *health == 0 && (w.Wounds || victim.declared.Hero) {
		b.remove([]*agent{victim}, wire.Wounded, wire.ReasonDefeat)
	} else if *health == 0 {
		b.remove([]*agent{victim}, wire.Killed, wire.ReasonDefeat)
	}
}

func (b *Battle) showDamage(w *blow, health int32) {
	for _, viewer := range b.members {
		switch {
		case !viewer.Follows(wire.TopicDamage) && viewer != w.member && (w.agent == nil || viewer != w.agent.owner):
		case viewer.current() || viewer == w.member:
			damage := keep(&b.damages, wire.Damage{Attacker: viewer.indexOf(w.attacker), Damage: w.Damage, Health: health, Kind: w.Kind, Shield: w.Shield, Object: w.Object})
			if w.agent != nil {
				damage.Victim = viewer.indexOf(w.agent)
			}
			if viewer == w.member {
				damage.Claim = w.Claim
			}
			viewer.send(damage)
		case !viewer.Viewing():
		case w.agent != nil:
			viewer.hitsMerged++
			viewer.miss(w.agent)
		default:
			viewer.hitsMerged++
			viewer.missObject(w.Object)
		}
	}
}
