package battle

import (
	"cmp"
	"slices"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/wire"
)

// loan has an agent simulated by another than its party's owner. The agent stays in its party, and counts there.
type loan struct {
	// to is who is to have it. The keeper is that member while it can simulate, and otherwise nil.
	to     wire.ClientID
	keeper *Member
	serial uint32
}

func (l *loan) told() wire.Loan { return wire.Loan{Keeper: idOf(l.keeper), Serial: l.serial} }

// sharing says who gets a party's later waves. It is stored.
type sharing struct {
	To     wire.ClientID
	Evenly bool
}

type lending struct {
	lastLoan, lastProposal uint32
	proposals              []*proposal
}

func (b *Battle) rightfulKeeper(a *agent) *Member {
	if a.loan.to == 0 {
		return nil
	}
	keeper, owner := b.memberWith(a.loan.to), a.party.owner
	if keeper == nil || !keeper.plays() || keeper.away || keeper.info.Stalled || owner != nil && owner != keeper && owner.catchingUpAlone {
		return nil
	}
	return keeper
}

// settleLoans tells of the agents that are to have another keeper or, without toKeepers, none any more. A handOver must follow.
func (b *Battle) settleLoans(toKeepers bool) {
	var keepers []*Member
	var gained map[*Member][]*agent
	for _, a := range b.living {
		keeper := b.rightfulKeeper(a)
		if keeper == a.loan.keeper || (keeper != nil) != toKeepers {
			continue
		}
		if gained == nil {
			gained = map[*Member][]*agent{}
		}
		if gained[keeper] == nil {
			keepers = append(keepers, keeper)
		}
		gained[keeper] = append(gained[keeper], a)
	}
	for _, keeper := range keepers {
		b.announceLoan(keeper, gained[keeper])
	}
}

// announceLoan also tells viewers that are behind, which would otherwise take the agents over with their party.
func (b *Battle) announceLoan(keeper *Member, agents []*agent) {
	var refreshed []*party
	for _, a := range agents {
		if next := cmp.Or(keeper, a.party.owner); next != nil && !slices.Contains(refreshed, a.party) {
			refreshed = append(refreshed, a.party)
			next.refreshPicture(a.party)
		}
	}
	b.lastLoan++
	for _, a := range agents {
		a.loan.keeper, a.loan.serial = keeper, b.lastLoan
		b.noteAgent(a, changedStanding)
	}
	for _, viewer := range b.members {
		if known := viewer.indicesOfKnown(agents); viewer.Viewing() && len(known) > 0 {
			viewer.send(&wire.Lent{Loan: agents[0].loan.told(), Agents: known})
		}
	}
}

func (m *Member) indicesOfKnown(agents []*agent) (indices []agentmap.Index) {
	for _, a := range agents {
		if m.knows(a) {
			indices = append(indices, m.indexOf(a))
		}
	}
	return indices
}

// lendTo takes 0 to give an agent back. A rider and his horse stay together. A reassign must follow.
func (b *Battle) lendTo(keeper wire.ClientID, a *agent) {
	if a.mounted {
		a = a.horse
	}
	for _, one := range [...]*agent{a, a.rider} {
		if one != nil && one.loan.to != keeper {
			one.loan.to = keeper
			b.noteAgent(one, changedStanding)
		}
	}
}

func (b *Battle) agentsOf(p *party) []*agent {
	return slices.DeleteFunc(slices.Clone(b.living), func(a *agent) bool { return a.party != p })
}

func (b *Battle) hasLent(p *party) bool {
	return slices.ContainsFunc(b.living, func(a *agent) bool { return a.party == p && a.loan.keeper != nil })
}

// endLoansTo follows a member's leaving. A reassign must follow.
func (b *Battle) endLoansTo(m *Member) {
	for _, a := range b.living {
		if a.loan.to == m.info.ID {
			b.lendTo(0, a)
		}
	}
	for _, p := range b.parties {
		if p.sharing.To == m.info.ID {
			p.sharing.To = 0
		}
		if p.sharing.Evenly {
			b.spread(p, b.agentsOf(p))
		}
	}
}

// mayKeep reports whether a member may simulate a party's agents: an ally may, and anybody if the side has no player.
func (b *Battle) mayKeep(m *Member, p *party) bool {
	isAlly := func(other *Member) bool { return other.plays() && other.info.Side == p.info.Side }
	return isAlly(m) || m.plays() && p.player == nil && !slices.ContainsFunc(b.members, isAlly)
}

// spread lends some of a party's agents so that all who may keep them have equally many of the party. It moves as few as it can.
func (b *Battle) spread(p *party, movable []*agent) {
	var keepers []wire.ClientID
	for _, m := range b.members {
		if b.mayKeep(m, p) {
			keepers = append(keepers, m.info.ID)
		}
	}
	if len(keepers) == 0 {
		return
	}
	isRidden := func(a *agent) bool { return a.rider != nil }
	all, held := slices.DeleteFunc(b.agentsOf(p), isRidden), map[wire.ClientID]int{}
	movable = slices.DeleteFunc(slices.Clone(movable), isRidden)
	for _, a := range all {
		held[a.loan.to]++
	}
	for _, a := range movable {
		held[a.loan.to]--
	}
	share := (len(all) + len(keepers) - 1) / len(keepers)
	var spare []*agent
	for _, a := range movable {
		if holder := cmp.Or(a.loan.to, idOf(a.owner)); slices.Contains(keepers, holder) && held[holder] < share {
			held[holder]++
			b.lendTo(holder, a)
		} else {
			spare = append(spare, a)
		}
	}
	// Neighbours in a roster stand together, so each keeper gets a stretch of it.
	gains := map[wire.ClientID]int{}
	for range spare {
		gains[slices.MinFunc(keepers, func(x, y wire.ClientID) int { return held[x] + gains[x] - held[y] - gains[y] })]++
	}
	for _, keeper := range keepers {
		for _, a := range spare[:gains[keeper]] {
			b.lendTo(keeper, a)
		}
		spare = spare[gains[keeper]:]
	}
}

// spreadAfresh follows a player's entering. An NPC party's loans to its enemies end once its side has a player.
func (b *Battle) spreadAfresh() {
	changed := false
	for _, a := range b.living {
		if a.loan.to == 0 {
			continue
		}
		if keeper := b.memberWith(a.loan.to); keeper != nil && !b.mayKeep(keeper, a.party) {
			b.lendTo(0, a)
			a.party.sharing.To, changed = 0, true
		}
	}
	for _, p := range b.parties {
		if p.sharing.Evenly {
			b.spread(p, b.agentsOf(p))
			changed = true
		}
	}
	if changed {
		b.reassign()
	}
}

// shareWave lends new agents as their party's others were.
func (b *Battle) shareWave(p *party, wave []*agent) {
	switch {
	case p.sharing.Evenly:
		b.spread(p, wave)
	case p.sharing.To != 0:
		for _, a := range wave {
			b.lendTo(p.sharing.To, a)
		}
	default:
		return
	}
	b.reassign()
}
