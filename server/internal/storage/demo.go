package storage

import (
	"slices"

	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/netcode/wire"
)

// apartFromDemo returns a commit that keeps the results of the demo's bots in memory, and passes on all else.
func (s *Storage) apartFromDemo(commit func(store.Change) error) func(store.Change) error {
	return func(change store.Change) error {
		var others, ofDemo []store.Result
		for _, result := range change.Results {
			result.IsDemo = slices.ContainsFunc(result.Players, s.isDemoBot)
			if result.IsDemo {
				ofDemo = append(ofDemo, result)
			} else {
				others = append(others, result)
			}
		}
		s.demo.add(ofDemo)
		return commit(store.Change{Results: others, Records: change.Records})
	}
}

func (s *Storage) isDemoBot(p store.Player) bool {
	known, _ := s.stats.Players.Find(wire.PlayerID(p.Player))
	return known.IsDemo
}

// DemoResults are the latest of battles that the demo's bots have fought in.
func (s *Storage) DemoResults() Results { return &s.demo }
