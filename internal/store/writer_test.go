package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"
)

var errDisk = errors.New("disk failure")

// rig is a Writer's surroundings: a store that takes its time and fails on demand, and a log.
type rig struct {
	spill Spill

	mu         sync.Mutex
	began      time.Time
	commitTime time.Duration
	failing    bool
	hopelessID int64
	attempts   []string
	saved      []int64
	log        bytes.Buffer
}

func (r *rig) run(t *testing.T, test func(*testing.T, *Writer)) {
	synctest.Test(t, func(t *testing.T) {
		r.began = time.Now()
		w := NewWriter(r.commit, r.spill, zerolog.New(r))
		defer w.Close()
		test(t, w)
	})
}

func (r *rig) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.Write(line)
}

func (r *rig) logged() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.String()
}

func (r *rig) commit(change Change) error {
	var ids []int64
	for _, result := range change.Results {
		ids = append(ids, result.ID)
	}
	r.mu.Lock()
	r.attempts = append(r.attempts, fmt.Sprintf("%v %v %s", time.Since(r.began), ids, change.Records))
	fails, takes := r.failing || slices.Contains(ids, r.hopelessID), r.commitTime
	r.mu.Unlock()
	time.Sleep(takes)
	if fails {
		return errDisk
	}
	r.saved = append(r.saved, ids...)
	return nil
}

func (r *rig) mend() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failing, r.commitTime = false, 0
}

func (r *rig) wantAttempts(t *testing.T, attempts ...string) {
	t.Helper()
	if !slices.Equal(r.attempts, attempts) {
		t.Errorf("got %q\nwant %q", r.attempts, attempts)
	}
}

func (r *rig) wantLogged(t *testing.T, want ...Result) {
	t.Helper()
	if got, _ := FindResults(r.logged()); !reflect.DeepEqual(got, want) {
		t.Errorf("logged %+v\nwant %+v", got, want)
	}
}

func numbered(n int) Result {
	r := sample(n, 2)
	r.Players[0].Name = "Åsa" // JSON cannot carry the sample's stray byte.
	return r
}

func commitAsync(w *Writer, records ...Record) <-chan error {
	outcome := make(chan error, 1)
	w.Commit(records, func(err error) { outcome <- err })
	return outcome
}

func wantOutcome(t *testing.T, outcome <-chan error, want error) {
	t.Helper()
	if err := <-outcome; !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

func wantUnsaved(t *testing.T, w *Writer, results, records int) {
	t.Helper()
	if got := w.Unsaved(); got.Results != results || got.Records != records || (got.Cause != "") != (results+records > 0) {
		t.Errorf("unsaved: %+v, want %d results and %d records", got, results, records)
	}
}

func TestRecordsAreSavedAtOnceAndThenInBatches(t *testing.T) {
	r := rig{commitTime: 10 * time.Millisecond}
	r.run(t, func(_ *testing.T, w *Writer) {
		w.Keep(Record{"a", "1", []byte("first")})
		synctest.Wait()
		w.Keep(Record{"b", "1", []byte("replaced")})
		w.Keep(Record{"a", "1", []byte("second")})
		time.Sleep(100 * time.Millisecond)
		w.Keep(Record{"b", "1", nil})
		time.Sleep(900 * time.Millisecond)
		w.Keep(Record{"c", "1", []byte("after a rest")})
		time.Sleep(20 * time.Millisecond)
		w.Keep(Record{"c", "1", []byte("at closing")})
	})
	r.wantAttempts(t, "0s [] [{a 1 first}]", "260ms [] [{a 1 second} {b 1 }]", "1s [] [{c 1 after a rest}]", "1.02s [] [{c 1 at closing}]")
	if r.logged() != "" {
		t.Errorf("logged %s", r.logged())
	}
}

func TestAllThatWaitsSharesOneTransaction(t *testing.T) {
	r := rig{commitTime: 10 * time.Millisecond}
	r.run(t, func(t *testing.T, w *Writer) {
		first := commitAsync(w, Record{"trade", "1", []byte("x")})
		synctest.Wait()
		w.Keep(Record{"lobby", "1", []byte("y")})
		second, third, result := commitAsync(w, Record{"trade", "2", []byte("x")}), commitAsync(w), w.Save(numbered(1))
		for _, outcome := range []<-chan error{first, second, third, result} {
			wantOutcome(t, outcome, nil)
		}
	})
	r.wantAttempts(t, "0s [] [{trade 1 x}]", "10ms [1] [{lobby 1 y} {trade 2 x}]")
}

func TestARefusedCommitIsNeverRetriedAndARetryBringsBackNoOlderRecord(t *testing.T) {
	r := rig{commitTime: time.Second, failing: true}
	r.run(t, func(t *testing.T, w *Writer) {
		w.Keep(Record{"a", "1", []byte("old")})
		time.Sleep(time.Millisecond)
		wantOutcome(t, commitAsync(w, Record{"trade", "1", []byte("x")}), errDisk)
		wantUnsaved(t, w, 0, 1)
		w.Keep(Record{"a", "1", []byte("new")})
		r.mend()
		time.Sleep(time.Hour)
		wantUnsaved(t, w, 0, 0)
	})
	r.wantAttempts(t, "0s [] [{a 1 old}]", "1s [] [{a 1 old} {trade 1 x}]", "4s [] [{a 1 new}]")
	if got := r.logged(); strings.Count(got, "\n") != 2 || !strings.Contains(got, "saved again") {
		t.Errorf("logged %s", got)
	}
}

func TestAFailedResultIsInTheLogBeforeAnybodyHearsAndIsRetriedQuietly(t *testing.T) {
	r := rig{failing: true}
	r.run(t, func(t *testing.T, w *Writer) {
		for range 3 { // as a cluster's stream repeats it
			wantOutcome(t, w.Save(numbered(1)), errDisk)
			r.wantLogged(t, numbered(1))
		}
		time.Sleep(10 * time.Minute)
		wantUnsaved(t, w, 1, 0)
		if pending := w.Pending("key-1"); pending == nil || !pending.Unsaved {
			t.Errorf("pending: %+v", pending)
		}
		r.mend()
		time.Sleep(maxRetryDelay)
		wantUnsaved(t, w, 0, 0)
	})
	if warnings := strings.Count(r.logged(), `"warn"`); len(r.attempts) > 70 || warnings > 11 || !slices.Equal(r.saved, []int64{1}) {
		t.Errorf("%d attempts, %d warnings, saved %v", len(r.attempts), warnings, r.saved)
	}
}

func TestNoNumberOfFailuresDropsAResultAndAHopelessOneBlocksNoOther(t *testing.T) {
	const results = 1200
	r := rig{failing: true, hopelessID: 1}
	r.run(t, func(t *testing.T, w *Writer) {
		for n := 1; n <= results; n++ {
			wantOutcome(t, w.Save(Result{ID: int64(n), Key: fmt.Sprint(n)}), errDisk)
		}
		r.mend()
		wantOutcome(t, commitAsync(w, Record{"trade", "1", []byte("x")}), nil)
		time.Sleep(time.Minute)
		wantUnsaved(t, w, 1, 0)
	})
	if len(r.saved) != results-1 {
		t.Errorf("saved %d", len(r.saved))
	}
}

func TestAStuckDiskHoldsNobodyUpForLong(t *testing.T) {
	r := rig{commitTime: time.Hour, spill: Spill{t.TempDir()}}
	r.run(t, func(t *testing.T, w *Writer) {
		began := time.Now()
		inFlight := commitAsync(w, Record{"trade", "1", []byte("x")})
		synctest.Wait()
		queued := commitAsync(w, Record{"trade", "2", []byte("x")})
		w.Save(numbered(1))
		wantOutcome(t, w.Save(numbered(2)), errStuck)
		wantOutcome(t, inFlight, ErrInDoubt)
		if err := <-queued; !errors.Is(err, errStuck) || errors.Is(err, ErrInDoubt) {
			t.Errorf("one that never reached the disk gets %v", err)
		}
		wantOutcome(t, commitAsync(w), errStuck)
		synctest.Wait()
		if spilled := r.spill.load(zerolog.Nop()); len(spilled) != 2 {
			t.Errorf("%d results are spilled", len(spilled))
		}
		if logged, _ := FindResults(r.logged()); len(logged) != 2 || time.Since(began) != diskPatience {
			t.Errorf("%d results are in the log after %v", len(logged), time.Since(began))
		}
		wantUnsaved(t, w, 2, 0)
		r.mend()
	})
	r.wantAttempts(t, "0s [] [{trade 1 x}]", "1h0m0s [1 2] []")
	if exists(r.spill[0]) {
		t.Error("saved results are still spilled")
	}
}

func TestWhatOneRunCouldNotSaveTheNextDoes(t *testing.T) {
	noRoom := filepath.Join(t.TempDir(), "a file")
	must(t, os.WriteFile(noRoom, nil, 0o600))
	spill := Spill{noRoom, filepath.Join(t.TempDir(), "unsaved")}
	first := rig{spill: spill, failing: true, commitTime: lockTimeout}
	first.run(t, func(t *testing.T, w *Writer) {
		wantOutcome(t, w.Save(numbered(1)), errDisk)
		w.Keep(Record{"a", "1", nil})
		began := time.Now()
		w.Close()
		if waited := time.Since(began); waited > 2*lockTimeout {
			t.Errorf("Close took %v", waited)
		}
		wantOutcome(t, w.Save(numbered(2)), errClosed)
		wantOutcome(t, commitAsync(w), errClosed)
	})
	first.wantLogged(t, numbered(1), numbered(2))
	if !strings.Contains(first.logged(), `"level":"error","records":1`) {
		t.Errorf("logged %s", first.logged())
	}
	next := rig{spill: spill}
	next.run(t, func(*testing.T, *Writer) {})
	slices.Sort(next.saved)
	if !slices.Equal(next.saved, []int64{1, 2}) || exists(spill[1]) {
		t.Errorf("saved %v; the folder is left: %v", next.saved, exists(spill[1]))
	}
}
