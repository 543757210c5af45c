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
	// Fate is Killed or Withdrawn.
	Fate = wire.Fate
	// Presence is Present, Retreated, Left or Dropped.
	Presence = wire.Presence
	// Subject is OfMove, OfAction, OfHit or OfRoster.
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
	Withdrawn = wire.Withdrawn

	Present   = wire.Present
	Retreated = wire.Retreated
	Left      = wire.Left
	Dropped   = wire.Dropped

	OfMove   = wire.OfMove
	OfAction = wire.OfAction
	OfHit    = wire.OfHit
	OfRoster = wire.OfRoster
)

// Errors to test for with errors.Is.
var (
	// ErrTimeout means that the server went silent: an uncontrolled disconnect.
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
	return &wire.Goodbye{Reason: wire.ReasonUnseated, Detail: "the server closed the connection"}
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
