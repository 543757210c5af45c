package lobby

import (
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/campaign"
	"github.com/battlesync/battlesync/server/internal/scene"
)

// resultBacklogBytes unsent keep a player from being sent another result.
const resultBacklogBytes = 2 << 20

// recall reads the database on a goroutine of its own.
func (l *Lobby) recall(recall campaign.Recall) {
	isUnderWay := l.FindScene(recall.Key, 0) != nil
	go func() {
		var result *wire.Result
		refusal := &wire.Reply{Reason: wire.ReasonNoSuchResult, Detail: "the server has no result with that key"}
		switch stored, err := l.Runner.Storage.FindResult(recall.Key); {
		case stored != nil:
			result = scene.ToldResult(stored)
		case err != nil:
			l.Stats.Warn("unreadable_result").Err(err).Msg("a player's result cannot be read")
			refusal = &wire.Reply{Reason: wire.ReasonServerError, Detail: serverErrorDetail}
		case isUnderWay:
			refusal = &wire.Reply{Reason: wire.ReasonUnderWay, Detail: "that battle is not over yet"}
		}
		l.notices.Post(func() { l.sendRecalled(l.Campaign.Recalled(time.Now(), recall, result, refusal)) })
	}()
}

func (l *Lobby) sendRecalled(to wire.ClientID, message wire.Message) {
	conn := l.rouse(to)
	if conn == nil {
		return
	}
	if request := wire.RequestOf(message); request != 0 && conn.Backlog(netcode.Bulk) > resultBacklogBytes {
		l.Send(conn, netcode.Events, &wire.Reply{Request: request, Reason: wire.ReasonBusy, Detail: "earlier results are still on their way to you"})
	} else {
		l.Send(conn, netcode.Bulk, message)
	}
}
