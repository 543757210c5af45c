package bench

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/server"
)

type campaignRunner func(context.Context, Options) (*CampaignReport, error)

func simulateCampaign(t *testing.T, run campaignRunner, config server.Config, o Options) (report *CampaignReport) {
	t.Helper()
	onVirtualTime(t, config, o, func(t *testing.T, o Options) {
		var err error
		report, err = run(t.Context(), o)
		testkit.Must(t, err)
	})
	t.Log("\n" + report.Table())
	return report
}

func jsonValuesOf(t *testing.T, report any) (values map[string]any) {
	t.Helper()
	data, err := json.Marshal(report)
	testkit.Must(t, err)
	testkit.Must(t, json.Unmarshal(data, &values))
	return values
}

func TestCampaignDoesEverythingOverTheInternetLink(t *testing.T) {
	o := reference()
	// Far sightings are few and come in runs, so it takes this many for a steady 99th percentile.
	o.Battles, o.Duration = 4, 80*time.Second
	r := simulateCampaign(t, RunCampaign, server.Config{}, o)
	expectNoFault(t, &r.Report)
	for field, count := range reflect.ValueOf(r.Counts).Fields() {
		if count.IsZero() {
			t.Errorf("there were no %s", field.Name)
		}
	}
	for _, reason := range []string{"busy", "cancelled", "lord_engaged", "taken", "terms_changed"} {
		if r.Refusals[reason] == 0 {
			t.Errorf("no race was lost as %s", reason)
		}
	}
	// Virtual time fixes these. The lower bounds catch a measure that has stopped measuring.
	expectWithin(t, "the near error", r.NearErrorP99M, 0.005, 0.25)
	expectWithin(t, "the far error", r.FarErrorP99M, 0.005, 0.5)
	expectWithin(t, "the event latency", r.EventLatencyP50Ms, 100, 250)
	expectWithin(t, "the rate down", r.DownKbpsMax, 10, 200)
	expectWithin(t, "deaths", float64(r.Deaths), 1, float64(r.HitsSent))
}

func TestCampaignPassesOnADreadfulLink(t *testing.T) {
	o := reference()
	o.Battles, o.RTT, o.Jitter, o.Loss = 2, 300*time.Millisecond, 80*time.Millisecond, 0.15
	if testing.Short() {
		o.Battles, o.Duration = 1, 5*time.Second
	}
	expectNoFault(t, &simulateCampaign(t, RunCampaign, server.Config{}, o).Report)
}

func TestCampaignInAFullLobby(t *testing.T) {
	skipIfShort(t)
	o := reference()
	o.Players, o.Duration = 64, time.Second
	expectNoFault(t, &simulateCampaign(t, RunCampaign, server.Config{}, o).Report)
}

// Two bots on a perfect link take turns the fastest.
func TestCampaignKeepsWithinTheServersAllowances(t *testing.T) {
	skipIfShort(t)
	r := simulateCampaign(t, RunCampaign, server.Config{}, Options{Battles: 1, Players: 2, Duration: 3 * time.Minute})
	expectNoFault(t, &r.Report)
	expectWithin(t, "refusals as too often", float64(r.Refusals["too_often"]), 0, 0)
}

func TestCampaignShowsTightRulesAsFalseRejections(t *testing.T) {
	rules := battle.DefaultRules()
	rules.Mode, rules.ReachM, rules.FootSpeedMPerS, rules.ShiftM = battle.Observe, 0.1, 0.1, 0.1
	o := reference()
	o.Duration = 4 * time.Second
	r := simulateCampaign(t, RunCampaign, server.Config{Rules: &rules}, o)
	if r.HonestCorrections == 0 || r.HonestHitsRefused == 0 || len(r.Rejections) == 0 {
		t.Errorf("%d corrections, %d hits refused and %d rejections; want some of each", r.HonestCorrections, r.HonestHitsRefused, len(r.Rejections))
	}
}

func TestIdleReportsOnlyWhatItMeasures(t *testing.T) {
	o := reference()
	o.Players, o.Duration = 70, 10*time.Second
	r := simulateCampaign(t, RunIdle, server.Config{}, o)
	expectNoFault(t, &r.Report)
	values := jsonValuesOf(t, r)
	for key := range jsonValuesOf(t, &Report{}) {
		if _, present := values[key]; !present {
			t.Errorf("the usual key %s is missing", key)
		}
	}
	for key, want := range map[string]any{
		"players_at_end": 70.0, "lobbies": 2.0, "trades": 0.0, "map_positions_sent": 0.0,
		"near_error_p99_m": nil, "event_latency_p99_ms": nil, "server_idle_cpu_percent": nil,
	} {
		if got, present := values[key]; !present || got != want {
			t.Errorf("%s is %v, want %v", key, got, want)
		}
	}
}

func TestCampaignStopsWhenCancelled(t *testing.T) {
	onVirtualTime(t, server.Config{}, reference(), func(t *testing.T, o Options) {
		ctx, cancel := context.WithCancel(t.Context())
		defer time.AfterFunc(4*time.Second, cancel).Stop()
		if _, err := RunCampaign(ctx, o); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

func TestCampaignRefusesOptionsThatMakeNoSense(t *testing.T) {
	for flag, spoil := range map[string]func(*Options){
		"--trace":        func(o *Options) { o.Trace = "walk.csv" },
		"--cheaters":     func(o *Options) { o.Cheaters = 1 },
		"--churn":        func(o *Options) { o.Churn = true },
		"--largest-army": func(o *Options) { o.LargestArmy = 5 },
		"--players":      func(o *Options) { o.Players = 0 },
		"--battles":      func(o *Options) { o.Battles = 5000 },
		"--loss":         func(o *Options) { o.Loss = 1 },
		"--duration":     func(o *Options) { o.Duration = -time.Second },
	} {
		for _, run := range []campaignRunner{RunCampaign, RunIdle} {
			o := reference()
			spoil(&o)
			if _, err := run(t.Context(), o); err == nil || !strings.HasPrefix(err.Error(), flag) {
				t.Errorf("a bad %s gave %v", flag, err)
			}
		}
	}
}
