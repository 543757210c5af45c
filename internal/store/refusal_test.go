package store

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func wantRefusal(t *testing.T, dataDir, reason string) {
	t.Helper()
	before := contents(t, dataDir)
	_, openErr := Open(dataDir, Hooks{})
	readErr := Read(dataDir, func(Result) error {
		t.Error("read a result")
		return nil
	})
	for _, err := range []error{openErr, readErr} {
		for _, want := range []string{filepath.Join(dataDir, FileName), reason, "left untouched; "} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want it to say %q", err, want)
			}
		}
	}
	if !maps.Equal(before, contents(t, dataDir)) {
		t.Error("the data directory changed")
	}
}

func TestOtherSchemasAreRefused(t *testing.T) {
	for statements, reason := range map[string]string{
		"PRAGMA user_version = 999":                               "newer battlesync",
		"PRAGMA user_version = 999; PRAGMA journal_mode = DELETE": "newer battlesync",
		"PRAGMA application_id = 7":                               "another program",
		"PRAGMA application_id = 0; PRAGMA user_version = 0":      "another program",
		"PRAGMA application_id = 0; PRAGMA journal_mode = DELETE": "another program",
		"PRAGMA user_version = 0":                                 "damaged",
		"DROP TABLE troops":                                       "damaged",
	} {
		t.Run(statements, func(t *testing.T) {
			dir := t.TempDir()
			saveAndClose(t, dir, sample(1, 1))
			must(t, otherProgram(t, dir, statements).Close())
			wantRefusal(t, dir, reason)
		})
	}
}

func TestDamagedFilesAreRefused(t *testing.T) {
	const pageBytes = 4096
	overwrite := func(offset int, with []byte) func([]byte) []byte {
		return func(b []byte) []byte { copy(b[offset:], with); return b }
	}
	garbage := bytes.Repeat([]byte("junk"), pageBytes/4)
	source := t.TempDir()
	saveAndClose(t, source, sample(1, 2000))
	whole := contents(t, source)[FileName]

	for name, damage := range map[string]func([]byte) []byte{
		"garbage":        func([]byte) []byte { return garbage },
		"one byte":       func(b []byte) []byte { return b[:1] },
		"one page":       func(b []byte) []byte { return b[:pageBytes] },
		"a page short":   func(b []byte) []byte { return b[:len(b)-pageBytes] },
		"a byte short":   func(b []byte) []byte { return b[:len(b)-1] },
		"unknown format": overwrite(47, []byte{9}),
		"corrupt schema": overwrite(100, garbage[:100]),
		"corrupt page":   overwrite(10*pageBytes, garbage),
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			must(t, os.WriteFile(filepath.Join(dir, FileName), damage([]byte(whole)), 0o600))
			wantRefusal(t, dir, "damaged")
		})
	}
}

func TestARefusalKeepsACrashedProgramsSideFiles(t *testing.T) {
	const newer = "PRAGMA user_version = 999"
	const midTransaction = newer + "; PRAGMA journal_mode = DELETE; PRAGMA cache_size = 1; BEGIN; UPDATE troops SET killed = 99"
	for name, c := range map[string]struct {
		statements string
		emptied    string
		missing    string
		reason     string
	}{
		"log and index":    {statements: newer, reason: "newer"},
		"log alone":        {statements: newer, missing: FileName + indexSuffix, reason: "newer"},
		"rollback journal": {statements: midTransaction, reason: "newer"},
		"emptied file":     {statements: newer, emptied: FileName, reason: "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			live, crashed := t.TempDir(), t.TempDir()
			saveAndClose(t, live, sample(1, 2000))
			otherProgram(t, live, c.statements)
			for file, data := range contents(t, live) {
				if file == c.emptied {
					data = ""
				}
				if file != c.missing {
					must(t, os.WriteFile(filepath.Join(crashed, file), []byte(data), 0o600))
				}
			}
			wantRefusal(t, crashed, c.reason)
		})
	}
}
