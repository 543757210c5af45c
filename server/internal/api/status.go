package api

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/dashboard"
	"github.com/battlesync/battlesync/server/internal/stats"
	"github.com/battlesync/battlesync/server/internal/status"
)

func (a *api) getHealth(w http.ResponseWriter, r *http.Request) error {
	if a.Node != nil {
		a.Node.AddStatus(status.New())
	} else if err := a.callLobby(r, func() error { return nil }); err != nil {
		return err
	}
	if unsaved := a.Storage.Writer.Unsaved(); unsaved.Cause != "" {
		return dashboard.Answer(w, http.StatusServiceUnavailable, map[string]any{
			"ok": false, "reason": wire.ReasonNotSaved, "unsaved": unsaved,
			"detail": fmt.Sprintf("%s; %d results and %d campaign records are unsaved", unsaved.Cause, unsaved.Results, unsaved.Records),
		})
	}
	return dashboard.Answer(w, http.StatusOK, map[string]bool{"ok": true})
}

func (a *api) getStatus(w http.ResponseWriter, r *http.Request) error {
	s := a.Describe()
	s.FoundUploadKbps, s.Unsaved, s.NoBattles = a.Stats.Endpoint.FoundUploadKbps(), a.Storage.Writer.Unsaved(), a.Storage.WhyNoBattle()
	if a.Node != nil {
		a.Node.AddStatus(s)
	} else if err := a.callLobby(r, func() error { a.Lobby.AddStatus(s); return nil }); err != nil {
		return err
	}
	for i := range s.Players {
		s.Players[i].Tag = a.Stats.Players.Tag(s.Players[i].Player)
	}
	if a.isForWatchers {
		return dashboard.Answer(w, http.StatusOK, s.ForWatchers())
	}
	s.Diagnose(a.Stats.History())
	return dashboard.Answer(w, http.StatusOK, s)
}

func (a *api) getHistory(w http.ResponseWriter, r *http.Request) error {
	since, err := time.Parse(time.RFC3339, cmp.Or(r.URL.Query().Get("since"), "2000-01-01T00:00:00Z"))
	if err != nil {
		return dashboard.Malformed("since must be a time such as a sample's at")
	}
	samples := slices.DeleteFunc(a.Stats.History(), func(s stats.Sample) bool { return !s.At.After(since) })
	return dashboard.Answer(w, http.StatusOK, map[string]any{"samples": samples})
}

func (a *api) getRefusals(w http.ResponseWriter, _ *http.Request) error {
	counts := a.Stats.Counts()
	players := slices.DeleteFunc(a.Stats.Players.List(), func(p stats.Acquaintance) bool { return len(p.Refusals) == 0 })
	return dashboard.Answer(w, http.StatusOK, map[string]any{"counts": counts.Refusals, "drops": counts.Drops, "recent": a.Stats.Refusals(), "players": players})
}
