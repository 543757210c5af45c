package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/alecthomas/kong"

	"github.com/battlesync/battlesync/bench"
)

type benchCommand struct {
	Battle  battleCommand  `cmd:"" default:"withargs" help:"Fight a battle of bots against a server, and report on it. Plain \"bench\" does this too."`
	Compare compareCommand `cmd:"" help:"Put the same movement through this server and others, and compare their costs."`
	Sweep   sweepCommand   `cmd:"" help:"Fight the battle at several budgets, and plot the error against them."`
	Peer    peerCommand    `cmd:"" hidden:"" help:"Run a server for compare, until standard input closes."`
}

// helpWithDefaultCommand makes "bench --help" list the flags that plain "bench" takes.
func helpWithDefaultCommand(options kong.HelpOptions, asked *kong.Context) error {
	err := kong.DefaultHelpPrinter(options, asked)
	node := asked.Selected()
	if err != nil || node == nil || node.DefaultCmd == nil {
		return err
	}
	implied, err := kong.Trace(asked.Kong, []string{node.Name, node.DefaultCmd.Name})
	if err != nil {
		return err
	}
	fmt.Println()
	return kong.DefaultHelpPrinter(options, implied)
}

// battleFlags describe the bots' battle and their link.
type battleFlags struct {
	Battles     int           `default:"1" help:"Battles to fight at once."`
	Players     int           `default:"8" help:"Players in each battle."`
	Agents      *int          `placeholder:"N" help:"Agents in each battle (default: 2000, 1000 in the siege, 480 at sea)."`
	LargestArmy int           `placeholder:"N" help:"Give the first player so many of the agents."`
	Cheaters    int           `placeholder:"N" help:"Players in each battle who also cheat."`
	Duration    time.Duration `placeholder:"D" help:"How long to fight (default: 20s for the reference battle, 60s for the others, or all of a trace)."`
	Seed        uint64        `default:"1" help:"Seed of the bots and the link."`
	Churn       bool          `help:"Make players drop, come back and leave, the host among them."`
	Restarts    int           `placeholder:"N" help:"Kill the server so many times during the fighting, and start it again."`
	Trace       string        `placeholder:"FILE" help:"Replay recorded movement from a CSV file."`
	StanceRate  *float64      `placeholder:"FACTOR" help:"Scale how often agents change animation, outside the reference battle (default: 1)."`

	RTT    time.Duration `name:"rtt" placeholder:"D" help:"Round-trip time to add, such as 100ms."`
	Jitter time.Duration `placeholder:"D" help:"Most extra delay of a datagram, each way."`
	Loss   float64       `placeholder:"FRACTION" help:"Share of datagrams to lose each way, such as 0.02."`

	HostUploadKbps int           `placeholder:"N" help:"Put one bottleneck of this rate behind the server, which is not told of it."`
	HostQueue      time.Duration `placeholder:"D" help:"Longest wait at that bottleneck (default: 300ms)."`
}

// scenarioNamed returns the reference battle for a name that is no other battle's.
func scenarioNamed(name string) bench.Scenario {
	if scenario := bench.Scenario(name); scenario.Agents() > 0 {
		return scenario
	}
	return bench.Reference
}

func (f *battleFlags) options(name string) bench.Options {
	scenario := scenarioNamed(name)
	return bench.Options{
		Scenario: scenario, StanceRate: f.StanceRate, HostUploadKbps: f.HostUploadKbps, HostQueue: f.HostQueue,
		Battles: f.Battles, Players: f.Players, Agents: *cmp.Or(f.Agents, new(scenario.Agents())), LargestArmy: f.LargestArmy, Cheaters: f.Cheaters,
		Duration: f.Duration, Seed: f.Seed, Churn: f.Churn, Restarts: f.Restarts, Trace: f.Trace, RTT: f.RTT, Jitter: f.Jitter, Loss: f.Loss,
	}
}

type battleCommand struct {
	Server   string `placeholder:"HOST:PORT" help:"Use a running server instead of starting one. A whole join string works too."`
	Password string `env:"BATTLESYNC_PASSWORD" help:"That server's password."`

	Scenario string `default:"battle" enum:"battle,field,siege,naval,campaign,idle" help:"What the bots do: battle (the reference battle), field (a charge, with animations), siege, naval, campaign (--battles counts lobbies) or idle (--players counts all)."`
	battleFlags

	Relayed    bool    `help:"Start a relay too, and let the bots reach the server only through it."`
	BudgetKbps *int    `placeholder:"N" help:"Budget of the server that is started; 0 sends every sample (default: ${budget})."`
	UploadKbps *int    `placeholder:"N" help:"Total upload of the server that is started."`
	Mode       *string `enum:"enforce,observe" placeholder:"MODE" help:"Mode of the server that is started: enforce or observe."`
	outputFlags
}

func (c *battleCommand) Run(ctx context.Context) error {
	if c.Server != "" && (c.BudgetKbps != nil || c.UploadKbps != nil || c.Mode != nil) {
		return errors.New("--budget-kbps, --upload-kbps and --mode are settings of the server; with --server, give them to serve")
	}
	if c.Scenario != "campaign" && c.Scenario != "idle" {
		return runBench(ctx, c.outputFlags, c.Trace, func(self string, progress func(string)) (*bench.Report, error) {
			return bench.Run(ctx, c.runOptions(self, progress))
		})
	}
	if c.Report != "" {
		return errors.New("--report draws a battle; with this scenario, use --json")
	}
	return runBench(ctx, c.outputFlags, c.Trace, func(self string, progress func(string)) (*bench.CampaignReport, error) {
		if c.Scenario == "idle" {
			return bench.RunIdle(ctx, c.runOptions(self, progress))
		}
		return bench.RunCampaign(ctx, c.runOptions(self, progress))
	})
}

func (c *battleCommand) runOptions(self string, progress func(string)) bench.Options {
	o := c.options(c.Scenario)
	o.Server, o.Password, o.ServeCommand, o.Progress, o.Relayed = c.Server, c.Password, []string{self, "serve"}, progress, c.Relayed
	if c.BudgetKbps != nil {
		o.ServeCommand = append(o.ServeCommand, "--budget-kbps="+strconv.Itoa(*c.BudgetKbps))
	}
	if c.UploadKbps != nil {
		o.ServeCommand = append(o.ServeCommand, "--upload-kbps="+strconv.Itoa(*c.UploadKbps))
	}
	if c.Mode != nil {
		o.ServeCommand = append(o.ServeCommand, "--mode="+*c.Mode)
	}
	return o
}

type sweepCommand struct {
	Scenario string `default:"battle" enum:"battle,field,siege,naval" help:"The battle to fight: battle, field, siege or naval."`
	Budgets  []int  `default:"192,256,320,384,512,768,1000" placeholder:"N" help:"Budgets to try, in kbit/s (default: ${default})."`
	battleFlags
	outputFlags
	Plot string `placeholder:"FILE.svg" help:"Also write the plot of error against budget."`
}

func (c *sweepCommand) Run(ctx context.Context) error {
	plot := outputFile[*bench.Curve]{"--plot", c.Plot, (*bench.Curve).WriteSVG}
	return runBench(ctx, c.outputFlags, c.Trace, func(self string, progress func(string)) (*bench.Curve, error) {
		o := c.options(c.Scenario)
		o.ServeCommand, o.Progress = []string{self, "serve"}, progress
		return bench.Sweep(ctx, o, c.Budgets)
	}, plot)
}

// progressPrinter rewrites one line on a terminal, where an empty text clears it.
func progressPrinter() func(string) {
	if isTerminal(os.Stderr) {
		return func(line string) { fmt.Fprintf(os.Stderr, "\r%-79.79s\r", line) }
	}
	return func(line string) {
		if line != "" {
			fmt.Fprintln(os.Stderr, line)
		}
	}
}
