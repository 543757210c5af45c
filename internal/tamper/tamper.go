// Package tamper lets the benchmark's cheaters do what the client's API does not offer.
// The client package fills in the functions; battle is always a *client.Battle.
package tamper

import (
	"time"

	"github.com/battlesync/battlesync/agentmap"
)

var (
	// Seize makes the client upload moves for an agent of somebody else's, or stop doing so.
	Seize func(battle any, agent agentmap.Index, seized bool)
	// LeadClock stamps an agent's moves so far ahead of the scene's clock.
	LeadClock func(battle any, agent agentmap.Index, lead time.Duration)
)
