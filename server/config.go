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
	"github.com/battlesync/battlesync/server/store"
)

// The defaults of a Config.
const (
	DefaultBudgetKbps = 1000
	DefaultTickRateHz = 30
	DefaultMaxPlayers = 1024
	DefaultGrace      = 120 * time.Second
	DefaultLoadLimit  = 15 * time.Minute

	DefaultRecordQuotaMB = 2000

	DefaultDialogTimeout    = 2 * time.Minute
	DefaultEncounterTimeout = 5 * time.Minute
)

// NoBudget is the BudgetKbps that sends every sample of every agent at the full rate.
const NoBudget = -1

// Config sets up a Server. Every zero value has a default.
type Config struct {
	// DataDir keeps the server's key, the results and the campaigns. With none, nothing outlasts the Server.
	DataDir  string
	Password string
	// BudgetKbps caps the traffic of a running battle, to and from each client.
	BudgetKbps int
	// UploadKbps caps the traffic to all clients together, which share it fairly. With 0 there is no cap.
	UploadKbps int
	TickRateHz int
	MaxPlayers int
	// Timeout is the silence after which a player has dropped.
	Timeout time.Duration
	// Grace is how long a player who has dropped may take to come back.
	Grace time.Duration
	// LoadLimit is how long a connected player may take to enter its battle.
	LoadLimit time.Duration
	// Rules should start from battle.DefaultRules.
	Rules *battle.Rules
	// WorldFile lists the places and the battlefields. With none, DefaultWorld does.
	WorldFile string
	// DialogTimeout ends a dialog in which nothing happens; EncounterTimeout, an encounter that is not started.
	DialogTimeout, EncounterTimeout time.Duration
	// HostKeys are the only keys allowed in the battle data's Host category. With none, any is.
	HostKeys []string
	// Record keeps a replay of each battle in the DataDir. The oldest go when they take more than RecordQuotaMB.
	Record        bool
	RecordQuotaMB int
	Log           zerolog.Logger

	// For tests: where scenes' clocks start, a way to break one, and a stand-in for the store.
	firstTick motion.Tick
	onTick    func(wire.BattleID)
	save      func(store.Result) error
}

func (c *Config) tick() time.Duration { return time.Second / time.Duration(c.TickRateHz) }

// budgetKbps is 0 for none.
func (c *Config) budgetKbps() int { return max(c.BudgetKbps, 0) }

func (c Config) withDefaults() Config {
	c.BudgetKbps = cmp.Or(c.BudgetKbps, DefaultBudgetKbps)
	c.TickRateHz = cmp.Or(c.TickRateHz, DefaultTickRateHz)
	c.MaxPlayers = cmp.Or(c.MaxPlayers, DefaultMaxPlayers)
	c.Timeout = cmp.Or(c.Timeout, netcode.DefaultTimeout)
	c.Grace = cmp.Or(c.Grace, DefaultGrace)
	c.LoadLimit = cmp.Or(c.LoadLimit, DefaultLoadLimit)
	c.DialogTimeout = cmp.Or(c.DialogTimeout, DefaultDialogTimeout)
	c.EncounterTimeout = cmp.Or(c.EncounterTimeout, DefaultEncounterTimeout)
	c.RecordQuotaMB = cmp.Or(c.RecordQuotaMB, DefaultRecordQuotaMB)
	rules := battle.DefaultRules()
	if c.Rules != nil {
		rules = *c.Rules
	}
	c.Rules = &rules
	return c
}

// Check returns an error that names the first setting that is out of range, as the serve command
// calls it. It takes no zero for a default.
func (c Config) Check() error {
	r := c.Rules
	if r == nil {
		r = new(battle.DefaultRules())
	}
	if r.Mode != battle.Enforce && r.Mode != battle.Observe {
		return fmt.Errorf("--mode is %q; it must be %s or %s", r.Mode, battle.Enforce, battle.Observe)
	}
	if c.BudgetKbps == NoBudget {
		c.BudgetKbps = DefaultBudgetKbps
	}
	for _, s := range []struct {
		name             string
		value, low, high float64
	}{
		{"--budget-kbps", float64(c.BudgetKbps), 64, 1e6},
		{"--upload-kbps, unless it is 0,", float64(cmp.Or(c.UploadKbps, 128)), 128, 1e8},
		{"--tick-rate", float64(c.TickRateHz), 10, 60},
		{"--max-players", float64(c.MaxPlayers), 2, wire.MaxPlayers},
		{"--timeout, in seconds,", c.Timeout.Seconds(), netcode.MinTimeout.Seconds(), 3600},
		{"--max-battle-players", float64(r.MaxMembers), 2, wire.MaxFoci},
		{"--max-spectators", float64(r.MaxSpectators), 0, wire.MaxSpectators},
		{"--dialog-timeout, in seconds,", c.DialogTimeout.Seconds(), 1, 86_400},
		{"--encounter-timeout, in seconds,", c.EncounterTimeout.Seconds(), 1, 86_400},
		{"--record-quota-mb", float64(c.RecordQuotaMB), 1, 1e8},
		{"--max-agents", float64(r.MaxAgents), 1, wire.MaxAgents},
		{"--max-health", float64(r.MaxHealth), 1, 1e9},
		{"--bounds-m", r.BoundsM, 1, motion.MaxCoordinateM},
		{"--foot-speed", r.FootSpeedMPerS, 0.1, 1000},
		{"--horse-speed", r.HorseSpeedMPerS, 0.1, 1000},
		{"--fall-speed", r.FallSpeedMPerS, 0.1, 1000},
		{"--shift-m", r.ShiftM, 0.1, 1000},
		{"--max-damage", float64(r.MaxDamage), 1, 1e9},
		{"--reach-m", r.ReachM, 0.1, 1000},
		{"--attacks-per-s", r.AttacksPerS, 0.1, 1000},
		{"--attack-burst", float64(r.AttackBurst), 1, 1000},
		{"--grace, in seconds,", c.Grace.Seconds(), 1, 3600},
		{"--load-limit, in seconds,", c.LoadLimit.Seconds(), 1, 86_400},
		{"--load-wait, in seconds,", r.LoadWait.Seconds(), 0, 86_400},
		{"--deploy-time, in seconds,", r.DeployTime.Seconds(), 0, 86_400},
		{"--missile-speed", r.MissileSpeedMPerS, 1, 10_000},
		{"--missile-range-m", r.MissileRangeM, 1, 100_000},
		{"--missile-flight, in seconds,", r.MissileFlight.Seconds(), 1, 120},
		{"--blast-m", r.BlastM, 0, 255},
		{"--max-charge-damage", float64(r.MaxChargeDamage), 0, 1e9},
		{"--heal-per-s", r.HealPerS, 0, 1e9},
		{"--max-victims", float64(r.MaxVictims), 1, 256},
	} {
		if !(s.value >= s.low && s.value <= s.high) { // this form refuses NaN
			return fmt.Errorf("%s is %.10g; it must be from %.10g to %.10g", s.name, s.value, s.low, s.high)
		}
	}
	return nil
}
