package api

import (
	"errors"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/battlesync/battlesync/internal/replay"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/dashboard"
)

func (a *api) listReplays(w http.ResponseWriter, r *http.Request) error {
	limit, err := dashboard.Number(r, "limit", 200, 1, 100_000)
	if err != nil {
		return err
	}
	replays, unreadable, err := a.replays.Survey()
	if err != nil {
		return err
	}
	answer := map[string]any{"space": replay.SpaceOf(replays, int64(a.Storage.RecordQuotaMB)*1e6)}
	if key := r.URL.Query().Get("key"); key != "" {
		replays = slices.DeleteFunc(replays, func(s replay.Summary) bool { return s.Key != key })
		unreadable = slices.DeleteFunc(unreadable, func(u replay.Unreadable) bool { return !u.IsOf(key) })
	}
	replays = replays[:min(len(replays), int(limit))]
	if a.isForWatchers {
		for i := range replays {
			replays[i].Lobby = ""
		}
	}
	answer["replays"], answer["unreadable"] = replays, list(unreadable)
	return dashboard.Answer(w, http.StatusOK, answer)
}

func (a *api) findReplay(r *http.Request) (replay.Summary, error) {
	s, err := a.replays.Find(r.PathValue("key"))
	if unreadable, isDamaged := errors.AsType[replay.Unreadable](err); isDamaged {
		return s, dashboard.Refuse(http.StatusUnprocessableEntity, "damaged", "%v", unreadable)
	}
	if errors.Is(err, replay.ErrNotFound) {
		return s, dashboard.Refuse(http.StatusNotFound, "no_such_replay", "that battle was not recorded, or its replay has been deleted")
	}
	return s, err
}

// onReplay makes a route about the replay that the path names.
func (a *api) onReplay(answer func(http.ResponseWriter, *http.Request, replay.Summary) error) dashboard.Route {
	return func(w http.ResponseWriter, r *http.Request) error {
		s, err := a.findReplay(r)
		if err != nil {
			return err
		}
		return answer(w, r, s)
	}
}

func getReplayFile(w http.ResponseWriter, r *http.Request, s replay.Summary) error {
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": strings.ToValidUTF8(s.File, "_")}))
	http.ServeFile(w, r, s.Path)
	return nil
}

func (a *api) keepReplay(w http.ResponseWriter, r *http.Request, s replay.Summary) error {
	var body struct {
		Kept *bool `json:"kept"`
	}
	if err := dashboard.ReadBody(w, r, &body); err != nil {
		return err
	}
	if body.Kept == nil {
		return dashboard.Malformed("kept must be true or false")
	}
	return answerReplayChange(w, a.replays.Keep(s, *body.Kept))
}

func (a *api) deleteReplay(w http.ResponseWriter, _ *http.Request, s replay.Summary) error {
	return answerReplayChange(w, a.replays.Delete(s))
}

func answerReplayChange(w http.ResponseWriter, err error) error {
	switch {
	case errors.Is(err, replay.ErrRecording):
		return dashboard.Refuse(http.StatusConflict, wire.ReasonUnderWay, "%v", err)
	case err != nil:
		return dashboard.Refuse(http.StatusConflict, wire.ReasonNotSaved, "the replay is as it was: %v", err)
	}
	return dashboard.Answer(w, http.StatusNoContent, nil)
}
