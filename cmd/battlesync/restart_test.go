//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
)

// visitor is alone in an arena, with one man.
type visitor struct {
	*testing.T
	battle *client.Battle
}

func visit(t *testing.T, join string) visitor {
	c, err := client.Dial(t.Context(), join, client.Options{})
	testkit.Must(t, err)
	t.Cleanup(c.Close)
	v := visitor{T: t}
	v.battle, err = c.Visit(t.Context(), "Sargot", "Arena")
	testkit.Must(t, err)
	testkit.Must(t, v.battle.Enter(client.Army{Agents: []client.Recruit{{Health: 100}}}))
	v.await("CaughtUp")
	return v
}

// await wants events of those types, in that order and perhaps among others.
func (v visitor) await(types ...string) {
	v.Helper()
	ctx, cancel := context.WithTimeout(v.Context(), time.Minute)
	defer cancel()
	for ; len(types) > 0; time.Sleep(10 * time.Millisecond) {
		for _, event := range v.battle.Poll() {
			if len(types) > 0 && fmt.Sprintf("%T", event) == "client."+types[0] {
				types = types[1:]
			} else if ended, is := event.(client.Ended); is {
				v.Fatalf("waiting for %v, the scene ended: %+v", types, ended)
			}
		}
		testkit.Must(v, ctx.Err())
	}
}

func (v visitor) awaitReturn() {
	v.Helper()
	v.await("Interrupted", "CaughtUp")
	if agents := v.battle.Agents(); len(agents) != 1 || agents[0].Index != 0 {
		v.Errorf("after the break, the agents are %+v", agents)
	}
}

func TestRestartTakesNewSettingsUnlessTheyAreWrong(t *testing.T) {
	for _, supervise := range []string{"--supervise", "--no-supervise"} {
		t.Run(supervise, func(t *testing.T) {
			dir := t.TempDir()
			settings := filepath.Join(dir, settingsFileName)
			restart := func(text string) (string, error) {
				testkit.Must(t, os.WriteFile(settings, []byte(text), 0o600))
				cmd, complaint := command(t, "restart", "--data", dir)
				output, err := cmd.Output()
				return string(output) + complaint.String(), err
			}
			if output, err := restart(""); err == nil || !strings.Contains(output, "no server is running") {
				t.Errorf("with no server, it says %q: %v", output, err)
			}
			server, stdin, join := startServer(t, dir, supervise, "--http", "127.0.0.1:0", "--config", settings)
			v := visit(t, join)

			if output, err := restart("budget-kbps = 3"); err == nil || !strings.Contains(output, "goes on as it is") || !strings.Contains(output, "budget-kbps") {
				t.Errorf("with a wrong setting, it says %q: %v", output, err)
			}
			if output, err := restart("budget-kbps = 300"); err != nil || !strings.Contains(output, "1 of its 1") {
				t.Errorf("it says %q: %v", output, err)
			}
			v.awaitReturn()
			var status struct {
				BudgetKbps int `json:"budget_kbps"`
			}
			testkit.Must(t, readWhereabouts(dir).call(t.Context(), "GET", "api/status", &status))
			if status.BudgetKbps != 300 {
				t.Errorf("the budget is %d", status.BudgetKbps)
			}
			testkit.Must(t, errors.Join(stdin.Close(), server.Wait()))
			v.await("Ended")
		})
	}
}

func TestASupervisedServerComesBackFromCrashesAndStopsWhenTold(t *testing.T) {
	dir := t.TempDir()
	supervisor, _, join := startServer(t, dir, "--supervise")
	v := visit(t, join)
	for range 3 {
		lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", supervisor.Process.Pid))
		if len(lists) == 0 {
			t.Skip("this system does not list a process's children")
		}
		for _, list := range lists {
			text, _ := os.ReadFile(list)
			if child, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
				testkit.Must(t, syscall.Kill(child, syscall.SIGKILL))
			}
		}
		v.awaitReturn()
	}
	testkit.Must(t, errors.Join(supervisor.Process.Signal(syscall.SIGTERM), supervisor.Wait()))
	v.await("Ended")
}

func TestASupervisorDoesNotRetryAServerThatCannotStart(t *testing.T) {
	cmd, complaint := command(t, "serve", "--supervise", "--data", t.TempDir(), "--listen", busyUDP(t).LocalAddr().String(), "--http", "off", "--discovery", "off")
	if err := cmd.Run(); err == nil || strings.Count(complaint.String(), "is in use") != 1 {
		t.Errorf("it says %q: %v", complaint, err)
	}
}
