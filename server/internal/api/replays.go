package api

import (
	"mime"
	"net/http"
	"path/filepath"
	"slices"

	"github.com/battlesync/battlesync/internal/replay"
	"github.com/battlesync/battlesync/server/internal/dashboard"
)

func (a *api) listReplays(w http.ResponseWriter, r *http.Request) error {
	limit, err := dashboard.Number(r, "limit", 200, 1, 100_000)
	if err != nil {
		return err
	}
	replays, err := a.replays.List()
	if err != nil {
		return err
	}
	if key := r.URL.Query().Get("key"); key != "" {
		replays = slices.DeleteFunc(slices.Clone(replays), func(s replay.Summary) bool { return s.Key != key })
	}
	return dashboard.Answer(w, http.StatusOK, map[string]any{"replays": replays[:min(len(replays), int(limit))]})
}

func (a *api) findReplay(r *http.Request) (replay.Summary, error) {
	replays, err := a.replays.List()
	for _, s := range replays {
		if s.Key == r.PathValue("key") {
			return s, nil
		}
	}
	if err == nil {
		err = dashboard.Refuse(http.StatusNotFound, "no_such_replay", "that battle was not recorded, or its replay has been deleted")
	}
	return replay.Summary{}, err
}

func (a *api) streamReplay(w http.ResponseWriter, r *http.Request) error {
	s, err := a.findReplay(r)
	if err != nil {
		return err
	}
	return a.streams.Replay(w, r, s)
}

func (a *api) getReplayFile(w http.ResponseWriter, r *http.Request) error {
	s, err := a.findReplay(r)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": filepath.Base(s.Path)}))
	http.ServeFile(w, r, s.Path)
	return nil
}
