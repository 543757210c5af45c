package journal

import (
	"errors"
	"sync"
	"time"
)

const (
	// syncInterval is about the most that a power cut loses.
	syncInterval = time.Second
	// retryInterval is the wait after a failure, before the next checkpoint is tried.
	retryInterval = 2 * time.Second
	// maxQueued records may wait for the medium. A checkpoint then takes their place, once it is free.
	maxQueued = 256
	// A segment is replaced when it is so many times its checkpoint, and not small, or else when it is old.
	growthFactor, smallSegmentBytes, segmentLifetime = 5, 1 << 20, time.Hour
	// closePatience is how long Close waits for a medium that does not answer.
	closePatience = 5 * time.Second
)

var (
	// ErrFenced means that the scene has been given to another server, and this one must not go on with it.
	ErrFenced = errors.New("the scene has been moved to another server")

	errBehind = errors.New("the records are written too slowly")
)

// Medium keeps one scene's segments. Only Sync is called while another call may be under way.
type Medium interface {
	// Load returns them, oldest first.
	Load() ([]Segment, error)
	// Append adds to the newest, or begins another. What it has taken outlasts the process.
	Append(data []byte, begins bool) error
	// Sync makes all that was appended outlast a power cut, and then deletes the older segments.
	Sync() error
	// Spoil marks all segments as Stale, if it can.
	Spoil()
	Close(discard bool)
}

// Position counts the records that a Writer has been given.
type Position uint64

// Progress is how far a Writer has got.
type Progress struct {
	Written, Synced Position
	// Err is set from a failure until a checkpoint has been written again.
	Err error
	// WantsCheckpoint means that the next record should be one. After a failure, others are dropped.
	WantsCheckpoint bool
}

type entry struct {
	record             any
	position           Position
	checkpoint, urgent bool
}

// Writer writes records in the background. Only Await and Close wait for its medium.
type Writer struct {
	medium                    Medium
	wake, wakeSyncer, changed chan struct{}
	closing, stopped          chan struct{}

	mu       sync.Mutex
	queue    []entry
	last     Position
	progress Progress
	// broken is set while there is no checkpoint for further records to follow.
	broken, writing bool
	failedAt        time.Time
	segment         segmentState
	// syncAtOnce spares the next sync its wait.
	syncAtOnce, discard bool
}

type segmentState struct {
	begunAt                                 time.Time
	first                                   Position
	sizeBytes, checkpointBytes, syncedBytes int
}

// NewWriter takes the medium over. The first record must be a checkpoint.
func NewWriter(medium Medium) *Writer {
	w := &Writer{
		medium: medium, broken: true, wake: make(chan struct{}, 1), wakeSyncer: make(chan struct{}, 1), changed: make(chan struct{}, 1),
		closing: make(chan struct{}), stopped: make(chan struct{}),
	}
	go w.run()
	return w
}

func signal(ready chan<- struct{}) {
	select {
	case ready <- struct{}{}:
	default:
	}
}

// Append queues a record, which nobody may change afterwards. A checkpoint stands for all before it. An urgent one is synced at once.
func (w *Writer) Append(record any, checkpoint, urgent bool) Position {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.last++
	switch {
	case errors.Is(w.progress.Err, ErrFenced), w.broken && !checkpoint:
	case len(w.queue) == maxQueued:
		w.fail(errBehind)
	default:
		w.queue, w.broken = append(w.queue, entry{record, w.last, checkpoint, urgent || checkpoint}), false
		if checkpoint {
			w.segment = segmentState{begunAt: time.Now(), first: w.last}
		}
		signal(w.wake)
	}
	return w.last
}

// fail needs the mutex held.
func (w *Writer) fail(err error) {
	w.progress.Err, w.broken, w.queue, w.failedAt = err, true, nil, time.Now()
	signal(w.changed)
}

// Progress never waits.
func (w *Writer) Progress() Progress {
	w.mu.Lock()
	defer w.mu.Unlock()
	p, s := w.progress, &w.segment
	if w.broken {
		p.WantsCheckpoint = !w.writing && time.Since(w.failedAt) >= retryInterval
	} else {
		p.WantsCheckpoint = s.sizeBytes > max(growthFactor*s.checkpointBytes, smallSegmentBytes) || time.Since(s.begunAt) > segmentLifetime
	}
	return p
}

// Await returns the progress once it is enough or has failed, or when its patience ends. One goroutine may call it at a time.
func (w *Writer) Await(enough func(Progress) bool, patience time.Duration) Progress {
	giveUp := time.NewTimer(patience)
	defer giveUp.Stop()
	for {
		if p := w.Progress(); enough(p) || p.Err != nil {
			return p
		}
		select {
		case <-w.changed:
		case <-giveUp.C:
			return w.Progress()
		}
	}
}

// Close writes and syncs what is waiting, or else discards all of the scene's records.
func (w *Writer) Close(discard bool) {
	w.mu.Lock()
	w.discard = discard
	w.mu.Unlock()
	close(w.closing)
	giveUp := time.NewTimer(closePatience)
	defer giveUp.Stop()
	select {
	case <-w.stopped:
	case <-giveUp.C:
	}
}

func (w *Writer) run() {
	defer close(w.stopped)
	var syncer sync.WaitGroup
	syncer.Go(w.syncUntilClosed)
	out := output{Writer: w}
	for open := true; open; {
		select {
		case <-w.wake:
			out.write()
		case <-w.closing:
			open = false
		}
	}
	syncer.Wait()
	if !w.discard {
		out.write()
		w.sync()
		out.write()
	}
	w.medium.Close(w.discard)
}

// output is the writing goroutine's own.
type output struct {
	*Writer
	encoder *encoder
	first   Position // of the encoder's segment
	buffer  []byte
	// markedBytes is what the newest block says was synced.
	markedBytes int
	spoilt      bool
}

func (o *output) write() {
	o.mu.Lock()
	queue, segment, broken := o.queue, o.segment, o.broken
	o.queue, o.writing = nil, true
	o.mu.Unlock()
	var err error
	if !broken {
		err = o.append(queue, segment)
	}
	if err != nil || broken && o.encoder != nil {
		o.spoil()
	}

	o.mu.Lock()
	defer o.mu.Unlock()
	o.writing = false
	if err != nil {
		o.fail(err)
	}
	if err != nil || len(queue) == 0 {
		return
	}
	o.progress.Written = queue[len(queue)-1].position
	if o.segment.first == o.first && !o.broken {
		o.progress.Err, o.segment.sizeBytes, o.segment.checkpointBytes = nil, o.encoder.sizeBytes, o.encoder.checkpointBytes
	}
	for _, e := range queue {
		o.syncAtOnce = o.syncAtOnce || e.urgent
	}
	signal(o.changed)
	if o.syncAtOnce || o.progress.Synced+1 >= queue[0].position { // or else the syncer is waiting for its time
		signal(o.wakeSyncer)
	}
}

func (o *output) spoil() {
	if !o.spoilt {
		o.spoilt = true
		o.medium.Spoil()
	}
}

func (o *output) append(queue []entry, segment segmentState) (err error) {
	begins := segment.first != o.first
	if begins {
		o.encoder, o.first, o.markedBytes, o.spoilt = newEncoder(), segment.first, 0, false
	}
	data := o.buffer[:0]
	for _, e := range queue {
		if e.position >= o.first && err == nil {
			data, err = o.encoder.appendRecord(data, e.record, segment.syncedBytes)
		}
	}
	if len(queue) == 0 && segment.syncedBytes > o.markedBytes {
		data, err = o.encoder.appendRecord(data, nil, segment.syncedBytes)
	}
	if err != nil || len(data) == 0 {
		return err
	}
	o.markedBytes = segment.syncedBytes
	if cap(data) < smallSegmentBytes/8 {
		o.buffer = data
	}
	return o.medium.Append(data, begins)
}

// syncUntilClosed has a goroutine of its own, so that no write waits for a sync.
func (w *Writer) syncUntilClosed() {
	due := time.NewTimer(syncInterval)
	due.Stop()
	defer due.Stop()
	for waiting := false; ; {
		isDue := false
		select {
		case <-w.closing:
			return
		case <-w.wakeSyncer:
		case <-due.C:
			isDue, waiting = true, false
		}
		w.mu.Lock()
		isDue, w.syncAtOnce = isDue || w.syncAtOnce, false
		w.mu.Unlock()
		began := time.Now()
		if isDue {
			w.sync()
		}
		if p := w.Progress(); !waiting && p.Synced < p.Written && p.Err == nil {
			waiting = true
			due.Reset(syncInterval - time.Since(began))
		}
	}
}

func (w *Writer) sync() {
	w.mu.Lock()
	written, segment, needless := w.progress.Written, w.segment, w.broken || w.progress.Synced == w.progress.Written
	w.mu.Unlock()
	if needless {
		return
	}
	err := w.medium.Sync()
	w.mu.Lock()
	defer w.mu.Unlock()
	defer signal(w.wake) // to say so in the segment, or to spoil it
	if err != nil {
		w.fail(err)
		return
	}
	w.progress.Synced = written
	if w.segment.first == segment.first {
		w.segment.syncedBytes = segment.sizeBytes
	}
	signal(w.changed)
}
