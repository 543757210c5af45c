package api

import (
	"net/http"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/dashboard"
)

func (a *api) getWatchLink(w http.ResponseWriter, _ *http.Request) error {
	return dashboard.Answer(w, http.StatusOK, map[string]string{"token": a.watchToken.Get(), "page": a.PublicLink})
}

func (a *api) makeWatchLink(w http.ResponseWriter, r *http.Request) error {
	if err := a.watchToken.Ensure(); err != nil {
		return dashboard.Refuse(http.StatusInsufficientStorage, wire.ReasonNotSaved, "the link cannot be saved: %v", err)
	}
	return a.getWatchLink(w, r)
}

func (a *api) revokeWatchLink(w http.ResponseWriter, _ *http.Request) error {
	if err := a.watchToken.Revoke(); err != nil {
		return dashboard.Refuse(http.StatusInsufficientStorage, wire.ReasonNotSaved, "the link is revoked only until the server restarts: %v", err)
	}
	return dashboard.Answer(w, http.StatusNoContent, nil)
}

func refuseWatcher(http.ResponseWriter, *http.Request) error {
	return dashboard.Refuse(http.StatusForbidden, "watch_only", "this link is for watching only")
}
