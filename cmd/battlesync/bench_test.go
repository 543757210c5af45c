package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/bench"
	"github.com/battlesync/battlesync/internal/testkit"
)

// tinyBench runs a bench command on a tiny battle, and decodes its JSON.
func tinyBench(t *testing.T, into any, args ...string) {
	t.Helper()
	cmd, complaint := command(t, append(args, "--json", "--players=3", "--agents=60", "--duration=1s")...)
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %s", err, complaint)
	}
	testkit.Must(t, json.Unmarshal(output, into))
}

func expectInFile(t *testing.T, path, want string) {
	t.Helper()
	if content, err := os.ReadFile(path); err != nil || !strings.Contains(string(content), want) {
		t.Errorf("%s lacks %q: %v", path, want, err)
	}
}

func expectMeasured(t *testing.T, c *bench.Comparison, servers int) {
	t.Helper()
	if len(c.Servers) != servers {
		t.Fatalf("got %+v", c)
	}
	for _, s := range c.Servers {
		m := s.Runs[0]
		if min(m.RSSMB, m.DownKbps, m.UpKbps, m.DownDatagramsPerS, m.DeliveredPercent) <= 0 || m.DeliveredPercent > 100 || m.Battle == nil && m.UpdatesChecked == 0 {
			t.Errorf("%s: %+v", s.Name, m)
		}
	}
}

func TestCompareMeasuresWhatIsInstalled(t *testing.T) {
	if testing.Short() {
		t.Skip("it fights a battle in real time")
	}
	t.Parallel()
	page := filepath.Join(t.TempDir(), "compare.html")
	var c bench.Comparison
	tinyBench(t, &c, "bench", "compare", "--runs=1", "--only=battlesync,relay,colyseus", "--rtt=0", "--colyseus", t.TempDir(), "--report", page)
	expectMeasured(t, &c, 2)
	if c.Servers[1].Ratios["battlesync"]["down_kbps"] <= 1 || c.Skipped["colyseus"] == "" {
		t.Errorf("got %+v", c)
	}
	expectInFile(t, page, "Skipped colyseus")
}

func TestCompareRunsColyseus(t *testing.T) {
	t.Parallel()
	const dir = "../../bench/peers/colyseus"
	var c bench.Comparison
	tinyBench(t, &c, "bench", "compare", "--runs=1", "--only=forwarder,colyseus", "--colyseus", dir)
	if reason := c.Skipped["colyseus"]; reason != "" && os.Getenv("CI") != "true" {
		t.Skip("Colyseus: ", reason)
	}
	expectMeasured(t, &c, 2)
}

func TestSweepPlotsEachBudget(t *testing.T) {
	if testing.Short() {
		t.Skip("it fights a battle in real time")
	}
	t.Parallel()
	page, plot := filepath.Join(t.TempDir(), "sweep.html"), filepath.Join(t.TempDir(), "sweep.svg")
	var curve bench.Curve
	tinyBench(t, &curve, "bench", "sweep", "--budgets=500,200,500", "--report", page, "--plot", plot)
	if p := curve.Points; len(p) != 2 || p[0].BudgetKbps != 200 || p[1].BudgetKbps != 500 || p[1].PlayersAtEnd != 3 {
		t.Errorf("got %+v", p)
	}
	expectInFile(t, page, "<td>500</td>")
	expectInFile(t, plot, `class="dot first"`)
}

func TestSweepAndCompareTakeTheFieldBattle(t *testing.T) {
	if testing.Short() {
		t.Skip("it fights a battle in real time")
	}
	t.Parallel()
	var curve bench.Curve
	tinyBench(t, &curve, "bench", "sweep", "--scenario=field", "--budgets=500", "--host-upload-kbps=3000")
	if p := curve.Points; len(p) != 1 || p[0].StancesSent == 0 || p[0].PlayersAtEnd != 3 {
		t.Errorf("got %+v", p)
	}
	var c bench.Comparison
	tinyBench(t, &c, "bench", "compare", "--scenario=field", "--runs=1", "--only=battlesync,relay")
	expectMeasured(t, &c, 2)
}

func TestBenchRefusesBadFlagsBeforeItRuns(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	old, fresh := filepath.Join(dir, "old"), filepath.Join(dir, "fresh")
	testkit.Must(t, os.WriteFile(old, []byte("kept"), 0o600))
	for want, args := range map[string][]string{
		"--report: open":           {"--report", filepath.Join(dir, "missing", "page.html")},
		"--plot: open":             {"sweep", "--plot", dir},
		"already given":            {"--trace", old, "--report", old},
		"--report: ":               {"sweep", "--plot", fresh, "--report", fresh},
		"--budgets has 0":          {"sweep", "--budgets=0,200", "--report", fresh},
		"needs --scenario field":   {"--stance-rate=2"},
		"--stance-rate is -1":      {"--scenario=field", "--stance-rate=-1"},
		"needs --host-upload-kbps": {"--host-queue=1s"},
		"--runs is 0":              {"compare", "--runs=0", "--report", old},
		`--only has "x"`:           {"compare", "--only=x"},
	} {
		cmd, complaint := command(t, append([]string{"bench"}, args...)...)
		if err := cmd.Run(); err == nil || !strings.Contains(complaint.String(), want) || strings.Contains(complaint.String(), "connecting") {
			t.Errorf("%v: %v: %s", args, err, complaint)
		}
	}
	expectInFile(t, old, "kept")
	if _, err := os.Stat(fresh); err == nil {
		t.Error("a failed run left a file behind")
	}
}

func TestBenchHelpListsItsFlagsAndCommands(t *testing.T) {
	cmd, _ := command(t, "bench", "--help")
	if help, err := cmd.Output(); err != nil || !strings.Contains(string(help), "--cheaters") || !strings.Contains(string(help), "bench compare") {
		t.Errorf("%v: %s", err, help)
	}
}
