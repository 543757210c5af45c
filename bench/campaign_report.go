package bench

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/battlesync/battlesync/bench/internal/roam"
)

// CampaignReport is the outcome of the campaign or the idle scenario. Its JSON keys are a public interface;
// docs/benchmark.md defines them. A figure of which the run had no sample is 0 here, and null there.
type CampaignReport struct {
	Report
	roam.Counts
	Scenario string         `json:"scenario"`
	Lobbies  int            `json:"lobbies"`
	Refusals map[string]int `json:"refusals_by_reason"`
	Faults   []string       `json:"faults"`
	ConnectS float64        `json:"connect_s"`
	// These are nil for a server that the run did not start, and the second also outside the idle scenario.
	ConnectCPUS    *float64 `json:"server_connect_cpu_s"`
	IdleCPUPercent *float64 `json:"server_idle_cpu_percent"`

	unmeasuredKeys []string
}

// campaignSamples has no entry for a measure without samples.
type campaignSamples map[roam.Measure]*distribution

func (s campaignSamples) add(measure roam.Measure, value float64) {
	const step = 1e-4
	if s[measure] == nil {
		s[measure] = newDistribution(step)
	}
	s[measure].add(value)
}

func (r *CampaignReport) addSamples(samples campaignSamples) {
	for _, figure := range []struct {
		key      string
		value    *float64
		measure  roam.Measure
		percent  float64
		decimals int
	}{
		{"near_error_p99_m", &r.NearErrorP99M, roam.NearErrorM, 99, 4},
		{"far_error_p99_m", &r.FarErrorP99M, roam.FarErrorM, 99, 4},
		{"near_yaw_error_p99_deg", &r.NearYawErrorP99Deg, roam.NearYawErrorDeg, 99, 2},
		{"display_delay_p99_ms", &r.DisplayDelayP99Ms, roam.DisplayDelayMs, 99, 1},
		{"update_gap_max_ms", &r.UpdateGapMaxMs, roam.UpdateGapMs, 100, 0},
		{"event_latency_p50_ms", &r.EventLatencyP50Ms, roam.EventLatencyMs, 50, 1},
		{"event_latency_p99_ms", &r.EventLatencyP99Ms, roam.EventLatencyMs, 99, 1},
		{"join_s_max", &r.JoinSMax, roam.JoinS, 100, 2},
	} {
		if d := samples[figure.measure]; d != nil {
			*figure.value = rounded(d.percentile(figure.percent), figure.decimals)
		} else {
			r.unmeasuredKeys = append(r.unmeasuredKeys, figure.key)
		}
	}
}

func (r *CampaignReport) addOutcome(o *roam.Outcome) {
	r.Counts, r.Refusals, r.Faults = o.Counts, o.Refusals, append([]string{}, o.Faults...)
	r.Agents, r.PlayersAtEnd, r.Drops, r.Desyncs = o.Agents, r.Players-o.Desyncs, o.LinkBreaks, o.Desyncs
	r.EventsSent, r.HitsSent, r.Deaths, r.EventsLost, r.ActionsShed = o.EventsSent, o.HitsSent, o.Deaths, o.EventsLost, o.ActionsShed
	r.HonestCorrections, r.HonestHitsRefused, r.HonestActionsRefused, r.LateHits = o.Corrections, o.HitsRefused, o.ActionsRefused, o.LateHits
	r.CheatsSentByKind, r.CheatsAcceptedByKind, r.Rejections = map[string]int{}, map[string]int{}, []rejection{}
	for _, x := range o.Rejections {
		r.Rejections = append(r.Rejections, rejection{
			Agent: x.Soldier, TimeS: rounded(x.TimeS, 2), Subject: x.Subject.String(), Reason: string(x.Reason),
			Value: rounded(x.Value, 2), Limit: rounded(x.Limit, 2),
		})
	}
}

// MarshalJSON writes null for what was not measured.
func (r CampaignReport) MarshalJSON() ([]byte, error) {
	type plain CampaignReport
	data, err := json.Marshal(plain(r))
	if err != nil {
		return nil, err
	}
	var values map[string]json.RawMessage
	if err := json.Unmarshal(data, &values); err != nil {
		return nil, err
	}
	for _, key := range r.unmeasuredKeys {
		values[key] = nil
	}
	return json.Marshal(values)
}

// Table returns the report for people.
func (r *CampaignReport) Table() string {
	const linesShown = 20
	var rows [][]string
	row := func(label, format string, args ...any) {
		rows = append(rows, []string{label, fmt.Sprintf(format, args...)})
	}
	row("Scenario", "%s for %.4g s; %d of %d players in step at the end", r.Scenario, r.DurationS, r.PlayersAtEnd, r.Players)
	row("Lobbies", "%d, filled in %.2f s", r.Lobbies, r.ConnectS)
	if r.Drops > 0 {
		row("Broken links", "%d", r.Drops)
	}
	row("Down, busiest client", "%.1f kbit/s in %.1f datagrams a second", r.DownKbpsMax, r.DownDatagramsPerS)
	row("Up, busiest client", "%.1f kbit/s in %.1f datagrams a second", r.UpKbpsMax, r.UpDatagramsPerS)
	if r.Scenario == campaignScenario {
		r.tellOfPlay(row)
	}
	row("Events", "%d sent (%d hits, %d deaths), %d lost, %d actions shed", r.EventsSent, r.HitsSent, r.Deaths, r.EventsLost, r.ActionsShed)
	row("Desyncs", "%d", r.Desyncs)
	for _, cost := range []struct {
		label, format string
		value         *float64
	}{
		{"Server CPU, idle", "%.2f%% of one core", r.IdleCPUPercent},
		{"Server CPU, connecting", "%.2f s", r.ConnectCPUS},
		{"Server CPU, whole run", "%.1f%% of one core", r.ServerCPUPercent},
		{"Server memory", "%.0f MB", r.ServerRSSMB},
		{"Tick, p99", "%.2f ms", r.TickP99Ms},
	} {
		if cost.value != nil {
			row(cost.label, cost.format, *cost.value)
		}
	}
	for _, x := range r.Rejections[:min(len(r.Rejections), linesShown)] {
		row("Rejected", "%s of %s at t=%.2f: %s (%v, limit %v)", x.Subject, x.Agent, x.TimeS, x.Reason, x.Value, x.Limit)
	}
	for _, fault := range r.Faults[:min(len(r.Faults), linesShown)] {
		row("Fault", "%s", fault)
	}
	if max(len(r.Rejections), len(r.Faults)) > linesShown {
		row("", "and more, which --json lists")
	}
	return aligned(rows)
}

func (r *CampaignReport) tellOfPlay(row func(label, format string, args ...any)) {
	row("Encounters", "%d (%d cancelled), with %d joins", r.Encounters, r.EncountersCancelled, r.Joins)
	row("Meetings", "%d, with %d offers (%d pairs crossed), %d trades and %d attacks", r.DialogsOpened, r.Offers, r.CrossedOffers, r.Trades, r.Attacks)
	row("Visits", "%d (%d alone)", r.Visits, r.VisitsAlone)
	row("Races", "%d for loot, %d to pick up", r.LootRaces, r.PickUpRaces)
	row("Battles", "%d, with %d spectators and %d writes of battle data", r.Battles, r.Spectators, r.BattleDataWrites)
	row("Mod messages", "%d in lobbies, %d in scenes, %d map positions", r.ModMessages, r.SceneMessages, r.MapPositionsSent)
	row("Awards", "%d", r.Awards)
	var refusals []string
	for _, reason := range slices.Sorted(maps.Keys(r.Refusals)) {
		refusals = append(refusals, fmt.Sprint(r.Refusals[reason], " ", reason))
	}
	if len(refusals) > 0 {
		row("Refusals", "%s", strings.Join(refusals, ", "))
	}
	measured := func(key, label, format string, args ...any) {
		if !slices.Contains(r.unmeasuredKeys, key) {
			row(label, format, args...)
		}
	}
	measured("join_s_max", "Joining a scene", "%.2f s at most", r.JoinSMax)
	measured("near_error_p99_m", "Near error, p99", "%.3f m and %.1f°", r.NearErrorP99M, r.NearYawErrorP99Deg)
	measured("far_error_p99_m", "Far error, p99", "%.3f m", r.FarErrorP99M)
	measured("display_delay_p99_ms", "Display delay, p99", "%.0f ms", r.DisplayDelayP99Ms)
	measured("update_gap_max_ms", "Longest update gap", "%.0f ms", r.UpdateGapMaxMs)
	measured("event_latency_p50_ms", "Event latency", "%.0f ms p50, %.0f ms p99", r.EventLatencyP50Ms, r.EventLatencyP99Ms)
	row("Honest play refused", "%d moves, %d hits, %d actions (and %d late hits)", r.HonestCorrections, r.HonestHitsRefused, r.HonestActionsRefused, r.LateHits)
}

// WriteHTML fails: only a battle has a page.
func (*CampaignReport) WriteHTML(io.Writer) error { return errors.ErrUnsupported }
