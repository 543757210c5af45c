package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/rs/zerolog"
)

const (
	// A server exits with restartStatus to be started again at once, and with refusedStatus if it cannot start as it is set up.
	restartStatus, refusedStatus = 75, 1
	// The wait after a crash doubles each time, and starts afresh once the server has run for steadyTime.
	firstBackOff, longestBackOff, steadyTime = 100 * time.Millisecond, 30 * time.Second, time.Minute
)

// program is how this process was started. Its path is taken at once, since an upgrade may move the file.
type program struct {
	path string
	args []string
}

func thisProgram(args []string) program {
	path, err := os.Executable()
	if err != nil {
		path = os.Args[0]
	}
	return program{path, args}
}

func (p program) command(ctx context.Context, flag string) *exec.Cmd {
	return exec.CommandContext(ctx, p.path, append(slices.Clip(p.args), flag)...)
}

// supervise runs the server as a child, and starts it again whenever it ends without having been told to.
func (p program) supervise(ctx context.Context, log zerolog.Logger) error {
	backOff := firstBackOff
	for isFirst := true; ; isFirst = false {
		began := time.Now()
		status, err := p.runChild(ctx)
		if time.Since(began) > steadyTime {
			backOff = firstBackOff
		}
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil, isFirst && status == refusedStatus && time.Since(began) < steadyTime:
			return fmt.Errorf("the server has stopped: %w", err)
		case status == restartStatus:
			continue
		}
		log.Error().Err(err).Stringer("in", backOff).Msg("the server has crashed, and is started again")
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(backOff):
		}
		backOff = min(2*backOff, longestBackOff)
	}
}

// runChild tells the child to stop by a byte on its standard input, which works on every system.
func (p program) runChild(ctx context.Context) (status int, err error) {
	child := p.command(context.WithoutCancel(ctx), "--supervised")
	child.Stdout, child.Stderr = os.Stdout, os.Stderr
	stdin, err := child.StdinPipe()
	if err == nil {
		err = child.Start()
	}
	if err != nil {
		return refusedStatus, err
	}
	defer context.AfterFunc(ctx, func() { _, _ = io.WriteString(stdin, "\n") })() // or else it has gone already
	err = child.Wait()
	return child.ProcessState.ExitCode(), err
}

// followSupervisor keeps the battles if the supervisor is killed, since that is as good as a crash.
func followSupervisor(stop, suspend func()) {
	if size, _ := os.Stdin.Read(make([]byte, 1)); size > 0 {
		stop()
	} else {
		suspend()
	}
}
