package browsertest

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/battlesync/battlesync/client"
)

func TestOutageIsShownAndMends(t *testing.T) {
	h, b := start(t)
	b.failedRequestsAreMeant = true
	d := h.startDuel(plainCast)
	h.open(b, "")
	b.see(".side.defenders h3 b", "2")

	h.intercept(func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) })
	h.web.CloseClientConnections()
	b.see("#offline", "cannot be reached")
	d.strike(100)

	h.interceptor.Store(nil)
	b.seeNo("#offline", "")
	b.see(".side.defenders h3 b", "1")
}

func TestARefusedStreamSaysWhy(t *testing.T) {
	h, b := start(t)
	b.failedRequestsAreMeant = true
	d := h.startDuel(plainCast)
	var last *http.Response
	for {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, fmt.Sprintf("%s/api/battles/%d/stream", h.web.URL, d.attacker.ID()), nil)
		must(t, err)
		response, err := h.web.Client().Do(request)
		must(t, err)
		if response.StatusCode != http.StatusOK {
			must(t, response.Body.Close())
			break
		}
		last = response
	}
	h.open(b, "")
	b.see(".map-notice", "which is the limit")
	must(t, last.Body.Close())
	b.see(".party", "Ira")
}

func TestAHiddenTabAsksForNothing(t *testing.T) {
	h, b := start(t)
	h.startDuel(plainCast)
	h.open(b, "")
	b.see(".party", "Ira")

	// The wait outlasts every poll's pause, and load can only let it pass.
	requests := eval[int](b, `new Promise((counted) => {
		let requests = 0;
		const realFetch = fetch;
		window.fetch = (...request) => { requests++; return realFetch(...request); };
		`+setHidden+`
		setTimeout(() => counted(requests), 3000);
	})`, true)
	if requests > 0 {
		t.Errorf("a hidden tab made %d requests", requests)
	}
	b.until("the stream to close", func() bool { return h.openStreams.Load() == 0 })
	eval[chromedp.Void](b, setHidden, false)
	b.until("the stream to open again", func() bool { return h.openStreams.Load() == 1 })
}

// crowd stands in for a status of 1,000 players in 200 battles. Every ping changes with each poll, and so does their order.
func crowd(poll int) map[string]any {
	var players, scenes []map[string]any
	for i := 1; i <= 1000; i++ {
		players = append(players, map[string]any{
			"client": i, "player": fmt.Sprint(i), "name": fmt.Sprintf("Player %04d", i), "connected": true, "battle": i%200 + 1,
			"ping_ms": poll*100 + (i*poll)%97, "loss": 0, "down_kbps": 400, "up_kbps": 100,
		})
	}
	for i := 1; i <= 200; i++ {
		scenes = append(scenes, map[string]any{
			"id": i, "key": fmt.Sprint(i), "location": fmt.Sprintf("Town %03d", i), "phase": "fighting",
			"players": []int{i}, "spectators": []int{}, "waiting_for": []int{}, "attackers": poll, "defenders": poll,
		})
	}
	return map[string]any{"name": "Test server", "started": "2026-01-01T00:00:00Z", "mode": "enforce", "lag": []int{}, "players": players, "scenes": scenes}
}

func TestLongListsKeepFocusAndScroll(t *testing.T) {
	h, b := start(t)
	var polls atomic.Int32
	h.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.URL.Path == "/api/status" {
			_ = json.NewEncoder(w).Encode(crowd(int(polls.Add(1))))
		} else {
			next.ServeHTTP(w, r)
		}
	})
	awaitUpdates := func() {
		t.Helper()
		from := polls.Load()
		b.until("two more updates", func() bool { return polls.Load() > from+2 })
	}
	const rows = `document.querySelectorAll('tbody tr').length === %s`
	h.open(b, "players")
	b.see(".total", "1,000")
	b.click(".more button", "Show more")
	b.await(rows, 100)

	eval[chromedp.Void](b, `window.held = document.querySelector('tbody tr:nth-child(70) button'); held.focus(); window.heldY = scrollY`)
	awaitUpdates()
	if !eval[bool](b, `document.activeElement === held && scrollY === heldY && heldY > 0`) {
		t.Error("an update lost the focus or the scroll position")
	}

	b.click("[type=search]", "")
	b.press("player 099")
	b.await(rows, 10)
	b.see(".total", "10 of 1,000")
	b.click("th button", "Ping")
	eval[chromedp.Void](b, `window.held = document.querySelector('tbody button'); held.focus()`)
	awaitUpdates()
	if !eval[bool](b, `document.activeElement === held`) {
		t.Error("a change of order lost the focus")
	}
	b.await(`[...document.querySelectorAll('[data-label=Ping]')].map((e) => parseInt(e.textContent.replace(',', ''))).every((ms, i, all) => !i || ms <= all[i - 1])`)

	b.visit("battles")
	b.click("[type=search]", "")
	b.press("town 200")
	b.await(rows, 1)
}

func TestALobbyNodeListsItsBattleNodes(t *testing.T) {
	h, b := start(t)
	h.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.URL.Path == "/api/battles/SEVEN/stream" {
			<-r.Context().Done()
			return
		}
		if r.URL.Path != "/api/status" {
			next.ServeHTTP(w, r)
			return
		}
		_, _ = w.Write([]byte(`{"name": "Test server", "role": "lobby", "nats": false, "started": "2026-01-01T00:00:00Z", "invitation": {"join": "a#b", "outside": "no"}, "lag": [], "players": [], "lobbies": [],
			"scenes": [{"id": 7, "key": "SEVEN", "waiting_for": [], "location": "Sargot", "node": "first", "agents": 0, "players": [], "spectators": [], "phase": "loading"}],
			"nodes": [{"id": "first", "join": "192.0.2.1:1#a", "dashboard": "http://192.0.2.1:7380/", "scenes": 1, "players": 2, "agents": 0, "busy": 0, "cores": 2},
				{"id": "second", "join": "192.0.2.2:1#b", "dashboard": "javascript:alert(1)", "draining": true, "scenes": 0, "players": 0, "agents": 0, "busy": 0, "cores": 2}]}`))
	})
	h.open(b, "")
	b.see("tbody tr:first-child", "Sargot (7)")
	b.see("tbody tr:last-child", "Draining")
	b.see("[role=status]", "NATS cannot be reached")
	b.await(`document.querySelectorAll('tbody a').length === 1`)
	b.see(`a[href="#/battles/SEVEN"]`, "Enlarge")
}

func TestWhatIsUnsavedIsShownUntilItIsSaved(t *testing.T) {
	h, b := start(t)
	player := h.dial(client.Options{})
	h.open(b, "")
	b.see(".join", "Strangers need all of it")
	b.await(`document.getElementById('join').value === %s`, h.server.JoinString(strings.Split(h.join, "#")[0]))

	otherProgram, err := sql.Open("sqlite", filepath.Join(h.dataDir, "battlesync.db")+"?_pragma=busy_timeout(60000)")
	must(t, err)
	_, err = otherProgram.Exec("BEGIN IMMEDIATE")
	must(t, err)
	if player.SetCharacter(t.Context(), []byte("knight")) == nil {
		t.Error("a locked database took a change")
	}
	b.see("#unsaved", "another program has locked")
	must(t, otherProgram.Close())
	b.seeNo("#unsaved", "")
}
