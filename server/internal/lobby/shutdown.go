package lobby

import (
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/scene"
)

// shutdownLinger is how long a server that stops waits for games to have their results and receipts, before its goodbyes.
const shutdownLinger = time.Second

// restartGoodbye has clients try again, since their battles go on.
var restartGoodbye = wire.Goodbye{Reason: wire.ReasonInterrupted, Detail: "the server is restarting; battles go on"}

func (l *Lobby) IsStopping() bool { return l.stopping }

// isConfirmation reports whether a message says that a game has had a receipt or a result. A lobby that is stopping waits for those.
func (l *Lobby) isConfirmation(p *session, message wire.Message) bool {
	switch message.(type) {
	case *wire.Seen:
		return true
	case *wire.Leave:
		return l.Campaign.SeatOf(p.id).Battle == 0
	}
	return false
}

// Suspend has the sessions and scenes kept for the next run, once this one is told to stop. Any goroutine may call it.
func (l *Lobby) Suspend() { l.suspends.Store(true) }

func (l *Lobby) isToBeBack() bool { return l.isCluster || l.suspends.Load() && l.archive != nil }

func (l *Lobby) shutDown() {
	l.stopping, l.goodbyesDue = true, time.Now().Add(shutdownLinger)
	close(l.stopped)
	l.Stats.Endpoint.StopAccepting()
	for _, listed := range l.listings {
		switch local := listed.Local(); {
		case local == nil:
		case l.isToBeBack():
			local.Suspend()
		default:
			local.Stop(scene.Shutdown)
		}
	}
}

// sayGoodbyesWhenDue lets the results and the receipts that are on their way go first.
func (l *Lobby) sayGoodbyesWhenDue() {
	if l.goodbyesDue.IsZero() {
		return
	}
	quiet := l.Campaign.IsQuiet() && (l.isCluster || len(l.listings) == 0)
	if !quiet && time.Now().Before(l.goodbyesDue) {
		return
	}
	l.goodbyesDue = time.Time{}
	goodbye := scene.Shutdown
	if l.isToBeBack() {
		goodbye, l.frozen, l.archive = restartGoodbye, true, nil
	}
	for _, g := range l.guests {
		l.Close(g.conn, goodbye)
		l.woken.Post(g)
	}
}
