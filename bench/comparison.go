package bench

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// leastDeliveredPercent is where a server that should send everything is marked as having fallen short.
const leastDeliveredPercent = 90

// Comparison is the outcome of Compare. docs/performance.md defines its JSON keys.
type Comparison struct {
	Runs      int        `json:"runs"`
	DurationS float64    `json:"duration_s"`
	Players   int        `json:"players"`
	Agents    int        `json:"agents"`
	Seed      uint64     `json:"seed"`
	Servers   []standing `json:"servers"`
	// Skipped gives, by name, why a server did not run.
	Skipped map[string]string `json:"skipped"`
}

// standing is one server's part of a Comparison.
type standing struct {
	Name  string `json:"name"`
	About string `json:"about"`
	// Figures has the keys of a Measurement.
	Figures map[string]spread `json:"figures"`
	// Ratios has, for each of our own servers, this one's medians divided by that one's.
	Ratios map[string]map[string]float64 `json:"ratios"`
	Runs   []measurement                 `json:"runs"`
}

// spread sums up one figure over all runs.
type spread struct {
	Median float64 `json:"median"`
	Min    float64 `json:"min"`
	Max    float64 `json:"max"`
}

// measurement is one run of one server. Traffic is the busiest client's, and the share delivered the worst client's.
type measurement struct {
	CPUPercent        float64 `json:"cpu_percent"`
	RSSMB             float64 `json:"rss_mb"`
	IdleRSSMB         float64 `json:"idle_rss_mb"`
	DownKbps          float64 `json:"down_kbps"`
	UpKbps            float64 `json:"up_kbps"`
	DownDatagramsPerS float64 `json:"down_datagrams_per_s"`
	UpDatagramsPerS   float64 `json:"up_datagrams_per_s"`
	DeliveredPercent  float64 `json:"delivered_percent"`
	// A peer has UpdatesChecked, and our own server the whole report of its Battle.
	UpdatesChecked int64   `json:"updates_checked,omitempty"`
	Battle         *Report `json:"battle,omitempty"`
}

// figure is one column of a comparison.
type figure struct {
	key, label, unit string
	decimals         int
	of               func(*measurement) float64
}

var (
	// costs are the figures that get ratios.
	costs = []figure{
		{"cpu_percent", "CPU", "% of a core", 1, func(m *measurement) float64 { return m.CPUPercent }},
		{"rss_mb", "Memory", "MB", 0, func(m *measurement) float64 { return m.RSSMB }},
		{"down_kbps", "Down", "kbit/s", 0, func(m *measurement) float64 { return m.DownKbps }},
		{"up_kbps", "Up", "kbit/s", 0, func(m *measurement) float64 { return m.UpKbps }},
		{"down_datagrams_per_s", "Datagrams down", "a second", 0, func(m *measurement) float64 { return m.DownDatagramsPerS }},
		{"up_datagrams_per_s", "Datagrams up", "a second", 0, func(m *measurement) float64 { return m.UpDatagramsPerS }},
	}
	idleMemory = figure{"idle_rss_mb", "Memory with no players", "MB", 0, func(m *measurement) float64 { return m.IdleRSSMB }}
	delivered  = figure{"delivered_percent", "Updates delivered", "%", 1, func(m *measurement) float64 { return m.DeliveredPercent }}
	figures    = append(slices.Clip(costs), idleMemory, delivered)
)

func (f figure) title() string { return f.label + ", " + f.unit }

func (f figure) format(value float64) string { return strconv.FormatFloat(value, 'f', f.decimals, 64) }

func spreadOf(values []float64) spread {
	slices.Sort(values)
	last := len(values) - 1
	return spread{Median: rounded((values[last/2]+values[(last+1)/2])/2, 4), Min: values[0], Max: values[last]}
}

func (s *standing) isOurs() bool { return s.Name == budgeted || s.Name == unbudgeted }

func (s *standing) spread(of func(*measurement) float64) spread {
	var values []float64
	for i := range s.Runs {
		values = append(values, of(&s.Runs[i]))
	}
	return spreadOf(values)
}

func (c *Comparison) summarise() {
	for i := range c.Servers {
		s := &c.Servers[i]
		s.Figures, s.Ratios = map[string]spread{}, map[string]map[string]float64{}
		for _, f := range figures {
			s.Figures[f.key] = s.spread(f.of)
		}
	}
	for _, base := range c.Servers {
		for _, s := range c.Servers {
			if !base.isOurs() || s.Name == base.Name {
				continue
			}
			s.Ratios[base.Name] = map[string]float64{}
			for _, f := range costs {
				if divisor := base.Figures[f.key].Median; divisor > 0 {
					s.Ratios[base.Name][f.key] = rounded(s.Figures[f.key].Median/divisor, 2)
				}
			}
		}
	}
}

// Err says in which runs our own server lost an event or put a client out of step.
func (c *Comparison) Err() (err error) {
	for _, s := range c.Servers {
		for run, m := range s.Runs {
			if m.Battle != nil && m.Battle.Err() != nil {
				err = errors.Join(err, fmt.Errorf("run %d, %s: %w", run+1, s.Name, m.Battle.Err()))
			}
		}
	}
	return err
}

// Table returns the comparison for people.
func (c *Comparison) Table() string {
	parts := []string{c.describe() + "\n", aligned(c.figureRows())}
	for _, base := range c.Servers {
		if rows := c.ratioRows(base.Name); rows != nil {
			parts = append(parts, aligned(rows))
		}
	}
	parts = append(parts, aligned(c.aboutRows()), strings.Join(slices.Concat(c.warnings(), comparisonMethod), "\n")+"\n")
	return strings.Join(parts, "\n")
}

var comparisonMethod = []string{
	"CPU and traffic leave out starting, joining and warming up. Memory is the peak, runtime included.",
	"Traffic is the busiest client's, with IP and UDP or TCP headers. TCP is counted in Ethernet segments, without bare acks.",
	"Updates delivered is the worst client's share of 30 a second for each agent. A budget sends fewer by design.",
}

func (c *Comparison) describe() string {
	runs := "One run"
	if c.Runs > 1 {
		runs = fmt.Sprintf("Median and range of %d interleaved runs", c.Runs)
	}
	return fmt.Sprintf("%s of %d players and %d agents for %.4g s, with seed %d.", runs, c.Players, c.Agents, c.DurationS, c.Seed)
}

// row has a label, and a cell for each server.
func (c *Comparison) row(label string, cell func(*standing) string) []string {
	row := []string{label}
	for i := range c.Servers {
		row = append(row, cell(&c.Servers[i]))
	}
	return row
}

func (c *Comparison) figureRows() [][]string {
	rows := [][]string{c.row("", func(s *standing) string { return s.Name })}
	for _, f := range figures {
		rows = append(rows, c.row(f.title(), func(s *standing) string {
			spread := s.Figures[f.key]
			if low, high := f.format(spread.Min), f.format(spread.Max); low != high {
				return fmt.Sprintf("%s (%s-%s)", f.format(spread.Median), low, high)
			}
			return f.format(spread.Median)
		}))
	}
	return append(rows, c.row("Checked", func(s *standing) string {
		if s.isOurs() {
			return fmt.Sprintf("%.3f m off near, p99", s.spread(func(m *measurement) float64 { return m.Battle.NearErrorP99M }).Median)
		}
		return fmt.Sprintf("%.0f, all right", s.spread(func(m *measurement) float64 { return float64(m.UpdatesChecked) }).Median)
	}))
}

// ratioRows returns nil if nothing is held against base.
func (c *Comparison) ratioRows(base string) [][]string {
	if !slices.ContainsFunc(c.Servers, func(s standing) bool { return s.Ratios[base] != nil }) {
		return nil
	}
	rows := [][]string{c.row("Ratio to "+base, func(s *standing) string { return s.Name })}
	for _, f := range costs {
		rows = append(rows, c.row(f.label, func(s *standing) string {
			if ratio, known := s.Ratios[base][f.key]; known {
				return fmt.Sprintf("%.2f×", ratio)
			}
			return "-"
		}))
	}
	return rows
}

func (c *Comparison) aboutRows() (rows [][]string) {
	for _, s := range c.Servers {
		rows = append(rows, []string{s.Name, s.About})
	}
	return rows
}

func (c *Comparison) warnings() (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(c.Skipped)) {
		lines = append(lines, fmt.Sprintf("Skipped %s: %s.", name, c.Skipped[name]))
	}
	for _, s := range c.Servers {
		if least := s.Figures[delivered.key].Min; s.Name != budgeted && least < leastDeliveredPercent {
			lines = append(lines, fmt.Sprintf("In one run %s delivered only %.1f%% of the updates, so its full cost may be higher.", s.Name, least))
		}
	}
	return lines
}
