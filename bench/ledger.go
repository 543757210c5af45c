package bench

import (
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/wire"
)

// eventKey is what a sender and a viewer can both tell of an event.
type eventKey struct {
	agent, victim uint32 // tags
	isHit         bool
	kind          client.ActionKind
	detail        int32 // an action's variant, or a hit's damage
}

type loggedEvent struct {
	eventKey
	atS               float64
	refused, measured bool
}

// ledger is a bot's record of the events that it sent and got.
type ledger struct {
	sent     []loggedEvent
	received [][]loggedEvent // by the sender's seat
	// claims and variants lead from a verdict back to a place in sent.
	claims                  map[client.Claim]int
	variants                map[uint16]int
	actionsShed, hitsMerged int
	strays                  int // events about agents that it never heard of
}

func newLedger(players int) ledger {
	return ledger{received: make([][]loggedEvent, players), claims: map[client.Claim]int{}, variants: map[uint16]int{}}
}

func (b *bot) logSent(key eventKey) int {
	f := b.fight
	f.tally.eventsSent++
	b.ledger.sent = append(b.ledger.sent, loggedEvent{eventKey: key, atS: f.nowS, measured: f.measuring})
	return len(b.ledger.sent) - 1
}

func (b *bot) act(s *soldier, kind client.ActionKind) {
	if _, alive := b.battle.Agent(s.index); !alive {
		return
	}
	variant := uint16(len(b.ledger.sent))
	b.fight.fail(b.battle.Act(client.Action{Agent: s.index, Kind: kind, Variant: variant}))
	b.ledger.variants[variant] = b.logSent(eventKey{agent: s.Tag, kind: kind, detail: int32(variant)})
}

func (b *bot) hit(attacker *soldier, victim *sighting, damage int) {
	claim, err := b.battle.Hit(attacker.index, victim.index, damage)
	b.fight.fail(err)
	b.fight.tally.hitsSent++
	b.ledger.claims[claim] = b.logSent(eventKey{agent: attacker.Tag, victim: victim.soldier.Tag, isHit: true, detail: int32(damage)})
}

func (b *bot) logReceived(from *soldier, key eventKey) {
	seat := from.owner.seat
	b.ledger.received[seat] = append(b.ledger.received[seat], loggedEvent{eventKey: key, atS: b.fight.nowS})
}

func (b *bot) onActed(e client.Acted) {
	if s := b.known[e.Agent]; s != nil {
		b.logReceived(s, eventKey{agent: s.Tag, kind: e.Kind, detail: int32(e.Variant)})
	} else {
		b.ledger.strays++
	}
}

func (b *bot) onHurt(e client.Hurt) {
	if position, mine := b.ledger.claims[e.Claim]; mine {
		delete(b.ledger.claims, e.Claim)
		claimed := b.ledger.sent[position]
		victim := b.fight.soldiers[claimed.victim]
		victim.Health = max(victim.Health-int(claimed.detail), 0)
		return
	}
	attacker, victim := b.known[e.Attacker], b.known[e.Victim]
	if attacker == nil || victim == nil {
		b.ledger.strays++
		return
	}
	b.fight.judgeHit(b, attacker, e.Damage)
	b.logReceived(attacker, eventKey{agent: attacker.Tag, victim: victim.Tag, isHit: true, detail: int32(e.Damage)})
}

func (b *bot) onRefused(e client.Refused) {
	f, s := b.fight, b.known[e.Agent]
	honest := s == nil || s.owner == b && !s.tool
	switch e.Subject {
	case client.OfHit:
		position := b.ledger.claims[e.Claim]
		honest = honest && b.ledger.sent[position].detail != cheatDamage
		if !e.Observed {
			b.ledger.sent[position].refused = true
			delete(b.ledger.claims, e.Claim)
		}
	case client.OfAction:
		if !e.Observed {
			b.ledger.sent[b.ledger.variants[e.Variant]].refused = true
		}
	}
	switch {
	case !honest:
		return
	case e.Reason == wire.ReasonLate:
		if e.Subject == client.OfHit {
			f.tally.lateHits++
		}
		return
	case e.Subject == client.OfHit:
		f.tally.honestHitsRefused++
	case e.Subject == client.OfAction:
		f.tally.honestActionsRefused++
	default: // a move that observe mode let pass
		f.tally.honestCorrections++
	}
	f.noteRejection(s, e.At, e.Subject, e.Reason, e.Value, e.Limit)
}

func (f *fight) noteRejection(s *soldier, at time.Time, subject client.Subject, reason client.Reason, value, limit float64) {
	rejection := Rejection{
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

// reconcileEvents counts what each viewer that lasted to the end missed, beyond what it was told it had.
func (f *fight) reconcileEvents() {
	t := f.tally
	for _, viewer := range f.bots {
		if viewer.ended != nil && viewer.ended.Err != nil {
			continue
		}
		var total mismatch
		for _, sender := range f.bots {
			if sender != viewer {
				total.compare(sender.ledger.sent, viewer.ledger.received[sender.seat], t.eventLatencyMs)
			}
		}
		l := &viewer.ledger
		t.actionsShed += l.actionsShed
		t.eventsLost += max(total.missedActions-l.actionsShed, 0) + max(total.missedHits-l.hitsMerged, 0) + total.unexpected + l.strays
	}
}

type mismatch struct {
	missedActions, missedHits int
	// unexpected events came twice, out of order, or though they were refused.
	unexpected int
}

func (m *mismatch) compare(sent, received []loggedEvent, latencyMs *distribution) {
	places := map[eventKey][]int{}
	for place, event := range sent {
		if !event.refused {
			places[event.eventKey] = append(places[event.eventKey], place)
			m.miss(event, 1)
		}
	}
	next := 0
	for _, event := range received {
		candidates := places[event.eventKey]
		for len(candidates) > 0 && candidates[0] < next {
			candidates = candidates[1:]
		}
		if len(candidates) == 0 {
			m.unexpected++
			continue
		}
		match := sent[candidates[0]]
		next = candidates[0] + 1
		m.miss(match, -1)
		if match.measured {
			latencyMs.add((event.atS - match.atS) * 1000)
		}
	}
}

func (m *mismatch) miss(event loggedEvent, count int) {
	if event.isHit {
		m.missedHits += count
	} else {
		m.missedActions += count
	}
}
