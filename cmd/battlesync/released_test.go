package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
)

// Each folder of testdata/released has a settings file that sets every key of its release, a world file, and what
// config --check made of them. None is ever changed. The keys are also the flags and the variables of serve.
func TestEachReleasesSettingsStillMeanTheSame(t *testing.T) {
	files, err := filepath.Glob("testdata/released/*/" + settingsFileName)
	if err != nil || len(files) == 0 {
		t.Fatal("no release is pinned", err)
	}
	for _, file := range files {
		output, err := runWith(t, []string{"BATTLESYNC_DISCOVERY="}, "config", "--check", file)
		expected, readErr := os.ReadFile(filepath.Join(filepath.Dir(file), "check.txt"))
		if err != nil || readErr != nil {
			t.Fatalf("%v, %v: %s", err, readErr, output)
		}
		dir, err := filepath.Abs(filepath.Dir(file))
		testkit.Must(t, err)
		output = strings.Join(strings.Fields(strings.ReplaceAll(filepath.ToSlash(output), filepath.ToSlash(dir), "DIR")), " ")
		for line := range strings.Lines(string(expected)) {
			expectOutput(t, output, strings.Join(strings.Fields(line), " "))
		}
	}
}
