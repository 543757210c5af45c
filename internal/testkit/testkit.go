// Package testkit holds what the tests of several packages share.
package testkit

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"pgregory.net/rapid"
)

// Property checks a property from a fixed seed, unless -rapid.seed names another.
func Property(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		if err := seed.Value.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

// SharedFile returns the path of test data that is kept beside the repository.
// Without it the test is skipped, except in CI.
func SharedFile(t *testing.T, name string) string {
	t.Helper()
	path := RepositoryFile(filepath.Join("..", "shared", name))
	if _, err := os.Stat(path); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatalf("test data is missing: %v", err)
		}
		t.Skipf("needs test data that is not part of the repository: %v", err)
	}
	return path
}

// Must stops the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Golden fails unless a generated file of the repository is as given. With BATTLESYNC_UPDATE=1, it writes the file instead.
func Golden(t *testing.T, pathFromRoot string, want []byte) {
	t.Helper()
	path := RepositoryFile(pathFromRoot)
	if os.Getenv("BATTLESYNC_UPDATE") != "" {
		Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		Must(t, os.WriteFile(path, want, 0o644))
	}
	if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s is not what the code gives now (%v); if that is meant, run this test with BATTLESYNC_UPDATE=1", pathFromRoot, err)
	}
}

// RepositoryFile returns the path of a file, given from the repository's root.
func RepositoryFile(pathFromRoot string) string {
	_, source, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(source), "..", "..", pathFromRoot)
}
