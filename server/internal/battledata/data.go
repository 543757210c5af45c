// Package battledata keeps the settings that a battle's host shares with its members, and translates
// them to and from lines of text. It has no clock, lock or I/O.
package battledata

import (
	"maps"
	"slices"

	"github.com/battlesync/battlesync/netcode/wire"
)

// The limits beside wire.MaxDataPairs. maxTotalBytes counts all keys and values.
const (
	maxCategories = 32
	maxTotalBytes = 64 << 10
)

// categories maps a category to its keys and their values.
type categories map[string]map[string]string

// Data is one battle's data. It is not safe for concurrent use.
type Data struct {
	hostKeys []string
	// No category is empty.
	categories categories
}

// New returns empty data. hostKeys are the only keys allowed in Host, in their exact case; none means any.
func New(hostKeys []string) *Data {
	return &Data{hostKeys: slices.Clone(hostKeys), categories: categories{}}
}

// Restore returns the data that a Snapshot, and the changes that Apply has returned since, add up to.
func Restore(hostKeys []string, changes []wire.DataChange) *Data {
	d := New(nil)              // the keys may have been others then
	_, _ = d.Apply(changes...) // they have passed before
	d.hostKeys = slices.Clone(hostKeys)
	return d
}

// Apply makes all of the changes, in order, or none. The limits bind only the outcome.
//
// It returns the net difference: removals and then sets, each ordered by category and key. A removal
// always lists its keys, even for a whole category, because the older commands cannot do without them.
func (d *Data) Apply(changes ...wire.DataChange) ([]wire.DataChange, *Refusal) {
	edited := categories{}
	for _, change := range changes {
		change, refusal := normalise(change, d.hostKeys)
		if refusal != nil {
			return nil, refusal
		}
		if edited[change.Category] == nil {
			edited[change.Category] = map[string]string{}
			maps.Copy(edited[change.Category], d.categories[change.Category])
		}
		edit(edited[change.Category], change)
	}

	next := categories{}
	maps.Copy(next, d.categories)
	maps.Copy(next, edited)
	maps.DeleteFunc(next, func(_ string, values map[string]string) bool { return len(values) == 0 })
	if refusal := next.checkLimits(); refusal != nil {
		return nil, refusal
	}
	changed := difference(d.categories, edited)
	d.categories = next
	return changed, nil
}

// Snapshot returns the changes that bring a joiner up to date, ordered by category and key.
func (d *Data) Snapshot() []wire.DataChange { return difference(nil, d.categories) }

// UnitLimits returns a fresh map from lower-case troop ID to the most allowed.
func (d *Data) UnitLimits() map[string]int {
	limits := map[string]int{}
	for troop, value := range d.categories[unitLimits] {
		limits[troop], _ = parseWhole(value)
	}
	return limits
}

// StartRects returns a fresh map from team number to minX, minY, maxX and maxY, in metres.
func (d *Data) StartRects() map[int][4]float64 {
	rects := map[int][4]float64{}
	for key, value := range d.categories[startRects] {
		team, _ := parseTeam(key)
		rects[team], _ = parseRect(value)
	}
	return rects
}

func edit(values map[string]string, change wire.DataChange) {
	if change.Remove && len(change.Keys) == 0 {
		clear(values)
	}
	for _, key := range change.Keys {
		delete(values, key)
	}
	for _, pair := range change.Pairs {
		values[pair.Key] = pair.Value
	}
}

func (c categories) checkLimits() *Refusal {
	var pairs, totalBytes int
	for _, values := range c {
		pairs += len(values)
		for key, value := range values {
			totalBytes += len(key) + len(value)
		}
	}
	switch {
	case len(c) > maxCategories:
		return refuse(wire.ReasonTooMany, "that would make %d categories; the limit is %d", len(c), maxCategories)
	case pairs > wire.MaxDataPairs:
		return refuse(wire.ReasonTooMany, "that would make %d pairs in all; the limit is %d", pairs, wire.MaxDataPairs)
	case totalBytes > maxTotalBytes:
		return refuse(wire.ReasonTooLarge, "that would make %d bytes of keys and values; the limit is %d", totalBytes, maxTotalBytes)
	}
	return nil
}

// difference covers only the categories of after. Removals come first, so that a copy that follows
// the changes one by one never holds more pairs than the limit.
func difference(before, after categories) []wire.DataChange {
	var removals, sets []wire.DataChange
	for _, category := range slices.Sorted(maps.Keys(after)) {
		removal, set := wire.DataChange{Category: category, Remove: true}, wire.DataChange{Category: category}
		for _, key := range slices.Sorted(maps.Keys(before[category])) {
			if _, kept := after[category][key]; !kept {
				removal.Keys = append(removal.Keys, key)
			}
		}
		for _, key := range slices.Sorted(maps.Keys(after[category])) {
			value := after[category][key]
			if old, had := before[category][key]; !had || old != value {
				set.Pairs = append(set.Pairs, wire.Pair{Key: key, Value: value})
			}
		}
		if len(removal.Keys) > 0 {
			removals = append(removals, removal)
		}
		if len(set.Pairs) > 0 {
			sets = append(sets, set)
		}
	}
	return append(removals, sets...)
}
