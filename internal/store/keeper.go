package store

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"
)

// Keeper saves records in the background, and retries until they are saved. Its methods are safe for
// concurrent use.
type Keeper struct {
	save    func([]Record) error
	log     zerolog.Logger
	wake    chan struct{}
	closing chan struct{}
	stopped chan struct{}

	mu      sync.Mutex
	unsaved map[recordID]Record
	closed  bool

	// The rest belongs to the goroutine. retryDelay is 0 unless the last attempt failed.
	retryDelay      time.Duration
	failureLoggedAt time.Time
	// recoveryUnlogged means that the log's last word is of a failure.
	recoveryUnlogged bool
}

type recordID struct{ kind, key string }

// NewKeeper starts a goroutine that calls save with one batch at a time, ordered by kind and then key.
func NewKeeper(save func([]Record) error, log zerolog.Logger) *Keeper {
	k := &Keeper{
		save: save, log: log, unsaved: map[recordID]Record{},
		wake: make(chan struct{}, 1), closing: make(chan struct{}), stopped: make(chan struct{}),
	}
	go k.run()
	return k
}

// Keep queues r, in place of any unsaved record of its kind and key, and returns at once. The caller
// must not change r.Data afterwards. After Close, r is dropped with an error in the log.
func (k *Keeper) Keep(r Record) {
	k.mu.Lock()
	closed := k.closed
	if !closed {
		k.unsaved[recordID{r.Kind, r.Key}] = r
	}
	k.mu.Unlock()
	if closed {
		k.log.Error().Str("kind", r.Kind).Msg("campaign record not saved; it came after shutdown")
	}
	select {
	case k.wake <- struct{}{}:
	default:
	}
}

// Close makes a last attempt without delay, logs an error if that fails, and waits for the goroutine to end.
func (k *Keeper) Close() {
	k.mu.Lock()
	if !k.closed {
		k.closed = true
		close(k.closing)
	}
	k.mu.Unlock()
	<-k.stopped
}

func (k *Keeper) run() {
	defer close(k.stopped)
	var notBefore time.Time
	for k.awaitTurn(notBefore) {
		k.noteOutcome(k.attempt())
		notBefore = time.Now().Add(max(k.retryDelay, minRecordInterval))
	}
	if count, err := k.attempt(); err != nil {
		k.log.Error().Int("unsaved", count).Err(err).Msg("campaign records not saved; their changes are lost")
	}
}

// awaitTurn waits for something to save, and then for notBefore. It returns false at Close.
func (k *Keeper) awaitTurn(notBefore time.Time) bool {
	for !k.hasUnsaved() {
		select {
		case <-k.wake:
		case <-k.closing:
			return false
		}
	}
	select {
	case <-time.After(time.Until(notBefore)):
		return true
	case <-k.closing:
		return false
	}
}

func (k *Keeper) hasUnsaved() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return len(k.unsaved) > 0
}

// attempt saves all that is unsaved. A batch that fails goes back, under any newer records.
func (k *Keeper) attempt() (count int, err error) {
	k.mu.Lock()
	batch := k.unsaved
	k.unsaved = map[recordID]Record{}
	k.mu.Unlock()
	if count = len(batch); count == 0 {
		return 0, nil
	}
	err = k.save(slices.SortedFunc(maps.Values(batch), func(a, b Record) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Key, b.Key))
	}))
	if err != nil {
		k.mu.Lock()
		maps.Copy(batch, k.unsaved)
		k.unsaved = batch
		k.mu.Unlock()
	}
	return count, err
}

// noteOutcome logs at most one failure and one recovery in a reminderInterval, even if the disk comes and goes.
func (k *Keeper) noteOutcome(count int, err error) {
	if err == nil {
		if k.recoveryUnlogged {
			k.log.Info().Int("saved", count).Msg("campaign records saved after retrying")
		}
		k.retryDelay, k.recoveryUnlogged = 0, false
		return
	}
	k.retryDelay = nextRetryDelay(k.retryDelay)
	if time.Since(k.failureLoggedAt) >= reminderInterval {
		k.log.Warn().Int("unsaved", count).Err(err).Msg("campaign records not saved; retrying")
		k.failureLoggedAt, k.recoveryUnlogged = time.Now(), true
	}
}
