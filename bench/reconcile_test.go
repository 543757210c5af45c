package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/server"
)

// Churn cuts the first bot's link 1 s into the fighting, and the second's at 4 s.
const secondCutS = 4

// fightWithChurn calls tamper with each line of progress, and returns the report.
func fightWithChurn(t *testing.T, tamper func(f *fight, line string)) (report *Report) {
	o := skirmish()
	o.Churn, o.Duration = true, 5*time.Second
	onVirtualTime(t, server.Config{}, o, func(t *testing.T, o Options) {
		f := newFight(&o, newStartLine(&o), 0, nil)
		o.Progress = func(line string) { tamper(f, line) }
		testkit.Must(t, f.run(t.Context()))
		report = f.tally.report(&o)
	})
	return report
}

func TestWhatWasLongOnItsWayAtACutIsNotLost(t *testing.T) {
	for _, direction := range []string{"up", "down"} {
		report := fightWithChurn(t, func(f *fight, line string) {
			if !strings.HasPrefix(line, "fighting: 1 ") {
				return
			}
			// Nothing gets through for 3 s before the cut, which is longer than inFlight.
			links := map[string]netsim.Link{"up": f.options.link(), "down": f.options.link()}
			links[direction] = netsim.Link{Loss: 1}
			f.bots[1].socket.SetLinks(links["up"], links["down"])
		})
		if report.EventsLost != 0 || report.Drops != 2 {
			t.Errorf("%s: %d events lost in %d drops", direction, report.EventsLost, report.Drops)
		}
	}
}

func TestAnEventThatOthersOvertookBeforeACutIsLost(t *testing.T) {
	// Each picks a viewer, and an action that it got shortly before the second bot's cut.
	for name, c := range map[string]struct{ viewer, sender int }{"the viewer is cut": {1, 2}, "the sender is cut": {2, 1}} {
		report := fightWithChurn(t, func(f *fight, line string) {
			if !strings.Contains(line, "drain") {
				return
			}
			sent := f.bots[c.sender].ledger.sent
			lost := slices.IndexFunc(sent, func(e loggedEvent) bool { return !e.isHit && !e.refused && e.atS > f.fightBeganS+secondCutS-1 })
			got := &f.bots[c.viewer].ledger.received
			*got = slices.DeleteFunc(*got, func(e loggedEvent) bool { return e.eventKey == sent[lost].eventKey })
		})
		if named := fmt.Sprintf("player %d never got 1 ", c.viewer+1); report.EventsLost != 1 || !strings.Contains(report.Table(), named) {
			t.Errorf("%s: %d events lost, want 1: %q", name, report.EventsLost, report.Losses)
		}
	}
}

func TestAHitWhoseVerdictWasLostIsToldFromItsLike(t *testing.T) {
	harmless := func(atS float64, left int32) loggedEvent {
		return loggedEvent{eventKey: eventKey{agent: 1, victim: 2, isHit: true, left: left}, atS: atS}
	}
	for timesSeen, wantLost := range []int{1, 0, 0, 1} {
		sender, viewer := &bot{}, &bot{}
		sender.windows = []window{{fromS: 2.1, toS: 9}}
		sender.ledger.sent = []loggedEvent{harmless(1, 40), harmless(2, unknownHealth)}
		for i := range timesSeen {
			viewer.ledger.received = append(viewer.ledger.received, harmless(1.2+float64(i), 40))
		}
		f := &fight{bots: []*bot{sender, viewer}, tally: newTally()}
		found := f.compareEvents(viewer, f.traceOrigins())
		if lost := len(found.missedHits) + len(found.unexpected); lost != wantLost {
			t.Errorf("seen %d times: %d lost, want %d", timesSeen, lost, wantLost)
		}
	}
}
