package api

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/admission"
	"github.com/battlesync/battlesync/server/internal/dashboard"
)

func checkMessage(message string) error {
	if _, err := wire.Marshal(&wire.Goodbye{Detail: message}); err != nil {
		return dashboard.Malformed("a message may have %d bytes, on one line", wire.MaxTextBytes)
	}
	return nil
}

func (a *api) kick(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		Message string `json:"message"`
	}
	if err := dashboard.ReadBody(w, r, &body); err != nil {
		return err
	}
	if err := checkMessage(body.Message); err != nil {
		return err
	}
	return a.act(w, r, func() error {
		client := wire.ClientID(numberIn(r, "player"))
		if id, err := parsePlayerID(r.PathValue("player")); err == nil {
			client, _ = a.Lobby.ClientOf(id) // or else 0, which names nobody
		}
		found := a.Lobby.Kick(client, body.Message)
		if !found {
			return dashboard.Refuse(http.StatusNotFound, wire.ReasonNoSuchPlayer, "that player is not here")
		}
		return nil
	})
}

func (a *api) listBans(w http.ResponseWriter, r *http.Request) error {
	var bans []*admission.Ban
	if err := a.callLobby(r, func() error { bans = a.Lobby.Bans(); return nil }); err != nil && a.Node == nil {
		return err
	}
	return dashboard.Answer(w, http.StatusOK, map[string]any{"bans": list(bans)})
}

func (a *api) ban(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		Player    string `json:"player"`
		Message   string `json:"message"`
		ByAddress bool   `json:"by_address"`
	}
	if err := dashboard.ReadBody(w, r, &body); err != nil {
		return err
	}
	player, err := parsePlayerID(body.Player)
	if err := cmp.Or(err, checkMessage(body.Message)); err != nil {
		return err
	}
	b := &admission.Ban{Player: player, Message: body.Message, At: time.Now().UTC().Truncate(time.Second)}
	if err := a.callLobby(r, func() error { return a.Lobby.Ban(b, body.ByAddress) }); err != nil {
		return err
	}
	// The player hears of its ban only once that is on the disk, or has failed to get there.
	saveErr := a.awaitSave("the ban holds")
	err = a.callLobby(r.WithContext(context.WithoutCancel(r.Context())), func() error {
		a.Lobby.EnforceBan(b.Player)
		return nil
	})
	if err := cmp.Or(saveErr, err); err != nil {
		return err
	}
	return dashboard.Answer(w, http.StatusCreated, b)
}

// awaitSave returns once the records that have been kept are on the disk.
func (a *api) awaitSave(whatHolds string) error {
	if err := a.Storage.Sync(); err != nil {
		return dashboard.Refuse(http.StatusInsufficientStorage, wire.ReasonNotSaved, "%s for now, but is not saved: %s. The server keeps trying", whatHolds, store.Cause(err))
	}
	return nil
}

func (a *api) unban(w http.ResponseWriter, r *http.Request) error {
	player := wire.PlayerID(strings.ToLower(r.PathValue("player")))
	err := a.callLobby(r, func() error {
		lifted := a.Lobby.Unban(player)
		if !lifted {
			return dashboard.Refuse(http.StatusNotFound, wire.ReasonNoSuchPlayer, "that player is not banned")
		}
		return nil
	})
	if err == nil {
		err = a.awaitSave("the ban is lifted")
	}
	if err != nil {
		return err
	}
	return dashboard.Answer(w, http.StatusNoContent, nil)
}

func (a *api) renewAdmissionKey(w http.ResponseWriter, _ *http.Request) error {
	if a.Node != nil {
		return errLobbyOnly
	}
	if err := a.Storage.RenewAdmissionKey(); err != nil {
		return dashboard.Refuse(http.StatusInsufficientStorage, wire.ReasonNotSaved, "the old key still holds: %v", err)
	}
	return dashboard.Answer(w, http.StatusOK, map[string]any{"join": a.Describe().Join})
}

func (a *api) setMode(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		Mode battle.Mode `json:"mode"`
	}
	if err := dashboard.ReadBody(w, r, &body); err != nil {
		return err
	}
	if body.Mode != battle.Enforce && body.Mode != battle.Observe {
		return dashboard.Malformed("mode must be %q or %q", battle.Enforce, battle.Observe)
	}
	return a.act(w, r, func() error {
		a.Lobby.SetMode(body.Mode)
		return nil
	})
}

func (a *api) restart(w http.ResponseWriter, _ *http.Request) error {
	if a.Restart == nil {
		return dashboard.Refuse(http.StatusConflict, "cannot_restart", "this server is part of another program, which has given it no way to restart")
	}
	if err := a.Restart(); err != nil {
		return dashboard.Refuse(http.StatusConflict, "cannot_restart", "the server goes on as it is, since it could not start again: %v", err)
	}
	return dashboard.Answer(w, http.StatusAccepted, struct{}{})
}
