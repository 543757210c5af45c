package store

import (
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
		s, err := openWithMigrations(dir, steps)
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
	_, err := openWithMigrations(dir, steps)
	if err == nil || !strings.Contains(err.Error(), fmt.Sprint("upgrade to schema version ", len(steps))) {
		t.Fatalf("got %v", err)
	}
	wantResults(t, dir, sample(1, 1))

	steps[len(steps)-1] = addWeather
	s, err := openWithMigrations(dir, steps)
	must(t, err)
	must(t, s.Close())
}
