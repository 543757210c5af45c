package battledata

import (
	"maps"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
)

// olderView is what an older client knows. It reads lines without the package's help.
type olderView map[string]string

func (v olderView) follow(t rapid.TB, changes []wire.DataChange) {
	for _, change := range changes {
		for _, line := range Older(change) {
			if _, err := wire.Marshal(&wire.Command{Line: line}); err != nil {
				t.Fatal(err)
			}
			v.read(t, line)
		}
	}
}

func (v olderView) read(t rapid.TB, line string) {
	command, rest, _ := strings.Cut(line, " ")
	words := strings.Split(rest, " ")
	switch command {
	case "SETSCRIPTTAGS":
		for pair := range strings.SplitSeq(rest, "\t") {
			key, value, _ := strings.Cut(pair, "=")
			v["tag "+key] = value
		}
	case "REMOVESCRIPTTAGS":
		for _, key := range words {
			delete(v, "tag "+key)
		}
	case "DISABLEUNITS":
		for _, troop := range words {
			v["disabled "+troop] = ""
		}
	case "ENABLEUNITS":
		for _, troop := range words {
			delete(v, "disabled "+troop)
		}
	case "ADDSTARTRECT":
		v["rect allyTeam"+words[0]] = strings.Join(words[1:], " ")
	case "REMOVESTARTRECT":
		delete(v, "rect allyTeam"+rest)
	default:
		t.Fatalf("an older client got %q", line)
	}
}

func olderViewOf(d *Data) olderView {
	view := olderView{}
	for category, prefix := range map[string]string{
		modOptions: "tag game/modoptions/", mapOptions: "tag game/mapoptions/", engineOptions: "tag game/", startRects: "rect ",
	} {
		for key, value := range d.categories[category] {
			view[prefix+key] = value
		}
	}
	for troop, limit := range d.UnitLimits() {
		if limit == 0 {
			view["disabled "+troop] = ""
		}
	}
	return view
}

var anyChange = rapid.Custom(func(t *rapid.T) wire.DataChange {
	category := rapid.SampledFrom(append([]string{"unitlimits", "Banners"}, knownCategories...)).Draw(t, "category")
	keys, values := []string{"a", "A", "b", "Ⱥ", "modoptions/a", "game/a"}, []string{"0", "00", "3", "", " X = y", "z "}
	switch category {
	case startRects:
		keys, values = []string{"allyTeam0", "allyTeam1", "allyTeam01"}, []string{"0 0 1 1", " 2  -1.5 1E2 0 "}
	case unitLimits:
		values = values[:3]
	}
	change := wire.DataChange{Category: category, Remove: rapid.IntRange(0, 3).Draw(t, "kind") == 3}
	for _, key := range rapid.SliceOfN(rapid.SampledFrom(keys), 0, 3).Draw(t, "keys") {
		if change.Remove {
			change.Keys = append(change.Keys, key)
		} else {
			change.Pairs = append(change.Pairs, wire.Pair{Key: key, Value: rapid.SampledFrom(values).Draw(t, "value")})
		}
	}
	return change
})

func TestEveryClientEndsWithTheHostsView(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		d, mirror, older := New(nil), New(nil), olderView{}
		for range 40 {
			changes, _ := d.Apply(rapid.SliceOfN(anyChange, 1, 2).Draw(t, "changes")...)
			older.follow(t, changes)
			for _, change := range changes {
				if again, refusal := run(mirror, presentLine(change)); !reflect.DeepEqual(again, []wire.DataChange{change}) {
					t.Fatalf("%+v came back as %+v, %v", change, again, refusal)
				}
			}
			joiner, want := olderView{}, olderViewOf(d)
			joiner.follow(t, d.Snapshot())
			if !maps.Equal(older, want) || !maps.Equal(joiner, want) || !reflect.DeepEqual(mirror.Snapshot(), d.Snapshot()) {
				t.Fatalf("the host has %v, an older client %q, a joiner %q, a new client %v", d.Snapshot(), older, joiner, mirror.Snapshot())
			}
		}
	})
}

func TestFullDataIsSpreadOverLines(t *testing.T) {
	d, older := New(nil), olderView{}
	older.follow(t, mustApply(t, d, filling(modOptions, wire.MaxDataPairs, 60)...))
	if len(older) != wire.MaxDataPairs || !maps.Equal(older, olderViewOf(d)) {
		t.Errorf("an older client has %d tags", len(older))
	}
}

func FuzzParse(f *testing.F) {
	for line := range strings.Lines(readTranscript(f)) {
		if command, ok := strings.CutPrefix(line, "> "); ok {
			f.Add(command)
		}
	}
	f.Add("setbattledata\tx\tk=\xff\t\t \r\n")
	f.Fuzz(func(t *testing.T, line string) {
		d, viaPresent, viaOlder := New(nil), New(nil), New(nil)
		changes, refusal := run(d, line)
		if refusal != nil {
			checkDetail(t, refusal)
		}
		for _, change := range changes {
			_, err := wire.Marshal(&change)
			testkit.Must(t, err)
			_, _ = run(viaPresent, presentLine(change))
			for _, older := range Older(change) {
				_, _ = run(viaOlder, older)
			}
		}
		if !reflect.DeepEqual(viaPresent.Snapshot(), d.Snapshot()) || !maps.Equal(olderViewOf(viaOlder), olderViewOf(d)) {
			t.Fatalf("%v came back as %v and %v", d.Snapshot(), viaPresent.Snapshot(), viaOlder.Snapshot())
		}
	})
}
