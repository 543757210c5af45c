package api

import (
	"encoding/hex"
	"net/http"
	"strings"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/admission"
	"github.com/battlesync/battlesync/server/internal/dashboard"
	"github.com/battlesync/battlesync/server/internal/lobby"
	"github.com/battlesync/battlesync/server/internal/stats"
)

func parsePlayerID(text string) (wire.PlayerID, error) {
	if id, err := hex.DecodeString(text); err != nil || len(id) != lobby.PlayerIDBytes {
		return "", dashboard.Malformed("player must be a player ID, which has %d hexadecimal digits", 2*lobby.PlayerIDBytes)
	}
	return wire.PlayerID(strings.ToLower(text)), nil
}

func (a *api) listPlayers(w http.ResponseWriter, _ *http.Request) error {
	return dashboard.Answer(w, http.StatusOK, map[string]any{"players": a.Stats.Players.List()})
}

// getPlayer also answers for an ID that the server has forgotten, since it may have results and can be banned.
func (a *api) getPlayer(w http.ResponseWriter, r *http.Request) error {
	id, err := parsePlayerID(r.PathValue("player"))
	if err != nil {
		return err
	}
	var answer struct {
		stats.Acquaintance
		IsKnown bool           `json:"known"`
		Ban     *admission.Ban `json:"ban"`
		// BannableAddress is what a ban by address would bar, or empty if that would be refused.
		BannableAddress string `json:"bannable_address"`
	}
	answer.Acquaintance, answer.IsKnown = a.Stats.Players.Find(id)
	err = a.callLobby(r, func() error {
		answer.Ban = a.Lobby.BanOf(id)
		answer.BannableAddress, _ = a.Lobby.BannableAddress(id) // then there is none
		return nil
	})
	if err != nil && a.Node == nil {
		return err
	}
	return dashboard.Answer(w, http.StatusOK, answer)
}
