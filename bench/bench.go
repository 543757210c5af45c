// Package bench fights battles of bots against a server, and measures what they see against their own truth.
package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/battlesync/battlesync/bench/internal/trace"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Run fights the battles, all at once, and reports on them together.
func Run(ctx context.Context, o Options) (*Report, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	var recording *trace.Trace
	if o.Trace != "" {
		var err error
		if recording, err = trace.Load(o.Trace); err != nil {
			return nil, err
		}
		if len(recording.Players) > wire.MaxFoci {
			return nil, fmt.Errorf("%s has %d players; a battle holds %d at most", o.Trace, len(recording.Players), wire.MaxFoci)
		}
		if len(recording.Players) > 0 {
			o.Players = max(len(recording.Players), 2)
		}
		o.Agents = len(recording.Agents)
		o.Duration = cmp.Or(o.Duration, max(seconds(recording.DurationS), frameInterval))
	}
	o.Duration = cmp.Or(o.Duration, o.defaultDuration())
	o.openHostUpload()
	if o.Server != "" {
		return fightAll(ctx, &o, recording)
	}
	if o.Relayed {
		return runRelayed(ctx, &o, func() (*Report, error) { return fightOnOwnServer(ctx, &o, recording) })
	}
	return fightOnOwnServer(ctx, &o, recording)
}

func fightOnOwnServer(ctx context.Context, o *Options, recording *trace.Trace) (*Report, error) {
	server, err := startChild(ctx, o)
	if err != nil {
		return nil, err
	}
	o.Server, o.restartServer = server.join, func() (time.Time, error) { return server.restart(ctx) }
	o.meter = cmp.Or(o.meter, &meter{})
	o.meter.attach(server)
	var report *Report
	if o.Relayed {
		o.Server, err = o.joinByRelay(server)
	}
	if err == nil {
		report, err = fightAll(ctx, o, recording)
	}
	cost, stopErr := server.stop()
	if err = errors.Join(err, stopErr); err != nil {
		return nil, err
	}
	report.addCost(cost)
	if fighting, err := o.meter.cost(cost.rssMB); err == nil {
		report.FightingCPUPercent, report.DiskKBPerS = &fighting.CPUPercent, o.meter.diskKBPerS()
	}
	return report, nil
}

func fightAll(ctx context.Context, o *Options, recording *trace.Trace) (*Report, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	total, line := newTally(), newStartLine(o)
	var fights sync.WaitGroup
	var merging sync.Mutex
	for number := range o.Battles {
		fights.Go(func() {
			f := newFight(o, line, number, recording)
			if err := f.run(ctx); err != nil {
				cancel(err)
				return
			}
			merging.Lock()
			defer merging.Unlock()
			total.merge(f.tally)
		})
	}
	fights.Wait()
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	return total.report(o), nil
}
