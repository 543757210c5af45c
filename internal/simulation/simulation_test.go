// Package simulation runs the real server and clients through seeded storms on virtual time,
// and judges what they all saw. docs/testing.md describes it.
package simulation

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/cryptotest"
	"testing/synctest"

	"github.com/battlesync/battlesync/internal/testkit"
)

const defaultSeeds, shortSeeds = 16, 2

var (
	firstSeed  = flag.Uint64("seed", 1, "the first seed")
	seedCount  = flag.Uint64("seeds", 0, "how many seeds to run")
	journalDir = flag.String("journals", os.TempDir(), "where to write the journal of a seed that fails")
	keep       = flag.Bool("keep", false, "write the journals of seeds that pass, too")
)

// checker judges a finished run. It shares nothing with the others but the history.
type checker struct {
	name  string
	check func(h *history, fail failFunc)
}

type failFunc func(format string, args ...any)

var checkers = []checker{
	{"convergence", checkConvergence},
	{"indices", checkIndices},
	{"health", checkHealth},
	{"events", checkEvents},
	{"ownership", checkOwnership},
	{"results", checkResults},
	{"leaks", checkLeaks},
	{"cheats", checkCheats},
	{"fairness", checkFairness},
	{"goods", checkGoods},
	{"restarts", checkRestarts},
}

func TestSeeds(t *testing.T) {
	count := *seedCount
	if count == 0 && testing.Short() {
		count = shortSeeds
	} else if count == 0 {
		count = defaultSeeds
	}
	run := runFreely
	if *exact || os.Getenv("CI") != "" && *seedCount == 0 && !testing.Short() { // a failure in CI must be one that can be replayed
		run = runExactly
	}
	happened := run(t, *firstSeed, count)
	for _, what := range slices.Sorted(maps.Keys(happened)) {
		if testing.Verbose() {
			t.Logf("%s%8d %s", tallyMark, happened[what], what)
		}
	}
	for _, what := range essentials {
		if happened[what] == 0 && count >= defaultSeeds {
			t.Errorf("%d seeds had no %s, so the checkers had too little to judge", count, what)
		}
	}
}

// runFreely uses the ordinary runtime, on which a seed has another fight each time.
func runFreely(t *testing.T, first, count uint64) tally {
	happened := tally{}
	for seed := first; seed < first+count; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			var h *history
			defer func() {
				if t.Failed() {
					t.Logf("seed %d failed; to replay it: go test ./internal/simulation -run TestSeeds -exact -seed %[1]d -seeds 1", seed)
				}
				if h != nil && (t.Failed() || *keep) {
					testkit.Must(t, os.WriteFile(journalPath(*journalDir, seed), h.journal(), 0o600))
					t.Logf("all that happened is in %s", journalPath(*journalDir, seed))
				}
			}()
			h = simulate(t, seed)
			judge(t, h)
			happened.add(h)
		})
	}
	return happened
}

func simulate(t *testing.T, seed uint64) (h *history) {
	cryptotest.SetGlobalRandom(t, seed)
	dir := t.TempDir()
	defer func() {
		// synctest panics over goroutines that never end. The leak checker names them.
		if cause := recover(); cause != nil && (h == nil || h.remains.goroutinesAtEnd == "") {
			panic(cause)
		}
		if h != nil {
			h.readServersRecords(t)
		}
	}()
	synctest.Test(t, func(t *testing.T) { h = newWorld(t, seed, dir).run() })
	return h
}

func judge(t *testing.T, h *history) {
	const shownFindings = 3
	for _, c := range checkers {
		findings := 0
		c.check(h, func(format string, args ...any) {
			findings++
			if findings <= shownFindings {
				t.Errorf("[%s] %s", c.name, fmt.Sprintf(format, args...))
			}
		})
	}
}

func journalPath(dir string, seed uint64) string {
	return filepath.Join(dir, fmt.Sprintf("battlesync-seed-%d.txt", seed))
}
