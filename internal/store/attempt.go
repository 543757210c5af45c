package store

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"
)

// batch is one of a Writer's transactions.
type batch struct {
	results  []*pendingResult
	records  []*Record
	requests []*request
	isRetry  bool // of results that have failed
}

type pendingResult struct {
	result   Result
	outcome  chan error
	patience *time.Timer // nil for one from the spill
	logging  sync.Once
	// failed is guarded by the Writer's mutex. spilled belongs to its goroutine.
	failed, spilled bool
}

func newPendingResult(r Result, spilled bool) *pendingResult {
	return &pendingResult{result: r, outcome: make(chan error, 1), spilled: spilled}
}

// report may be called twice. The reader gets the first outcome.
func (p *pendingResult) report(err error) {
	select {
	case p.outcome <- err:
	default:
	}
}

// stopWaiting reports whether the patience had run out, or was stopped before.
func (p *pendingResult) stopWaiting() bool { return p.patience != nil && !p.patience.Stop() }

func (p *pendingResult) logWhole(log *zerolog.Logger, cause error) {
	p.logging.Do(func() {
		event := log.Error().Uint32("battle", p.result.Battle).Err(cause)
		if whole, err := json.Marshal(p.result); err == nil {
			event = event.RawJSON("result", whole)
		} else { // JSON has no form for a time after the year 9999.
			event = event.Str("result", fmt.Sprintf("%+v", p.result))
		}
		event.Msg("result not saved; it is retried, and `battlesync results --import` reads this line")
	})
}

type backoff struct {
	delay time.Duration
	dueAt time.Time
}

func (b *backoff) lengthen() {
	b.delay = min(max(2*b.delay, firstRetryDelay), maxRetryDelay)
	b.dueAt = time.Now().Add(b.delay)
}

func (b *batch) change() (change Change) {
	for _, p := range b.results {
		change.Results = append(change.Results, p.result)
	}
	for _, r := range b.records {
		change.Records = append(change.Records, *r)
	}
	for _, r := range b.requests {
		change.Records = append(change.Records, r.records...)
	}
	return change
}

func (w *Writer) attempt(b *batch) {
	w.mu.Lock()
	w.attemptBegan = time.Now()
	w.mu.Unlock()
	err := w.commit(b.change())
	newlyFailed := w.settle(b, err)
	for _, r := range b.requests {
		r.patience.Stop()
		r.answer(err)
	}
	for _, p := range b.results {
		if slices.Contains(newlyFailed, p) {
			w.rescue(p, err)
			continue
		}
		wasSlow := p.stopWaiting()
		p.report(err)
		if err == nil && (p.spilled || wasSlow) {
			w.spill.remove(p.result)
		}
	}
	w.schedule(b, err)
	w.logOutcome(err)
}

// settle notes a transaction's outcome, and returns the results that have failed for the first time.
func (w *Writer) settle(b *batch, err error) (newlyFailed []*pendingResult) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.attemptBegan = time.Time{}
	w.results = slices.DeleteFunc(w.results, func(p *pendingResult) bool { return slices.Contains(b.results, p) })
	if len(b.records)+len(b.requests) > 0 {
		w.recordsFailed = err != nil
	}
	if err == nil {
		for _, r := range b.records {
			if id := (recordID{r.Kind, r.Key}); w.records[id] == r { // or else a newer one has come meanwhile
				delete(w.records, id)
			}
		}
		return nil
	}
	w.failure = err
	for _, p := range b.results {
		// A cluster's stream hands a result over again and again, until it is saved.
		if slices.ContainsFunc(w.results, func(other *pendingResult) bool { return other.failed && spillName(other.result) == spillName(p.result) }) {
			continue
		}
		if !p.failed {
			newlyFailed = append(newlyFailed, p)
		}
		p.failed = true
		w.results = append(w.results, p)
	}
	return newlyFailed
}

// rescue puts a result wherever there is room before anybody hears of it.
func (w *Writer) rescue(p *pendingResult, cause error) {
	p.logWhole(&w.log, cause)
	p.spilled = p.spilled || w.spill.put(p.result)
	p.stopWaiting()
	p.report(cause)
}

func (w *Writer) schedule(b *batch, err error) {
	if err == nil {
		w.resultRetry = backoff{}
		if len(b.records) > 0 {
			w.recordRetry = backoff{dueAt: time.Now().Add(minRecordInterval)}
		}
		return
	}
	if len(b.records) > 0 {
		w.recordRetry.lengthen()
	}
	// A new result's failure does not put off a retry that is already set.
	if b.isRetry || len(b.results) > 0 && w.resultRetry.delay == 0 {
		w.resultRetry.lengthen()
	}
}

// logOutcome logs at most one failure and one recovery in a reminderInterval, even if the disk comes and goes.
func (w *Writer) logOutcome(err error) {
	unsaved := w.Unsaved()
	switch {
	case err == nil && w.recoveryUnlogged && unsaved.Cause == "":
		w.log.Info().Msg("all is saved again")
		w.recoveryUnlogged = false
	case err != nil && time.Since(w.warnedAt) >= reminderInterval:
		w.log.Warn().Int("results", unsaved.Results).Int("records", unsaved.Records).Err(err).Msg("cannot save; trades and loot are refused, and the rest is retried")
		w.warnedAt, w.recoveryUnlogged = time.Now(), true
	}
}
