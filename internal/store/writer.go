package store

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/rs/zerolog"
)

// Writer saves results in the background, and retries those that fail. Its methods are safe for
// concurrent use.
type Writer struct {
	save    func(Result) error
	log     zerolog.Logger
	queue   writeQueue
	wake    chan struct{}
	stopped chan struct{}

	// The rest belongs to the goroutine. All results share one back-off, because a failure is nearly
	// always the database's, and a goroutine that retried each in turn would keep new ones waiting.
	retryDelay      time.Duration
	retryAt         time.Time
	failureLoggedAt time.Time
}

// NewWriter starts a goroutine that calls save, which must be idempotent, for one result at a time.
func NewWriter(save func(Result) error, log zerolog.Logger) *Writer {
	w := &Writer{save: save, log: log, wake: make(chan struct{}, 1), stopped: make(chan struct{})}
	go w.run()
	return w
}

// Write queues r ahead of all retries and returns at once. The channel gets the outcome of the first
// attempt, and need not be read. The caller must not change r's slices afterwards.
//
// A full queue gives up on a result that has already failed or, if there is none, on r. A result
// that is given up on, as r also is after Close, is logged whole.
func (w *Writer) Write(r Result) <-chan error {
	outcome := make(chan error, 1)
	if dropped, why := w.queue.add(&write{result: r, outcome: outcome}); dropped != nil {
		w.giveUp(dropped, why)
	}
	w.signal()
	return outcome
}

// Close gives each unsaved result one last attempt, logs whole those that fail, and waits for the
// goroutine to end. Once failing attempts have taken 5 s, the rest are logged without one.
func (w *Writer) Close() {
	w.queue.close()
	w.signal()
	<-w.stopped
}

func (w *Writer) signal() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

func (w *Writer) run() {
	defer close(w.stopped)
	for !w.queue.isClosed() {
		if next := w.queue.take(!time.Now().Before(w.retryAt)); next != nil {
			w.attemptOrRequeue(next)
			continue
		}
		var retryDue <-chan time.Time
		if w.queue.length() > 0 {
			retryDue = time.After(time.Until(w.retryAt))
		}
		select {
		case <-w.wake:
		case <-retryDue:
		}
	}
	w.drain()
}

func (w *Writer) attemptOrRequeue(next *write) {
	err := w.attempt(next)
	if err == nil {
		w.queue.finish()
		w.retryDelay, w.retryAt = 0, time.Time{}
		return
	}
	w.logFailure(next, err)
	// A new result's failure does not put off a retry that is already set.
	if next.attempts > 1 || w.retryDelay == 0 {
		w.retryDelay = nextRetryDelay(w.retryDelay)
		w.retryAt = time.Now().Add(w.retryDelay)
	}
	w.queue.requeue(next)
}

func nextRetryDelay(last time.Duration) time.Duration {
	return min(max(2*last, firstRetryDelay), maxRetryDelay)
}

func (w *Writer) attempt(next *write) error {
	err := w.save(next.result)
	next.attempts++
	next.report(err)
	if err == nil && next.attempts > 1 {
		describe(w.log.Info(), next).Msg("result saved after retrying")
	}
	return err
}

func (w *Writer) drain() {
	var spentFailing time.Duration
	for next := w.queue.take(true); next != nil; next = w.queue.take(true) {
		began := time.Now()
		if spentFailing >= closeFailureBudget {
			w.giveUp(next, errWriterClosed)
		} else if err := w.attempt(next); err != nil {
			spentFailing += time.Since(began)
			w.giveUp(next, err)
		}
		w.queue.finish()
	}
}

func (w *Writer) logFailure(failed *write, err error) {
	switch {
	case failed.attempts == 1:
		describe(w.log.Warn(), failed).Err(err).Msg("result not saved; retrying")
	case time.Since(w.failureLoggedAt) >= reminderInterval:
		w.log.Warn().Int("unsaved", w.queue.length()).Err(err).Msg("results still not saved; retrying")
	default:
		return
	}
	w.failureLoggedAt = time.Now()
}

func (w *Writer) giveUp(lost *write, why error) {
	event := describe(w.log.Error(), lost).Err(why)
	if whole, err := json.Marshal(lost.result); err == nil {
		event = event.RawJSON("result", whole)
	} else { // JSON has no form for a time after the year 9999.
		event = event.Str("result", fmt.Sprintf("%+v", lost.result))
	}
	event.Msg("result not saved; this line is its only record")
	lost.report(why)
}

func describe(event *zerolog.Event, w *write) *zerolog.Event {
	return event.Uint32("battle", w.result.Battle).Str("key", w.result.Key).Int("attempts", w.attempts)
}
