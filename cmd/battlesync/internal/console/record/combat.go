package record

import (
	"time"

	"github.com/battlesync/battlesync/client"
)

func moment(at time.Time) any { return When(!at.IsZero(), timestamp(at.UnixMilli())) }

// Weapon describes what is in a slot, or lies on the ground.
func Weapon(w client.Weapon) Fields {
	return Of("item", w.Item, "max_damage", w.MaxDamage, "shield_health", w.ShieldHealth, "ranged", w.Ranged, "blast_m", w.BlastM, "ammo", w.Ammo, "usage", w.Usage)
}

func optionalWeapon(w client.Weapon) any { return When(w != client.Weapon{}, Weapon(w)) }

func effect(e client.Effect) any {
	return When(e != client.Effect{}, Of("direction", When(e.Direction != client.Vec3{}, Position(e.Direction)), "body_part", e.BodyPart, "damage_type", e.DamageType,
		"data", e.Data, "knock_down", e.KnockDown, "knock_back", e.KnockBack, "unhorse", e.Unhorse))
}

func acted(a client.Acted) Fields {
	aimed := a.Velocity != client.Vec3{}
	return Of("agent", a.Agent, "kind", a.Kind, "slot", a.Weapon, "variant", a.Variant, "object", Optional(a.Object), "at", Position(a.Pose.Position),
		"origin", When(aimed, Position(a.Origin)), "velocity", When(aimed, Position(a.Velocity)), "time", moment(a.At))
}

func hurt(h client.Hurt) Fields {
	return Of("kind", h.Kind, "attacker", h.Attacker, "victim", When(h.Object == 0, h.Victim), "object", Optional(h.Object),
		"shield", When(h.Blocked, h.Shield), "damage", h.Damage, "health", h.Health, "effect", effect(h.Effect), "time", moment(h.At), "by", credit(h.By))
}

func removed(r client.Removed) Fields {
	blow := Of("kind", r.Blow.Kind, "damage", r.Blow.Damage, "effect", effect(r.Blow.Effect), "time", moment(r.Blow.At))
	return Of("agent", r.Agent, "fate", r.Fate, "killer", When(r.Felled, r.Killer), "blow", When(r.Felled, blow), "by", credit(r.By))
}

func credit(c client.Credit) any {
	return When(c != client.Credit{}, Of("party", c.Party, "side", c.Side, "troop", c.Troop, "tag", c.Tag))
}
