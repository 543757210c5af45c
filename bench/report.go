package bench

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
)

// Report is the outcome of a run. Its JSON keys are a public interface; docs/benchmark.md defines them.
type Report struct {
	DurationS    float64 `json:"duration_s"`
	Agents       int     `json:"agents"`
	Players      int     `json:"players"`
	PlayersAtEnd int     `json:"players_at_end"`
	PlayersLeft  int     `json:"players_left"`
	Drops        int     `json:"drops"`
	// BackAfterS has, for each restart, the time from the new process's start until the last player had caught up.
	BackAfterS []float64 `json:"back_after_s"`
	Handovers  int       `json:"handovers"`

	DownKbpsMax       float64 `json:"down_kbps_max"`
	UpKbpsMax         float64 `json:"up_kbps_max"`
	DownDatagramsPerS float64 `json:"down_datagrams_per_s"`
	UpDatagramsPerS   float64 `json:"up_datagrams_per_s"`
	// DownBytesPerUpdate is nil if nothing moved.
	DownBytesPerUpdate *float64 `json:"down_bytes_per_update"`

	NearErrorP99M      float64 `json:"near_error_p99_m"`
	NearErrorP999M     float64 `json:"near_error_p999_m"`
	NearErrorMaxM      float64 `json:"near_error_max_m"`
	FarErrorP99M       float64 `json:"far_error_p99_m"`
	NearYawErrorP99Deg float64 `json:"near_yaw_error_p99_deg"`
	DisplayDelayP99Ms  float64 `json:"display_delay_p99_ms"`
	UpdateGapMaxMs     float64 `json:"update_gap_max_ms"`
	// These are nil for a battle with no decks, or no objects.
	DeckErrorP99M   *float64 `json:"deck_error_p99_m"`
	ObjectErrorP99M *float64 `json:"object_error_p99_m"`

	EventsSent        int      `json:"events_sent"`
	HitsSent          int      `json:"hits_sent"`
	Deaths            int      `json:"deaths"`
	EventsLost        int      `json:"events_lost"`
	Losses            []string `json:"losses"`
	ActionsShed       int      `json:"actions_shed"`
	EventLatencyP50Ms float64  `json:"event_latency_p50_ms"`
	EventLatencyP99Ms float64  `json:"event_latency_p99_ms"`

	HitsMerged          int     `json:"hits_merged"`
	ActionsLatePercent  float64 `json:"actions_late_percent"`
	VerdictLatencyP50Ms float64 `json:"verdict_latency_p50_ms"`
	VerdictLatencyP99Ms float64 `json:"verdict_latency_p99_ms"`
	StancesSent         int     `json:"stances_sent"`
	StancesStalePercent float64 `json:"stances_stale_percent"`

	Deeds map[string]int `json:"deeds"`

	HonestCorrections    int         `json:"honest_corrections"`
	HonestHitsRefused    int         `json:"honest_hits_refused"`
	HonestActionsRefused int         `json:"honest_actions_refused"`
	AgentsRefused        int         `json:"agents_refused"`
	LateHits             int         `json:"late_hits"`
	Rejections           []rejection `json:"rejections"`

	CheatsSent           int            `json:"cheats_sent"`
	CheatsAccepted       int            `json:"cheats_accepted"`
	CheatsSentByKind     map[string]int `json:"cheats_sent_by_kind"`
	CheatsAcceptedByKind map[string]int `json:"cheats_accepted_by_kind"`
	Desyncs              int            `json:"desyncs"`
	JoinSMax             float64        `json:"join_s_max"`
	// BotFramesPerS is below the game's rate if this machine cannot keep up with the bots, and 0 where they have no frames.
	BotFramesPerS float64 `json:"bot_frames_per_s,omitempty"`

	// These are nil for a server that the run did not start.
	ServerCPUPercent   *float64 `json:"server_cpu_percent"`
	FightingCPUPercent *float64 `json:"server_fighting_cpu_percent"`
	DiskKBPerS         *float64 `json:"server_disk_kb_per_s"`
	ServerRSSMB        *float64 `json:"server_rss_mb"`
	RelayCPUPercent    *float64 `json:"relay_fighting_cpu_percent"`
	RelayRSSMB         *float64 `json:"relay_rss_mb"`
	TickP99Ms          *float64 `json:"tick_p99_ms"`
	JoiningTickP99Ms   *float64 `json:"joining_tick_p99_ms"`

	// These are for the page.
	tally   *tally
	setting string
	// starved means that the bots fell short of their frame rate.
	starved bool
}

// rejection is the server's refusal of honest play. For a trace, the agent and the time are the file's.
type rejection struct {
	Agent   string  `json:"agent"`
	TimeS   float64 `json:"t"`
	Subject string  `json:"subject"`
	Reason  string  `json:"reason"`
	Value   float64 `json:"value"`
	Limit   float64 `json:"limit"`
}

func (t *tally) report(o *Options) *Report {
	r := &Report{
		DurationS: o.Duration.Seconds(), Agents: o.Battles * o.Agents, Players: o.Battles * o.Players, PlayersAtEnd: t.playersAtEnd,
		PlayersLeft: t.playersLeft, Drops: t.drops, BackAfterS: append([]float64{}, t.backAfterS...), Handovers: t.handovers,
		DownKbpsMax: rounded(t.down.kbps, 1), UpKbpsMax: rounded(t.up.kbps, 1),
		DownDatagramsPerS: rounded(t.down.datagramsPerS, 1), UpDatagramsPerS: rounded(t.up.datagramsPerS, 1),
		NearErrorP99M: t.nearErrorM.percentile(99), FarErrorP99M: t.farErrorM.percentile(99), NearYawErrorP99Deg: t.nearYawErrorDeg.percentile(99),
		DisplayDelayP99Ms: t.displayDelayMs.percentile(99), UpdateGapMaxMs: rounded(t.updateGapS*1000, 0),
		EventsSent: t.eventsSent, HitsSent: t.hitsSent, Deaths: t.deaths, EventsLost: t.eventsLost, ActionsShed: t.actionsShed,
		EventLatencyP50Ms: t.eventLatencyMs.percentile(50), EventLatencyP99Ms: t.eventLatencyMs.percentile(99),
		NearErrorP999M: t.nearErrorM.percentile(99.9), NearErrorMaxM: t.nearErrorM.percentile(100),
		Losses: append([]string{}, t.losses...), HitsMerged: t.hitsMerged, ActionsLatePercent: percentOf(t.actionsLate, t.actionsSeen),
		VerdictLatencyP50Ms: t.verdictLatencyMs.percentile(50), VerdictLatencyP99Ms: t.verdictLatencyMs.percentile(99),
		StancesSent: t.stancesSent, StancesStalePercent: percentOf(t.stancesStale, t.stancesSeen),
		HonestCorrections: t.honestCorrections, HonestHitsRefused: t.honestHitsRefused, HonestActionsRefused: t.honestActionsRefused,
		AgentsRefused: t.agentsRefused, LateHits: t.lateHits, Rejections: append([]rejection{}, t.rejections...),
		CheatsSentByKind: t.cheatsSent, CheatsAcceptedByKind: t.cheatsAccepted, Desyncs: t.desyncs, JoinSMax: rounded(t.joinS, 2),
		DeckErrorP99M: t.deckErrorM.percentileIfAny(99), ObjectErrorP99M: t.objectErrorM.percentileIfAny(99), Deeds: t.deeds,
		tally: t, setting: o.describe(),
	}
	if t.framesDue > 0 {
		r.BotFramesPerS, r.starved = rounded(t.frames/t.framesDue/o.frameInterval().Seconds(), 1), t.frames < 0.95*t.framesDue
	}
	if t.updates > 0 {
		r.DownBytesPerUpdate = new(rounded(float64(t.downBytes)/float64(t.updates), 2))
	}
	slices.SortStableFunc(r.Rejections, func(a, b rejection) int { return cmp.Compare(a.TimeS, b.TimeS) })
	for trick, sent := range t.cheatsSent {
		r.CheatsSent += sent
		r.CheatsAccepted += t.cheatsAccepted[trick]
	}
	return r
}

func (r *Report) addCost(cost serverCost) {
	r.ServerCPUPercent = new(rounded(100*cost.cpu.Seconds()/r.DurationS, 2))
	r.ServerRSSMB, r.TickP99Ms, r.JoiningTickP99Ms = cost.rssMB, cost.tickP99Ms, cost.joiningTickP99Ms
}

// Err says what makes the run a failure: a lost event, an accepted cheat or a client out of step.
func (r *Report) Err() error {
	if r.EventsLost+r.CheatsAccepted+r.Desyncs == 0 {
		return nil
	}
	return fmt.Errorf("%d events lost, %d cheats accepted, %d clients out of step", r.EventsLost, r.CheatsAccepted, r.Desyncs)
}

// Table returns the report for people.
func (r *Report) Table() string {
	const rejectionsShown = 20
	rows := r.summary()
	for _, x := range r.Rejections[:min(len(r.Rejections), rejectionsShown)] {
		rows = append(rows, []string{"Rejected", fmt.Sprintf("%s of agent %q at t=%.2f: %s (%v, limit %v)", x.Subject, x.Agent, x.TimeS, x.Reason, x.Value, x.Limit)})
	}
	if more := len(r.Rejections) - rejectionsShown; more > 0 {
		rows = append(rows, []string{"", fmt.Sprintf("and %d more, which --json lists", more)})
	}
	for _, loss := range r.Losses[:min(len(r.Losses), rejectionsShown)] {
		rows = append(rows, []string{"Lost", loss})
	}
	return aligned(rows)
}

// summary returns rows of a label and a text.
func (r *Report) summary() (rows [][]string) {
	const deedsPerRow = 5
	row := func(label, format string, args ...any) {
		rows = append(rows, []string{label, fmt.Sprintf(format, args...)})
	}
	row("Battle", "%d agents for %.4g s; %d of %d players in step at the end", r.Agents, r.DurationS, r.PlayersAtEnd, r.Players-r.PlayersLeft)
	if len(r.BackAfterS) > 0 {
		row("Restarts", "%d; all players were back within %.2f s of the new process's start", len(r.BackAfterS), slices.Max(r.BackAfterS))
	}
	if r.Drops+r.PlayersLeft > 0 {
		row("Churn", "%d drops, %d players left, %d changes of an agent's owner", r.Drops, r.PlayersLeft, r.Handovers)
	}
	if r.starved {
		row("Warning", "the bots ran at %.0f frames a second: this machine is too small for them, and errors and delays suffer", r.BotFramesPerS)
	}
	row("Joining", "%.2f s at most", r.JoinSMax)
	row("Down, busiest client", "%.0f kbit/s in %.0f datagrams a second", r.DownKbpsMax, r.DownDatagramsPerS)
	if r.DownBytesPerUpdate != nil {
		row("Down, all told", "%.2f bytes for each update of an agent", *r.DownBytesPerUpdate)
	}
	row("Up, busiest client", "%.0f kbit/s in %.0f datagrams a second", r.UpKbpsMax, r.UpDatagramsPerS)
	row("Error, p99", "%.3f m and %.1f° near, %.3f m far", r.NearErrorP99M, r.NearYawErrorP99Deg, r.FarErrorP99M)
	row("Near error, the tail", "%.3f m p99.9, %.2f m at most", r.NearErrorP999M, r.NearErrorMaxM)
	if r.DeckErrorP99M != nil {
		row("Error on a deck, p99", "%.3f m", *r.DeckErrorP99M)
	}
	if r.ObjectErrorP99M != nil {
		row("Error of objects, p99", "%.3f m", *r.ObjectErrorP99M)
	}
	row("Display delay, p99", "%.0f ms", r.DisplayDelayP99Ms)
	row("Longest update gap", "%.0f ms", r.UpdateGapMaxMs)
	row("Events", "%d sent (%d hits, %d deaths), %d lost, %d actions shed, %d hits merged", r.EventsSent, r.HitsSent, r.Deaths, r.EventsLost, r.ActionsShed, r.HitsMerged)
	if r.EventsSent > 0 {
		row("Event latency", "%.0f ms p50, %.0f ms p99; %.1f%% of actions came after their moment", r.EventLatencyP50Ms, r.EventLatencyP99Ms, r.ActionsLatePercent)
	}
	if r.HitsSent > 0 {
		row("Verdict latency", "%.0f ms p50, %.0f ms p99", r.VerdictLatencyP50Ms, r.VerdictLatencyP99Ms)
	}
	if r.StancesSent > 0 {
		row("Animations", "%d changes; %.1f%% of near ones were stale", r.StancesSent, r.StancesStalePercent)
	}
	label := "Deeds"
	for deeds := range slices.Chunk(slices.Sorted(maps.Keys(r.Deeds)), deedsPerRow) {
		for i, deed := range deeds {
			deeds[i] = fmt.Sprint(r.Deeds[deed], " ", deed)
		}
		row(label, "%s", strings.Join(deeds, ", "))
		label = ""
	}
	row("Honest play refused", "%d moves, %d hits, %d actions, %d agents (and %d late hits)",
		r.HonestCorrections, r.HonestHitsRefused, r.HonestActionsRefused, r.AgentsRefused, r.LateHits)
	row("Cheats", "%d sent, %d accepted", r.CheatsSent, r.CheatsAccepted)
	for _, trick := range slices.Sorted(maps.Keys(r.CheatsAcceptedByKind)) {
		if accepted := r.CheatsAcceptedByKind[trick]; accepted > 0 {
			row("", "%s: %d of %d", trick, accepted, r.CheatsSentByKind[trick])
		}
	}
	row("Desyncs", "%d", r.Desyncs)
	for _, cost := range []struct {
		label, format string
		value         *float64
	}{
		{"Server CPU", "%.1f%% of one core", r.ServerCPUPercent},
		{"Server CPU while fighting", "%.1f%% of one core", r.FightingCPUPercent},
		{"Server's disk while fighting", "%.0f KB/s", r.DiskKBPerS},
		{"Server memory", "%.0f MB", r.ServerRSSMB}, {"Tick, p99", "%.2f ms", r.TickP99Ms},
		{"Relay CPU while fighting", "%.1f%% of one core", r.RelayCPUPercent}, {"Relay memory", "%.0f MB", r.RelayRSSMB},
		{"Tick while joining, p99", "%.2f ms", r.JoiningTickP99Ms},
	} {
		if cost.value != nil {
			row(cost.label, cost.format, *cost.value)
		}
	}
	return rows
}

func aligned(rows [][]string) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(table, strings.Join(row, "\t")) // into memory
	}
	_ = table.Flush() // into memory
	return text.String()
}
