package client

import "time"

// Event is something that has happened, in the lobby or in a scene. Later versions may add more, so ignore those you do not know.
type Event interface{ event() }

// Interrupted means that the link has broken, and the client is reconnecting. In the lobby,
// open challenges and encounters are void. In a battle the game may play on: its moves, stances, objects and requests are kept,
// but its actions, hits and mountings are dropped until the next CaughtUp.
type Interrupted struct{}

// StageChanged tells of the battle's phase and leaders, at first and when they change.
type StageChanged struct{ Stage }

// PartyChanged tells of each party, at first and when its owner or its state changes.
type PartyChanged struct{ Party }

// Acquired means that this client is now to simulate an agent, starting from Pose.
type Acquired struct {
	Agent Index
	Pose  Pose

	mover *mover
	// exact may be on a deck.
	exact Pose
}

// Relinquished means that an agent is no longer this client's to simulate, but to Sample.
type Relinquished struct{ Agent Index }

// TroopOffer names one TroopsOffered.
type TroopOffer uint32

// TroopsOffered means that an ally wants this client to simulate some of its agents. Call AcceptTroops or DeclineTroops within 30 s.
type TroopsOffered struct {
	Offer  TroopOffer
	From   ID
	Agents []Index
}

// TroopOfferEnded means that an offer has been answered, or no longer can be.
type TroopOfferEnded struct {
	Offer TroopOffer
	From  ID
}

// Muster names one Mustered.
type Muster uint32

// Mustered means that there is room for these men of a party that this client owns. Bring them, and their horses, with one
// Reinforce that has the Party and the Muster. Those that it leaves out never come.
type Mustered struct {
	Party  PartyID
	Muster Muster
	Troops []Reserve
}

// Unspawned means that a player's game could not create Count agents of a Troop. So many were Withdrawn.
type Unspawned struct {
	By               ID
	Name, Troop      string
	Count, Withdrawn int
}

// Mounted means that a rider got on or off a horse. When either of them is Removed, the two part without it.
type Mounted struct {
	Rider, Horse Index
	On           bool
	At           time.Time
	// Thrown means that a blow took him off. Take him off in the game even if he is this client's.
	Thrown bool
}

// StanceChanged means that somebody else's agent wields or does something else. It comes when ViewTime has reached At,
// with the progress that the animations have by then. An agent far from the focus may skip some, but not the last.
type StanceChanged struct {
	Agent  Index
	Stance Stance
	At     time.Time
}

// ObjectChanged tells of each object, at first and when it is put again, changes hands or is removed.
type ObjectChanged struct {
	Object
	Removed bool
	// Moved means that only its pose is news. While it moves, each Poll has one of these, with the pose at ViewTime.
	Moved bool
	// Acquired means that this client is to simulate it from this pose on, as after a Work, or a break in which it passed to another.
	Acquired bool
}

// Equipped means that somebody else's agent has another weapon in a slot, or none, or another Ammo or Usage.
type Equipped struct {
	Agent  Index
	Slot   uint8
	Weapon Weapon
}

// TimeScaleChanged means that battle time runs at another speed, or that a player asks for one. Run the game at its Scale.
type TimeScaleChanged struct {
	TimeScale

	serial uint32
}

// MemberChanged tells of each member of a battle, at first and when its Presence or Stalled changes.
type MemberChanged struct{ Member }

// Fielded answers Enter and Reinforce. The agent at position i of the army has the
// index First+i, unless it is among the Holes. With a Reason, none was fielded.
type Fielded struct {
	Wave   Wave
	Party  PartyID
	First  Index
	Holes  []Hole
	Reason Reason
}

// Spawned means that an agent which this game did not field has come into the battle, or into its sight.
type Spawned struct {
	Agent
	Pose Pose
}

// VisualsArrived follows Spawned, for an agent that has visuals. Do not change them: agents that look alike share them.
type VisualsArrived struct {
	Agent   Index
	Visuals []byte
}

// Acted means that somebody else's agent swung, released or blocked.
type Acted struct {
	Action
	// At is when; play it when ViewTime gets there.
	At time.Time
	// Pose holds the agent's position and look direction then. That of a Release is exact.
	Pose Pose
}

// Hurt is a hit that the server accepted. Nothing else changes health.
type Hurt struct {
	Kind             HitKind
	Attacker, Victim Index
	// Object is what was hit in place of a Victim, or 0.
	Object ObjectID
	// Blocked means that the victim's shield in the slot Shield took it.
	Blocked bool
	Shield  uint8
	Damage  int
	// Health is what the object, the shield or else the victim has left. For a victim, at 0 a Removed follows.
	Health int
	// Claim is what Hit returned, or 0 if the hit is somebody else's.
	Claim Claim
	// At is when it landed. Show it when ViewTime gets there, as its swing is.
	At time.Time
	// Effect has only KnockDown, KnockBack and Unhorse if the victim is far from this client's focus.
	Effect Effect
	// By is the Attacker.
	By Credit
}

// Removed means that an agent has left the battle for good.
type Removed struct {
	Agent Index
	Fate  Fate
	// Felled means that Killer and Blow are known: it was killed or wounded, and this client was not behind or away.
	Felled bool
	// Killer may have left the battle. It is the agent itself after a Fall, or harm from the Surroundings.
	Killer Index
	Blow   Blow
	// By is the Killer.
	By Credit
}

// Blow is the hit that felled an agent.
type Blow struct {
	Kind   HitKind
	Damage int
	At     time.Time
	Effect Effect
}

// ItemDropped tells of each drop. FromAgent means that it has just left the Slot of the Agent.
type ItemDropped struct {
	Drop
	FromAgent bool
	Agent     Index
	Slot      uint8
}

// PickedUp means that the Winner's Agent has a drop. With no Winner it has vanished, or went during a break.
type PickedUp struct {
	Drop
	Winner ID
	Ours   bool
	Agent  Index
	Slot   uint8
}

// DataChanged tells of the battle data, at first and when it changes.
type DataChanged struct {
	Category string
	Set      map[string]string
	Removed  []string
}

// CommandReceived stands in for DataChanged with Options.OlderCommands. After Interrupted, the lines start from no data.
type CommandReceived struct{ Line string }

// Corrected means that the server refused a move or a Relocate. Put the agent at To before its next Move.
type Corrected struct {
	Agent Index
	To    Pose
	// At is the time of the refused move.
	At           time.Time
	Reason       Reason
	Value, Limit float64

	mover *mover
	epoch uint8
	// exact may be on a deck.
	exact Vec3
}

// Refused means that this client broke a rule: Value was measured, and Limit allowed.
type Refused struct {
	Subject Subject
	Agent   Index
	// Claim is set for a hit, Variant for an action, Object for an object or its Work, Tag for a drop, Drop for a pick-up, and Slot for an Equip.
	Slot         uint8
	Tag          uint32
	Drop         DropID
	Object       ObjectID
	Claim        Claim
	Variant      uint16
	At           time.Time
	Reason       Reason
	Value, Limit float64
	// Observed means that the server only reports, and let it pass.
	Observed bool
}

// CaughtUp means that the events so far add up to the battle's present state. It comes after
// Enter, after a break, and after the link or the game has fallen behind.
type CaughtUp struct {
	// Changed agents have another health, weapon, stance or mount than the events have said. Read them with Agent.
	Changed                 []Index
	ActionsShed, HitsMerged int
}

// Ended is a battle's last event. It has the Result, or else an Err that says why this client is out.
type Ended struct {
	Result Result
	Err    error
}

func (MemberChanged) event()    {}
func (Fielded) event()          {}
func (Spawned) event()          {}
func (VisualsArrived) event()   {}
func (Acted) event()            {}
func (Hurt) event()             {}
func (Removed) event()          {}
func (Corrected) event()        {}
func (Refused) event()          {}
func (CaughtUp) event()         {}
func (Ended) event()            {}
func (Interrupted) event()      {}
func (StageChanged) event()     {}
func (PartyChanged) event()     {}
func (Acquired) event()         {}
func (Relinquished) event()     {}
func (Mounted) event()          {}
func (StanceChanged) event()    {}
func (ObjectChanged) event()    {}
func (Equipped) event()         {}
func (TimeScaleChanged) event() {}
func (ItemDropped) event()      {}
func (PickedUp) event()         {}
func (DataChanged) event()      {}
func (CommandReceived) event()  {}
func (TroopsOffered) event()    {}
func (TroopOfferEnded) event()  {}
func (Mustered) event()         {}
func (Unspawned) event()        {}
