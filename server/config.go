package server

import (
	"cmp"
	"errors"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/internal/span"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/admission"
	"github.com/battlesync/battlesync/server/internal/scene"
)

// DefaultConfig has what the zero values of a Config stand for.
func DefaultConfig() Config {
	return Config{
		BudgetKbps: scene.DefaultBudgetKbps, TickRateHz: 30, MaxPlayers: 1024, RecordQuotaMB: 2000, Backups: 7,
		Timeout: netcode.DefaultTimeout, Grace: 2 * time.Minute, LoadLimit: 15 * time.Minute,
		DialogTimeout: 2 * time.Minute, EncounterTimeout: 5 * time.Minute, Cluster: ClusterConfig{DrainTime: 10 * time.Minute},
	}
}

// NoBudget is the BudgetKbps that sends every sample of every agent at the full rate.
const NoBudget = scene.NoBudget

// NoBackups is the Backups that makes no daily one.
const NoBackups = -1

// Admission says who can join a server.
type Admission = admission.Policy

const (
	// ByKey admits players from this machine, its local networks and its VPNs, and anybody who has the whole join string.
	ByKey = admission.ByKey
	// ByPassword admits whoever has the password, from anywhere.
	ByPassword = admission.ByPassword
	// Open admits anybody.
	Open = admission.Open
)

// Config sets up a Server. Every zero value has a default.
type Config struct {
	// DataDir keeps the server's key, the results and the campaigns. With none, nothing outlasts the Server.
	DataDir  string
	Password string
	// Open admits anybody. Without it or a Password, a player from outside the local networks needs the key in the JoinString.
	Open bool
	// Internet has the router asked to map the port. Relay is the "host:port" of a relay to register at, with its RelayToken if it needs one.
	Internet          bool
	Relay, RelayToken string
	// Backups is how many daily backups are kept in the DataDir.
	Backups int
	// BudgetKbps caps the traffic of a running battle, to and from each client.
	BudgetKbps int
	// UploadKbps caps the traffic to all clients together, which share it fairly. With 0 there is no cap.
	UploadKbps int
	TickRateHz int
	MaxPlayers int
	// MaxPlayersPerAddress holds for public addresses only. With 0 there is no limit.
	MaxPlayersPerAddress int
	// MaxMemoryMB is for the whole process, whose soft limit the caller should set a little below it. Well before it, nothing
	// new is admitted, and then the newest players are dropped. With 0 there is no limit.
	MaxMemoryMB int
	// MaxScenes bounds the battles and places that run in this process. With 0 only the players do.
	MaxScenes int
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
	// DatabaseQuotaMB is the size near which no more battles start. With 0 there is no limit.
	DatabaseQuotaMB int
	Cluster         ClusterConfig
	Log             zerolog.Logger
}

func (c *Config) sceneSettings() *scene.Settings {
	rules := battle.DefaultRules()
	if c.Rules != nil {
		rules = *c.Rules
	}
	return &scene.Settings{TickRateHz: c.TickRateHz, BudgetKbps: c.BudgetKbps, Timeout: c.Timeout, Grace: c.Grace, LoadLimit: c.LoadLimit, Rules: rules, HostKeys: c.HostKeys}
}

func (c Config) withDefaults() Config {
	defaults := DefaultConfig()
	c.BudgetKbps = cmp.Or(c.BudgetKbps, defaults.BudgetKbps)
	c.TickRateHz = cmp.Or(c.TickRateHz, defaults.TickRateHz)
	c.MaxPlayers = cmp.Or(c.MaxPlayers, defaults.MaxPlayers)
	c.Timeout = cmp.Or(c.Timeout, defaults.Timeout)
	c.Grace = cmp.Or(c.Grace, defaults.Grace)
	c.LoadLimit = cmp.Or(c.LoadLimit, defaults.LoadLimit)
	c.DialogTimeout = cmp.Or(c.DialogTimeout, defaults.DialogTimeout)
	c.EncounterTimeout = cmp.Or(c.EncounterTimeout, defaults.EncounterTimeout)
	c.RecordQuotaMB = cmp.Or(c.RecordQuotaMB, defaults.RecordQuotaMB)
	c.Backups = cmp.Or(c.Backups, defaults.Backups)
	c.Cluster.DrainTime = cmp.Or(c.Cluster.DrainTime, defaults.Cluster.DrainTime)
	c.Rules = &c.sceneSettings().Rules
	return c
}

// Check returns an error that names the first setting that is out of range, as the serve command
// calls it. It takes no zero for a default.
func (c Config) Check() error {
	if c.Backups == NoBackups {
		c.Backups = 0
	}
	if c.Open && c.Password != "" {
		return errors.New("--open admits anybody, and --password only those who know it; choose one")
	}
	return cmp.Or(
		c.sceneSettings().Check(),
		span.Check("--backups", float64(c.Backups), 0, 10_000),
		span.Check("--upload-kbps, unless it is 0,", float64(cmp.Or(c.UploadKbps, 128)), 128, 1e8),
		span.Check("--max-players", float64(c.MaxPlayers), 2, wire.MaxPlayers),
		span.Check("--dialog-timeout, in seconds,", c.DialogTimeout.Seconds(), 1, 86_400),
		span.Check("--encounter-timeout, in seconds,", c.EncounterTimeout.Seconds(), 1, 86_400),
		span.Check("--max-players-per-address", float64(c.MaxPlayersPerAddress), 0, wire.MaxPlayers),
		span.Check("--max-memory-mb, unless it is 0,", float64(cmp.Or(c.MaxMemoryMB, 64)), 64, 1e7),
		span.Check("--database-quota-mb", float64(c.DatabaseQuotaMB), 0, 1e8),
		span.Check("--max-scenes", float64(c.MaxScenes), 0, 1e6),
		c.Cluster.check(),
		c.checkWaysIn(),
		span.Check("--record-quota-mb", float64(c.RecordQuotaMB), 1, 1e8),
	)
}
