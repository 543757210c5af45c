//go:build unix

// Package crashtest fails or kills a real server at each write of a scripted evening, starts it again,
// and checks that all that anybody was told is there, once.
package crashtest

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/internal/testkit"
)

var (
	points    = flag.Int("points", 400, "how many points to fail at")
	firstSeed = flag.Uint64("seed", 1, "the first evening's")
)

func TestMain(m *testing.M) {
	// With no home, no result is spilled outside its data directory.
	if err := errors.Join(interpose(), os.Unsetenv("HOME"), os.Unsetenv("XDG_CACHE_HOME")); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// trial is one evening with one fault, or with the point 0 none.
type trial struct {
	seed         uint64
	point        int
	fault        fault
	ignoresSyncs bool
}

// newDisk has an error last for one point, a few, or for good. The machine then dies at some later point, or after the evening.
func (tr trial) newDisk(dir string) *disk {
	random := rand.New(rand.NewPCG(tr.seed, uint64(tr.point)))
	d := &disk{
		dir: filepath.Join(dir, "before"), remains: filepath.Join(dir, "after"), random: random, files: map[string]*file{},
		fault: tr.fault, deathAt: tr.point, losesPower: tr.fault == powerCut, ignoresSyncs: tr.ignoresSyncs,
	}
	if tr.fault == fullDisk || tr.fault == ioError {
		spans := []int{1, 1 + random.IntN(30), math.MaxInt32}
		d.faultAt, d.mendedAt = tr.point, tr.point+spans[random.IntN(len(spans))]
		d.deathAt, d.losesPower = tr.point+spans[random.IntN(len(spans))], random.IntN(2) == 0
	}
	return d
}

// outcome is what a trial found, and how much it had to check.
type outcome struct {
	findings
	points, trades, refusedTrades, results, unsavedResults, loot, bans int
}

func (tr trial) run(t *testing.T) (o outcome) {
	d := tr.newDisk(t.TempDir())
	disks.Store(d.dir, d)
	defer disks.Delete(d.dir)
	blockedSpill := filepath.Join(d.dir, "unsaved")
	if tr.fault == fullDisk { // only the log has room
		testkit.Must(t, errors.Join(os.MkdirAll(d.dir, 0o700), os.WriteFile(blockedSpill, nil, 0o600)))
	}
	synctest.Test(t, func(t *testing.T) {
		first := &host{}
		e := &evening{host: first, random: rand.New(rand.NewPCG(tr.seed, 0)), results: map[string]client.Result{}, bans: map[string]bool{}}
		for i := range e.players {
			e.players[i] = &player{identity: &client.Identity{Secret: fmt.Sprint("player ", i)}}
		}
		d.onDeath = func() { first.dead.Store(true) }
		if first.start(&e.network, d.dir) == nil {
			synctest.Wait() // for the day's backup
			e.play()
		}
		d.die()
		d.mu.Lock() // the dead server may still be writing
		o.points = d.points
		d.mu.Unlock()
		testkit.Must(t, d.err)
		e.listen(100 * time.Millisecond)
		first.stop()
		o.findings = e.restartAndCheck(t, d, first)
		e.tally(&o)
	})
	return o
}

func (e *evening) restartAndCheck(t *testing.T, d *disk, first *host) (f findings) {
	defer func() {
		for _, p := range e.players {
			if p.Client != nil {
				p.Close()
			}
		}
		e.host.stop()
	}()
	// Some games restart too, and the others find their way back.
	for _, p := range e.players {
		if p.Client != nil && d.random.IntN(2) == 0 {
			p.Close()
			p.Client = nil
		}
	}
	e.host = &host{}
	if err := e.host.start(&e.network, d.remains); err != nil {
		return findings{"the server does not start: " + err.Error()}
	}
	if first.join != "" && first.join != e.host.join {
		return findings{"the join string has changed"}
	}
	for _, p := range e.players {
		if p.Client == nil {
			testkit.Must(t, e.dial(p))
		}
	}
	for range 3 {
		e.listen(3 * time.Second)
	}
	e.checkTrades(&f)
	e.checkLoot(&f)
	e.checkBans(&f)
	e.checkCharacters(&f)
	e.checkResults(&f, d.fault == fullDisk)
	logged, _ := store.FindResults(first.logged())
	if len(logged) > 0 {
		_, err := store.Import(d.remains, logged)
		testkit.Must(t, err)
	}
	e.checkResults(&f, false)
	return f
}

func (e *evening) tally(o *outcome) {
	o.trades, o.results, o.loot, o.bans = len(e.trades), len(e.results), len(e.loot), len(e.bans)
	for _, t := range e.trades {
		if t.verdict == refused {
			o.refusedTrades++
		}
	}
	for _, result := range e.results {
		if result.Unsaved {
			o.unsavedResults++
		}
	}
}

// TestEveryPoint takes one evening after another. Each point of each gets one of the faults, in turn.
func TestEveryPoint(t *testing.T) {
	left := *points
	if testing.Short() {
		left = min(left, 24)
	}
	var trades, refusedTrades, results, unsavedResults, loot, bans atomic.Int64
	for seed := *firstSeed; left > 0; seed++ {
		whole := trial{seed: seed}.run(t)
		if len(whole.findings) > 0 || whole.trades != 4 || whole.results != 2 || whole.loot != 3 || whole.bans != 2 {
			t.Fatalf("evening %d, with no fault: %+v", seed, whole)
		}
		tried := min(left, whole.points)
		left -= tried
		t.Run(fmt.Sprint("evening ", seed), func(t *testing.T) {
			for i := range tried {
				tr := trial{seed: seed, point: 1 + i*whole.points/tried, fault: faults[(i+int(seed))%len(faults)]}
				t.Run(fmt.Sprint("point ", tr.point), func(t *testing.T) {
					t.Parallel()
					o := tr.run(t)
					for _, finding := range o.findings {
						t.Errorf("%s: %s", tr.fault, finding)
					}
					for total, n := range map[*atomic.Int64]int{&trades: o.trades, &refusedTrades: o.refusedTrades, &results: o.results, &unsavedResults: o.unsavedResults, &loot: o.loot, &bans: o.bans} {
						total.Add(int64(n))
					}
				})
			}
		})
	}
	t.Logf("checked %d trades (%d refused), %d results (%d announced as unsaved), %d pieces of loot and %d bans",
		trades.Load(), refusedTrades.Load(), results.Load(), unsavedResults.Load(), loot.Load(), bans.Load())
}

func TestTheChecksNoticeADiskThatIgnoresSyncs(t *testing.T) {
	lastPoint := trial{seed: 1}.run(t).points
	noticed := 0
	for point := lastPoint - 5; point < lastPoint; point++ {
		noticed += len(trial{seed: 1, point: point, fault: powerCut, ignoresSyncs: true}.run(t).findings)
	}
	if noticed == 0 {
		t.Error("nothing was found")
	}
}

func TestADialogAndItsTradeWaitForOneSyncEach(t *testing.T) {
	d := trial{seed: 1}.newDisk(t.TempDir())
	disks.Store(d.dir, d)
	defer disks.Delete(d.dir)
	syncs := func() int {
		d.mu.Lock()
		defer d.mu.Unlock()
		return d.syncs
	}
	synctest.Test(t, func(t *testing.T) {
		e, a, b := &evening{host: &host{}, random: d.random}, &player{}, &player{}
		testkit.Must(t, e.host.start(&e.network, d.dir))
		defer e.host.stop()
		testkit.Must(t, errors.Join(e.dial(a), e.dial(b)))
		defer a.Close()
		defer b.Close()
		time.Sleep(time.Second)
		before := syncs()
		_, err := a.Approach(t.Context(), b.ID(), "", "")
		opened := syncs()
		e.haggle(t.Context(), a, b, "gold", err)
		if traded := syncs(); opened-before != 1 || traded-opened != 1 || e.trades[0].verdict != granted {
			t.Errorf("%d syncs to open it and %d to trade, for the verdict %d", opened-before, traded-opened, e.trades[0].verdict)
		}
	})
}
