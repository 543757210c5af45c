package store

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

const addWeather = "ALTER TABLE results ADD COLUMN weather TEXT NOT NULL DEFAULT 'fair'"

func TestAMigrationRunsOnceAndKeepsResults(t *testing.T) {
	dir := t.TempDir()
	saveAndClose(t, dir, sample(1, 1))
	steps := append(slices.Clone(migrations), addWeather)
	for range 2 {
		s, err := openWithMigrations(dir, Hooks{}, steps)
		must(t, err)
		must(t, migrate(s.db, 0, steps)) // As a second server would, had it looked first.
		var weather string
		var version int
		must(t, s.db.QueryRow("SELECT weather, user_version FROM results, pragma_user_version").Scan(&weather, &version))
		must(t, s.Close())
		if weather != "fair" || version != len(steps) {
			t.Fatalf("got %q at version %d", weather, version)
		}
	}
}

func TestAFailedMigrationIsUndone(t *testing.T) {
	dir := t.TempDir()
	saveAndClose(t, dir, sample(1, 1))
	steps := append(slices.Clone(migrations), addWeather+"; DELETE FROM troops; DELETE FROM nowhere")
	_, err := openWithMigrations(dir, Hooks{}, steps)
	if err == nil || !strings.Contains(err.Error(), fmt.Sprint("upgrade to schema version ", len(steps))) {
		t.Fatalf("got %v", err)
	}
	wantResults(t, dir, sample(1, 1))

	steps[len(steps)-1] = addWeather
	s, err := openWithMigrations(dir, Hooks{}, steps)
	must(t, err)
	must(t, s.Close())
}

func TestReceiptsOfVersion1GetRecordsOfTheirOwn(t *testing.T) {
	dir := t.TempDir()
	s, err := openWithMigrations(dir, Hooks{}, migrations[:1])
	must(t, err)
	const first, second = `{"serial":1798208713383273,"lobby":"två","got":"AP8="}`, `{"serial":9007199254740993,"lobby":"","loot":{"id":1,"item":"\u003c"}}`
	must(t, s.saveRecords([]Record{
		{"lobby", "x", []byte(`{"receipts":[1]}`)}, {"profile", "ann", []byte(`{"used_ms":5,"receipts":[` + first + "," + second + `]}`)},
		{"profile", "bob", []byte(`{"used_ms":6}`)}, {"profile", "damaged", []byte(`{"receipts":[`)},
	}))
	must(t, s.Close())
	if _, err := Open(dir, Hooks{BeforeMigration: func() error { return errDisk }}); !errors.Is(err, errDisk) {
		t.Fatalf("without a backup: %v", err)
	}
	wantRecords(t, openStore(t, dir),
		Record{"lobby", "x", []byte(`{"receipts":[1]}`)}, Record{"profile", "ann", []byte(`{"used_ms":5}`)},
		Record{"profile", "bob", []byte(`{"used_ms":6}`)}, Record{"profile", "damaged", []byte(`{"receipts":[`)},
		Record{"receipt", "ann/1798208713383273", []byte(first)}, Record{"receipt", "ann/9007199254740993", []byte(second)})
}

func TestResultsOfVersion1AreReadBeforeAndAfterTheUpgrade(t *testing.T) {
	dir, old := t.TempDir(), sample(1, 1)
	old.Objects = []Object{}
	s, err := openWithMigrations(dir, Hooks{}, migrations[:1])
	must(t, err)
	tx, err := s.db.Begin()
	must(t, err)
	_, err = tx.Exec("INSERT INTO results VALUES (1, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		old.Key, old.Battle, old.Lobby, old.Location, old.Scene, old.Started.UnixMilli(), old.Ended.UnixMilli(), old.Winner, old.Reason)
	must(t, errors.Join(err, insertPlayers(tx, 1, old.Players), insertParties(tx, 1, old.Parties), tx.Commit(), s.Close()))
	wantResults(t, dir, old)
	saveAndClose(t, dir, sample(2, 1))
	wantResults(t, dir, old, sample(2, 1))
}
