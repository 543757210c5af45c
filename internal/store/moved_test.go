package store

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestADatabaseThatLosesItsPlaceIsWrittenThereAgain(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file can be neither deleted nor moved here")
	}
	for name, c := range map[string]struct {
		mishap   func(dir string) error
		setAside int
	}{
		"deleted":          {os.RemoveAll, 0},
		"its log deleted":  {func(dir string) error { return os.Remove(filepath.Join(dir, FileName+walSuffix)) }, 1},
		"replaced by copy": {func(dir string) error { return errors.Join(os.Rename(dir, dir+"2"), os.CopyFS(dir, os.DirFS(dir+"2"))) }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			dir, refusal := filepath.Join(t.TempDir(), "data"), errors.New("another server has it")
			s, err := Open(dir, Hooks{Reclaim: func() error { return refusal }})
			must(t, err)
			must(t, s.save(sample(1, 1)))
			must(t, c.mishap(dir))
			if err := s.save(sample(2, 1)); !errors.Is(err, refusal) {
				t.Fatalf("while the directory cannot be had: %v", err)
			}
			refusal = nil
			must(t, s.save(sample(2, 1)))
			must(t, s.save(sample(3, 1)))
			wantResults(t, dir, sample(1, 1), sample(2, 1), sample(3, 1))
			latest, err := s.Load([]int64{3})
			must(t, errors.Join(err, s.Close()))
			wantResults(t, dir, sample(1, 1), sample(2, 1), sample(3, 1))
			if setAside, _ := filepath.Glob(filepath.Join(dir, "replaced-*", FileName)); len(setAside) != c.setAside || latest[0].ID != 3 {
				t.Errorf("set aside: %v; the latest is %d", setAside, latest[0].ID)
			}
		})
	}
}

func TestClosingNoticesADeletedDatabaseToo(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be deleted here")
	}
	dir := filepath.Join(t.TempDir(), "data")
	s := openStore(t, dir)
	must(t, errors.Join(s.save(sample(1, 1)), os.RemoveAll(dir), s.Close()))
	wantResults(t, dir, sample(1, 1))
}
