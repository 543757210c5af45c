package bench

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/netcode/wire"
)

// DefaultDuration is how long the reference battle is fought.
const DefaultDuration = 20 * time.Second

// Options describe a run. They are the flags of the bench command.
type Options struct {
	// Server is the join string of a running server. With none, ServeCommand starts one.
	Server   string
	Password string
	// ServeCommand runs "battlesync serve"; more flags are appended to it.
	ServeCommand []string

	Battles int
	// Players, Agents and Cheaters count per battle.
	Players, Agents, Cheaters int
	// LargestArmy gives the first player so many of the agents. With 0 they are shared evenly.
	LargestArmy int
	// Duration of 0 means DefaultDuration, or all of a trace.
	Duration time.Duration
	Seed     uint64
	// Churn makes players drop, come back and leave.
	Churn bool
	// Trace is a file of recorded movement to replay.
	Trace string

	RTT, Jitter time.Duration
	Loss        float64

	// Progress, if set, gets a line for people about once a second.
	Progress func(line string)

	// meter is set for a server that the run has started.
	meter *meter
	// cast is set for the demo.
	cast *cast
	// newSocket replaces real UDP in tests.
	newSocket func() netcode.Socket
}

func (o *Options) check() error {
	const maxBots, maxDelay = 4096, 2 * time.Second
	switch {
	case o.Players < 2 || o.Players > wire.MaxFoci:
		return fmt.Errorf("--players is %d; it must be from 2 to %d", o.Players, wire.MaxFoci)
	case o.Battles < 1 || o.Battles > maxBots/o.Players:
		return fmt.Errorf("--battles is %d; with %d players in each it must be from 1 to %d", o.Battles, o.Players, maxBots/o.Players)
	case o.Trace == "" && (o.Agents < o.Players || o.Agents > wire.MaxAgents):
		return fmt.Errorf("--agents is %d; it must be from %d, one for each player, to %d", o.Agents, o.Players, wire.MaxAgents)
	case o.LargestArmy < 0 || o.LargestArmy > max(o.Agents-o.Players+1, 0):
		return fmt.Errorf("--largest-army is %d; it must leave an agent for each other player", o.LargestArmy)
	case o.Cheaters < 0 || o.Cheaters > o.Players:
		return fmt.Errorf("--cheaters is %d; it must be from 0 to the %d players", o.Cheaters, o.Players)
	case o.Cheaters > 0 && o.Trace != "":
		return errors.New("--cheaters needs the bots' own battle; leave out --trace")
	case o.Churn && o.Trace != "":
		return errors.New("--churn needs the bots' own battle; leave out --trace")
	case o.Churn && o.Cheaters > o.Players-2:
		return errors.New("--churn needs two players who do not cheat")
	case o.Duration < 0:
		return fmt.Errorf("--duration is %v; it cannot be negative", o.Duration)
	case o.RTT < 0 || o.RTT > maxDelay:
		return fmt.Errorf("--rtt is %v; it must be from 0 to %v", o.RTT, maxDelay)
	case o.Jitter < 0 || o.Jitter > maxDelay:
		return fmt.Errorf("--jitter is %v; it must be from 0 to %v", o.Jitter, maxDelay)
	case !(o.Loss >= 0 && o.Loss < 1): // this form refuses NaN
		return fmt.Errorf("--loss is %v; it is a fraction below 1, such as 0.02 for 2%%", o.Loss)
	}
	return nil
}

func (o *Options) link() netsim.Link {
	return netsim.Link{Delay: o.RTT / 2, Jitter: o.Jitter, Loss: o.Loss}
}

// describe says in a sentence what is run.
func (o *Options) describe() string {
	text := fmt.Sprintf("%d players and %d agents", o.Players, o.Agents)
	if o.Battles > 1 {
		text = fmt.Sprintf("%d battles of %s", o.Battles, text)
	}
	if o.Trace != "" {
		text += " from " + filepath.Base(o.Trace)
	}
	return fmt.Sprintf("%s for %.4g s, with seed %d, over %s.", text, o.Duration.Seconds(), o.Seed, o.describeLink())
}

func (o *Options) describeLink() string {
	if o.RTT == 0 && o.Jitter == 0 && o.Loss == 0 {
		return "a link with no added delay or loss"
	}
	return fmt.Sprintf("a link with a round trip of %v, %v of jitter and %.3g%% loss", o.RTT, o.Jitter, 100*o.Loss)
}

// labelled returns the options with a label before each line of progress.
func (o Options) labelled(label string) Options {
	if progress := o.Progress; progress != nil {
		o.Progress = func(line string) { progress(label + ": " + line) }
	}
	return o
}

// withBudget returns the options for a server with another budget; 0 is none.
func (o Options) withBudget(kbps int) Options {
	o.ServeCommand = append(slices.Clip(o.ServeCommand), "--budget-kbps="+strconv.Itoa(kbps))
	return o
}

func (o *Options) progress(format string, args ...any) {
	if o.Progress != nil {
		o.Progress(fmt.Sprintf(format, args...))
	}
}
