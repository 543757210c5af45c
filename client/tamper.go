package client

import (
	"time"

	"github.com/battlesync/battlesync/internal/tamper"
)

func init() {
	tamper.Seize = func(battle any, agent Index, seized bool) {
		b := battle.(*Battle)
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.removeMover(agent); seized {
			b.addMover(&mover{index: agent, sampling: true})
		}
	}
	tamper.LeadClock = func(battle any, agent Index, lead time.Duration) {
		b := battle.(*Battle)
		b.mu.Lock()
		defer b.mu.Unlock()
		if m := b.movers[agent]; m != nil && m.sampling {
			m.clockLead = lead
		}
	}
}
