package client

import (
	"errors"
	"fmt"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// These are defined with the protocol, and named here so that a game needs one import.
type (
	// Index names an agent. A client's first roster is 0 to n-1; the server numbers all others.
	Index = agentmap.Index
	// ID names a player on one server.
	ID = wire.ClientID
	// BattleID names a battle on one server.
	BattleID = wire.BattleID
	// Player is somebody on the server.
	Player = wire.Player
	// Member is somebody in a battle.
	Member = wire.Member
	// Side is Attackers, Defenders or NoSide.
	Side = wire.Side
	// Kind is Foot or Horse.
	Kind = wire.Kind
	// Weapon is what an agent holds in one slot.
	Weapon = wire.Weapon
	// ActionKind is Swing, Release or Block.
	ActionKind = wire.ActionKind
	// HitKind is Melee, Missile, Area, Charge, Fall or Heal.
	HitKind = wire.HitKind
	// Phase is Loading, Deployment or Fighting. The Ended event follows them.
	Phase = wire.Phase
	// Stage is a battle's phase, its host, and who leads each side.
	Stage = wire.Stage
	// PartyID names a party within a battle.
	PartyID = wire.PartyID
	// Party is one roster of agents on one side: a player's, or an NPC lord's.
	Party = wire.Party
	// Stance is what an agent wields, and its two animation channels.
	Stance = wire.Stance
	// Channel is one animation channel.
	Channel = wire.Channel
	// ObjectID is the game's own number for an object. It is not 0.
	ObjectID = wire.ObjectID
	// Score is a player's part of a Result.
	Score = wire.Score
	// Casualties is a party's part of a Result.
	Casualties = wire.Casualties
	// TroopCount is one troop ID's part of Casualties.
	TroopCount = wire.TroopCount
	// Fate is Killed, Wounded, Routed or Withdrawn.
	Fate = wire.Fate
	// Presence is Present, Away, Retreated, Surrendered, Left or Dropped.
	Presence = wire.Presence
	// Subject is what was refused: OfMove, OfHit and so on.
	Subject = wire.Subject
	// Reason is a code such as "out_of_reach". The rules document lists them.
	Reason = wire.Reason
	// Hole is an entry of an army that the server refused.
	Hole = wire.Hole
	// Result is a battle's outcome.
	Result = wire.Result
	// Vec3 is a position in metres. Z is up.
	Vec3 = motion.Vec3
	// Pose is where an agent is and how it moves.
	Pose = motion.Pose
)

// The values of those types.
const (
	NoSide    = wire.NoSide
	Attackers = wire.Attackers
	Defenders = wire.Defenders

	Foot  = wire.Foot
	Horse = wire.Horse

	Swing   = wire.Swing
	Release = wire.Release
	Block   = wire.Block

	Killed    = wire.Killed
	Wounded   = wire.Wounded
	Routed    = wire.Routed
	Withdrawn = wire.Withdrawn

	Melee   = wire.Melee
	Missile = wire.Missile
	Area    = wire.Area
	Charge  = wire.Charge
	Fall    = wire.Fall
	Heal    = wire.Heal

	Loading    = wire.Loading
	Deployment = wire.Deployment
	Fighting   = wire.Fighting

	Present     = wire.Present
	Retreated   = wire.Retreated
	Left        = wire.Left
	Dropped     = wire.Dropped
	Away        = wire.Away
	Surrendered = wire.Surrendered

	OfMove   = wire.OfMove
	OfAction = wire.OfAction
	OfHit    = wire.OfHit
	OfRoster = wire.OfRoster
	OfMount  = wire.OfMount
	OfStance = wire.OfStance
	OfObject = wire.OfObject
)

// Errors to test for with errors.Is.
var (
	// ErrInterrupted means that the link is broken just now. The client is reconnecting.
	ErrInterrupted = errors.New("the link is broken; reconnecting")
	// ErrNewGame ends a battle when the server no longer knows this player: it has restarted, or the grace period is over.
	ErrNewGame = errors.New("the game that this battle was part of is over")
	// ErrTimeout means that the server went silent, and could not be reached again.
	ErrTimeout = netcode.ErrTimeout
	// ErrClosed means that the game closed the client, or left the battle.
	ErrClosed = netcode.ErrClosed
	// ErrWrongServer means that the server's key does not match the join string.
	ErrWrongServer = netcode.ErrWrongServer
	// ErrNotOwned means that an index is not one of this client's agents.
	ErrNotOwned = errors.New("not one of this client's agents")
	// ErrBadPose means that a pose has a number that is not finite, or is absurdly large.
	ErrBadPose = errors.New("the pose has a number that is not finite, or is out of range")

	errNotEntered = errors.New("call Enter first")
)

// RefusedError is the server's refusal of a connection or a request, or its reason for closing one.
type RefusedError struct {
	Reason Reason
	// Detail is fit to show a player.
	Detail string
}

func (e *RefusedError) Error() string { return fmt.Sprintf("%s (%s)", e.Detail, e.Reason) }

// goodbyeIn returns the reason that the server gave for closing a connection, if it closed it.
func goodbyeIn(err error) *wire.Goodbye {
	var closed *netcode.GoodbyeError
	if !errors.As(err, &closed) {
		return nil
	}
	message, _ := wire.Unmarshal(closed.Reason) // there may be none
	if goodbye, ok := message.(*wire.Goodbye); ok {
		return goodbye
	}
	return &wire.Goodbye{Reason: wire.ReasonInterrupted, Detail: "the server closed the connection"}
}

// explain turns the transport's errors into this package's.
func explain(err error) error {
	if goodbye := goodbyeIn(err); goodbye != nil {
		return &RefusedError{goodbye.Reason, goodbye.Detail}
	}
	if errors.Is(err, netcode.ErrWrongVersion) {
		return &RefusedError{wire.ReasonWrongVersion, err.Error()}
	}
	return err
}

// isBreak tells an end that nobody meant, which is worth reconnecting after.
func isBreak(err error) bool {
	goodbye := goodbyeIn(err)
	return !errors.Is(err, ErrClosed) && (goodbye == nil || goodbye.Reason == wire.ReasonInterrupted)
}
