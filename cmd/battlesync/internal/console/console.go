// Package console is a client for people and scripts. It runs commands, one a line, and prints
// their answers and all events, as text or as JSON lines. docs/console.md describes it.
package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/keyring"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/record"
)

// Config says whom to connect as, and how to behave.
type Config struct {
	Join string
	// Player's Socket, if any, serves for one attempt to connect.
	Player client.Options
	// StateFile keeps the secret, the claims and the session between runs.
	StateFile string
	JSON      bool
	// FailFast ends a script at the first command that fails.
	FailFast bool
	// ReadWorld reads a world file for upload-world.
	ReadWorld func(path string) (client.World, error)
}

// Streams are where the console reads and writes.
type Streams struct {
	Lines interface{ ReadLine() (string, error) }
	// Err gets the refusals, unless they are JSON.
	Out, Err io.Writer
	// Interactive means that a person is typing: the end of input leaves at once, and no refusal fails the run.
	Interactive bool
}

// Console is one connected player.
type Console struct {
	config  Config
	player  *client.Client
	keyring *keyring.Keyring
	printer printer
	backlog backlog
	roster  roster
	lobby   lobbyFeed
	files   files

	// life ends when the console is to leave. Its cause says why.
	life context.Context
	end  context.CancelCauseFunc
	// Only the goroutine that runs the commands uses pending and watchesMap.
	pending           *pending
	watchesMap        bool
	seeking, inScenes sync.WaitGroup

	mu sync.Mutex
	memory
}

// memory is what the events have said, so that a command can leave it out.
type memory struct {
	scene      *scene
	result     *client.Result
	offer      client.OfferID
	challenger client.ID
	// seat is a battle that waits for rejoin or forfeit.
	seat client.BattleID
}

var errQuit = errors.New("the player has quit")

// New returns a console that is not connected yet.
func New(config Config) *Console {
	return &Console{config: config, files: files{offers: map[uint32]client.FileOffer{}, moving: map[uint32]context.CancelFunc{}}}
}

// Run connects, runs the commands and says goodbye. It fails if the connection does, or a command of a script.
// A read of streams.Lines may still be waiting when it returns.
func (c *Console) Run(ctx context.Context, streams Streams) error {
	c.life, c.end = context.WithCancelCause(ctx)
	defer c.end(nil)
	c.printer.open(streams, c.config.JSON, c.end)
	lines := c.read(streams)
	err := c.connect()
	switch {
	case err == nil:
		c.runAll(lines)
		err = context.Cause(c.life)
		c.leave()
	case c.life.Err() != nil:
		err = context.Cause(c.life)
	case c.config.JSON:
		c.printer.refusal(origin{command: "connect"}, err, false)
	}
	switch {
	case streams.Interactive && (errors.Is(err, errQuit) || ctx.Err() != nil):
		return nil
	case ctx.Err() != nil:
		return errors.New("interrupted before the end of the script")
	case err == nil || errors.Is(err, errQuit):
		return c.printer.failures()
	}
	return errors.New(record.Printable(err.Error())) // it may quote the server
}

// input is a line, or the error that came in its place.
type input struct {
	number int
	text   string
	err    error
}

// read reads ahead, so that Ctrl-C is seen while a command waits.
func (c *Console) read(streams Streams) <-chan input {
	const linesAhead = 256
	lines := make(chan input, linesAhead)
	go func() {
		for number := 1; ; number++ {
			text, err := streams.Lines.ReadLine()
			if err != nil && streams.Interactive {
				c.end(errQuit)
			}
			select {
			case lines <- input{number, text, err}:
			case <-c.life.Done():
				return
			}
			if err != nil {
				return
			}
		}
	}()
	return lines
}

func (c *Console) runAll(lines <-chan input) {
	for c.life.Err() == nil {
		select {
		case <-c.life.Done():
		case line := <-lines:
			switch {
			case errors.Is(line.err, io.EOF):
				c.finishPending()
				return
			case line.err != nil:
				c.end(fmt.Errorf("cannot read line %d: %w", line.number, line.err))
			default:
				c.execute(line.number, line.text)
			}
		}
	}
}

// finishPending waits for a challenge or a join, for files, walks and voyages, and for word of what has been sent without an answer.
func (c *Console) finishPending() {
	c.seeking.Wait()
	for s := c.recall().scene; s != nil && s.underWay() && c.life.Err() == nil; {
		_ = pause(c.life, frameTime)
	}
	// A goodbye waits only briefly for what is queued. Any reply, even a refusal, shows that all before it has arrived.
	ctx, cancel := context.WithTimeout(c.life, answerTimeout)
	defer cancel()
	_, _ = c.player.Players(ctx)
	if s := c.recall().scene; s != nil {
		_ = s.Unsubscribe(ctx, "scene/none")
		_ = pause(ctx, c.player.RTT()+3*frameTime) // for the events of the server's next tick
	}
}

func (c *Console) leave() {
	c.end(errQuit)
	c.seeking.Wait()
	c.lobby.stop()
	c.player.Close()
	c.inScenes.Wait()
}

func (c *Console) recall() memory {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.memory
}

func (c *Console) remember(change func(*memory)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.memory)
}

// announce prints an event, and then lets wait see it.
func (c *Console) announce(scope, name string, fields record.Fields) {
	if name != "" {
		c.printer.event(scope, name, fields)
		c.backlog.add(name, fields.With("scope", scope))
	}
}

func pause(ctx context.Context, span time.Duration) error {
	select {
	case <-time.After(span):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
