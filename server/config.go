package server

import (
	"cmp"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// The defaults of a Config.
const (
	DefaultBudgetKbps = 1000
	DefaultTickRateHz = 30
	DefaultMaxPlayers = 1024
)

// Config sets up a Server. Every zero value has a default.
type Config struct {
	// DataDir keeps the server's key. With none, the key lasts as long as the Server.
	DataDir  string
	Password string
	// BudgetKbps caps the traffic of a running battle, to and from each client.
	BudgetKbps int
	TickRateHz int
	MaxPlayers int
	// Timeout is the silence after which a player has dropped.
	Timeout time.Duration
	// Rules should start from battle.DefaultRules.
	Rules *battle.Rules
	// Scenes lists the scene IDs for each location, in any letter case. Those under ""
	// serve every other location.
	Scenes map[string][]string
	Log    zerolog.Logger

	// For tests: where scenes' clocks start, and a way to break one.
	firstTick motion.Tick
	onTick    func(wire.BattleID)
}

func (c Config) withDefaults() Config {
	c.BudgetKbps = cmp.Or(c.BudgetKbps, DefaultBudgetKbps)
	c.TickRateHz = cmp.Or(c.TickRateHz, DefaultTickRateHz)
	c.MaxPlayers = cmp.Or(c.MaxPlayers, DefaultMaxPlayers)
	c.Timeout = cmp.Or(c.Timeout, netcode.DefaultTimeout)
	rules := battle.DefaultRules()
	if c.Rules != nil {
		rules = *c.Rules
	}
	c.Rules = &rules
	return c
}

// Check returns what New would say about the settings.
func (c Config) Check() error {
	c = c.withDefaults()
	r := c.Rules
	if r.Mode != battle.Enforce && r.Mode != battle.Observe {
		return fmt.Errorf("the mode is %q; it must be %s or %s", r.Mode, battle.Enforce, battle.Observe)
	}
	for _, s := range []struct {
		name             string
		value, low, high float64
	}{
		{"the budget in kbit/s", float64(c.BudgetKbps), 64, 1e6},
		{"the tick rate in Hz", float64(c.TickRateHz), 10, 60},
		{"the player limit", float64(c.MaxPlayers), 2, wire.MaxPlayers},
		{"the timeout in seconds", c.Timeout.Seconds(), netcode.MinTimeout.Seconds(), 3600},
		{"the limit of players in a battle", float64(r.MaxMembers), 2, wire.MaxFoci},
		{"the agent limit", float64(r.MaxAgents), 1, wire.MaxAgents},
		{"the health limit", float64(r.MaxHealth), 1, 1e9},
		{"the bounds in m", r.BoundsM, 1, motion.MaxCoordinateM},
		{"the foot speed in m/s", r.FootSpeedMPerS, 0.1, 1000},
		{"the horse speed in m/s", r.HorseSpeedMPerS, 0.1, 1000},
		{"the fall speed in m/s", r.FallSpeedMPerS, 0.1, 1000},
		{"the shift in m", r.ShiftM, 0.1, 1000},
		{"the damage limit", float64(r.MaxDamage), 1, 1e9},
		{"the reach in m", r.ReachM, 0.1, 1000},
		{"the attacks a second", r.AttacksPerS, 0.1, 1000},
		{"the attack burst", float64(r.AttackBurst), 1, 1000},
		{"the victims of a swing", float64(r.MaxVictims), 1, 256},
	} {
		if !(s.value >= s.low && s.value <= s.high) { //nolint:staticcheck // this form refuses NaN
			return fmt.Errorf("%s is %.10g; it must be from %.10g to %.10g", s.name, s.value, s.low, s.high)
		}
	}
	for location, scenes := range c.Scenes {
		for _, scene := range scenes {
			if _, err := wire.Marshal(&wire.Ticket{Scene: scene}); err != nil {
				return fmt.Errorf("a scene of location %q: %w", location, err)
			}
		}
	}
	return nil
}
