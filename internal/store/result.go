// Package store keeps battles' results and the campaign's records in SQLite, in the server's data directory.
package store

import "time"

// Result is one finished battle. Its JSON keys are those of "battlesync results --json".
type Result struct {
	// ID numbers results in the order of their saving. Commit ignores it.
	ID int64 `json:"id"`
	// Key is unique to the battle, so that saving it again changes nothing.
	Key string `json:"key"`
	// Battle is the ID that the players knew it by, which starts again with each run of the server.
	Battle uint32 `json:"battle"`
	// Lobby is the invite code, or "" for the default lobby.
	Lobby    string    `json:"lobby"`
	Location string    `json:"location"`
	Scene    string    `json:"scene"`
	Started  time.Time `json:"started"`
	Ended    time.Time `json:"ended"`
	// Winner is "attackers", "defenders", or "" for neither.
	Winner string `json:"winner"`
	Reason string `json:"reason"`
	// Cause says why it was aborted, where that is known.
	Cause   string   `json:"cause,omitempty"`
	Players []Player `json:"players"`
	Parties []Party  `json:"parties"`
	Objects []Object `json:"objects"`
	// Agents are left out of a list of results. Those of the first release have none.
	Agents []Agent `json:"agents,omitzero"`
	// Unsaved marks one that the store has yet to take.
	Unsaved bool `json:"unsaved,omitempty"`
	// IsDemo marks one of the demo's, which the store never has.
	IsDemo bool `json:"demo,omitempty"`
}

// Because returns the result with a Cause, if it was aborted.
func (r Result) Because(cause string) Result {
	if r.Reason == "aborted" {
		r.Cause = cause
	}
	return r
}

// Player is what one player's own troops did.
type Player struct {
	Client uint32 `json:"client"`
	// Player is the player ID, which outlasts the run.
	Player string `json:"player"`
	Name   string `json:"name"`
	Side   string `json:"side"`
	// Presence is how the player stood at the end: present, retreated, left and so on.
	Presence string `json:"presence"`
	Kills    int64  `json:"kills"`
	Damage   int64  `json:"damage"`
}

// Party is what became of one roster.
type Party struct {
	Party uint32 `json:"party"`
	// Name is the player's, or the NPC lord's ID.
	Name string `json:"name"`
	// Client is the player's, or 0 for an NPC party.
	Client uint32 `json:"client"`
	Side   string `json:"side"`
	// Reserves were never fielded.
	Reserves int64   `json:"reserves"`
	Troops   []Troop `json:"troops"`
}

// Troop counts the agents of one troop ID.
type Troop struct {
	Troop     string `json:"troop"`
	Survivors int64  `json:"survivors"`
	Killed    int64  `json:"killed"`
	Wounded   int64  `json:"wounded"`
	Routed    int64  `json:"routed"`
}

// Agent is what became of one man or horse, and what it did to the enemy.
type Agent struct {
	Tag   uint32 `json:"tag"`
	Troop string `json:"troop"`
	Party uint32 `json:"party"`
	Hero  bool   `json:"hero"`
	Horse bool   `json:"horse"`
	// Fate is standing, withdrawn, routed, wounded or killed.
	Fate      string `json:"fate"`
	Health    int64  `json:"health"`
	MaxHealth int64  `json:"max_health"`
	// FelledBy is a position in the result's Agents, from 0, or nil.
	FelledBy *int     `json:"felled_by"`
	Kills    int64    `json:"kills"`
	Damage   int64    `json:"damage"`
	Weapons  []Weapon `json:"weapons"`
}

// Weapon is what an agent did with one item, in one kind of hit.
type Weapon struct {
	Item   uint32 `json:"item"`
	Kind   string `json:"kind"`
	Kills  int64  `json:"kills"`
	Damage int64  `json:"damage"`
}

// Object is what a gate, a ship or the like had left when the battle ended, or when it was removed.
type Object struct {
	// Object is the game's own number for it.
	Object    uint32 `json:"object"`
	Health    int64  `json:"health"`
	MaxHealth int64  `json:"max_health"`
}
