package world

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/internal/plaintext"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
)

func with(t testing.TB, w *World, upload wire.World) *World {
	t.Helper()
	w, err := w.With(upload)
	testkit.Must(t, err)
	return w
}

func TestFind(t *testing.T) {
	for asked, want := range map[placeKey]wire.Place{
		{" sARGOT", "arena "}: {Location: "Sargot", Name: "Arena", Scene: "sargot_arena", Combat: true},
		{"Charas", "Tavern"}:  {Location: "Charas", Name: "Tavern", Scene: "charas_tavern"},
		{"Charas", "Docks"}:   {},
	} {
		if got, ok := Default().Find(asked.location, asked.place); got != want || ok != (want != wire.Place{}) {
			t.Errorf("%v: got %+v, %v", asked, got, ok)
		}
	}
	if _, ok := parsed(t, smallFile).Find("CHA\u0302TEAU NEUF", "Tavern"); !ok {
		t.Error("a combining accent makes another name")
	}
}

func TestBattlefield(t *testing.T) {
	small := parsed(t, smallFile)
	for _, c := range [][3]string{{"CHARAS", "snow", "Beach"}, {"Sargot", " Snow", "Snow_"}, {"Sargot", "lava", "Meadow"}} {
		if got := small.Battlefield(c[0], c[1]); !strings.HasPrefix(got, c[2]) {
			t.Errorf("%q: got %q", c, got)
		}
	}
	used := map[string]bool{}
	for _, place := range Default().Listing().Places {
		scene := Default().Battlefield(place.Location, "")
		if got := parsed(t, "[kinds]").Battlefield(strings.ToUpper(place.Location), "snow"); got != scene {
			t.Errorf("%s has both %s and %s", place.Location, scene, got)
		}
		used[scene] = true
	}
	if len(used) != len(fallbackScenes) {
		t.Errorf("the towns use only %v", used)
	}
}

func TestAnUploadReplacesOnlyTheListsThatItHas(t *testing.T) {
	small := parsed(t, smallFile)
	upload := wire.World{
		Places:   []wire.Place{{Location: " Ocs Hall", Name: "Keep"}, {Location: "OCS HALL", Name: "Pit", Scene: "P", Combat: true}},
		Terrains: []wire.Battlefields{{Name: "lava", Scenes: []string{"L"}}},
	}
	w := with(t, small, upload)
	upload.Places[0].Name, upload.Terrains[0].Scenes[0] = "changed", "changed"
	want := wire.World{
		Places: []wire.Place{
			{Location: "Ocs Hall", Name: "Keep", Scene: "ocs_hall_keep"}, {Location: "Ocs Hall", Name: "Pit", Scene: "P", Combat: true},
		},
		Locations: smallListing.Locations,
		Terrains:  []wire.Battlefields{{Name: "lava", Scenes: []string{"L"}}},
	}
	if !reflect.DeepEqual(w.Listing(), want) || !reflect.DeepEqual(small.Listing(), smallListing) {
		t.Errorf("got %+v from %+v", w.Listing(), small.Listing())
	}
}

func TestLongNamesGetDistinctScenesThatFit(t *testing.T) {
	long := strings.Repeat("Ⱥ", 32) // It grows in lower case.
	listing := with(t, Default(), wire.World{Places: []wire.Place{{Location: long, Name: "a"}, {Location: long, Name: "b"}}}).Listing()
	if _, err := wire.Marshal(&wire.SetWorld{World: listing}); err != nil || listing.Places[0].Scene == listing.Places[1].Scene {
		t.Errorf("got %+v, %v", listing.Places, err)
	}
}

func TestBadUploadsAreRefusedBriefly(t *testing.T) {
	long := strings.Repeat("\u200b", 21) + "x"
	for says, upload := range map[string]wire.World{
		"place 1: its location is empty": {Places: []wire.Place{{Name: "a"}}},
		"is empty":                       {Places: []wire.Place{{Location: long, Name: " "}}},
		"control character":              {Places: []wire.Place{{Location: long, Name: long, Scene: "\x1b"}}},
		"places 1 and 2":                 {Places: []wire.Place{{Location: long, Name: long}, {Location: strings.ToUpper(long), Name: long}}},
		"4097 places":                    {Places: make([]wire.Place, wire.MaxPlaces+1)},
		"terrains 1 and 2":               {Terrains: []wire.Battlefields{{Name: "a"}, {Name: "A"}}},
		`location 1: its name has a "/"`: {Locations: []wire.Battlefields{{Name: "a/b"}}},
		"scene 2 is empty":               {Locations: []wire.Battlefields{{Name: long, Scenes: []string{"a", ""}}}},
	} {
		_, err := Default().With(upload)
		if got := fmt.Sprint(err); !strings.Contains(got, says) || len(got) >= 300 || strings.ContainsFunc(got, plaintext.SteersDisplay) {
			t.Errorf("got %q, want %q", got, says)
		}
	}
}

func TestNearest(t *testing.T) {
	for asked, want := range map[placeKey]string{
		{"Sargoth", "arena"}:  "Sargot Arena",
		{"Chraas", "Tavren"}:  "Charas Tavern",
		{"ocshall", "Sentre"}: "Ocs Hall Centre",
		{"Pravend", "Pub"}:    "Pravend ",
		{"Husn", "Keep"}:      "Husn Fulq Keep",
	} {
		got := Default().Nearest(asked.location, asked.place)
		if len(got) != 3 || !strings.HasPrefix(got[0].Location+" "+got[0].Name, want) {
			t.Errorf("%v: got %+v", asked, got)
		}
	}
	if got := parsed(t, "[kinds]").Nearest("", ""); len(got) != 0 {
		t.Errorf("an empty world suggests %+v", got)
	}
}

// fullWorld has as many places as there can be, with names of random letters.
func fullWorld(t testing.TB, nameBytes int) *World {
	random := rand.New(rand.NewPCG(1, 2))
	name := func() string {
		letters := make([]byte, nameBytes)
		for i := range letters {
			letters[i] = 'a' + byte(random.IntN(26))
		}
		return string(letters)
	}
	places := make([]wire.Place, wire.MaxPlaces)
	for i := range places {
		places[i] = wire.Place{Location: name(), Name: name()}
	}
	return with(t, Default(), wire.World{Places: places})
}

func TestASlipIsFoundInAFullWorld(t *testing.T) {
	w := fullWorld(t, 7)
	for places := range slices.Chunk(w.Listing().Places, 32) {
		want := places[0]
		if got := w.Nearest(want.Location[:3]+want.Location[4:], "x"+want.Name[1:]); got[0] != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func BenchmarkNearestWithTheLongestNames(b *testing.B) {
	w, name := fullWorld(b, wire.MaxNameBytes), strings.Repeat("quick brown foxy", 4)
	for b.Loop() {
		w.Nearest(name, name)
	}
}
