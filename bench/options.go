package bench

import (
	"errors"
	"fmt"
	"net/netip"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Options describe a run. They are the flags of the bench command.
type Options struct {
	// Server is the join string of a running server. With none, ServeCommand starts one.
	Server   string
	Password string
	// ServeCommand runs "battlesync serve"; more flags are appended to it.
	ServeCommand []string

	Scenario Scenario
	// StanceRate scales how often agents change animation, outside the reference battle. Nil means 1.
	StanceRate *float64

	Battles int
	// Players, Agents and Cheaters count per battle.
	Players, Agents, Cheaters int
	// LargestArmy gives the first player so many of the agents. With 0 they are shared evenly.
	LargestArmy int
	// Duration of 0 means the battle's default, or all of a trace.
	Duration time.Duration
	Seed     uint64
	// Churn makes players drop, come back and leave.
	Churn bool
	// Restarts is how often the server is killed and started again during the fighting.
	Restarts      int
	restartServer func() (startedAt time.Time, err error)
	// Relayed has the bots reach the server only through a relay, which the run starts.
	Relayed bool
	// Trace is a file of recorded movement to replay.
	Trace string

	RTT, Jitter time.Duration
	Loss        float64
	// HostUploadKbps, unless it is 0, puts one bottleneck behind the server, with a queue of HostQueue.
	HostUploadKbps int
	HostQueue      time.Duration

	// Progress, if set, gets a line for people about once a second.
	Progress func(line string)

	// hostUpload is that bottleneck, for one run.
	hostUpload *netsim.Bottleneck
	// meter is set for a server that the run has started.
	meter, relayMeter *meter
	relay             netip.AddrPort
	// newSocket, if set, stands in for a real one.
	newSocket func() netcode.Socket
}

func (o *Options) check() error {
	const maxBots, maxDelay, maxStanceRate, maxQueue = 4096, 2 * time.Second, 10, 10 * time.Second
	switch {
	case o.Scenario.Agents() == 0:
		return fmt.Errorf("there is no scenario %q", o.Scenario)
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
	case o.Restarts < 0:
		return fmt.Errorf("--restarts is %d; it cannot be negative", o.Restarts)
	case o.Restarts > 0 && (o.Server != "" || o.Trace != "" || o.Battles > 1 || o.Churn):
		return errors.New("--restarts needs the bench's own server and one battle of its bots; leave out --server, --trace, --battles and --churn")
	case o.Relayed && (o.Server != "" || len(o.ServeCommand) == 0):
		return errors.New("--relayed needs the bench's own server; with --server, the bots take the best way in its join string")
	case o.Churn && o.Trace != "":
		return errors.New("--churn needs the bots' own battle; leave out --trace")
	case o.Churn && o.Cheaters > o.Players-2:
		return errors.New("--churn needs two players who do not cheat")
	case o.Scenario != Reference && o.Trace != "":
		return fmt.Errorf("--trace has movement of its own; leave out --scenario %s", o.Scenario)
	case o.StanceRate != nil && o.Scenario == Reference:
		return errors.New("--stance-rate needs --scenario field, siege or naval")
	case !(o.stanceRate() >= 0 && o.stanceRate() <= maxStanceRate): // this form refuses NaN
		return fmt.Errorf("--stance-rate is %v; it must be from 0 to %d", o.stanceRate(), maxStanceRate)
	case o.HostUploadKbps < 0:
		return fmt.Errorf("--host-upload-kbps is %d; it cannot be negative", o.HostUploadKbps)
	case o.HostQueue != 0 && o.HostUploadKbps == 0:
		return errors.New("--host-queue needs --host-upload-kbps")
	case o.HostQueue < 0 || o.HostQueue > maxQueue:
		return fmt.Errorf("--host-queue is %v; it must be from 0 to %v", o.HostQueue, maxQueue)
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

// downlink is link, behind the server's upload.
func (o *Options) downlink() netsim.Link {
	link := o.link()
	link.Shared = o.hostUpload
	return link
}

// openHostUpload comes before a run's first socket.
func (o *Options) openHostUpload() {
	if o.HostUploadKbps > 0 {
		o.hostUpload = &netsim.Bottleneck{RateKbps: o.HostUploadKbps, Queue: o.HostQueue}
	}
}

func (o *Options) stanceRate() float64 {
	if o.StanceRate == nil {
		return 1
	}
	return *o.StanceRate
}

func (o *Options) defaultDuration() time.Duration { return scenarios[o.Scenario].duration }

// frameInterval is that of each bot's game.
func (o *Options) frameInterval() time.Duration {
	if o.Scenario == Reference {
		return frameInterval
	}
	return warfareFrameInterval
}

// describe says in a sentence what is run.
func (o *Options) describe() string {
	text := fmt.Sprintf("%d players and %d agents", o.Players, o.Agents)
	if o.Battles > 1 {
		text = fmt.Sprintf("%d battles of %s", o.Battles, text)
	}
	text += scenarios[o.Scenario].setting
	if o.Trace != "" {
		text += " from " + filepath.Base(o.Trace)
	}
	return fmt.Sprintf("%s for %.4g s, with seed %d, over %s.", text, o.Duration.Seconds(), o.Seed, o.describeLink())
}

func (o *Options) describeLink() string {
	text := fmt.Sprintf("a link with a round trip of %v, %v of jitter and %.3g%% loss", o.RTT, o.Jitter, 100*o.Loss)
	if o.RTT == 0 && o.Jitter == 0 && o.Loss == 0 {
		text = "a link with no added delay or loss"
	}
	if o.HostUploadKbps > 0 {
		text += fmt.Sprintf(", behind a server's upload of %d kbit/s", o.HostUploadKbps)
	}
	return text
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

func (o *Options) hasBreaks() bool { return o.Churn || o.Restarts > 0 }
