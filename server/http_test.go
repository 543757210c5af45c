package server

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/server/internal/admission"
	"github.com/battlesync/battlesync/server/internal/stats"
	"github.com/battlesync/battlesync/server/internal/status"
)

const testToken = "a-token-for-tests"

func localRequest(method, path, body string) *http.Request {
	r := httptest.NewRequest(method, "http://localhost:7380"+path, strings.NewReader(body))
	r.RemoteAddr = "127.0.0.1:50000"
	return r
}

// call expects a status, and returns the answer.
func call[T any](w *rig, method, path, body string, status int) (answer T) {
	w.Helper()
	response := httptest.NewRecorder()
	w.handler.ServeHTTP(response, localRequest(method, path, body))
	if response.Code != status {
		w.Fatalf("%s %s %s: got %d %s, want %d", method, path, body, response.Code, response.Body, status)
	}
	if status != http.StatusNoContent {
		testkit.Must(w, json.Unmarshal(response.Body.Bytes(), &answer))
	}
	return answer
}

func get[T any](w *rig, path string) T {
	w.Helper()
	return call[T](w, "GET", path, "", http.StatusOK)
}

func (w *rig) order(method, path, body string) {
	w.Helper()
	call[any](w, method, path, body, http.StatusNoContent)
}

func nextOf[T client.Event](w *rig, g *game) T {
	w.Helper()
	for {
		event, err := g.Next(w.Context())
		testkit.Must(w, err)
		if wanted, ok := event.(T); ok {
			return wanted
		}
	}
}

func TestCampaignServerMakesABattleAndFetchesItsResult(t *testing.T) {
	for name, config := range map[string]Config{"with a store": {DataDir: t.TempDir()}, "without": {}} {
		t.Run(name, func(t *testing.T) {
			onRig(t, config, func(w *rig) {
				a, b := w.dial(), w.dial()
				created := call[struct {
					ID  client.BattleID
					Key string
				}](w, "POST", "/api/battles", fmt.Sprintf(`{"location": "Sargot", "attackers": [%d], "defenders": [%q]}`, a.ID(), b.PlayerID()), http.StatusCreated)
				for side, g := range map[client.Side]*game{client.Attackers: a, client.Defenders: b} {
					expect(w, "the summons", nextOf[client.Summoned](w, g), client.Summoned{Battle: created.ID, Side: side, Location: "Sargot"})
					var err error
					g.battle, err = g.Rejoin(w.Context(), created.ID)
					testkit.Must(w, err)
					g.enter(w, army(1, 1))
				}
				w.play(2 * time.Second)
				call[any](w, "GET", "/api/results/"+created.Key+"?wait=1s", "", http.StatusAccepted)

				a.strike(w, 0, 1, 100)
				result := get[store.Result](w, "/api/results/"+created.Key+"?wait=1m")
				expect(w, "the winner", result.Winner, "attackers")
				for _, p := range result.Players {
					expect(w, "the kills of "+p.Side, p.Kills == 1, p.Player == string(a.PlayerID()))
				}
				listed := get[struct{ Results []store.Result }](w, "/api/results").Results
				expect(w, "the listed result", fmt.Sprint(len(listed), listed[0].Key, listed[0].ID), fmt.Sprint(1, created.Key, 1))
				expect(w, "results before it", len(get[struct{ Results []any }](w, "/api/results?before=1").Results), 0)
			})
		})
	}
}

func TestBadRequestsAreExplained(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		w.duel()
		free := w.dial()
		_, err := w.dialFrom(2000, client.Options{Lobby: "elsewhere"})
		testkit.Must(w, err)
		for _, c := range []struct {
			request, body string
			status        int
			detail        string
		}{
			{"POST /api/battles", ``, 400, "from 1 to 64 players"},
			{"POST /api/battles", `{"atackers": [3]}`, 400, "atackers"},
			{"POST /api/battles", `{"attackers": [3]} {}`, 400, "more after"},
			{"POST /api/battles", `{"attackers": [3], "defenders": [3]}`, 400, "twice"},
			{"POST /api/battles", `{"attackers": [1.5]}`, 400, "client number"},
			{"POST /api/battles", `{"attackers": [3], "location": "a\nb"}`, 400, "control"},
			{"POST /api/battles", `{"attackers": [3], "defenders": [1]}`, 409, "is in a battle"},
			{"POST /api/battles", `{"attackers": [3], "defenders": [4]}`, 409, "different lobbies"},
			{"POST /api/battles", `{"attackers": [3], "defenders": ["nobody"]}`, 409, "not connected"},
			{"POST /api/battles", strings.Repeat(" ", 1<<20), 400, "64 KB"},
			{"POST /api/battles/1/end", `{"winner": "me"}`, 400, "winner"},
			{"POST /api/battles/4294967297/end", ``, 404, "never was"},
			{"GET /api/battles/2/stream", ``, 404, "never was"},
			{"GET /api/results?limit=NaN", ``, 400, "limit"},
			{"GET /api/results/nothing", ``, 404, "key"},
			{"GET /api/results/nothing?wait=soon", ``, 400, "30s"},
			{"POST /api/players/9/kick", ``, 404, "not here"},
			{"POST /api/players/3/kick", `{"message": "\u001b[2J"}`, 400, "one line"},
			{"POST /api/bans", `{"player": "3"}`, 400, "player ID"},
			{"POST /api/bans", `{"player": "000000000000000000000000", "by_address": true}`, 409, "not known"},
			{"DELETE /api/bans/" + string(free.PlayerID()), ``, 404, "not banned"},
			{"PUT /api/mode", `{"mode": "off"}`, 400, "observe"},
			{"GET /api/replays/..%2Fserver.key/file", ``, 404, "not recorded"},
			{"GET /api/mode", ``, 404, "no route"},
			{"GET /debug/pprof/", ``, 404, "no route"},
		} {
			method, path, _ := strings.Cut(c.request, " ")
			if answer := call[struct{ Reason, Detail string }](w, method, path, c.body, c.status); answer.Reason == "" || !strings.Contains(answer.Detail, c.detail) {
				t.Errorf("%s %.60s: got %+v, want %q in it", c.request, c.body, answer, c.detail)
			}
		}
		expect(w, "scenes", len(get[status.Status](w, "/api/status").Scenes), 1)
	})
}

func TestStatusHistoryAndMetrics(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		lossy := netsim.Link{Delay: 100 * time.Millisecond, Loss: 0.2}
		b.socket.SetLinks(lossy, lossy)
		x := 0.0
		for _, g := range w.games {
			g.onTick = func() {
				x += 0.01
				testkit.Must(w, g.battle.Move(0, client.Pose{Position: client.Vec3{X: 2 * math.Sin(5*x)}}))
			}
		}
		w.play(30 * time.Second)
		a.strike(w, 1, 3, 5000)
		w.play(2 * time.Second)

		s := get[status.Status](w, "/api/status")
		expect(w, "the battle", fmt.Sprint(s.Scenes[0].Strength), "{fighting 8 3 5 false}")
		expect(w, "its players", fmt.Sprint(s.Scenes[0].Players), "[1 2]")
		expect(w, "the lobby", s.Lobbies[0], status.Lobby{Privacy: "public", Owner: 1, Players: 2})
		for i, wantLoss := range []float64{0, 0.2} {
			if p := s.Players[i]; math.Abs(p.PingMs-200) > 10 || math.Abs(p.Loss-wantLoss) > 0.06 || p.DownKbps < 3 || p.DownKbps > 40 || p.UpKbps < 3 || p.UpKbps > 40 {
				t.Errorf("over a link of 200 ms and a loss of %v, the status is %+v", wantLoss, p)
			}
		}
		samples := get[struct{ Samples []stats.Sample }](w, "/api/history").Samples
		if now := samples[len(samples)-1]; len(samples) < 35 || now.Players != 2 || now.Agents != 8 || now.OutKbps < 6 || now.OutKbps > 80 || now.InKbps < 6 {
			t.Errorf("the last of %d samples is %+v", len(samples), now)
		}
		expect(w, "samples since the last but two", len(get[struct{ Samples []stats.Sample }](w, "/api/history?since="+samples[len(samples)-3].At.Format(time.RFC3339Nano)).Samples), 2)
		refused := get[struct{ Recent []stats.Refusal }](w, "/api/refusals").Recent[0]
		expect(w, "the refusal", fmt.Sprintln(refused.Name, refused.Reason, *refused.Agent, refused.Value, refused.Limit), "Player 1 over_damage 1 5000 100\n")

		response := httptest.NewRecorder()
		w.handler.ServeHTTP(response, localRequest("GET", "/metrics", ""))
		text, _ := io.ReadAll(response.Body)
		for _, line := range []string{"battlesync_players 2\n", "battlesync_agents 8\n", `battlesync_refusals_total{reason="over_damage"} 1`, "battlesync_tick_seconds_count 1"} {
			expect(w, "whether the metrics have "+line, strings.Contains(string(text), line), true)
		}
		get[any](w, "/healthz")
		w.stop()
		call[any](w, "GET", "/healthz", "", http.StatusServiceUnavailable)
	})
}

func TestKickFreesTheSeatAndLetsThePlayerBack(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		w.order("POST", "/api/players/2/kick", `{"message": "be nice"}`)
		w.play(2 * time.Second)
		gone := nextOf[client.Disconnected](w, b).Err
		expectRefusal(w, gone, "kicked")
		expect(w, "whether it has the message", strings.Contains(gone.Error(), "be nice"), true)
		expectResult(w, a, client.Attackers, "abandoned")
		_, err := w.dialFrom(2000, client.Options{Secret: b.Secret()})
		testkit.Must(w, err)
	})
}

func TestBansOutlastARestart(t *testing.T) {
	config := Config{DataDir: t.TempDir()}
	onRig(t, config, func(w *rig) {
		cheat, neighbour := w.dial(), w.dial()
		banning := fmt.Sprintf(`{"player": %q, "message": "flying"`, cheat.PlayerID())
		expect(w, "the name", call[admission.Ban](w, "POST", "/api/bans", banning+"}", http.StatusCreated).Name, "Player 1")
		expectRefusal(w, nextOf[client.Disconnected](w, cheat).Err, "banned")
		disguised := w.dial()
		banning = fmt.Sprintf(`{"player": %q, "by_address": true}`, disguised.PlayerID())
		expect(w, "the address", call[admission.Ban](w, "POST", "/api/bans", banning, http.StatusCreated).Address, "192.0.2.2")

		neighbour.cut()
		time.Sleep(10 * time.Second)
		neighbour.mend()
		expect(w, "whether one who was there first comes back", nextOf[client.Reconnected](w, neighbour).NewGame, false)

		w.stop()
		w.serve(config)
		_, err := w.dialFrom(2000, client.Options{})
		expectRefusal(w, err, "banned")
		w.order("DELETE", "/api/bans/"+string(disguised.PlayerID()), "")
		w.stop()
		w.serve(config)
		_, err = w.dialFrom(2001, client.Options{})
		testkit.Must(w, err)
		_, err = w.dialFrom(2002, client.Options{Secret: cheat.Secret()})
		expectRefusal(w, err, "banned")
		expect(w, "the ban that is left", get[struct{ Bans []admission.Ban }](w, "/api/bans").Bans[0].Message, "flying")
	})
}

func TestModeAppliesToRunningAndLaterBattles(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		running, _ := w.duel()
		w.order("PUT", "/api/mode", `{"mode": "observe"}`)
		later, _ := w.duel()
		for _, observed := range []bool{true, false} {
			for _, g := range []*game{running, later} {
				g.strike(w, 0, client.Index(3+len(eventsOf[client.Refused](g))), 5000)
				w.play(time.Second)
				expect(w, "whether it was let pass", last[client.Refused](w, g).Observed, observed)
			}
			w.order("PUT", "/api/mode", `{"mode": "enforce"}`)
		}
	})
}

func TestHostEndsABattle(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		w.order("POST", "/api/battles/1/end", `{"winner": "defenders"}`)
		w.play(time.Second)
		expectResult(w, a, client.Defenders, "aborted")
		expect(w, "the attackers' survivors", expectResult(w, b, client.Defenders, "aborted").Parties[0].Troops[0].Survivors, 3)
	})
}

func TestWhoMayUseTheAPI(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		const remote, bearer = "192.0.2.9:1", "Authorization: Bearer " + testToken
		for _, c := range []struct {
			what, path, peer, host string
			headers                []string
			status                 int
		}{
			{"this machine", "/api/status", "[::1]:1", "[::1]:7380", nil, 200},
			{"its own page", "/api/status", "", "", []string{"Origin: http://localhost:7380", "Sec-Fetch-Site: same-origin"}, 200},
			{"another machine", "/api/status", remote, "", nil, 401},
			{"its metrics", "/metrics", remote, "", nil, 401},
			{"a wrong token", "/api/status", remote, "", []string{bearer + "x"}, 401},
			{"the token", "/api/status", remote, "games.example", []string{bearer}, 200},
			{"the page", "/", remote, "games.example", nil, 200},
			{"the health", "/healthz", remote, "games.example", nil, 200},
			{"a way round by the health", "/healthz/../api/status", remote, "", nil, 307},
			{"a name pointed at loopback", "/api/status", "", "evil.example:7380", []string{"Sec-Fetch-Site: same-origin"}, 401},
			{"a proxy on this machine", "/api/status", "", "", []string{"X-Forwarded-For: 192.0.2.9"}, 401},
			{"another page", "/api/status", "", "", []string{"Sec-Fetch-Site: cross-site"}, 403},
			{"a page on another port", "/api/status", "", "", []string{"Sec-Fetch-Site: same-site"}, 403},
			{"another page in an old browser", "/api/status", "", "", []string{"Origin: http://localhost:8000", bearer}, 403},
			{"a sandboxed page", "/api/status", "", "", []string{"Origin: null"}, 403},
		} {
			r, response := localRequest("GET", c.path, ""), httptest.NewRecorder()
			r.RemoteAddr, r.Host = cmp.Or(c.peer, r.RemoteAddr), cmp.Or(c.host, r.Host)
			for _, header := range c.headers {
				name, value, _ := strings.Cut(header, ": ")
				r.Header.Set(name, value)
			}
			w.handler.ServeHTTP(response, r)
			expect(w, c.what, response.Code, c.status)
		}
		r, response := localRequest("GET", "/api/status", ""), httptest.NewRecorder()
		r.RemoteAddr = remote
		r.Header.Set("Authorization", "Bearer ")
		w.server.Handler(HTTPOptions{}).ServeHTTP(response, r)
		expect(w, "no token, on a server that has none", response.Code, 401)
	})
}
