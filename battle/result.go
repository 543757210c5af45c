package battle

import (
	"cmp"

	"github.com/battlesync/battlesync/netcode/wire"
)

type side struct {
	// lastLoss is how the side last lost strength, and so why it is beaten if it is.
	lastLoss wire.Reason
}

// Result returns the outcome, or nil while the battle goes on.
func (b *Battle) Result() *wire.Result { return b.result }

// standing reports whether the member has anybody on the field or still to come.
func (m *Member) standing() bool {
	return m.info.Presence == wire.Present && (!m.entered || len(m.agents) > 0 || m.reserves > 0)
}

// decide runs once a tick, so the order of that tick's messages does not pick the winner.
func (b *Battle) decide() {
	if b.result != nil {
		return
	}
	var standing [len(b.sides)]bool
	for _, m := range b.members {
		standing[m.info.Side] = standing[m.info.Side] || m.standing()
	}
	attackersLoss, defendersLoss := b.sides[wire.Attackers].lastLoss, b.sides[wire.Defenders].lastLoss
	switch {
	case standing[wire.Attackers] && standing[wire.Defenders]:
		return
	case standing[wire.Attackers]:
		b.result = &wire.Result{Winner: wire.Attackers, Reason: defendersLoss}
	case standing[wire.Defenders]:
		b.result = &wire.Result{Winner: wire.Defenders, Reason: attackersLoss}
	default:
		b.result = &wire.Result{Reason: cmp.Or(attackersLoss, defendersLoss)}
	}
	b.result.Reason = cmp.Or(b.result.Reason, wire.ReasonDefeat)
	for _, m := range b.members {
		m.SetBehind(false)
		m.send(b.result)
	}
}
