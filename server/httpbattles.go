package server

import (
	"cmp"
	"math"
	"net/http"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/dashboard"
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
	var created *scene
	err := a.ask(r, func(l *lobby) error {
		attackers, attackersErr := l.clientsNamed(body.Attackers)
		defenders, defendersErr := l.clientsNamed(body.Defenders)
		if err := cmp.Or(attackersErr, defendersErr); err != nil {
			return err
		}
		id, refusal := l.campaign.Summon(time.Now(), at, attackers, defenders)
		switch l.carryOut(); {
		case refusal == nil:
			created = l.scenes[id]
			return nil
		case refusal.Reason == wire.ReasonMalformed:
			return dashboard.Malformed("%s", refusal.Detail)
		}
		return dashboard.Refuse(http.StatusConflict, refusal.Reason, "%s", refusal.Detail)
	})
	if err != nil {
		return err
	}
	return dashboard.Answer(w, http.StatusCreated, map[string]any{"id": created.ID, "key": created.key})
}

func (l *lobby) clientsNamed(names []any) (clients []wire.ClientID, err error) {
	for _, name := range names {
		number, isNumber := name.(float64)
		switch id, isID := name.(string); {
		case isNumber && number == float64(wire.ClientID(number)):
			clients = append(clients, wire.ClientID(number))
		case !isID:
			return nil, dashboard.Malformed("a player is named by its client number, or by its player ID as a string")
		case l.byPlayerID[wire.PlayerID(id)] == nil:
			return nil, dashboard.Refuse(http.StatusConflict, wire.ReasonNoSuchPlayer, "player %.64q is not connected", id)
		default:
			clients = append(clients, l.byPlayerID[wire.PlayerID(id)].id)
		}
	}
	return clients, nil
}

func (a *api) findScene(r *http.Request) (found *scene, err error) {
	err = a.ask(r, func(l *lobby) error {
		if found = l.scenes[wire.BattleID(numberIn(r, "id"))]; found == nil {
			return dashboard.Refuse(http.StatusNotFound, wire.ReasonNoSuchBattle, "that battle is over, or never was")
		}
		return nil
	})
	return found, err
}

func (a *api) streamBattle(w http.ResponseWriter, r *http.Request) error {
	s, err := a.findScene(r)
	if err != nil {
		return err
	}
	return a.streams.Live(w, r, &s.feed)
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
	s, err := a.findScene(r)
	if err != nil {
		return err
	}
	if s.Place != nil {
		return dashboard.Refuse(http.StatusConflict, wire.ReasonNoSuchBattle, "that is a place, which ends when its visitors have left")
	}
	s.orders.post(abortOrder{winner})
	return dashboard.Answer(w, http.StatusNoContent, nil)
}

func (a *api) listResults(w http.ResponseWriter, r *http.Request) error {
	limit, limitErr := dashboard.Number(r, "limit", 50, 1, 500)
	before, beforeErr := dashboard.Number(r, "before", math.MaxInt64/2, 0, math.MaxInt64/2)
	if err := cmp.Or(limitErr, beforeErr); err != nil {
		return err
	}
	results, err := a.storage.latest(int(limit), int64(before))
	if err != nil {
		return err
	}
	return dashboard.Answer(w, http.StatusOK, map[string]any{"results": list(results)})
}

func (a *api) getResult(w http.ResponseWriter, r *http.Request) error {
	const longestWait = 2 * time.Minute
	key := r.PathValue("key")
	wait, err := time.ParseDuration(cmp.Or(r.URL.Query().Get("wait"), "0s"))
	if err != nil || wait < 0 {
		return dashboard.Malformed("wait must be a time such as 30s")
	}
	var ended <-chan struct{}
	err = a.ask(r, func(l *lobby) error {
		for _, s := range l.scenes {
			if s.key == key && s.Place == nil {
				ended = s.ended
			}
		}
		return nil
	})
	if err != nil {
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
	result, err := a.storage.find(key)
	if err != nil {
		return err
	}
	if result == nil {
		return dashboard.Refuse(http.StatusNotFound, wire.ReasonNoSuchBattle, "no battle has that key, or it ended without a result")
	}
	return dashboard.Answer(w, http.StatusOK, result)
}
