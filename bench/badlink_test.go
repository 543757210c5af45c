package bench

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/server"
)

var dreadfulSeeds = flag.Uint64("dreadful-seeds", 1, "the seeds of each battle on the dreadful link")

func TestHonestPlayPassesOnADreadfulLink(t *testing.T) {
	skipIfShort(t)
	for name, o := range map[string]Options{"skirmish": skirmish(), "reference": reference()} {
		o.RTT, o.Jitter, o.Loss, o.Duration = 300*time.Millisecond, 80*time.Millisecond, 0.15, 30*time.Second
		for _, o.Churn = range []bool{false, true} {
			for o.Seed = 1; o.Seed <= *dreadfulSeeds; o.Seed++ {
				t.Run(fmt.Sprintf("%s,churn=%v,seed=%d", name, o.Churn, o.Seed), func(t *testing.T) {
					if name == "reference" {
						skipIfShort(t)
					}
					r := simulate(t, server.Config{}, o)
					t.Logf("%d hits among %d events: %d rejections, %d lost", r.HitsSent, r.EventsSent, len(r.Rejections), r.EventsLost)
					expectNoFault(t, r)
				})
			}
		}
	}
}

// newsAgeS is how long ago a bot heard of its middling agent.
func (b *bot) newsAgeS() float64 {
	var ages []float64
	for _, seen := range b.watched {
		ages = append(ages, b.fight.nowS-seen.heardS)
	}
	slices.Sort(ages)
	return ages[len(ages)/2]
}

// The run's own verdict covers deaths, healths and the result, on every screen.
func TestOneViewersLinkNarrowsTo150(t *testing.T) {
	skipIfShort(t)
	o := reference()
	onVirtualTime(t, server.Config{}, o, func(t *testing.T, o Options) {
		o.Duration = referenceDuration
		f := newFight(&o, newStartLine(&o), 0, nil)
		narrow, second := f.bots[3], 0
		o.Progress = func(line string) {
			if !strings.HasPrefix(line, "fighting") {
				return
			}
			second++
			if second == 3 {
				down := o.link()
				down.RateKbps = 150
				narrow.socket.SetLinks(o.link(), down)
			}
			for _, b := range f.bots {
				delayS, ageS := 0.25, 0.5
				if b == narrow {
					delayS, ageS = 0.6, 7
				}
				expectWithin(t, fmt.Sprint("the display delay of ", b.seat), f.now.Sub(b.game.ViewTime(f.now)).Seconds(), 0.1, delayS)
				expectWithin(t, fmt.Sprint("the age of the news of ", b.seat), b.newsAgeS(), 0, ageS)
			}
		}
		testkit.Must(t, f.run(t.Context()))
		r := f.tally.report(&o)
		t.Log("\n" + r.Table())
		expectNoFault(t, r)
		expectWithin(t, "the near error", r.NearErrorP99M, 0.1, 4)
		for _, b := range f.bots {
			if shed := b.ledger.actionsShed; (shed > 0) != (b == narrow) {
				t.Errorf("%d had %d actions shed", b.seat, shed)
			}
		}
	})
}
