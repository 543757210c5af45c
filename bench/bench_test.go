package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/server"
)

const cheatKinds = 26

// reference is the reference battle over the internet link.
func reference() Options {
	return Options{Battles: 1, Players: 8, Agents: 2000, Seed: 1, RTT: 100 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.02}
}

func skirmish() Options {
	o := reference()
	o.Players, o.Agents, o.Duration = 4, 200, 10*time.Second
	return o
}

// onVirtualTime runs a test with options that lead to a real server.
func onVirtualTime(t *testing.T, config server.Config, o Options, test func(t *testing.T, o Options)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		var network netsim.Network
		var ports atomic.Uint32
		o.Server = "192.0.2.1:7347"
		o.newSocket = func() netcode.Socket {
			return network.Listen(netip.AddrPortFrom(netip.MustParseAddr("192.0.2.2"), uint16(ports.Add(1))))
		}
		s, err := server.New(network.Listen(netip.MustParseAddrPort(o.Server)), config)
		testkit.Must(t, err)
		ctx, stop := context.WithCancel(t.Context())
		stopped := make(chan struct{})
		go func() { s.Serve(ctx); close(stopped) }()
		defer func() { stop(); <-stopped }()
		test(t, o)
	})
}

func simulate(t *testing.T, config server.Config, o Options) (report *Report) {
	t.Helper()
	onVirtualTime(t, config, o, func(t *testing.T, o Options) {
		var err error
		report, err = Run(t.Context(), o)
		testkit.Must(t, err)
	})
	t.Log("\n" + report.Table())
	return report
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("its battles take long, above all under the race detector")
	}
}

func expectWithin(t *testing.T, what string, value, low, high float64) {
	t.Helper()
	if value < low || value > high {
		t.Errorf("%s is %v, want %v to %v", what, value, low, high)
	}
}

func expectNoFault(t *testing.T, r *Report) {
	t.Helper()
	if r.Err() != nil || len(r.Rejections) > 0 || r.PlayersAtEnd != r.Players-r.PlayersLeft {
		t.Errorf("%v; %d players at the end; rejections: %v", r.Err(), r.PlayersAtEnd, r.Rejections)
	}
}

// expectTargets checks the figures that virtual time fixes. The lower bounds catch a measure that has stopped measuring.
func expectTargets(t *testing.T, r *Report) {
	t.Helper()
	expectNoFault(t, r)
	expectWithin(t, "the rate down", r.DownKbpsMax, 300, 1000)
	expectWithin(t, "the rate up", r.UpKbpsMax, 100, 1000)
	expectWithin(t, "the near error", r.NearErrorP99M, 0.01, 0.05)
	expectWithin(t, "the yaw error", r.NearYawErrorP99Deg, 0.3, 5)
	expectWithin(t, "the far error", r.FarErrorP99M, 0.01, 0.50)
	expectWithin(t, "the display delay", r.DisplayDelayP99Ms, 100, 250)
	expectWithin(t, "the update gap", r.UpdateGapMaxMs, 100, 1000)
	expectWithin(t, "the event latency", r.EventLatencyP50Ms, 100, 200)
	expectWithin(t, "joining", r.JoinSMax, 1, 8)
	expectWithin(t, "actions shed", float64(r.ActionsShed), 0, 0)
}

func TestReferenceBattleWithCheaters(t *testing.T) {
	skipIfShort(t)
	o := reference()
	o.Cheaters = 2
	r := simulate(t, server.Config{}, o)
	expectTargets(t, r)
	expectWithin(t, "cheats a second", float64(r.CheatsSent)/r.DurationS, 2*3, 100)
	expectWithin(t, "kinds of cheat", float64(len(r.CheatsSentByKind)), cheatKinds, cheatKinds)
}

func TestReferenceBattleHasItsStatedLoadAndFits512(t *testing.T) {
	skipIfShort(t)
	r := simulate(t, server.Config{BudgetKbps: 512}, reference())
	expectTargets(t, r)
	expectWithin(t, "the rate down", r.DownKbpsMax, 300, 512)
	expectWithin(t, "actions a second", float64(r.EventsSent-r.HitsSent)/r.DurationS, 490, 510)
	expectWithin(t, "hits a second", float64(r.HitsSent)/r.DurationS, 195, 205)
	expectWithin(t, "deaths a second", float64(r.Deaths)/r.DurationS, 4.4, 5.5)
}

func TestOneClientOwnsNearlyEverybody(t *testing.T) {
	skipIfShort(t)
	o := reference()
	o.LargestArmy, o.Duration = 1900, 10*time.Second
	r := simulate(t, server.Config{}, o)
	expectTargets(t, r)
	expectWithin(t, "bytes in a datagram up", r.UpKbpsMax*125/r.UpDatagramsPerS, 900, 1228)
}

func TestChurnEndsInStep(t *testing.T) {
	for seed, players := range []int{2, 3, 6, 8} {
		if testing.Short() && players > 3 {
			break
		}
		o := skirmish()
		o.Churn, o.Seed, o.Players, o.Duration = true, uint64(seed), players, 30*time.Second
		r := simulate(t, server.Config{}, o)
		expectNoFault(t, r)
		if r.Drops < 2 || r.Handovers < o.Agents/players || players > 2 && r.PlayersLeft == 0 {
			t.Error("there was little churn")
		}
	}
}

func TestAnNPCPartyIsDressedThoughItsPlayerLeavesAtOnce(t *testing.T) {
	onVirtualTime(t, server.Config{}, skirmish(), func(t *testing.T, o Options) {
		f := newFight(&o, newStartLine(&o), 0, nil)
		var recruit *soldier
		o.Progress = func(line string) {
			if b := f.lord.owner; strings.HasPrefix(line, "fighting: 3 ") {
				recruit = f.script.(*melee).newMan(b, f.lord, b.soldiers[0].body.post, false)
				b.reinforce(f.lord, []*soldier{recruit}, endlessReserves)
				b.game.Flush(f.now)
				b.windows = append(b.windows, window{fromS: f.nowS, open: true})
				b.leave()
			}
		}
		testkit.Must(t, f.run(t.Context()))
		expectNoFault(t, f.tally.report(&o))
		if !recruit.exists {
			t.Error("the recruit did not come")
		}
	})
}

func TestManyBattlesAtOnce(t *testing.T) {
	skipIfShort(t)
	o := skirmish()
	o.Battles, o.Players, o.Agents, o.Cheaters = 6, 3, 61, 1
	expectNoFault(t, simulate(t, server.Config{}, o))
}

func TestOtherTickRates(t *testing.T) {
	for _, rateHz := range []int{10, 60} {
		expectNoFault(t, simulate(t, server.Config{TickRateHz: rateHz}, skirmish()))
	}
}

func TestObserveModeLetsEveryCheatThroughButOwnershipAndEquipment(t *testing.T) {
	rules, o := battle.DefaultRules(), skirmish()
	rules.Mode, o.Cheaters = battle.Observe, 2
	r := simulate(t, server.Config{Rules: &rules}, o)
	expectWithin(t, "kinds of cheat", float64(len(r.CheatsSentByKind)), cheatKinds, cheatKinds)
	for trick := range r.CheatsSentByKind {
		if accepted := r.CheatsAcceptedByKind[trick]; (accepted == 0) != (strings.HasPrefix(trick, "anothers_") || trick == "over_equip") {
			t.Errorf("%s: %d accepted", trick, accepted)
		}
	}
	if r.Err() == nil || r.Desyncs+r.EventsLost > 0 {
		t.Errorf("the run ends with %v", r.Err())
	}
}

func TestTightRulesShowAsFalseRejections(t *testing.T) {
	rules := battle.DefaultRules()
	rules.HorseSpeedMPerS, rules.MaxDamage = 5, 2
	if r := simulate(t, server.Config{Rules: &rules}, skirmish()); r.HonestCorrections == 0 || r.HonestHitsRefused == 0 {
		t.Error("nothing was rejected")
	}
}

func TestPlantedFaultsAreCaught(t *testing.T) {
	o := skirmish()
	o.Duration = 4 * time.Second
	onVirtualTime(t, server.Config{}, o, func(t *testing.T, o Options) {
		f := newFight(&o, newStartLine(&o), 0, nil)
		o.Progress = func(line string) {
			if !strings.Contains(line, "drain") {
				return
			}
			got := &f.bots[0].ledger.received
			*got = append((*got)[1:], (*got)[len(*got)-1]) // one lost, and one twice
			f.bots[1].soldiers[0].Health--
			victim := f.bots[0].watched[0]
			victim.soldier.suspicion = &suspicion{attempt: &attempt{trick: "planted"}, origin: &client.Vec3{X: -1000}}
			f.judgeSighting(f.bots[0], victim, 0)
		}
		testkit.Must(t, f.run(t.Context()))
		if got := [3]int{f.tally.eventsLost, f.tally.desyncs, f.tally.cheatsAccepted["planted"]}; got != [3]int{2, o.Players, 1} {
			t.Errorf("lost events, desyncs and forgeries: %v", got)
		}
	})
}

func TestRecordedMovementCausesNoCorrection(t *testing.T) {
	skipIfShort(t)
	files, _ := filepath.Glob(filepath.Join(testkit.SharedFile(t, "traces"), "*.csv"))
	if len(files) == 0 {
		t.Fatal("no traces")
	}
	for _, file := range files {
		o := reference()
		o.Trace = file
		r := simulate(t, server.Config{}, o)
		expectNoFault(t, r)
		expectWithin(t, "the near error on "+file, r.NearErrorP99M, 0.001, 0.10)
	}
}

func TestTraceRejectionNamesAgentTimeAndReason(t *testing.T) {
	o := reference()
	o.Trace = filepath.Join(t.TempDir(), "jump.csv")
	// The second player starts with nobody, and both sides are empty for a while.
	rows := "t,agent,player,x,y\n100,scout,1,0,0\n101,scout,1,5,0\n103,Ira,2,0,0\n106,Ira,2,1,0\n106.02,Ira,2,90,0\n106.1,Ira,2,90,0\n108,last,1,0,0\n"
	testkit.Must(t, os.WriteFile(o.Trace, []byte(rows), 0o600))
	r := simulate(t, server.Config{}, o)
	if r.Err() != nil || r.Agents != 3 || len(r.Rejections) != 1 || r.HonestCorrections != 1 {
		t.Fatalf("%v; rejections: %v", r.Err(), r.Rejections)
	}
	if got := r.Rejections[0]; got.Agent != "Ira" || got.Reason != "too_fast" || got.TimeS < 105.95 || got.TimeS > 106.1 {
		t.Errorf("got %+v", got)
	}
}

func TestBotsAreAsLivelyAsStated(t *testing.T) {
	const frames, stepS = 30 * 600, 1.0 / 30
	random := rand.New(rand.NewPCG(1, 1))
	for name, c := range map[string]struct {
		soldier                           soldier
		slowest, fastest, decisionsEveryS float64
	}{
		"the front rank": {soldier{body: body{frontRank: true}}, 0, 2, 0.7},
		"the rear":       {soldier{}, 0, 1, 0.7},
		"a horse":        {soldier{Recruit: client.Recruit{Kind: client.Horse}, body: body{Gait: standin.Gait{Drive: standin.Drive{6}}}}, 6, 14, 2},
	} {
		s, decisions, slowest, fastest := c.soldier, 0, 100.0, 0.0
		for range frames {
			from, target := s.Pose.Position, s.body.Target
			s.advance(random, stepS, referenceFrontM)
			from.Z = s.Pose.Position.Z
			speed := from.Distance(s.Pose.Position) / stepS
			slowest, fastest = min(slowest, speed), max(fastest, speed)
			if s.body.Target != target {
				decisions++
			}
		}
		expectWithin(t, name+": least speed", slowest, c.slowest-0.01, c.slowest+0.3)
		expectWithin(t, name+": top speed", fastest, c.fastest-0.3, c.fastest+0.01)
		expectWithin(t, name+": time between decisions", frames*stepS/float64(decisions), c.decisionsEveryS*0.93, c.decisionsEveryS*1.07)
	}
}

func TestWithNoBudgetAnUpdateTakesFiveBytes(t *testing.T) {
	skipIfShort(t)
	o := reference()
	o.Duration = 4 * time.Second
	r := simulate(t, server.Config{BudgetKbps: server.NoBudget}, o)
	expectNoFault(t, r)
	expectWithin(t, "bytes for an update", *r.DownBytesPerUpdate, 2, 5)
	expectWithin(t, "updates of an agent a second", r.DownKbpsMax*125 / *r.DownBytesPerUpdate / 1750, 26, 30)
}

func TestABattleAtRestCostsNextToNothing(t *testing.T) {
	skipIfShort(t)
	rows := []string{"t,agent,x,y"}
	for agent := range 2000 {
		rows = append(rows, fmt.Sprintf("0,%d,%d,%d\n6,%[1]d,%d,%d", agent, agent%100, agent/100))
	}
	o := reference()
	o.Trace = filepath.Join(t.TempDir(), "rest.csv")
	testkit.Must(t, os.WriteFile(o.Trace, []byte(strings.Join(rows, "\n")), 0o600))
	o.Duration = 5 * time.Second
	r := simulate(t, server.Config{}, o)
	expectNoFault(t, r)
	expectWithin(t, "the rate down", r.DownKbpsMax, 0.1, 30)
	expectWithin(t, "the rate up", r.UpKbpsMax, 0.1, 30)
}

func TestTheUploadIsSharedWithinItsTotal(t *testing.T) {
	skipIfShort(t)
	o := skirmish()
	r := simulate(t, server.Config{UploadKbps: 320}, o)
	expectNoFault(t, r)
	expectWithin(t, "the busiest of four clients' rate", r.DownKbpsMax, 60, 88)
}
