package store

import (
	"errors"
	"sync"
)

var (
	errQueueFull    = errors.New("too many results are waiting to be saved")
	errWriterClosed = errors.New("the result writer is closed")
)

// write is a result on its way to the store. It belongs to whoever took it from the queue.
type write struct {
	result   Result
	outcome  chan<- error
	attempts int
}

// report sends the first outcome, and ignores the rest.
func (w *write) report(err error) {
	if w.outcome != nil {
		w.outcome <- err
		w.outcome = nil
	}
}

// writeQueue holds a Writer's unsaved results.
type writeQueue struct {
	mu      sync.Mutex
	untried []*write
	failed  []*write
	// unsaved also counts a write that is taken, until finish.
	unsaved int
	closed  bool
}

// add returns the write that there is no room for, if any, and why. It may be the new one.
func (q *writeQueue) add(w *write) (dropped *write, why error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.closed:
		return w, errWriterClosed
	case q.unsaved < maxUnsavedResults:
		q.unsaved++
	case len(q.failed) == 0:
		return w, errQueueFull
	default:
		dropped, why = popFront(&q.failed), errQueueFull
	}
	q.untried = append(q.untried, w)
	return dropped, why
}

// take returns the next write to attempt, or nil. The caller must then finish or requeue it.
func (q *writeQueue) take(retryDue bool) *write {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case len(q.untried) > 0:
		return popFront(&q.untried)
	case len(q.failed) > 0 && retryDue:
		return popFront(&q.failed)
	}
	return nil
}

func (q *writeQueue) finish() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.unsaved--
}

// requeue puts w last, so that a result that can never be saved does not block the others.
func (q *writeQueue) requeue(w *write) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.failed = append(q.failed, w)
}

func (q *writeQueue) length() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.unsaved
}

func (q *writeQueue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
}

func (q *writeQueue) isClosed() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.closed
}

func popFront(writes *[]*write) *write {
	front := (*writes)[0]
	(*writes)[0] = nil
	*writes = (*writes)[1:]
	return front
}
