package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/battlesync/battlesync/bench"
)

type compareCommand struct {
	Scenario string        `default:"battle" enum:"battle,field" help:"The battle to fight: battle or field."`
	Runs     int           `default:"3" help:"Runs of each server."`
	Duration time.Duration `placeholder:"D" help:"Length of each run (default: 20s, or 60s in the field)."`
	Players  int           `default:"8" help:"Players."`
	Agents   int           `default:"2000" help:"Agents."`
	Seed     uint64        `default:"1" help:"Seed of the bots and the link."`
	Only     []string      `placeholder:"NAME" help:"Run only these of battlesync, battlesync-full, relay, forwarder and colyseus."`
	Colyseus string        `default:"bench/peers/colyseus" placeholder:"DIR" help:"Where the Colyseus peer is installed (default: ${default})."`

	BudgetKbps int           `default:"512" help:"Budget of the battlesync row; battlesync-full has none."`
	RTT        time.Duration `name:"rtt" default:"100ms" help:"Round-trip time to add to the battlesync row. All others run on clean loopback."`
	Jitter     time.Duration `default:"10ms" help:"Most extra delay of that row's datagrams, each way."`
	Loss       float64       `default:"0.02" help:"Share of that row's datagrams to lose each way."`
	outputFlags
}

func (c *compareCommand) Run(ctx context.Context) error {
	return runBench(ctx, c.outputFlags, "", func(self string, progress func(string)) (*bench.Comparison, error) {
		return bench.Compare(ctx, bench.CompareOptions{
			Options: bench.Options{
				ServeCommand: []string{self, "serve"}, Progress: progress, Scenario: scenarioNamed(c.Scenario),
				Players: c.Players, Agents: c.Agents, Duration: c.Duration, Seed: c.Seed, RTT: c.RTT, Jitter: c.Jitter, Loss: c.Loss,
			},
			PeerCommand: []string{self, "bench", "peer"}, ColyseusDir: c.Colyseus, BudgetKbps: c.BudgetKbps, Runs: c.Runs, Only: c.Only,
		})
	})
}

type peerCommand struct {
	Name string `arg:"" help:"relay or forwarder."`
}

func (c *peerCommand) Run(ctx context.Context) error {
	return bench.ServePeer(untilStdinCloses(ctx), c.Name, func(address string) {
		fmt.Fprintf(os.Stderr, "{\"join\":%q}\n", address)
	})
}
