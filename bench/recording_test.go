package bench

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/battlesync/battlesync/battle"
	recorded "github.com/battlesync/battlesync/internal/replay"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server"
)

func record(t *testing.T, rules battle.Rules, o Options) (recorded.Summary, *Report) {
	t.Helper()
	dir := t.TempDir()
	report := simulate(t, server.Config{DataDir: dir, Record: true, Rules: &rules}, o)
	replays, err := (&recorded.Catalogue{Dir: filepath.Join(dir, recorded.DirName)}).List()
	testkit.Must(t, err)
	return replays[slices.IndexFunc(replays, func(s recorded.Summary) bool { return s.Location == "bench" })], report
}

func judge(t *testing.T, s recorded.Summary, change func(*battle.Rules)) *recorded.Report {
	t.Helper()
	limits := s.Rules()
	change(&limits)
	report, err := recorded.Judge(s, &limits)
	testkit.Must(t, err)
	if !report.Verified || report.State != recorded.Complete || report.Hits == 0 {
		t.Fatalf("the replay is not verified: %+v", report)
	}
	return report
}

func count(tallies []recorded.Tally, reason wire.Reason) (total int) {
	for _, tally := range tallies {
		if tally.Reason == reason {
			total += tally.Count
		}
	}
	return total
}

func TestReplayIsJudgedByOtherLimits(t *testing.T) {
	skipIfShort(t)
	for _, mode := range []battle.Mode{battle.Enforce, battle.Observe} {
		o, rules := skirmish(), battle.DefaultRules()
		o.Cheaters, o.Churn, o.Duration, rules.Mode = 1, true, 30*time.Second, mode
		s, _ := record(t, rules, o)

		same := judge(t, s, func(*battle.Rules) {})
		if !slices.Equal(same.Refusals, same.Rejudged) || count(same.Refusals, wire.ReasonTooFast) == 0 || count(same.Refusals, wire.ReasonOutOfReach) == 0 {
			t.Errorf("%s: under the same limits, %+v became %+v", mode, same.Refusals, same.Rejudged)
		}
		loose := judge(t, s, func(r *battle.Rules) {
			r.FootSpeedMPerS, r.HorseSpeedMPerS, r.ShiftM, r.ReachM, r.AttackBurst = 1000, 1000, 1000, 1000, 1000
		}).Rejudged
		loose = slices.DeleteFunc(loose, func(tally recorded.Tally) bool { return tally.Subject == "object" }) // their speed stays as recorded
		for _, reason := range []wire.Reason{wire.ReasonTooFast, wire.ReasonOutOfReach, wire.ReasonTooOften} {
			expectWithin(t, string(reason)+" under loose limits", float64(count(loose, reason)), 0, 0)
		}
		expectWithin(t, "cheats that no limit allows", float64(count(loose, wire.ReasonAttackerDead)), 1, float64(count(same.Refusals, wire.ReasonAttackerDead)))

		tight := judge(t, s, func(r *battle.Rules) {
			r.FootSpeedMPerS, r.ShiftM, r.MaxDamage, r.MaxChargeDamage, r.MissileFlight = 1, 0.1, -1, -1, time.Second // some blows do no damage
		}).Rejudged
		refusedHits := 0
		for _, tally := range tight {
			if tally.Subject == "hit" {
				refusedHits += tally.Count
			}
		}
		expectWithin(t, "moves refused under tight limits", float64(count(tight, wire.ReasonTooFast)), 1000, math.Inf(1))
		expectWithin(t, "hits refused when any damage is too much", float64(refusedHits), float64(same.Hits), math.Inf(1))
	}
}

func TestReplayBecomesATrace(t *testing.T) {
	s, fought := record(t, battle.DefaultRules(), skirmish())
	var trace bytes.Buffer
	testkit.Must(t, recorded.WriteTrace(&trace, s, 0, math.Inf(1)))
	o := skirmish()
	o.Trace, o.Duration = filepath.Join(t.TempDir(), "trace.csv"), 0
	testkit.Must(t, os.WriteFile(o.Trace, trace.Bytes(), 0o600))
	again := simulate(t, server.Config{}, o)
	expectNoFault(t, again)
	expectWithin(t, "its agents", float64(again.Agents), 160, 260)
	expectWithin(t, "its length", again.DurationS, 10, s.DurationS)
	expectWithin(t, "its upload", again.UpKbpsMax, fought.UpKbpsMax/3, fought.UpKbpsMax*1.5)
}
