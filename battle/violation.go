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

func (b *Battle) report(m *Member, refusal wire.Refusal) {
	b.violations = append(b.violations, Violation{m.info.ID, refusal})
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
	if refusal.Reason == "" {
		return true
	}
	refusal.Observed = b.rules.Mode == Observe
	b.refuse(m, refusal)
	return refusal.Observed
}
