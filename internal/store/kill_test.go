package store

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"reflect"
	"testing"
	"time"
)

const (
	childDirVariable = "BATTLESYNC_TEST_SAVE_DIR"
	troopsPerResult  = 100
)

// saveUntilKilled prints a blank line before it opens the store, and then each key that is saved.
func saveUntilKilled(t *testing.T, dataDir string) {
	go func() { // Standard input ends if the parent dies first.
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
	n := len(readAll(t, dataDir))
	fmt.Println()
	s := openStore(t, dataDir)
	for {
		n++
		r := sample(n, troopsPerResult)
		must(t, s.save(r))
		fmt.Println(r.Key)
	}
}

// killSaver kills a saving child once it has printed that many keys and the delay has passed.
func killSaver(t *testing.T, dataDir string, afterKeys int, delay time.Duration) (keys []string) {
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestKillingLosesNoSavedResult$")
	child.Env = append(os.Environ(), childDirVariable+"="+dataDir)
	child.Stderr = os.Stderr
	_, err := child.StdinPipe()
	must(t, err)
	stdout, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())

	killed := false
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if lines.Text() != "" {
			keys = append(keys, lines.Text())
		}
		if len(keys) == afterKeys && !killed {
			if afterKeys > 1 && len(readAll(t, dataDir)) < afterKeys {
				t.Error("a saved result cannot be read while the child runs")
			}
			time.Sleep(delay)
			must(t, child.Process.Kill())
			killed = true
		}
	}
	if err := child.Wait(); !killed {
		t.Fatalf("the child ended by itself (%v): %q", err, keys)
	}
	return keys
}

func TestKillingLosesNoSavedResult(t *testing.T) {
	if dir := os.Getenv(childDirVariable); dir != "" {
		saveUntilKilled(t, dir)
	}
	t.Parallel()
	// The delays only vary the moment: while creating, recovering or saving, any must pass.
	for _, delay := range []time.Duration{0, 500 * time.Microsecond, 2 * time.Millisecond, 7 * time.Millisecond} {
		dir := t.TempDir()
		var printed []string
		for _, afterKeys := range []int{0, 1, 0, 12} {
			printed = append(printed, killSaver(t, dir, afterKeys, delay)...)
			found := map[string]bool{}
			for i, r := range readAll(t, dir) {
				found[r.Key] = true
				if !reflect.DeepEqual(r, sample(i+1, troopsPerResult)) {
					t.Fatalf("result %d is not whole: %+v", i+1, r)
				}
			}
			for _, key := range printed {
				if !found[key] {
					t.Fatalf("lost %q", key)
				}
			}
		}
	}
}
