package simulation

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"path/filepath"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/server"
)

const serverAddress, hostToken = "192.0.2.1:7347", "token"

// host runs the server, and uses its API as a person or a campaign server would.
type host struct {
	*world
	server  *server.Server
	api     http.Handler
	dice    dice
	socket  *netsim.Socket
	cancel  func()
	stopped chan struct{}

	isDown      bool
	backAt      time.Duration
	nextDataDir string
}

// status is the part of /api/status that is judged.
type status struct {
	Players    []playerStatus
	Encounters []struct{ ID client.EncounterID }
	Scenes     []sceneStatus
}

type playerStatus struct {
	Client    client.ID
	Name      string
	Connected bool
	Battle    client.BattleID
	Encounter client.EncounterID
}

type sceneStatus struct {
	ID    client.BattleID
	Place string
}

func startHost(w *world, seed uint64) *host {
	h := &host{world: w, dice: newDice(seed, 1)}
	h.start(h.newDataDir())
	return h
}

func (h *host) start(dataDir string) {
	config := h.script.config
	config.DataDir, config.Record, config.Backups = dataDir, true, server.NoBackups
	h.socket = h.network.Listen(netip.MustParseAddrPort(serverAddress))
	s, err := server.New(h.socket, config)
	testkit.Must(h.t, err)
	ctx, cancel := context.WithCancel(h.t.Context())
	stopped := make(chan struct{})
	go func() { s.Serve(ctx); close(stopped) }()
	h.server, h.api, h.cancel, h.stopped, h.isDown = s, s.Handler(server.HTTPOptions{Token: hostToken}), cancel, stopped, false
	h.lives = append(h.lives, life{dataDir: dataDir, began: h.now(), first: h.status()})
}

func (h *host) newDataDir() string { return filepath.Join(h.dir, fmt.Sprint(len(h.lives))) }

func (h *host) stop() {
	h.cancel()
	<-h.stopped
}

// call lets a request be refused, since the players do not wait for the host.
func (h *host) call(method, route string, body any) []byte {
	if h.isDown {
		return []byte("{}")
	}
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
