package bench

import (
	"fmt"

	"github.com/battlesync/battlesync/client"
)

// eventKey is what a sender and a viewer can both tell of an event.
type eventKey struct {
	agent, victim                          uint32          // tags
	object                                 client.ObjectID // that was hit, or that an action was made with
	isHit                                  bool
	blocked, aimed, knocksDown, knocksBack bool
	kind                                   uint8 // of action, or of hit
	detail                                 int32 // an action's variant, or a hit's damage
	// left is the health that a hit left, which tells like hits apart. Its sender may never learn it.
	left int32
}

const unknownHealth = -1

func (k eventKey) String() string {
	if k.isHit {
		return fmt.Sprintf("%v hit of agent %d on %d, for %d", client.HitKind(k.kind), k.agent, k.victim, k.detail)
	}
	return fmt.Sprintf("%v of agent %d", client.ActionKind(k.kind), k.agent)
}

type loggedEvent struct {
	eventKey
	// beganS is before atS for a missile.
	atS, beganS       float64
	refused, measured bool
	// effect is a hit's. A viewer who is far away gets no body part or damage type.
	effect client.Effect
}

// ledger is a bot's record of the events that it sent and got.
type ledger struct {
	sent, received []loggedEvent
	// claims and variants lead from a verdict back to a place in sent.
	claims                  map[client.Claim]int
	variants                map[uint16]int
	actionsShed, hitsMerged int
	strays                  []loggedEvent // events about agents that it never heard of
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

// act fills in the agent and the variant.
func (b *bot) act(s *soldier, action client.Action) client.Shot {
	f := b.fight
	if !b.owns(s) { // the client would ignore it
		return 0
	}
	f.lastVariant++
	action.Agent, action.Variant = s.index, f.lastVariant
	shot, err := b.game.Act(action)
	f.fail(err)
	b.ledger.variants[f.lastVariant] = b.logSent(actionKey(s, action))
	return shot
}

func actionKey(s *soldier, action client.Action) eventKey {
	return eventKey{agent: s.Tag, object: action.Object, kind: uint8(action.Kind), aimed: action.Velocity != client.Vec3{}, detail: int32(action.Variant)}
}

// hit fills in the attacker and the victim. What it returns is valid until the next event is sent.
func (b *bot) hit(attacker *soldier, victim *sighting, hit client.Hit) *loggedEvent {
	hit.Victim, victim.struckS = victim.index, b.fight.nowS
	return b.claimHit(attacker, victim.soldier.Tag, hit)
}

func (b *bot) hitProp(attacker *soldier, p *prop, hit client.Hit) {
	hit.Object = p.ID
	b.claimHit(attacker, 0, hit)
}

func (b *bot) claimHit(attacker *soldier, victimTag uint32, hit client.Hit) *loggedEvent {
	hit.Attacker = attacker.index
	claim, err := b.game.Hit(hit)
	b.fight.fail(err)
	b.fight.tally.hitsSent++
	asHeard := client.Hurt{Kind: hit.Kind, Object: hit.Object, Blocked: hit.Blocked, Damage: hit.Damage, Health: unknownHealth, Effect: hit.Effect}
	b.ledger.claims[claim] = b.logSent(hitKey(attacker.Tag, victimTag, &asHeard))
	claimed := &b.ledger.sent[b.ledger.claims[claim]]
	claimed.effect = hit.Effect
	return claimed
}

func hitKey(attacker, victim uint32, e *client.Hurt) eventKey {
	return eventKey{
		agent: attacker, victim: victim, object: e.Object, isHit: true, kind: uint8(e.Kind), detail: int32(e.Damage), left: int32(e.Health),
		blocked: e.Blocked, knocksDown: e.Effect.KnockDown, knocksBack: e.Effect.KnockBack,
	}
}

// couldShow reports whether a viewer's event has a claim's effect, or else none of its detail.
func (e *loggedEvent) couldShow(claimed *loggedEvent) bool {
	return e.effect.BodyPart == 0 || e.effect.BodyPart == claimed.effect.BodyPart && e.effect.DamageType == claimed.effect.DamageType
}

func (b *bot) logReceived(key eventKey, effect client.Effect) {
	b.ledger.received = append(b.ledger.received, loggedEvent{eventKey: key, atS: b.fight.nowS, effect: effect})
}

func (b *bot) onActed(e client.Acted) {
	if f := b.fight; f.measuring && !b.disturbed() {
		f.tally.actionsSeen++
		if e.At.Before(b.shownThrough) {
			f.tally.actionsLate++
		}
	}
	if s := b.game.Bodies[e.Agent]; s != nil {
		b.fight.judgeLaunch(s, e.Velocity)
		b.logReceived(actionKey(s, e.Action), client.Effect{})
	} else {
		b.logStray(eventKey{kind: uint8(e.Kind)})
	}
}

func (b *bot) logStray(key eventKey) {
	b.ledger.strays = append(b.ledger.strays, loggedEvent{eventKey: key, atS: b.fight.nowS})
}

func (b *bot) onHurt(e client.Hurt) {
	attacker, victim, target := b.game.Bodies[e.Attacker], b.game.Bodies[e.Victim], b.fight.propWith(e.Object)
	var victimTag uint32
	if target != nil {
		b.viewOf(target).Health = e.Health
	} else if victim != nil {
		victimTag = victim.Tag
		if victim.owner == b {
			b.obey(victim, e.Effect)
		}
	}
	found := victim != nil || target != nil
	switch position, mine := b.ledger.claims[e.Claim]; {
	case mine:
		delete(b.ledger.claims, e.Claim)
		claimed := &b.ledger.sent[position]
		claimed.left = int32(e.Health)
		b.noteVerdict(claimed)
		b.fight.count(claimed)
	case attacker == nil && found && len(b.windows) > 0: // an archer who came and fell while the bot was away
		b.ledger.hitsMerged++
	case attacker == nil || !found:
		b.logStray(hitKey(0, victimTag, &e))
	default:
		b.fight.judgeHit(b, attacker, e.Damage)
		b.logReceived(hitKey(attacker.Tag, victimTag, &e), e.Effect)
	}
}

// count applies a claim that the server has accepted to the truth, as it was made.
func (f *fight) count(claimed *loggedEvent) {
	if !f.soldiers[claimed.agent].tool {
		f.tally.deeds[client.HitKind(claimed.kind).String()]++
	}
	if p := f.propWith(claimed.object); p != nil {
		p.Health, p.lastStruckS = max(p.Health-int(claimed.detail), 0), max(p.lastStruckS, claimed.atS)
		f.tally.deeds[objectHit]++
		return
	}
	victim := f.soldiers[claimed.victim]
	victim.thrown = victim.thrown || claimed.effect.Unhorse
	if claimed.blocked {
		shield := &victim.Weapons[shieldSlot].ShieldHealth
		*shield = max(*shield-claimed.detail, 0)
	} else {
		victim.Health, victim.lastStruckS = max(victim.Health-int(claimed.detail), 0), max(victim.lastStruckS, claimed.atS)
	}
}

// doubtHealth is for a claim whose verdict will never come.
func (f *fight) doubtHealth(claimed *loggedEvent) {
	if p := f.propWith(claimed.object); p != nil {
		p.healthUnsure = true
	} else {
		f.soldiers[claimed.victim].healthUnsure = true
	}
}

func (b *bot) noteVerdict(claimed *loggedEvent) {
	if f := b.fight; claimed.measured && !b.absentAt(claimed.atS) && !f.soldiers[claimed.agent].tool {
		f.tally.verdictLatencyMs.add((f.nowS - claimed.atS) * 1000)
	}
}
