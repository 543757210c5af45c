package console

import (
	"math"
	"strconv"
	"strings"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/record"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	weaponOptions = " [item=N] [damage=N] [ranged=true] [blast=M]"
	punchDamage   = 10
)

func combatCommands() []command {
	const effect = " [direction=X,Y,Z] [body-part=N] [damage-type=N] [data=N] [knock-down=true] [knock-back=true] [unhorse=true]"
	const victim = " A VICTIM is an agent, or object:N. With shield=, the victim's shield in that slot takes the hit."
	return []command{
		{"strike AGENT VICTIM [damage=N] [kind=melee|passive|unarmed] [slot=0] [engine=OBJECT] [swing=false] [shield=SLOT]" + effect,
			"Has one of your agents strike with the weapon in a slot or with an engine, for its full damage by default. " +
				"A swing goes before a melee hit, unless you say swing=false. A passive hit is that of a couched lance." + victim, needsScene(strike)},
		{"shoot AGENT [velocity=X,Y,Z] [origin=X,Y,Z] [slot=0] [engine=OBJECT]",
			"Releases a missile from a ranged weapon, which equip can give, and spends one of its ammo. The velocity is in m/s. " +
				"It answers at once with the shot that land needs. If it breaks a rule, a refused event follows.", needsScene(shoot)},
		{"land SHOT VICTIM [damage=N] [impact=X,Y,Z] [shield=SLOT]" + effect,
			"Claims that a missile of yours has hit, for its weapon's full damage by default. With impact=, the blast from there has." + victim, needsScene(land)},
		{"harm AGENT DAMAGE" + effect, "Has water, fire or the like hurt one of your agents.", needsScene(harm)},
		{"weapons AGENT", "Lists an agent's slots, with their ammo and usage.", needsScene(listWeapons)},
		{"equip AGENT [slot=0]" + weaponOptions + " [shield-health=N] [ammo=N] [usage=N]",
			"Changes the weapon in a slot of one of your agents. What you leave out stays. If it breaks a rule, a refused event follows.", needsScene(equip)},
		{"unequip AGENT [slot=0]", "Empties a slot of one of your agents.", needsScene(func(c *call, s *scene) (record.Fields, error) {
			agent, slot := c.ownAgent(s, c.argument(0)), c.slot()
			return c.then(func() error { return s.Equip(agent.Index, slot, client.Weapon{}) })
		})},
	}
}

func weaponIn(agent client.Agent, slot uint8) client.Weapon {
	if int(slot) >= len(agent.Weapons) {
		return client.Weapon{}
	}
	return agent.Weapons[slot]
}

// means reads engine= and slot=. It also returns the most damage that they do.
func (c *call) means(s *scene, agent client.Agent) (slot uint8, engine client.ObjectID, maxDamage int) {
	if !c.has("engine") {
		return c.slot(), 0, int(weaponIn(agent, c.slot()).MaxDamage)
	}
	if c.has("slot") {
		c.malformed("give slot= or engine=, not both")
	}
	object := c.object(s, c.pairs["engine"])
	return 0, object.ID, int(object.Weapon.MaxDamage)
}

func (c *call) effect() client.Effect {
	data, err := strconv.ParseUint(c.option("data", "0"), 10, 64)
	if err != nil {
		c.malformed("data= must be a whole number of at most 64 bits, not %q", c.pairs["data"])
	}
	return client.Effect{
		Direction: c.vector("direction"), BodyPart: whole[uint8](c, "body-part", 0, math.MaxUint8), DamageType: whole[uint8](c, "damage-type", 0, math.MaxUint8),
		Data: data, KnockDown: c.flag("knock-down"), KnockBack: c.flag("knock-back"), Unhorse: c.flag("unhorse"),
	}
}

// hitOn reads what strike and land share.
func (c *call) hitOn(s *scene, victim string, fullDamage int) client.Hit {
	hit := client.Hit{
		Damage: whole(c, "damage", fullDamage, math.MaxInt32), Effect: c.effect(),
		Blocked: c.has("shield"), Shield: whole[uint8](c, "shield", 0, wire.MaxWeapons-1),
	}
	if id, isObject := strings.CutPrefix(strings.ToLower(victim), "object:"); isObject {
		hit.Object = c.object(s, id).ID
	} else {
		hit.Victim = c.agent(s, victim).Index
	}
	return hit
}

func strike(c *call, s *scene) (record.Fields, error) {
	kinds := map[string]client.HitKind{"melee": client.Melee, "passive": client.Passive, "unarmed": client.Unarmed}
	attacker, kind := c.ownAgent(s, c.argument(0)), oneOf(c, "kind=", c.option("kind", "melee"), kinds)
	slot, engine, maxDamage := c.means(s, attacker)
	if kind == client.Unarmed {
		if c.has("slot") || c.has("engine") {
			c.malformed("an unarmed blow takes no slot= or engine=")
		}
		slot, maxDamage = client.NoWeapon, punchDamage
	}
	hit, swings := c.hitOn(s, c.argument(1), maxDamage), c.flagOr("swing", kind == client.Melee)
	hit.Kind, hit.Attacker, hit.WithWeapon, hit.Weapon, hit.Engine = kind, attacker.Index, engine == 0, slot, engine
	if c.err == nil && swings {
		_, c.err = s.Act(client.Action{Agent: attacker.Index, Kind: client.Swing, Weapon: slot, Object: engine})
	}
	return c.claim(s, hit)
}

func shoot(c *call, s *scene) (record.Fields, error) {
	shooter := c.ownAgent(s, c.argument(0))
	slot, engine, maxDamage := c.means(s, shooter)
	release := client.Action{Agent: shooter.Index, Kind: client.Release, Weapon: slot, Object: engine, Origin: c.vector("origin"), Velocity: c.vector("velocity")}
	if c.has("origin") && !c.has("velocity") {
		c.malformed("origin= needs velocity=")
	}
	if c.err != nil {
		return nil, c.err
	}
	shot, err := s.Act(release)
	s.shotDamages[shot] = maxDamage
	return record.Of("shot", shot), err
}

func land(c *call, s *scene) (record.Fields, error) {
	shot := idOf[client.Shot](c, "the shot", c.argument(0), 0)
	maxDamage, released := s.shotDamages[shot]
	if !released {
		c.fail(refuse(wire.ReasonNoShot, "you have released no shot %d; shoot gives its number", shot))
	}
	hit := c.hitOn(s, c.argument(1), maxDamage)
	hit.Kind, hit.Shot = client.Missile, shot
	if c.has("impact") {
		hit.Kind, hit.Impact = client.Area, c.vector("impact")
	}
	return c.claim(s, hit)
}

func harm(c *call, s *scene) (record.Fields, error) {
	victim, damage := c.ownAgent(s, c.argument(0)), c.count("DAMAGE", c.argument(1), math.MaxInt32)
	return c.claim(s, client.Hit{Kind: client.Surroundings, Victim: victim.Index, Damage: damage, Effect: c.effect()})
}

// claim waits for the verdict.
func (c *call) claim(s *scene, hit client.Hit) (record.Fields, error) {
	if c.err != nil {
		return nil, c.err
	}
	var claim client.Claim
	request := func() (err error) {
		claim, err = s.Hit(hit)
		return err
	}
	return s.ask(c.ctx, request, func(event client.Event) *verdict {
		if e, ok := event.(client.Hurt); ok && e.Claim == claim {
			return &verdict{fields: record.Of("damage", e.Damage, "health", e.Health)}
		}
		if e, ok := event.(client.Refused); ok && e.Subject == client.OfHit && e.Claim == claim {
			return ruling(e)
		}
		return nil
	})
}

func listWeapons(c *call, s *scene) (record.Fields, error) {
	var rows []record.Fields
	for slot, weapon := range c.agent(s, c.argument(0)).Weapons {
		rows = append(rows, append(record.Of("slot", slot), record.Weapon(weapon)...))
	}
	return record.Of("weapons", rows), c.err
}

// weapon changes a weapon by the options that are given.
func (c *call) weapon(w client.Weapon) client.Weapon {
	return client.Weapon{
		Item:         idOf(c, "item=", c.option("item", ""), w.Item),
		MaxDamage:    whole(c, "damage", w.MaxDamage, math.MaxInt32),
		ShieldHealth: whole(c, "shield-health", w.ShieldHealth, math.MaxInt32),
		Ranged:       c.flagOr("ranged", w.Ranged),
		BlastM:       whole(c, "blast", w.BlastM, math.MaxUint8),
		Ammo:         whole(c, "ammo", w.Ammo, math.MaxUint16),
		Usage:        whole(c, "usage", w.Usage, math.MaxUint8),
	}
}

func equip(c *call, s *scene) (record.Fields, error) {
	agent, slot := c.ownAgent(s, c.argument(0)), c.slot()
	weapon := c.weapon(weaponIn(agent, slot))
	return c.then(func() error { return s.Equip(agent.Index, slot, weapon) })
}
