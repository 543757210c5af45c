package battle

import (
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// effectRangeM is how far from its focus a viewer is told a hit's direction, body part, type and data.
const effectRangeM = 64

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
	if victim == nil {
		b.noteObject(w.object, Eventual)
	} else {
		b.noteAgent(victim, changedCondition)
	}
	before := *health
	if w.Kind == wire.Heal {
		*health += min(w.Damage, victim.declared.MaxHealth-before)
	} else {
		*health -= min(w.Damage, before)
	}
	if victim == nil && *health == 0 {
		b.noteObject(w.object, Written)
	}
	if !w.Effect.Directed {
		w.Effect.Yaw, w.Effect.Pitch = 0, 0
	}
	w.Effect.Unhorse = w.Effect.Unhorse && victim != nil && victim.mounted && w.Kind != wire.Heal
	b.showDamage(w, *health)
	if victim != nil {
		b.strikes = append(b.strikes, Strike{w.attacker.id, victim.id, w.Damage, w.Kind, w.Shield != 0, before == 0})
	}
	if victim == nil || w.Kind == wire.Heal {
		return
	}
	if w.Kind.IsAttack() {
		for _, hurt := range [...]*agent{victim, victim.rider} {
			if hurt != nil {
				hurt.struckBy, hurt.struckAt = w.member.info.ID, w.at
			}
		}
	}
	if w.Effect.Unhorse && (w.Shield != 0 || *health > 0) {
		b.unhorse(victim, w.at)
	}
	if w.Shield != 0 {
		if *health == 0 {
			victim.brokenShields |= 1 << w.Shield
		}
		return
	}
	if scorer := w.attacker.party; scorer.info.Side != victim.party.info.Side {
		damage, kills := int64(before-*health), uint32(0)
		if *health == 0 && victim.kind == wire.Foot {
			kills = 1
		}
		scorer.damage, scorer.kills = scorer.damage+damage, scorer.kills+kills
		b.credit(w, damage, kills)
	}
	if *health == 0 && (w.Wounds || victim.declared.Hero) {
		b.remove([]*agent{victim}, wire.Wounded, wire.ReasonDefeat, w)
	} else if *health == 0 {
		b.remove([]*agent{victim}, wire.Killed, wire.ReasonDefeat, w)
	}
}

func (b *Battle) showDamage(w *blow, health int32) {
	var victimAt motion.Point
	if w.agent != nil {
		victimAt = b.scenePoint(w.agent.position())
	}
	for _, viewer := range b.members {
		switch {
		case !viewer.Follows(wire.TopicDamage) && viewer != w.member && (w.agent == nil || viewer != w.agent.owner):
		case viewer.current() || viewer == w.member:
			damage := keep(&b.damages, wire.Damage{Attacker: viewer.indexOf(w.attacker), Damage: w.Damage, Health: health, Kind: w.Kind, Shield: w.Shield, Object: w.Object, Tick: uint32(w.at), Effect: w.Effect})
			if w.agent != nil {
				damage.Victim = viewer.indexOf(w.agent)
				if viewer != w.member && viewer != w.agent.owner && viewer.looksFarFrom(victimAt) {
					damage.Effect = wire.Effect{KnockDown: w.Effect.KnockDown, KnockBack: w.Effect.KnockBack, Unhorse: w.Effect.Unhorse}
				}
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

func (m *Member) looksFarFrom(p motion.Point) bool {
	return m.focused && m.focusPoint[0].Metres().Distance(p.Metres()) > effectRangeM
}

// describeBlow returns nil for no blow.
func (m *Member) describeBlow(w *blow) *wire.Blow {
	if w == nil {
		return nil
	}
	return &wire.Blow{Damage: w.Damage, Killer: m.indexOf(w.attacker), Kind: w.Kind, Tick: uint32(w.at), Effect: w.Effect}
}
