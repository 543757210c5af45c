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
	BlastM            float64       `name:"blast-m" default:"${BlastM}" help:"Radius of area damage."`
	MaxChargeDamage   int           `name:"max-charge-damage" default:"${MaxChargeDamage}" help:"Damage of a horse's charge."`
	HealPerS          float64       `name:"heal-per-s" default:"${HealPerS}" help:"Health that one agent regains in a second."`
	FriendlyFire      bool          `name:"friendly-fire" default:"${FriendlyFire}" negatable:"" help:"Whether hits on one's own side count (default: they do)."`

	LoadWait   time.Duration `name:"load-wait" default:"${LoadWait}" help:"Time that the first to have loaded waits for the others."`
	DeployTime time.Duration `name:"deploy-time" default:"${DeployTime}" help:"Time to deploy."`
}

// ruleDefaults names each default rule after its field.
func ruleDefaults() kong.Vars {
	defaults := kong.Vars{}
	for field, value := range reflect.ValueOf(battle.DefaultRules()).Fields() {
		defaults[field.Name] = fmt.Sprint(value)
	}
	return defaults
}
