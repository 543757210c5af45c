package storage

import (
	"slices"
	"sync"

	"github.com/battlesync/battlesync/internal/store"
)

const maxRecentResults = 256

// recentResults stand in for the database of a server that has no data directory.
type recentResults struct {
	mu      sync.Mutex
	results []store.Result // oldest first
	lastID  int64
}

func (r *recentResults) commit(change store.Change) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, result := range change.Results {
		r.results = slices.DeleteFunc(r.results, func(earlier store.Result) bool { return earlier.Key == result.Key })
		r.lastID++
		result.ID = r.lastID
		r.results = append(r.results[max(len(r.results)+1-maxRecentResults, 0):], result)
	}
	return nil
}

func (r *recentResults) Latest(limit int, beforeID int64) (results []store.Result, _ error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, result := range slices.Backward(r.results) {
		if result.ID < beforeID && len(results) < limit {
			result.Agents = nil
			results = append(results, result)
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
