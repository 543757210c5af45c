package store

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

var searchedAt = time.Date(2026, 9, 20, 12, 0, 0, 0, time.FixedZone("", 2*3600))

func fought(id int64, location, ended string, length time.Duration, winner, reason string, names ...string) Result {
	r := Result{ID: id, Key: fmt.Sprintf("KEY%023d", id), Location: location, Winner: winner, Reason: reason}
	r.Ended, _ = time.Parse(time.DateTime, ended)
	r.Started = r.Ended.Add(-length)
	for _, name := range names {
		r.Players = append(r.Players, Player{Name: name, Player: "id of " + name})
	}
	return r
}

func searchable() []Result {
	results := []Result{
		fought(1, "Sargot", "2026-03-01 23:30:00", 95*time.Second, "attackers", "defeat", "Zoë", "Sam"),
		fought(2, "charas", "2026-03-01 12:00:00", 9*time.Second, "defenders", "retreat", "ВЛАДИМИР", "100%_'"),
		fought(3, "", "2026-09-05 12:00:00", 2*time.Hour, "", "aborted", "Sam Vimes").Because(CauseShutdown),
	}
	results[1].Lobby, results[1].Parties = "K7QX", []Party{{Name: "lord_derthert"}}
	return results
}

func TestSearchFindsWhatTheDashboardShows(t *testing.T) {
	results, s := searchable(), openStore(t, t.TempDir())
	must(t, s.Commit(Change{Results: results}))
	for _, c := range []struct {
		search string
		query  Query
		want   []int64
	}{
		{"", Query{}, []int64{3, 2, 1}},
		{"zoe", Query{}, []int64{1}},
		{"владимир", Query{}, []int64{2}},
		{"sam  SARGOT", Query{}, []int64{1}},
		{`"sam v"`, Query{}, []int64{3}},
		{`“zoë sam”`, Query{}, nil},
		{"%_'", Query{}, []int64{2}},
		{"%%", Query{}, nil},
		{"derthert", Query{}, []int64{2}},
		{"Defenders win", Query{}, []int64{2}},
		{"last man", Query{}, []int64{1}},
		{"No winner open field", Query{}, []int64{3}},
		{"server was stopped", Query{}, []int64{3}},
		{"1:35", Query{}, []int64{1}},
		{"2 Mar 2026,", Query{}, []int64{1}},
		{"2026-03-01", Query{}, []int64{2}},
		{"5 Sept sam", Query{}, []int64{3}},
		{"Mar 2026", Query{}, []int64{2, 1}},
		{strings.ToLower(results[1].Key), Query{}, []int64{2}},
		{"k7q", Query{}, []int64{2}},
		{"k7q", Query{HidesLobbies: true}, nil},
		{"charas", Query{HidesLobbies: true}, []int64{2}},
		{"", Query{Player: "id of Sam"}, []int64{1}},
		{"", Query{OnlyInterrupted: true}, []int64{3}},
		{"", Query{BeforeID: 3}, []int64{2, 1}},
		{"", Query{Sort: "length"}, []int64{3, 1, 2}},
		{"", Query{Sort: "ended", Ascending: true}, []int64{2, 1, 3}},
		{"", Query{Sort: "location", Ascending: true}, []int64{2, 3, 1}},
		{"", Query{Sort: "outcome", Ascending: true}, []int64{1, 2, 3}},
		{"sam", Query{Sort: "players", Ascending: true}, []int64{3, 1}},
	} {
		var err error
		c.query.Terms, err = ParseTerms(c.search, searchedAt)
		must(t, err)
		stored, err := s.Search(t.Context(), c.query)
		must(t, err)
		if inMemory := c.query.Among(results); !slices.Equal(stored, c.want) || !slices.Equal(inMemory, c.want) {
			t.Errorf("%q, %+v: the store finds %v, and memory %v; want %v", c.search, c.query, stored, inMemory, c.want)
		}
	}
	loaded, err := s.Load([]int64{3, 99, 1})
	must(t, err)
	if len(loaded) != 2 || loaded[0].Cause != CauseShutdown || loaded[1].Location != "Sargot" {
		t.Errorf("loaded %+v", loaded)
	}
}

func TestASearchIsBounded(t *testing.T) {
	for _, search := range []string{strings.Repeat("x", maxSearchBytes+1), "a b c d e f g h i j k l m"} {
		if _, err := ParseTerms(search, searchedAt); err == nil {
			t.Errorf("%.30q is taken", search)
		}
	}
}

func TestResultsOfAnOlderSchemaAreFound(t *testing.T) {
	dir := t.TempDir()
	s, err := openWithMigrations(dir, Hooks{}, migrations[:1])
	must(t, err)
	_, err = s.db.Exec(`INSERT INTO results VALUES (7, 'old', 1, '', 'Sargot', '', 0, 5000, 'attackers', 'retreat');
		INSERT INTO players VALUES (7, 0, 1, 'id', 'Zoë', 'attackers', 'present', 0, 0), (7, 1, 2, 'other', 'Bran', 'defenders', 'present', 0, 0)`)
	must(t, err)
	must(t, s.Close())
	terms, _ := ParseTerms("zoe bran by retreat", searchedAt)
	if ids, err := openStore(t, dir).Search(t.Context(), Query{Terms: terms}); !slices.Equal(ids, []int64{7}) {
		t.Errorf("found %v, %v", ids, err)
	}
}

// BenchmarkSearch finds a page of 50 among 100,000 battles of four players.
func BenchmarkSearch(b *testing.B) {
	s := openStore(b, b.TempDir())
	_, err := s.db.Exec(`
		WITH RECURSIVE counter(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < 100000)
		INSERT INTO results SELECT n, 'key' || n, n, '', 'Town ' || n % 97, 'battle_terrain_' || n % 13,
			1.7e12 + n * 60000, 1.7e12 + n * 60000 + n * 7919 % 900000, iif(n % 2, 'attackers', 'defenders'), 'defeat', '' FROM counter;
		INSERT INTO players SELECT battle, value, value, 'id' || (battle + value) % 5000, 'Wanderer' || (battle + value) % 5000, 'attackers', 'present', 0, 0
			FROM results, json_each('[0, 1, 2, 3]')`)
	must(b, err)
	began := time.Now()
	must(b, s.indexOlderResults())
	b.Log("indexing them, as an upgrade does, took", time.Since(began))
	for _, c := range []struct{ name, search, sort string }{
		{"all", "", ""}, {"one_player", "wanderer4321", ""}, {"nothing", "nobody", ""}, {"all_by_length", "", "length"},
		{"common_by_players", "wanderer", "players"}, {"sentence_by_length", "Fought to the last man", "length"},
	} {
		terms, _ := ParseTerms(c.search, searchedAt)
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				ids, err := s.Search(b.Context(), Query{Terms: terms, Sort: c.sort})
				must(b, err)
				_, err = s.Load(ids[:min(len(ids), 50)])
				must(b, err)
			}
		})
	}
}
