package storage

import (
	"context"
	"slices"
	"sync"

	"github.com/battlesync/battlesync/internal/store"
)

const maxRecentResults = 256

// recentResults stand in for the database of a server that has no data directory, and keep the demo's results.
type recentResults struct {
	mu      sync.Mutex
	results []store.Result // oldest first
	lastID  int64
}

func (r *recentResults) commit(change store.Change) error {
	r.add(change.Results)
	return nil
}

func (r *recentResults) add(results []store.Result) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, result := range results {
		r.results = slices.DeleteFunc(r.results, func(earlier store.Result) bool { return earlier.Key == result.Key })
		r.lastID++
		result.ID = r.lastID
		r.results = append(r.results[max(len(r.results)+1-maxRecentResults, 0):], result)
	}
}

func (r *recentResults) Search(_ context.Context, query store.Query) (ids []int64, _ error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return query.Among(r.results), nil
}

func (r *recentResults) Load(ids []int64) (results []store.Result, _ error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, id := range ids {
		if i := slices.IndexFunc(r.results, func(result store.Result) bool { return result.ID == id }); i >= 0 {
			results = append(results, r.results[i])
			results[len(results)-1].Agents = nil
		}
	}
	return results, nil
}

func (r *recentResults) Find(key string) (*store.Result, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.results, func(result store.Result) bool { return result.Key == key }); i >= 0 {
		return new(r.results[i]), nil
	}
	return nil, nil
}
