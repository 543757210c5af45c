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
	blocked       bool
	kind          uint8 // of action, or of hit
	detail        int32 // an action's variant, or a hit's damage
	// left is the health that a hit left, which tells like hits apart. Its sender may never learn it.
	left int32
}

const unknownHealth = -1

type loggedEvent struct {
	eventKey
	// beganS is before atS for a missile.
	atS, beganS       float64
	refused, measured bool
}

// ledger is a bot's record of the events that it sent and got.
type ledger struct {
	sent, received []loggedEvent
	// claims and variants lead from a verdict back to a place in sent.
	claims                  map[client.Claim]int
	variants                map[uint16]int
	actionsShed, hitsMerged int
	strays                  int // events about agents that it never heard of
}

func newLedger() ledger {
	return ledger{claims: map[client.Claim]int{}, variants: map[uint16]int{}}
}

func (b *bot) logSent(key eventKey) int {
	f := b.fight
	f.tally.eventsSent++
	b.ledger.sent = append(b.ledger.sent, loggedEvent{eventKey: key, atS: f.nowS, beganS: f.nowS, measured: f.measuring})
	return len(b.ledger.sent) - 1
}

func (b *bot) act(s *soldier, kind client.ActionKind) client.Shot {
	f := b.fight
	if a, _ := b.game.Agent(s.index); a.Owner != b.client.ID() { // the client would ignore it
		return 0
	}
	f.lastVariant++
	shot, err := b.game.Act(client.Action{Agent: s.index, Kind: kind, Variant: f.lastVariant})
	f.fail(err)
	b.ledger.variants[f.lastVariant] = b.logSent(eventKey{agent: s.Tag, kind: uint8(kind), detail: int32(f.lastVariant)})
	return shot
}

// hit fills in the attacker and the victim. What it returns is valid until the next event is sent.
func (b *bot) hit(attacker *soldier, victim *sighting, hit client.Hit) *loggedEvent {
	hit.Attacker, hit.Victim = attacker.index, victim.index
	claim, err := b.game.Hit(hit)
	b.fight.fail(err)
	b.fight.tally.hitsSent++
	b.ledger.claims[claim] = b.logSent(hitKey(attacker, victim.soldier, hit.Kind, hit.Blocked, hit.Damage))
	return &b.ledger.sent[b.ledger.claims[claim]]
}

func hitKey(attacker, victim *soldier, kind client.HitKind, blocked bool, damage int) eventKey {
	return eventKey{agent: attacker.Tag, victim: victim.Tag, isHit: true, kind: uint8(kind), blocked: blocked, detail: int32(damage), left: unknownHealth}
}

func (b *bot) logReceived(key eventKey) {
	b.ledger.received = append(b.ledger.received, loggedEvent{eventKey: key, atS: b.fight.nowS})
}

func (b *bot) onActed(e client.Acted) {
	if f := b.fight; f.measuring && !b.disturbed() {
		f.tally.actionsSeen++
		if e.At.Before(b.shownThrough) {
			f.tally.actionsLate++
		}
	}
	if s := b.game.Bodies[e.Agent]; s != nil {
		b.logReceived(eventKey{agent: s.Tag, kind: uint8(e.Kind), detail: int32(e.Variant)})
	} else {
		b.ledger.strays++
	}
}

func (b *bot) onHurt(e client.Hurt) {
	if position, mine := b.ledger.claims[e.Claim]; mine {
		delete(b.ledger.claims, e.Claim)
		claimed := &b.ledger.sent[position]
		claimed.left = int32(e.Health)
		b.noteVerdict(claimed)
		if victim := b.fight.soldiers[claimed.victim]; claimed.blocked {
			shield := &victim.Weapons[shieldSlot].ShieldHealth
			*shield = max(*shield-claimed.detail, 0)
		} else {
			victim.Health, victim.lastStruckS = max(victim.Health-int(claimed.detail), 0), max(victim.lastStruckS, claimed.atS)
		}
		return
	}
	attacker, victim := b.game.Bodies[e.Attacker], b.game.Bodies[e.Victim]
	if attacker == nil && victim != nil && len(b.windows) > 0 { // an archer who came and fell while the bot was away
		b.ledger.hitsMerged++
		return
	}
	if attacker == nil || victim == nil {
		b.ledger.strays++
		return
	}
	b.fight.judgeHit(b, attacker, e.Damage)
	key := hitKey(attacker, victim, e.Kind, e.Blocked, e.Damage)
	key.left = int32(e.Health)
	b.logReceived(key)
}

func (b *bot) noteVerdict(claimed *loggedEvent) {
	if f := b.fight; claimed.measured && !b.absentAt(claimed.atS) && !f.soldiers[claimed.agent].tool {
		f.tally.verdictLatencyMs.add((f.nowS - claimed.atS) * 1000)
	}
}

func (b *bot) onRefused(e client.Refused) {
	f, s := b.fight, b.game.Bodies[e.Agent]
	honest := s == nil || !s.tool
	late := lateRefusal{Refused: e, to: b, beganS: f.seconds(e.At), heardS: f.nowS, agent: s}
	switch e.Subject {
	case client.OfHit:
		position := b.ledger.claims[e.Claim]
		claimed := &b.ledger.sent[position]
		honest = honest && claimed.detail != cheatDamage
		late.agent, late.victim, late.beganS = f.soldiers[claimed.agent], f.soldiers[claimed.victim], claimed.beganS
		if e.Reason == wire.ReasonInterrupted {
			// An arrow that was released in a break may land after it. Its claim is never sent.
			claimed.refused = claimed.kind == uint8(client.Missile) && len(b.windows) > 0 && !b.absentAt(f.nowS)
			f.soldiers[claimed.victim].healthUnsure = true
			delete(b.ledger.claims, e.Claim)
		} else if !e.Observed {
			claimed.refused = true
			b.noteVerdict(claimed)
			delete(b.ledger.claims, e.Claim)
		}
	case client.OfAction:
		if !e.Observed {
			b.ledger.sent[b.ledger.variants[e.Variant]].refused = true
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
