package server

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/internal/testkit"
)

type resultList struct {
	Results   []store.Result
	Total     int
	DemoTotal int `json:"demo_total"`
}

func TestResultsAreSearchedPagedAndExported(t *testing.T) {
	for name, config := range map[string]Config{"with a store": {DataDir: t.TempDir()}, "without": {}} {
		t.Run(name, func(t *testing.T) {
			onRig(t, config, func(w *rig) {
				var saved <-chan error
				for i := range 240 {
					saved = w.server.runner.Storage.Writer.Save(store.Result{
						Key: fmt.Sprint("key", i), Ended: time.Now(), Started: time.Now().Add(-time.Duration(i*7%240) * time.Second), Reason: "defeat",
						Players: []store.Player{{Name: []string{"=Zoë()", "Bran"}[i%2]}},
					})
				}
				testkit.Must(w, <-saved)
				page := get[resultList](w, "/api/results?q=zoe&sort=length&order=asc&offset=110&limit=50")
				expect(w, "the page", fmt.Sprint(page.Total, len(page.Results), page.Results[0].Ended.Sub(page.Results[0].Started)), "120 10 3m40s")
				expect(w, "results beyond the end", len(get[resultList](w, "/api/results?offset=1000").Results), 0)

				response := httptest.NewRecorder()
				w.handler.ServeHTTP(response, localRequest("GET", "/api/results.csv?q=zoe", ""))
				rows, err := csv.NewReader(response.Body).ReadAll()
				testkit.Must(w, err)
				expect(w, "the export", fmt.Sprintln(len(rows), rows[1][1], rows[120][1], rows[1][15]), "121 key238 key0 '=Zoë()\n")
				for _, query := range []string{"sort=id%3BDROP", "order=up", "only=mine", "player=3", "q=" + strings.Repeat("x", 500)} {
					call[any](w, "GET", "/api/results?"+query, "", http.StatusBadRequest)
					call[any](w, "GET", "/api/results.csv?"+query, "", http.StatusBadRequest)
				}
			})
		})
	}
}

func TestInterruptedBattlesHaveTheirCause(t *testing.T) {
	config := Config{DataDir: t.TempDir(), Record: true, Grace: 10 * time.Second}
	onRig(t, config, func(w *rig) {
		w.duel()
		w.order("POST", "/api/battles/1/end", "")
		_, loser := w.duel()
		testkit.Must(w, loser.battle.Retreat(0))
		a, b := w.duel()
		a.cut()
		b.cut()
		w.crash(time.Second)
		w.play(15 * time.Second)
		w.duel()
		w.stop()
		w.serve(w.server.config)
		var causes []string
		for _, result := range get[resultList](w, "/api/results?only=interrupted&order=asc").Results {
			causes = append(causes, result.Cause)
		}
		expect(w, "the causes", fmt.Sprint(causes), "[admin nobody_returned shutdown]")
		expect(w, "all results", get[resultList](w, "/api/results").Total, 4)
	})
}

func TestTheDemosResultsStayOutOfTheRealOnes(t *testing.T) {
	config := Config{DataDir: t.TempDir()}
	onRig(t, config, func(w *rig) {
		bot, _ := w.duel()
		w.server.MarkAsDemo(bot.PlayerID())
		w.order("POST", "/api/battles/1/end", "")
		w.play(time.Second)
		listed, ofDemo := get[resultList](w, "/api/results"), get[resultList](w, "/api/results?only=demo")
		expect(w, "real results, the demo's, and those stored", fmt.Sprint(listed.Total, listed.DemoTotal, len(storedResults(w))), "0 1 0")
		expect(w, "whether it is marked", get[store.Result](w, "/api/results/"+ofDemo.Results[0].Key).IsDemo, true)
	})
}
