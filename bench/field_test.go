package bench

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server"
)

// fieldBattle is over the internet link.
func fieldBattle(duration time.Duration) Options {
	o := reference()
	o.Scenario, o.Duration = Field, duration
	return o
}

// expectFieldTargets has lower bounds to catch a measure that has stopped measuring.
func expectFieldTargets(t *testing.T, r *Report) {
	t.Helper()
	expectNoFault(t, r)
	expectWithin(t, "the rate down", r.DownKbpsMax, 300, 512)
	expectWithin(t, "the near error", r.NearErrorP99M, 0.01, 0.05)
	expectWithin(t, "its tail", r.NearErrorP999M, r.NearErrorP99M, r.NearErrorMaxM)
	expectWithin(t, "the greatest, which is that of a rider who has not yet heard that he is thrown", r.NearErrorMaxM, 0.1, 8)
	expectWithin(t, "the far error", r.FarErrorP99M, 0.01, 0.50)
	expectWithin(t, "the display delay", r.DisplayDelayP99Ms, 100, 215)
	expectWithin(t, "the event latency", r.EventLatencyP99Ms, 100, 220)
	expectWithin(t, "the verdict latency", r.VerdictLatencyP99Ms, 100, 220)
	expectWithin(t, "late actions", r.ActionsLatePercent, 0.01, 2)
	expectWithin(t, "stale animations", r.StancesStalePercent, 0.01, 2)
	expectWithin(t, "actions shed and hits merged", float64(r.ActionsShed+r.HitsMerged), 0, 0)
}

func TestFieldBattleHasItsStatedLoadAndFits512(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	r := simulate(t, server.Config{BudgetKbps: 512}, fieldBattle(0))
	expectFieldTargets(t, r)
	expectDeeds(t, r, "passive", "unarmed", "surroundings", "charge", bash, pierced, knockDown, unhorsing, equipped)
	expectWithin(t, "its length", r.DurationS, 60, 60)
	expectWithin(t, "changes of animation a second", float64(r.StancesSent)/r.DurationS, 2350, 2650)
	expectWithin(t, "actions a second", float64(r.EventsSent-r.HitsSent)/r.DurationS, 530, 570)
	expectWithin(t, "the share that fell", float64(r.Deaths)/float64(r.Agents), 1.0/3, 0.5)
}

func TestFieldBattleWithCheaters(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	o := fieldBattle(20 * time.Second)
	o.Cheaters = 2
	r := simulate(t, server.Config{BudgetKbps: 512}, o)
	expectNoFault(t, r)
	expectWithin(t, "kinds of cheat", float64(len(r.CheatsSentByKind)), cheatKinds, cheatKinds)
}

func TestFieldBattleBehindAHomeUpload(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for kbps, nearErrorM := range map[int]float64{3000: 0.15, 2000: 0.5} {
		o := fieldBattle(25 * time.Second)
		o.HostUploadKbps, o.HostQueue = kbps, time.Second
		r := simulate(t, server.Config{}, o)
		expectNoFault(t, r)
		expectWithin(t, "the near error", r.NearErrorP99M, 0.01, nearErrorM)
		expectWithin(t, "the busiest client's share of the upload", r.DownKbpsMax/float64(kbps), 0.1, 0.135)
	}
}

func TestOnALANTheViewTrailsByTwoTicks(t *testing.T) {
	o := fieldBattle(10 * time.Second)
	o.Players, o.Agents, o.RTT, o.Jitter, o.Loss = 4, 200, 0, 0, 0
	r := simulate(t, server.Config{}, o)
	expectNoFault(t, r)
	expectWithin(t, "the display delay", r.DisplayDelayP99Ms, 50, 70)
	expectWithin(t, "the near error", r.NearErrorP99M, 0.01, 0.05)
	expectWithin(t, "late actions", r.ActionsLatePercent, 0, 0)
}

// Owners of 300 agents or more go by where the others look, and must stop doing so when they are no longer told.
func TestArmiesThatShrinkAreShownAsWellAsSmallOnes(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	o := fieldBattle(40 * time.Second)
	o.Players, o.Agents = 4, 1400
	r := simulate(t, server.Config{}, o)
	expectNoFault(t, r)
	expectWithin(t, "an army's agents at the end", float64(r.Agents-r.Deaths)/4, 0, 250)
	expectWithin(t, "the near error", r.NearErrorP99M, 0.01, 0.05)
}

func TestSmallFieldBattlesEndInStep(t *testing.T) {
	for _, size := range [][2]int{{2, 2}, {2, 9}, {3, 60}, {6, 200}} {
		o := fieldBattle(20 * time.Second)
		o.Players, o.Agents, o.Churn = size[0], size[1], size[0] > 2
		expectNoFault(t, simulate(t, server.Config{}, o))
	}
}

func TestEachYardstickCatchesItsFault(t *testing.T) {
	skipIfShort(t)
	living := func(f *fight) *soldier { return f.bots[1].soldiers[0] }
	for name, c := range map[string]struct {
		plant                   func(f *fight)
		desyncs, falselyRefused int
	}{
		"an agent shown 5 cm off": {plant: func(f *fight) {
			s := living(f)
			f.bots[1].soldiers = slices.DeleteFunc(f.bots[1].soldiers, func(other *soldier) bool { return other == s.mount })
			s.mount.Pose.Position.X += 0.05
		}, desyncs: 4},
		"a stance that a game was not told of": {plant: func(f *fight) { f.bots[0].sightings[living(f)].stance.MainHand++ }, desyncs: 1},
		"a death that no claim caused": {plant: func(f *fight) {
			f.soldiers[slices.IndexFunc(f.soldiers, func(s *soldier) bool { // one whose death excuses no refusal
				return s.fell() && !slices.ContainsFunc(f.lateRefusals, func(r lateRefusal) bool { return r.agent == s || r.victim == s })
			})].Health = 1
		}, desyncs: 4},
		"a late refusal between the living": {plant: func(f *fight) {
			refused := client.Refused{Subject: client.OfHit, Reason: wire.ReasonLate, At: f.now}
			f.lateRefusals = append(f.lateRefusals, lateRefusal{refused, f.bots[0], f.nowS, f.nowS, f.bots[0].soldiers[0], living(f), nil})
		}, falselyRefused: 1},
	} {
		o := fieldBattle(12 * time.Second)
		o.Players, o.Agents = 4, 200
		onVirtualTime(t, server.Config{}, o, func(t *testing.T, o Options) {
			f := newFight(&o, newStartLine(&o), 0, nil)
			o.Progress = func(line string) {
				if strings.Contains(line, "comparing") {
					c.plant(f)
				}
			}
			testkit.Must(t, f.run(t.Context()))
			if f.tally.desyncs != c.desyncs || f.tally.honestHitsRefused != c.falselyRefused {
				t.Errorf("%s: %d desyncs, and %d honest hits refused", name, f.tally.desyncs, f.tally.honestHitsRefused)
			}
		})
	}
}
