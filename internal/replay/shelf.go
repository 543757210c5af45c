package replay

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
)

const (
	// maxQueuedBytes may wait for the disk.
	maxQueuedBytes = 32 << 20
	// A file counts as minChargeBytes at least, which bounds their number, and may take one part of the quota.
	minChargeBytes = 64 << 10
	quotaParts     = 4
)

// ownName matches the files that the shelf has named. It neither counts nor deletes others.
var ownName = regexp.MustCompile(`^\d{8}T\d{6}Z-[A-Z2-7]+\` + Extension + `$`)

func (h *Header) fileName() string {
	return h.Started.UTC().Format("20060102T150405Z-") + h.Key + Extension
}

// Shelf writes replays to a directory in the background, and deletes the oldest to stay within a quota.
type Shelf struct {
	dir        string
	quotaBytes int64
	log        zerolog.Logger
	create     func(path string) (io.WriteCloser, error)
	wake       chan struct{}
	stopped    chan struct{}
	// isMiscounted has the directory read again before the next write.
	isMiscounted atomic.Bool

	mu          sync.Mutex
	queue       []*chunk
	queuedBytes int
	closed      bool
	open        map[string]*tape // by file name

	// The rest is the goroutine's.
	encoder   encoder
	usedBytes int64 // negative until the directory has been read
}

// NewShelf touches the disk only when there is something to write.
func NewShelf(dir string, quotaBytes int64, log zerolog.Logger) *Shelf {
	s := &Shelf{
		dir: dir, quotaBytes: quotaBytes, usedBytes: -1, open: map[string]*tape{}, wake: make(chan struct{}, 1), stopped: make(chan struct{}),
		log: log.Sample(&zerolog.BurstSampler{Burst: 5, Period: time.Minute}),
		create: func(path string) (io.WriteCloser, error) {
			if err := os.MkdirAll(dir, 0o750); err != nil {
				return nil, err
			}
			return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o640)
		},
	}
	go s.run()
	return s
}

// Close writes what is waiting. Close every Recorded first.
func (s *Shelf) Close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.signal()
	<-s.stopped
}

func (s *Shelf) signal() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *Shelf) start(o opening) *tape {
	t := &tape{shelf: s, opening: o, name: o.fileName()}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open[t.name] = t
	return t
}

// writing may be called on nil.
func (s *Shelf) writing(name string) bool {
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.open[name] != nil
}

// recount follows a change to the directory that is not the shelf's own. It may be called on nil.
func (s *Shelf) recount() {
	if s != nil {
		s.isMiscounted.Store(true)
	}
}

// enqueue always takes an empty chunk.
func (s *Shelf) enqueue(c *chunk) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.queuedBytes+c.sizeBytes() > maxQueuedBytes {
		return false
	}
	s.queue, s.queuedBytes = append(s.queue, c), s.queuedBytes+c.sizeBytes()
	s.signal()
	return true
}

func (s *Shelf) complain(t *tape, why string) {
	if !t.stopped.Swap(true) {
		s.log.Warn().Uint32("battle", t.opening.Battle).Str("cause", why).Msg("recording stopped; the battle goes on")
	}
}

func (s *Shelf) run() {
	defer close(s.stopped)
	for closed := false; !closed; {
		<-s.wake
		s.mu.Lock()
		queue := s.queue
		s.queue, closed = nil, s.closed
		s.mu.Unlock()
		for _, c := range queue {
			s.handle(c)
		}
	}
}

func (s *Shelf) handle(c *chunk) {
	t, done := c.tape, c.last
	if s.writing(t.name) && c.sizeBytes() > 0 {
		if err := s.writeChunk(c); err != nil {
			s.complain(t, err.Error())
			done = true
		}
	}
	if done && t.file != nil {
		if err := t.file.Close(); err != nil {
			s.complain(t, err.Error())
		}
		t.file = nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queuedBytes -= c.sizeBytes()
	if done && s.open[t.name] == t {
		delete(s.open, t.name)
	}
	chunkPool.Put(c)
}

func (s *Shelf) writeChunk(c *chunk) error {
	t := c.tape
	if t.resumes {
		t.resumes = false
		if err := t.reopen(filepath.Join(s.dir, t.name)); err != nil {
			return err
		}
	}
	return s.write(t, s.encoder.encode(c))
}

func (s *Shelf) write(t *tape, blocks []byte) (err error) {
	grown := t.sizeBytes + int64(len(blocks))
	if grown > s.quotaBytes/quotaParts {
		return errors.New("the replay has reached a quarter of the quota")
	}
	moreBytes := max(grown, minChargeBytes)
	if t.file != nil {
		moreBytes -= max(t.sizeBytes, minChargeBytes)
	}
	if err := s.makeRoom(moreBytes); err != nil {
		return err
	}
	if t.file == nil {
		file, err := s.create(filepath.Join(s.dir, t.name))
		if err != nil {
			return err
		}
		t.file = file
	}
	t.sizeBytes, s.usedBytes = grown, s.usedBytes+moreBytes
	_, err = t.file.Write(blocks)
	return err
}

// makeRoom reads the directory afresh before it deletes, since the admin may have moved files.
func (s *Shelf) makeRoom(moreBytes int64) error {
	if s.isMiscounted.Swap(false) {
		s.usedBytes = -1
	}
	if s.usedBytes >= 0 && s.usedBytes+moreBytes <= s.quotaBytes {
		return nil
	}
	entries, err := os.ReadDir(s.dir) // oldest first
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	charges := make([]int64, len(entries))
	s.usedBytes = 0
	for i, entry := range entries {
		if !ownName.MatchString(entry.Name()) {
			continue
		}
		if info, err := os.Stat(filepath.Join(s.dir, entry.Name())); err == nil { // a Windows directory has old sizes for open files
			charges[i] = max(info.Size(), minChargeBytes)
			s.usedBytes += charges[i]
		}
	}
	if s.usedBytes+moreBytes <= s.quotaBytes {
		return nil
	}
	spareBytes := s.quotaBytes / 50 // so that the next write need not read the directory again
	for i, entry := range entries {
		if s.usedBytes+moreBytes+spareBytes > s.quotaBytes && charges[i] > 0 && !s.writing(entry.Name()) && os.Remove(filepath.Join(s.dir, entry.Name())) == nil {
			s.usedBytes -= charges[i]
		}
	}
	if s.usedBytes+moreBytes > s.quotaBytes {
		return fmt.Errorf("the quota of %d MB is used up by battles that are still being recorded", s.quotaBytes/1e6)
	}
	return nil
}
