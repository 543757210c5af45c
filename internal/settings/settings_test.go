package settings

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"golang.org/x/text/encoding/unicode"

	"github.com/battlesync/battlesync/internal/testkit"
)

// sample has a flag of each kind.
type sample struct {
	Speed     float64       `default:"10" group:"Rules"`
	Name      string        `default:"camp"`
	TickRate  int           `default:"30" help:"Ticks a second."`
	Timeout   time.Duration `default:"5s"`
	LateJoin  bool          `default:"true" negatable:""`
	Mode      string        `default:"enforce" enum:"enforce,observe"`
	Data      string        `placeholder:"DIR"`
	Password  string        `env:"BATTLESYNC_PASSWORD"`
	HTTPToken string        `name:"http-token"`
	Keys      []string
	Quota     *uint
	Inner     int `hidden:""`
}

func parse(t *testing.T, args ...string) (*sample, *Set) {
	t.Helper()
	var values sample
	parsed, err := kong.Must(&values, kong.NoDefaultHelp()).Parse(args)
	testkit.Must(t, err)
	var given []*kong.Flag
	for _, step := range parsed.Path {
		given = append(given, step.Flag)
	}
	return &values, New(parsed.Model.Flags, given)
}

func write(t *testing.T, text string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "s.toml")
	testkit.Must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %s", err, want)
	}
}

func TestFlagsThenVariablesThenFileThenDefaults(t *testing.T) {
	t.Setenv("BATTLESYNC_TICK_RATE", "40")
	t.Setenv("BATTLESYNC_LATE_JOIN", "true")
	t.Setenv("BATTLESYNC_TIMEOUT", "7s ")
	t.Setenv("BATTLESYNC_KEYS", "a,b")
	t.Setenv("BATTLESYNC_PASSWORD", "")
	got, set := parse(t, "--tick-rate=30", "--no-late-join")
	testkit.Must(t, set.ReadVariables())
	testkit.Must(t, set.ReadFile(write(t, "tick-rate = 50\ntimeout = '9s'\nkeys = ['c']\npassword = 'kept'\nquota = 0")))
	want := sample{
		Speed: 10, Name: "camp", TickRate: 30, Timeout: 7 * time.Second, Mode: "enforce", Password: "kept", Keys: []string{"a", "b"}, Quota: new(uint(0)),
	}
	if !reflect.DeepEqual(*got, want) {
		t.Errorf("got %+v", *got)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const text = "# Åsa's\nName = 'Café'\ntick_rate = 1_0\nSPEED = '2.5'\nLateJoin = false\nmode = 'Observe'\nkeys = ['a,b', \"c\\\\d\"]\n"
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	little, littleErr := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	big, bigErr := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(crlf)
	testkit.Must(t, errors.Join(littleErr, bigErr))
	want := sample{Speed: 2.5, Name: "Café", TickRate: 10, Timeout: 5 * time.Second, Mode: "observe", Keys: []string{"a,b", `c\d`}}
	for name, saved := range map[string]string{
		"plain": text, "BOM": "\ufeff" + crlf, "UTF-16 LE": little, "UTF-16 BE": big, "ANSI": strings.NewReplacer("é", "\xe9", "Å", "\xc5").Replace(crlf),
	} {
		got, set := parse(t)
		if err := set.ReadFile(write(t, saved)); err != nil || !reflect.DeepEqual(*got, want) {
			t.Errorf("%s: %+v, %v", name, *got, err)
		}
	}
}

func TestMistakesAreToldWithTheirLine(t *testing.T) {
	for line, want := range map[string]string{
		`tik-rate = 20`:           `unknown key "tik-rate"; did you mean "tick-rate"?`,
		`no-late-join = true`:     `unknown key "no-late-join"; did you mean late-join = false?`,
		`tick-rate = "fast"`:      `tick-rate is "fast"; it must be a whole number`,
		`tick-rate = 2.5`:         `tick-rate is "2.5"; it must be a whole number`,
		`tick-rate = [20]`:        `tick-rate must be a whole number`,
		`quota = -1`:              `quota is "-1"; it must be a whole number`,
		`timeout = 5`:             `timeout is "5"; it must be a time with its unit`,
		`late-join = "perhaps"`:   `late-join is "perhaps"; it must be true or false`,
		`mode = "lax"`:            `mode is "lax"; it must be one of "enforce", "observe"`,
		`name = false`:            `name must be text in quotes, such as "camp"`,
		`keys = ["a", 1]`:         `keys must be a list`,
		`Speed = 2`:               `"Speed" is already on line 1`,
		`[rules]`:                 `settings have no [sections]`,
		`[[rules]]`:               `settings have no [sections]`,
		`timeout = 5s`:            `this is not valid TOML; write key = value`,
		`data = "C:\Users\ira"`:   `this is not valid TOML; between "double quotes" a backslash`,
		`data = "C:\temp\"`:       `this is not valid TOML; between "double quotes" a backslash`,
		`data = "C:\temp\new"`:    `data would be misread: between "double quotes" a backslash`,
		`data = "D:\x64"`:         `data would be misread`,
		`data = "\\nas"`:          `data would be misread`,
		`data = '%APPDATA%\camp'`: `data starts with a variable`,
		"name = 'a\tb'":           `name has a tab`,
	} {
		_, set := parse(t, "--tick-rate=20") // a flag hides no mistake
		expectError(t, set.ReadFile(write(t, "speed = 1\r\n\r\n"+line+"\r\n")), "s.toml:3: "+want)
	}
	_, set := parse(t)
	expectError(t, set.ReadFile(write(t, "sped = 1\nnam = 'x'")), `s.toml:2: unknown key "nam"`)
	expectError(t, set.ReadFile(write(t, strings.Repeat("#", maxFileBytes+1))), "is it the right file?")
	t.Setenv("BATTLESYNC_TIMEOUT", "5")
	expectError(t, set.ReadVariables(), `BATTLESYNC_TIMEOUT is "5"; it must be a time`)
}

func TestPathsCountFromTheFile(t *testing.T) {
	home, err := os.UserHomeDir()
	testkit.Must(t, err)
	path, elsewhere := write(t, ""), t.TempDir()
	for value, want := range map[string]string{
		`'saves/../camp'`:     filepath.Join(filepath.Dir(path), "camp"),
		`'temp\new'`:          filepath.Join(filepath.Dir(path), `temp\new`),
		`"temp\\new"`:         filepath.Join(filepath.Dir(path), `temp\new`),
		`'~/camp'`:            filepath.Join(home, "camp"),
		`'` + elsewhere + `'`: elsewhere,
		`''`:                  "",
	} {
		testkit.Must(t, os.WriteFile(path, []byte("data = "+value), 0o600))
		got, set := parse(t)
		if err := set.ReadFile(path); err != nil || got.Data != want {
			t.Errorf("%s gives %s, want %s: %v", value, got.Data, want, err)
		}
	}
}

func TestSecretsAreNeverShown(t *testing.T) {
	for _, line := range []string{
		`password = 'Z9Z9'`, `http-token = "Z9Z9"`, `name = 'nats://Z9Z9@host'`, `password = Z9Z9`, `password = 9999`,
		`password = "\Z9"`, `password = ['Z9Z9']`, `pasword = 'Z9Z9'`, `password = 'Z'9'`,
	} {
		_, set := parse(t)
		path := write(t, line)
		err := set.ReadFile(path)
		said, reportErr := set.Report()
		testkit.Must(t, reportErr)
		if err != nil {
			said += err.Error()
		}
		said = strings.ReplaceAll(said, path, "")
		if said == "" || strings.ContainsAny(said, "Z9") {
			t.Errorf("%s gives %q", line, said)
		}
	}
}

func TestDefaultFileReadsBackAsTheDefaults(t *testing.T) {
	want, _ := parse(t)
	got, set := parse(t)
	*got = sample{Password: "overwritten"}
	t.Setenv("BATTLESYNC_PASSWORD", "from the environment")
	_, changed := parse(t, "--speed=3")
	file, err := changed.DefaultFile()
	testkit.Must(t, err)
	testkit.Must(t, set.ReadFile(write(t, file)))
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v from\n%s", got, file)
	}
	if !strings.Contains(file, "# Ticks a second.\ntick-rate = 30\n") || !strings.Contains(file, "# quota = 0\n\n# ---- Rules") || strings.Contains(file, "inner") {
		t.Error(file)
	}
}

func TestStrayVariablesAreNamed(t *testing.T) {
	t.Setenv("BATTLESYNC_TICKRATE", "20")
	t.Setenv("BATTLESYNC_SPEED", "20")
	t.Setenv("BATTLESYNC_SECRET", "x")
	_, set := parse(t)
	got := strings.Join(set.StrayVariables([]string{"BATTLESYNC_SECRET"}), "\n")
	if !strings.Contains(got, "BATTLESYNC_TICKRATE is ignored; did you mean BATTLESYNC_TICK_RATE?") ||
		strings.Contains(got, "SPEED is") || strings.Contains(got, "SECRET is") {
		t.Error(got)
	}
}

func TestLocateNamesTheOrigin(t *testing.T) {
	t.Setenv("BATTLESYNC_SPEED", "0")
	_, set := parse(t, "--name=x")
	path := write(t, "name = 'y'\ntimeout = '0s'")
	testkit.Must(t, errors.Join(set.ReadVariables(), set.ReadFile(path)))
	for message, prefix := range map[string]string{
		"--timeout, in seconds, is 0": path + ":2: ", "raise --speed": "BATTLESYNC_SPEED: ", "--name is short": "", "--tick-rate is 30": "",
	} {
		if got := set.Locate(errors.New(message)).Error(); got != prefix+message {
			t.Errorf("got %s", got)
		}
	}
}
