package battle

import (
	"cmp"
	"slices"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/wire"
)

// deeds are an agent's line in the result. They outlast the agent, as its arrows do.
type deeds struct {
	ID agentmap.ID
	// Its FelledBy is 1 more than an ID here, and its Health is right only once it has left the field.
	Line      wire.AgentResult
	isUnsaved bool
}

// ledger has the deeds of a battle's agents, by ID, as far as a result can list them.
type ledger struct {
	deeds   []*deeds
	unsaved []*deeds
}

func (l *ledger) find(id agentmap.ID) (int, bool) {
	return slices.BinarySearchFunc(l.deeds, id, func(d *deeds, id agentmap.ID) int { return cmp.Compare(d.ID, id) })
}

func (b *Battle) openDeeds(a *agent) {
	if b.venue != Battlefield || len(b.ledger.deeds) == wire.MaxResultAgents {
		return
	}
	d := &a.declared
	a.deeds = &deeds{ID: a.id, Line: wire.AgentResult{Party: a.countedIn, Troop: a.troop.Troop, Tag: d.Tag, Kind: d.Kind, Hero: d.Hero, Fate: wire.Standing, Health: d.Health, MaxHealth: d.MaxHealth}}
	b.ledger.deeds = append(b.ledger.deeds, a.deeds)
	b.noteDeeds(a.deeds)
}

func (b *Battle) noteDeeds(d *deeds) {
	if b.unsaved != nil && !d.isUnsaved {
		d.isUnsaved, b.ledger.unsaved = true, append(b.ledger.unsaved, d)
	}
}

// doer is whom a blow is credited to: a charge's rider, or else its attacker.
func (w *blow) doer() *agent {
	if w.Kind == wire.Charge && w.attacker.rider != nil {
		return w.attacker.rider
	}
	return w.attacker
}

// credit counts damage to an enemy. An agent's last score takes all weapons for which there is no more room.
func (b *Battle) credit(w *blow, damage int64, kills uint32) {
	d := w.doer().deeds
	if d == nil || damage == 0 {
		return
	}
	scores := d.Line.Weapons
	i := slices.IndexFunc(scores, func(s wire.WeaponScore) bool { return s.Item == w.item && s.Kind == w.Kind })
	if i < 0 && len(scores) == wire.MaxWeaponScores {
		i = len(scores) - 1
		scores[i].Item = 0
	} else if i < 0 {
		i, scores = len(scores), append(scores, wire.WeaponScore{Item: w.item, Kind: w.Kind})
	}
	scores[i].Damage, scores[i].Kills, d.Line.Weapons = scores[i].Damage+damage, scores[i].Kills+kills, scores
	b.noteDeeds(d)
}

func (b *Battle) closeDeeds(a *agent, felling *blow) {
	if d := a.deeds; d != nil {
		d.Line.Fate, d.Line.Health = a.fate, a.declared.Health
		if felling != nil && felling.doer() != a {
			d.Line.FelledBy = uint32(felling.doer().id) + 1
		}
		b.noteDeeds(d)
	}
}

func (d *deeds) copied() deeds {
	line := d.Line
	line.Weapons = slices.Clone(line.Weapons)
	return deeds{ID: d.ID, Line: line}
}

func (b *Battle) reckonAgents() (lines []wire.AgentResult) {
	for _, d := range b.ledger.deeds {
		line := d.copied().Line
		if a := b.agents[d.ID]; a != nil && a.alive {
			line.Health = a.declared.Health
		}
		if position, isListed := b.ledger.find(agentmap.ID(line.FelledBy) - 1); isListed {
			line.FelledBy = uint32(position) + 1
		} else {
			line.FelledBy = 0
		}
		lines = append(lines, line)
	}
	return lines
}
