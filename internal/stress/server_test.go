//go:build linux

// Package stress has the benchmarks of docs/security.md. Each starts a server of its own on loopback, and ends by itself.
package stress

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/battlesync/battlesync/bench"
	"github.com/battlesync/battlesync/internal/testkit"
)

const (
	password = "ash and oak"
	// The server is told memoryMB, and the system fails its allocations at hardCapMB.
	memoryMB, hardCapMB = 400, 800
)

type server struct {
	*testing.B
	program  string
	Listen   netip.AddrPort
	Join     string
	HTTP     string
	logLines atomic.Int64
}

func startServer(b *testing.B, flags ...string) *server {
	s := &server{B: b, program: filepath.Join(b.TempDir(), "battlesync")}
	testkit.Must(b, exec.Command("go", "build", "-o", s.program, "github.com/battlesync/battlesync/cmd/battlesync").Run())
	command := exec.Command("prlimit", slices.Concat([]string{
		fmt.Sprint("--data=", hardCapMB*1_000_000), s.program, "serve", "--config=off", "--listen=127.0.0.1:0", "--http=127.0.0.1:0", "--discovery=off",
		"--data", b.TempDir(), "--password", password, "--budget-kbps=512", fmt.Sprint("--max-memory-mb=", memoryMB), "--stop-with-stdin",
	}, flags)...)
	stdin, inErr := command.StdinPipe()
	log, logErr := command.StderrPipe()
	testkit.Must(b, errors.Join(inErr, logErr, command.Start()))
	lines := bufio.NewScanner(log)
	lines.Scan()
	testkit.Must(b, json.Unmarshal(lines.Bytes(), s))
	exited := make(chan error, 1)
	go func() {
		for lines.Scan() {
			s.logLines.Add(1)
			if !json.Valid(lines.Bytes()) || bytes.Contains(lines.Bytes(), []byte(`"level":"error"`)) {
				b.Errorf("the server says: %s", lines.Bytes())
			}
		}
		exited <- command.Wait()
	}()
	b.Cleanup(func() { testkit.Must(b, errors.Join(stdin.Close(), <-exited)) })
	return s
}

func (s *server) get(path string) []byte {
	response, err := http.Get("http://" + s.HTTP + path)
	testkit.Must(s, err)
	body, err := io.ReadAll(response.Body)
	testkit.Must(s, errors.Join(err, response.Body.Close()))
	return body
}

// metrics sums each metric over its labels.
func (s *server) metrics() map[string]float64 {
	sums := map[string]float64{}
	for line := range strings.Lines(string(s.get("/metrics"))) {
		if fields := strings.Fields(line); len(fields) == 2 {
			name, _, _ := strings.Cut(fields[0], "{")
			value, _ := strconv.ParseFloat(fields[1], 64)
			sums[name] += value
		}
	}
	return sums
}

// bench runs the bots over the internet link. It fails the benchmark at any fault.
func (s *server) bench(flags ...string) (report bench.Report) {
	command := exec.CommandContext(s.Context(), s.program, slices.Concat([]string{
		"bench", "--server", s.Join, "--password", password, "--rtt=100ms", "--jitter=10ms", "--loss=0.02", "--json",
	}, flags)...)
	var complaint bytes.Buffer
	command.Stderr = &complaint
	output, err := command.Output()
	if err = errors.Join(err, json.Unmarshal(output, &report)); err != nil {
		s.Errorf("bench %v: %v: %s", flags, err, complaint.Bytes()[max(complaint.Len()-400, 0):])
	}
	return report
}
