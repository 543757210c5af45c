package bench

import (
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/wire"
)

func (b *bot) onRefused(e client.Refused) {
	f, s, p := b.fight, b.game.Bodies[e.Agent], b.fight.propWith(e.Object)
	honest := s == nil || !s.tool
	late := lateRefusal{Refused: e, to: b, beganS: f.seconds(e.At), heardS: f.nowS, agent: s}
	switch e.Subject {
	case client.OfHit:
		claimed := &b.ledger.sent[b.ledger.claims[e.Claim]]
		late.agent, late.target, late.beganS = f.soldiers[claimed.agent], f.propWith(claimed.object), claimed.beganS
		if late.target == nil {
			late.victim = f.soldiers[claimed.victim]
		}
		honest = !late.agent.tool && claimed.detail != cheatDamage
		b.onHitRefused(e, claimed)
	case client.OfAction:
		if !e.Observed {
			b.ledger.sent[b.ledger.variants[e.Variant]].refused = true
		}
	case client.OfEquip: // which bears no time of its own
		late.beganS = b.equippedS[s]
	case client.OfMount:
		honest = s == nil || s.pulledAt == nil
	case client.OfObject:
		honest, s = p == nil || !p.tool, nil
	case client.OfWork:
		if p == nil {
			break
		}
		lostRace := b.onWorkRefused(e, b.viewOf(p))
		if lostRace {
			return
		}
	}
	switch {
	case !honest, e.Reason == wire.ReasonInterrupted:
	case e.Reason == wire.ReasonLate:
		f.lateRefusals = append(f.lateRefusals, late)
	default:
		f.noteFalseRefusal(s, e)
	}
}

func (b *bot) onHitRefused(e client.Refused, claimed *loggedEvent) {
	switch {
	case e.Reason == wire.ReasonInterrupted:
		// An arrow that was released in a break may land after it. Its claim is never sent.
		claimed.refused = client.HitKind(claimed.kind).Flies() && len(b.windows) > 0 && !b.absentAt(b.fight.nowS)
		b.fight.doubtHealth(claimed)
	case e.Observed:
		return
	default:
		claimed.refused = true
		b.noteVerdict(claimed)
	}
	delete(b.ledger.claims, e.Claim)
}

// onWorkRefused reports whether the claim lost a race, which is judged at the end.
func (b *bot) onWorkRefused(e client.Refused, view *propView) (lostRace bool) {
	if view.claim == nil || e.Observed {
		return false
	}
	lostRace = e.Reason == wire.ReasonTaken
	if lostRace {
		view.claim.taken = &e
		b.fight.tally.deeds[workTaken]++
	}
	b.endClaim(view)
	return lostRace
}

func (f *fight) noteFalseRefusal(s *soldier, e client.Refused) {
	switch e.Subject {
	case client.OfHit:
		f.tally.honestHitsRefused++
	case client.OfMove: // which observe mode let pass
		f.tally.honestCorrections++
	default:
		f.tally.honestActionsRefused++
	}
	f.noteRejection(s, e.At, e.Subject, e.Reason, e.Value, e.Limit)
}

func (f *fight) noteRejection(s *soldier, at time.Time, subject client.Subject, reason client.Reason, value, limit float64) {
	rejection := rejection{
		TimeS: f.seconds(at) - f.fightBeganS, Subject: subject.String(), Reason: string(reason),
		Value: rounded(value, 2), Limit: rounded(limit, 2),
	}
	if s != nil {
		rejection.Agent, rejection.TimeS = f.script.describe(s, rejection.TimeS)
	}
	rejection.TimeS = rounded(rejection.TimeS, 2)
	if subject == client.OfRoster {
		f.tally.agentsRefused++
	}
	f.tally.addRejections(rejection)
}
