package server

import (
	"cmp"
	"context"
	"encoding/hex"
	"net/http"
	"strings"
	"time"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/dashboard"
)

func checkMessage(message string) error {
	if _, err := wire.Marshal(&wire.Goodbye{Detail: message}); err != nil || len(message) > maxHostMessageBytes {
		return dashboard.Malformed("a message may have %d bytes, on one line", maxHostMessageBytes)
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
	return a.act(w, r, func(l *lobby) error {
		p := l.sessions[wire.ClientID(numberIn(r, "client"))]
		if p == nil {
			return dashboard.Refuse(http.StatusNotFound, wire.ReasonNoSuchPlayer, "that player is not here")
		}
		l.expel(p, withMessage(wire.ReasonKicked, "the host has removed you from the server", body.Message))
		return nil
	})
}

func (a *api) listBans(w http.ResponseWriter, r *http.Request) error {
	var bans []*ban
	if err := a.ask(r, func(l *lobby) error { bans = l.bans.all(); return nil }); err != nil && a.node == nil {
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
	if id, err := hex.DecodeString(body.Player); err != nil || len(id) != playerIDBytes {
		return dashboard.Malformed("player must be a player ID, which has %d hexadecimal digits", 2*playerIDBytes)
	}
	if err := checkMessage(body.Message); err != nil {
		return err
	}
	b := &ban{Player: wire.PlayerID(strings.ToLower(body.Player)), Message: body.Message, At: time.Now().UTC().Truncate(time.Second)}
	if err := a.ask(r, func(l *lobby) error { return l.ban(b, body.ByAddress) }); err != nil {
		return err
	}
	// The player hears of its ban only once that is on the disk, or has failed to get there.
	saveErr := a.awaitSave("the ban holds")
	err := a.ask(r.WithContext(context.WithoutCancel(r.Context())), func(l *lobby) error {
		if p := l.byPlayerID[b.Player]; p != nil && l.bans.byPlayer[b.Player] != nil {
			l.expel(p, b.goodbye())
		}
		return nil
	})
	if err := cmp.Or(saveErr, err); err != nil {
		return err
	}
	return dashboard.Answer(w, http.StatusCreated, b)
}

// awaitSave returns once the records that have been kept are on the disk.
func (a *api) awaitSave(whatHolds string) error {
	if err := a.storage.commit(); err != nil {
		return dashboard.Refuse(http.StatusInsufficientStorage, wire.ReasonNotSaved, "%s for now, but is not saved: %s. The server keeps trying", whatHolds, store.Cause(err))
	}
	return nil
}

func (l *lobby) ban(b *ban, byAddress bool) error {
	bans, p := l.bans, l.byPlayerID[b.Player]
	if old := bans.byPlayer[b.Player]; old != nil {
		b.Name, b.Address = old.Name, old.Address
	} else if len(bans.byPlayer) >= maxBans {
		return dashboard.Refuse(http.StatusConflict, wire.ReasonTooMany, "there are %d bans, which is the limit; lift some", maxBans)
	}
	switch {
	case !byAddress || b.Address != "":
	case p == nil || !p.peer().IsValid():
		return dashboard.Refuse(http.StatusConflict, wire.ReasonNoSuchPlayer, "that player is not here, so its address is not known")
	case p.peer().Addr().IsLoopback():
		return dashboard.Refuse(http.StatusConflict, "own_address", "that player's address is this machine's own; ban the player alone")
	default:
		b.Address = household(p.peer().Addr())
	}
	if p != nil {
		b.Name = l.campaign.Name(p.id)
	}
	l.server.storage.writer.Keep(bans.add(b))
	return nil
}

func (a *api) unban(w http.ResponseWriter, r *http.Request) error {
	player := wire.PlayerID(strings.ToLower(r.PathValue("player")))
	err := a.ask(r, func(l *lobby) error {
		if l.bans.byPlayer[player] == nil {
			return dashboard.Refuse(http.StatusNotFound, wire.ReasonNoSuchPlayer, "that player is not banned")
		}
		l.server.storage.writer.Keep(l.bans.remove(player))
		l.server.config.Log.Info().Str("player", string(player)).Msg("ban lifted")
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
	if a.node != nil {
		return errLobbyOnly
	}
	if err := a.door.renewKey(); err != nil {
		return dashboard.Refuse(http.StatusInsufficientStorage, wire.ReasonNotSaved, "the old key still holds: %v", err)
	}
	a.config.Log.Info().Msg("admission key renewed")
	return dashboard.Answer(w, http.StatusOK, map[string]any{"join": a.joinStrings()})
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
	return a.act(w, r, func(l *lobby) error {
		l.mode = body.Mode
		for id := range l.scenes {
			l.order(id, modeOrder{body.Mode})
		}
		l.carryOut()
		l.server.config.Log.Info().Str("mode", string(body.Mode)).Msg("mode set")
		return nil
	})
}
