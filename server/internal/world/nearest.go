package world

import (
	"slices"
	"sort"

	"github.com/battlesync/battlesync/internal/textfile"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	maxSuggestions = 3
	// locationWeight puts another place in the right town ahead of the right place in another town.
	locationWeight = 2
	// Only so much of each name is compared, which keeps the largest world's answer to a few milliseconds.
	comparedBytes = 24
)

// Nearest returns up to three places with names like these, best first.
func (w *World) Nearest(location, place string) []wire.Place {
	distance := func(a, b string) float64 {
		return textfile.EditDistance(clip(a, comparedBytes), clip(b, comparedBytes))
	}
	var nearest []wire.Place
	var distances []float64
	wanted := keyOf(clip(location, wire.MaxNameBytes), clip(place, wire.MaxNameBytes))
	for i, key := range w.keys {
		d := locationWeight*distance(wanted.location, key.location) + distance(wanted.place, key.place)
		rank := sort.Search(len(distances), func(rank int) bool { return distances[rank] > d })
		kept := min(len(nearest)+1, maxSuggestions)
		nearest, distances = slices.Insert(nearest, rank, w.listing.Places[i])[:kept], slices.Insert(distances, rank, d)[:kept]
	}
	return nearest
}

// nearestName returns the one of names, which must not be empty, that is most like name.
func nearestName(name string, names []string) string { return textfile.Nearest(name, names, fold) }
