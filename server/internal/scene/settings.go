package scene

import (
	"cmp"
	"time"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/internal/span"
	"github.com/battlesync/battlesync/netcode"
)

const DefaultBudgetKbps, NoBudget = 1000, -1

// Settings are the lobby's, so that a battle node needs none of its own.
type Settings struct {
	TickRateHz, BudgetKbps    int
	Timeout, Grace, LoadLimit time.Duration
	Rules                     battle.Rules
	HostKeys                  []string
	// TicketKey signs one scene's tickets.
	TicketKey []byte
}

// Tick is the length of one.
func (s *Settings) Tick() time.Duration { return time.Second / time.Duration(s.TickRateHz) }

// Budget is in kbit/s, and 0 for none.
func (s *Settings) Budget() int { return max(s.BudgetKbps, 0) }

// Check names the first setting that is out of range, as the serve command calls it.
func (s *Settings) Check() error {
	budgetKbps := s.BudgetKbps
	if budgetKbps == NoBudget {
		budgetKbps = DefaultBudgetKbps
	}
	return cmp.Or(
		span.Check("--budget-kbps", float64(budgetKbps), 64, 1e6),
		span.Check("--tick-rate", float64(s.TickRateHz), 10, 60),
		span.Check("--timeout, in seconds,", s.Timeout.Seconds(), netcode.MinTimeout.Seconds(), 3600),
		span.Check("--grace, in seconds,", s.Grace.Seconds(), 1, 3600),
		span.Check("--load-limit, in seconds,", s.LoadLimit.Seconds(), 1, 86_400),
		s.Rules.Check(),
	)
}
