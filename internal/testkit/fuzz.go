package testkit

import (
	"encoding/hex"
	"os"
	"runtime"
	"strings"
	"testing"
)

// Vectors returns the bytes in one column, from 0, of those lines of a file in docs/vectors that start with a prefix.
func Vectors(t testing.TB, file, prefix string, column int) (found [][]byte) {
	t.Helper()
	text, err := os.ReadFile(RepositoryFile("docs/vectors/" + file))
	Must(t, err)
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); strings.HasPrefix(line, prefix) && line[0] != '#' && len(words) > column {
			data, err := hex.DecodeString(words[column])
			Must(t, err)
			found = append(found, data)
		}
	}
	if len(found) == 0 {
		t.Fatalf("%s has no line that starts with %q", file, prefix)
	}
	return found
}

// Frugal fails if work allocates more than a limit. The count is the whole process's, so work that is over it gets a second run.
func Frugal(t testing.TB, limitBytes int, work func()) {
	t.Helper()
	var before, after runtime.MemStats
	for range 2 {
		runtime.ReadMemStats(&before)
		work()
		runtime.ReadMemStats(&after)
		if after.TotalAlloc-before.TotalAlloc <= uint64(limitBytes) {
			return
		}
	}
	t.Fatalf("%d bytes were allocated, above the limit of %d", after.TotalAlloc-before.TotalAlloc, limitBytes)
}
