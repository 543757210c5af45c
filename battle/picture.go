package battle

import (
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
	// Sample is the newest accepted. A rider has his horse's, with his own yaw.
	Sample motion.Sample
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
		p.Agents = append(p.Agents, f)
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
