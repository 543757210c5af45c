package main

import (
	"fmt"
	"reflect"
	"time"

	"github.com/alecthomas/kong"

	"github.com/battlesync/battlesync/battle"
)

// ruleFlags converts to battle.Rules, so the compiler holds the two to the same fields.
type ruleFlags struct {
	Mode battle.Mode `default:"${Mode}" enum:"enforce,observe" help:"What to do about a broken rule: enforce, or observe and only report it."`

	MaxMembers    int     `name:"max-battle-players" default:"${MaxMembers}" help:"Players in one battle."`
	MaxSpectators int     `name:"max-spectators" default:"${MaxSpectators}" help:"Spectators of one battle or place."`
	LateJoin      bool    `name:"late-join" default:"${LateJoin}" negatable:"" help:"Whether players may join a battle that is under way (default: they may)."`
	MaxAgents     int     `name:"max-agents" default:"${MaxAgents}" help:"Living agents in one battle."`
	MaxHealth     int     `name:"max-health" default:"${MaxHealth}" help:"Health that an agent may declare."`
	BoundsM       float64 `name:"bounds-m" default:"${BoundsM}" help:"Distance from the origin, along any axis."`

	FootSpeedMPerS  float64 `name:"foot-speed" default:"${FootSpeedMPerS}" help:"Speed on foot, in m/s."`
	HorseSpeedMPerS float64 `name:"horse-speed" default:"${HorseSpeedMPerS}" help:"Speed of a horse, in m/s."`
	FallSpeedMPerS  float64 `name:"fall-speed" default:"${FallSpeedMPerS}" help:"Speed of a fall, in m/s."`
	ShiftM          float64 `name:"shift-m" default:"${ShiftM}" help:"Sudden shift, as from a knock-back."`

	MaxDamage   int     `name:"max-damage" default:"${MaxDamage}" help:"Damage of one blow, whatever its weapon declares."`
	ReachM      float64 `name:"reach-m" default:"${ReachM}" help:"Reach of a melee weapon."`
	AttacksPerS float64 `name:"attacks-per-s" default:"${AttacksPerS}" help:"Attacks of one agent in a second."`
	AttackBurst int     `name:"attack-burst" default:"${AttackBurst}" help:"Attacks of one agent at once."`
	MaxVictims  int     `name:"max-victims" default:"${MaxVictims}" help:"Victims of one swing."`

	MissileSpeedMPerS float64       `name:"missile-speed" default:"${MissileSpeedMPerS}" help:"Speed of a missile, in m/s."`
	MissileRangeM     float64       `name:"missile-range-m" default:"${MissileRangeM}" help:"Range of a missile."`
	MissileFlight     time.Duration `name:"missile-flight" default:"${MissileFlight}" help:"Time that a missile flies."`
	RequireAim        bool          `name:"require-aim" default:"${RequireAim}" negatable:"" help:"Whether every missile must say which way it flies (default: it need not)."`
	BlastM            float64       `name:"blast-m" default:"${BlastM}" help:"Radius of area damage."`
	MaxChargeDamage   int           `name:"max-charge-damage" default:"${MaxChargeDamage}" help:"Damage of a horse's charge."`
	HealPerS          float64       `name:"heal-per-s" default:"${HealPerS}" help:"Health that one agent regains in a second."`
	FriendlyFire      bool          `name:"friendly-fire" default:"${FriendlyFire}" negatable:"" help:"Whether hits on one's own side count (default: they do)."`

	LoadWait   time.Duration `name:"load-wait" default:"${LoadWait}" help:"Time that the first to have loaded waits for the others."`
	DeployTime time.Duration `name:"deploy-time" default:"${DeployTime}" help:"Time to deploy."`

	LoneBlows        bool          `kong:"-"`
	UnarmedDamage    int           `name:"unarmed-damage" default:"${UnarmedDamage}" help:"Damage of a punch, a kick or a bash."`
	MaxPierced       int           `name:"max-pierced" default:"${MaxPierced}" help:"Victims that one missile passes through."`
	HarmPerS         float64       `name:"harm-per-s" default:"${HarmPerS}" help:"Times in a second that water, fire and the like hurt one agent."`
	Equipping        bool          `name:"equipping" default:"${Equipping}" negatable:"" help:"Whether players may give their agents other weapons in a battle (default: they may)."`
	MissileDragPerM  float64       `name:"missile-drag" default:"${MissileDragPerM}" help:"Share of its speed that a missile loses in a metre."`
	ObjectSpeedMPerS float64       `name:"object-speed" default:"${ObjectSpeedMPerS}" help:"Speed of a ship or a tower that carries agents, in m/s."`
	MaxTimeScale     float64       `name:"max-time-scale" default:"${MaxTimeScale}" help:"Speed of battle time, where 1 is normal. With 0 it cannot be changed at all."`
	TimeControl      battle.Who    `name:"time-control" default:"${TimeControl}" enum:"never,host,all" help:"Who pauses, slows or hurries a battle of several players: never, host, or all if they agree."`
	MaxPause         time.Duration `name:"max-pause" default:"${MaxPause}" help:"Length of a pause in a battle of several players."`
	Placement        battle.Who    `name:"placement" default:"${Placement}" enum:"never,host,all" help:"Whose scripts may teleport their agents in mid-battle: never, host or all."`
}

// rules always allows lone blows, since a player who is alone sends no swings.
func (f ruleFlags) rules() *battle.Rules {
	f.LoneBlows = true
	return new(battle.Rules(f))
}

// ruleDefaults names each default rule after its field.
func ruleDefaults() kong.Vars {
	defaults := kong.Vars{}
	for field, value := range reflect.ValueOf(battle.DefaultRules()).Fields() {
		defaults[field.Name] = fmt.Sprint(value)
	}
	return defaults
}
