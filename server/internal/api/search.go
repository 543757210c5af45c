package api

import (
	"cmp"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/internal/store/export"
	"github.com/battlesync/battlesync/server/internal/dashboard"
	"github.com/battlesync/battlesync/server/internal/storage"
)

// exportBatch is how many results an export holds at a time. Between two batches, others may read the database.
const exportBatch = 100

// search returns the IDs of all results that a request's parameters choose, and where they are kept.
func (a *api) search(r *http.Request) (source storage.Results, ids []int64, err error) {
	given := r.URL.Query()
	before, beforeErr := dashboard.Number(r, "before", math.MaxInt64/2, 0, math.MaxInt64/2)
	offsetMin, offsetErr := dashboard.Number(r, "utc_offset_min", 0, -24*60, 24*60)
	only, onlyErr := choice(r, "only", "interrupted", "demo")
	sort, sortErr := choice(r, "sort", store.Sorts...)
	order, orderErr := choice(r, "order", "asc", "desc")
	if err := cmp.Or(beforeErr, offsetErr, onlyErr, sortErr, orderErr); err != nil {
		return nil, nil, err
	}
	query := store.Query{BeforeID: max(int64(before), 1), OnlyInterrupted: only == "interrupted", HidesLobbies: a.isForWatchers, Sort: sort, Ascending: order == "asc"}
	query.Terms, err = store.ParseTerms(given.Get("q"), time.Now().In(time.FixedZone("", 60*int(offsetMin))))
	if err != nil {
		return nil, nil, dashboard.Malformed("%v", err)
	}
	if given.Get("player") != "" {
		player, err := parsePlayerID(given.Get("player"))
		if err != nil {
			return nil, nil, err
		}
		query.Player = string(player)
	}
	source = a.Storage.Results
	if only == "demo" {
		source = a.Storage.DemoResults()
	}
	ids, err = source.Search(r.Context(), query)
	return source, ids, err
}

// choice reads a parameter that may also be left out.
func choice(r *http.Request, name string, choices ...string) (string, error) {
	value := r.URL.Query().Get(name)
	if value != "" && !slices.Contains(choices, value) {
		return "", dashboard.Malformed("%s must be one of %s", name, strings.Join(choices, ", "))
	}
	return value, nil
}

type listedResult struct {
	store.Result
	HasReplay bool `json:"has_replay"`
}

func (a *api) listResults(w http.ResponseWriter, r *http.Request) error {
	limit, limitErr := dashboard.Number(r, "limit", 50, 1, 500)
	offset, offsetErr := dashboard.Number(r, "offset", 0, 0, math.MaxInt32)
	if err := cmp.Or(limitErr, offsetErr); err != nil {
		return err
	}
	source, ids, err := a.search(r)
	if err != nil {
		return err
	}
	page := ids[min(int(offset), len(ids)):]
	results, err := source.Load(page[:min(int(limit), len(page))])
	if err != nil {
		return err
	}
	recorded := map[string]bool{}
	replays, _ := a.replays.List() // failing that, none is offered
	for i := range replays {
		recorded[replays[i].Key] = true
	}
	listed := []listedResult{}
	for _, result := range results {
		listed = append(listed, listedResult{a.shown(result), recorded[result.Key]})
	}
	ofDemo, _ := a.Storage.DemoResults().Search(r.Context(), store.Query{Player: strings.ToLower(r.URL.Query().Get("player"))}) // in memory
	return dashboard.Answer(w, http.StatusOK, map[string]any{"results": listed, "total": len(ids), "demo_total": len(ofDemo)})
}

func (a *api) shown(result store.Result) store.Result {
	if a.isForWatchers {
		result.Lobby = ""
	}
	return result
}

func (a *api) exportResults(w http.ResponseWriter, r *http.Request) error {
	source, ids, err := a.search(r)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="results.csv"`)
	err = export.CSVOf(w, func(each func(store.Result) error) error {
		for batch := range slices.Chunk(ids, exportBatch) {
			results, err := source.Load(batch)
			dashboard.AllowWrite(w)
			for i := 0; i < len(results) && err == nil; i++ {
				err = each(results[i])
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		a.Stats.Warn("export_failed").Err(err).Msg("an export of results has broken off")
		panic(http.ErrAbortHandler) // so that a part does not pass for the whole
	}
	return nil
}
