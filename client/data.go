package client

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/battlesync/battlesync/netcode/wire"
)

// The categories of battle data that the server knows. Others pass through; ignore those that you do not know.
const (
	ModOptions    = "ModOptions"
	MapOptions    = "MapOptions"
	EngineOptions = "EngineOptions"
	UnitLimits    = "UnitLimits"
	StartRects    = "StartRects"
	HostData      = "Host"
)

// battleData is values by category and key.
type battleData map[string]map[string]string

// SetData sets pairs of a category of the battle data. Only the host may. Do it before anybody enters.
func (b *Battle) SetData(ctx context.Context, category string, pairs map[string]string) error {
	return b.do(ctx, &wire.DataChange{Category: category, Pairs: pairsOf(pairs)})
}

// RemoveData removes keys of a category or, with no keys, all of it. Only the host may.
func (b *Battle) RemoveData(ctx context.Context, category string, keys ...string) error {
	return b.do(ctx, &wire.DataChange{Category: category, Remove: true, Keys: keys})
}

// Command changes the battle data by a line of text: SETBATTLEDATA, REMOVEBATTLEDATA or one of the seven older commands.
func (b *Battle) Command(ctx context.Context, line string) error {
	return b.do(ctx, &wire.Command{Line: strings.TrimRight(line, "\r\n")})
}

// Data returns a copy of the battle data, by category and key. It is there before Enter.
func (b *Battle) Data() map[string]map[string]string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.clone()
}

func (d battleData) clone() battleData {
	copied := battleData{}
	for category, pairs := range d {
		copied[category] = maps.Clone(pairs)
	}
	return copied
}

// onDataChange tells the game what is news in it.
func (b *Battle) onDataChange(change *wire.DataChange) {
	pairs, event := b.data[change.Category], DataChanged{Category: change.Category, Set: map[string]string{}}
	if pairs == nil {
		pairs = map[string]string{}
	}
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		if change.Remove && (len(change.Keys) == 0 || slices.Contains(change.Keys, key)) {
			delete(pairs, key)
			event.Removed = append(event.Removed, key)
		}
	}
	for _, pair := range change.Pairs {
		if old, known := pairs[pair.Key]; !known || old != pair.Value {
			pairs[pair.Key], event.Set[pair.Key] = pair.Value, pair.Value
		}
	}
	b.data[change.Category] = pairs
	if len(pairs) == 0 {
		delete(b.data, change.Category)
	}
	if len(event.Set)+len(event.Removed) > 0 {
		b.queue.push(event)
	}
}

// replaceData takes the present state.
func (b *Battle) replaceData(present []wire.DataChange) {
	gone := b.data.clone()
	for i, change := range present {
		for _, pair := range change.Pairs {
			delete(gone[change.Category], pair.Key)
		}
		b.onDataChange(&present[i])
	}
	for _, category := range slices.Sorted(maps.Keys(gone)) {
		if len(gone[category]) > 0 {
			b.onDataChange(&wire.DataChange{Category: category, Remove: true, Keys: slices.Collect(maps.Keys(gone[category]))})
		}
	}
}

// mergeDataChanges returns one event for each category. A key that was set and removed unseen is only removed, once.
func mergeDataChanges(changes []DataChanged) (merged []Event) {
	byCategory := map[string]*DataChanged{}
	for _, change := range changes {
		sum := cmp.Or(byCategory[change.Category], &DataChanged{Category: change.Category, Set: map[string]string{}})
		for _, key := range change.Removed {
			delete(sum.Set, key)
		}
		maps.Copy(sum.Set, change.Set)
		sum.Removed, byCategory[change.Category] = append(sum.Removed, change.Removed...), sum
	}
	for _, sum := range sortedValues(byCategory) {
		slices.Sort(sum.Removed)
		sum.Removed = slices.DeleteFunc(slices.Compact(sum.Removed), func(key string) bool { _, set := sum.Set[key]; return set })
		merged = append(merged, *sum)
	}
	return merged
}
