package bench

import (
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/server"
)

// fullSize is over the internet link.
func fullSize(scenario Scenario, duration time.Duration) Options {
	o := reference()
	o.Scenario, o.Agents, o.Duration = scenario, scenario.Agents(), duration
	return o
}

func expectDeeds(t *testing.T, r *Report, deeds ...string) {
	t.Helper()
	for _, deed := range deeds {
		if r.Deeds[deed] == 0 {
			t.Errorf("the battle had no %s", deed)
		}
	}
}

func TestSiegeAndNavalBattleAreFoughtWithoutFault(t *testing.T) {
	skipIfShort(t)
	for scenario, deeds := range map[Scenario][]string{
		Siege: {ladderClimbed, towerLeft, gatePassed, objectHit, objectHandover, workWon, workTaken, stoneThrown, "area"},
		Naval: {boarded, overboard, knockDown, "surroundings", "missile"},
	} {
		t.Run(string(scenario), func(t *testing.T) {
			t.Parallel()
			o := fullSize(scenario, 40*time.Second)
			o.Cheaters = 2
			r := simulate(t, server.Config{BudgetKbps: 512}, o)
			expectNoFault(t, r)
			expectDeeds(t, r, deeds...)
			expectWithin(t, "the error on a deck", *r.DeckErrorP99M, 0.005, 0.2)
			expectWithin(t, "the error of objects", *r.ObjectErrorP99M, 0.005, 0.2)
			expectWithin(t, "kinds of cheat", float64(len(r.CheatsSentByKind)), cheatKinds-1, cheatKinds) // nobody rides
		})
	}
}

func TestSmallSiegesAndNavalBattlesEndInStep(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for _, scenario := range []Scenario{Siege, Naval} {
		for _, size := range [][2]int{{2, 2}, {2, 9}, {3, 60}, {6, 120}} {
			o := fullSize(scenario, 20*time.Second)
			o.Players, o.Agents, o.Churn = size[0], size[1], size[0] > 2
			expectNoFault(t, simulate(t, server.Config{}, o))
		}
	}
}

func TestEachYardstickOfObjectsCatchesItsFault(t *testing.T) {
	for name, plant := range map[string]func(f *fight){
		"a ship shown 10 cm off":     func(f *fight) { f.props[0].Position.X += 0.1 },
		"a ship shown turned by 1°":  func(f *fight) { f.props[0].Yaw += 0.0175 },
		"a state that never arrived": func(f *fight) { f.props[0].setState(shotsByte, 9) },
		"a claim that had no answer": func(f *fight) { f.props[0].claims = []*claim{{by: f.bots[1]}} },
	} {
		o := fullSize(Naval, 4*time.Second)
		o.Players, o.Agents = 2, 20
		onVirtualTime(t, server.Config{}, o, func(t *testing.T, o Options) {
			f := newFight(&o, newStartLine(&o), 0, nil)
			o.Progress = func(line string) {
				if strings.Contains(line, "comparing") {
					plant(f)
				}
			}
			testkit.Must(t, f.run(t.Context()))
			if f.tally.desyncs != o.Players {
				t.Errorf("%s: %d desyncs", name, f.tally.desyncs)
			}
		})
	}
}
