package record

import (
	"maps"
	"math"
	"slices"

	"github.com/battlesync/battlesync/client"
)

// RadiansPerDegree converts angles, which are typed and printed in degrees.
const RadiansPerDegree = math.Pi / 180

// Position is [x, y, z] in metres.
func Position(p client.Vec3) []float64 { return []float64{p.X, p.Y, p.Z} }

// Seat describes the scene that the player has come into.
func Seat(b *client.Battle) Fields {
	return Of("battle", b.ID(), "location", b.Location(), "place", b.Place(), "scene", b.Scene(), "side", b.Side(), "result_key", Optional(b.ResultKey()))
}

// Stage describes a battle's phase and who is in charge.
func Stage(s client.Stage) Fields {
	return Of("phase", s.Phase, "host", Optional(s.Host),
		"attackers_leader", Optional(s.AttackersLeader), "defenders_leader", Optional(s.DefendersLeader), "alone", s.Alone)
}

// Member describes somebody in a scene.
func Member(m client.Member) Fields {
	return Of("id", m.ID, "name", m.Name, "side", m.Side, "presence", m.Presence, "spectator", m.Spectator, "stalled", m.Stalled)
}

// Party describes a player's or a lord's roster.
func Party(p client.Party) Fields {
	return Of("party", p.ID, "name", p.Name, "side", p.Side, "player", Optional(p.Player), "owner", Optional(p.Owner),
		"reserves", p.Reserves, "deploying", p.Deploying, "gone", p.Gone)
}

// Agent describes a living agent, and where it is.
func Agent(a client.Agent, at client.Vec3) Fields {
	return Of("agent", a.Index, "party", a.Party, "owner", Optional(a.Owner), "side", a.Side, "kind", a.Kind, "troop", a.Troop,
		"health", a.Health, "max_health", a.MaxHealth, "hero", a.Hero, "mount", When(a.Mounted, a.Mount), "at", Position(at), "tag", a.Tag)
}

// Drop describes something on the ground.
func Drop(d client.Drop) Fields {
	return Of("drop", d.ID, "by", Optional(d.By), "item", d.Item, "data", d.Data, "at", Position(d.Position), "weapon", optionalWeapon(d.Weapon))
}

// Object describes a gate, an engine, a ship or the like.
func Object(o client.Object) Fields {
	degrees := func(radians float64) float64 { return math.Round(radians/RadiansPerDegree*10) / 10 }
	return Of("object", o.ID, "party", Optional(o.Party), "owner", Optional(o.Owner), "at", Position(o.Position),
		"state", o.State, "health", o.Health, "max_health", o.MaxHealth, "yaw_deg", degrees(o.Yaw), "pitch_deg", degrees(o.Pitch), "roll_deg", degrees(o.Roll),
		"radius_m", o.RadiusM, "carries", o.Carries, "worked", o.Worked, "weapon", optionalWeapon(o.Weapon))
}

// TimeScale describes how fast battle time runs, and what the players ask for.
func TimeScale(t client.TimeScale) Fields {
	wish := func(player client.ID) Fields { return Of("player", player, "scale", t.Wishes[player]) }
	return Of("scale", t.Scale, "until", moment(t.Until), "wishes", Each(slices.Sorted(maps.Keys(t.Wishes)), wish))
}

// Result describes a battle's outcome.
func Result(r client.Result) Fields {
	score := func(s client.Score) Fields { return Member(s.Member).With("kills", s.Kills, "damage", s.Damage) }
	troop := func(t client.TroopCount) Fields {
		return Of("troop", t.Troop, "survivors", t.Survivors, "killed", t.Killed, "wounded", t.Wounded, "routed", t.Routed)
	}
	party := func(c client.Casualties) Fields {
		return Of("party", c.Party, "name", c.Name, "side", c.Side, "player", Optional(c.Player), "reserves", c.Reserves, "troops", Each(c.Troops, troop))
	}
	object := func(o client.ObjectHealth) Fields {
		return Of("object", o.ID, "health", o.Health, "max_health", o.MaxHealth)
	}
	return Of("winner", r.Winner, "reason", r.Reason, "players", Each(r.Players, score), "parties", Each(r.Parties, party), "unsaved", r.Unsaved,
		"objects", Each(r.Objects, object), "key", r.Key, "agents", Each(r.Agents, agentResult))
}

// agentResult gives felled_by as a position in the result's agents, from 0.
func agentResult(a client.AgentResult) Fields {
	weapon := func(w client.WeaponScore) Fields {
		return Of("item", w.Item, "kind", w.Kind, "kills", w.Kills, "damage", w.Damage)
	}
	return Of("party", a.Party, "troop", a.Troop, "tag", a.Tag, "kind", a.Kind, "hero", a.Hero, "fate", a.Fate, "health", a.Health, "max_health", a.MaxHealth,
		"felled_by", When(a.FelledBy != 0, a.FelledBy-1), "weapons", Each(a.Weapons, weapon))
}
