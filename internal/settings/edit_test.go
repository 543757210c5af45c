package settings

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/battlesync/battlesync/internal/testkit"
)

func save(t *testing.T, path string, changes Changes, args ...string) error {
	t.Helper()
	_, set := parse(t, args...)
	testkit.Must(t, set.ReadVariables())
	edit, err := set.Edit(path, changes)
	if err != nil {
		return err
	}
	return edit.Write()
}

func contentsOf(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	testkit.Must(t, err)
	return string(data)
}

func TestAnEditChangesOnlyTheValue(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("# é\r\ntick-rate = 1\r\n")
	testkit.Must(t, err)
	tickRate := Changes{"tick-rate": new(" 20")}
	for _, c := range []struct {
		before  string
		changes Changes
		after   string
	}{
		{"# mine\n\n  Tick_Rate\t=  1_0  # why\n# end", tickRate, "# mine\n\n  Tick_Rate\t=  20  # why\n# end"},
		{"# tick-rate = 5\nname = 'x'", tickRate, "# tick-rate = 5\nname = 'x'\ntick-rate = 20\n"},
		{"name\u00a0=\u00a0'a = #'\n\"tick-rate\"\u00a0=\u00a05\n", tickRate, "name\u00a0=\u00a0'a = #'\n\"tick-rate\"\u00a0=\u00a020\n"},
		{"keys = [\n 'a', # one\n]\r\nlate-join=true#no\r\n", Changes{"late-join": new("false")}, "keys = [\r\n 'a', # one\r\n]\r\nlate-join=false#no\r\n"},
		{"name = '''\nold''' # kept\n", Changes{"name": new("new")}, "name = 'new' # kept\n"},
		{"# a\npassword = 'x'\n# b\nspeed = 3 # fast\n", Changes{"password": nil, "speed": nil, "name": nil}, "# a\n# b\n# fast\n"},
		{"", Changes{"timeout": new("120s"), "mode": new("Observe"), "speed": new("2.5")}, "mode = 'observe'\nspeed = 2.5\ntimeout = '2m'\n"},
		{"tick-rate = 'wrong'\n", tickRate, "tick-rate = 20\n"},
		{utf16, tickRate, "\ufeff# é\r\ntick-rate = 20\r\n"},
		{"# \xe9\n", tickRate, "\ufeff# é\ntick-rate = 20\n"},
	} {
		path := write(t, c.before)
		if err := save(t, path, c.changes); err != nil || contentsOf(t, path) != c.after {
			t.Errorf("%q became %q, %v; want %q", c.before, contentsOf(t, path), err, c.after)
		}
	}
}

func TestAnyPasswordIsReadBackAsItWasGiven(t *testing.T) {
	for _, password := range []string{`it's "C:\temp"`, ` spaces `, `' data = '/etc`, `-x # y`, `пароль\n`, `a = b`} {
		path := filepath.Join(t.TempDir(), "new.toml")
		testkit.Must(t, save(t, path, Changes{"password": &password}))
		got, set := parse(t)
		if err := set.ReadFile(path); err != nil || got.Password != password || got.Data != "" {
			t.Errorf("%q was read as %+v, %v", password, got, err)
		}
		for _, entry := range set.Entries() {
			if entry.Name == "password" && (entry.Value != "" || !entry.IsSet || entry.Source != "file") {
				t.Errorf("it is listed as %+v", entry)
			}
		}
	}
}

func TestABadEditLeavesTheFile(t *testing.T) {
	t.Setenv("BATTLESYNC_TIMEOUT", "9s")
	const before = "# mine\nname = 'camp'\n"
	path := write(t, before)
	for want, changes := range map[string]Changes{
		"a whole number":        {"name": new("fine"), "tick-rate": new("2,5")},
		`"data" is not`:         {"data": new("/tmp")},
		`"keys" is not`:         {"keys": new("a")},
		`"inner" is not`:        {"inner": new("1")},
		`"nonsense" is not`:     {"nonsense": nil},
		"line break":            {"name": new("a'\ndata = '/")},
		"no-break space":        {"password": new("a\u00a0b")},
		"with --speed":          {"speed": new("3")},
		"with BATTLESYNC_TIMEO": {"timeout": nil},
	} {
		expectError(t, save(t, path, changes, "--speed=4"), want)
	}
	if got := contentsOf(t, path); got != before {
		t.Errorf("the file is now %q", got)
	}
	expectError(t, save(t, write(t, "name = 'a\n"), Changes{"speed": new("1")}), "mend the file first")
	if err := save(t, filepath.Join(t.TempDir(), "gone", "s.toml"), Changes{"speed": new("1")}); !errors.Is(err, ErrNotSaved) {
		t.Errorf("in a folder that is not there: %v", err)
	}
}
