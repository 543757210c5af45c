package server

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/server/internal/status"
)

func (w *rig) asWatcher(token, request string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(request, " ")
	ctx, cancel := context.WithTimeout(w.Context(), time.Minute)
	defer cancel()
	r, response := localRequest(method, path, "{}").WithContext(ctx), httptest.NewRecorder()
	r.Header.Set("Authorization", "Bearer "+token)
	w.handler.ServeHTTP(response, r)
	return response
}

func TestALinkForWatchingAllowsNoActionAndShowsNoSecret(t *testing.T) {
	const inviteCode = "HUSHHUSH"
	config := Config{DataDir: t.TempDir(), Record: true}
	onRig(t, config, func(w *rig) {
		for port := range uint16(2) {
			_, err := w.dialFrom(2000+port, client.Options{Lobby: inviteCode})
			testkit.Must(w, err)
		}
		a, b := w.games[0], w.games[1]
		w.meet(a, b, "Sargot")
		a.enter(w, army(1, 1))
		b.enter(w, army(1, 2))
		w.play(2 * time.Second)
		key := get[status.Status](w, "/api/status").Scenes[0].Key
		token := call[struct{ Token string }](w, "PUT", "/api/watch-link", "", http.StatusOK).Token
		expectHarmless := func(path, shows string) {
			w.Helper()
			response := w.asWatcher(token, "GET /api/"+path)
			expect(w, "whether "+path+" shows "+shows, response.Code == http.StatusOK && strings.Contains(response.Body.String(), shows), true)
			for _, secret := range []string{inviteCode, "192.0.2.", w.server.Fingerprint(), string(w.server.runner.Storage.AdmissionKey()), config.DataDir} {
				expect(w, "whether "+path+" shows "+secret, strings.Contains(response.Body.String(), secret), false)
			}
		}
		expectHarmless("status", "Sargot")
		for _, request := range []string{
			"POST /api/battles", "POST /api/battles/1/end", "POST /api/players/1/kick", "POST /api/bans", "POST /api/admission-key", "POST /api/restart",
			"PUT /api/mode", "PUT /api/internet", "PUT /api/hold", "PATCH /api/settings", "POST /api/backups", "DELETE /api/watch-link",
			"DELETE /api/replays/" + key, "PATCH /api/replays/" + key, "GET /api/replays/" + key + "/file", "GET /api/results.csv",
			"GET /api/players", "GET /api/bans", "GET /api/refusals", "GET /api/settings", "GET /api/backups", "GET /metrics", "GET /debug/pprof/",
		} {
			expect(w, request, w.asWatcher(token, request).Code, http.StatusForbidden)
		}

		w.stop()
		w.serve(config)
		for path, shows := range map[string]string{
			"results": "Sargot", "results/" + key: "Sargot", "results?q=" + inviteCode: `"total":0`, "replays": "Sargot",
			"replays/" + key + "/stream?speed=16": "spawned", "replays/" + key + "/events": "deaths",
		} {
			expectHarmless(path, shows)
		}

		w.duel()
		ended := make(chan *httptest.ResponseRecorder, 1)
		go func() { ended <- w.asWatcher(token, "GET /api/battles/1/stream") }()
		w.play(time.Second)
		w.order("DELETE", "/api/watch-link", "")
		w.play(time.Second)
		expect(w, "streams that the revoking has ended", len(ended), 1)
		expect(w, "whether it had frames", strings.Contains((<-ended).Body.String(), "spawned"), true)
		expect(w, "a revoked link", w.asWatcher(token, "GET /api/status").Code, http.StatusUnauthorized)
	})
}
