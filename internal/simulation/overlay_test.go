package simulation

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
)

// patch replaces a piece of source that a file has once.
type patch struct{ file, from, to string }

// variant is the path of this package's test binary, built with patches.
type variant string

// buildVariant uses go's -overlay flag, so no source file changes.
func buildVariant(t *testing.T, patches ...patch) variant {
	dir, replacements := t.TempDir(), map[string]string{}
	for i, p := range patches {
		original, err := filepath.Abs(p.file)
		testkit.Must(t, err)
		current, patched := replacements[original]
		if !patched {
			current = original
		}
		source, err := os.ReadFile(current)
		testkit.Must(t, err)
		if count := strings.Count(string(source), p.from); count != 1 {
			t.Fatalf("%s has %q %d times, and must have it once", p.file, p.from, count)
		}
		replacements[original] = filepath.Join(dir, fmt.Sprint(i, ".go"))
		testkit.Must(t, os.WriteFile(replacements[original], []byte(strings.Replace(string(source), p.from, p.to, 1)), 0o600))
	}
	overlay, binary := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "variant.exe")
	testkit.Must(t, os.WriteFile(overlay, asJSON(map[string]any{"Replace": replacements}), 0o600))
	if output, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-overlay", overlay, "-o", binary).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return variant(binary)
}

// run gives a seed a process of its own, with one thread and no garbage collector.
func (v variant) run(t *testing.T, seed uint64, flags ...string) (output []byte, err error) {
	flags = append(flags, "-test.run=^TestSeeds$", "-test.timeout=5m", "-seeds=1", fmt.Sprint("-seed=", seed))
	command := exec.CommandContext(t.Context(), string(v), flags...)
	command.Env = append(os.Environ(), "GOMAXPROCS=1", "GOGC=off")
	return command.CombinedOutput()
}
