package battle

import (
	"maps"
	"slices"

	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	// Of the men on a side that has a player, an enemy's word withdraws at most one in unspawnedShare, since that word may be a cheat.
	unspawnedShare = 10
	// maxUnspawnedTroops are reported of one message.
	maxUnspawnedTroops = 16
)

// cannotSpawn deals with agents that a member's game lacks. Those lent to it go back, and enemies are withdrawn, as it could neither see nor fight them.
func (b *Battle) cannotSpawn(m *Member, request *wire.CannotSpawn) {
	if b.venue != Battlefield || !m.spawns.take(float64(len(request.Agents))/2+1, b.now, b.perTick(spawnsPerS), wire.MaxAgents) {
		return
	}
	type report struct {
		wire.Unspawned
		owner *Member
	}
	var reports []*report
	var leaving []*agent
	named, givesBack := map[*agent]bool{}, false
	for _, index := range request.Agents {
		a := m.agentAt(index)
		if a == nil || !a.alive || named[a] {
			continue
		}
		named[a] = true
		i := slices.IndexFunc(reports, func(r *report) bool { return r.Troop == a.declared.Troop && r.owner == a.party.owner })
		if i < 0 && len(reports) < maxUnspawnedTroops {
			i, reports = len(reports), append(reports, &report{wire.Unspawned{By: m.info.ID, Troop: a.declared.Troop}, a.party.owner})
		}
		leaves := b.mayWithdrawUnspawned(m, a)
		if leaves {
			leaving = append(leaving, a)
			a.party.menUnspawned++
		} else if a.loan.to == m.info.ID {
			b.lendTo(0, a)
			givesBack = true
		}
		if i >= 0 {
			reports[i].Count++
			if leaves {
				reports[i].Withdrawn++
			}
		}
	}
	for _, r := range reports {
		b.report(m, wire.Refusal{Subject: wire.OfRoster, Tick: uint32(b.now), Reason: wire.ReasonUnknownTroop, Value: float64(r.Count), Limit: float64(r.Withdrawn)}).Doer = &Label{Troop: r.Troop}
		m.send(&r.Unspawned)
		if r.owner != nil && r.owner != m && r.owner.current() {
			r.owner.send(&r.Unspawned)
		}
	}
	b.remove(leaving, wire.Withdrawn, wire.ReasonRetreat, nil)
	if givesBack {
		b.reassign()
	}
}

func (b *Battle) mayWithdrawUnspawned(m *Member, a *agent) bool {
	p := a.party
	switch {
	case a.kind != wire.Foot:
		return false
	case p.info.Side == m.info.Side: // unless no other game could ever have him
		return p.owner == m && !slices.ContainsFunc(b.members, func(other *Member) bool { return other != m && other.plays() && other.info.Side == m.info.Side })
	case !slices.ContainsFunc(b.parties, func(other *party) bool {
		return other.player != nil && other.info.Side == p.info.Side && !other.info.Gone
	}):
		return true
	}
	return !a.declared.Hero && p.menUnspawned < (p.menFielded+unspawnedShare-2)/unspawnedShare
}

// tellOfUnmustered tells the players of the men who were called, and whom their owner's wave leaves out.
func (b *Battle) tellOfUnmustered(owner *Member, called []wire.Reserve, wave *wire.Field) {
	missing, missingOf := wire.CountMen(called), map[string]int{}
	for _, entry := range called {
		missingOf[entry.Troop] += int(entry.Count)
	}
	for i := range wave.Agents {
		if man := &wave.Agents[i]; man.Kind == wire.Foot {
			missing--
			missingOf[man.Troop]--
		}
	}
	maps.DeleteFunc(missingOf, func(_ string, men int) bool { return men <= 0 })
	for i, troop := range slices.Sorted(maps.Keys(missingOf)) {
		men := min(missingOf[troop], missing)
		if missing -= men; men <= 0 || i == maxUnspawnedTroops {
			return
		}
		for _, m := range b.members {
			if m.plays() && m.current() {
				m.send(&wire.Unspawned{By: owner.info.ID, Troop: troop, Count: uint32(men), Withdrawn: uint32(men)})
			}
		}
	}
}
