package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/battlesync/battlesync/bench"
)

type benchCommand struct {
	Server   string `placeholder:"HOST:PORT" help:"Use a running server instead of starting one. A whole join string works too."`
	Password string `env:"BATTLESYNC_PASSWORD" help:"That server's password."`

	Battles     int           `default:"1" help:"Battles to fight at once."`
	Players     int           `default:"8" help:"Players in each battle."`
	Agents      int           `default:"2000" help:"Agents in each battle."`
	LargestArmy int           `placeholder:"N" help:"Give the first player so many of the agents."`
	Cheaters    int           `placeholder:"N" help:"Players in each battle who also cheat."`
	Duration    time.Duration `placeholder:"D" help:"How long to fight (default: 20s, or all of a trace)."`
	Seed        uint64        `default:"1" help:"Seed of the bots and the link."`
	Churn       bool          `help:"Make players drop, come back and leave, the host among them."`
	Trace       string        `placeholder:"FILE" help:"Replay recorded movement from a CSV file."`

	RTT    time.Duration `name:"rtt" placeholder:"D" help:"Round-trip time to add, such as 100ms."`
	Jitter time.Duration `placeholder:"D" help:"Most extra delay of a datagram, each way."`
	Loss   float64       `placeholder:"FRACTION" help:"Share of datagrams to lose each way, such as 0.02."`

	BudgetKbps *int    `placeholder:"N" help:"Budget of the server that is started (default: ${budget})."`
	Mode       *string `enum:"enforce,observe" placeholder:"MODE" help:"Mode of the server that is started: enforce or observe."`
	JSON       bool    `name:"json" help:"Print the report as one JSON object."`
}

func (c *benchCommand) Run(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if c.Server != "" && (c.BudgetKbps != nil || c.Mode != nil) {
		return errors.New("--budget-kbps and --mode are settings of the server; with --server, give them to serve")
	}
	serve := []string{self, "serve"}
	if c.BudgetKbps != nil {
		serve = append(serve, "--budget-kbps="+strconv.Itoa(*c.BudgetKbps))
	}
	if c.Mode != nil {
		serve = append(serve, "--mode="+*c.Mode)
	}
	progress := progressPrinter()
	report, err := bench.Run(ctx, bench.Options{
		Server: c.Server, Password: c.Password, ServeCommand: serve,
		Battles: c.Battles, Players: c.Players, Agents: c.Agents, LargestArmy: c.LargestArmy, Cheaters: c.Cheaters,
		Duration: c.Duration, Seed: c.Seed, Churn: c.Churn, Trace: c.Trace, RTT: c.RTT, Jitter: c.Jitter, Loss: c.Loss, Progress: progress,
	})
	progress("")
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	if err != nil {
		return err
	}
	if c.JSON {
		err = json.NewEncoder(os.Stdout).Encode(report)
	} else {
		_, err = fmt.Print(report.Table())
	}
	return errors.Join(err, report.Err())
}

// progressPrinter rewrites one line on a terminal, where an empty text clears it.
func progressPrinter() func(string) {
	if isTerminal(os.Stderr) {
		return func(line string) { fmt.Fprintf(os.Stderr, "\r%-70s\r", line) }
	}
	return func(line string) {
		if line != "" {
			fmt.Fprintln(os.Stderr, line)
		}
	}
}
