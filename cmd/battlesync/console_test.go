package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
)

func TestAProgramCanDriveTheConsole(t *testing.T) {
	join, stop := serve(t, t.TempDir())
	defer stop()
	cmd, stderr := command(t, "console", join, "--json", "--name", "Ira")
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	testkit.Must(t, errors.Join(inErr, outErr, cmd.Start()))
	lines := bufio.NewReader(stdout)
	type head struct {
		Type, Event, Command, Reason, Name string
		Line                               int
	}
	for _, step := range []struct {
		send string
		want head
	}{
		{"", head{Type: "event", Event: "connected", Name: "Ira"}},
		{"players\r\n", head{Type: "answer", Command: "players", Line: 1}},
		{"\r\nstart\r\n", head{Type: "refusal", Command: "start", Line: 3, Reason: "no_such_encounter"}},
	} {
		_, writeErr := io.WriteString(stdin, step.send)
		line, readErr := lines.ReadBytes('\n')
		var got head
		testkit.Must(t, errors.Join(writeErr, readErr, json.Unmarshal(line, &got)))
		if got != step.want {
			t.Errorf("%q was answered with %s", step.send, line)
		}
	}
	testkit.Must(t, stdin.Close())
	if err := cmd.Wait(); err == nil || !strings.Contains(stderr.String(), "line 3") {
		t.Errorf("it ended with %v, and said %q", err, stderr)
	}
}
