package bench

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/battlesync/battlesync/bench/internal/page"
)

const passed = "No event was lost, no cheat accepted and no client out of step."

// WriteHTML writes the report as a self-contained page with charts. The report must come from Run.
func (r *Report) WriteHTML(w io.Writer) error {
	t := r.tally
	p := page.Page{Title: "Battle report", Lead: r.setting, Failure: r.Err(), Success: passed, Headlines: r.headlines(), Sections: []page.Section{
		{
			Title: "Accuracy",
			Notes: []string{fmt.Sprintf("From where a viewer shows an agent to where it truly was. Near is within %d m of its focus. "+
				"Charts end at p%v.", nearM, lastPercentileDrawn)},
			Charts: slices.Concat(t.nearErrorM.chart("Near error", "metres"), t.farErrorM.chart("Far error", "metres"),
				t.nearYawErrorDeg.chart("Near yaw error", "degrees")),
		},
		{
			Title:  "Delay and traffic",
			Notes:  []string{"Latency is from sender to viewer. Traffic is that of whichever client was busiest in each second, headers included."},
			Charts: slices.Concat(t.eventLatencyMs.chart("Event latency", "milliseconds"), t.rates.charts()),
		},
		r.refusalSection(),
		{Title: "All figures", Tables: []page.Table{{Rows: r.summary(), Prose: true}}},
	}}
	if refusals := r.honestRefusals(); refusals > 0 {
		p.Warnings = []string{fmt.Sprintf("Refusals of honest play: %d. They are listed below.", refusals)}
	}
	return p.Write(w)
}

func (r *Report) honestRefusals() int {
	return r.HonestCorrections + r.HonestHitsRefused + r.HonestActionsRefused + r.AgentsRefused
}

func (r *Report) headlines() (headlines []page.Headline) {
	add := func(label, format string, value any, unit string) {
		headlines = append(headlines, page.Headline{Label: label, Value: fmt.Sprintf(format, value), Unit: unit})
	}
	add("Down, busiest client", "%.0f", r.DownKbpsMax, "kbit/s")
	add("Near error, p99", "%.3f", r.NearErrorP99M, "m")
	add("Far error, p99", "%.3f", r.FarErrorP99M, "m")
	if r.EventsSent > 0 {
		add("Event latency, p50", "%.0f", r.EventLatencyP50Ms, "ms")
	} else {
		add("Display delay, p99", "%.0f", r.DisplayDelayP99Ms, "ms")
	}
	if r.ServerCPUPercent != nil && r.ServerRSSMB != nil {
		add("Server CPU", "%.1f", *r.ServerCPUPercent, "% of a core")
		add("Server memory", "%.0f", *r.ServerRSSMB, "MB")
	}
	add("Honest play refused", "%d", r.honestRefusals(), "")
	add("Cheats accepted", "%d", r.CheatsAccepted, fmt.Sprint("of ", r.CheatsSent))
	return headlines
}

func (r *Report) refusalSection() page.Section {
	const rejectionsShown = 100
	section := page.Section{Title: "Rejections and cheats"}
	if len(r.Rejections) == 0 {
		section.Notes = append(section.Notes, "No honest play was refused.")
	} else {
		byReason, rows := map[string]int{}, [][]string{{"Agent", "Time, s", "Subject", "Reason", "Value", "Limit"}}
		for i, x := range r.Rejections {
			byReason[x.Reason]++
			if i < rejectionsShown {
				rows = append(rows, []string{x.Agent, fmt.Sprintf("%.2f", x.TimeS), x.Subject, x.Reason, fmt.Sprint(x.Value), fmt.Sprint(x.Limit)})
			}
		}
		section.Charts, section.Tables = []*page.Chart{countChart("Honest play refused", byReason)}, []page.Table{{Rows: rows}}
		if len(r.Rejections) > rejectionsShown {
			section.Notes = append(section.Notes, fmt.Sprintf("The table has the first %d rejections; --json lists %d.", rejectionsShown, len(r.Rejections)))
		}
	}
	if r.CheatsSent == 0 {
		section.Notes = append(section.Notes, "Nobody tried to cheat.")
		return section
	}
	accepted := map[string]int{}
	for trick := range r.CheatsSentByKind {
		accepted[trick] = r.CheatsAcceptedByKind[trick]
	}
	section.Charts = append(section.Charts, countChart("Cheats tried", r.CheatsSentByKind), countChart("Cheats accepted", accepted))
	return section
}

func countChart(title string, counts map[string]int) *page.Chart {
	var bars []page.Bar
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		bars = append(bars, page.Bar{Name: name, Text: strconv.Itoa(counts[name]), Value: float64(counts[name]), Highlighted: counts[name] > 0})
	}
	return page.Bars(title, bars)
}

// lastPercentileDrawn keeps a long tail from squeezing a histogram into one bin.
const lastPercentileDrawn = 99.5

// chart returns a histogram, or nothing if there are no samples.
func (d *distribution) chart(title, unit string) []*page.Chart {
	if d.steps.TotalCount() == 0 {
		return nil
	}
	stepsPerBin, percents := d.bins()
	return []*page.Chart{page.Histogram(title, unit, float64(stepsPerBin)*d.step, percents, d.percentile(50), d.percentile(99))}
}

// bins shares out each of the histogram's own uneven buckets among the even bins that it overlaps.
func (d *distribution) bins() (stepsPerBin int64, percents []float64) {
	const mostBins = 40
	lastStep := d.steps.ValueAtQuantile(lastPercentileDrawn)
	stepsPerBin = lastStep/mostBins + 1
	percents = make([]float64, lastStep/stepsPerBin+1)
	for _, bucket := range d.steps.Distribution() {
		percentPerStep := 100 * float64(bucket.Count) / float64(d.steps.TotalCount()) / float64(bucket.To-bucket.From+1)
		for bin := bucket.From / stepsPerBin; bin <= bucket.To/stepsPerBin && bin < int64(len(percents)); bin++ {
			percents[bin] += percentPerStep * float64(min(bucket.To+1, (bin+1)*stepsPerBin)-max(bucket.From, bin*stepsPerBin))
		}
	}
	return stepsPerBin, percents
}

func (t timeline) charts() []*page.Chart {
	if len(t) == 0 {
		return nil
	}
	plot := func(title string, of func(busiest) float64) *page.Chart {
		down, up := page.Series{Name: "Down"}, page.Series{Name: "Up"}
		for i, second := range t {
			down.Points = append(down.Points, page.Point{X: float64(i + 1), Y: of(second.down)})
			up.Points = append(up.Points, page.Point{X: float64(i + 1), Y: of(second.up)})
		}
		return page.Plot{Title: title, XLabel: "seconds of fighting", Series: []page.Series{down, up}}.Chart()
	}
	return []*page.Chart{
		plot("Rate, kbit/s", func(b busiest) float64 { return b.kbps }),
		plot("Datagrams a second", func(b busiest) float64 { return b.datagramsPerS }),
	}
}
