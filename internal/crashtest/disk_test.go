//go:build unix

package crashtest

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	sqlite3 "modernc.org/sqlite/lib"
)

// fault is what happens at a point.
type fault string

const (
	kill     fault = "kill"
	powerCut fault = "power cut"
	fullDisk fault = "full disk"
	ioError  fault = "I/O error"
)

var faults = []fault{kill, powerCut, fullDisk, ioError}

const sectorBytes = 512

// disk lies under SQLite's files in one data directory. Each write, truncation and sync is a point, and it fails at one of them.
type disk struct {
	dir    string
	random *rand.Rand
	fault  fault
	// Errors come at the points from faultAt until mendedAt. At deathAt the machine dies, by a power cut or a kill.
	faultAt, mendedAt, deathAt int
	losesPower                 bool
	// ignoresSyncs is for testing the checks.
	ignoresSyncs bool
	onDeath      func()
	// remains gets the directory as the next start finds it.
	remains string

	mu     sync.Mutex
	points int
	syncs  int
	dead   bool
	err    error
	files  map[string]*file
}

// file is what a power cut would leave: the durable bytes, and any part of the changes since.
type file struct {
	durable  []byte
	unsynced []change
}

// change is a write or, with no data, a truncation.
type change struct {
	offset int64
	data   []byte
}

var disks sync.Map // by directory

// diskOf returns nil, which never fails, for a file that is on none.
func diskOf(path string) *disk {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if found, ok := disks.Load(dir); ok {
			return found.(*disk)
		}
	}
	return nil
}

// reach counts a point, and reports whether it is to fail. It needs the mutex held.
func (d *disk) reach() (fails bool) {
	d.points++
	if d.points == d.deathAt {
		d.dieLocked()
	}
	return !d.dead && d.points >= d.faultAt && d.points < d.mendedAt
}

func (d *disk) track(path string) *file {
	if d.files[path] == nil {
		present, _ := os.ReadFile(path) // a new file is empty
		d.files[path] = &file{durable: present}
	}
	return d.files[path]
}

func (d *disk) write(path string, data []byte, offset int64, perform func(size int) int32) int32 {
	if d == nil {
		return perform(len(data))
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	f, size, code := d.track(path), len(data), int32(sqlite3.SQLITE_OK)
	if d.reach() {
		size, code = d.random.IntN(size), sqlite3.SQLITE_IOERR_WRITE
		if d.fault == fullDisk {
			code = sqlite3.SQLITE_FULL
		}
	}
	if size == 0 {
		return code
	}
	f.unsynced = append(f.unsynced, change{offset, slices.Clone(data[:size])})
	return max(code, perform(size))
}

func (d *disk) truncate(path string, size int64, perform func() int32) int32 {
	if d == nil {
		return perform()
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	f := d.track(path)
	if d.reach() && d.fault == ioError {
		return sqlite3.SQLITE_IOERR_TRUNCATE
	}
	f.unsynced = append(f.unsynced, change{offset: size})
	return perform()
}

// sync also fails on a full disk, as it does where blocks are allocated late.
func (d *disk) sync(path string) int32 {
	if d == nil {
		return sqlite3.SQLITE_OK
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	f := d.track(path)
	d.syncs++
	if d.reach() {
		return sqlite3.SQLITE_IOERR_FSYNC
	}
	if !d.ignoresSyncs {
		f.durable, f.unsynced = f.after(func() bool { return true }), nil
	}
	return sqlite3.SQLITE_OK
}

func (d *disk) forget(path string) {
	if d != nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.files, path)
	}
}

// after returns the bytes that there would be if some sectors of the unsynced changes got there.
func (f *file) after(arrives func() bool) []byte {
	bytes := slices.Clone(f.durable)
	grow := func(size int) { bytes = append(bytes, make([]byte, max(size-len(bytes), 0))...) }
	for _, c := range f.unsynced {
		if c.data == nil && arrives() {
			grow(int(c.offset))
			bytes = bytes[:c.offset]
		}
		for offset, rest := int(c.offset), c.data; len(rest) > 0; {
			size := min(len(rest), sectorBytes-offset%sectorBytes)
			if arrives() {
				grow(offset + size)
				copy(bytes[offset:], rest[:size])
			}
			offset, rest = offset+size, rest[size:]
		}
	}
	return bytes
}

func (d *disk) die() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.dieLocked()
}

// dieLocked copies the directory. The old server runs on in it, but nobody hears it any more.
func (d *disk) dieLocked() {
	if d.dead {
		return
	}
	d.dead = true
	d.onDeath()
	share := []float64{0, 0.5, 0.95}[d.random.IntN(3)]
	d.err = filepath.WalkDir(d.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return ignoreGone(err)
		}
		to := filepath.Join(d.remains, strings.TrimPrefix(path, d.dir))
		if entry.IsDir() {
			return os.MkdirAll(to, 0o700)
		}
		bytes, err := os.ReadFile(path)
		if err != nil {
			return ignoreGone(err)
		}
		if f := d.files[path]; f != nil && d.losesPower {
			bytes = f.after(func() bool { return d.random.Float64() < share })
		}
		return os.WriteFile(to, bytes, 0o600)
	})
}

// ignoreGone allows for a backup's scratch files, which come and go meanwhile.
func ignoreGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
