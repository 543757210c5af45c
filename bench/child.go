package bench

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/internal/settings"
	"github.com/battlesync/battlesync/server"
)

const childPatience = 15 * time.Second

// child is a server in a process of its own, so that its cost is measured apart from the bots'.
type child struct {
	join    string
	command *exec.Cmd
	stdin   io.Closer
	dataDir string
	// restarting is held while it is between two processes. earlierCPU is that of those which were killed.
	restarting sync.Mutex
	earlierCPU time.Duration

	logEnded chan struct{}
	// These are safe to read once the log has ended.
	tickP99Ms, joiningTickP99Ms *float64
	complaint                   string
}

type serverCost struct {
	cpu                                time.Duration
	rssMB, tickP99Ms, joiningTickP99Ms *float64
}

func startChild(ctx context.Context, o *Options) (*child, error) {
	if len(o.ServeCommand) == 0 {
		return nil, errors.New("there is neither a server nor a command to start one")
	}
	dataDir, err := os.MkdirTemp("", "battlesync-bench-")
	if err != nil {
		return nil, err
	}
	args := slices.Concat(o.ServeCommand[1:], []string{"--listen", "127.0.0.1:0", "--data", dataDir, "--config", "off", "--http", "off", "--discovery", "off", "--stop-with-stdin"})
	raise := func(flag string, needed, standard int) {
		if needed > standard {
			args = append(args, flag, strconv.Itoa(needed))
		}
	}
	raise("--max-players", o.Battles*(o.Players+o.forgeryPlayers()), server.DefaultConfig().MaxPlayers)
	raise("--max-battle-players", o.Players, battle.DefaultRules().MaxMembers)
	if o.Trace == "" {
		raise("--max-agents", o.Agents, battle.DefaultRules().MaxAgents)
	}
	return launch(ctx, o.ServeCommand[0], args, dataDir)
}

// launch starts a server that logs its join string as JSON, and stops when its standard input closes.
// Its dataDir, if it has one, is removed when it stops.
func launch(ctx context.Context, program string, args []string, dataDir string) (*child, error) {
	c := &child{dataDir: dataDir}
	if err := c.start(ctx, program, args); err != nil {
		return nil, err
	}
	return c, nil
}

// restart kills the server, and starts another on its data directory.
func (c *child) restart(ctx context.Context) (startedAt time.Time, err error) {
	c.restarting.Lock()
	defer c.restarting.Unlock()
	if err := c.command.Process.Kill(); err != nil {
		return startedAt, err
	}
	<-c.logEnded
	_ = c.command.Wait() // it was killed
	c.earlierCPU += c.command.ProcessState.UserTime() + c.command.ProcessState.SystemTime()
	startedAt = time.Now()
	return startedAt, c.start(ctx, c.command.Path, c.command.Args[1:])
}

func (c *child) start(ctx context.Context, program string, args []string) error {
	c.command, c.logEnded = exec.Command(program, args...), make(chan struct{})
	c.command.Env = slices.DeleteFunc(os.Environ(), settings.IsVariable) // the user's settings would change the figures
	stdin, stdinErr := c.command.StdinPipe()
	log, logErr := c.command.StderrPipe()
	if err := errors.Join(stdinErr, logErr, c.command.Start()); err != nil {
		close(c.logEnded)
		return errors.Join(fmt.Errorf("cannot start a server: %w", err), os.RemoveAll(c.dataDir))
	}
	c.stdin = stdin
	joins := make(chan string, 1)
	go c.readLog(log, joins)
	select {
	case c.join = <-joins:
		return nil
	case <-c.logEnded:
	case <-time.After(childPatience):
	case <-ctx.Done():
	}
	_, err := c.end()
	return errors.Join(errors.New("the server did not start"), ctx.Err(), err)
}

func (c *child) readLog(log io.Reader, joins chan<- string) {
	defer close(c.logEnded)
	lines := bufio.NewScanner(log)
	for lines.Buffer(nil, 1<<20); lines.Scan(); {
		var entry struct {
			Join             string   `json:"join"`
			RelayAt          string   `json:"relay_at"`
			TickP99Ms        *float64 `json:"tick_p99_ms"`
			JoiningTickP99Ms *float64 `json:"joining_tick_p99_ms"`
		}
		if json.Unmarshal(lines.Bytes(), &entry) != nil && c.complaint == "" {
			c.complaint = lines.Text() // a complaint about a flag, or a crash
		}
		if join := cmp.Or(entry.Join, entry.RelayAt); join != "" && len(joins) == 0 {
			joins <- join
		}
		if entry.TickP99Ms != nil {
			c.tickP99Ms, c.joiningTickP99Ms = entry.TickP99Ms, entry.JoiningTickP99Ms
		}
	}
}

func (c *child) stop() (serverCost, error) {
	c.restarting.Lock()
	defer c.restarting.Unlock()
	if c.command.Process == nil || c.command.ProcessState != nil { // a restart has failed, and said why
		return serverCost{}, nil
	}
	return c.end()
}

func (c *child) end() (serverCost, error) {
	peakBytes := peakResidentBytes(c.command.Process.Pid)
	_ = c.stdin.Close() // if it is closed already, the server is stopping anyway
	select {
	case <-c.logEnded:
	case <-time.After(childPatience):
		_ = c.command.Process.Kill() // Wait reports it
		<-c.logEnded
	}
	err := c.command.Wait()
	if err != nil {
		err = fmt.Errorf("the server failed (%w): %s", err, c.complaint)
	}
	state := c.command.ProcessState
	cost := serverCost{cpu: c.earlierCPU + state.UserTime() + state.SystemTime(), tickP99Ms: c.tickP99Ms, joiningTickP99Ms: c.joiningTickP99Ms}
	if peakBytes > 0 {
		cost.rssMB = new(rounded(float64(peakBytes)/1e6, 1))
	}
	return cost, errors.Join(err, os.RemoveAll(c.dataDir))
}
