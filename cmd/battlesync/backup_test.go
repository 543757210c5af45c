package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/internal/testkit"
)

func mustRun(t *testing.T, args ...string) string {
	t.Helper()
	output, err := runWith(t, nil, args...)
	if err != nil {
		t.Fatalf("%v: %v: %s", args, err, output)
	}
	return output
}

func pinOf(join string) string {
	_, pin, _ := strings.Cut(join, "#")
	return pin
}

func TestAReleasedDirectoryIsBackedUpBeforeItsMigrationAndMovesWithALiveBackup(t *testing.T) {
	t.Parallel()
	dataDir, elsewhere, backup := t.TempDir(), filepath.Join(t.TempDir(), "new"), filepath.Join(t.TempDir(), "my backup.zip")
	testkit.Must(t, os.CopyFS(dataDir, os.DirFS(testkit.RepositoryFile("server/testdata/released/1"))))
	before := results(t, dataDir, "--json")
	join, stop := serve(t, dataDir)
	expectOutput(t, mustRun(t, "backup", backup, "--data", dataDir), backup)
	for _, refused := range [][]string{{"backup", backup}, {"restore", backup}, {"renew-key", "--server"}} {
		if output, err := runWith(t, nil, append(refused, "--data", dataDir)...); err == nil {
			t.Errorf("%v, beside the server: %s", refused, output)
		}
	}
	stop()

	mustRun(t, "restore", backup, "--data", elsewhere)
	moved, stop := serve(t, elsewhere)
	stop()
	if after := results(t, elsewhere, "--json"); pinOf(moved) != pinOf(join) || after != before || !strings.Contains(after, "Sargot") {
		t.Errorf("%s became %s, and %s became %s", join, moved, before, after)
	}

	migrations, _ := filepath.Glob(filepath.Join(dataDir, "backups", "*-before-migration.zip"))
	if len(migrations) != 1 {
		t.Fatalf("backups before a migration: %v", migrations)
	}
	expectOutput(t, mustRun(t, "restore", migrations[0], "--data", dataDir), "replaced-")
	if _, err := store.Import(dataDir, nil); err == nil || !strings.Contains(err.Error(), "older battlesync") || results(t, dataDir, "--json") != before {
		t.Errorf("the database of the old release did not come back: %v", err)
	}
}

func TestALoggedResultIsImportedWithOneCommand(t *testing.T) {
	t.Parallel()
	released, dataDir, log := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "log.txt")
	testkit.Must(t, os.CopyFS(released, os.DirFS(testkit.RepositoryFile("server/testdata/released/1"))))
	want := results(t, released, "--json")
	var listed []json.RawMessage
	testkit.Must(t, json.Unmarshal([]byte(want), &listed))
	_, stop := serve(t, dataDir)
	defer stop()
	line := `{"level":"error","battle":1,"result":` + string(listed[0]) + `,"message":"result not saved"}`
	testkit.Must(t, os.WriteFile(log, []byte("\ufeff"+line+"\r\n"+line+"\r\n"+line[:200]), 0o600))
	output, err := runWith(t, nil, "results", "--import", log, "--data", dataDir)
	expectOutput(t, output, "Found 2 results, and added the 1", "log.txt:3 has part of a result")
	if got := results(t, dataDir, "--json"); err == nil || got != want {
		t.Errorf("%v: %s", err, got)
	}
}
