package browsertest

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/store"
)

func TestADialogLeftOpenOverARestartHitsNobodyElse(t *testing.T) {
	for route, verbs := range map[string][2]string{"players": {"Kick", "Kick"}, "battles": {"End", "End battle"}} {
		t.Run(route, func(t *testing.T) {
			h, b := start(t)
			b.failedRequestsAreMeant = true
			h.startDuel(plainCast)
			h.open(b, route)
			b.click("tbody button", verbs[0])
			b.see("dialog", verbs[1])
			h.startAfresh()
			h.startDuel(cast{attacker: "Ulf", defender: "Yana", location: "Charas"})

			b.click("dialog footer button", verbs[1])
			b.see("dialog .problem", "No longer here")
			if s := h.status(); len(s.Players) != 2 || len(s.Scenes) != 1 {
				t.Errorf("what is left is %+v", s)
			}
		})
	}
}

func TestAMapThatIsHiddenOverARestartShowsNoOtherBattle(t *testing.T) {
	h, b := start(t)
	b.failedRequestsAreMeant = true
	h.startDuel(plainCast)
	h.open(b, "battles/1")
	b.see(".party", "Ira")
	eval[chromedp.Void](b, setHidden, true)
	h.startAfresh()
	h.startDuel(cast{attacker: "Ulf", defender: "Yana", location: "Charas"})
	eval[chromedp.Void](b, setHidden, false)
	b.see(".map-notice", "This battle is over")
	b.seeNo(".party", "Ulf")

	b.do(chromedp.Reload())
	b.click(".empty a", "See its result")
	b.see(".summary", "Interrupted: the server was stopped")
}

func TestRowsStayUnderThePointer(t *testing.T) {
	h, b := start(t)
	leavers := []*client.Client{h.dial(client.Options{Name: "Ira"}), h.dial(client.Options{Name: "Bran"})}
	h.dial(client.Options{Name: "Ulf"})
	h.dial(client.Options{Name: "Yana"})
	h.open(b, "players")
	expectToRest := func(table, name string, leaver *client.Client) {
		t.Helper()
		row := fmt.Sprintf("[aria-label=%q] tbody tr:has([title=%s])", table, name)
		at := b.locate(row+" button", "Ban")
		b.pointAt(at)
		leaver.Close()
		polls := h.statusRequests.Load()
		b.until("the page to have heard of it", func() bool { return h.statusRequests.Load() > polls+4 })
		if !eval[bool](b, `document.elementFromPoint(%s, %s) === document.querySelector(%s)`, at.X, at.Y, row+" button.danger") {
			t.Errorf("in %s, the Ban of %s has moved away", table, name)
		}
		b.pointAt(point{})
	}
	expectToRest("Players", "Ulf", leavers[0])
	b.seeNo("[aria-label=Players] tbody tr", "Ira")
	expectToRest("Recent players", "Ira", leavers[1])
	b.see(`[aria-label="Recent players"] tbody tr`, "Bran")
}

func TestResultsAreSearchedByTheServerAndTheViewIsKept(t *testing.T) {
	h, b := start(t)
	var results []store.Result
	for i := range 130 {
		ended := time.Date(2026, 3, 1, 12, i, 0, 0, time.UTC)
		results = append(results, store.Result{
			Key: fmt.Sprint("K", i), Location: fmt.Sprint("Town ", i), Started: ended.Add(-time.Duration(500-i) * time.Second), Ended: ended,
			Winner: "attackers", Reason: "defeat", Players: []store.Player{{Name: "Bran", Client: 1}},
		})
	}
	results[3].Players[0].Name, results[5].Reason = "Zoë", "retreat"
	_, err := store.Import(h.dataDir, results)
	must(t, err)
	const first, rows = "[aria-label=Results] tbody tr:first-child", `document.querySelectorAll('[aria-label=Results] tbody tr').length === %s`
	h.open(b, "battles")
	b.see(first, "Town 129")
	for search, town := range map[string]string{"zoe": "Town 3", "By retreat": "Town 5"} {
		b.enter(`[aria-label="Search results"]`, search)
		b.see(first, town)
		b.await(rows, 1)
	}
	b.enter(`[aria-label="Search results"]`, "bran")
	b.click("th button", "Length")
	b.see(first, "8:20")
	b.click(".more button", "Next")
	b.see(".more", "51–100 of 129")

	b.locate("tbody tr:nth-child(40) a", "Details")
	scrolledPx := eval[float64](b, `scrollY`)
	b.click("tbody tr:nth-child(40) a", "Details")
	b.see(".summary", "Town 90")
	for _, comeBack := range []string{`history.back()`, `window.isOld = true; location.reload()`} {
		eval[chromedp.Void](b, comeBack)
		b.awaitAcrossLoad(`!window.isOld && document.querySelector('[aria-label="Search results"]')?.value === 'bran' && scrollY > 0 && scrollY === %s`, scrolledPx)
		b.see(first, "Town 51")
	}
	b.catchDownloads()
	b.click("button", "Export CSV")
	b.await(`downloads[0]?.name === 'results.csv' && downloads[0].text?.trim().split('\n').length === 130`)
}

func TestAFrozenServerIsNoticedBeforeItsRequestFails(t *testing.T) {
	h, b := start(t)
	h.open(b, "")
	thawed := make(chan struct{})
	h.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		select {
		case <-thawed:
			next.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	})
	b.see("#offline", "does not answer")
	b.see(".lamp.bad", "")
	close(thawed)
	b.seeNo("#offline", "")
}
