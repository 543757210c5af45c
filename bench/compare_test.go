package bench

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/server"
)

func TestPeersGetTheBotsOwnArmiesAndMovement(t *testing.T) {
	onVirtualTime(t, server.Config{}, skirmish(), func(t *testing.T, o Options) {
		f, load := newFight(&o, nil, 0, nil), movementOf(&o)
		defer func() { standin.Dismiss(f.players()) }()
		testkit.Must(t, f.connect(t.Context()))
		f.enter()
		for turn := range 30 * o.Players {
			b := f.bots[turn%o.Players]
			if turn < o.Players { // the bots list the lord's men last
				slices.SortFunc(b.soldiers, func(a, b *soldier) int { return int(a.Tag) - int(b.Tag) })
			}
			f.script.move(b, frameInterval.Seconds())
			if !slices.EqualFunc(b.soldiers, load.Advance(b.seat), func(s *soldier, pose client.Pose) bool { return s.Pose == pose }) {
				t.Fatalf("seat %d differs in frame %d", b.seat, turn/o.Players)
			}
		}
	})
}

func TestComparisonGivesMediansRatiosAndShortfalls(t *testing.T) {
	c := Comparison{Runs: 4, Servers: []standing{{Name: budgeted}, {Name: "relay"}}}
	for _, cpu := range []float64{9, 1, 3, 5} {
		c.Servers[0].Runs = append(c.Servers[0].Runs, measurement{CPUPercent: cpu, DeliveredPercent: 8, Battle: &Report{}})
		c.Servers[1].Runs = append(c.Servers[1].Runs, measurement{CPUPercent: 10, DeliveredPercent: 100 - 5*cpu})
	}
	c.summarise()
	var html strings.Builder
	testkit.Must(t, c.WriteHTML(&html))
	for _, want := range []string{"4.0 (1.0-9.0)", "2.50×", "relay delivered only 55.0%"} {
		if !strings.Contains(c.Table(), want) || !strings.Contains(html.String(), want) {
			t.Errorf("%q is missing from the page or from\n%s", want, c.Table())
		}
	}
	c.Servers[0].Runs[2].Battle.Desyncs++
	if c.Err() == nil || len(c.warnings()) != 1 {
		t.Errorf("error %v; warnings %v", c.Err(), c.warnings())
	}
}

func TestHistogramBinsKeepTheShape(t *testing.T) {
	d := newDistribution(1)
	for value := range 10_000 {
		d.add(float64(value))
	}
	stepsPerBin, percents := d.bins()
	for _, percent := range percents[:len(percents)-1] {
		expectWithin(t, "a bin of an even distribution", percent*100/float64(stepsPerBin), 0.999, 1.001)
	}
}

func TestPageKeepsAnAgentsNameAsText(t *testing.T) {
	const name = "<script>alert(1)</script>"
	o := reference()
	o.Trace, o.Duration = filepath.Join(t.TempDir(), "jump.csv"), 4*time.Second
	rows := strings.ReplaceAll("t,agent,x,y\n0,@,0,0\n3,@,1,0\n3.02,@,90,0\n3.1,@,90,0\n", "@", name)
	testkit.Must(t, os.WriteFile(o.Trace, []byte(rows), 0o600))
	var html strings.Builder
	testkit.Must(t, simulate(t, server.Config{}, o).WriteHTML(&html))
	if page := html.String(); strings.Contains(page, "<script") || !strings.Contains(page, "&lt;script&gt;alert(1)") || !strings.Contains(page, "too_fast") {
		t.Error(page)
	}
}
