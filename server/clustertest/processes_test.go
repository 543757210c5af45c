//go:build unix

// Package clustertest runs NATS and each node as a process of its own, on loopback, and kills each in turn.
package clustertest

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"

	"github.com/battlesync/battlesync/internal/settings"
	"github.com/battlesync/battlesync/internal/testkit"
)

const (
	product = "github.com/battlesync/battlesync/cmd/battlesync"
	// patience is far more than anything should take.
	patience = time.Minute
)

var program string

func TestMain(m *testing.M) {
	if path := os.Getenv("RUN_AS_NATS"); path != "" {
		runNATS(path)
		return
	}
	testkit.Overlap(8)
	dir, err := os.MkdirTemp("", "battlesync-cluster-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	program = filepath.Join(dir, "battlesync")
	if output, err := exec.Command("go", slices.Concat([]string{"build", "-o", program}, raceFlags, []string{product})...).CombinedOutput(); err != nil {
		panic(string(output))
	}
	m.Run()
}

// runNATS logs its address as a server does, and stops when its standard input closes.
func runNATS(configFile string) {
	options, err := natsserver.ProcessConfigFile(configFile)
	if err != nil {
		panic(err)
	}
	server, err := natsserver.NewServer(options)
	if err != nil {
		panic(err)
	}
	server.Start()
	if !server.ReadyForConnections(patience) {
		panic("NATS did not start")
	}
	fmt.Fprintf(os.Stderr, "{\"listen\": %q}\n", server.Addr())
	_, _ = io.Copy(io.Discard, os.Stdin)
}

type process struct {
	t       testing.TB
	command *exec.Cmd
	Listen  string
	Join    string
	HTTP    string
	Data    string
	exited  chan struct{}

	mu  sync.Mutex
	log strings.Builder
}

// launch returns once the process has logged its address, or has exited.
func launch(t testing.TB, variable, name string, args ...string) *process {
	p := &process{t: t, command: exec.Command(name, args...), exited: make(chan struct{})}
	p.command.Env = append(slices.DeleteFunc(os.Environ(), settings.IsVariable), variable)
	_, inErr := p.command.StdinPipe()
	log, logErr := p.command.StderrPipe()
	testkit.Must(t, errors.Join(inErr, logErr, p.command.Start()))
	ready := make(chan struct{})
	isReady := sync.OnceFunc(func() { close(ready) }) // it logs again after a restart
	go func() {
		defer close(p.exited)
		for lines := bufio.NewScanner(log); lines.Scan(); {
			p.mu.Lock()
			p.log.WriteString(lines.Text() + "\n")
			p.mu.Unlock()
			if strings.Contains(lines.Text(), `"listen"`) && json.Unmarshal(lines.Bytes(), p) == nil {
				isReady()
			}
		}
		_ = p.command.Wait()
	}()
	t.Cleanup(func() {
		p.kill()
		if strings.Contains(p.logged(), "DATA RACE") || strings.Contains(p.logged(), "panic") {
			t.Fail()
		}
		if t.Failed() {
			t.Logf("%v:\n%s", args, p.logged())
		}
	})
	select {
	case <-ready:
	case <-p.exited:
	}
	return p
}

func (p *process) logged() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.String()
}

func (p *process) kill() {
	_ = p.command.Process.Kill()
	<-p.exited
}

func (p *process) signal(signal syscall.Signal) { testkit.Must(p.t, p.command.Process.Signal(signal)) }

func (p *process) awaitCleanExit() {
	p.t.Helper()
	select {
	case <-p.exited:
		expect(p.t, "the exit status", p.command.ProcessState.ExitCode(), 0)
	case <-time.After(patience):
		p.t.Fatal("the process does not stop")
	}
}

func (p *process) call(method, path, body string) (status int, answer string) {
	p.t.Helper()
	request, err := http.NewRequest(method, "http://"+p.HTTP+path, strings.NewReader(body))
	testkit.Must(p.t, err)
	response, err := http.DefaultClient.Do(request)
	testkit.Must(p.t, err)
	data, err := io.ReadAll(response.Body)
	testkit.Must(p.t, errors.Join(err, response.Body.Close()))
	return response.StatusCode, string(data)
}

func get[T any](p *process, path string) (value T) {
	p.t.Helper()
	_, answer := p.call("GET", path, "")
	testkit.Must(p.t, json.Unmarshal([]byte(answer), &value))
	return value
}

type status struct {
	NATS  bool
	Nodes []struct {
		ID, Join string
		Scenes   int
		Draining bool
	}
	Scenes []struct {
		ID               uint32
		Key, Node, Phase string
		Agents           int
	}
	Players []struct{ Battle uint32 }
}

func (p *process) status() status { return get[status](p, "/api/status") }

func expect[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

func await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatal("waited in vain for " + what)
		}
	}
}
