package peer

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/battlesync/battlesync/netcode/motion"
)

// ColyseusCommand returns the command that starts the Colyseus server in dir, or says how to install it.
func ColyseusCommand(dir string) ([]string, error) {
	script, err := filepath.Abs(filepath.Join(dir, "server.js"))
	if _, statErr := os.Stat(script); err != nil || statErr != nil {
		return nil, fmt.Errorf("%s has no server.js; point --colyseus at bench/peers/colyseus of battlesync's source", dir)
	}
	if _, err := exec.LookPath("node"); err != nil {
		return nil, errors.New("it needs Node.js 20.15 or later, and node is not on the PATH")
	}
	if _, err := os.Stat(filepath.Join(dir, "node_modules", "@colyseus", "core")); err != nil {
		return nil, fmt.Errorf(`it is not installed; run "npm ci" in %s`, dir)
	}
	return []string{"node", script}, nil
}

// colyseusClients feeds clients.js, which holds the players and documents the pipe.
type colyseusClients struct {
	command   *exec.Cmd
	kill      context.CancelFunc
	frames    io.WriteCloser
	answers   *json.Decoder
	complaint bytes.Buffer
	buffer    []byte
}

// DialColyseus joins a load's players to a Colyseus server, through its own SDK.
func DialColyseus(ctx context.Context, dir, address string, load *Load) (Clients, error) {
	script, err := filepath.Abs(filepath.Join(dir, "clients.js"))
	if err != nil {
		return nil, err
	}
	args := []string{script, address, strconv.Itoa(load.WarmUpFrames)}
	for _, agents := range load.Armies {
		args = append(args, strconv.Itoa(agents))
	}
	// The limit frees a write to clients that have hung.
	ctx, kill := context.WithTimeout(ctx, 2*joinPatience+time.Duration(load.Frames)*load.FrameInterval)
	c := &colyseusClients{command: exec.CommandContext(ctx, "node", args...), kill: kill}
	c.command.Stderr = &c.complaint
	stdin, stdinErr := c.command.StdinPipe()
	stdout, stdoutErr := c.command.StdoutPipe()
	if err := errors.Join(stdinErr, stdoutErr, c.command.Start()); err != nil {
		kill()
		return nil, fmt.Errorf("cannot start Colyseus's clients: %w", err)
	}
	c.frames, c.answers = stdin, json.NewDecoder(stdout)
	if err := c.answers.Decode(new(string)); err != nil {
		return nil, c.wait(err)
	}
	return c, nil
}

func (c *colyseusClients) send(seat, frame int, poses []motion.Pose) error {
	order := binary.LittleEndian
	out := order.AppendUint32(order.AppendUint32(c.buffer[:0], uint32(seat)), uint32(frame))
	for i := range poses {
		r := newRecord(uint32(i), &poses[i])
		out = order.AppendUint16(order.AppendUint16(out, uint16(r.Index)), r.Flags)
		for _, value := range [...]float32{r.X, r.Y, r.Z, r.Yaw, r.Pitch, r.MoveYaw, r.InputX, r.InputY} {
			out = order.AppendUint32(out, math.Float32bits(value))
		}
	}
	c.buffer = out
	_, err := c.frames.Write(out)
	return err
}

func (c *colyseusClients) finish() (seats []Seen, err error) {
	err = errors.Join(c.frames.Close(), c.answers.Decode(&seats))
	return seats, c.wait(err)
}

func (c *colyseusClients) wait(cause error) error {
	defer c.kill()
	_ = c.frames.Close() // it may be closed already
	if err := errors.Join(cause, c.command.Wait()); err != nil {
		return fmt.Errorf("the clients failed (%w): %s", err, &c.complaint)
	}
	return nil
}
