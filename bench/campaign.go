package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/battlesync/battlesync/bench/internal/roam"
	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/netsim"
)

const maxCampaignBots, maxLobbyBots = 4096, 64

// RunCampaign has bots roam, meet, trade, visit places, race for drops and fight.
// Battles is the number of lobbies, and Players counts in each. Agents is ignored.
func RunCampaign(ctx context.Context, o Options) (*CampaignReport, error) {
	switch {
	case o.Players < 2 || o.Players > maxLobbyBots:
		return nil, fmt.Errorf("--players is %d; a campaign's lobby takes from 2 to %d", o.Players, maxLobbyBots)
	case o.Battles < 1 || o.Battles > maxCampaignBots/o.Players:
		return nil, fmt.Errorf("--battles is %d; with %d players in each lobby it must be from 1 to %d", o.Battles, o.Players, maxCampaignBots/o.Players)
	}
	return (&campaignRun{options: o, scenario: campaignScenario, players: o.Battles * o.Players, lobbies: o.Battles}).run(ctx)
}

// RunIdle connects Players in all, who then do nothing. They are spread over Battles
// lobbies, or as many more as keep each to 64. Agents is ignored.
func RunIdle(ctx context.Context, o Options) (*CampaignReport, error) {
	switch {
	case o.Players < 1 || o.Players > maxCampaignBots:
		return nil, fmt.Errorf("--players is %d; from 1 to %d can idle", o.Players, maxCampaignBots)
	case o.Battles < 1 || o.Battles > o.Players:
		return nil, fmt.Errorf("--battles is %d; %d idle players fill from 1 to %[2]d lobbies", o.Battles, o.Players)
	}
	lobbies := max(o.Battles, (o.Players+maxLobbyBots-1)/maxLobbyBots)
	return (&campaignRun{options: o, scenario: idleScenario, players: o.Players, lobbies: lobbies}).run(ctx)
}

const campaignScenario, idleScenario = "campaign", "idle"

// campaignRun is one run of either scenario.
type campaignRun struct {
	options          Options
	scenario         string
	players, lobbies int
	server           *child // nil with Options.Server
	sockets          []*netsim.Shaped
	samples          campaignSamples
}

func (c *campaignRun) check() error {
	o := c.options
	for _, unfit := range []struct {
		flag  string
		given bool
	}{
		{"--trace", o.Trace != ""}, {"--cheaters", o.Cheaters != 0}, {"--churn", o.Churn}, {"--restarts", o.Restarts != 0}, {"--relayed", o.Relayed}, {"--largest-army", o.LargestArmy != 0},
		{"--host-upload-kbps", o.HostUploadKbps != 0},
	} {
		if unfit.given {
			return fmt.Errorf("%s belongs to the battle scenario; leave it out with --scenario %s", unfit.flag, c.scenario)
		}
	}
	o.Battles, o.Players, o.Agents = 1, 2, 2 // the duration and the link are judged as for any battle
	return o.check()
}

func (c *campaignRun) run(ctx context.Context) (report *CampaignReport, err error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	o := &c.options
	o.Duration = cmp.Or(o.Duration, referenceDuration)
	if o.Server != "" {
		return c.play(ctx)
	}
	room := *o
	room.Battles, room.Players, room.Agents = c.players, 1, 0
	if c.server, err = startChild(ctx, &room); err != nil {
		return nil, err
	}
	o.Server = c.server.join
	report, err = c.play(ctx)
	cost, stopErr := c.server.stop()
	if err = errors.Join(err, stopErr); err != nil {
		return nil, err
	}
	if c.scenario == idleScenario {
		cost.tickP99Ms, cost.joiningTickP99Ms = nil, nil // only scenes tick
	}
	report.addCost(cost)
	return report, nil
}

func (c *campaignRun) dial(ctx context.Context, number int, name string) (_ *client.Client, err error) {
	o := &c.options
	socket, err := o.openSocket()
	if err != nil {
		return nil, err
	}
	c.sockets[number] = netsim.Shape(socket, o.link(), o.Seed<<16+uint64(number))
	return client.Dial(ctx, o.Server, client.Options{Name: name, Password: o.Password, Socket: c.sockets[number], Mods: client.Mods{Any: true}})
}

func (c *campaignRun) play(ctx context.Context) (*CampaignReport, error) {
	const leastPatience, roundTripsOfPatience = 15 * time.Second, 60
	o := &c.options
	c.sockets, c.samples = make([]*netsim.Shaped, c.players), campaignSamples{}
	report := &CampaignReport{Scenario: c.scenario, Lobbies: c.lobbies}
	o.progress("connecting %d players", c.players)
	began := time.Now()
	world, err := roam.Gather(ctx, roam.Config{
		Players: c.players, Lobbies: c.lobbies, Seed: o.Seed, Dial: c.dial, Observe: c.samples.add,
		Patience: leastPatience + roundTripsOfPatience*(o.RTT+2*o.Jitter),
	})
	if err != nil {
		return nil, err
	}
	defer world.Close()
	report.ConnectS = rounded(time.Since(began).Seconds(), 2)

	if c.scenario == campaignScenario {
		world.Play()
	}
	began = time.Now()
	cpuBefore, knownBefore := c.serverCPU()
	c.wait(world, began, min(warmUp, o.Duration/2))
	world.Measure()
	noteTraffic := c.watchTraffic()
	c.wait(world, began, o.Duration)
	noteTraffic(&report.Report)
	if cpuAfter, known := c.serverCPU(); known && knownBefore {
		report.ConnectCPUS = new(rounded(cpuBefore.Seconds(), 2))
		if c.scenario == idleScenario {
			report.IdleCPUPercent = new(rounded(100*(cpuAfter-cpuBefore).Seconds()/time.Since(began).Seconds(), 2))
		}
	}

	o.progress("waiting for traffic to drain")
	outcome, err := world.Finish()
	if err != nil {
		return nil, err
	}
	report.DurationS, report.Players = o.Duration.Seconds(), c.players
	report.addOutcome(outcome)
	report.addSamples(c.samples)
	return report, nil
}

// wait returns when so much of the run has passed, or it has failed.
func (c *campaignRun) wait(world *roam.World, began time.Time, until time.Duration) {
	for elapsed := time.Since(began); elapsed < until; elapsed = time.Since(began) {
		doing := "idling"
		if done := world.Counts(); c.scenario == campaignScenario {
			doing = fmt.Sprintf("%d trades, %d visits, %d battles", done.Trades, done.Visits, done.Battles)
		}
		c.options.progress("%d of %.0f s: %s", int(elapsed.Seconds()), c.options.Duration.Seconds(), doing)
		select {
		case <-time.After(min(time.Second, until-elapsed)):
		case <-world.Failed():
			return
		}
	}
}

func (c *campaignRun) serverCPU() (used time.Duration, known bool) {
	if c.server == nil {
		return 0, false
	}
	used, err := cpuTime(c.server.command.Process.Pid)
	return used, err == nil
}

// watchTraffic returns what puts the busiest client's rates since now into a report.
func (c *campaignRun) watchTraffic() func(*Report) {
	since := time.Now()
	upBefore, downBefore := make([]netsim.Traffic, len(c.sockets)), make([]netsim.Traffic, len(c.sockets))
	for i, socket := range c.sockets {
		upBefore[i], downBefore[i] = socket.Traffic()
	}
	return func(r *Report) {
		var mostUp, mostDown busiest
		for i, socket := range c.sockets {
			up, down := socket.Traffic()
			mostUp.note(up, upBefore[i], time.Since(since))
			mostDown.note(down, downBefore[i], time.Since(since))
		}
		r.UpKbpsMax, r.UpDatagramsPerS = rounded(mostUp.kbps, 1), rounded(mostUp.datagramsPerS, 1)
		r.DownKbpsMax, r.DownDatagramsPerS = rounded(mostDown.kbps, 1), rounded(mostDown.datagramsPerS, 1)
	}
}
