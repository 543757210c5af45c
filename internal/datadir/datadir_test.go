package datadir

import (
	"archive/zip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/internal/testkit"
)

// newDir is as a server leaves it, with one result.
func newDir(t *testing.T) (dir, fingerprint string) {
	dir = t.TempDir()
	key, keyErr := ServerKey(dir)
	_, admissionErr := AdmissionKey(dir)
	testkit.Must(t, errors.Join(keyErr, admissionErr))
	addResult(t, dir, "first")
	return dir, key.Public().Fingerprint()
}

func addResult(t *testing.T, dir, key string) {
	s, err := store.Open(dir, store.Hooks{})
	testkit.Must(t, err)
	testkit.Must(t, errors.Join(s.Commit(store.Change{Results: []store.Result{{Key: key}}}), s.Close()))
}

func describe(t *testing.T, dir string) string {
	fingerprint, keyErr := Fingerprint(dir)
	admission, admissionErr := ReadAdmissionKey(dir)
	testkit.Must(t, errors.Join(keyErr, admissionErr))
	return fmt.Sprint(fingerprint, " ", admission, " ", resultsIn(t, dir))
}

func resultsIn(t *testing.T, dir string) (keys []string) {
	testkit.Must(t, store.Read(dir, func(r store.Result) error { keys = append(keys, r.Key); return nil }))
	return keys
}

func wantRefusal(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v, want a refusal with %q", err, word)
		}
	}
}

func TestAKeyIsReadAsNotepadSavesItAndNeverReplaced(t *testing.T) {
	dir, _ := newDir(t)
	before := describe(t, dir)
	for name, load := range map[string]func() error{
		"server.key":    func() error { _, err := ServerKey(dir); return err },
		"admission.key": func() error { _, err := AdmissionKey(dir); return err },
	} {
		path := filepath.Join(dir, name)
		text, err := os.ReadFile(path)
		testkit.Must(t, errors.Join(err, os.WriteFile(path, text[:30], 0o600)))
		wantRefusal(t, load(), path, "damaged", "renew-key")
		if after, _ := os.ReadFile(path); len(after) != 30 {
			t.Errorf("%s was changed", name)
		}
		testkit.Must(t, os.WriteFile(path, []byte("\ufeff"+strings.ReplaceAll(string(text), "\n", " \r\n")), 0o600))
	}
	if after := describe(t, dir); after != before {
		t.Errorf("%s became %s", before, after)
	}
}

func TestALostKeyOrAnEmptiedDatabaseIsRefusedAndEachWayOutWorks(t *testing.T) {
	dir, fingerprint := newDir(t)
	backup, err := BackUp(t.Context(), dir, Manual)
	testkit.Must(t, err)
	addResult(t, dir, "second")
	before := describe(t, dir)

	testkit.Must(t, os.Remove(filepath.Join(dir, "server.key")))
	_, err = ServerKey(dir)
	wantRefusal(t, err, "missing", "restore --key-only", "renew-key --server")
	_, err = Restore(dir, backup, true)
	if after := describe(t, dir); err != nil || after != before {
		t.Errorf("%s became %s, %v", before, after, err)
	}
	setAside, err := RenewServerKey(dir)
	testkit.Must(t, err)
	if old, _ := Fingerprint(setAside); old != fingerprint || strings.Contains(describe(t, dir), fingerprint) {
		t.Errorf("the key that was set aside is %q, and the directory has %s", old, describe(t, dir))
	}

	testkit.Must(t, os.Truncate(filepath.Join(dir, store.FileName), 0))
	_, err = ServerKey(dir)
	wantRefusal(t, err, "empty", "battlesync restore", "delete that file")
	testkit.Must(t, os.Remove(filepath.Join(dir, store.FileName)))
	_, err = ServerKey(dir)
	testkit.Must(t, err)
}

func TestARestoreDestroysNothingAndUndoesNoRenewal(t *testing.T) {
	dir, fingerprint := newDir(t)
	backedUp := describe(t, dir)
	backup, err := BackUp(t.Context(), dir, Manual)
	testkit.Must(t, err)
	addResult(t, dir, "second")
	renewed, renewErr := RenewAdmissionKey(dir)
	running, lockErr := Acquire(dir)
	testkit.Must(t, errors.Join(renewErr, lockErr))
	_, err = Restore(dir, backup, false)
	wantRefusal(t, err, "stop it first")
	running.Release()

	setAside, err := Restore(dir, backup, false)
	testkit.Must(t, err)
	if got := describe(t, dir); got != fmt.Sprint(fingerprint, " ", renewed, " [first]") || len(resultsIn(t, setAside)) != 2 {
		t.Errorf("restored %s, and set aside %v", got, resultsIn(t, setAside))
	}
	elsewhere := filepath.Join(t.TempDir(), "another machine")
	_, err = Restore(elsewhere, backup, false)
	if got := describe(t, elsewhere); err != nil || got != backedUp {
		t.Errorf("%s came back as %s, %v", backedUp, got, err)
	}
}

func repack(t *testing.T, dir string) string {
	path := filepath.Join(t.TempDir(), "repacked.zip")
	file, err := os.Create(path)
	testkit.Must(t, err)
	archive := zip.NewWriter(file)
	testkit.Must(t, errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), file.Close()))
	return path
}

func TestABadBackupChangesNothing(t *testing.T) {
	dir, _ := newDir(t)
	before := describe(t, dir)
	good, err := BackUp(t.Context(), dir, Manual)
	testkit.Must(t, err)
	whole, err := os.ReadFile(good)
	testkit.Must(t, err)
	flipped := append([]byte(nil), whole...)
	flipped[200] ^= 1
	damaged, _ := newDir(t)
	testkit.Must(t, os.Truncate(filepath.Join(damaged, store.FileName), 5000))
	paths := []string{repack(t, damaged), repack(t, t.TempDir()), filepath.Join(dir, "missing.zip")}
	for i, data := range [][]byte{nil, whole[:len(whole)/2], flipped} {
		paths = append(paths, filepath.Join(t.TempDir(), fmt.Sprint(i, ".zip")))
		testkit.Must(t, os.WriteFile(paths[len(paths)-1], data, 0o600))
	}
	for _, path := range paths {
		_, err := Restore(dir, path, false)
		wantRefusal(t, err, path, "nothing was changed")
	}
	if after := describe(t, dir); after != before {
		t.Errorf("%s became %s", before, after)
	}
	_, err = BackUp(t.Context(), damaged, Manual)
	wantRefusal(t, err, "damaged")

	inFolder := t.TempDir()
	_, err = Restore(filepath.Join(inFolder, "My backup"), good, false)
	testkit.Must(t, err)
	_, err = Restore(damaged, repack(t, inFolder), false)
	if got := describe(t, damaged); err != nil || got != before {
		t.Errorf("a backup that was packed again gives %s, %v", got, err)
	}
}

func TestSevenDailyBackupsAreKeptAndAllOthers(t *testing.T) {
	dir, _ := newDir(t)
	synctest.Test(t, func(t *testing.T) {
		_, err := BackUp(t.Context(), dir, BeforeMigration)
		testkit.Must(t, err)
		for range 10 * 3 {
			_, err := BackUpDaily(t.Context(), dir, 7)
			testkit.Must(t, err)
			time.Sleep(8 * time.Hour)
		}
	})
	kept := Backups(dir)
	entries, _ := os.ReadDir(filepath.Join(dir, backupDirName))
	if len(kept) != 8 || len(entries) != 8 || !strings.HasSuffix(kept[0], "before-migration.zip") || filepath.Base(kept[1]) != "2000-01-04-000000-daily.zip" {
		t.Errorf("kept %v", entries)
	}
}
