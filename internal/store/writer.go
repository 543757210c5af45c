package store

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"
)

var (
	errStuck  = errors.New("the server's disk does not answer")
	errClosed = errors.New("the server has stopped")
)

// Writer is the one way to the database while a server runs. It commits on a goroutine of its own, and puts
// all that waits into one transaction. No method but Close waits for the disk, and all are safe for concurrent use.
//
// It drops no result or record. Its callers bound them, by starting no battle while many results are unsaved.
type Writer struct {
	commit  func(Change) error
	spill   Spill
	log     zerolog.Logger
	wake    chan struct{}
	stopped chan struct{}

	// Each stays here until it is committed.
	mu       sync.Mutex
	records  map[recordID]*Record
	results  []*pendingResult
	requests []*request
	closed   bool
	// attemptBegan is zero between transactions.
	attemptBegan time.Time
	// failure is the latest. recordsFailed is set from a failure with records until a success with them.
	failure       error
	recordsFailed bool

	// The rest belongs to the goroutine.
	recordRetry, resultRetry backoff
	warnedAt                 time.Time
	// recoveryUnlogged means that the log's last word is of a failure.
	recoveryUnlogged bool
}

type recordID struct{ kind, key string }

type request struct {
	records []Record
	done    func(error)
	once    sync.Once
	// patience is set before the Writer's goroutine sees the request.
	patience *time.Timer
}

func (r *request) answer(err error) { r.once.Do(func() { r.done(err) }) }

// Backlog is what the disk has failed to take, or is stuck on.
type Backlog struct {
	Results int `json:"results"`
	Records int `json:"records"`
	// Cause is empty while nothing is unsaved.
	Cause string `json:"cause"`
}

// NewWriter starts the goroutine that calls commit. It first saves any results that an earlier run has left in the spill.
func NewWriter(commit func(Change) error, spill Spill, log zerolog.Logger) *Writer {
	w := &Writer{commit: commit, spill: spill, log: log, records: map[recordID]*Record{}, wake: make(chan struct{}, 1), stopped: make(chan struct{})}
	for _, r := range spill.load(log) {
		w.results = append(w.results, newPendingResult(r, true))
	}
	go w.run()
	return w
}

// Keep saves records soon and together, each in place of any unsaved one of its kind and key, and retries until they are saved.
// The caller must not change their Data afterwards.
func (w *Writer) Keep(records ...Record) {
	added := w.add(func() {
		for _, r := range records {
			w.records[recordID{r.Kind, r.Key}] = &r
		}
	})
	if !added && len(records) > 0 {
		w.log.Error().Str("kind", records[0].Kind).Msg("campaign record not saved; it came after shutdown")
	}
}

// Commit makes one attempt, at once, to save records together with all that Keep has been given. If that fails, they are not retried.
// It calls done with the outcome within 10 s, on any goroutine; done must not block.
func (w *Writer) Commit(records []Record, done func(error)) {
	w.mu.Lock()
	stuck := w.isStuck()
	w.mu.Unlock()
	if stuck {
		done(errStuck)
		return
	}
	r := &request{records: records, done: done}
	added := w.add(func() {
		r.patience = time.AfterFunc(diskPatience, func() { w.giveUpOn(r) })
		w.requests = append(w.requests, r)
	})
	if !added {
		done(errClosed)
	}
}

// giveUpOn withdraws a request that still waits. One that the disk is stuck on may yet be committed.
func (w *Writer) giveUpOn(r *request) {
	w.mu.Lock()
	waits := slices.Contains(w.requests, r)
	w.requests = slices.DeleteFunc(w.requests, func(other *request) bool { return other == r })
	w.mu.Unlock()
	if waits {
		r.answer(errStuck)
	} else {
		r.answer(errors.Join(errStuck, ErrInDoubt))
	}
}

// Save commits a result at once. The channel, which need not be read, gets nil when it is on the disk. Failing that it gets the
// error within 10 s, once the result is in the log, whole; the result is then also spilled, and retried until it is saved.
// The caller must not change its slices afterwards.
func (w *Writer) Save(r Result) <-chan error {
	p := newPendingResult(r, false)
	p.patience = time.AfterFunc(diskPatience, func() {
		p.logWhole(&w.log, errStuck)
		p.report(errStuck)
		w.spill.lastFirst().put(r) // which may hang too
	})
	if !w.add(func() { w.results = append(w.results, p) }) {
		w.rescue(p, errClosed)
	}
	return p.outcome
}

// Unsaved returns the backlog.
func (w *Writer) Unsaved() (b Backlog) {
	w.mu.Lock()
	defer w.mu.Unlock()
	stuck := w.isStuck()
	for _, p := range w.results {
		if p.failed || stuck {
			b.Results++
		}
	}
	if w.recordsFailed || stuck {
		b.Records = len(w.records)
	}
	if stuck {
		b.Cause = Cause(errStuck)
	} else if b.Results+b.Records > 0 {
		b.Cause = Cause(w.failure)
	}
	return b
}

// Pending returns the result with a key while it is not saved, or nil.
func (w *Writer) Pending(key string) *Result {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, p := range slices.Backward(w.results) {
		if p.result.Key == key {
			r := p.result
			r.Unsaved = true
			return &r
		}
	}
	return nil
}

// Close makes a last attempt at all that is unsaved, logs what is left, and waits for the goroutine to end.
func (w *Writer) Close() {
	w.add(func() { w.closed = true })
	<-w.stopped
}

// add changes what waits, unless the Writer is closed.
func (w *Writer) add(change func()) (added bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return false
	}
	change()
	select {
	case w.wake <- struct{}{}:
	default:
	}
	return true
}

// isStuck needs the mutex held.
func (w *Writer) isStuck() bool {
	return !w.attemptBegan.IsZero() && time.Since(w.attemptBegan) >= diskPatience
}

func (w *Writer) run() {
	defer close(w.stopped)
	for {
		next, idleUntil, closed := w.plan()
		if closed {
			w.finish()
			return
		}
		if next != nil {
			w.attempt(next)
			continue
		}
		var due <-chan time.Time
		if !idleUntil.IsZero() {
			due = time.After(time.Until(idleUntil))
		}
		select {
		case <-w.wake:
		case <-due:
		}
	}
}

// plan returns the next transaction or, with none, when one falls due. What somebody waits for goes first.
// Failed results are retried singly and in turn, so that one which can never be saved blocks nothing else.
func (w *Writer) plan() (next *batch, idleUntil time.Time, closed bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Now()
	untried := slices.DeleteFunc(slices.Clone(w.results), func(p *pendingResult) bool { return p.failed })
	hasRecords, hasResults := len(w.records) > 0, len(w.results) > 0
	switch {
	case len(untried)+len(w.requests) > 0:
		next = &batch{results: untried, records: w.sortedRecords(), requests: w.requests}
		w.requests = nil
	case w.closed:
		closed = true
	case hasRecords && !now.Before(w.recordRetry.dueAt):
		next = &batch{records: w.sortedRecords()}
	case hasResults && !now.Before(w.resultRetry.dueAt):
		next = &batch{results: []*pendingResult{w.results[0]}, isRetry: true}
	case hasRecords && (!hasResults || w.recordRetry.dueAt.Before(w.resultRetry.dueAt)):
		idleUntil = w.recordRetry.dueAt
	case hasResults:
		idleUntil = w.resultRetry.dueAt
	}
	return next, idleUntil, closed
}

func (w *Writer) sortedRecords() []*Record {
	return slices.SortedFunc(maps.Values(w.records), func(a, b *Record) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Key, b.Key))
	})
}

// finish needs no mutex, since nothing is added after Close and nobody else changes what waits.
func (w *Writer) finish() {
	if len(w.records)+len(w.results) > 0 {
		w.attempt(&batch{results: slices.Clone(w.results), records: w.sortedRecords(), isRetry: true})
	}
	if len(w.records) > 0 {
		w.log.Error().Int("records", len(w.records)).Err(w.failure).Msg("campaign records not saved; their changes are lost")
	}
	if len(w.results) > 0 {
		w.log.Error().Int("results", len(w.results)).Err(w.failure).Msg("stopping with unsaved results; keep this log, and give it to `battlesync results --import`")
	}
}
