package simulation

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
)

var exact = flag.Bool("exact", false, "run the seeds on a patched Go runtime, on which each seed has one outcome")

// exactRuntime takes chance out of the order of maps, of select and of timers that fall due together,
// and stops the scheduler from switching goroutines by the real clock, or by what ran before the seed.
func exactRuntime(t *testing.T) []patch {
	root, err := exec.CommandContext(t.Context(), "go", "env", "GOROOT").Output()
	testkit.Must(t, err)
	dir := filepath.Join(strings.TrimSpace(string(root)), "src", "runtime")
	random, scheduler := filepath.Join(dir, "rand.go"), filepath.Join(dir, "proc.go")
	channels := filepath.Join(dir, "chan.go")
	const splitMix = `
var bubbleRandState uint64

//go:nosplit
func bubbleRand() uint64 {
	bubbleRandState += 0x9e3779b97f4a7c15
	x := bubbleRandState
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
`
	return []patch{
		{random, "var readRandomFailed bool", "var readRandomFailed bool" + splitMix},
		{random, "globalRand.state.Init(*seed)", "globalRand.state.Init([32]byte{})"},
		{random, "func rand() uint64 {", "func rand() uint64 { if getg().bubble != nil { return bubbleRand() }"},
		{filepath.Join(dir, "time.go"), "t.rand = cheaprand()", "t.rand = uint32(bubbleRand())"},
		{filepath.Join(dir, "select.go"), "cheaprandn(uint32(norder + 1))", "uint32(rand()) % uint32(norder+1)"},
		// A select arms its timers in the order of its channels' addresses, which vary. Their ages do not.
		{channels, "type waitq struct {", "var channelsMade atomic.Uintptr\ntype waitq struct {"},
		{channels, "\tlock mutex\n", "\tlock mutex\nserial uintptr\n"},
		{channels, "c.elemtype = elem", "c.elemtype, c.serial = elem, channelsMade.Add(1)"},
		{filepath.Join(dir, "select.go"), "return uintptr(unsafe.Pointer(c))", "return c.serial"},
		{filepath.Join(dir, "..", "internal", "sync", "mutex.go"), "starvationThresholdNs = 1e6", "starvationThresholdNs = 1e18"},
		{scheduler, "pp.schedtick%61 == 0", "pp.schedtick%61 == 0 && gomaxprocs > 1"},
		{scheduler, "func retake(now int64) uint32 {", "func retake(now int64) uint32 { if gomaxprocs == 1 { return 0 }"},
	}
}

func runExactly(t *testing.T, first, count uint64) tally {
	const repeatEvery = 20
	binary, happened := buildVariant(t, exactRuntime(t)...), tally{}
	for seed := first; seed < first+count; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			output, err := binary.run(t, seed, "-test.v", fmt.Sprint("-keep=", *keep), "-journals="+*journalDir)
			findings := happened.takeFrom(t, string(output))
			if err != nil {
				t.Errorf("%v\n%s", err, findings)
			}
			if (seed-first)%repeatEvery == 0 {
				expectRepeatable(t, binary, seed)
			}
		})
	}
	return happened
}

// expectRepeatable wants two runs to have the same journal.
func expectRepeatable(t *testing.T, binary variant, seed uint64) {
	var journals [2][]byte
	for i := range journals {
		dir := t.TempDir()
		_, _ = binary.run(t, seed, "-keep", "-journals="+dir) // only the journal matters here
		journal, err := os.ReadFile(journalPath(dir, seed))
		testkit.Must(t, err)
		journals[i] = journal
	}
	if !bytes.Equal(journals[0], journals[1]) {
		t.Error("two runs differ")
	}
}
