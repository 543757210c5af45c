package store

import (
	"reflect"
	"testing"
)

func wantRecords(t *testing.T, s *Store, want ...Record) {
	t.Helper()
	got, err := s.Records()
	must(t, err)
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func TestRecordsOutliveTheServer(t *testing.T) {
	dir := t.TempDir()
	s := openStore(t, dir)
	wantRecords(t, s)
	must(t, s.saveRecords([]Record{{"loot", "1", []byte("old")}, {"loot", "2", []byte("gone")}, {"lobby", "1", []byte{}}}))
	must(t, s.saveRecords([]Record{{"loot", "1", []byte("\x00\xff")}, {"loot", "2", nil}, {"loot", "never there", nil}}))
	must(t, s.Close())
	wantRecords(t, openStore(t, dir), Record{"lobby", "1", []byte{}}, Record{"loot", "1", []byte("\x00\xff")})
}

func TestRecordsAreSavedAllOrNone(t *testing.T) {
	dir := t.TempDir()
	s := openStore(t, dir)
	kept := Record{"loot", "1", []byte("kept")}
	must(t, s.saveRecords([]Record{kept}))
	otherProgram(t, dir, "CREATE TRIGGER refuse BEFORE INSERT ON records BEGIN SELECT raise(ABORT, 'no'); END")
	if err := s.saveRecords([]Record{{"loot", "1", nil}, {"loot", "2", []byte("new")}}); err == nil {
		t.Error("no error")
	}
	wantRecords(t, s, kept)
}
