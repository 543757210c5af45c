package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"
)

var errDisk = errors.New("disk failure")

type logLine struct {
	Level  string
	Result Result
}

// bench is a Writer's surroundings: a store that fails on demand, and a log.
type bench struct {
	mu          sync.Mutex
	failingUpTo int64 // Results with IDs up to this fail.
	failureTime time.Duration
	attempts    []int64
	saved       []int64
	log         bytes.Buffer
}

func (b *bench) run(t *testing.T, test func(*testing.T, *Writer)) {
	synctest.Test(t, func(t *testing.T) {
		w := NewWriter(b.save, zerolog.New(zerolog.SyncWriter(&b.log)))
		defer w.Close()
		test(t, w)
	})
}

func (b *bench) save(r Result) error {
	b.mu.Lock()
	b.attempts = append(b.attempts, r.ID)
	fails := r.ID <= b.failingUpTo
	b.mu.Unlock()
	if fails {
		time.Sleep(b.failureTime)
		return errDisk
	}
	b.saved = append(b.saved, r.ID)
	return nil
}

func (b *bench) failUpTo(id int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.failingUpTo = id
}

// logged may be called once the Writer has closed.
func (b *bench) logged(t *testing.T, level string) (results []Result) {
	for text := range bytes.Lines(b.log.Bytes()) {
		var line logLine
		must(t, json.Unmarshal(text, &line))
		if line.Level == level {
			results = append(results, line.Result)
		}
	}
	return results
}

func numbered(n int) Result {
	r := sample(n, 2)
	r.Players[0].Name = "Åsa" // JSON cannot carry the sample's stray byte.
	return r
}

func wantOutcome(t *testing.T, outcome <-chan error, want error) {
	t.Helper()
	if err := <-outcome; !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

func (b *bench) wantGivenUp(t *testing.T, want ...Result) {
	t.Helper()
	if got := b.logged(t, "error"); !reflect.DeepEqual(got, want) {
		t.Errorf("logged %+v\nwant %+v", got, want)
	}
}

func TestWriterSavesInOrderAndQuietly(t *testing.T) {
	var b bench
	b.run(t, func(t *testing.T, w *Writer) {
		w.Write(numbered(1))
		wantOutcome(t, w.Write(numbered(2)), nil)
		w.Write(numbered(3))
	})
	if !slices.Equal(b.attempts, []int64{1, 2, 3}) || b.log.Len() > 0 {
		t.Errorf("attempted %v and logged %q", b.attempts, &b.log)
	}
}

func TestWriterBacksOffWithoutFloodingTheLog(t *testing.T) {
	b := bench{failingUpTo: 1}
	b.run(t, func(t *testing.T, w *Writer) {
		wantOutcome(t, w.Write(numbered(1)), errDisk)
		time.Sleep(10 * time.Minute)
		b.failUpTo(0)
		time.Sleep(maxRetryDelay)
		if w.queue.length() > 0 {
			t.Error("not saved after the store recovered")
		}
	})
	// Attempts come at 0, 1, 3, 7, 15, 31, 61 ... 601 s, and warnings at 0, 61, 121 ... 541 s.
	warnings, successes := len(b.logged(t, "warn")), len(b.logged(t, "info"))
	if len(b.attempts) != 25 || warnings != 10 || successes != 1 {
		t.Errorf("%d attempts, %d warnings, %d successes", len(b.attempts), warnings, successes)
	}
	b.wantGivenUp(t)
}

func TestANewResultGoesAheadOfRetries(t *testing.T) {
	b := bench{failingUpTo: 50, failureTime: lockTimeout}
	b.run(t, func(t *testing.T, w *Writer) {
		for n := 1; n <= 50; n++ {
			wantOutcome(t, w.Write(numbered(n)), errDisk)
		}
		for n := 51; n <= 60; n++ {
			time.Sleep(time.Duration(n) * 100 * time.Millisecond)
			began := time.Now()
			wantOutcome(t, w.Write(numbered(n)), nil)
			if waited := time.Since(began); waited > lockTimeout {
				t.Errorf("waited %v, which is more than one attempt", waited)
			}
		}
	})
}

func TestAHopelessResultBlocksNoOther(t *testing.T) {
	b := bench{failingUpTo: 3}
	b.run(t, func(t *testing.T, w *Writer) {
		for n := 1; n <= 3; n++ {
			wantOutcome(t, w.Write(numbered(n)), errDisk)
		}
		b.failUpTo(1)
		time.Sleep(time.Minute)
		if unsaved := w.queue.length(); unsaved != 1 {
			t.Errorf("%d unsaved, want 1", unsaved)
		}
	})
	b.wantGivenUp(t, numbered(1))
}

func TestAFullQueueLogsAFailedResultToMakeRoom(t *testing.T) {
	b := bench{failingUpTo: maxUnsavedResults}
	b.run(t, func(t *testing.T, w *Writer) {
		for n := 1; n <= maxUnsavedResults; n++ {
			wantOutcome(t, w.Write(numbered(n)), errDisk)
		}
		b.failUpTo(0)
		wantOutcome(t, w.Write(numbered(maxUnsavedResults+1)), nil)
	})
	b.wantGivenUp(t, numbered(1))
	if len(b.saved) != maxUnsavedResults {
		t.Errorf("saved %d", len(b.saved))
	}
}

func TestWriteDoesNotWaitForAStuckStore(t *testing.T) {
	b := bench{failingUpTo: 1, failureTime: time.Hour}
	b.run(t, func(t *testing.T, w *Writer) {
		began := time.Now()
		for n := 1; n <= maxUnsavedResults; n++ {
			w.Write(numbered(n))
		}
		wantOutcome(t, w.Write(numbered(maxUnsavedResults+1)), errQueueFull)
		if time.Since(began) > 0 {
			t.Error("Write blocked")
		}
		synctest.Wait()
		b.failUpTo(0)
	})
	b.wantGivenUp(t, numbered(maxUnsavedResults+1))
}

func TestCloseTriesOnceMoreAndLogsWhatIsLeft(t *testing.T) {
	b := bench{failingUpTo: 2}
	b.run(t, func(t *testing.T, w *Writer) {
		wantOutcome(t, w.Write(numbered(1)), errDisk)
		wantOutcome(t, w.Write(numbered(2)), errDisk)
		b.failUpTo(1)
		w.Close()
		wantOutcome(t, w.Write(numbered(3)), errWriterClosed)
	})
	if !slices.Equal(b.attempts, []int64{1, 2, 1, 2}) {
		t.Errorf("attempted %v", b.attempts)
	}
	b.wantGivenUp(t, numbered(1), numbered(3))
}

func TestALockedStoreCannotHoldUpClose(t *testing.T) {
	const results = 100
	b := bench{failingUpTo: results, failureTime: lockTimeout}
	b.run(t, func(t *testing.T, w *Writer) {
		var last <-chan error
		for n := 1; n <= results; n++ {
			last = w.Write(numbered(n))
		}
		began := time.Now()
		w.Close()
		if waited := time.Since(began); waited > closeFailureBudget+2*lockTimeout {
			t.Errorf("Close took %v", waited)
		}
		wantOutcome(t, last, errWriterClosed)
	})
	if logged := len(b.logged(t, "error")); logged != results {
		t.Errorf("logged %d of %d", logged, results)
	}
}
