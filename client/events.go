package client

import "time"

// Event is one of the types below. Later versions may add more, so ignore those you do not know.
type Event interface{ event() }

// Challenged means that another player wants a battle. Call Accept or Decline.
type Challenged struct {
	By       ID
	Name     string
	Location string
}

// ChallengeEnded means that a challenge can no longer be answered.
type ChallengeEnded struct{ By ID }

// Disconnected is the lobby's last event. Err is a *RefusedError if the server said
// goodbye, ErrTimeout if it went silent, and ErrClosed after Close.
type Disconnected struct{ Err error }

// MemberChanged tells of each member of a battle, at first and when its Presence changes.
type MemberChanged struct{ Member }

// Fielded answers Enter and Reinforce. The agent at position i of the army has the
// index First+i, unless it is among the Holes. With a Reason, none was fielded.
type Fielded struct {
	Wave   Wave
	First  Index
	Holes  []Hole
	Reason Reason
}

// Spawned means that somebody else's agent has come into the battle.
type Spawned struct {
	Agent
	Pose Pose
}

// VisualsArrived follows Spawned, for an agent that has visuals.
type VisualsArrived struct {
	Agent   Index
	Visuals []byte
}

// Acted means that somebody else's agent swung, released or blocked.
type Acted struct {
	Action
	// At is when; play it when ViewTime gets there.
	At time.Time
	// Pose holds the agent's position and look direction then.
	Pose Pose
}

// Hurt is a hit that the server accepted. Nothing else changes health.
type Hurt struct {
	Attacker, Victim Index
	Damage           int
	// Health is what the victim has left. At 0, a Removed follows.
	Health int
	// Claim is what Hit returned, or 0 if the hit is somebody else's.
	Claim Claim
}

// Removed means that an agent has left the battle for good.
type Removed struct {
	Agent Index
	Fate  Fate
}

// Corrected means that the server refused a move. Put the agent at To before its next Move.
type Corrected struct {
	Agent Index
	To    Pose
	// At is the time of the refused move.
	At           time.Time
	Reason       Reason
	Value, Limit float64

	epoch uint8
}

// Refused means that this client broke a rule: Value was measured, and Limit allowed.
type Refused struct {
	Subject Subject
	Agent   Index
	// Claim is set for a hit, and Variant for an action.
	Claim        Claim
	Variant      uint16
	At           time.Time
	Reason       Reason
	Value, Limit float64
	// Observed means that the server only reports, and let it pass.
	Observed bool
}

// CaughtUp means that the events so far add up to the battle's present state. It comes after
// Enter, and after the link or the game has fallen behind. Actions were then shed and hits
// merged: Healths has the outcome for each agent that they hurt.
type CaughtUp struct {
	Healths                 map[Index]int
	ActionsShed, HitsMerged int
}

// Ended is a battle's last event. It has the Result, or else an Err that says why this client is out.
type Ended struct {
	Result Result
	Err    error
}

func (Challenged) event()     {}
func (ChallengeEnded) event() {}
func (Disconnected) event()   {}
func (MemberChanged) event()  {}
func (Fielded) event()        {}
func (Spawned) event()        {}
func (VisualsArrived) event() {}
func (Acted) event()          {}
func (Hurt) event()           {}
func (Removed) event()        {}
func (Corrected) event()      {}
func (Refused) event()        {}
func (CaughtUp) event()       {}
func (Ended) event()          {}
