package battle

import (
	"fmt"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	proposalSpan = 30 * time.Second
	// Each request to lend may move a whole army, and everybody is told.
	loansPerS, loanBurst = 2, 20
)

// proposal is a player's wish that an ally simulate some of its troops.
type proposal struct {
	serial   uint32
	from, to *Member
	request  wire.Request
	agents   []*agent
	// whole is the party, if its later waves are meant too.
	whole   *party
	expires motion.Tick
}

func no(reason wire.Reason, format string, args ...any) *wire.Reply {
	return &wire.Reply{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

func (b *Battle) lend(m *Member, request *wire.Lend) {
	if reply := b.judgeLending(m, request); reply != nil {
		reply.Request = request.Request
		m.send(reply)
	}
}

// judgeLending returns nil if the reply waits for a consent.
func (b *Battle) judgeLending(m *Member, request *wire.Lend) *wire.Reply {
	if !m.loans.take(1, b.now, b.perTick(loansPerS), loanBurst) {
		return no(wire.ReasonTooOften, "troops may be handed over %d times a second", loansPerS)
	}
	agents, whole, refusal := b.agentsToLend(m, request)
	switch {
	case refusal != nil:
		return refusal
	case request.Evenly && (whole == nil || whole.player != nil):
		return no(wire.ReasonMalformed, "only a whole NPC party can be spread evenly")
	case request.Evenly:
		whole.sharing = sharing{Evenly: true}
		b.spread(whole, agents)
		b.reassign()
		return &wire.Reply{}
	case request.To == 0 || request.To == m.info.ID:
		b.takeBack(m, agents, whole)
		return &wire.Reply{}
	}
	to, needsConsent := b.memberWith(request.To), whole != nil && whole.player != nil
	if to == nil || !to.plays() || !to.Viewing() {
		return no(wire.ReasonNoSuchPlayer, "that player is not in the battle just now: it may be loading, or away")
	}
	if whole != nil && !b.mayKeep(to, whole) || slices.ContainsFunc(agents, func(a *agent) bool { return !b.mayKeep(to, a.party) }) {
		return no(wire.ReasonNotAllowed, "troops can be handed only to an ally")
	}
	if needsConsent || slices.ContainsFunc(agents, func(a *agent) bool { return a.party.player != nil }) {
		b.propose(&proposal{from: m, to: to, request: request.Request, agents: agents, whole: whole})
		return nil
	}
	b.grant(to, agents, whole)
	return &wire.Reply{}
}

// agentsToLend leaves out those that are gone. A keeper may name what it keeps, to give that back.
func (b *Battle) agentsToLend(m *Member, request *wire.Lend) (agents []*agent, whole *party, refusal *wire.Reply) {
	givesBack := request.To == 0 && !request.Evenly
	if len(request.Agents) == 0 {
		p := m.partyFor(request.Party)
		switch {
		case p == nil || p.info.Gone:
			return nil, nil, no(wire.ReasonNoSuchParty, "party %d is not in the battle", request.Party)
		case !m.commands(p) && !givesBack:
			return nil, nil, no(p.refusalToCommand(), "that party is not yours to hand over")
		}
		return slices.DeleteFunc(b.agentsOf(p), m.isOwnPerson), p, nil
	}
	named := map[*agent]bool{}
	for _, index := range request.Agents {
		switch a := m.agentAt(index); {
		case a == nil && !m.everExisted(index):
			return nil, nil, no(wire.ReasonNoSuchAgent, "there is no agent %d", index)
		case a == nil || !a.alive || named[a]:
		case m.commands(a.party) || givesBack && a.loan.to == m.info.ID:
			agents, named[a] = append(agents, a), true
		default:
			return nil, nil, no(wire.ReasonNotOwner, "one of those troops is not yours to hand over")
		}
	}
	return agents, nil, nil
}

// isOwnPerson reports whether an agent is the first man of a member's roster, or his horse. The player steers those itself.
func (m *Member) isOwnPerson(a *agent) bool {
	if a.rider != nil {
		a = a.rider
	}
	first, size := m.view.Roster()
	if a.id < first || a.id >= first+size || a.kind != wire.Foot {
		return false
	}
	for id := first; id < a.id; id++ {
		if earlier := m.battle.agents[id]; earlier == nil || earlier.kind == wire.Foot {
			return false
		}
	}
	return true
}

func (b *Battle) takeBack(m *Member, agents []*agent, whole *party) {
	if whole != nil && (m.commands(whole) || whole.sharing.To == m.info.ID) {
		whole.sharing = sharing{}
		agents = b.agentsOf(whole)
	}
	for _, a := range agents {
		if m.commands(a.party) || a.loan.to == m.info.ID {
			b.lendTo(0, a)
		}
	}
	b.endProposals(no(wire.ReasonCancelled, "the troops were taken back"), func(p *proposal) bool {
		return p.from == m && (whole == m.party || slices.ContainsFunc(agents, func(a *agent) bool { return slices.Contains(p.agents, a) }))
	})
	b.reassign()
}

func (b *Battle) grant(to *Member, agents []*agent, whole *party) {
	for _, a := range agents {
		b.lendTo(to.info.ID, a)
	}
	if whole != nil {
		whole.sharing = sharing{To: to.info.ID}
	}
	b.reassign()
}

func (b *Battle) propose(p *proposal) {
	b.endProposals(no(wire.ReasonCancelled, "a later offer to that player has replaced it"), func(earlier *proposal) bool { return earlier.from == p.from && earlier.to == p.to })
	b.lastProposal++
	p.serial, p.expires = b.lastProposal, b.now.Add(b.ticks(proposalSpan))
	b.proposals = append(b.proposals, p)
	p.to.catchUpNow()
	p.to.send(&wire.Proposed{Serial: p.serial, From: p.from.info.ID, Agents: p.to.indicesOfKnown(p.agents)})
}

// consent ignores an answer that has crossed the end of its proposal.
func (b *Battle) consent(m *Member, answer *wire.Consent) {
	i := slices.IndexFunc(b.proposals, func(p *proposal) bool { return p.serial == answer.Serial && p.to == m })
	if i < 0 {
		return
	}
	p, reply := b.proposals[i], no(wire.ReasonDeclined, "%s has declined", m.info.Name)
	if answer.Accept {
		agents := slices.DeleteFunc(p.agents, func(a *agent) bool { return !a.alive || !p.from.commands(a.party) })
		if p.whole != nil {
			agents = slices.DeleteFunc(b.agentsOf(p.whole), p.from.isOwnPerson)
		}
		b.grant(m, agents, p.whole)
		reply = &wire.Reply{}
	}
	b.endProposals(reply, func(other *proposal) bool { return other == p })
}

func (b *Battle) endProposals(reply *wire.Reply, which func(*proposal) bool) {
	b.proposals = slices.DeleteFunc(b.proposals, func(p *proposal) bool {
		if !which(p) {
			return false
		}
		p.from.send(&wire.Reply{Request: p.request, Reason: reply.Reason, Detail: reply.Detail})
		p.to.send(&wire.Proposed{Serial: p.serial, From: p.from.info.ID, Ended: true})
		return true
	})
}

func (b *Battle) endProposalsOf(m *Member) {
	b.endProposals(no(wire.ReasonInterrupted, "the player has left, or its link has broken"), func(p *proposal) bool { return p.from == m || p.to == m })
}

func (b *Battle) expireProposals() {
	if len(b.proposals) > 0 && b.now.Since(b.proposals[0].expires) >= 0 {
		b.endProposals(no(wire.ReasonUnanswered, "the player did not answer within %v", proposalSpan), func(p *proposal) bool { return b.now.Since(p.expires) >= 0 })
	}
}
