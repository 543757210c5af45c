package store

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	sqlite3 "modernc.org/sqlite/lib"
)

func TestResultsSurviveReopening(t *testing.T) {
	dir := t.TempDir()
	saveAndClose(t, dir, sample(1, 8000))
	saveAndClose(t, dir, sample(2, 0))
	before := contents(t, dir)
	wantResults(t, dir, sample(1, 8000), sample(2, 0))
	if len(before) != 1 || !maps.Equal(before, contents(t, dir)) {
		t.Error("closing or reading left a trace")
	}
}

func TestReadNormalisesTimesAndSlices(t *testing.T) {
	dir := t.TempDir()
	saveAndClose(t, dir, Result{ID: 99, Key: "k", Ended: time.Unix(5, 6_999_999).In(time.FixedZone("", 3600))})
	wantResults(t, dir, Result{ID: 1, Key: "k", Ended: time.UnixMilli(5006).UTC(), Players: []Player{}, Parties: []Party{}, Objects: []Object{}})
}

func TestSaveIsIdempotentByKey(t *testing.T) {
	dir := t.TempDir()
	saveAndClose(t, dir, sample(1, 2), sample(1, 5), sample(2, 1))
	wantResults(t, dir, sample(1, 2), sample(2, 1))
	if openStore(t, dir).save(Result{}) == nil {
		t.Error("saved a result without a key")
	}
}

func TestCommitsAreSynchronous(t *testing.T) {
	s := openStore(t, t.TempDir())
	for pragma, want := range map[string]string{"journal_mode": "wal", "synchronous": "2", "busy_timeout": "2000"} {
		var got string
		must(t, s.db.QueryRow("PRAGMA "+pragma).Scan(&got))
		if got != want {
			t.Errorf("%s is %s, want %s", pragma, got, want)
		}
	}
}

func TestSaveWorksAgainAfterALock(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := openStore(t, dir)
	locker := otherProgram(t, dir, "BEGIN IMMEDIATE")
	if err := s.save(sample(1, 1)); !hasCode(err, sqlite3.SQLITE_BUSY) {
		t.Fatalf("got %v, want a busy database", err)
	}
	wantResults(t, dir)
	must(t, locker.Close())
	must(t, s.save(sample(1, 1)))
	wantResults(t, dir, sample(1, 1))
}

func TestAFullDiskSavesNoPartOfAResult(t *testing.T) {
	dir := t.TempDir()
	s := openStore(t, dir)
	_, err := s.db.Exec("PRAGMA max_page_count = 10")
	must(t, err)
	if err := s.save(sample(1, 2000)); !hasCode(err, sqlite3.SQLITE_FULL) {
		t.Fatalf("got %v, want a full database", err)
	}
	wantResults(t, dir)
	_, err = s.db.Exec("PRAGMA max_page_count = 100000")
	must(t, err)
	must(t, s.save(sample(1, 2000)))
	wantResults(t, dir, sample(1, 2000))
}

func TestReadSeesOneSnapshotAndBlocksNoSave(t *testing.T) {
	dir := t.TempDir()
	s := openStore(t, dir)
	must(t, s.save(sample(1, 1)))
	must(t, s.save(sample(2, 1)))
	seen := 0
	must(t, Read(dir, func(Result) error {
		seen++
		if seen > 2 {
			return errors.New("saw a result that was saved after reading began")
		}
		return s.save(sample(2+seen, 1))
	}))
	wantResults(t, dir, sample(1, 1), sample(2, 1), sample(3, 1), sample(4, 1))
}

func TestTheLogShrinksAfterALongRead(t *testing.T) {
	dir := t.TempDir()
	s := openStore(t, dir)
	must(t, s.save(sample(1, 1)))
	must(t, Read(dir, func(Result) error { return s.saveRecords([]Record{{Kind: "large", Data: make([]byte, 10<<20)}}) }))
	must(t, s.save(sample(2, 1))) // folds the log into the database
	must(t, s.save(sample(3, 1))) // starts it again
	log, err := os.Stat(s.path + walSuffix)
	must(t, err)
	if log.Size() > 4<<20 {
		t.Errorf("the log keeps %d bytes", log.Size())
	}
}

func TestReadStopsAtTheCallersError(t *testing.T) {
	dir := t.TempDir()
	saveAndClose(t, dir, sample(1, 1), sample(2, 1))
	calls := 0
	if err := Read(dir, func(Result) error { calls++; return fs.ErrClosed }); !errors.Is(err, fs.ErrClosed) || calls != 1 {
		t.Errorf("got %v after %d calls", err, calls)
	}
}

func TestReadCreatesNothing(t *testing.T) {
	dir := t.TempDir()
	wantResults(t, dir)
	if err := Read(filepath.Join(dir, "missing"), nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing directory gave %v", err)
	}
	if files := contents(t, dir); len(files) > 0 {
		t.Errorf("created %v", files)
	}
}

func TestAnUnfinishedCreationIsTakenUp(t *testing.T) {
	for _, statements := range []string{"SELECT 1", "PRAGMA journal_mode = WAL"} {
		dir := t.TempDir()
		must(t, otherProgram(t, dir, statements).Close())
		wantResults(t, dir)
		saveAndClose(t, dir, sample(1, 1))
		wantResults(t, dir, sample(1, 1))
	}
}

func TestWriteProtectionStopsOnlyOpen(t *testing.T) {
	if os.Geteuid() <= 0 {
		t.Skip("needs Unix permissions that apply")
	}
	for _, protected := range []string{".", FileName} {
		dir := t.TempDir()
		saveAndClose(t, dir, sample(1, 1))
		before := contents(t, dir)
		must(t, os.Chmod(filepath.Join(dir, protected), 0o500))
		wantResults(t, dir, sample(1, 1))
		if _, err := Open(dir, Hooks{}); err == nil {
			t.Errorf("opened with %q protected", protected)
		}
		must(t, os.Chmod(dir, 0o700))
		if !maps.Equal(before, contents(t, dir)) {
			t.Errorf("left a trace with %q protected", protected)
		}
	}
}

func TestAwkwardPaths(t *testing.T) {
	t.Chdir(t.TempDir())
	dirs := []string{".", "two words/below", "a#b", "100%", "%41", "a&b=c+d", "données 雪"}
	if runtime.GOOS != "windows" {
		dirs = append(dirs, "a?mode=memory", "file:x", `back\slash`)
	}
	for _, dir := range dirs {
		saveAndClose(t, dir, sample(1, 1))
		wantResults(t, dir, sample(1, 1))
		if !exists(filepath.Join(dir, FileName)) {
			t.Errorf("no database in %q", dir)
		}
	}
}

func TestWindowsPathsHaveNoHost(t *testing.T) {
	for path, want := range map[string]string{
		"C:/My Games/x.db": "file:///C:/My%20Games/x.db",
		"//nas/share/x.db": "file:////nas/share/x.db",
	} {
		if got := fileURI(path); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func BenchmarkSave8000Troops(b *testing.B) {
	s, r := openStore(b, b.TempDir()), sample(1, 8000)
	for b.Loop() {
		r.Key += "x"
		must(b, s.save(r))
	}
}
