package simulation

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/server"
)

const serverAddress, hostToken = "192.0.2.1:7347", "token"

// host runs the server, and uses its API as a person or a campaign server would.
type host struct {
	*world
	server *server.Server
	api    http.Handler
	dice   dice
	stop   func()
}

// status is the part of /api/status that is judged.
type status struct {
	Players []struct {
		Client    client.ID
		Name      string
		Connected bool
		Battle    client.BattleID
		Encounter client.EncounterID
	}
	Encounters []struct{ ID client.EncounterID }
	Scenes     []struct {
		ID    client.BattleID
		Place string
	}
}

func startHost(w *world, seed uint64, dataDir string) *host {
	config := w.script.config
	config.DataDir, config.Record = dataDir, true
	s, err := server.New(w.network.Listen(netip.MustParseAddrPort(serverAddress)), config)
	testkit.Must(w.t, err)
	ctx, cancel := context.WithCancel(w.t.Context())
	stopped := make(chan struct{})
	go func() { s.Serve(ctx); close(stopped) }()
	return &host{world: w, server: s, api: s.Handler(server.HTTPOptions{Token: hostToken}), dice: newDice(seed, 1), stop: func() { cancel(); <-stopped }}
}

// call lets a request be refused, since the players do not wait for the host.
func (h *host) call(method, route string, body any) []byte {
	data, err := json.Marshal(body)
	testkit.Must(h.t, err)
	request, answer := httptest.NewRequest(method, route, bytes.NewReader(data)), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+hostToken)
	request.Header.Set("Content-Type", "application/json")
	h.api.ServeHTTP(answer, request)
	if answer.Code >= 400 && answer.Code != http.StatusConflict && answer.Code != http.StatusNotFound {
		h.t.Errorf("%s %s: %d %s", method, route, answer.Code, answer.Body)
	}
	return answer.Body.Bytes()
}

func (h *host) status() (s status) {
	testkit.Must(h.t, json.Unmarshal(h.call(http.MethodGet, "/api/status", nil), &s))
	return s
}

// summon makes a battle for all who are free.
func (h *host) summon() {
	var sides [2][]client.ID
	free := 0
	for _, p := range h.status().Players {
		if p.Connected && p.Battle == 0 && p.Encounter == 0 {
			sides[free%2] = append(sides[free%2], p.Client)
			free++
		}
	}
	if free >= 2 {
		h.call(http.MethodPost, "/api/battles", map[string]any{"location": town, "attackers": sides[0], "defenders": sides[1]})
	}
}

func (h *host) kick(id client.ID) {
	h.call(http.MethodPost, fmt.Sprintf("/api/players/%d/kick", id), map[string]any{})
}

func (h *host) endBattle(id client.BattleID) {
	h.call(http.MethodPost, fmt.Sprintf("/api/battles/%d/end", id), map[string]any{"winner": pick(h.dice, "", "attackers", "defenders")})
}

func (h *host) endBattles() {
	for _, scene := range h.status().Scenes {
		h.endBattle(scene.ID)
	}
}
