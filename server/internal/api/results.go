package api

import (
	"cmp"
	"net/http"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/dashboard"
)

func (a *api) getResult(w http.ResponseWriter, r *http.Request) error {
	const longestWait = 2 * time.Minute
	key := r.PathValue("key")
	wait, err := time.ParseDuration(cmp.Or(r.URL.Query().Get("wait"), "0s"))
	if err != nil || wait < 0 {
		return dashboard.Malformed("wait must be a time such as 30s")
	}
	var ended <-chan struct{}
	err = a.callLobby(r, func() error {
		if listed := a.Lobby.FindScene(key, 0); listed != nil && listed.Place == nil {
			ended = listed.Ended
		}
		return nil
	})
	if err != nil && a.Node == nil {
		return err
	}
	if ended != nil {
		select {
		case <-ended:
		case <-r.Context().Done():
			return dashboard.Refuse(http.StatusServiceUnavailable, wire.ReasonShutdown, "the server is stopping")
		case <-time.After(min(wait, longestWait)):
			return dashboard.Answer(w, http.StatusAccepted, map[string]string{"key": key, "reason": string(wire.ReasonUnderWay)})
		}
	}
	result, err := a.Storage.FindResult(key)
	if err != nil {
		return err
	}
	if result == nil {
		return dashboard.Refuse(http.StatusNotFound, wire.ReasonNoSuchBattle, "no battle has that key, or it ended without a result")
	}
	return dashboard.Answer(w, http.StatusOK, a.shown(*result))
}
