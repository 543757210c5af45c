package store

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sample is what Read gives for the nth result saved.
func sample(n, troops int) Result {
	started := time.Date(2026, 3, 1, 12, 0, n, 123e6, time.UTC)
	r := Result{
		ID: int64(n), Key: fmt.Sprint("key-", n), Battle: 1<<32 - 1, Lobby: "K7QX", Location: "Pravend", Scene: "plain",
		Started: started, Ended: started.Add(time.Minute), Winner: "attackers", Reason: "defeat",
		Players: []Player{
			{Client: 9, Name: "Åsa'); \x00\xff", Side: "attackers", Presence: "present", Kills: 3, Damage: 1 << 40},
			{Client: 2, Name: "007", Side: "defenders", Presence: "left"},
		},
		Parties: []Party{
			{Party: 5, Name: "Åsa", Client: 9, Side: "attackers", Reserves: 7, Troops: []Troop{}},
			{Party: 1, Name: "lord_1", Side: "defenders", Troops: []Troop{}},
		},
		Objects: []Object{{Object: 3, MaxHealth: 10}, {Object: 1<<32 - 1, Health: 400, MaxHealth: 1000}},
	}
	for i := range troops {
		r.Parties[0].Troops = append(r.Parties[0].Troops, Troop{fmt.Sprint("troop_", troops-i), int64(i), 2, 3, 4})
	}
	return r
}

func openStore(t testing.TB, dataDir string) *Store {
	t.Helper()
	s, err := Open(dataDir, Hooks{})
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func (s *Store) save(r Result) error { return s.Commit(Change{Results: []Result{r}}) }

func (s *Store) saveRecords(records []Record) error { return s.Commit(Change{Records: records}) }

func saveAndClose(t *testing.T, dataDir string, results ...Result) {
	t.Helper()
	s := openStore(t, dataDir)
	for _, r := range results {
		must(t, s.save(r))
	}
	must(t, s.Close())
}

func readAll(t *testing.T, dataDir string) (results []Result) {
	t.Helper()
	must(t, Read(dataDir, func(r Result) error {
		results = append(results, r)
		return nil
	}))
	return results
}

func wantResults(t *testing.T, dataDir string, want ...Result) {
	t.Helper()
	if got := readAll(t, dataDir); !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v\nwant %+v", got, want)
	}
}

// otherProgram runs statements on a connection of its own, which it leaves open.
func otherProgram(t *testing.T, dataDir, statements string) *sql.DB {
	t.Helper()
	db, err := connect(filepath.Join(dataDir, FileName), "mode=rwc")
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	_, err = db.Exec(statements)
	must(t, err)
	return db
}

// contents maps file names to their bytes, except for the log's index, which readers write to.
func contents(t *testing.T, dataDir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dataDir)
	must(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		var data []byte
		if entry.Name() != FileName+indexSuffix {
			data, err = os.ReadFile(filepath.Join(dataDir, entry.Name()))
			must(t, err)
		}
		files[entry.Name()] = string(data)
	}
	return files
}
