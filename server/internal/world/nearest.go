package world

import (
	"math/bits"
	"slices"

	"github.com/battlesync/battlesync/internal/textfile"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	maxSuggestions = 3
	// shortlistLength bounds the edit distances for one request. Those to every place could take 40 ms.
	shortlistLength = 24
	// locationWeight puts another place in the right town ahead of the right place in another town.
	locationWeight = 2
)

// Nearest returns up to three places with names like these, best first.
func (w *World) Nearest(location, place string) []wire.Place {
	wanted := newCandidate(keyOf(clip(location, wire.MaxNameBytes), clip(place, wire.MaxNameBytes)))
	shortlist := ranking{limit: shortlistLength}
	for i := range w.candidates {
		c := &w.candidates[i]
		shortlist.offer(i, locationWeight*wanted.location.distance(&c.location)+wanted.place.distance(&c.place))
	}
	best := ranking{limit: maxSuggestions}
	for _, entry := range shortlist.entries {
		key := w.candidates[entry.index].key
		best.offer(entry.index,
			locationWeight*textfile.EditDistance(wanted.key.location, key.location)+textfile.EditDistance(wanted.key.place, key.place))
	}
	var places []wire.Place
	for _, entry := range best.entries {
		places = append(places, w.listing.Places[entry.index])
	}
	return places
}

// nearestName returns the one of names, which must not be empty, that is most like name.
func nearestName(name string, names []string) string {
	return textfile.Nearest(name, names, fold)
}

type candidate struct {
	key             placeKey
	location, place sketch
}

func newCandidate(key placeKey) candidate {
	return candidate{key, newSketch(key.location), newSketch(key.place)}
}

// sketch has one of its 256 bits set for each letter of a name, and for each pair of neighbours.
type sketch [4]uint64

func newSketch(name string) (s sketch) {
	const spread = 0x9e3779b97f4a7c15 // Fibonacci hashing
	previous := ' '
	for _, r := range name + " " {
		for _, feature := range []uint64{uint64(r), uint64(previous)<<32 | uint64(r)} {
			bit := feature * spread >> 56
			s[bit/64] |= 1 << (bit % 64)
		}
		previous = r
	}
	return s
}

// distance is a cheap estimate of textfile.EditDistance.
func (s *sketch) distance(other *sketch) float64 {
	var differing, either int
	for i := range s {
		differing += bits.OnesCount64(s[i] ^ other[i])
		either += bits.OnesCount64(s[i] | other[i])
	}
	return float64(differing) / float64(either)
}

// ranking keeps the nearest of what it is offered, in order. Of equals, the earlier comes first.
type ranking struct {
	limit   int
	entries []ranked
}

type ranked struct {
	index    int
	distance float64
}

func (r *ranking) offer(index int, distance float64) {
	position := len(r.entries)
	for position > 0 && distance < r.entries[position-1].distance {
		position--
	}
	if position < r.limit {
		r.entries = slices.Insert(r.entries[:min(len(r.entries), r.limit-1)], position, ranked{index, distance})
	}
}
