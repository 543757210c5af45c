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
	var created *listing
	err := a.ask(r, func(l *lobby) error {
		attackers, attackersErr := l.clientsNamed(body.Attackers)
		defenders, defendersErr := l.clientsNamed(body.Defenders)
		if err := cmp.Or(attackersErr, defendersErr); err != nil {
			return err
		}
		id, refusal := l.campaign.Summon(time.Now(), at, attackers, defenders)
		switch l.carryOut(); {
		case refusal == nil && l.scenes[id] != nil:
			created = l.scenes[id]
			return nil
		case refusal == nil || refusal.Reason == wire.ReasonNoCapacity:
			return dashboard.Refuse(http.StatusServiceUnavailable, wire.ReasonNoCapacity, "%s", l.whyFull(true))
		case refusal.Reason == wire.ReasonMalformed:
			return dashboard.Malformed("%s", refusal.Detail)
		}
		return dashboard.Refuse(http.StatusConflict, refusal.Reason, "%s", refusal.Detail)
	})
	if err != nil {
		return err
	}
	return dashboard.Answer(w, http.StatusCreated, map[string]any{"id": created.ID, "key": created.Key})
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

// withScene finds the scene that a request names, by ID or by key. On a battle node, it is given as a local site.
func (a *api) withScene(r *http.Request, use func(*listing) error) error {
	key, id := r.PathValue("id"), wire.BattleID(numberIn(r, "id"))
	missing := dashboard.Refuse(http.StatusNotFound, wire.ReasonNoSuchBattle, "that battle is over, or never was")
	if a.node != nil {
		if s := a.node.find(key, id); s != nil {
			return use(&listing{Opening: s.Opening, site: localSite{scene: s}})
		}
		return missing
	}
	return a.ask(r, func(l *lobby) error {
		defer l.carryOut()
		if listed := cmp.Or(l.scenes[id], l.sceneWithKey(key)); listed != nil {
			return use(listed)
		}
		return missing
	})
}

func (l *lobby) sceneWithKey(key string) *listing {
	for _, listed := range l.scenes {
		if listed.Key == key {
			return listed
		}
	}
	return nil
}

func (a *api) streamBattle(w http.ResponseWriter, r *http.Request) error {
	var local localSite
	err := a.withScene(r, func(listed *listing) error {
		if local, _ = listed.site.(localSite); local.scene == nil {
			return dashboard.Refuse(http.StatusConflict, "on_battle_node", "it is on a battle node, whose own dashboard has the map")
		}
		return nil
	})
	if err != nil {
		return err
	}
	return a.streams.Live(w, r, &local.feed)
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
	err := a.withScene(r, func(listed *listing) error {
		if listed.Place != nil {
			return dashboard.Refuse(http.StatusConflict, wire.ReasonNoSuchBattle, "that is a place, which ends when its visitors have left")
		}
		listed.order(abortOrder{winner})
		return nil
	})
	if err != nil {
		return err
	}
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
		if listed := l.sceneWithKey(key); listed != nil && listed.Place == nil {
			ended = listed.ended
		}
		return nil
	})
	if err != nil && a.node == nil {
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
