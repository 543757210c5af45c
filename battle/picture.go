package battle

import (
	"maps"
	"slices"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Picture is a battle as the server has it, for those who look on from outside.
type Picture struct {
	Tick    motion.Tick
	Phase   wire.Phase
	Members []wire.Member
	Parties []PartyPicture
	// Agents are the living, by ID.
	Agents []Figure
	// Fates are those of the agents that were removed in the last seconds.
	Fates map[agentmap.ID]wire.Fate
	// Objects are by ID.
	Objects []ObjectPicture
	// TimePercent is the time scale.
	TimePercent uint16
}

// ObjectPicture is an object in a Picture.
type ObjectPicture struct {
	ID                wire.ObjectID
	Party             wire.PartyID
	Owner             wire.ClientID
	Worked, Carries   bool
	RadiusM           uint8
	Health, MaxHealth int32
	Pose              motion.ObjectPose
}

// PartyPicture is a party and its tallies.
type PartyPicture struct {
	wire.Party
	Men   int
	Kills uint32
}

// Figure is an agent in a Picture.
type Figure struct {
	ID agentmap.ID
	// Mount counts only while it is Mounted.
	Mount                agentmap.ID
	Party                wire.PartyID
	Horse, Hero, Mounted bool
	Health, MaxHealth    int32
	Troop                string
	// Sample is the newest accepted. A rider has his horse's, with his own yaw. That of an agent on a deck is of this tick, and in the scene.
	Sample motion.Sample
	// Accepted is its position as it came. For an agent on a deck, that is relative to the Deck.
	Accepted motion.Point
	Deck     wire.ObjectID
}

// Strike is an accepted hit on an agent.
type Strike struct {
	Attacker, Victim agentmap.ID
	Damage           int32
	Kind             wire.HitKind
	OnShield         bool
	// Harmless is a blow on a shield that had broken while the claim was on its way.
	Harmless bool
}

// Strikes returns those of the present tick.
func (b *Battle) Strikes() []Strike { return b.strikes }

// Depict overwrites a picture, which then shares no memory with the battle.
func (b *Battle) Depict(p *Picture) {
	p.Tick, p.Phase, p.Members, p.Parties = b.now, b.stage.Phase, p.Members[:0], p.Parties[:0]
	for _, m := range b.members {
		p.Members = append(p.Members, *m.card())
	}
	for _, party := range b.parties {
		p.Parties = append(p.Parties, PartyPicture{party.info, party.men, party.kills})
	}
	p.Agents = p.Agents[:0]
	if cap(p.Agents) < len(b.living) {
		p.Agents = make([]Figure, 0, len(b.living))
	}
	for _, a := range b.living {
		f := Figure{
			ID: a.id, Party: a.party.info.ID, Horse: a.kind == wire.Horse, Hero: a.declared.Hero, Mounted: a.mounted,
			Health: a.declared.Health, MaxHealth: a.declared.MaxHealth, Troop: a.declared.Troop, Sample: a.accepted,
		}
		if a.mounted {
			f.Mount, f.Sample = a.horse.id, a.horse.accepted
			f.Sample.Yaw = a.placement().Yaw
		}
		f.Accepted = f.Sample.Position
		if number := f.Accepted.Deck(); number != 0 && b.numbered[number] != nil {
			f.Deck = b.numbered[number].ID
			f.Sample.Position, f.Sample.Tick = f.Sample.Predict(float64(b.now.Since(f.Sample.Tick))).Steps(), b.now
			b.intoScene(&f.Sample)
		}
		p.Agents = append(p.Agents, f)
	}
	p.Objects, p.TimePercent = p.Objects[:0], b.time.told.Percent
	for _, id := range slices.Sorted(maps.Keys(b.objects)) {
		o := b.objects[id]
		p.Objects = append(p.Objects, ObjectPicture{id, o.Party, o.Owner, o.Worked, o.Carries, o.RadiusM, o.Health, o.MaxHealth, o.poseAt(b.now)})
	}
	p.Fates = make(map[agentmap.ID]wire.Fate, len(b.removed))
	for _, a := range b.removed {
		p.Fates[a.id] = a.fate
	}
}

// Strength returns the phase, the living agents, and the living men of each side.
func (b *Battle) Strength() (phase wire.Phase, agents int, men [wire.Defenders + 1]int) {
	for _, p := range b.parties {
		men[p.info.Side] += p.men
	}
	return b.stage.Phase, len(b.living), men
}
