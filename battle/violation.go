package battle

import (
	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Violation is a broken rule, for the log and the counters.
type Violation struct {
	Client wire.ClientID
	wire.Refusal
	// ID is that of the Agent, if it NamesAgent.
	ID         agentmap.ID
	NamesAgent bool
	// To is where a move claimed to go.
	To motion.Point
	// Doer is the Agent as its mod knows it, and Victim whom a hit named. Either may be nil.
	Doer, Victim *Label
}

// Label tells a mod's author which agent is meant.
type Label struct {
	Troop string
	Tag   uint32
}

func labelOf(declared *wire.Agent) *Label { return &Label{declared.Troop, declared.Tag} }

// victimLabel returns that of the hit which is being judged, or nil.
func (b *Battle) victimLabel(m *Member) *Label {
	if hit, isHit := b.judged.(*wire.Hit); isHit && hit.Object == 0 && m.agentAt(hit.Victim) != nil {
		return labelOf(&m.agentAt(hit.Victim).declared)
	}
	return nil
}

// Violations returns those of the present tick.
func (b *Battle) Violations() []Violation { return b.violations }

// fault is the outcome of a check. The zero value is a pass.
type fault struct {
	reason       wire.Reason
	value, limit float64
}

func exceeds(reason wire.Reason, value, limit float64) fault {
	if value > limit {
		return fault{reason, value, limit}
	}
	return fault{}
}

func (f fault) of(subject wire.Subject, agent agentmap.Index, at motion.Tick) wire.Refusal {
	return wire.Refusal{Subject: subject, Agent: agent, Tick: uint32(at), Reason: f.reason, Value: f.value, Limit: f.limit}
}

func (f fault) ofObject(subject wire.Subject, id wire.ObjectID, at motion.Tick) wire.Refusal {
	refusal := f.of(subject, 0, at)
	refusal.Claim = uint32(id)
	return refusal
}

func (b *Battle) report(m *Member, refusal wire.Refusal) *Violation {
	v := Violation{Client: m.info.ID, Refusal: refusal}
	if a := m.agentAt(refusal.Agent); a != nil && refusal.Subject != wire.OfRoster && refusal.Subject != wire.OfObject && refusal.Subject != wire.OfTimeScale {
		v.ID, v.NamesAgent, v.Doer = a.id, true, labelOf(&a.declared)
	}
	if refusal.Subject == wire.OfHit {
		v.Victim = b.victimLabel(m)
	}
	return keep(&b.violations, v)
}

// refuse also tells the sender.
func (b *Battle) refuse(m *Member, refusal wire.Refusal) {
	if !refusal.Reason.Blameless() {
		b.report(m, refusal)
	}
	m.send(&refusal)
}

// passes deals with a rule that observe mode waives, and reports whether to carry on.
func (b *Battle) passes(m *Member, refusal wire.Refusal) bool {
	if b.original == nil {
		b.passed = refusal.Reason == "" || b.rules.Mode == Observe
	} else { // an action changes nothing but how its hits are judged
		b.passed = b.original.passed || refusal.Reason == "" && refusal.Subject == wire.OfAction
	}
	if refusal.Reason != "" {
		refusal.Observed = b.passed
		b.refuse(m, refusal)
	}
	return b.passed
}
