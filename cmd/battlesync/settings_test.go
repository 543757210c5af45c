package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
)

// runWith runs the command to its end with more variables. A server stops at once, as its standard input is empty.
func runWith(t *testing.T, variables []string, args ...string) (output string, err error) {
	cmd, complaint := command(t, args...)
	cmd.Env = append(cmd.Env, variables...)
	printed, err := cmd.Output()
	return string(printed) + complaint.String(), err
}

func writeSettings(t *testing.T, dir, text string) (path string) {
	path = filepath.Join(dir, settingsFileName)
	testkit.Must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func expectOutput(t *testing.T, output string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(output, want) {
			t.Errorf("%q is not in:\n%s", want, output)
		}
	}
}

func TestConfigPrintsEverySettingAtItsDefault(t *testing.T) {
	file, err := runWith(t, []string{"BATTLESYNC_PASSWORD=hunter2", "BATTLESYNC_TICK_RATE=20"}, "config")
	testkit.Must(t, err)
	path := writeSettings(t, t.TempDir(), file)
	checked, err := runWith(t, nil, "config", "--check", path)
	testkit.Must(t, err)
	expectOutput(t, checked, "File: "+path, "The settings are valid.")

	parsed, err := newParser(t.Context()).Parse([]string{"serve"})
	testkit.Must(t, err)
	s := newServeSettings(parsed)
	defaults := *s.serve
	*s.serve = serveCommand{}
	testkit.Must(t, s.ReadFile(path))
	if !reflect.DeepEqual(*s.serve, defaults) {
		t.Errorf("the file gives %+v, and the defaults are %+v", *s.serve, defaults)
	}
	for _, flag := range parsed.Selected().Flags {
		if flag.Name != "config" && !flag.Hidden {
			expectOutput(t, file, flag.Name+" = ")
		}
	}
}

func TestServeAndResultsShareTheFile(t *testing.T) {
	dir := t.TempDir()
	path := writeSettings(t, dir, "data = 'saves'\nmode = 'observe'\nhttp = 'off'\nbudget-kbps = 300\nlisten = 'nowhere'")
	variables := []string{"BATTLESYNC_CONFIG=" + path, "BATTLESYNC_BUDGET_KBPS=400", "BATTLESYNC_TIKRATE=20"}
	log, err := runWith(t, variables, "serve", "--listen", "127.0.0.1:0", "--stop-with-stdin")
	testkit.Must(t, err)
	expectOutput(t, log, `"mode":"observe"`, `"budget_kbps":400`, "did you mean BATTLESYNC_TICK_RATE?")
	_, err = os.Stat(filepath.Join(dir, "saves", "server.key"))
	testkit.Must(t, err)

	for _, variable := range []string{"BATTLESYNC_CONFIG=" + path, "BATTLESYNC_DATA=" + filepath.Join(dir, "saves")} {
		listed, err := runWith(t, []string{variable}, "replay", "list")
		testkit.Must(t, err)
		expectOutput(t, listed, filepath.Join(dir, "saves", "replays"))
	}
	parsed, err := newParser(t.Context()).Parse([]string{"results", "--json", "--config", path})
	testkit.Must(t, err)
	testkit.Must(t, runWithSettings(parsed, program{}))
	if got := parsed.Selected().Target.Interface().(resultsCommand).Data; got != filepath.Join(dir, "saves") {
		t.Errorf("results reads %s", got)
	}
}

func TestFileIsFoundBesideTheProgramAndThenInTheDataDirectory(t *testing.T) {
	programDir, dataDir := t.TempDir(), t.TempDir()
	program, err := os.ReadFile(os.Args[0])
	testkit.Must(t, err)
	installed := filepath.Join(programDir, filepath.Base(os.Args[0]))
	testkit.Must(t, os.WriteFile(installed, program, 0o700))
	check := func() string {
		cmd, complaint := command(t, "config", "--check", "--data", dataDir)
		cmd.Path, cmd.Dir, cmd.Env = installed, t.TempDir(), append(cmd.Env, "BATTLESYNC_CONFIG=")
		output, err := cmd.Output()
		testkit.Must(t, err)
		return string(output) + complaint.String()
	}
	testkit.Must(t, os.WriteFile(filepath.Join(dataDir, settingsFileName+".txt"), nil, 0o600))
	expectOutput(t, check(), "File: none at ", ".txt is ignored")
	writeSettings(t, dataDir, "tick-rate = 11")
	expectOutput(t, check(), "tick-rate = 11")
	writeSettings(t, programDir, "tick-rate = 12")
	expectOutput(t, check(), "tick-rate = 12", "comes first")
}

func TestValueOutOfRangeIsToldWithItsOrigin(t *testing.T) {
	dir := t.TempDir()
	path := writeSettings(t, dir, "\ntick-rate = 5")
	for _, args := range [][]string{{"config", "--check"}, {"serve", "--listen", "127.0.0.1:0", "--data", dir, "--stop-with-stdin"}} {
		for variable, want := range map[string]string{
			"BATTLESYNC_CONFIG=" + path:       path + ":2: --tick-rate is 5",
			"BATTLESYNC_FOOT_SPEED=0":         "BATTLESYNC_FOOT_SPEED: --foot-speed is 0",
			"BATTLESYNC_CONFIG=" + path + "x": "cannot read the settings",
		} {
			output, err := runWith(t, []string{variable}, args...)
			expectOutput(t, output, want)
			if err == nil {
				t.Errorf("%v succeeds with %s", args, variable)
			}
		}
	}
}

func TestCheckReadsTheWorldFile(t *testing.T) {
	dir := t.TempDir()
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "w.toml"), []byte("\n[terains]"), 0o600))
	output, _ := runWith(t, nil, "config", "--check", writeSettings(t, dir, "world = 'w.toml'"))
	expectOutput(t, output, `w.toml:2: unknown key "terains"`)
}

func TestBenchIgnoresTheUsersSettings(t *testing.T) {
	if testing.Short() {
		t.Skip("it fights a battle in real time")
	}
	t.Parallel()
	variables := []string{"BATTLESYNC_CONFIG=" + writeSettings(t, t.TempDir(), "nonsense"), "BATTLESYNC_MAX_AGENTS=1", "BATTLESYNC_PASSWORD=x"}
	output, err := runWith(t, variables, "bench", "--json", "--players=2", "--agents=10", "--duration=1s")
	if report, _, _ := strings.Cut(output, "\n"); err != nil || !json.Valid([]byte(report)) {
		t.Errorf("%v: %s", err, output)
	}
}

func TestWhoControlsTimeAndPlacementIsOneOfThreeWords(t *testing.T) {
	path := writeSettings(t, t.TempDir(), "time-control = 'host'\nplacement = 'all'\nmax-pause = '90s'\nequipping = false\nrequire-aim = true")
	checked, err := runWith(t, nil, "config", "--check", path)
	testkit.Must(t, err)
	expectOutput(t, checked, "time-control = 'host'", "placement = 'all'", "max-pause = '1m30s'", "equipping = false", "require-aim = true")
	for setting, want := range map[string]string{"placement = 'anybody'": "never", "time-control = true": "never", "max-time-scale = 11": "from 0 to 10"} {
		path := writeSettings(t, t.TempDir(), setting)
		output, err := runWith(t, nil, "config", "--check", path)
		expectOutput(t, output, path+":1:", want)
		if err == nil {
			t.Errorf("%s passes", setting)
		}
	}
}
