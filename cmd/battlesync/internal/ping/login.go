package ping

import (
	"context"
	"errors"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	// visitor names the player and its lobby. A lobby of its own keeps it out of everybody's game.
	visitor = "battlesync ping"
	// echoBytes fill several datagrams.
	echoBytes = 4 * netcode.MaxDatagramBytes
	// waitsPerExchange is the patience for something that takes several round trips.
	waitsPerExchange = 3
)

// identify connects as a game would. A refusal that is not about who the server is waits for logIn.
func (t *trial) identify(ctx context.Context) finding {
	ctx, cancel := context.WithTimeout(ctx, waitsPerExchange*t.Wait)
	defer cancel()
	join := t.join
	if t.route == nil {
		join.Host = t.server.Addr().String()
	}
	var err error
	t.player, err = client.Dial(ctx, join.String(), client.Options{Name: visitor, Lobby: visitor, Password: t.Password, ReconnectFor: -1, Mods: client.Mods{Any: true}})
	switch refused := errors.As(err, &t.refusal); {
	case errors.Is(err, client.ErrWrongServer):
		return fault.saying("wrong fingerprint: %v", err).
			advising("The admin may have a new data directory, or the address may now lead to somebody else's server.")
	case refused && t.refusal.Reason == wire.ReasonWrongVersion:
		return fault.saying("another protocol version: %s", t.refusal.Detail).advising("Use the same release of battlesync, and of the mod, as the admin.")
	case errors.Is(err, context.DeadlineExceeded):
		return fault.saying("the server answers probes, but the handshake does not finish").
			advising("It may be overloaded, or limiting attempts from your address. Try again in a minute.", "If this stays, a firewall or VPN on the way is filtering the traffic.")
	case err != nil && !refused:
		return fault.saying("the handshake failed: %v", err).advising("Use the same release of battlesync as the admin.")
	case t.join.Fingerprint != "":
		return fine.saying("it speaks this protocol version, and its fingerprint matches")
	case refused:
		return fine.saying("it speaks this protocol version; no fingerprint was given to check")
	}
	return fine.saying("it speaks this protocol version; its fingerprint is %s, but none was given to check", t.player.Fingerprint())
}

func (t *trial) logIn(context.Context) finding {
	if t.refusal == nil {
		return fine.saying("the server lets you in")
	}
	f := fault.saying("refused: %v", t.refusal)
	switch t.refusal.Reason {
	case wire.ReasonWrongPassword:
		if t.Password == "" {
			return f.advising("Give it with --password, or in BATTLESYNC_PASSWORD.")
		}
		return f.advising("Capitals and spaces count.")
	case wire.ReasonNotInvited:
		return f.advising("The network is fine. The admin finds the join string in the server's window, and on its dashboard.")
	case wire.ReasonServerFull:
		return f.advising("The admin can raise --max-players. A player who has dropped keeps its place for a while.")
	case wire.ReasonLobbyClosed, wire.ReasonStorageFull: // the last checks, and only of the lobby
		return warning.saying("the server would let you in, but not to the lobby that ping uses: %v", t.refusal)
	}
	return f.advising("The network is fine. Ask the admin about it.")
}

// receiveFullSize has the player send itself a message, since a server gives a stranger only small replies.
func (t *trial) receiveFullSize(ctx context.Context) finding {
	if t.player == nil {
		return warning.saying("not tried")
	}
	ctx, cancel := context.WithTimeout(ctx, waitsPerExchange*t.Wait)
	defer cancel()
	err := t.player.Send(client.Message{Channel: visitor, To: client.ToPlayer, Player: t.player.ID(), Payload: make([]byte, echoBytes)})
	for err == nil {
		var event client.Event
		switch event, err = t.player.Next(ctx); e := event.(type) {
		case client.Received:
			if e.From == t.player.ID() {
				return fine.saying("full-size datagrams come back")
			}
		case client.Undelivered:
			return warning.saying("not tried: the server did not return the message (%s)", e.Reason)
		}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fault.saying("small datagrams come back, but full-size ones do not").advising(sizeAdvice)
	}
	return fault.saying("the connection ended: %v", err).advising("Try again.")
}
