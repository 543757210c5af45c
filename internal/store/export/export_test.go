package export

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/internal/store"
)

type exporter func(io.Writer, string) error

var exporters = map[string]exporter{"table": Table, "json": JSON, "csv": CSV}

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// Ada has two parties, Bo has none, and the second battle has nobody.
var battles = []store.Result{{
	ID: 1, Key: "a", Battle: 7, Lobby: "K7QX", Location: "Pravend", Scene: "plain", Started: noon, Ended: noon.Add(90 * time.Second),
	Winner: "attackers", Reason: "defeat",
	Players: []store.Player{
		{Client: 1, Name: "Ada", Side: "attackers", Presence: "present", Kills: 9, Damage: 800},
		{Client: 2, Name: "Bo", Side: "defenders", Presence: "left", Kills: 1, Damage: 50},
	},
	Parties: []store.Party{
		{Party: 1, Name: "Ada", Client: 1, Side: "attackers", Reserves: 5, Troops: []store.Troop{
			{Troop: "archer", Survivors: 1, Killed: 2, Wounded: 3, Routed: 4}, {Troop: "knight", Survivors: 10},
		}},
		{Party: 2, Name: "lord_1", Side: "defenders", Troops: []store.Troop{{Troop: "looter", Killed: 9}}},
		{Party: 3, Name: "Ada", Client: 1, Side: "attackers", Reserves: 6, Troops: []store.Troop{}},
	},
	Objects: []store.Object{{Object: 7, Health: 400, MaxHealth: 1000}},
}, {
	ID: 2, Key: "b", Battle: 8, Started: noon, Ended: noon, Reason: "abandoned",
	Players: []store.Player{}, Parties: []store.Party{}, Objects: []store.Object{},
}}

func saved(t *testing.T, results ...store.Result) (dataDir string) {
	t.Helper()
	dataDir = t.TempDir()
	s, err := store.Open(dataDir, store.Hooks{})
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range results {
		err = errors.Join(err, s.Commit(store.Change{Results: []store.Result{r}}))
	}
	if err := errors.Join(err, s.Close()); err != nil {
		t.Fatal(err)
	}
	return dataDir
}

func output(t *testing.T, export exporter, dataDir string) string {
	t.Helper()
	var out strings.Builder
	if err := export(&out, dataDir); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func withEveryText(text string) store.Result {
	return store.Result{
		ID: 1, Key: text, Lobby: text, Location: text, Scene: text, Winner: text, Reason: text, Started: noon, Ended: noon,
		Players: []store.Player{{Client: 1, Name: text, Side: text, Presence: text}},
		Parties: []store.Party{{Client: 1, Name: text, Side: text, Troops: []store.Troop{{Troop: text}}}},
		Objects: []store.Object{},
	}
}

func TestTable(t *testing.T) {
	const want = `Result 1: attackers won (defeat)
  Battle 7 at Pravend (plain) in lobby K7QX, ended 2026-03-01 12:01:30 UTC after 1m30s
  SIDE       PRESENCE  KILLS  DAMAGE  PLAYER
  attackers  present   9      800     Ada
  defenders  left      1      50      Bo
  SIDE       SURVIVORS  KILLED  WOUNDED  ROUTED  RESERVES  PARTY
  attackers  11         2       3        4       5         Ada
  defenders  0          9       0        0       0         lord_1 (NPC)
  attackers  0          0       0        0       6         Ada
  OBJECT  HEALTH
  7       400 of 1000

Result 2: no winner (abandoned)
  Battle 8, ended 2026-03-01 12:00:00 UTC after 0s
`
	if got := output(t, Table, saved(t, battles...)); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestCSVCountsEverythingOnce(t *testing.T) {
	const first = "1,a,7,K7QX,Pravend,plain,2026-03-01 12:00:00,2026-03-01 12:01:30,attackers,defeat,"
	const want = csvHeading +
		first + "attackers,1,Ada,5,1,Ada,present,9,800,archer,1,2,3,4\r\n" +
		first + "attackers,1,Ada,,1,Ada,present,,,knight,10,0,0,0\r\n" +
		first + "defenders,2,lord_1,0,,,,,,looter,0,9,0,0\r\n" +
		first + "attackers,3,Ada,6,1,Ada,present,,,,,,,\r\n" +
		first + "defenders,,,,2,Bo,left,1,50,,,,,\r\n" +
		"2,b,8,,,,2026-03-01 12:00:00,2026-03-01 12:00:00,,abandoned,,,,,,,,,,,,,,\r\n"
	got := output(t, CSV, saved(t, battles...))
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	if _, err := csv.NewReader(strings.NewReader(got)).ReadAll(); err != nil {
		t.Errorf("not rectangular: %v", err)
	}
}

func TestCSVNeutralisesFormulas(t *testing.T) {
	cells := map[string]string{"a=b": "a=b", "Åsa, \"the\"\nBold": "Åsa, \"the\"\nBold", "\x1b[2J": `\u001b[2J`}
	for _, text := range []string{
		"=1+1", "+1", "-1", "@A1", "\tx", "\rx", "  =1", "\n=1", "\u3000＝1", "＋1", "－1", "＠1", "\u200b=1",
	} {
		cells[text] = "'" + text
	}
	for text, want := range cells {
		rows, err := csv.NewReader(strings.NewReader(output(t, CSV, saved(t, withEveryText(text))))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		for _, column := range []int{1, 3, 4, 5, 8, 9, 10, 12, 15, 16, 19} {
			if got := rows[1][column]; got != want {
				t.Errorf("%s is %q, want %q", rows[0][column], got, want)
			}
		}
	}
}

const unruly = "x\x00\x1b[2J\x7f\u009b\u202e\u2066\u061c\u200f\u2028\r\n\t\\\"雪🐎"

func TestJSONDecodesToWhatWasSaved(t *testing.T) {
	for _, want := range [][]store.Result{battles, {withEveryText(unruly)}} {
		var got []store.Result
		if err := json.Unmarshal([]byte(output(t, JSON, saved(t, want...))), &got); err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestTextCannotSteerATerminal(t *testing.T) {
	dataDir, plainDir := saved(t, withEveryText(unruly+"\x9b\xff")), saved(t, withEveryText("x"))
	for name, export := range map[string]exporter{"table": Table, "json": JSON} {
		got := output(t, export, dataDir)
		for _, r := range got {
			if (r < ' ' || r > '~') && !strings.ContainsRune("\n雪🐎\ufffd", r) {
				t.Errorf("%s lets %U through", name, r)
			}
		}
		if strings.Count(got, "\n") != strings.Count(output(t, export, plainDir), "\n") || !strings.Contains(got, "雪🐎") {
			t.Errorf("%s gained a line or lost a name:\n%s", name, got)
		}
	}
}

func TestNoResults(t *testing.T) {
	for name, want := range map[string]string{"table": "No results yet.\n", "json": "[]\n", "csv": csvHeading} {
		for _, dataDir := range []string{t.TempDir(), saved(t)} {
			if got := output(t, exporters[name], dataDir); got != want {
				t.Errorf("%s: got %q, want %q", name, got, want)
			}
		}
	}
}

func TestNothingIsWrittenUnlessTheDatabaseOpens(t *testing.T) {
	damaged := t.TempDir()
	if err := os.WriteFile(filepath.Join(damaged, "battlesync.db"), []byte("garbage"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, export := range exporters {
		for _, dataDir := range []string{damaged, filepath.Join(damaged, "missing")} {
			var out bytes.Buffer
			if err := export(&out, dataDir); err == nil || out.Len() > 0 {
				t.Errorf("%s wrote %q and returned %v", name, &out, err)
			}
		}
	}
}

func TestWriteErrorsAreReturned(t *testing.T) {
	reader, closed := io.Pipe()
	_ = reader.Close()
	for name, export := range exporters {
		for _, dataDir := range []string{t.TempDir(), saved(t, battles...)} {
			if err := export(closed, dataDir); !errors.Is(err, io.ErrClosedPipe) {
				t.Errorf("%s returned %v", name, err)
			}
		}
	}
}
