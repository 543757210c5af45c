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
		if a := b.agents[agent]; a != nil && a.mover != nil {
			return // it has become ours
		}
		if b.removeMover(agent); seized {
			b.addMover(&mover{index: agent, sampling: true}, nil)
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
