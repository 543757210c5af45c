package roam

import (
	"fmt"
	"time"

	"github.com/battlesync/battlesync/client"
)

// maxListed bounds the faults, and the rejections, that an Outcome spells out.
const maxListed = 100

// Measure is what a sample is of.
type Measure int

// The measures, each in the unit that it names.
const (
	NearErrorM Measure = iota
	FarErrorM
	NearYawErrorDeg
	DisplayDelayMs
	UpdateGapMs
	EventLatencyMs
	JoinS
)

// Counts say what the bots did. docs/benchmark.md defines the keys.
type Counts struct {
	Encounters          int `json:"encounters"`
	EncountersCancelled int `json:"encounters_cancelled"`
	Joins               int `json:"joins"`
	DialogsOpened       int `json:"dialogs"`
	Offers              int `json:"offers"`
	CrossedOffers       int `json:"crossed_offers"`
	Trades              int `json:"trades"`
	Attacks             int `json:"attacks"`
	Visits              int `json:"visits"`
	VisitsAlone         int `json:"visits_alone"`
	LootRaces           int `json:"loot_races"`
	PickUpRaces         int `json:"pick_up_races"`
	Battles             int `json:"battles_fought"`
	Spectators          int `json:"spectators"`
	BattleDataWrites    int `json:"battle_data_writes"`
	ModMessages         int `json:"mod_messages"`
	SceneMessages       int `json:"scene_messages"`
	MapPositionsSent    int `json:"map_positions_sent"`
	MapPositionsHeard   int `json:"map_positions_heard"`
	Awards              int `json:"awards"`
}

// Outcome is the judgement of a run.
type Outcome struct {
	Counts
	Agents, EventsSent, HitsSent, Deaths, LateHits int
	EventsLost, ActionsShed, Desyncs, LinkBreaks   int
	// These are false rejections.
	Corrections, HitsRefused, ActionsRefused int
	Rejections                               []Rejection
	// Refusals counts by reason all that was refused outside the rules of movement and combat.
	Refusals map[string]int
	// Faults describe the first lost events and desyncs.
	Faults []string
}

// Rejection is the server's refusal of honest play in a scene.
type Rejection struct {
	client.Refused
	Soldier string
	TimeS   float64
}

func (b *bot) noteFault(format string, args ...any) {
	if o := &b.outcome; len(o.Faults) < maxListed {
		o.Faults = append(o.Faults, fmt.Sprintf("%s at t=%.2f: ", b.name, b.seconds(time.Now()))+fmt.Sprintf(format, args...))
	}
}

// desync marks the bot as out of step.
func (b *bot) desync(format string, args ...any) {
	b.outOfStep = true
	b.noteFault(format, args...)
}

// lose counts an event as lost.
func (b *bot) lose(format string, args ...any) {
	b.outcome.EventsLost++
	b.noteFault(format, args...)
}
