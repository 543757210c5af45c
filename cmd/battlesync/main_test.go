package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/settings"
	"github.com/battlesync/battlesync/internal/testkit"
)

// The test binary stands in for the command, also when bench starts it as its server.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_AS_BATTLESYNC") != "" {
		main()
		return
	}
	testkit.Overlap(6)
	os.Exit(m.Run())
}

func command(t testing.TB, args ...string) (cmd *exec.Cmd, stderr *bytes.Buffer) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	cmd, stderr = exec.CommandContext(ctx, os.Args[0], args...), new(bytes.Buffer)
	cmd.Env, cmd.Stderr = append(slices.DeleteFunc(os.Environ(), settings.IsVariable), "RUN_AS_BATTLESYNC=1", "BATTLESYNC_CONFIG=off", "BATTLESYNC_DISCOVERY=off"), stderr
	return cmd, stderr
}

// startServer serves on loopback, until it is signalled or its standard input is closed.
func startServer(t testing.TB, dataDir string, flags ...string) (cmd *exec.Cmd, stdin io.Closer, join string) {
	cmd, _ = command(t, append([]string{"serve", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0", "--data", dataDir, "--stop-with-stdin"}, flags...)...)
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	testkit.Must(t, errors.Join(inErr, outErr, cmd.Start()))
	line, err := bufio.NewReader(stdout).ReadString('\n')
	testkit.Must(t, err)
	return cmd, stdin, strings.TrimSpace(strings.TrimPrefix(line, "Join string:"))
}

// serve's stop is Ctrl-C, where there is such a signal, and returns the log.
func serve(t *testing.T, dataDir string, flags ...string) (join string, stop func() string) {
	cmd, stdin, join := startServer(t, dataDir, flags...)
	return join, func() string {
		if runtime.GOOS == "windows" {
			testkit.Must(t, stdin.Close())
		} else {
			testkit.Must(t, cmd.Process.Signal(os.Interrupt))
		}
		testkit.Must(t, cmd.Wait())
		return cmd.Stderr.(*bytes.Buffer).String()
	}
}

func TestServeKeepsItsKeyAndSaysGoodbye(t *testing.T) {
	dataDir := t.TempDir()
	join, stop := serve(t, dataDir)
	player, err := client.Dial(t.Context(), join, client.Options{Name: `"}, {"x`})
	testkit.Must(t, err)
	defer player.Close()
	for line := range strings.Lines(stop()) {
		if !json.Valid([]byte(line)) {
			t.Errorf("this line of the log is not JSON: %s", line)
		}
	}
	event, err := player.Next(t.Context())
	testkit.Must(t, err)
	if refusal := (*client.RefusedError)(nil); !errors.As(event.(client.Disconnected).Err, &refusal) || refusal.Reason != "shutdown" {
		t.Errorf("the client got %+v", event)
	}
	again, stop := serve(t, dataDir)
	stop()
	if _, pin, _ := strings.Cut(join, "#"); !strings.HasSuffix(again, "#"+pin) || !strings.HasPrefix(pin, player.Fingerprint()+"-") {
		t.Errorf("the join string was %s, and is now %s", join, again)
	}
}

func TestExampleFightsToAResult(t *testing.T) {
	t.Parallel()
	dataDir := t.TempDir()
	join, stop := serve(t, dataDir)
	defer stop()
	output, err := exec.CommandContext(t.Context(), "go", "run", "../../client/example", join).CombinedOutput()
	if err != nil || strings.Count(string(output), "the attackers win by defeat") != 2 {
		t.Errorf("%v: %s", err, output)
	}
	for _, format := range [][]string{nil, {"--json"}, {"--csv"}} { // while the server runs
		if listed := results(t, dataDir, format...); !strings.Contains(listed, "Sargot") || !strings.Contains(listed, "Blue") {
			t.Errorf("results %v: %s", format, listed)
		}
	}
}

func results(t *testing.T, dataDir string, flags ...string) string {
	cmd, complaint := command(t, append([]string{"results", "--data", dataDir}, flags...)...)
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %s", err, complaint)
	}
	return string(output)
}

func TestKilledServerKeepsEveryAnnouncedResult(t *testing.T) {
	t.Parallel()
	dataDir := t.TempDir()
	for announced := 1; announced <= 3; announced++ {
		server, _, join := startServer(t, dataDir)
		var players [2]*client.Client
		for i := range players {
			var err error
			players[i], err = client.Dial(t.Context(), join, client.Options{ReconnectFor: -1})
			testkit.Must(t, err)
		}
		accepted := make(chan *client.Battle)
		go func() {
			_, _ = players[1].Next(t.Context()) // the challenger notices a failure
			battle, _ := players[1].Accept(t.Context(), players[0].ID())
			accepted <- battle
		}()
		battle, err := players[0].Challenge(t.Context(), players[1].ID(), "")
		testkit.Must(t, err)
		loser := <-accepted
		testkit.Must(t, errors.Join(loser.Enter(client.Army{}), loser.Retreat(0)))
		for !slices.ContainsFunc(battle.Poll(), func(e client.Event) bool { _, ended := e.(client.Ended); return ended }) {
			time.Sleep(100 * time.Microsecond)
		}
		testkit.Must(t, server.Process.Kill())
		_ = server.Wait() // reports the kill
		var listed []any
		if err := json.Unmarshal([]byte(results(t, dataDir, "--json")), &listed); err != nil || len(listed) != announced {
			t.Errorf("%d results were announced; the store has %v, %v", announced, listed, err)
		}
		for _, player := range players {
			go player.Close()
		}
	}
}

func benchReport(t *testing.T, args ...string) (report map[string]any, err error) {
	cmd, progress := command(t, append([]string{"bench", "--json", "--players=3", "--agents=50", "--duration=2s"}, args...)...)
	output, err := cmd.Output()
	if json.Unmarshal(output, &report) != nil || !strings.Contains(progress.String(), "fighting") {
		t.Fatalf("%v: %s\n%s", err, output, progress)
	}
	return report, err
}

func TestBenchReportsEveryKey(t *testing.T) {
	t.Parallel()
	report, err := benchReport(t)
	testkit.Must(t, err)
	for key := range strings.FieldsSeq(`duration_s agents players_at_end down_kbps_max up_kbps_max near_error_p99_m far_error_p99_m
		near_yaw_error_p99_deg display_delay_p99_ms update_gap_max_ms events_sent events_lost actions_shed event_latency_p50_ms
		event_latency_p99_ms honest_corrections honest_hits_refused cheats_sent cheats_accepted desyncs join_s_max
		server_cpu_percent server_rss_mb tick_p99_ms`) {
		if _, isNumber := report[key].(float64); !isNumber {
			t.Errorf("%s is %v", key, report[key])
		}
	}
}

func TestBenchFightsOnThroughRestarts(t *testing.T) {
	if testing.Short() {
		t.Skip("it fights a battle in real time")
	}
	t.Parallel()
	report, err := benchReport(t, "--restarts=2", "--duration=20s")
	if returns, _ := report["back_after_s"].([]any); err != nil || len(returns) != 2 || report["players_at_end"] != 3.0 {
		t.Errorf("%v: %v", err, report)
	}
}

func TestBenchLeavesOutTheCostOfAnotherServer(t *testing.T) {
	if testing.Short() {
		t.Skip("it fights a battle in real time")
	}
	t.Parallel()
	join, stop := serve(t, t.TempDir())
	defer stop()
	report, err := benchReport(t, "--server", join)
	if cpu, present := report["server_cpu_percent"]; err != nil || !present || cpu != nil || report["players_at_end"] != 3.0 {
		t.Errorf("%v: %v", err, report)
	}
}

func TestBenchFailsWhenACheatIsAccepted(t *testing.T) {
	if testing.Short() {
		t.Skip("it fights a battle in real time")
	}
	t.Parallel()
	if report, err := benchReport(t, "--cheaters=1", "--mode=observe"); err == nil || report["cheats_accepted"] == 0.0 {
		t.Errorf("%v: %v", err, report)
	}
}

func TestBadInputIsNamed(t *testing.T) {
	trace := filepath.Join(t.TempDir(), "bad.csv")
	testkit.Must(t, os.WriteFile(trace, []byte("t,agent,x,y\n0,1,0,0\n1,1,east,0\n"), 0o600))
	for want, args := range map[string][]string{
		"bad.csv:3:":          {"bench", "--trace", trace},
		"--loss is 2":         {"bench", "--loss", "2"},
		"--rtt":               {"bench", "--rtt", "100"},
		"--players is 1":      {"bench", "--players", "1"},
		"--agents":            {"bench", "--agent", "5"},
		"--budget-kbps is 5":  {"bench", "--budget-kbps", "5"},
		"--listen":            {"serve", "--listen", "127.0.0.1"},
		"--foot-speed is NaN": {"serve", "--listen", "127.0.0.1:0", "--foot-speed", "NaN"},
		"--tick-rate is 0":    {"serve", "--listen", "127.0.0.1:0", "--tick-rate", "0"},
		"--discovery":         {"serve", "--listen", "127.0.0.1:0", "--discovery", "here"},
		"--name":              {"serve", "--listen", "127.0.0.1:0", "--name", "\x1b[2J"},
		trace:                 {"serve", "--listen", "127.0.0.1:0", "--data", trace},
	} {
		cmd, complaint := command(t, args...)
		if err := cmd.Run(); err == nil || !strings.Contains(complaint.String(), want) {
			t.Errorf("%v: %v: %s", args, err, complaint)
		}
	}
}
