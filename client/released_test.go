package client_test

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// Each folder of testdata/released has a release's example, and the snippets of its docs. None is ever changed.
func TestEachReleasesProgramsStillCompile(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the compiler")
	}
	programs, err := filepath.Glob("testdata/released/*/*/main.go")
	if err != nil || len(programs) < 2 {
		t.Fatal("no release is pinned", err)
	}
	for _, program := range programs {
		if output, err := exec.Command("go", "vet", program).CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", program, err, output)
		}
	}
}
