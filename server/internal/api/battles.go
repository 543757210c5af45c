package api

import (
	"cmp"
	"net/http"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/dashboard"
	"github.com/battlesync/battlesync/server/internal/lobby"
	"github.com/battlesync/battlesync/server/internal/scene"
)

func (a *api) createBattle(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		Location  string `json:"location"`
		Terrain   string `json:"terrain"`
		Attackers []any  `json:"attackers"`
		Defenders []any  `json:"defenders"`
	}
	if err := dashboard.ReadBody(w, r, &body); err != nil {
		return err
	}
	at := wire.Meeting{Location: body.Location, Terrain: body.Terrain}
	if _, err := wire.Marshal(&wire.OpenEncounter{Meeting: at}); err != nil {
		return dashboard.Malformed("a location or a terrain may have %d bytes, and no control characters", wire.MaxNameBytes)
	}
	var created *lobby.Listing
	err := a.callLobby(r, func() (err error) {
		attackers, attackersErr := a.clientsNamed(body.Attackers)
		defenders, defendersErr := a.clientsNamed(body.Defenders)
		if err := cmp.Or(attackersErr, defendersErr); err != nil {
			return err
		}
		created, err = a.Lobby.CreateBattle(at, attackers, defenders)
		return err
	})
	if err != nil {
		return err
	}
	return dashboard.Answer(w, http.StatusCreated, map[string]any{"id": created.ID, "key": created.Key})
}

func (a *api) clientsNamed(names []any) (clients []wire.ClientID, err error) {
	for _, name := range names {
		number, isNumber := name.(float64)
		switch id, isID := name.(string); {
		case isNumber && number == float64(wire.ClientID(number)):
			clients = append(clients, wire.ClientID(number))
		case !isID:
			return nil, dashboard.Malformed("a player is named by its client number, or by its player ID as a string")
		default:
			client, err := a.Lobby.ClientOf(wire.PlayerID(id))
			if err != nil {
				return nil, err
			}
			clients = append(clients, client)
		}
	}
	return clients, nil
}

// findScene returns the scene that a request names, by ID or by key. A battle node has no listing, and a lobby node no scene.
func (a *api) findScene(r *http.Request) (listed *lobby.Listing, local *scene.Scene, err error) {
	key, id := r.PathValue("id"), wire.BattleID(numberIn(r, "id"))
	if a.Node != nil {
		local = a.Node.FindScene(key, id)
	} else {
		err = a.callLobby(r, func() error {
			listed = a.Lobby.FindScene(key, id)
			if listed != nil {
				local = listed.Local()
			}
			return nil
		})
	}
	if err == nil && listed == nil && local == nil {
		err = dashboard.Refuse(http.StatusNotFound, wire.ReasonNoSuchBattle, "that battle is over, or never was")
	}
	return listed, local, err
}

func (a *api) streamBattle(w http.ResponseWriter, r *http.Request) error {
	listed, local, err := a.findScene(r)
	if err != nil {
		return err
	}
	if local != nil {
		return a.streams.Live(w, r, &local.Map)
	}
	var frames dashboard.FrameSource
	if err := a.callLobby(r, func() error { frames = listed.Site.Watch(); return nil }); err != nil {
		return err
	}
	return a.streams.Relay(w, r, frames)
}

func (a *api) endBattle(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		Winner string `json:"winner"`
	}
	if err := dashboard.ReadBody(w, r, &body); err != nil {
		return err
	}
	winner, known := map[string]wire.Side{"": wire.NoSide, "attackers": wire.Attackers, "defenders": wire.Defenders}[body.Winner]
	if !known {
		return dashboard.Malformed(`the winner must be "attackers", "defenders" or ""`)
	}
	listed, local, err := a.findScene(r)
	switch {
	case err != nil:
		return err
	case listed != nil && listed.Place != nil, local != nil && local.Place != nil:
		return dashboard.Refuse(http.StatusConflict, wire.ReasonNoSuchBattle, "that is a place, which ends when its visitors have left")
	case listed != nil:
		return a.act(w, r, func() error { a.Lobby.AbortBattle(listed, winner); return nil })
	}
	local.Abort(winner)
	return dashboard.Answer(w, http.StatusNoContent, nil)
}
