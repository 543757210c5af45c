package battledata

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/netcode/wire"
)

func one(category, key, value string) []wire.DataChange {
	return set(category, []wire.Pair{{Key: key, Value: value}})
}

// filling sets count pairs, whose keys have 4 bytes.
func filling(category string, count, valueBytes int) []wire.DataChange {
	pairs := make([]wire.Pair, count)
	for i := range pairs {
		pairs[i] = wire.Pair{Key: fmt.Sprintf("%04d", i), Value: strings.Repeat("v", valueBytes)}
	}
	return set(category, pairs)
}

func mustApply(t *testing.T, d *Data, changes ...wire.DataChange) []wire.DataChange {
	t.Helper()
	changed, refusal := d.Apply(changes...)
	if refusal != nil {
		t.Fatal(refusal)
	}
	return changed
}

func checkDetail(t *testing.T, refusal *Refusal) {
	t.Helper()
	_, err := wire.Marshal(&wire.DataChange{Pairs: []wire.Pair{{Value: refusal.Detail}}})
	if err != nil || refusal.Detail == "" || len(refusal.Detail) >= 350 {
		t.Errorf("bad detail %q: %v", refusal.Detail, err)
	}
}

func TestRefusalsChangeNothing(t *testing.T) {
	var manyCategories []wire.DataChange
	for i := range maxCategories {
		manyCategories = append(manyCategories, one(fmt.Sprint("c", i), "k", "v")...)
	}
	const grows = "Ⱥ" // from 2 bytes to 3 in lower case
	for name, c := range map[string]struct {
		before, refused []wire.DataChange
		want            wire.Reason
	}{
		"categories":      {manyCategories, one("more", "k", "v"), wire.ReasonTooMany},
		"pairs":           {filling("a", wire.MaxDataPairs, 0), one("b", "k", ""), wire.ReasonTooMany},
		"bytes":           {filling("a", 64, 1020), one("b", "k", ""), wire.ReasonTooLarge},
		"a growing key":   {one("a", strings.Repeat(grows, 64), ""), one(modOptions, strings.Repeat(grows, 64), ""), wire.ReasonTooLarge},
		"a growing value": {one("a", "k", strings.Repeat(grows, 512)), one(modOptions, "k", strings.Repeat(grows, 512)), wire.ReasonTooLarge},
		"a long category": {nil, one(strings.Repeat("c", 65), "k", ""), wire.ReasonTooLarge},
		"two words":       {nil, one("a b", "k", ""), wire.ReasonMalformed},
		"= in a key":      {nil, one("a", "k=", ""), wire.ReasonMalformed},
		"a tab":           {nil, one("a", "k", "a\tb"), wire.ReasonMalformed},
		"not UTF-8":       {nil, one(modOptions, "k", strings.Repeat("\xff\u202e", 99)), wire.ReasonMalformed},
		"a last space":    {nil, one("a", "k", "v "), wire.ReasonMalformed},
		"keys in a set":   {nil, []wire.DataChange{{Category: "a", Keys: []string{"k"}}}, wire.ReasonMalformed},
		"pairs to remove": {nil, []wire.DataChange{{Category: "a", Remove: true, Pairs: []wire.Pair{{Key: "k"}}}}, wire.ReasonMalformed},
		"a host key":      {nil, one(host, "k", ""), wire.ReasonRestrictedKey},
	} {
		t.Run(name, func(t *testing.T) {
			d := New([]string{strings.Repeat("é", 300)})
			mustApply(t, d, c.before...)
			before := d.Snapshot()
			changed, refusal := d.Apply(append(one("c0", "k", "changed"), c.refused...)...)
			if refusal == nil || refusal.Reason != c.want || changed != nil || !reflect.DeepEqual(d.Snapshot(), before) {
				t.Fatalf("got %v, %v", changed, refusal)
			}
			_, refusal = d.Apply(c.refused...)
			if refusal == nil || refusal.Reason != c.want {
				t.Fatalf("alone, got %v", refusal)
			}
			checkDetail(t, refusal)
		})
	}
}

func TestOnlyTheOutcomeCounts(t *testing.T) {
	d := New(nil)
	mustApply(t, d, filling("a", wire.MaxDataPairs, 0)...)
	got := mustApply(t, d,
		wire.DataChange{Request: 7, Category: host, Pairs: []wire.Pair{{Key: "Any", Value: "1"}, {Key: "Any", Value: "2"}}},
		one("b", "brief", "")[0], wire.DataChange{Category: "b", Remove: true}, remove("a", "0000")[0])
	if want := append(remove("a", "0000"), one(host, "Any", "2")...); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
