package client

import (
	"errors"
	"fmt"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Errors to test for with errors.Is.
var (
	// ErrInterrupted means that the link is broken just now. The client is reconnecting.
	ErrInterrupted = errors.New("the link is broken; reconnecting")
	// ErrNewGame ends a battle when the server no longer knows this player: it was stopped, or the grace period is over.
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

	errSpectator  = &RefusedError{wire.ReasonSpectator, "a spectator owns nothing"}
	errRosterLost = &RefusedError{wire.ReasonUnseated, "the server has restarted, and has no record of your army"}
	errNotEntered = errors.New("call Enter first")
)

// RefusedError is the refusal of a connection or a request, or the server's reason for closing a connection.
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
