package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/internal/plaintext"
	"github.com/battlesync/battlesync/internal/replay"
)

type replayCommand struct {
	List   replayListCommand   `cmd:"" help:"List the recorded battles, newest first."`
	Verify replayVerifyCommand `cmd:"" help:"Fight a replay again, and check that it gives the same verdicts and result."`
	Judge  replayJudgeCommand  `cmd:"" help:"Find what other limits would have refused in a replay."`
	Trace  replayTraceCommand  `cmd:"" help:"Print a replay's movement as a trace for bench."`
}

type replayListCommand struct {
	dataFlag
	JSON bool `name:"json" help:"Print one JSON array."`
}

func (f dataFlag) replays() (dir string, replays []replay.Summary, err error) {
	if dir, err = f.dataDir(); err == nil {
		dir = filepath.Join(dir, replay.DirName)
		replays, err = (&replay.Catalogue{Dir: dir}).List()
	}
	return dir, replays, err
}

func (c *replayListCommand) Run() error {
	dir, replays, err := c.replays()
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(replays)
	case len(replays) == 0:
		_, err := fmt.Printf("There are no replays in %s. Start the server with --record.\n", dir)
		return err
	}
	table := newTable(os.Stdout, "KEY", "STARTED", "LENGTH", "MB", "OUTCOME", "LOCATION", "PLAYERS")
	for _, s := range replays {
		table.row(s.Key, s.Started.Local().Format(time.DateTime), clock(s.DurationS), fmt.Sprintf("%.1f", float64(s.SizeBytes)/1e6), describeOutcome(s), s.Location, strings.Join(s.Players, ", "))
	}
	return table.Flush()
}

// replayArgument names a replay.
type replayArgument struct {
	Replay string `arg:"" optional:"" help:"A file, or the start of a key in the data directory (default: the newest there)."`
	dataFlag
}

func (a *replayArgument) find() (replay.Summary, error) {
	if _, err := os.Stat(a.Replay); err == nil || strings.ContainsAny(a.Replay, `./\`) {
		return replay.Summarise(a.Replay)
	}
	dir, replays, err := a.replays()
	var found []replay.Summary
	for _, s := range replays {
		if strings.HasPrefix(s.Key, strings.ToUpper(a.Replay)) {
			found = append(found, s)
		}
	}
	switch {
	case err != nil:
	case len(replays) == 0 && a.Replay == "":
		err = fmt.Errorf("there are no replays in %s; start the server with --record, or name a file", dir)
	case len(found) == 0:
		err = fmt.Errorf("%q is neither a file nor the key of a replay in %s", a.Replay, dir)
	case a.Replay != "" && found[0].Key != found[len(found)-1].Key:
		err = fmt.Errorf("the keys of %d replays start with %q; give more of it", len(found), a.Replay)
	default:
		return found[0], nil
	}
	return replay.Summary{}, err
}

type replayVerifyCommand struct {
	replayArgument
	JSON bool `name:"json" help:"Print the report as JSON."`
}

func (c *replayVerifyCommand) Run() error { return c.judge(nil) }

func (c *replayVerifyCommand) judge(limits *otherLimits) error {
	summary, err := c.find()
	if err != nil {
		return err
	}
	var rules *battle.Rules
	if limits != nil {
		if rules, err = limits.over(summary.Rules()); err != nil {
			return err
		}
	}
	report, err := replay.Judge(summary, rules)
	if err != nil {
		return err
	}
	if c.JSON {
		err = printJSON(report)
	} else {
		err = printReport(os.Stdout, report)
	}
	if err == nil && !report.Verified {
		err = errors.New("not verified: " + report.Fault)
	}
	return err
}

type replayJudgeCommand struct {
	replayVerifyCommand
	Limits otherLimits `embed:"" group:"Limits, as for serve (default: as recorded)"`
}

func (c *replayJudgeCommand) Run() error { return c.judge(&c.Limits) }

// otherLimits are those of battle.Rules that a rejudging takes, by the same names.
type otherLimits struct {
	FootSpeedMPerS    *float64       `name:"foot-speed" placeholder:"N"`
	HorseSpeedMPerS   *float64       `name:"horse-speed" placeholder:"N"`
	FallSpeedMPerS    *float64       `name:"fall-speed" placeholder:"N"`
	ShiftM            *float64       `name:"shift-m" placeholder:"N"`
	MaxDamage         *int           `name:"max-damage" placeholder:"N"`
	ReachM            *float64       `name:"reach-m" placeholder:"N"`
	AttacksPerS       *float64       `name:"attacks-per-s" placeholder:"N"`
	AttackBurst       *int           `name:"attack-burst" placeholder:"N"`
	MaxVictims        *int           `name:"max-victims" placeholder:"N"`
	MissileSpeedMPerS *float64       `name:"missile-speed" placeholder:"N"`
	MissileRangeM     *float64       `name:"missile-range-m" placeholder:"N"`
	MissileFlight     *time.Duration `name:"missile-flight" placeholder:"D"`
	BlastM            *float64       `name:"blast-m" placeholder:"N"`
	MaxChargeDamage   *int           `name:"max-charge-damage" placeholder:"N"`
	HealPerS          *float64       `name:"heal-per-s" placeholder:"N"`
	UnarmedDamage     *int           `name:"unarmed-damage" placeholder:"N"`
	MaxPierced        *int           `name:"max-pierced" placeholder:"N"`
	HarmPerS          *float64       `name:"harm-per-s" placeholder:"N"`
	MissileDragPerM   *float64       `name:"missile-drag" placeholder:"N"`
}

func (l *otherLimits) over(rules battle.Rules) (*battle.Rules, error) {
	if *l == (otherLimits{}) {
		return nil, errors.New("give a limit to try, such as --foot-speed 8; --help lists them")
	}
	for field, value := range reflect.ValueOf(*l).Fields() {
		if !value.IsNil() {
			reflect.ValueOf(&rules).Elem().FieldByName(field.Name).Set(value.Elem())
		}
	}
	return &rules, rules.Check()
}

type replayTraceCommand struct {
	replayArgument
	From time.Duration `placeholder:"D" help:"Where to start, such as 1m30s."`
	To   time.Duration `placeholder:"D" help:"Where to stop (default: the end)."`
}

func (c *replayTraceCommand) Run() error {
	summary, err := c.find()
	if err != nil {
		return err
	}
	return replay.WriteTrace(os.Stdout, summary, c.From.Seconds(), cmp.Or(c.To.Seconds(), math.Inf(1)))
}

func printJSON(value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err == nil {
		_, err = fmt.Println(plaintext.Escape(string(data), "\n"))
	}
	return err
}

func clock(seconds float64) string { return fmt.Sprintf("%d:%02d", int(seconds)/60, int(seconds)%60) }

func describeOutcome(s replay.Summary) string {
	if s.State != replay.Complete {
		return "no result"
	}
	return fmt.Sprintf("%s won (%s)", cmp.Or(s.Winner, "nobody"), s.Reason)
}

// table lines up its cells, and keeps their text from steering the terminal.
type table struct{ *tabwriter.Writer }

func newTable(w io.Writer, headings ...any) table {
	t := table{tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)}
	t.row(headings...)
	return t
}

func (t table) row(cells ...any) {
	var texts []string
	for _, cell := range cells {
		texts = append(texts, plaintext.Escape(fmt.Sprint(cell), ""))
	}
	_, _ = fmt.Fprintln(t, strings.Join(texts, "\t")) // Flush has any error
}

func printReport(w io.Writer, r *replay.Report) error {
	t := newTable(w, fmt.Sprintf("%s at %s, %s: %s, with %d hits.", clock(r.PlayedS), cmp.Or(r.Location, "no location"), r.Started.Local().Format(time.DateTime), describeOutcome(r.Summary), r.Hits))
	if r.Verified && r.State == replay.Complete {
		t.row("Verified: the same inputs give the same verdicts and result.")
	} else if r.Verified {
		t.row("Verified up to where the file is cut: the same inputs give the same verdicts.")
	}
	list := func(title string, tallies []replay.Tally) {
		t.row()
		if len(tallies) == 0 {
			t.row(title + ": nothing.")
			return
		}
		t.row(title + ":")
		t.row("REASON", "OF", "PLAYER", "COUNT", "WORST", "LIMIT", "AT")
		for _, n := range tallies {
			t.row(n.Reason, n.Subject, n.Name, n.Count, fmt.Sprintf("%.4g", n.Value), fmt.Sprintf("%.4g", n.Limit), clock(n.AtS))
		}
	}
	list("Against the recorded limits", r.Refusals)
	if r.Rejudged != nil {
		list("Against the new limits", r.Rejudged)
	}
	return t.Flush()
}
