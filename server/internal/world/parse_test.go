package world

import (
	_ "embed"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/battlesync/battlesync/internal/plaintext"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
)

//go:embed testdata/small.toml
var smallFile string

var smallListing = wire.World{
	Places: []wire.Place{
		{Location: "Sargot", Name: "Arena", Scene: "Pit_sargot", Combat: true},
		{Location: "Sargot", Name: "Tavern", Scene: "sargot_tavern"},
		{Location: "Château Neuf", Name: "Tavern", Scene: "château_neuf_tavern"},
		{Location: "Charas", Name: "Arena", Scene: "Pit_charas"},
		{Location: "Charas", Name: "Tavern", Scene: "Harbour_tavern"},
	},
	Locations: []wire.Battlefields{{Name: "Charas", Scenes: []string{"Beach"}}},
	Terrains: []wire.Battlefields{
		{Name: "default", Scenes: []string{"Meadow"}}, {Name: "snow", Scenes: []string{"Snow_1", "Snow_2"}},
	},
}

func parsed(t testing.TB, text string) *World {
	t.Helper()
	w, err := Parse("world.toml", []byte(text))
	testkit.Must(t, err)
	return w
}

// savedForms returns text as editors might save it.
func savedForms(t *testing.T, text string) map[string]string {
	t.Helper()
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	forms := map[string]string{"plain": text, "CRLF": crlf}
	for name, form := range map[string]encoding.Encoding{
		"BOM": unicode.UTF8BOM, "UTF-16": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "Windows-1252": charmap.Windows1252,
	} {
		var err error
		forms[name], err = form.NewEncoder().String(crlf)
		testkit.Must(t, err)
	}
	return forms
}

func TestAFileReadsTheSameHoweverItIsSaved(t *testing.T) {
	forms := savedForms(t, smallFile)
	forms["no-break spaces"] = strings.ReplaceAll(smallFile, " ", "\u00a0")
	forms["other case"] = strings.NewReplacer(
		"[kinds]", "[KINDS]", "[locations.", "[Locations.", "combat", "Combat", "scene.Tavern", "SCENE.tavern",
		`"Arena"`, `" aRENA "`, "{location}", "{Location}", "battlefields", "BattleFields",
	).Replace(smallFile)
	for name, text := range forms {
		if got := parsed(t, text).Listing(); !reflect.DeepEqual(got, smallListing) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

var mistakes = []struct {
	old, new string
	line     int
	says     string
}{
	{smallFile, "# Nothing\n", 1, "is empty"},
	{"[terrains]", "[terains]", 19, `did you mean "terrains"?`},
	{"[terrains]", "[LOCATIONS]", 19, "already on line 6"},
	{"[terrains]", "[[terrains]]", 19, "single ones"},
	{"[terrains]", "[terrains", 19, "bracket"},
	{"{ combat", "{ combt", 3, `did you mean "combat"?`},
	{"= true", `= "yes"`, 3, "true or false"},
	{"= true", "= True", 3, "lower case"},
	{"{location}", "{town}", 3, "use {location} or {place}"},
	{"Pit_", strings.Repeat("x", 60), 3, "shorten it to 64"},
	{"Tavern = {}", "Tavern = 1", 4, "must be a table"},
	{"Tavern = {}", "Tavern = {}\nTAVERN = {}", 5, "already on line 4"},
	{"Tavern = {}", "Tavern = {}\nKeep.scene = 7", 5, "in quotes"},
	{"Sargot =", `"Sar/got" =`, 7, `has a "/"`},
	{"Sargot =", `" " =`, 7, "is empty"},
	{"Sargot =", `"Sar\u202egot" =`, 7, "control character"},
	{"Sargot =", strings.Repeat("x", 65) + " =", 7, "shorten it to 64"},
	{"Sargot =", "Ocs Hall =", 7, "quotes"},
	{"Sargot =", "charas =", 10, "already on line 7"},
	{`= "Tavern"`, "= “Tavern”", 8, "'“'"},
	{`= "Tavern"`, "= 3", 8, "list of names"},
	{`  "Tavern",`, `  "Tavren",`, 13, `did you mean "Tavern"?`},
	{`  "Tavern",`, `  "ARENA",`, 13, "twice"},
	{`  "Tavern",`, "  true,", 13, "in quotes"},
	{`  "Tavern",`, "  7,", 13, "in quotes"},
	{`  "Tavern",`, `  ["Tavern"],`, 13, "in quotes"},
	{`  "Arena",`, `  "Arena"`, 13, "comma"},
	{"scene.Tavern", "scene.Taverne", 15, `did you mean "Tavern"?`},
	{"combat.Arena", "combat", 16, "combat.Tavern = true"},
	{`"Beach"`, `"Be\tach"`, 17, "control character"},
	{`"Snow_2"]`, `"Snow_2"`, 21, "bracket"},
	{`"Snow_2"`, numbered(`"s%d",`, wire.MaxScenes), 21, "at most 64"},
}

func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestAMistakeIsReportedWithItsLine(t *testing.T) {
	for _, m := range mistakes {
		for form, text := range savedForms(t, strings.Replace(smallFile, m.old, m.new, 1)) {
			_, err := Parse("world.toml", []byte(text))
			if got := fmt.Sprint(err); !strings.HasPrefix(got, fmt.Sprintf("world.toml:%d: ", m.line)) || !strings.Contains(got, m.says) {
				t.Errorf("%s, %.30q: got %q, want line %d and %q", form, m.new, got, m.line, m.says)
			}
		}
	}
}

func TestAFileHoldsAsManyPlacesAsAListing(t *testing.T) {
	full := "[kinds]\nA = {}\nB = {}\n[locations]\n" + numbered("t%d = ['A', 'B']\n", wire.MaxPlaces/2)
	if got := len(parsed(t, full).Listing().Places); got != wire.MaxPlaces {
		t.Errorf("got %d places", got)
	}
	if _, err := Parse("w", []byte(full+"more = 'A'")); !strings.HasPrefix(fmt.Sprint(err), "w:2053: too many places") {
		t.Errorf("got %v", err)
	}
}

func TestTheDefaultFilesExampleWorks(t *testing.T) {
	text := string(DefaultFile())
	example := regexp.MustCompile(`(?s)#   \[locations\..*?\n\[`).FindString(text)
	w := parsed(t, text+strings.ReplaceAll(strings.TrimSuffix(example, "["), "#   ", ""))
	if got, _ := w.Find("Port Royal", "Tavern"); got.Scene != "harbour_inn" || !got.Combat {
		t.Errorf("got %+v", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(smallFile)
	f.Add("\xff\xfe[\x00k\x00i\x00n\x00d\x00s\x00]\x00")
	f.Add("kinds = { a = {} }\nlocations.b = { places = 'a', combat = { A = true } }")
	for _, m := range mistakes {
		f.Add(strings.Replace(smallFile, m.old, m.new, 1))
	}
	located := regexp.MustCompile(`^w:[1-9]\d*: `)
	f.Fuzz(func(t *testing.T, text string) {
		w, err := Parse("w", []byte(text))
		if err != nil {
			if !located.MatchString(err.Error()) || strings.ContainsFunc(err.Error(), plaintext.SteersDisplay) {
				t.Fatalf("got %q", err)
			}
			return
		}
		_, err = wire.Marshal(&wire.SetWorld{World: w.Listing()})
		testkit.Must(t, err)
		again, err := parsed(t, "[kinds]").With(w.Listing())
		testkit.Must(t, err)
		if !reflect.DeepEqual(again.Listing(), w.Listing()) {
			t.Fatalf("%+v became %+v when uploaded", w.Listing(), again.Listing())
		}
	})
}
