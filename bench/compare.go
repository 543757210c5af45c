package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/battlesync/battlesync/bench/internal/peer"
)

// The names of our own two rows.
const (
	budgeted   = "battlesync"
	unbudgeted = "battlesync-full"
)

// CompareOptions describe a comparison. Of Options it takes the battle, its size, duration and seed,
// ServeCommand, Progress, and the link, which applies to the budgeted server alone.
type CompareOptions struct {
	Options
	// PeerCommand runs ServePeer; the peer's name is appended to it.
	PeerCommand []string
	ColyseusDir string
	BudgetKbps  int
	Runs        int
	// Only names the servers to run. With none, all are.
	Only []string
}

// contender is one row of a comparison.
type contender struct {
	name, about string
	measure     func(context.Context, Options) (measurement, error)
	// unavailable says why it cannot run here.
	unavailable error
}

// Compare puts the same movement through each server in turn, and goes round several times.
func Compare(ctx context.Context, o CompareOptions) (*Comparison, error) {
	o.Options = Options{
		ServeCommand: o.ServeCommand, Progress: o.Progress, Battles: 1, Players: o.Players, Agents: o.Agents,
		Scenario: o.Scenario, Duration: cmp.Or(o.Duration, o.defaultDuration()), Seed: o.Seed, RTT: o.RTT, Jitter: o.Jitter, Loss: o.Loss,
	}
	chosen, err := o.choose()
	if err = cmp.Or(o.check(), err); err != nil {
		return nil, err
	}
	c := &Comparison{Runs: o.Runs, DurationS: o.Duration.Seconds(), Players: o.Players, Agents: o.Agents, Seed: o.Seed, Skipped: map[string]string{}}
	var running []contender
	for _, server := range chosen {
		if server.unavailable != nil {
			c.Skipped[server.name] = server.unavailable.Error()
			o.progress("skipping %s: %v", server.name, server.unavailable)
			continue
		}
		running, c.Servers = append(running, server), append(c.Servers, standing{Name: server.name, About: server.about})
	}
	if len(running) == 0 {
		return nil, fmt.Errorf("%s cannot run: %w", chosen[0].name, chosen[0].unavailable)
	}
	for run := range o.Runs {
		for i, server := range running {
			label := fmt.Sprintf("run %d of %d, %s", run+1, o.Runs, server.name)
			m, err := server.measure(ctx, o.labelled(label))
			if err != nil {
				return nil, fmt.Errorf("%s: %w", label, err)
			}
			c.Servers[i].Runs = append(c.Servers[i].Runs, m)
		}
	}
	c.summarise()
	return c, nil
}

func (o *CompareOptions) check() error {
	const maxRuns = 1000
	switch {
	case len(o.ServeCommand) == 0 || len(o.PeerCommand) == 0:
		return errors.New("there is no command to start the servers")
	case o.Runs < 1 || o.Runs > maxRuns:
		return fmt.Errorf("--runs is %d; it must be from 1 to %d", o.Runs, maxRuns)
	case o.Duration < time.Second:
		return fmt.Errorf("--duration is %v; it must be at least 1s", o.Duration)
	case o.BudgetKbps <= 0:
		return fmt.Errorf("--budget-kbps is %d; it must be above 0, as %s is the row with none", o.BudgetKbps, unbudgeted)
	}
	return o.Options.check()
}

func (o *CompareOptions) choose() ([]contender, error) {
	all := o.contenders()
	var names []string
	for _, server := range all {
		names = append(names, server.name)
	}
	for _, name := range o.Only {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("--only has %q; the servers are %s", name, strings.Join(names, ", "))
		}
	}
	return slices.DeleteFunc(all, func(server contender) bool { return len(o.Only) > 0 && !slices.Contains(o.Only, server.name) }), nil
}

func (o *CompareOptions) contenders() []contender {
	const extras, bare = "It also carries events, validates and encrypts.", "Movement alone, at full rate, on clean loopback."
	goPeer := func(name string) peerServer {
		return peerServer{append(slices.Clip(o.PeerCommand), name), func(_ context.Context, address string, load *peer.Load) (peer.Clients, error) {
			return peer.DialUDP(name, address, load)
		}}
	}
	colyseusCommand, colyseusErr := peer.ColyseusCommand(o.ColyseusDir)
	colyseus := peerServer{colyseusCommand, func(ctx context.Context, address string, load *peer.Load) (peer.Clients, error) {
		return peer.DialColyseus(ctx, o.ColyseusDir, address, load)
	}}
	return []contender{
		{
			name: budgeted, about: fmt.Sprintf("A budget of %d kbit/s, over %s. %s", o.BudgetKbps, o.describeLink(), extras),
			measure: func(ctx context.Context, run Options) (measurement, error) {
				return measureOurs(ctx, run.withBudget(o.BudgetKbps))
			},
		},
		{
			name: unbudgeted, about: "No budget: every sample at full rate, on clean loopback. " + extras,
			measure: func(ctx context.Context, run Options) (measurement, error) {
				run.RTT, run.Jitter, run.Loss = 0, 0, 0
				return measureOurs(ctx, run.withBudget(0))
			},
		},
		{name: peer.Relay, about: "kcp-go and msgpack: decodes, remaps and encodes for each viewer. " + bare, measure: goPeer(peer.Relay).measure},
		{name: peer.Forwarder, about: "Copies the relay's datagrams to the other players, unread. " + bare, measure: goPeer(peer.Forwarder).measure},
		{name: peer.Colyseus, about: "Schema patches over WebSockets, from binary input. " + bare, measure: colyseus.measure, unavailable: colyseusErr},
	}
}

func measureOurs(ctx context.Context, o Options) (measurement, error) {
	o.meter = &meter{news: make([]newsCount, o.Players)}
	r, err := Run(ctx, o)
	if err != nil {
		return measurement{}, err
	}
	m, err := o.meter.cost(r.ServerRSSMB)
	m.DownKbps, m.DownDatagramsPerS, m.UpKbps, m.UpDatagramsPerS = r.DownKbpsMax, r.DownDatagramsPerS, r.UpKbpsMax, r.UpDatagramsPerS
	m.DeliveredPercent, m.Battle = rounded(100*o.meter.newsShare(), 1), r
	return m, err
}
