package battle

import (
	"cmp"
	"fmt"
	"time"

	"github.com/battlesync/battlesync/internal/span"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Mode says what happens when a rule is broken.
type Mode string

const (
	// Enforce refuses it.
	Enforce Mode = "enforce"
	// Observe reports it and lets it pass. Ownership and well-formedness are still enforced.
	Observe Mode = "observe"
)

// Who says which players may do something.
type Who string

// The answers. The zero value is Nobody too.
const (
	Nobody    Who = "never"
	TheHost   Who = "host"
	Everybody Who = "all"
)

// Rules are the limits that a mod may need to change.
type Rules struct {
	Mode Mode

	MaxMembers, MaxSpectators int
	// LateJoin lets players join a battle that is under way.
	LateJoin bool
	// MaxAgents bounds the living agents of all members together.
	MaxAgents int
	MaxHealth int
	// BoundsM is how far from the origin an agent may be, along any axis.
	BoundsM float64

	// The speeds apply to horizontal movement, and separately to climbing.
	FootSpeedMPerS, HorseSpeedMPerS float64
	FallSpeedMPerS                  float64
	// ShiftM is the most unused allowance that an agent keeps, for knock-backs and ladders.
	ShiftM float64

	MaxDamage   int
	ReachM      float64
	AttacksPerS float64
	AttackBurst int
	// MaxVictims is how many one swing may hit.
	MaxVictims int

	MissileSpeedMPerS, MissileRangeM float64
	MissileFlight                    time.Duration
	// RequireAim refuses a release that leaves out its velocity. Such a missile could fly any way.
	RequireAim bool
	// BlastM caps what a weapon declares.
	BlastM          float64
	MaxChargeDamage int
	// HealPerS is the health that one agent may regain a second. With 0 there is no healing.
	HealPerS     float64
	FriendlyFire bool

	// LoadWait is how long the first to have loaded waits for the others, who then join late.
	LoadWait time.Duration
	// DeployTime is how long a player may take to deploy.
	DeployTime time.Duration

	// Each of the rest takes a freedom away at its zero value. Replays of format 1 were fought without any of them.

	// LoneBlows lets a melee claim stand without a swing before it. Only replays of version 1 lack it.
	LoneBlows     bool
	UnarmedDamage int
	// MaxPierced is how many victims a missile may pass through.
	MaxPierced int
	// HarmPerS is how often the surroundings may hurt one agent.
	HarmPerS float64
	// Equipping lets owners give their agents other weapons, and lay new ones down.
	Equipping bool
	// MissileDragPerM is the most of its speed that a missile loses in a metre.
	MissileDragPerM float64
	// ObjectSpeedMPerS limits an object that carries agents, and separately its rim as it turns.
	ObjectSpeedMPerS float64
	// MaxTimeScale of 0 keeps battle time to the wall clock, even for a player who is alone.
	MaxTimeScale float64
	// TimeControl is who sets the time scale in company. Everybody means that all must agree.
	TimeControl Who
	// MaxPause is how long a pause in company may last.
	MaxPause time.Duration
	// Placement is who may put agents elsewhere in the middle of a battle.
	Placement Who
}

// DefaultRules leave a wide margin over the unmodded game.
func DefaultRules() Rules {
	return Rules{
		Mode:       Enforce,
		MaxMembers: 64, MaxSpectators: 8, LateJoin: true, MaxAgents: 2040, MaxHealth: 100_000, BoundsM: 16_384,
		FootSpeedMPerS: 10, HorseSpeedMPerS: 30, FallSpeedMPerS: 100, ShiftM: 4,
		MaxDamage: 2000, ReachM: 6, AttacksPerS: 5, AttackBurst: 10, MaxVictims: 8,
		MissileSpeedMPerS: 205, MissileRangeM: 600, MissileFlight: 20 * time.Second, BlastM: 5,
		MaxChargeDamage: 500, FriendlyFire: true,
		LoadWait: 3 * time.Minute, DeployTime: 3 * time.Minute,
		LoneBlows: true, UnarmedDamage: 50, MaxPierced: 3, HarmPerS: 10, Equipping: true, MissileDragPerM: 0.02, ObjectSpeedMPerS: 20,
		MaxTimeScale: 10, TimeControl: Everybody, MaxPause: 5 * time.Minute, Placement: Nobody,
	}
}

// Check returns an error that names, by its flag, the first rule that is out of range.
func (r *Rules) Check() error {
	if r.Mode != Enforce && r.Mode != Observe {
		return fmt.Errorf("--mode is %q; it must be %s or %s", r.Mode, Enforce, Observe)
	}
	return cmp.Or(
		span.Check("--max-battle-players", float64(r.MaxMembers), 2, wire.MaxFoci),
		span.Check("--max-spectators", float64(r.MaxSpectators), 0, wire.MaxSpectators),
		span.Check("--max-agents", float64(r.MaxAgents), 1, wire.MaxAgents),
		span.Check("--max-health", float64(r.MaxHealth), 1, 1e9),
		span.Check("--bounds-m", r.BoundsM, 1, motion.MaxCoordinateM),
		span.Check("--foot-speed", r.FootSpeedMPerS, 0.1, 1000),
		span.Check("--horse-speed", r.HorseSpeedMPerS, 0.1, 1000),
		span.Check("--fall-speed", r.FallSpeedMPerS, 0.1, 1000),
		span.Check("--shift-m", r.ShiftM, 0.1, 1000),
		span.Check("--max-damage", float64(r.MaxDamage), 1, 1e9),
		span.Check("--reach-m", r.ReachM, 0.1, 1000),
		span.Check("--attacks-per-s", r.AttacksPerS, 0.1, 1000),
		span.Check("--attack-burst", float64(r.AttackBurst), 1, 1000),
		span.Check("--load-wait, in seconds,", r.LoadWait.Seconds(), 0, 86_400),
		span.Check("--deploy-time, in seconds,", r.DeployTime.Seconds(), 0, 86_400),
		span.Check("--missile-speed", r.MissileSpeedMPerS, 1, 10_000),
		span.Check("--missile-range-m", r.MissileRangeM, 1, 100_000),
		span.Check("--missile-flight, in seconds,", r.MissileFlight.Seconds(), 1, 120),
		span.Check("--blast-m", r.BlastM, 0, 255),
		span.Check("--max-charge-damage", float64(r.MaxChargeDamage), 0, 1e9),
		span.Check("--heal-per-s", r.HealPerS, 0, 1e9),
		span.Check("--max-victims", float64(r.MaxVictims), 1, 256),
		span.Check("--unarmed-damage", float64(r.UnarmedDamage), 0, 1e9),
		span.Check("--max-pierced", float64(r.MaxPierced), 0, 63),
		span.Check("--harm-per-s", r.HarmPerS, 0, 1000),
		span.Check("--missile-drag", r.MissileDragPerM, 0, 1),
		span.Check("--object-speed", r.ObjectSpeedMPerS, 0, 1000),
		span.Check("--max-time-scale", r.MaxTimeScale, 0, wire.MaxPercent/wire.NormalPercent),
		span.Check("--max-pause, in seconds,", r.MaxPause.Seconds(), 0, 86_400),
		r.TimeControl.check("--time-control"),
		r.Placement.check("--placement"),
	)
}

func (w Who) check(flag string) error {
	if w != "" && w != Nobody && w != TheHost && w != Everybody {
		return fmt.Errorf("%s is %q; it must be %s, %s or %s", flag, w, Nobody, TheHost, Everybody)
	}
	return nil
}

// The limits that follow from the network, not from the game.
const (
	// historySpan is how old a claim may be, and how long the dead are remembered.
	historySpan = 10 * time.Second
	// stalestPicture is how old the positions and the news may be that a claim was aimed by.
	stalestPicture = 20 * time.Second
	maxRewind      = time.Second
	// newsSpan is how long an owner may not have heard that its rider was thrown.
	newsSpan = 5 * time.Second
	// maxUnseen caps the time in which an attacker is allowed to have moved unseen: half the longest outage.
	maxUnseen = 2500 * time.Millisecond
	// maxLag caps what one slow member adds to the others' display delay.
	maxLag = 200 * time.Millisecond
	// clockLeadTicks is how far ahead of the server's clock a sender's time still counts.
	clockLeadTicks = 2
	// viewSlackM covers the error of a viewer's picture.
	viewSlackM = 0.5

	// What one member may have the server relay or decode. All are far above real play.
	spawnsPerS                    = 200
	actionsPerS, actionsPerAgentS = 50, 4
	hitsPerS, hitsPerAgentS       = 50, 0.5
	harmPerAgentS                 = 2
	objectUpdatesPerS             = 60
	// relayedPerKbit actions a second take about a quarter of a viewer's budget.
	relayedPerKbit          = 3
	unbudgetedKbps          = 10_000
	blocksPerS, blockBurst  = 20, 40
	uploadBytesPerAgentTick = 16
)
